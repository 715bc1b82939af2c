//! The G-buffer: geometry is drawn once, with one indirect draw for each material in each stage of selection.

mod materials;
mod textures;

pub(crate) use materials::Materials;

use std::collections::HashMap;
use std::sync::Arc;

use cookhouse_formats::settings::RenderSettings;
use wgpu::TextureFormat;

use crate::geometry::{Draws, Stage};
use crate::gpu::begin_render_clearing;
use crate::graph::{Graph, Handle};
use materials::Purpose;

pub(crate) const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
const OVERDRAW_FORMAT: TextureFormat = TextureFormat::R16Float;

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

/// A pass that draws the selection of some stages.
struct Raster<'a> {
    name: &'static str,
    purpose: Purpose,
    stages: &'a [Stage],
    colors: Vec<Handle>,
    depth: Handle,
}

impl<'a> Raster<'a> {
    fn add(self, graph: &mut Graph<'a>, draws: &Draws<'a>, materials: &'a Materials) {
        let (Self { name, purpose, stages, colors, depth }, Draws { handle, bindings, geometry }) =
            (self, draws.clone());
        let clears = stages != [Stage::Late];
        let clears_depth = clears && !matches!(purpose, Purpose::SurfaceOverDepth | Purpose::CountOverDepth);
        let kept = colors.iter().filter(|_| !clears).chain((!clears_depth).then_some(&depth));
        let reads: Vec<Handle> = kept.copied().chain([handle]).collect();
        graph.pass(name, &reads, &[colors.as_slice(), &[depth]].concat(), move |context, encoder| {
            let colors: Vec<_> = colors.iter().map(|&color| context.view(color)).collect();
            let mut pass = begin_render_clearing(encoder, (&colors, clears), (Some(context.view(depth)), clears_depth));
            geometry.lists.set_indices(&mut pass);
            let (batches, mut shared) = (&geometry.submission.materials, HashMap::new());
            for &stage in stages {
                for (batch, &material) in batches.iter().enumerate() {
                    let (pipeline, own) = materials.get(context.gpu, material, purpose);
                    let shared =
                        shared.entry(Arc::as_ptr(pipeline)).or_insert_with(|| pipeline.bind(context.gpu, 0, &bindings));
                    pass.set_pipeline(&pipeline.pipeline);
                    pass.set_bind_group(0, &*shared, &[]);
                    pass.set_bind_group(1, own.as_ref(), &[]);
                    geometry.lists.draw_batch(context, &mut pass, stage, (batch, batches.len()));
                }
            }
        });
    }
}

/// Adds the passes that select and draw the geometry.
pub(crate) fn draw<'a>(
    graph: &mut Graph<'a>,
    draws: &Draws<'a>,
    materials: &'a Materials,
    settings: &RenderSettings,
) -> GBuffer {
    let colors = TARGETS.map(|(name, format)| graph.texture(name, format));
    let (depth, geometry) = (graph.texture("gbuffer_depth", DEPTH_FORMAT), draws.geometry);
    for stages in geometry.stages.chunks(1) {
        let late = usize::from(stages == [Stage::Late]);
        let (name, purpose, colors) = match settings.depth_prepass {
            true => (["depth prepass", "depth prepass late"][late], Purpose::Depth, Vec::new()),
            false => (["gbuffer", "gbuffer late"][late], Purpose::Surface, colors.into()),
        };
        geometry.select(graph, stages[0], draws.handle);
        Raster { name, purpose, stages, colors, depth }.add(graph, draws, materials);
        geometry.build_pyramid(graph, stages[0], depth, draws.handle);
    }
    if settings.depth_prepass {
        let (purpose, stages) = (Purpose::SurfaceOverDepth, geometry.stages);
        Raster { name: "gbuffer", purpose, stages, colors: colors.into(), depth }.add(graph, draws, materials);
    }
    GBuffer { colors, depth }
}

/// Adds a pass that repeats the G-buffer's draws, and counts how often they shade each pixel.
pub(crate) fn count_overdraw<'a>(
    graph: &mut Graph<'a>,
    draws: &Draws<'a>,
    materials: &'a Materials,
    gbuffer: GBuffer,
    settings: &RenderSettings,
) -> Handle {
    let counts = graph.texture("overdraw", OVERDRAW_FORMAT);
    let (purpose, depth) = match settings.depth_prepass {
        true => (Purpose::CountOverDepth, gbuffer.depth),
        false => (Purpose::Count, graph.texture("overdraw_depth", DEPTH_FORMAT)),
    };
    Raster { name: "overdraw", purpose, stages: draws.geometry.stages, colors: vec![counts], depth }
        .add(graph, draws, materials);
    counts
}
