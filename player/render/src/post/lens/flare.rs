//! Lens flare.

use cookhouse_shaders::flare;

use super::common::scaled_texture;
use crate::device::fullscreen::FullscreenPass;
use crate::device::gpu::{RADIANCE_FORMAT, TargetShape};
use crate::device::graph::{FrameGraph, TextureHandle};
use crate::device::mips::draw_with_mips;
use crate::post::added_light::AddedLight;

/// Adds the passes that draw the ghosts of a picture's bright spots, unless `intensity` is 0.
pub(crate) fn add_flare_passes(
    graph: &mut FrameGraph,
    radiance: TextureHandle,
    size: [u32; 2],
    intensity: f32,
) -> Option<AddedLight> {
    if intensity == 0.0 {
        return None;
    }
    let shape = TargetShape::new(RADIANCE_FORMAT, size.map(|side| side.div_ceil(4))).with_mips(5);
    let bright = graph.texture_with_shape("bright", shape);
    let ghosts = scaled_texture(graph, "ghosts", size, 4);
    let pass = |is_first, source| {
        FullscreenPass::new(flare::key().with(flare::Switch::First, is_first))
            .parameters(shape.mip_size(0))
            .texture(flare::Texture::Source, source)
    };
    draw_with_mips(graph, "flare source", pass(true, radiance), bright);
    pass(false, bright).add(graph, "flare", &[ghosts]);
    Some(AddedLight {
        texture: ghosts,
        intensity,
    })
}
