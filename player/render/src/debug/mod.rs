//! Views for inspecting content: the G-buffer in place of the lit picture, and a wireframe and lines over it.

mod lines;

pub(crate) use lines::Lines;

use cookhouse_formats::settings::{DebugView, PlayerSettings};
use cookhouse_shaders::{DEBUG_VIEW, OVERDRAW, WIREFRAME};

use crate::gbuffer::{self, DEPTH_FORMAT, GBuffer};
use crate::geometry::DrawContext;
use crate::gpu::{RasterState, begin_render};
use crate::graph::{FrameGraph, Handle};
use crate::material::Materials;
use crate::screen::{FullscreenPass, switches};

/// Whether a view takes the lit picture's place.
pub(crate) fn replaces_lit_picture(view: DebugView) -> bool {
    !matches!(view, DebugView::Lit | DebugView::Cascades)
}

pub(crate) fn draw<'a>(
    graph: &mut FrameGraph<'a>,
    draws: DrawContext<'a>,
    materials: &'a Materials,
    gbuffer: GBuffer,
    target: Handle,
    settings: &PlayerSettings,
) {
    if settings.debug.view == DebugView::Overdraw {
        let textures = vec![(
            "overdraw",
            gbuffer::count_overdraw(graph, &draws, materials, gbuffer, &settings.render),
        )];
        FullscreenPass::new(OVERDRAW, Vec::new())
            .textures(textures)
            .add(graph, "debug view", &[target]);
    } else if replaces_lit_picture(settings.debug.view) {
        let pass = FullscreenPass::new(DEBUG_VIEW, Vec::new()).textures(gbuffer.textures());
        pass.bindings(draws.bindings.clone())
            .add(graph, "debug view", &[target]);
    }
    let lines = switches([
        ("WIREFRAME", settings.debug.wireframe),
        (
            "BORDERS",
            settings.debug.patch_borders || settings.debug.wireframe,
        ),
    ]);
    let wireframe = settings.debug.wireframe;
    if !lines.is_empty() {
        graph.pass(
            "wireframe",
            &[draws.shared_buffers, gbuffer.depth, target],
            &[target],
            move |context, encoder| {
                let state = RasterState {
                    depth: Some((DEPTH_FORMAT, false)),
                    ..line_state(context.view(target))
                };
                let mut pass = begin_render(
                    encoder,
                    &[context.view(target)],
                    Some(context.view(gbuffer.depth)),
                    false,
                );
                if wireframe {
                    context.gpu.render_pipeline(WIREFRAME, &[], &state).set(
                        context.gpu,
                        &mut pass,
                        &draws.bindings,
                    );
                    draws.geometry.lists.draw_edges(context, &mut pass);
                }
                if let Some(terrain) = &draws.geometry.terrain {
                    let state = RasterState {
                        primitive: Default::default(),
                        ..state
                    };
                    terrain.draw_lines((context, &mut pass), (&lines, &state), &draws.bindings);
                }
            },
        );
    }
}

/// Lines that blend over `target`.
fn line_state(target: &wgpu::TextureView) -> RasterState {
    RasterState {
        targets: vec![target.texture().format()],
        blend: Some(wgpu::BlendState::ALPHA_BLENDING),
        primitive: wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::LineList,
            ..Default::default()
        },
        ..Default::default()
    }
}
