//! Samples cooked textures on the CPU, for lighting that cannot sample them while playing.

use std::collections::hash_map::{Entry, HashMap};

use anyhow::Result;
use cookhouse_formats::ContentHash;
use cookhouse_formats::pack::ArtefactRef;
use cookhouse_formats::scene::{TextureUse, Wrap};
use cookhouse_formats::texture::Texture;
use glam::{UVec2, Vec2, Vec4};

use crate::build::storage::TieredCache;
use crate::export::linear_texels;

/// The first mip whose width and height are at most this many texels is sampled.
const MAX_SIDE: u32 = 64;

/// One mip level of a texture, decoded to linear colour.
pub(super) struct SmallMip {
    size: UVec2,
    texels: Vec<Vec4>,
}

impl SmallMip {
    pub(super) fn mean(&self) -> Vec4 {
        self.texels.iter().sum::<Vec4>() / self.texels.len() as f32
    }

    /// Returns the nearest texel. `uvs` contains both sets of texture coordinates.
    pub(super) fn sample(&self, texture_use: &TextureUse, uvs: [Vec2; 2]) -> Vec4 {
        let uv = texture_use
            .transform
            .transform_point2(uvs[usize::from(texture_use.uv_set == 1)]);
        let wrapped = [0, 1].map(|axis| match texture_use.sampler.wrap[axis] {
            Wrap::Repeat => uv[axis].rem_euclid(1.0),
            Wrap::Clamp => uv[axis],
            Wrap::Mirror => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
        });
        let texel = (Vec2::from(wrapped) * self.size.as_vec2())
            .as_uvec2()
            .min(self.size - 1);
        self.texels[(texel.y * self.size.x + texel.x) as usize]
    }
}

/// Decodes each texture's small mip once.
pub(super) struct SmallMips<'a> {
    cache: &'a TieredCache<'a>,
    by_texture: HashMap<ContentHash, SmallMip>,
}

impl<'a> SmallMips<'a> {
    pub(super) fn new(cache: &'a TieredCache<'a>) -> Self {
        Self {
            cache,
            by_texture: HashMap::new(),
        }
    }

    pub(super) fn get(&mut self, texture: &ArtefactRef) -> Result<&SmallMip> {
        match self.by_texture.entry(texture.hash) {
            Entry::Occupied(entry) => Ok(entry.into_mut()),
            Entry::Vacant(entry) => Ok(entry.insert(decode_small_mip(self.cache.bytes(texture)?)?)),
        }
    }
}

fn decode_small_mip(bytes: Vec<u8>) -> Result<SmallMip> {
    let texture = Texture::open(&bytes)?;
    let size_of_level = |level| UVec2::from(texture.shape.mip_size(level));
    let last_level = texture.mips.len() as u32 - 1;
    let level = (0..last_level)
        .find(|&level| size_of_level(level).max_element() <= MAX_SIDE)
        .unwrap_or(last_level);
    let size = size_of_level(level);
    let texels = linear_texels(
        texture.shape.format,
        size,
        &texture.read_mip(&bytes, level)?,
    )?;
    Ok(SmallMip { size, texels })
}
