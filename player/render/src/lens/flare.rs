//! Lens flare.

use cookhouse_shaders::FLARE;

use super::texture;
use crate::antialias::draw_with_mips;
use crate::gpu::TargetShape;
use crate::graph::{FrameGraph, Handle};
use crate::lighting::RADIANCE_FORMAT;
use crate::screen::FullscreenPass;

/// Returns the ghosts of a picture of `size`, and the factor with which they are added to it.
pub(crate) fn flare(
    graph: &mut FrameGraph,
    (radiance, size): (Handle, [u32; 2]),
    share: f32,
) -> Option<(Handle, f32)> {
    if share == 0.0 {
        return None;
    }
    let shape = TargetShape::new(RADIANCE_FORMAT, size.map(|side| side.div_ceil(4))).with_mips(5);
    let bright = graph.texture_with_shape("bright", shape);
    let ghosts = texture(graph, "ghosts", size, 4);
    let step = |on, source| {
        FullscreenPass::new(FLARE, on)
            .parameters(shape.mip_size(0))
            .textures([("source", source)])
    };
    draw_with_mips(graph, "flare source", step(vec!["FIRST"], radiance), bright);
    step(Vec::new(), bright).add(graph, "flare", &[ghosts]);
    Some((ghosts, share))
}
