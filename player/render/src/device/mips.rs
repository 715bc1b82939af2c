//! Resamples textures and generates their mips.

use cookhouse_shaders::resample;
use glam::{UVec2, Vec2};

use crate::device::fullscreen::FullscreenPass;
use crate::device::gpu::{RADIANCE_FORMAT, TargetShape};
use crate::device::graph::{FrameGraph, PassContext, TextureHandle};

/// Returns a pass that resamples the texture `source` to a target of `size` texels.
pub(crate) fn resample_pass<'a>(size: Vec2) -> FullscreenPass<'a, resample::Id> {
    FullscreenPass::new(resample::key()).parameters(size)
}

/// Fills each mip of a texture from the one before.
pub(crate) fn generate_mips(
    context: &PassContext,
    encoder: &mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
) {
    let texture = view.texture();
    let full_size = UVec2::new(texture.width(), texture.height());
    for level in 1..texture.mip_level_count() {
        let source = context.subresource_view(view, level - 1, 0);
        let target = context.subresource_view(view, level, 0);
        let size = (full_size >> level).max(UVec2::ONE);
        resample_pass(size.as_vec2())
            .texture_view(resample::Texture::Source, &source)
            .draw(context, encoder, &[&target]);
    }
}

/// Adds a pass that draws `top_mip` into `target`, and then generates its other mips.
pub(crate) fn draw_with_mips<'a, S: 'static>(
    graph: &mut FrameGraph<'a>,
    name: &'static str,
    top_mip: FullscreenPass<'a, S>,
    target: TextureHandle,
) {
    graph
        .pass(name)
        .reads(&top_mip)
        .writes(target)
        .record(move |context, encoder| {
            let view = context.view(target);
            top_mip.draw(context, encoder, &[&context.subresource_view(view, 0, 0)]);
            generate_mips(context, encoder, view);
        });
}

/// Adds a pass that copies radiance of the scene's size into a texture with a full mip chain.
pub(crate) fn copy_with_mips(
    graph: &mut FrameGraph,
    pass_name: &'static str,
    texture_name: &'static str,
    source: TextureHandle,
) -> TextureHandle {
    let shape = TargetShape::new(RADIANCE_FORMAT, graph.size).with_mips(u32::MAX);
    let copy = graph.texture_with_shape(texture_name, shape);
    let top_mip = resample_pass(shape.mip_size(0)).texture(resample::Texture::Source, source);
    draw_with_mips(graph, pass_name, top_mip, copy);
    copy
}
