//! The emitters' particles, and the pass that draws them and the weather's. See `particles/`.

mod emitter;
mod modules;

pub(crate) use emitter::Emitter;

use cookhouse_shaders::Shader;
use glam::UVec2;

use crate::antialias::resampler;
use crate::gpu::{Bindable, RasterState, TargetShape, begin_render};
use crate::graph::{Graph, Handle};
use crate::lighting::{Lit, RADIANCE_FORMAT};

/// One draw of cards. See `particles/billboard.wgsl`.
pub(crate) struct Cards<'a> {
    pub(crate) shader: Shader,
    pub(crate) count: u32,
    pub(crate) bindings: Vec<Bindable<'a>>,
    /// The bytes of the shader's `parameters`.
    pub(crate) parameters: Vec<u8>,
    pub(crate) blend: wgpu::BlendState,
}

/// A copy of the radiance, of the picture's `size`, for cards that must stay out of TAA's history.
pub(crate) fn copy(graph: &mut Graph, radiance: Handle, size: [u32; 2]) -> Handle {
    let copy = graph.shaped("with particles", TargetShape::new(RADIANCE_FORMAT, size));
    resampler(UVec2::from(size).as_vec2())
        .textures([("source", radiance)])
        .add(graph, "particle copy", &[copy]);
    copy
}

/// Adds a pass that draws cards over `radiance`, in order.
pub(crate) fn draw<'a>(
    graph: &mut Graph<'a>,
    (name, all): (&'static str, Vec<Cards<'a>>),
    lit: &Lit<'a>,
    [depth, radiance]: [Handle; 2],
) {
    let reads = [lit.reads(), vec![depth, radiance]].concat();
    let lit = lit.clone();
    graph.pass(name, &reads, &[radiance], move |context, encoder| {
        let mut pass = begin_render(encoder, &[context.view(radiance)], None, false);
        for Cards {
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
            let pipeline = context
                .gpu
                .render_pipeline(shader, &shader.own(&lit.switches), &state);
            pipeline.set(
                context.gpu,
                &mut pass,
                &[own, bindings, lit.offered(context)].concat(),
            );
            pass.draw(0..6 * count, 0..1);
            context.count_draw();
        }
    });
}
