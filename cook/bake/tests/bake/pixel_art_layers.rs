//! Pixel art in the texture arrays of overlays, decals and terrain layers.

use cookhouse_bake::texture::{Convention, LayerKind, LayerParams, bake_layer};
use cookhouse_fixtures::images::png;
use cookhouse_formats::texture::{Texture, TextureFormat};
use cookhouse_settings::Texels;

const SIDE: u32 = 128;

/// Returns the texels of a layer's largest mip, decoded by an independent library.
fn layer_texels(file: &[u8], kind: LayerKind, texels: Texels) -> Vec<[u8; 4]> {
    let params = LayerParams {
        side: SIDE,
        kind,
        encoding: crate::decoded::fast_encoding(),
        texels,
    };
    let artefact = bake_layer(file, params).unwrap();
    let texture = Texture::open(&artefact).unwrap();
    let blocks = texture.read_mip(&artefact, 0).unwrap();
    let texel = |index: u32| {
        let x = index % SIDE;
        let y = index / SIDE;
        let block = &blocks[(y / 4 * SIDE / 4 + x / 4) as usize * 16..][..16];
        let in_block = (y % 4 * 4 + x % 4) as usize;
        let mut decoded = [0; 64];
        if texture.shape.format == TextureFormat::Bc5 {
            bcdec_rs::bc5(block, &mut decoded, 8, false);
            return [decoded[2 * in_block], decoded[2 * in_block + 1], 0, 0];
        }
        bcdec_rs::bc7(block, &mut decoded, 16);
        decoded.as_chunks().0[in_block]
    };
    (0..SIDE * SIDE).map(texel).collect()
}

/// One of 256 colours, which between them have every value in each colour channel.
fn palette_color(x: u32, y: u32) -> [u8; 4] {
    let index = y * 16 + x;
    let [red, green, blue] = [113, 151, 59].map(|stride| (index * stride) as u8);
    [red, green, blue, (index * 37 % 255 + 1) as u8]
}

#[test]
fn pixel_art_of_any_size_keeps_its_colours_and_hard_edges() {
    let kinds = [
        LayerKind::Color,
        LayerKind::Ground,
        LayerKind::Mask,
        LayerKind::Normal(Convention::OpenGl),
    ];
    for (width, height) in [(16, 16), (23, 9)] {
        let file = png(width, height, palette_color);
        for kind in kinds {
            for (index, texel) in (0..).zip(layer_texels(&file, kind, Texels::Auto)) {
                // Each block has the colour that lies under its centre.
                let under = |at: u32, length: u32| (at / 4 * 4 + 2) * length / SIDE;
                let color = palette_color(under(index % SIDE, width), under(index / SIDE, height));
                let expected = match kind {
                    LayerKind::Mask => [255, 255, 255, color[3]],
                    LayerKind::Normal(_) => [color[0], color[1], 0, 0],
                    _ => color,
                };
                assert_eq!(texel, expected, "{kind:?} of {width}x{height} at {index}");
            }
        }
    }
}

#[test]
fn the_clear_texels_beside_a_sprite_have_its_colour() {
    let sprite = png(
        2,
        1,
        |x, _| if x == 0 { [200, 90, 30, 255] } else { [0; 4] },
    );
    let texels = layer_texels(&sprite, LayerKind::Color, Texels::Auto);
    assert_eq!(texels[63..65], [[200, 90, 30, 255], [200, 90, 30, 0]]);
}

#[test]
fn a_small_soft_image_stays_smooth_unless_a_setting_says_otherwise() {
    let largest_step = |file: &[u8], texels| {
        let texels = layer_texels(file, LayerKind::Color, texels);
        let row = &texels[..SIDE as usize];
        let steps = row.array_windows().map(|[a, b]| a[0].abs_diff(b[0]));
        steps.max().unwrap()
    };
    let gradient = png(32, 32, |x, _| [x as u8 * 8, 0, 0, 255]);
    assert!(largest_step(&gradient, Texels::Auto) <= 5);
    assert_eq!(largest_step(&gradient, Texels::Exact), 8);
    let halves = png(2, 1, |x, _| [x as u8 * 255, 0, 0, 255]);
    assert_eq!(largest_step(&halves, Texels::Auto), 255);
    assert!(largest_step(&halves, Texels::Compressed) < 128);
}
