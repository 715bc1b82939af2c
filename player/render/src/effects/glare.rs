//! Glare: light that an effect spreads over the picture, and that tone mapping adds.

use cookhouse_shaders::glare_sum;
use glam::{UVec2, Vec2};

use super::image_inputs::scaled_texture;
use crate::device::fullscreen::FullscreenPass;
use crate::device::gpu::ADDITIVE_BLEND;
use crate::device::graph::{FrameGraph, TextureHandle};

#[derive(Clone, Copy)]
pub(crate) struct Glare {
    /// It may have any size, and is stretched over the picture.
    pub(crate) texture: TextureHandle,
    /// The factor that the texture is multiplied by.
    pub(crate) intensity: f32,
}

shared_struct! {
    struct GlareTerm in glare_sum as glare_term_matches_its_shader {
        size: Vec2,
        intensity: f32,
        _padding: f32,
    }
}

/// Adds the passes that sum `terms` into a new texture. `name` names both.
pub(super) fn sum_glare(
    graph: &mut FrameGraph,
    name: &'static str,
    terms: &[Glare],
    size: [u32; 2],
) -> Glare {
    let sum = scaled_texture(graph, name, size, 1);
    for (index, term) in terms.iter().enumerate() {
        let mut pass = FullscreenPass::new(glare_sum::key())
            .texture(glare_sum::Texture::Source, term.texture)
            .parameters(GlareTerm {
                size: UVec2::from(size).as_vec2(),
                intensity: term.intensity,
                _padding: 0.0,
            });
        if index > 0 {
            pass = pass.blending(ADDITIVE_BLEND);
        }
        pass.add(graph, name, &[sum]);
    }
    Glare {
        texture: sum,
        intensity: 1.0,
    }
}
