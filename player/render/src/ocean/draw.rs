//! The passes that draw the sea. Its triangles are small and its shader long, so each pixel is shaded once, afterwards.

use cookhouse_formats::settings::PlayerSettings;
use cookhouse_shaders::{SEA_GRID, SEA_MEDIUM, SEA_MERGE, SEA_SHADE, SEA_VERTICES};

use super::{Ocean, Projection, Waterline};
use crate::air::FroxelPass;
use crate::debug::replaces_lit_picture;
use crate::forward::{ForwardRenderer, MSAA_SAMPLES};
use crate::gbuffer::{DEPTH_FORMAT, GBuffer};
use crate::gpu::{RasterState, begin_render, begin_render_clearing};
use crate::graph::{FrameGraph, Handle, Workgroups};
use crate::lighting::{RADIANCE_FORMAT, ShadingInputs};
use crate::request::needs_motion;
use crate::screen::switches;

/// The rows of the water's froxels.
const FROXEL_ROWS: u32 = 90;

impl Ocean {
    /// Adds the passes that draw the grid. Returns what each pixel sees of it.
    fn draw_grid<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        shading: &ShadingInputs<'a>,
        moves: bool,
    ) -> Handle {
        let hits = graph.texture("sea hits", wgpu::TextureFormat::Rgba32Uint);
        let depth = graph.texture("sea depth", DEPTH_FORMAT);
        let moved = graph.external();
        let Projection { columns, rows, .. } = self.projection;
        let mut resources = shading.bindings.clone();
        resources.extend([
            ("rows", self.grid[0].as_entire_binding()),
            ("moved", self.grid[1].as_entire_binding()),
        ]);
        let on = switches([("GERSTNER", !self.cascades.is_spectral), ("MOTION", moves)]);
        let shared = resources.clone();
        graph.pass(
            "sea vertices",
            &[shading.shared_buffers],
            &[moved],
            move |context, encoder| {
                let parameters = context.parameters(bytemuck::bytes_of(&self.projection));
                context.dispatch_variant(
                    &mut encoder.begin_compute_pass(&Default::default()),
                    (SEA_VERTICES, &on, "displace"),
                    &[
                        &shared[..],
                        &[("parameters", parameters.as_entire_binding())],
                    ]
                    .concat(),
                    Workgroups::Grid(columns.div_ceil(64), rows),
                );
            },
        );
        graph.pass(
            "sea grid",
            &[moved],
            &[hits, depth],
            move |context, encoder| {
                let state = RasterState {
                    targets: vec![context.view(hits).texture().format()],
                    primitive: wgpu::PrimitiveState {
                        topology: wgpu::PrimitiveTopology::TriangleStrip,
                        ..Default::default()
                    },
                    depth: Some((DEPTH_FORMAT, true)),
                    ..Default::default()
                };
                let parameters = context.parameters(&columns.to_ne_bytes());
                let resources = [
                    &resources[..],
                    &[("parameters", parameters.as_entire_binding())],
                ]
                .concat();
                let mut pass = begin_render(
                    encoder,
                    &[context.view(hits)],
                    Some(context.view(depth)),
                    true,
                );
                let pipeline =
                    context
                        .gpu
                        .render_pipeline(SEA_GRID, &switches([("MOTION", moves)]), &state);
                pipeline.set(context.gpu, &mut pass, &resources);
                pass.draw(0..2 * columns, 0..rows.saturating_sub(1));
                context.count_draw();
            },
        );
        hits
    }

    /// Adds the passes that lay the sea over what `forward` has drawn, and add it to the G-buffer. `forward` then goes
    /// on from their picture, in water if the eye is.
    pub(crate) fn draw<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        forward: &mut ForwardRenderer<'a>,
        gbuffer: GBuffer,
        settings: &PlayerSettings,
    ) {
        let mut shading = forward.shading.clone();
        let hits = self.draw_grid(graph, &shading, needs_motion(settings));
        shading.textures.push(("sea_hits", hits));
        let merged = shading.clone();
        if self.waterline != Waterline::Below {
            let mut wet = forward.shading.clone();
            let kernel = FroxelPass {
                name: "water",
                shader: SEA_MEDIUM,
                size: graph.froxels(FROXEL_ROWS),
                bindings: Vec::new(),
            };
            let table = kernel.add(
                graph,
                &mut wet,
                (self.slicing.0, &self.slicing.1),
                self.slicing.0,
            );
            shading.textures.push(("water_table", table));
            shading
                .bindings
                .push(("water_slicing", self.slicing.1.as_entire_binding()));
            shading.switches.extend(
                ["UNDER"]
                    .into_iter()
                    .chain((!shading.switches.contains(&"SEA_MAPS")).then_some("SEA_MAPS")),
            );
            if self.waterline.is_eye_submerged() {
                forward.shading = wet;
            }
        }
        shading.textures.extend([
            ("opaque", forward.radiance),
            ("gbuffer_depth", gbuffer.depth),
        ]);
        forward.radiance = graph.texture("with sea", RADIANCE_FORMAT);
        self.shade(graph, shading, forward);
        merge(
            graph,
            merged,
            gbuffer,
            !replaces_lit_picture(settings.debug.view),
        );
    }

    fn shade<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        mut shading: ShadingInputs<'a>,
        forward: &ForwardRenderer,
    ) {
        let radiance = forward.radiance;
        let samples = forward.samples.map(|samples| [samples, forward.depth]);
        let kept = samples.iter().flatten().copied();
        let reads = shading.reads().into_iter().chain(kept.clone());
        let writes = kept.chain([radiance]);
        shading.switches.extend(samples.map(|_| "SAMPLES"));
        graph.pass(
            "sea",
            &reads.collect::<Vec<_>>(),
            &writes.collect::<Vec<_>>(),
            move |context, encoder| {
                let state = RasterState {
                    targets: vec![RADIANCE_FORMAT],
                    // Water around the eye covers every sample, whatever its depth.
                    depth: samples.map(|_| (DEPTH_FORMAT, self.waterline == Waterline::Below)),
                    multisample: wgpu::MultisampleState {
                        count: samples.map_or(1, |_| MSAA_SAMPLES),
                        ..Default::default()
                    },
                    ..Default::default()
                };
                let parameters = context
                    .parameters(&u32::from(self.waterline == Waterline::Above).to_ne_bytes());
                let resources = [
                    shading.resources(context),
                    vec![("parameters", parameters.as_entire_binding())],
                ]
                .concat();
                let color = samples.map_or(radiance, |own| own[0]);
                let depth = samples.map(|own| context.view(own[1]));
                let resolved = samples.map(|_| context.view(radiance));
                let mut pass = begin_render_clearing(
                    encoder,
                    (&[context.view(color)], false),
                    (depth, false),
                    resolved,
                );
                let pipeline = context.gpu.render_pipeline(
                    SEA_SHADE,
                    &SEA_SHADE.own(&shading.switches),
                    &state,
                );
                pipeline.set(context.gpu, &mut pass, &resources);
                pass.draw(0..3, 0..1);
                context.count_draw();
            },
        );
    }
}

