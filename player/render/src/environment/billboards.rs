//! Draws camera-facing quads, for particles, rain and snow. See `particles/billboard.wgsl`.

use cookhouse_shaders::{Shader, shared};

use crate::device::gpu::{Bindable, RADIANCE_FORMAT, RasterState, begin_render, bind_buffer};
use crate::device::graph::{FrameGraph, TextureHandle};
use crate::scene::shading::ShadingInputs;

/// One draw call of billboards.
pub(crate) struct Billboards<'a> {
    pub(crate) shader: &'static Shader,
    pub(crate) count: u32,
    pub(crate) bindings: Vec<Bindable<'a>>,
    /// The bytes of the shader's `parameters`.
    pub(crate) parameters: Vec<u8>,
    pub(crate) blend: wgpu::BlendState,
}

/// Adds a pass that draws `batches` over `radiance`, in order, unless there are none.
pub(crate) fn add_billboard_pass<'a>(
    graph: &mut FrameGraph<'a>,
    name: &'static str,
    batches: Vec<Billboards<'a>>,
    shading: &ShadingInputs<'a>,
    depth: TextureHandle,
    radiance: TextureHandle,
) {
    if batches.is_empty() {
        return;
    }
    let batch_bindings: Vec<_> = batches.iter().map(|batch| &batch.bindings).collect();
    let shading = shading.clone();
    graph
        .pass(name)
        .reads(&shading)
        .reads(batch_bindings)
        .reads(depth)
        .modifies(radiance)
        .record(move |context, encoder| {
            let mut pass = begin_render(encoder, &[context.view(radiance)], None, false);
            for batch in batches {
                let parameters = context.parameters(&batch.parameters);
                let mut resources = vec![
                    bind_buffer(shared::Buffer::Parameters, &parameters),
                    context.bind_texture(shared::Texture::GbufferDepth, depth),
                ];
                resources.extend(batch.bindings.iter().cloned());
                resources.extend(shading.resources(context));
                let state = RasterState {
                    targets: vec![RADIANCE_FORMAT],
                    blend: Some(batch.blend),
                    ..Default::default()
                };
                let variant = batch.shader.variant(shading.switches);
                context.set_pipeline(&mut pass, variant, &state, &resources);
                // Each quad is two triangles, or six vertices.
                pass.draw(0..6 * batch.count, 0..1);
                context.count_draw();
            }
        });
}
