//! Forward shading, which lights surfaces as they are drawn. It serves the forward path and
//! materials that do not fit the G-buffer. `transparency` builds on it. See
//! `lighting/forward.wgsl`.

mod renderer;
mod subsurface;

pub(crate) use renderer::{ForwardRenderer, OffscreenPass};

use cookhouse_settings::{Antialiasing, RenderPath, RenderSettings};

use crate::device::graph::FrameGraph;
use crate::scene::material::PassKind;
use subsurface::add_subsurface_passes;

/// Adds the passes for the opaque surfaces that deferred lighting has not shaded.
pub(crate) fn add_opaque_passes<'a>(
    graph: &mut FrameGraph<'a>,
    renderer: &mut ForwardRenderer<'a>,
    settings: &RenderSettings,
) {
    add_subsurface_passes(graph, renderer);
    if settings.antialiasing == Antialiasing::Msaa {
        renderer.enable_msaa(graph);
    }
    if settings.path == RenderPath::Forward {
        renderer
            .clone()
            .add_pass(graph, "forward", vec![PassKind::Opaque]);
    } else if renderer.draws.has_materials_for(PassKind::Layered) {
        renderer
            .clone()
            .add_pass(graph, "layered", vec![PassKind::Layered]);
    }
}
