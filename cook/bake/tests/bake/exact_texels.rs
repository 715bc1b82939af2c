//! Images that keep their exact texels and size.

use cookhouse_bake::texture::{TextureParams, Usage, bake};
use cookhouse_fixtures::images::{clouds, png};
use cookhouse_fixtures::noise::Random;
use cookhouse_formats::scene::Channel;
use cookhouse_formats::texture::{Texture, TextureFormat};

use crate::decoded::{OPAQUE, TRANSLUCENT, cook, cook_hdr, params};
use crate::image_files::exr;

/// Returns a PNG file and its pixels: squares of 3 texels, each in one of `colors` random colours.
fn sprites(width: u32, height: u32, colors: usize) -> (Vec<u8>, Vec<[u8; 4]>) {
    let mut random = Random(1);
    let mut code = || random.below(256) as u8;
    let palette: Vec<[u8; 4]> = (0..colors).map(|_| [code(), code(), code(), 255]).collect();
    let pixel = |x: u32, y: u32| palette[(x / 3 * 7 + y / 3 * 613) as usize % colors];
    (
        png(width, height, pixel),
        (0..width * height)
            .map(|at| pixel(at % width, at / width))
            .collect(),
    )
}

fn guess_reasons(file: &[u8], params: TextureParams) -> Vec<String> {
    Texture::open(&bake(file, params).unwrap())
        .unwrap()
        .guesses
        .into_iter()
        .map(|guess| guess.reason)
        .collect()
}

#[test]
fn tiny_images_palettes_and_sprite_sheets_keep_their_texels_and_size() {
    let assert_exact = |width: u32, height: u32, colors: usize, reason: &str| {
        let (file, pixels) = sprites(width, height, colors);
        let (shape, mips) = cook(&file, TRANSLUCENT);
        assert!(
            (shape.width, shape.height) == (width, height) && mips[0] == pixels,
            "{width}x{height}"
        );
        assert!(guess_reasons(&file, TRANSLUCENT.into())[0].contains(reason));
    };
    assert_exact(16, 16, 999, "tiny");
    assert_exact(3, 1, 3, "tiny");
    assert_exact(255, 5, 999, "tiny");
    assert_exact(130, 70, 200, "few colours");
    assert_exact(258, 258, 200, "few colours");
    assert_exact(320, 240, 32, "few colours");
}

#[test]
fn unfiltered_images_keep_exact_texels_in_every_usage() {
    let (file, pixels) = sprites(101, 99, 999);
    let unfiltered = |usage: Usage| {
        let mut params = TextureParams::from(usage);
        params.nearest = true;
        params
    };
    for (usage, channels) in [(OPAQUE, 4), (Usage::Mask(Channel::Red), 1)] {
        let top = &cook(&file, unfiltered(usage)).1[0];
        assert!(
            top.iter()
                .map(|actual| &actual[..channels])
                .eq(pixels.iter().map(|expected| &expected[..channels]))
        );
    }
    let hdr_mips = cook_hdr(
        &exr(101, 99, |x, y| [x as f32, y as f32, 0.5]),
        unfiltered(Usage::Hdr),
    )
    .1;
    assert_eq!(hdr_mips[0][101 * 7 + 100], [100.0, 7.0, 0.5]);
}

#[test]
fn photographs_and_images_lossless_in_bc7_stay_compressed() {
    for file in [
        png(100, 100, clouds),
        png(258, 258, |x, y| [(x / 2 + y / 3) as u8, 0, 0, 255]),
        png(258, 258, |x, y| {
            let inside = 100.5 - (x as f32 - 120.3).hypot(y as f32 - 125.6);
            [(inside * 255.0) as u8, 0, 0, 255]
        }),
        png(64, 64, |x, y| [((x + y) % 2 * 255) as u8; 4]),
    ] {
        assert_eq!(cook(&file, OPAQUE).0.format, TextureFormat::Bc7Srgb);
        assert!(guess_reasons(&file, OPAQUE.into()).is_empty());
    }
}

#[test]
fn texture_settings_override_the_exact_texel_heuristic() {
    let (tiny, _) = sprites(15, 15, 9);
    let photograph = png(101, 99, clouds);
    for (file, settings, format, width) in [
        (&tiny, "texels=compressed", TextureFormat::Bc7Srgb, 16),
        (&tiny, "format=bc1", TextureFormat::Bc1Srgb, 16),
        (&tiny, "max_size=8", TextureFormat::Bc7Srgb, 8),
        (&photograph, "texels=exact", TextureFormat::Rgba8Srgb, 101),
    ] {
        let shape = cook(file, params(OPAQUE, settings)).0;
        assert_eq!((shape.format, shape.width), (format, width), "{settings}");
        assert!(guess_reasons(file, params(OPAQUE, settings)).is_empty());
    }
}
