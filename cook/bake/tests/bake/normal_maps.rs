//! The two conventions of normal maps, and the precision of deep ones.

use cookhouse_bake::texture::{Convention, LayerKind, LayerParams, Usage, bake, bake_layer};
use cookhouse_fixtures::images::{encoded, png};
use cookhouse_fixtures::noise::{Random, fractal};
use cookhouse_formats::scene::Channel;
use cookhouse_formats::texture::Texture;
use cookhouse_settings::NormalConvention;
use glam::{Vec2, Vec3};
use image::{ImageBuffer, ImageFormat, Luma, Rgb};

use crate::decoded::{cook, fast_encoding, params};

/// Returns one texel of a normal map of rolling ground, with green up the image.
fn bumps(x: u32, y: u32) -> [u8; 4] {
    let height = |step: Vec2| {
        6.0 * fractal(
            ((Vec2::new(x as f32, y as f32) + step) / 14.0).extend(0.5),
            2,
        )
    };
    let rise = |step: Vec2| height(step / 2.0) - height(-step / 2.0);
    let normal = Vec3::new(-rise(Vec2::X), -rise(Vec2::NEG_Y), 1.0).normalize();
    (normal * 127.5 + 128.0)
        .extend(255.0)
        .to_array()
        .map(|code| code as u8)
}

fn green_down(pixel: [u8; 4]) -> [u8; 4] {
    let [x, y, z, alpha] = pixel;
    [x, 255 - y, z, alpha]
}

/// Returns whether cooking inverts the map's green, and checks that a guess is reported if it made
/// one.
fn is_flipped(convention: Convention, mut pixel: impl FnMut(u32, u32) -> [u8; 4]) -> bool {
    let file = png(96, 80, &mut pixel);
    let mut params = params(Usage::Normal, "format=uncompressed");
    params.convention = Convention::OpenGl;
    let as_drawn = cook(&file, params).1.swap_remove(0);
    params.convention = convention;
    let cooked = cook(&file, params).1.swap_remove(0);
    let flipped = cooked != as_drawn;
    assert!(!flipped || cooked.into_iter().eq(as_drawn.into_iter().map(green_down)));
    let guesses = Texture::open(&bake(&file, params).unwrap())
        .unwrap()
        .guesses;
    let is_guess = flipped && convention != Convention::DirectX;
    assert_eq!(
        guesses.iter().any(|guess| guess.value == "directx"),
        is_guess
    );
    flipped
}

#[test]
fn convention_is_detected_despite_noise_or_a_wrong_file_name() {
    let mut random = Random(1);
    let mut noisy = |pixel: [u8; 4]| {
        pixel.map(|code| {
            code.saturating_add(random.below(60) as u8)
                .saturating_sub(30)
        })
    };
    for convention in [
        Convention::Unknown,
        Convention::NamedDirectX,
        Convention::SpecifiedOpenGl,
    ] {
        assert!(!is_flipped(convention, bumps), "{convention:?}");
        assert!(
            !is_flipped(convention, |x, y| noisy(bumps(x, y))),
            "{convention:?}"
        );
        assert!(
            is_flipped(convention, |x, y| green_down(bumps(x, y))),
            "{convention:?}"
        );
    }
    assert!(is_flipped(Convention::Unknown, |x, y| noisy(green_down(
        bumps(x, y)
    ))));
    assert!(is_flipped(Convention::DirectX, bumps));
}

#[test]
fn ambiguous_normal_maps_are_flipped_only_by_file_name() {
    let mut random = Random(2);
    let mut flakes = |_, _| {
        [
            96 + random.below(64) as u8,
            96 + random.below(64) as u8,
            255,
            255,
        ]
    };
    let planks = |_, y: u32| [128, if y % 8 < 2 { 200 } else { 128 }, 255, 255];
    for (convention, wanted) in [
        (Convention::Unknown, false),
        (Convention::NamedDirectX, true),
    ] {
        assert_eq!(is_flipped(convention, planks), wanted);
        assert_eq!(is_flipped(convention, &mut flakes), wanted);
    }
}

