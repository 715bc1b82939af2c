//! Moment-based order-independent transparency. See the shaders in `transparency/`.

use cookhouse_shaders::{Switch, composite, shared};
use glam::Vec2;
use wgpu::{BlendState, Features, TextureFormat};

use crate::device::fullscreen::FullscreenPass;
use crate::device::gpu::{ADDITIVE_BLEND, RADIANCE_FORMAT};
use crate::device::graph::{FrameGraph, named_texture};
use crate::lighting::forward::{ForwardRenderer, OffscreenPass};
use crate::scene::material::PassKind;

shared_struct! {
    struct OitParameters in forward as oit_parameters_matches_its_shader {
        depth_warp: Vec2,
        bias: f32,
        _end: u32,
    }
}

/// Adds three passes. The first sums the moments of the blended materials' absorbance, the second
/// sums the light that reaches the eye from each layer, and the third lays that over the picture.
pub(super) fn add_order_independent_passes<'a>(
    graph: &mut FrameGraph<'a>,
    mut renderer: ForwardRenderer<'a>,
    kinds: Vec<PassKind>,
) {
    let can_blend_f32 = renderer
        .shading
        .gpu
        .device()
        .features()
        .contains(Features::FLOAT32_BLENDABLE);
    let (absorbance_format, moment_format) = if can_blend_f32 {
        (TextureFormat::R32Float, TextureFormat::Rgba32Float)
    } else {
        (TextureFormat::R16Float, TextureFormat::Rgba16Float)
    };
    let depth_range = renderer.draws.selection.submission.transparent_depth_range;
    let [log_near, log_far] = depth_range.map(|depth| depth.log2() as f32);
    let oit_parameters = OitParameters {
        // This scale and offset map the logarithm of the depth to the range from -1 to 1.
        depth_warp: Vec2::new(2.0, -log_near - log_far) / (log_far - log_near).max(1e-3),
        // Half-float moments need a larger bias to hide their rounding errors.
        bias: if can_blend_f32 { 2e-6 } else { 2e-3 },
        _end: 0,
    };
    let uniform = Some((
        shared::Buffer::Oit,
        bytemuck::bytes_of(&oit_parameters).to_vec(),
    ));

    let absorbances = graph.texture("absorbances", absorbance_format);
    let moments = graph.texture("absorbed moments", moment_format);
    let moment_pass = OffscreenPass {
        name: "moments",
        kinds: vec![PassKind::Absorbance],
        targets: vec![absorbances, moments],
        blend: Some(ADDITIVE_BLEND),
        extra_switch: None,
        uniform: uniform.clone(),
    };
    renderer.clone().add_offscreen_pass(graph, moment_pass);

    let light_sum = graph.texture("blended", RADIANCE_FORMAT);
    let radiance = renderer.radiance;
    renderer.shading.textures.extend([
        named_texture(shared::Texture::Absorbances, absorbances),
        named_texture(shared::Texture::AbsorbedMoments, moments),
    ]);
    let light_pass = OffscreenPass {
        name: "blended",
        kinds,
        targets: vec![light_sum],
        blend: Some(ADDITIVE_BLEND),
        extra_switch: Some(Switch::Oit),
        uniform,
    };
    renderer.add_offscreen_pass(graph, light_pass);

    FullscreenPass::new(composite::key())
        .texture(shared::Texture::Absorbances, absorbances)
        .texture(composite::Texture::Source, light_sum)
        .blending(BlendState::PREMULTIPLIED_ALPHA_BLENDING)
        .add(graph, "composite", &[radiance]);
}
