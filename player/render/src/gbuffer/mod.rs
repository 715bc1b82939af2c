//! The G-buffer: geometry is drawn once, with one indirect draw for each material.

mod materials;

pub(crate) use materials::Materials;

use std::collections::HashMap;
use std::sync::Arc;

use wgpu::TextureFormat;

use crate::geometry::Draws;
use crate::gpu::begin_render;
use crate::graph::{Graph, Handle};

pub(crate) const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// By their names in `gbuffer/read.wgsl`.
const TARGETS: [(&str, TextureFormat); 4] = [
    ("gbuffer_albedo", TextureFormat::Rgba8UnormSrgb),
    ("gbuffer_normal", TextureFormat::Rgba16Float),
    ("gbuffer_finish", TextureFormat::Rgba8Unorm),
    ("gbuffer_emission", TextureFormat::Rgba16Float),
];

#[derive(Clone, Copy)]
pub(crate) struct GBuffer {
    colors: [Handle; TARGETS.len()],
    pub(crate) depth: Handle,
}

impl GBuffer {
    /// Every texture, by its name in WGSL.
    pub(crate) fn textures(&self) -> Vec<(&'static str, Handle)> {
        TARGETS.iter().map(|&(name, _)| name).zip(self.colors).chain([("gbuffer_depth", self.depth)]).collect()
    }
}

pub(crate) fn draw<'a>(graph: &mut Graph<'a>, draws: Draws<'a>, materials: &'a Materials) -> GBuffer {
    let colors = TARGETS.map(|(name, format)| graph.texture(name, format));
    let depth = graph.texture("gbuffer_depth", DEPTH_FORMAT);
    graph.pass("gbuffer", &[draws.handle], &[colors.as_slice(), &[depth]].concat(), move |context, encoder| {
        let mut pass = begin_render(encoder, &colors.map(|color| context.view(color)), Some(context.view(depth)), true);
        let selection = &draws.geometry.selection;
        selection.set_indices(&mut pass);
        let mut shared = HashMap::new();
        for (batch, &material) in draws.geometry.batch_materials().iter().enumerate() {
            let (pipeline, own) = materials.get(material);
            let shared =
                shared.entry(Arc::as_ptr(pipeline)).or_insert_with(|| pipeline.bind(context.gpu, 0, &draws.bindings));
            pass.set_pipeline(&pipeline.pipeline);
            pass.set_bind_group(0, &*shared, &[]);
            pass.set_bind_group(1, own, &[]);
            selection.draw_batch(&mut pass, batch);
        }
    });
    GBuffer { colors, depth }
}