#[test]
fn file_names_give_the_convention_unless_the_setting_overrides() {
    let of = |name| Convention::of(NormalConvention::Auto, name, Convention::Unknown);
    for name in [
        "Bricks076_2K_NormalDX.jpg",
        "rock_nor_dx_4k.exr",
        "a/Crate_Normal_DirectX.png",
        "T_Wall-NDX.tga",
    ] {
        assert_eq!(of(name), Convention::NamedDirectX, "{name}");
    }
    for name in [
        "Bricks076_2K_NormalGL.jpg",
        "rock_nor_gl_4k.exr",
        "Crate_Normal_OpenGL.png",
    ] {
        assert_eq!(of(name), Convention::OpenGl, "{name}");
    }
    for name in [
        "rdx_barrel_normal.png",
        "normal_dxt5.dds",
        "glass_n.png",
        r"C:\DirectX\wall_n.png",
    ] {
        assert_eq!(of(name), Convention::Unknown, "{name}");
    }
    assert_eq!(
        Convention::of(NormalConvention::OpenGl, "a_dx.png", Convention::Unknown),
        Convention::OpenGl
    );
    assert_eq!(
        Convention::of(NormalConvention::DirectX, "a_gl.png", Convention::Unknown),
        Convention::DirectX
    );
}

#[test]
fn terrain_normal_maps_cook_identically_in_both_conventions() {
    let params = LayerParams {
        side: 64,
        kind: LayerKind::Normal(Convention::Unknown),
        texels: cookhouse_settings::Texels::Auto,
        encoding: fast_encoding(),
    };
    let top = |file: Vec<u8>| {
        let artefact = bake_layer(&file, params).unwrap();
        Texture::open(&artefact)
            .unwrap()
            .read_mip(&artefact, 0)
            .unwrap()
    };
    assert!(top(png(96, 80, bumps)) == top(png(96, 80, |x, y| green_down(bumps(x, y)))));
}

/// The root mean square error of the first channel in a mip of BC4 or BC5, in 8-bit values.
fn ramp_error(artefact: &[u8], level: u32, ramp: impl Fn(f32) -> f32) -> f32 {
    let texture = Texture::open(&artefact).unwrap();
    let width = texture.shape.mip_size(level).0 as usize;
    let blocks = texture.read_mip(&artefact, level).unwrap();
    let mut squares = 0.0;
    for (column, block) in blocks
        .chunks(texture.shape.format.block().1 as usize)
        .take(width / 4)
        .enumerate()
    {
        let mut texels = [0.0; 16];
        bcdec_rs::bc4_float(block, &mut texels, 4, false);
        for (x, texel) in (column * 4..).zip(&texels[..4]) {
            squares += ((texel - ramp((x as f32 + 0.5) / width as f32)) * 255.0).powi(2);
        }
    }
    (squares / width as f32).sqrt()
}

#[test]
fn high_precision_ramps_keep_more_than_8_bits_in_bc4_and_bc5() {
    let ramp = |u: f32| 0.48 + 0.04 * u;
    let value = |x: u32| ramp((x as f32 + 0.5) / 256.0);
    let code = |x: u32| (value(x) * 65_535.0).round() as u16;
    let heights = encoded(
        ImageBuffer::from_fn(256, 32, |x, _| Luma([code(x)])),
        ImageFormat::Png,
    );
    let normals = encoded(
        ImageBuffer::from_fn(256, 32, |x, _| Rgb([code(x), 32_768, 65_535])),
        ImageFormat::Tiff,
    );
    let signed = crate::image_files::exr(256, 32, |x, _| [value(x as u32) * 2.0 - 1.0, 0.0, 1.0]);
    for (file, usage) in [
        (heights, Usage::Mask(Channel::Red)),
        (normals, Usage::Normal),
        (signed, Usage::Normal),
    ] {
        let artefact = bake(&file, usage).unwrap();
        for level in 0..3 {
            // Rounding to 8 bits gives an RMS error of 0.29.
            let error = ramp_error(&artefact, level, ramp);
            assert!(error < 0.1, "{usage:?} errs by {error} in mip {level}");
        }
    }
}

#[test]
fn ground_heights_keep_their_order_below_8_bit_precision() {
    let pixel = |x: u32, _| image::Rgba([30_000, 30_000, 30_000, 32_800 + x as u16]);
    let file = encoded(ImageBuffer::from_fn(64, 64, pixel), ImageFormat::Png);
    let artefact = bake_layer(
        &file,
        LayerParams {
            side: 64,
            kind: LayerKind::Ground,
            texels: cookhouse_settings::Texels::Auto,
            encoding: fast_encoding(),
        },
    )
    .unwrap();
    let blocks = Texture::open(&artefact)
        .unwrap()
        .read_mip(&artefact, 0)
        .unwrap();
    let height = |block: &[u8]| {
        let mut texels = [0; 64];
        bcdec_rs::bc7(block, &mut texels, 16);
        texels[3]
    };
    assert!(
        blocks
            .chunks(16)
            .take(16)
            .map(height)
            .is_sorted_by(|a, b| a < b)
    );
}
