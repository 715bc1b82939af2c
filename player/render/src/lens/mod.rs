//! Depth of field, motion blur and flare. See `lens/`.

mod flare;
mod focus;
mod shutter;

pub(crate) use flare::flare;
pub(crate) use focus::focus;
pub(crate) use shutter::MotionBlur;

use cookhouse_shaders::LENS_TILES;

use crate::gbuffer::GBuffer;
use crate::gpu::TargetShape;
use crate::graph::{FrameGraph, Handle};
use crate::lighting::RADIANCE_FORMAT;
use crate::screen::FullscreenPass;

/// What the lens works on, apart from the light.
#[derive(Clone, Copy)]
pub(crate) struct Image<'a> {
    pub(crate) view: &'a wgpu::Buffer,
    pub(crate) gbuffer: GBuffer,
    /// The picture's.
    pub(crate) size: [u32; 2],
}

fn texture(graph: &mut FrameGraph, name: &'static str, size: [u32; 2], divisor: u32) -> Handle {
    graph.texture_with_shape(
        name,
        TargetShape::new(RADIANCE_FORMAT, size.map(|side| side.div_ceil(divisor))),
    )
}

/// Adds a pass that finds the longest vector in each tile of `source` and its neighbours.
fn tiles(
    graph: &mut FrameGraph,
    [name, own]: [&'static str; 2],
    (source, size): (Handle, [u32; 2]),
    side: u32,
    on: Vec<&'static str>,
) -> Handle {
    let [around, own] = [name, own].map(|name| texture(graph, name, size, side));
    graph.pass(name, &[source], &[own, around], move |context, encoder| {
        for (on, parameters, [from, to]) in [
            (on, [side, 0], [source, own]),
            (Vec::new(), [1, 1], [own, around]),
        ] {
            let pass = FullscreenPass::new(LENS_TILES, on)
                .parameters(parameters)
                .textures([("source", from)]);
            pass.draw(context, encoder, &[context.view(to)]);
        }
    });
    around
}
