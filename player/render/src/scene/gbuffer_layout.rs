//! The textures of the G-buffer. See `gbuffer/read.wgsl`.

use cookhouse_shaders::shared;

use crate::device::gpu::DEPTH_FORMAT;
use crate::device::graph::{FrameGraph, NamedTexture, TextureHandle, named_texture};

/// The colour targets, with their names in WGSL and in the frame graph.
const TARGETS: [(shared::Texture, &str, wgpu::TextureFormat); 5] = [
    (
        shared::Texture::GbufferNormals,
        "gbuffer_normals",
        wgpu::TextureFormat::Rg32Uint,
    ),
    (
        shared::Texture::GbufferTags,
        "gbuffer_tags",
        wgpu::TextureFormat::Rg32Uint,
    ),
    (
        shared::Texture::GbufferEmission,
        "gbuffer_emission",
        wgpu::TextureFormat::Rgba16Float,
    ),
    (
        shared::Texture::GbufferAlbedo,
        "gbuffer_albedo",
        wgpu::TextureFormat::Rgba8UnormSrgb,
    ),
    (
        shared::Texture::GbufferMaterial,
        "gbuffer_material",
        wgpu::TextureFormat::Rgba8Unorm,
    ),
];
/// The forward path can use a "thin" G-buffer. It has only this many of the first `TARGETS`, which
/// are those that the effects after forward shading read.
const THIN_TARGETS: usize = 3;

#[derive(Clone, Copy)]
pub(crate) struct GBuffer {
    colors: [TextureHandle; TARGETS.len()],
    color_count: usize,
    pub(crate) depth: TextureHandle,
}

impl GBuffer {
    pub(crate) fn declare(graph: &mut FrameGraph, is_thin: bool) -> Self {
        Self {
            colors: TARGETS.map(|(_, name, format)| graph.texture(name, format)),
            color_count: if is_thin { THIN_TARGETS } else { TARGETS.len() },
            depth: graph.texture("gbuffer_depth", DEPTH_FORMAT),
        }
    }

    /// Returns the target that holds the motion and the surface's flags.
    pub(crate) fn tags(&self) -> TextureHandle {
        let [_normals, tags, ..] = self.colors;
        tags
    }

    pub(crate) fn colors(&self) -> &[TextureHandle] {
        &self.colors[..self.color_count]
    }

    /// Returns every texture under its name in WGSL.
    pub(crate) fn textures(&self) -> Vec<NamedTexture> {
        let mut textures = Vec::new();
        for (&(name, ..), &color) in TARGETS.iter().zip(self.colors()) {
            textures.push(named_texture(name, color));
        }
        textures.push(named_texture(shared::Texture::GbufferDepth, self.depth));
        textures
    }
}
