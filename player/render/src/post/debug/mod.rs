//! Views for inspecting content: the G-buffer in place of the lit picture, and a wireframe and
//! lines over it.

mod lines;

pub(crate) use lines::{LineBuffer, add_line_pass};

use cookhouse_settings::{DebugView, PlayerSettings};
use cookhouse_shaders::{debug_view, overdraw, terrain_lines, wireframe};

use crate::device::fullscreen::FullscreenPass;
use crate::device::gpu::{DepthMode, RasterState, begin_render};
use crate::device::graph::{FrameGraph, TextureHandle};
use crate::geometry::clusters::DrawContext;
use crate::geometry::gbuffer::count_overdraw;
use crate::scene::gbuffer_layout::GBuffer;
use crate::scene::view::replaces_lit_picture;
use lines::line_state;

/// Adds the passes that the debug settings ask for.
pub(crate) fn add_passes<'a>(
    graph: &mut FrameGraph<'a>,
    draws: DrawContext<'a>,
    gbuffer: GBuffer,
    target: TextureHandle,
    settings: &PlayerSettings,
) {
    if settings.debug.view == DebugView::Overdraw {
        let counts = count_overdraw(graph, &draws, gbuffer, &settings.render);
        FullscreenPass::new(overdraw::key())
            .texture(overdraw::Texture::Overdraw, counts)
            .add(graph, "debug view", &[target]);
    } else if replaces_lit_picture(settings.debug.view) {
        FullscreenPass::new(debug_view::key())
            .textures(gbuffer.textures())
            .bindings(draws.bindings.clone())
            .add(graph, "debug view", &[target]);
    }
    if settings.debug.wireframe || settings.debug.patch_borders {
        add_wireframe_pass(
            graph,
            draws,
            gbuffer.depth,
            target,
            settings.debug.wireframe,
        );
    }
}

/// Draws the borders of the terrain's patches, and with `shows_triangles` the edges of all
/// triangles.
fn add_wireframe_pass<'a>(
    graph: &mut FrameGraph<'a>,
    draws: DrawContext<'a>,
    depth: TextureHandle,
    target: TextureHandle,
    shows_triangles: bool,
) {
    graph
        .pass("wireframe")
        .reads(&draws.bindings)
        .reads(depth)
        .modifies(target)
        .record(move |context, encoder| {
            let target = context.view(target);
            let mut state = RasterState {
                depth: DepthMode::Test,
                ..line_state(target)
            };
            let mut pass = begin_render(encoder, &[target], Some(context.view(depth)), false);
            if shows_triangles {
                context.set_pipeline(&mut pass, wireframe::key(), &state, &draws.bindings);
                draws.geometry.lists.draw_edges(context, &mut pass);
            }
            if let Some(terrain) = &draws.geometry.terrain {
                // The terrain draws triangles, and its fragment shader finds their edges.
                state.primitive = Default::default();
                let key = terrain_lines::key()
                    .with(terrain_lines::Switch::Wireframe, shows_triangles)
                    .with(terrain_lines::Switch::Borders, true);
                context.set_pipeline(&mut pass, key, &state, &draws.bindings);
                terrain.draw_patches(context, &mut pass);
            }
        });
}
