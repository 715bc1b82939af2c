//! Views for inspecting content: the G-buffer in place of the lit picture, and a wireframe and lines over it.

mod lines;

pub(crate) use lines::Lines;

use cookhouse_formats::settings::{DebugView, PlayerSettings};
use cookhouse_shaders::{DEBUG_VIEW, OVERDRAW, WIREFRAME};

use crate::gbuffer::{self, DEPTH_FORMAT, GBuffer, Materials};
use crate::geometry::Draws;
use crate::gpu::{RasterState, begin_render};
use crate::graph::{Graph, Handle, ScreenPass};

pub(crate) fn draw<'a>(
    graph: &mut Graph<'a>,
    draws: Draws<'a>,
    materials: &'a Materials,
    gbuffer: GBuffer,
    target: Handle,
    settings: &PlayerSettings,
) {
    if settings.debug.view == DebugView::Overdraw {
        let textures = vec![("overdraw", gbuffer::count_overdraw(graph, &draws, materials, gbuffer, &settings.render))];
        let (switches, bindings) = Default::default();
        graph.screen_pass(ScreenPass { name: "debug view", shader: OVERDRAW, switches, textures, bindings, target });
    } else if settings.debug.view != DebugView::Lit {
        let (switches, textures, bindings) = (Vec::new(), gbuffer.textures(), draws.bindings.clone());
        graph.screen_pass(ScreenPass { name: "debug view", shader: DEBUG_VIEW, switches, textures, bindings, target });
    }
    if settings.debug.wireframe {
        graph.pass("wireframe", &[draws.handle, gbuffer.depth, target], &[target], move |context, encoder| {
            let state = RasterState { depth: Some((DEPTH_FORMAT, false)), ..line_state(context.view(target)) };
            let mut pass = begin_render(encoder, &[context.view(target)], Some(context.view(gbuffer.depth)), false);
            context.gpu.render_pipeline(WIREFRAME, &[], &state).set(context.gpu, &mut pass, &draws.bindings);
            draws.geometry.lists.draw_edges(context, &mut pass);
        });
    }
}

/// Lines that blend over `target`.
fn line_state(target: &wgpu::TextureView) -> RasterState {
    RasterState {
        targets: vec![target.texture().format()],
        blend: Some(wgpu::BlendState::ALPHA_BLENDING),
        primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::LineList, ..Default::default() },
        depth: None,
    }
}
