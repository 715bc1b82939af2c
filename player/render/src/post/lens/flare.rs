//! Lens flare: "ghosts", which are scaled and blurred copies of the highlights, and a halo. See
//! `lens/flare.wgsl`.

use cookhouse_shaders::flare;

use super::common::scaled_texture;
use crate::device::fullscreen::FullscreenPass;
use crate::device::gpu::{RADIANCE_FORMAT, TargetShape};
use crate::device::graph::{FrameGraph, TextureHandle};
use crate::device::mips::draw_with_mips;
use crate::post::added_light::AddedLight;

/// The flare is blurry, so it is drawn at the picture's width and height divided by this.
const SIZE_DIVISOR: u32 = 4;

/// The number of mips of the highlights. The shader reads a coarser mip for a blurrier ghost.
const HIGHLIGHT_MIPS: u32 = 5;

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
    let flare_size = size.map(|side| side.div_ceil(SIZE_DIVISOR));
    let shape = TargetShape::new(RADIANCE_FORMAT, flare_size).with_mips(HIGHLIGHT_MIPS);
    let highlights = graph.texture_with_shape("bright", shape);
    let ghosts = scaled_texture(graph, "ghosts", size, SIZE_DIVISOR);
    // The shader's only parameter is the size of its target in texels.
    let target_size = shape.mip_size(0);

    // With the `First` switch, the shader is a bright pass: it keeps the light above white.
    let bright_pass = FullscreenPass::new(flare::key().with(flare::Switch::First, true))
        .parameters(target_size)
        .texture(flare::Texture::Source, radiance);
    draw_with_mips(graph, "flare source", bright_pass, highlights);

    // Without the switch, it draws the ghosts and the halo from those highlights.
    FullscreenPass::new(flare::key())
        .parameters(target_size)
        .texture(flare::Texture::Source, highlights)
        .add(graph, "flare", &[ghosts]);
    Some(AddedLight {
        texture: ghosts,
        intensity,
    })
}
