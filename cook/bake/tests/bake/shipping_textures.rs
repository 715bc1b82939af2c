//! What makes textures small for shipping: rate-distortion optimisation and ASTC.

use cookhouse_bake::texture::{DecodedImage, Usage, bake};
use cookhouse_fixtures::images::{clouds, png};
use cookhouse_fixtures::measure::psnr;
use cookhouse_fixtures::noise::Random;
use cookhouse_formats::scene::Channel;
use cookhouse_formats::texture::{AstcBlock, AstcRole, AstcSupport, Texture, TextureFormat};

use crate::decoded::{OPAQUE, TRANSLUCENT, cook, params};
use crate::image_files::exr;

const MASK: Usage = Usage::Mask(Channel::Green);

fn grain() -> Vec<u8> {
    let mut random = Random(1);
    png(256, 256, |x, y| {
        clouds(x, y).map(|code| code.saturating_add(random.below(6) as u8))
    })
}

/// The PSNR of the first `channels` of the largest mip, against the same texture uncompressed.
fn quality(file: &[u8], usage: Usage, settings: &str, channels: usize) -> f64 {
    let top = |settings| {
        let (_, mips) = cook(file, params(usage, settings));
        Vec::from_iter(mips[0].iter().flat_map(|texel| texel[..channels].to_vec()))
    };
    psnr(top(settings).into_iter().zip(top("format=uncompressed")))
}

#[test]
fn rate_distortion_optimisation_saves_bytes_and_keeps_38_decibels() {
    let file = grain();
    for (usage, channels) in [(OPAQUE, 3), (MASK, 1)] {
        let bytes = |settings| bake(&file, params(usage, settings)).unwrap().len() as f64;
        assert!(bytes("rdo=1") < 0.8 * bytes(""), "{usage:?}");
        for settings in ["rdo=1", "rdo=16"] {
            let decibels = quality(&file, usage, settings, channels);
            assert!(decibels >= 38.0, "{usage:?} {settings}: {decibels}");
        }
    }
}

#[test]
fn a_flat_image_becomes_one_exact_texel_for_release() {
    let file = png(512, 512, |_, _| [10, 200, 31, 77]);
    let (shape, mips) = cook(&file, params(TRANSLUCENT, "rdo=1"));
    assert_eq!((shape.width, shape.height), (1, 1));
    assert_eq!(mips, [[[10, 200, 31, 77]]]);
}

#[test]
fn the_uses_of_one_decoding_equal_separate_bakes() {
    let file = grain();
    let uses = [OPAQUE, MASK, Usage::Normal].map(|usage| params(usage, ""));
    let applies_profile = uses.map(|params| params.apply_profile);
    let images = DecodedImage::for_each_use(&file, &applies_profile).unwrap();
    for (image, params) in images.into_iter().zip(uses) {
        assert!(image.bake(params).unwrap() == bake(&file, params).unwrap());
    }
}

/// The format of a texture, and its largest mip as a GPU without ASTC gets it.
fn previewed(artefact: &Vec<u8>) -> (TextureFormat, Vec<u8>) {
    let texture = Texture::open(artefact).unwrap();
    let mip = texture.read_mip(artefact, 0).unwrap();
    let decoded = AstcSupport::default().sampled_mip(texture.shape, 0, mip);
    (texture.shape.format, decoded.unwrap())
}

#[test]
fn astc_follows_the_role_and_the_block_size() {
    // Every block size divides this side.
    let file = png(240, 240, clouds);
    for (usage, settings, role, block, decibels) in [
        (TRANSLUCENT, "", AstcRole::Srgb, AstcBlock::B4x4, 40.0),
        (
            TRANSLUCENT,
            "astc_block=6x6",
            AstcRole::Srgb,
            AstcBlock::B6x6,
            33.0,
        ),
        (
            Usage::Normal,
            "astc_block=5x5",
            AstcRole::Normal,
            AstcBlock::B5x5,
            36.0,
        ),
        (MASK, "", AstcRole::Mask, AstcBlock::B8x8, 40.0),
    ] {
        let astc = bake(&file, params(usage, &format!("family=astc {settings}"))).unwrap();
        let (format, decoded) = previewed(&astc);
        assert_eq!(format, TextureFormat::Astc(role, block));
        let (_, plain) = previewed(&bake(&file, params(usage, "format=uncompressed")).unwrap());
        assert_eq!(decoded.len(), plain.len());
        let measured = psnr(decoded.into_iter().zip(plain));
        assert!(measured > decibels, "{format:?}: {measured}");
    }
}

#[test]
fn astc_keeps_light_above_one() {
    let nits = |x: usize| 2f32.powf(x as f32 / 8.0);
    let file = exr(96, 96, |x, _| [nits(x), nits(x) / 2.0, 1.0]);
    let (format, decoded) = previewed(&bake(&file, params(Usage::Hdr, "family=astc")).unwrap());
    assert_eq!(format, TextureFormat::Astc(AstcRole::Hdr, AstcBlock::B4x4));
    for (index, texel) in (0..).zip(decoded.as_chunks::<8>().0) {
        let red = half::f16::from_le_bytes([texel[0], texel[1]]).to_f32();
        assert!(
            (red / nits(index % 96) - 1.0).abs() < 0.05,
            "{red} at {index}"
        );
    }
}
