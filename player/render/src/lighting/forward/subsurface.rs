//! Screen-space subsurface scattering. See `shading/subsurface.wgsl`.

use cookhouse_shaders::{Switch, shared, subsurface_pyramid};

use super::renderer::{ForwardRenderer, OffscreenPass};
use crate::device::fullscreen::FullscreenPass;
use crate::device::gpu::{RADIANCE_FORMAT, TargetShape};
use crate::device::graph::{FrameGraph, TextureHandle};
use crate::scene::material::PassKind;

/// Adds the passes that draw the diffuse light on skin and blur it into a pyramid, if any skin is
/// in view. The later forward passes read the pyramid.
pub(super) fn add_subsurface_passes<'a>(
    graph: &mut FrameGraph<'a>,
    renderer: &mut ForwardRenderer<'a>,
) {
    if renderer.shading.gpu.is_downlevel()
        || !renderer
            .draws
            .has_materials_for(PassKind::SubsurfaceDiffuse)
    {
        return;
    }
    let diffuse = graph.texture("light on skin", RADIANCE_FORMAT);
    let pass = OffscreenPass {
        name: "skin",
        kinds: vec![PassKind::SubsurfaceDiffuse],
        targets: vec![diffuse],
        blend: None,
        extra_switch: Some(Switch::SubsurfaceDiffuse),
        uniform: None,
    };
    renderer.clone().add_offscreen_pass(graph, pass);
    let pyramid = add_pyramid_pass(graph, renderer, diffuse);
    renderer.shading.enable(
        Switch::SubsurfaceResolve,
        shared::Texture::SubsurfaceDiffuse,
        pyramid,
    );
}

/// Adds the pass that reduces the light on skin and its depth to a pyramid, and returns that.
fn add_pyramid_pass<'a>(
    graph: &mut FrameGraph<'a>,
    renderer: &ForwardRenderer<'a>,
    diffuse: TextureHandle,
) -> TextureHandle {
    let shape = TargetShape::new(wgpu::TextureFormat::Rgba32Uint, graph.size).with_mips(u32::MAX);
    let pyramid = graph.texture_with_shape("scattered light", shape);
    let depth = renderer.single_sample_depth;
    let bindings = renderer.draws.bindings.clone();
    graph
        .pass("scatter pyramid")
        .reads(&bindings)
        .reads([diffuse, depth])
        .writes(pyramid)
        .record(move |context, encoder| {
            let mut source = context.view(diffuse).clone();
            for level in 0..shape.mips {
                let target = context.subresource_view(context.view(pyramid), level, 0);
                let key =
                    subsurface_pyramid::key().with(subsurface_pyramid::Switch::First, level == 0);
                FullscreenPass::new(key)
                    .bindings(bindings.clone())
                    .texture(shared::Texture::GbufferDepth, depth)
                    .texture_view(subsurface_pyramid::Texture::Source, &source)
                    .draw(context, encoder, &[&target]);
                source = target;
            }
        });
    pyramid
}
