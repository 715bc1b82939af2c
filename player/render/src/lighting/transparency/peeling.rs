//! Depth peeling (Everitt, "Interactive Order-Independent Transparency", 2001). See
//! `transparency/peel.wgsl`.
//!
//! A "layer" is the nearest transparent surface of each pixel, or the second nearest, and so on.
//! Cheap passes find the layers' depths from near to far. The layers are then shaded from far to
//! near, so each can refract those behind it, and each fragment is shaded only once. The "tail" is
//! everything behind the last layer.

use cookhouse_shaders::{Switch, SwitchSet, peel, shared};
use wgpu::BlendState;

use super::draw_pass::DrawPass;
use super::refraction::refraction_source;
use crate::device::gpu::{DEPTH_FORMAT, DepthMode};
use crate::device::graph::{FrameGraph, NamedTexture, TextureHandle, named_texture};
use crate::lighting::forward::ForwardRenderer;
use crate::scene::material::PassKind;

const OVER: Option<BlendState> = Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING);

fn opaque_depth(renderer: &ForwardRenderer) -> NamedTexture {
    named_texture(shared::Texture::GbufferDepth, renderer.single_sample_depth)
}

/// Adds the passes that peel `count` layers, starting behind the depths in `start` or else at the
/// eye. Returns the layers' depths from near to far. A depth is 0 where a pixel has no such layer.
pub(crate) fn add_peeling_passes<'a>(
    graph: &mut FrameGraph<'a>,
    renderer: &ForwardRenderer<'a>,
    count: u32,
    start: Option<TextureHandle>,
) -> Vec<TextureHandle> {
    let mut depths = Vec::new();
    for layer in 0..count {
        let depth = graph.texture("layer depth", DEPTH_FORMAT);
        let is_first = layer == 0;
        let mut pass = DrawPass {
            kinds: vec![(PassKind::Peel { is_first }, None)],
            switches: SwitchSet::of(&[Switch::Peel]),
            textures: vec![opaque_depth(renderer)],
            clear_depth: true,
            ..DrawPass::new("peel", depth, DepthMode::Write)
        };
        if let Some(nearer) = depths.last().copied().or(start) {
            pass.switches.insert(Switch::BehindLayer);
            pass.textures
                .push(named_texture(peel::Texture::NearerDepth, nearer));
        }
        pass.add(graph, renderer);
        depths.push(depth);
    }
    depths
}

/// Adds the pass that blends what lies behind the last of `depths` over the radiance, mesh by mesh.
pub(crate) fn add_tail_pass<'a>(
    graph: &mut FrameGraph<'a>,
    renderer: &ForwardRenderer<'a>,
    depths: &[TextureHandle],
) {
    let last_depth = *depths.last().expect("at least one layer is peeled");
    let pass = DrawPass {
        kinds: vec![
            (PassKind::TailGlass, OVER),
            (PassKind::BlendBothFaces, OVER),
        ],
        switches: renderer.lit_switches() | SwitchSet::of(&[Switch::Tail]),
        textures: vec![opaque_depth(renderer)],
        color: Some(renderer.radiance),
        ..DrawPass::new("transparent tail", last_depth, DepthMode::Behind)
    };
    pass.add(graph, renderer);
}

/// Adds the passes that shade the layer at `depth` over the radiance. Its glass refracts `behind`.
pub(crate) fn add_layer_pass<'a>(
    graph: &mut FrameGraph<'a>,
    renderer: &ForwardRenderer<'a>,
    depth: TextureHandle,
    behind: TextureHandle,
) {
    let pass = DrawPass {
        kinds: vec![
            (PassKind::Transmission, None),
            (PassKind::BlendBothFaces, OVER),
        ],
        switches: renderer.lit_switches(),
        textures: vec![refraction_source(graph, &renderer.draws, behind)],
        color: Some(renderer.radiance),
        ..DrawPass::new("transparent layer", depth, DepthMode::Equal)
    };
    pass.add(graph, renderer);
}
