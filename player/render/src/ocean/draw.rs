//! The passes that draw the sea. Its triangles are small and its shader long, so each pixel is shaded once, afterwards.

use cookhouse_formats::settings::PlayerSettings;
use cookhouse_shaders::{SEA_GRID, SEA_MEDIUM, SEA_MERGE, SEA_SHADE, SEA_VERTICES};

use super::{Ocean, Projection, Waterline};
use crate::air::Kernel;
use crate::debug::hides_light;
use crate::forward::{Forward, MSAA_SAMPLES};
use crate::gbuffer::{DEPTH_FORMAT, GBuffer};
use crate::gpu::{RasterState, begin_render, begin_render_clearing};
use crate::graph::{Graph, Handle, Workgroups};
use crate::lighting::{Lit, RADIANCE_FORMAT};
use crate::request::needs_motion;
use crate::screen::switches;

/// The rows of the water's froxels.
const FROXEL_ROWS: u32 = 90;

impl Ocean {
    /// Adds the passes that draw the grid. Returns what each pixel sees of it.
    fn draw_grid<'a>(&'a self, graph: &mut Graph<'a>, lit: &Lit<'a>, moves: bool) -> Handle {
        let hits = graph.texture("sea hits", wgpu::TextureFormat::Rgba32Uint);
        let depth = graph.texture("sea depth", DEPTH_FORMAT);
        let moved = graph.external();
        let Projection { columns, rows, .. } = self.projection;
        let mut offered = lit.bindings.clone();
        offered.extend([
            ("rows", self.grid[0].as_entire_binding()),
            ("moved", self.grid[1].as_entire_binding()),
        ]);
        let on = switches([("GERSTNER", !self.cascades.is_spectral), ("MOTION", moves)]);
        let shared = offered.clone();
        graph.pass(
            "sea vertices",
            &[lit.handle],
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
                let offered = [
                    &offered[..],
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
                pipeline.set(context.gpu, &mut pass, &offered);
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
        graph: &mut Graph<'a>,
        forward: &mut Forward<'a>,
        gbuffer: GBuffer,
        settings: &PlayerSettings,
    ) {
        let mut lit = forward.lit.clone();
        let hits = self.draw_grid(graph, &lit, needs_motion(settings));
        lit.textures.push(("sea_hits", hits));
        let merged = lit.clone();
        if self.waterline != Waterline::Below {
            let mut wet = forward.lit.clone();
            let kernel = Kernel {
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
            lit.textures.push(("water_table", table));
            lit.bindings
                .push(("water_slicing", self.slicing.1.as_entire_binding()));
            lit.switches.extend(
                ["UNDER"]
                    .into_iter()
                    .chain((!lit.switches.contains(&"SEA_MAPS")).then_some("SEA_MAPS")),
            );
            if self.waterline.is_over_eye() {
                forward.lit = wet;
            }
        }
        lit.textures.extend([
            ("opaque", forward.radiance),
            ("gbuffer_depth", gbuffer.depth),
        ]);
        forward.radiance = graph.texture("with sea", RADIANCE_FORMAT);
        self.shade(graph, lit, forward);
        merge(graph, merged, gbuffer, !hides_light(settings.debug.view));
    }

    fn shade<'a>(&'a self, graph: &mut Graph<'a>, mut lit: Lit<'a>, forward: &Forward) {
        let radiance = forward.radiance;
        let samples = forward.samples.map(|samples| [samples, forward.depth]);
        let kept = samples.iter().flatten().copied();
        let reads = lit.reads().into_iter().chain(kept.clone());
        let writes = kept.chain([radiance]);
        lit.switches.extend(samples.map(|_| "SAMPLES"));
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
                let offered = [
                    lit.offered(context),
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
                let pipeline =
                    context
                        .gpu
                        .render_pipeline(SEA_SHADE, &SEA_SHADE.own(&lit.switches), &state);
                pipeline.set(context.gpu, &mut pass, &offered);
                pass.draw(0..3, 0..1);
                context.count_draw();
            },
        );
    }
}

fn merge<'a>(graph: &mut Graph<'a>, mut lit: Lit<'a>, gbuffer: GBuffer, is_thin: bool) {
    let colors: Vec<_> = gbuffer
        .textures()
        .iter()
        .take(if is_thin { 2 } else { 4 })
        .map(|own| own.1)
        .collect();
    let writes = [&colors[..], &[gbuffer.depth]].concat();
    lit.switches.extend(is_thin.then_some("THIN"));
    lit.textures.retain(|own| own.0 == "sea_hits");
    graph.pass(
        "sea depth",
        &[lit.reads(), writes.clone()].concat(),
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
                    .render_pipeline(SEA_MERGE, &SEA_MERGE.own(&lit.switches), &state);
            pipeline.set(context.gpu, &mut pass, &lit.offered(context));
            pass.draw(0..3, 0..1);
            context.count_draw();
        },
    );
}
