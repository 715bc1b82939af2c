//! Formats, presets and mips.

use cookhouse_bake::texture::Usage;
use cookhouse_fixtures::images::{clouds, png};
use cookhouse_fixtures::measure::{assert_near, psnr};
use cookhouse_fixtures::noise::Random;
use cookhouse_formats::scene::Channel;
use cookhouse_formats::texture::TextureFormat;

use crate::decoded::{OPAQUE, TRANSLUCENT, cook, cook_hdr, params};
use crate::image_files::exr;

fn checkerboard(even: [u8; 4], odd: [u8; 4]) -> Vec<u8> {
    png(16, 16, |x, y| if (x + y) % 2 == 0 { even } else { odd })
}

#[track_caller]
fn assert_all_near(pixels: &[[u8; 4]], wanted: &[u8]) {
    assert!(
        pixels
            .iter()
            .all(|pixel| pixel.iter().zip(wanted).all(|(a, b)| a.abs_diff(*b) <= 2)),
        "{:?}",
        pixels[0]
    );
}

#[test]
fn each_usage_gets_its_format_channels_and_full_mip_chain() {
    for (usage, settings, format, channels, decibels) in [
        (
            OPAQUE,
            "",
            TextureFormat::Bc7Srgb,
            [0, 1, 2].as_slice(),
            42.0,
        ),
        (TRANSLUCENT, "", TextureFormat::Bc7Srgb, &[0, 1, 2, 3], 40.0),
        (Usage::Normal, "", TextureFormat::Bc5, &[0, 1], 48.0),
        (
            Usage::Mask(Channel::Blue),
            "",
            TextureFormat::Bc4,
            &[2],
            48.0,
        ),
        (
            Usage::Mask(Channel::Coverage),
            "",
            TextureFormat::Bc4,
            &[3],
            48.0,
        ),
        (
            OPAQUE,
            "format=bc1",
            TextureFormat::Bc1Srgb,
            &[0, 1, 2],
            37.0,
        ),
        (
            TRANSLUCENT,
            "format=bc1",
            TextureFormat::Bc3Srgb,
            &[0, 1, 2, 3],
            37.0,
        ),
        (
            OPAQUE,
            "format=bc3",
            TextureFormat::Bc3Srgb,
            &[0, 1, 2],
            37.0,
        ),
        (
            TRANSLUCENT,
            "format=uncompressed",
            TextureFormat::Rgba8Srgb,
            &[0, 1, 2, 3],
            f64::MAX,
        ),
        (
            Usage::Normal,
            "format=uncompressed",
            TextureFormat::Rg8,
            &[0, 1],
            f64::MAX,
        ),
        (
            Usage::Mask(Channel::Green),
            "format=uncompressed",
            TextureFormat::R8,
            &[1],
            f64::MAX,
        ),
    ] {
        let (shape, mips) = cook(
            &png(72, 40, clouds),
            params(usage, &format!("texels=compressed {settings}")),
        );
        assert_eq!(
            (shape.format, shape.width, shape.height, mips.len()),
            (format, 72, 40, 7)
        );
        let pairs = (0..).zip(&mips[0]).flat_map(|(at, got)| {
            channels
                .iter()
                .zip(*got)
                .map(move |(&c, got)| (clouds(at % 72, at / 72)[c], got))
        });
        let got = psnr(pairs);
        assert!(got > decibels, "{usage:?} {settings}: {got} dB");
    }
}

#[test]
fn colour_mips_average_in_linear_space_and_masks_as_stored() {
    let file = checkerboard([0, 0, 0, 255], [255; 4]);
    for mip in cook(&file, OPAQUE).1[1..].iter() {
        assert_all_near(mip, &[188, 188, 188, 255]);
    }
    for mip in cook(&file, Usage::Mask(Channel::Red)).1[1..].iter() {
        assert_all_near(mip, &[128]);
    }
}

#[test]
fn clear_pixels_do_not_tint_the_mips() {
    let file = checkerboard([0, 200, 0, 255], [40, 0, 0, 0]);
    assert_all_near(&cook(&file, TRANSLUCENT).1[1], &[0, 200, 0, 128]);
    assert_all_near(&cook(&file, OPAQUE).1[1], &[26, 146, 0, 255]);
}

#[test]
fn normal_mips_are_unit_vectors() {
    // (0.6, 0.6, 0.53) and (0.6, -0.6, 0.53) average to the direction (0.75, 0, 0.66).
    assert_all_near(
        &cook(
            &checkerboard([204, 204, 195, 255], [204, 51, 195, 255]),
            Usage::Normal,
        )
        .1[1],
        &[223, 128],
    );
}

#[test]
fn a_size_off_the_block_grid_is_stretched_not_padded() {
    let file = png(50, 1, |x, _| [x as u8 * 5, 0, 0, 255]);
    let (shape, mips) = cook(
        &file,
        params(Usage::Mask(Channel::Red), "texels=compressed"),
    );
    assert_eq!((shape.width, shape.height), (52, 4));
    for x in 3..49 {
        assert_all_near(
            &[mips[0][52 * 3 + x]],
            &[(((x as f32 + 0.5) * 50.0 / 52.0 - 0.5) * 5.0).round() as u8],
        );
    }
}

