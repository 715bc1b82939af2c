//! Writes the two-channel textures that the sky and the sea use.

use cookhouse_formats::texture::{Texture, TextureFormat, TextureShape};
use glam::Vec2;

/// Writes texels from 0 to 1 as a texture with `mip_count` mips.
pub(super) fn write_rg8(width: usize, mut texels: Vec<Vec2>, mip_count: usize) -> Vec<u8> {
    let shape = TextureShape {
        format: TextureFormat::Rg8,
        width: width as u32,
        height: (texels.len() / width) as u32,
        faces: 1,
    };
    let quantize = |texel: &Vec2| texel.to_array().map(|value| (value * 255.0 + 0.5) as u8);
    let mut mips = Vec::new();
    for level in 0..mip_count {
        if level > 0 {
            texels = downsample(&texels, width >> (level - 1));
        }
        mips.push(texels.iter().flat_map(quantize).collect());
    }
    Texture::write(shape, mips)
}

/// Averages each square of four texels.
fn downsample(texels: &[Vec2], width: usize) -> Vec<Vec2> {
    let mean = |index: usize| {
        let x = index % (width / 2) * 2;
        let y = index / (width / 2) * 2;
        let offsets = [0, 1, width, width + 1];
        let sum: Vec2 = offsets
            .iter()
            .map(|offset| texels[y * width + x + offset])
            .sum();
        sum / 4.0
    };
    (0..texels.len() / 4).map(mean).collect()
}
