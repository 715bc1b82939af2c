//! Forward shading, which lights surfaces as they are drawn. It serves the forward path, materials
//! that do not fit the G-buffer, and everything transparent. See `lighting/forward.wgsl`.

mod order_independent;
mod renderer;
mod subsurface;

pub(crate) use renderer::ForwardRenderer;

use cookhouse_settings::{Antialiasing, RenderPath, RenderSettings, Transparency};
use cookhouse_shaders::{Switch, SwitchSet, shared};
use wgpu::Face;

use crate::device::graph::{FrameGraph, named_texture};
use crate::device::mips::copy_with_mips;
use crate::scene::material::PassKind;
use order_independent::add_order_independent_passes;
use subsurface::add_subsurface_passes;

/// These effects were computed for the opaque surfaces, so they do not apply to the transparent
/// surfaces in front.
const OPAQUE_ONLY_SWITCHES: SwitchSet = SwitchSet::of(&[
    Switch::Ao,
    Switch::Ssgi,
    Switch::Ssr,
    Switch::SubsurfaceResolve,
    Switch::ColoredShadows,
]);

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

/// Adds the passes for glass and blended materials.
pub(crate) fn add_transparent_passes<'a>(
    graph: &mut FrameGraph<'a>,
    mut renderer: ForwardRenderer<'a>,
    settings: &RenderSettings,
) {
    let mut sorted = Vec::new();
    let mut order_independent = Vec::new();
    for kind in [
        PassKind::Transmission,
        PassKind::Blend(Face::Back),
        PassKind::Blend(Face::Front),
    ] {
        if !renderer.draws.has_materials_for(kind) {
            continue;
        }
        if settings.transparency == Transparency::Moments && kind != PassKind::Transmission {
            order_independent.push(kind);
        } else {
            sorted.push(kind);
        }
    }
    if sorted.is_empty() && order_independent.is_empty() {
        return;
    }

    renderer.shading.switches -= OPAQUE_ONLY_SWITCHES;
    if renderer.draws.materials.any_transmits() {
        let behind = copy_with_mips(
            graph,
            "refraction pyramid",
            "opaque_scene",
            renderer.radiance,
        );
        renderer
            .shading
            .textures
            .push(named_texture(shared::Texture::OpaqueScene, behind));
    }
    if !sorted.is_empty() {
        renderer.clone().add_pass(graph, "transparent", sorted);
    }
    if !order_independent.is_empty() {
        add_order_independent_passes(graph, renderer, order_independent);
    }
}
