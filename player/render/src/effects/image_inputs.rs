//! What an effect on the HDR image reads, and the textures that it draws into.

use cookhouse_formats::scene::Projection;
use cookhouse_settings::PlayerSettings;

use crate::device::gpu::{RADIANCE_FORMAT, TargetShape};
use crate::device::graph::{FrameGraph, TextureHandle};
use crate::scene::gbuffer_layout::GBuffer;

/// The inputs of an effect on the HDR image, apart from the image.
#[derive(Clone, Copy)]
pub(crate) struct ImageInputs<'a> {
    pub(crate) settings: &'a PlayerSettings,
    /// The camera's uniform.
    pub(crate) view: &'a wgpu::Buffer,
    pub(crate) projection: Projection,
    pub(crate) gbuffer: GBuffer,
    /// The light that surfaces emit, at half the G-buffer's size.
    pub(crate) half_emission: TextureHandle,
    /// The size of the image, which is that of the output picture.
    pub(crate) size: [u32; 2],
}

/// Declares a texture whose sides are those of `size` divided by `divisor`.
pub(super) fn scaled_texture(
    graph: &mut FrameGraph,
    name: &'static str,
    size: [u32; 2],
    divisor: u32,
) -> TextureHandle {
    let size = size.map(|side| side.div_ceil(divisor));
    graph.texture_with_shape(name, TargetShape::new(RADIANCE_FORMAT, size))
}