fn merge<'a>(
    graph: &mut FrameGraph<'a>,
    mut shading: ShadingInputs<'a>,
    gbuffer: GBuffer,
    is_thin: bool,
) {
    let colors: Vec<_> = gbuffer
        .textures()
        .iter()
        .take(if is_thin { 2 } else { 4 })
        .map(|own| own.1)
        .collect();
    let writes = [&colors[..], &[gbuffer.depth]].concat();
    shading.switches.extend(is_thin.then_some("THIN"));
    shading.textures.retain(|own| own.0 == "sea_hits");
    graph.pass(
        "sea depth",
        &[shading.reads(), writes.clone()].concat(),
        &writes,
        move |context, encoder| {
            let colors: Vec<_> = colors.iter().map(|&color| context.view(color)).collect();
            let targets = colors
                .iter()
                .map(|color| color.texture().format())
                .collect();
            let state = RasterState {
                targets,
                depth: Some((DEPTH_FORMAT, true)),
                ..Default::default()
            };
            let mut pass = begin_render(encoder, &colors, Some(context.view(gbuffer.depth)), false);
            let pipeline =
                context
                    .gpu
                    .render_pipeline(SEA_MERGE, &SEA_MERGE.own(&shading.switches), &state);
            pipeline.set(context.gpu, &mut pass, &shading.resources(context));
            pass.draw(0..3, 0..1);
            context.count_draw();
        },
    );
}
