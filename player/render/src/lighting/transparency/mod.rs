//! Glass and blended materials, which are drawn over the opaque picture. See the shaders in
//! `transparency/`.

mod counter;
mod draw_pass;
mod moments;
mod peeling;
mod refraction;
mod tags;

pub(crate) use counter::{LayerCounter, LayerGroup, count_layers};
pub(crate) use peeling::{add_layer_pass, add_peeling_passes, add_tail_pass};

use cookhouse_settings::{PlayerSettings, Transparency};
use cookhouse_shaders::{Switch, SwitchSet};
use wgpu::Face;

use crate::device::graph::FrameGraph;
use crate::lighting::forward::ForwardRenderer;
use crate::scene::gbuffer_layout::GBuffer;
use crate::scene::material::PassKind;
use moments::add_order_independent_passes;
use refraction::refraction_source;
use tags::{add_glass_depth_pass, add_tag_pass};

/// These effects were computed for the opaque surfaces, so they do not apply to the transparent
/// surfaces in front.
pub(crate) const OPAQUE_ONLY_SWITCHES: SwitchSet = SwitchSet::of(&[
    Switch::Ao,
    Switch::Ssgi,
    Switch::Ssr,
    Switch::SubsurfaceResolve,
    Switch::ColoredShadows,
]);

/// Adds the passes for the transparent surfaces in front of the G-buffer's depth.
pub(crate) fn add_passes<'a>(
    graph: &mut FrameGraph<'a>,
    mut renderer: ForwardRenderer<'a>,
    counter: Option<&'a LayerCounter>,
    gbuffer: GBuffer,
    settings: &PlayerSettings,
) {
    let submission = &renderer.draws.selection.submission;
    if submission.transparent_bounds.is_none() {
        return;
    }
    renderer.shading.switches -= OPAQUE_ONLY_SWITCHES;
    let method = settings.render.transparency;
    let mut layers = 1;
    if method == Transparency::Peeled {
        layers = count_layers(graph, &renderer, counter, LayerGroup::InFront);
    }
    if layers > 1 {
        add_peeled_passes(graph, &renderer, layers, settings.render.peeled_layers);
    } else {
        add_unpeeled_passes(graph, renderer.clone(), method);
    }
    add_tag_pass(graph, &renderer, gbuffer, settings);
}

/// Adds the passes for a view in which some pixel has as many as `layers` transparent surfaces.
fn add_peeled_passes<'a>(
    graph: &mut FrameGraph<'a>,
    renderer: &ForwardRenderer<'a>,
    layers: u32,
    max_peeled: u32,
) {
    // The tail, which is everything behind the last peeled layer, is drawn exactly if it has only
    // one blended layer. That saves a peel, unless there is glass, as the tail does not refract.
    let has_glass = renderer.draws.has_materials_for(PassKind::Transmission);
    let needed = if has_glass { layers } else { layers - 1 };
    let depths = add_peeling_passes(graph, renderer, needed.min(max_peeled), None);
    // The count is a frame or two old, so there may be a tail even if every layer was peeled.
    add_tail_pass(graph, renderer, &depths);
    for &depth in depths.iter().rev() {
        add_layer_pass(graph, renderer, depth, renderer.radiance);
    }
    if has_glass {
        add_glass_depth_pass(graph, renderer);
    }
}

/// Adds the passes that draw whole meshes from far to near, or blend them by their moments.
fn add_unpeeled_passes<'a>(
    graph: &mut FrameGraph<'a>,
    mut renderer: ForwardRenderer<'a>,
    method: Transparency,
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
        if method == Transparency::Moments && kind != PassKind::Transmission {
            order_independent.push(kind);
        } else {
            sorted.push(kind);
        }
    }
    let behind = refraction_source(graph, &renderer.draws, renderer.radiance);
    renderer.shading.textures.push(behind);
    if !sorted.is_empty() {
        renderer.clone().add_pass(graph, "transparent", sorted);
    }
    if !order_independent.is_empty() {
        add_order_independent_passes(graph, renderer, order_independent);
    }
}
