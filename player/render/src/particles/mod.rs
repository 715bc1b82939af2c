//! The emitters' particles, and the pass that draws them and the weather's. See `particles/`.

mod emitter;
mod modules;

pub(crate) use emitter::Emitter;

use cookhouse_shaders::Shader;
use glam::UVec2;

use crate::antialias::resample_pass;
use crate::gpu::{Bindable, RasterState, TargetShape, begin_render};
use crate::graph::{FrameGraph, Handle};
use crate::lighting::{RADIANCE_FORMAT, ShadingInputs};

/// One draw of cards. See `particles/billboard.wgsl`.
pub(crate) struct Billboards<'a> {
    pub(crate) shader: Shader,
    pub(crate) count: u32,
    pub(crate) bindings: Vec<Bindable<'a>>,
    /// The bytes of the shader's `parameters`.
    pub(crate) parameters: Vec<u8>,
    pub(crate) blend: wgpu::BlendState,
}

/// A copy of the radiance, of the picture's `size`, for cards that must stay out of TAA's history.
pub(crate) fn copy(graph: &mut FrameGraph, radiance: Handle, size: [u32; 2]) -> Handle {
    let copy = graph.texture_with_shape("with particles", TargetShape::new(RADIANCE_FORMAT, size));
    resample_pass(UVec2::from(size).as_vec2())
        .textures([("source", radiance)])
        .add(graph, "particle copy", &[copy]);
    copy
}

/// Adds a pass that draws cards over `radiance`, in order.
pub(crate) fn draw<'a>(
    graph: &mut FrameGraph<'a>,
    (name, all): (&'static str, Vec<Billboards<'a>>),
    shading: &ShadingInputs<'a>,
    [depth, radiance]: [Handle; 2],
) {
    let reads = [shading.reads(), vec![depth, radiance]].concat();
    let shading = shading.clone();
    graph.pass(name, &reads, &[radiance], move |context, encoder| {
        let mut pass = begin_render(encoder, &[context.view(radiance)], None, false);
        for Billboards {
            shader,
            count,
            bindings,
            parameters,
            blend,
        } in all
        {
            let parameters = context.parameters(&parameters);
            let own = vec![
                ("parameters", parameters.as_entire_binding()),
                context.bindable(("gbuffer_depth", depth)),
            ];
            let state = RasterState {
                targets: vec![RADIANCE_FORMAT],
                blend: Some(blend),
                ..Default::default()
            };
            let pipeline =
                context
                    .gpu
                    .render_pipeline(shader, &shader.own(&shading.switches), &state);
            pipeline.set(
                context.gpu,
                &mut pass,
                &[own, bindings, shading.resources(context)].concat(),
            );
            pass.draw(0..6 * count, 0..1);
            context.count_draw();
        }
    });
}
