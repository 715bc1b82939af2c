//! The textures of the sky and the sea that the player embeds.

mod clouds;
mod foam;
mod moon;
mod noise;

pub use clouds::{cloud_map, cloud_noise};
pub use foam::foam;
pub use moon::moon;

use cookhouse_formats::texture::{Texture, TextureFormat, TextureShape};
use glam::Vec2;

/// A texture of two channels from 0 to 1, with this many mips.
fn two_channels(width: usize, texels: Vec<Vec2>, mips: usize) -> Vec<u8> {
    let height = texels.len() / width;
    let shape = TextureShape {
        format: TextureFormat::Rg8,
        width: width as u32,
        height: height as u32,
        faces: 1,
    };
    let halve = |(width, texels): &(usize, Vec<Vec2>)| {
        let mean = |texel: usize| {
            let first = texel / (width / 2) * 2 * width + texel % (width / 2) * 2;
            [0, 1, *width, width + 1]
                .iter()
                .map(|step| texels[first + step])
                .sum::<Vec2>()
                / 4.0
        };
        Some((width / 2, (0..texels.len() / 4).map(mean).collect()))
    };
    let codes = |texel: &Vec2| texel.to_array().map(|value| (value * 255.0 + 0.5) as u8);
    let levels = std::iter::successors(Some((width, texels)), halve).take(mips);
    Texture::write(
        shape,
        levels
            .map(|(_, texels)| texels.iter().flat_map(codes).collect())
            .collect(),
    )
}
