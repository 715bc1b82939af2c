//! Cooked textures, decoded by another library.

use cookhouse_bake::texture::{Usage, bake};
use cookhouse_fixtures::images::png;
use cookhouse_fixtures::measure::psnr;
use cookhouse_fixtures::noise::fractal;
use cookhouse_formats::scene::Channel;
use cookhouse_formats::texture::{Texture, TextureFormat, TextureShape};
use glam::Vec3;

const OPAQUE: Usage = Usage::Color { alpha: false };

/// The shape, and each mip's pixels.
fn cook(file: &[u8], usage: Usage) -> (TextureShape, Vec<Vec<[u8; 4]>>) {
    let bytes = bake(file, usage).unwrap();
    let texture = Texture::open(&bytes.as_slice()).unwrap();
    let shape = texture.shape;
    let decode = |level| {
        let (blocks, (width, height)) = (texture.read_mip(&bytes.as_slice(), level).unwrap(), shape.mip_size(level));
        let pixel = |at: u32| {
            let (x, y) = (at % width, at / width);
            let block = &blocks[((y / 4 * width.div_ceil(4) + x / 4) * shape.format.block().1) as usize..];
            let mut out = [0; 64];
            let channels = match shape.format {
                TextureFormat::Bc4 => (bcdec_rs::bc4(block, &mut out, 4, false), 1).1,
                TextureFormat::Bc5 => (bcdec_rs::bc5(block, &mut out, 8, false), 2).1,
                _ => (bcdec_rs::bc7(block, &mut out, 16), 4).1,
            };
            std::array::from_fn(|c| if c < channels { out[(y % 4 * 4 + x % 4) as usize * channels + c] } else { 0 })
        };
        (0..width * height).map(pixel).collect()
    };
    (shape, (0..texture.mips.len() as u32).map(decode).collect())
}

pub(crate) fn clouds(x: u32, y: u32) -> [u8; 4] {
    [0.0, 0.2, 0.4, 9.0].map(|z| (128.0 + 70.0 * fractal(Vec3::new(x as f32 / 40.0, y as f32 / 40.0, z), 3)) as u8)
}

fn checks(even: [u8; 4], odd: [u8; 4]) -> Vec<u8> {
    png(16, 16, |x, y| if (x + y) % 2 == 0 { even } else { odd })
}

#[track_caller]
fn assert_all_near(pixels: &[[u8; 4]], wanted: &[u8]) {
    assert!(pixels.iter().all(|pixel| pixel.iter().zip(wanted).all(|(a, b)| a.abs_diff(*b) <= 2)), "{:?}", pixels[0]);
}

#[test]
fn each_role_gets_its_format_a_full_chain_and_its_channels() {
    for (usage, format, channels, decibels) in [
        (OPAQUE, TextureFormat::Bc7Srgb, [0, 1, 2].as_slice(), 42.0),
        (Usage::Color { alpha: true }, TextureFormat::Bc7Srgb, &[0, 1, 2, 3], 40.0),
        (Usage::Normal, TextureFormat::Bc5, &[0, 1], 48.0),
        (Usage::Mask(Channel::Blue), TextureFormat::Bc4, &[2], 48.0),
        (Usage::Mask(Channel::Coverage), TextureFormat::Bc4, &[3], 48.0),
    ] {
        let (shape, mips) = cook(&png(72, 40, clouds), usage);
        assert_eq!((shape.format, shape.width, shape.height, mips.len()), (format, 72, 40, 7));
        let pairs = (0..)
            .zip(&mips[0])
            .flat_map(|(at, got)| channels.iter().zip(*got).map(move |(&c, got)| (clouds(at % 72, at / 72)[c], got)));
        let got = psnr(pairs);
        assert!(got > decibels, "{usage:?}: {got} dB");
    }
}

#[test]
fn colour_mips_average_light_and_mask_mips_average_codes() {
    let file = checks([0, 0, 0, 255], [255; 4]);
    cook(&file, OPAQUE).1[1..].iter().for_each(|mip| assert_all_near(mip, &[188, 188, 188, 255]));
    cook(&file, Usage::Mask(Channel::Red)).1[1..].iter().for_each(|mip| assert_all_near(mip, &[128]));
}

#[test]
fn clear_pixels_do_not_tint_the_mips() {
    let file = checks([0, 200, 0, 255], [40, 0, 0, 0]);
    assert_all_near(&cook(&file, Usage::Color { alpha: true }).1[1], &[0, 200, 0, 128]);
    assert_all_near(&cook(&file, OPAQUE).1[1], &[26, 146, 0, 255]);
}

#[test]
fn normal_mips_are_unit_vectors() {
    // (0.6, 0.6, 0.53) and (0.6, -0.6, 0.53) average to the direction (0.75, 0, 0.66).
    assert_all_near(&cook(&checks([204, 204, 195, 255], [204, 51, 195, 255]), Usage::Normal).1[1], &[223, 128]);
}

#[test]
fn a_size_off_the_block_grid_is_stretched_not_padded() {
    let (shape, mips) = cook(&png(50, 1, |x, _| [x as u8 * 5, 0, 0, 255]), Usage::Mask(Channel::Red));
    assert_eq!((shape.width, shape.height), (52, 4));
    for x in 3..49 {
        assert_all_near(&[mips[0][52 * 3 + x]], &[(((x as f32 + 0.5) * 50.0 / 52.0 - 0.5) * 5.0).round() as u8]);
    }
}

#[test]
fn a_cut_off_or_oversized_image_is_an_error() {
    let file = png(16, 16, clouds);
    assert!((0..file.len() - 20).step_by(7).all(|length| bake(&file[..length], OPAQUE).is_err()));
    assert!(bake(&png(16_385, 1, |_, _| [0; 4]), OPAQUE).unwrap_err().to_string().contains("limit is 16384"));
}
