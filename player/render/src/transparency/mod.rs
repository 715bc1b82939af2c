//! Blending in any order. See `transparency/`.

use cookhouse_shaders::COMPOSITE;
use glam::Vec2;
use wgpu::{BlendState, Features, TextureFormat};

use crate::forward::{ForwardRenderer, OffscreenPass};
use crate::graph::FrameGraph;
use crate::lighting::RADIANCE_FORMAT;
use crate::material::PassKind;
use crate::screen::{ADDITIVE_BLEND, FullscreenPass};

shared_struct! {
    struct Layering in FORWARD as layering_matches_its_shader {
        window: Vec2,
        bias: f32,
        _end: u32,
    }
}

/// Adds the passes that lay the blended materials of these purposes over the picture.
pub(crate) fn blend<'a>(
    graph: &mut FrameGraph<'a>,
    mut forward: ForwardRenderer<'a>,
    kinds: Vec<PassKind>,
) {
    let ([whole, four], bias) = match forward
        .shading
        .gpu
        .device()
        .features()
        .contains(Features::FLOAT32_BLENDABLE)
    {
        true => ([TextureFormat::R32Float, TextureFormat::Rgba32Float], 2e-6),
        false => ([TextureFormat::R16Float, TextureFormat::Rgba16Float], 2e-3),
    };
    let [near, far] = forward
        .draws
        .selection
        .submission
        .transparent_depth_range
        .map(|depth| depth.log2() as f32);
    let window = Vec2::new(2.0, -near - far) / (far - near).max(1e-3);
    let blend = Some(ADDITIVE_BLEND);
    let uniform = (
        "layering",
        bytemuck::bytes_of(&Layering {
            window,
            bias,
            _end: 0,
        })
        .to_vec(),
    );
    let absorbances = graph.texture("absorbances", whole);
    let moments = graph.texture("absorbed moments", four);
    let targets = vec![absorbances, moments];
    let absorbing = vec![PassKind::Absorbance];
    let first = OffscreenPass {
        name: "moments",
        kinds: absorbing,
        targets,
        blend,
        switch: None,
        uniform: uniform.clone(),
    };
    forward.draw_offscreen(graph, first);

    let sum = graph.texture("blended", RADIANCE_FORMAT);
    forward
        .shading
        .textures
        .extend([("absorbances", absorbances), ("absorbed_moments", moments)]);
    let switch = Some("ORDERLESS");
    forward.draw_offscreen(
        graph,
        OffscreenPass {
            name: "blended",
            kinds,
            targets: vec![sum],
            blend,
            switch,
            uniform,
        },
    );
    let composite = FullscreenPass::new(COMPOSITE, Vec::new())
        .textures([("absorbances", absorbances), ("source", sum)]);
    composite
        .blending(BlendState::PREMULTIPLIED_ALPHA_BLENDING)
        .add(graph, "composite", &[forward.radiance]);
}
