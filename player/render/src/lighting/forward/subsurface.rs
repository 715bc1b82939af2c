//! Screen-space subsurface scattering. See `shading/subsurface.wgsl`.

use cookhouse_shaders::{Switch, shared};

use super::renderer::{ForwardRenderer, OffscreenPass};
use crate::device::gpu::RADIANCE_FORMAT;
use crate::device::graph::FrameGraph;
use crate::device::mips::copy_with_mips;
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
    let pyramid = copy_with_mips(graph, "scatter pyramid", "scattered light", diffuse);
    renderer.shading.enable(
        Switch::SubsurfaceResolve,
        shared::Texture::SubsurfaceDiffuse,
        pyramid,
    );
}