#[test]
fn each_slower_preset_is_closer_to_the_source() {
    let mut random = Random(1);
    let grainy = |at: u32| {
        clouds(at % 64 * 5, at / 64 * 5).map(|code| code.saturating_add(random.below(24) as u8))
    };
    let pixels: Vec<[u8; 4]> = (0..64 * 64).map(grainy).collect();
    let file = png(64, 64, |x, y| pixels[(y * 64 + x) as usize]);
    let decibels = |settings: &str| {
        let top = &cook(
            &file,
            params(OPAQUE, &format!("texels=compressed {settings}")),
        )
        .1[0];
        psnr(
            top.iter()
                .zip(&pixels)
                .flat_map(|(got, wanted)| [0, 1, 2].map(|channel| (got[channel], wanted[channel]))),
        )
    };
    let hdr_file = exr(64, 64, |x, y| {
        [0, 1, 2].map(|channel| f32::from(pixels[y * 64 + x][channel]))
    });
    let closeness = |settings: &str| {
        let top = &cook_hdr(
            &hdr_file,
            params(Usage::Hdr, &format!("texels=compressed {settings}")),
        )
        .1[0];
        let errors = top
            .iter()
            .zip(&pixels)
            .flat_map(|(got, wanted)| [0, 1, 2].map(|c| got[c] / f32::from(wanted[c])));
        -f64::from(errors.map(|ratio| ratio.ln().powi(2)).sum::<f32>())
    };
    let presets = ["preset=fast", "", "preset=best"];
    for scores in [
        &presets.map(decibels)[..],
        &presets.map(closeness),
        &["format=bc1", "format=bc1 preset=best"].map(decibels),
    ] {
        assert!(scores.is_sorted_by(|a, b| a < b), "{scores:?}");
    }
}

#[test]
fn max_size_preserves_aspect_ratio_and_brightness() {
    let file = png(
        200,
        100,
        |x, _| if x % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] },
    );
    let (shape, mips) = cook(&file, params(OPAQUE, "max_size=22"));
    assert_eq!((shape.width, shape.height), (20, 12));
    assert_all_near(&mips[0], &[188; 3]);
}

#[test]
fn cut_out_mips_preserve_alpha_coverage_and_edge_colour() {
    let blade = |x: u32, y: u32| (x + y / 7 + u32::from(clouds(x, y)[0]) / 9) % 11 < 3;
    let file = png(128, 128, |x, y| {
        if blade(x, y) {
            [0, 200, 0, 255]
        } else {
            [255, 0, 0, 0]
        }
    });
    let fraction = |mip: &[[u8; 4]], cutoff: u8| {
        mip.iter().filter(|pixel| pixel[3] >= cutoff).count() as f64 / mip.len() as f64
    };
    let plain = fraction(&cook(&file, TRANSLUCENT).1[3], 128);
    assert!(
        plain < 0.05,
        "plain mips should lose the blades, and keep {plain}"
    );
    for (settings, cutoff) in [
        ("alpha_cutoff=0.2", 51),
        ("alpha_cutoff=0.5", 128),
        ("alpha_cutoff=0.8", 204),
    ] {
        for mip in &cook(&file, params(TRANSLUCENT, settings)).1[..5] {
            assert!(
                (fraction(mip, cutoff) - 3.0 / 11.0).abs() < 0.025,
                "{settings}: {}",
                fraction(mip, cutoff)
            );
            assert!(mip.iter().all(|pixel| pixel[0] < 12 && pixel[1] > 188));
        }
    }
}

#[test]
fn hdr_mips_keep_values_far_above_one() {
    let file = exr(32, 32, |x, y| {
        if (x + y) % 2 == 0 {
            [900.0, 300.0, 100.0]
        } else {
            [9.0, 3.0, 1.0]
        }
    });
    for (settings, format, tolerance) in [
        ("texels=compressed", TextureFormat::Bc6h, 0.02),
        ("format=uncompressed", TextureFormat::Rgba16Float, 0.001),
    ] {
        let (shape, mips) = cook_hdr(&file, params(Usage::ColorOrHdr { alpha: true }, settings));
        assert_eq!((shape.format, mips.len()), (format, 6));
        assert_near(mips[0][0][0], 900.0, 3.0 * tolerance);
        for pixel in mips[1..].concat().iter() {
            assert_near(pixel[1], 151.5, tolerance);
        }
    }
}

#[test]
fn hdr_nan_negative_and_infinite_values_are_clamped() {
    let file = exr(4, 4, |x, y| {
        if (x, y) == (0, 0) {
            [f32::NAN, f32::INFINITY, -5.0]
        } else {
            [4.0; 3]
        }
    });
    let mips = cook_hdr(&file, params(Usage::Hdr, "format=uncompressed")).1;
    assert_eq!(
        [mips[0][0], mips[1][0], mips[1][1]],
        [[0.0, 65_504.0, 0.0], [3.0, 16_376.0, 3.0], [4.0; 3]]
    );
    assert!(
        cook_hdr(&file, params(Usage::Hdr, "texels=compressed"))
            .1
            .concat()
            .as_flattened()
            .iter()
            .all(|value| value.is_finite())
    );
}
