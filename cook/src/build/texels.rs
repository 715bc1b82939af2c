//! What the materials' cooked textures come to, for light that does not look them up itself.

use std::collections::hash_map::{Entry, HashMap};

use anyhow::Result;
use cookhouse_formats::pack::{Asset, Manifest};
use cookhouse_formats::scene::{MeanTexels, Slot, TextureUse, Wrap};
use cookhouse_formats::texture::Texture;
use glam::{UVec2, Vec2, Vec4};

use super::cache::TieredCache;
use crate::export::linear_texels;

/// The mip that is read is the first with no side above this.
const SIDE: u32 = 64;

/// A small mip.
pub(super) struct SmallMip {
    size: UVec2,
    texels: Vec<Vec4>,
}

impl SmallMip {
    fn mean(&self) -> Vec4 {
        self.texels.iter().sum::<Vec4>() / self.texels.len() as f32
    }

    pub(super) fn at(&self, used: &TextureUse, uvs: [Vec2; 2]) -> Vec4 {
        let uv = used
            .transform
            .transform_point2(uvs[usize::from(used.uv_set == 1)]);
        let wrapped = [0, 1].map(|axis| match used.sampler.wrap[axis] {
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

/// Those that have been read, by their place among the pack's textures.
#[derive(Default)]
pub(super) struct SmallMips(HashMap<u32, SmallMip>);

impl SmallMips {
    pub(super) fn get(
        &mut self,
        used: &TextureUse,
        textures: &[Asset],
        cache: &TieredCache,
    ) -> Result<&SmallMip> {
        let place = match self.0.entry(used.texture) {
            Entry::Occupied(known) => return Ok(known.into_mut()),
            Entry::Vacant(place) => place,
        };
        let bytes = cache.bytes(&textures[used.texture as usize].artefact)?;
        let texture = Texture::open(&bytes)?;
        let size = |level| UVec2::from(texture.shape.mip_size(level));
        let level = (0..texture.mips.len() as u32 - 1)
            .take_while(|&level| size(level).max_element() > SIDE)
            .count() as u32;
        let texels = linear_texels(
            texture.shape.format,
            size(level),
            &texture.read_mip(&bytes, level)?,
        )?;
        Ok(place.insert(SmallMip {
            size: size(level),
            texels,
        }))
    }

    /// Gives each material the means of its colour, its opacity and its emission.
    pub(super) fn add_means(
        &mut self,
        Manifest {
            scene, textures, ..
        }: &mut Manifest,
        cache: &TieredCache,
    ) -> Result<()> {
        for material in scene
            .materials
            .iter_mut()
            .filter(|material| !material.textures.is_empty())
        {
            let mut mean = |slot| {
                let used = material.textures.get(&slot);
                used.map_or(Ok(Vec4::ONE), |used| {
                    self.get(used, textures, cache).map(SmallMip::mean)
                })
            };
            let base_color = mean(Slot::BaseColor)? * Vec4::ONE.with_w(mean(Slot::Opacity)?.x);
            material.means = Some(MeanTexels {
                base_color,
                emissive: mean(Slot::Emissive)?.truncate(),
            });
        }
        Ok(())
    }
}
