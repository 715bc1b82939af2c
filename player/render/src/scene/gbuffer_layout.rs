//! The textures of the G-buffer. See `gbuffer/read.wgsl`.

use crate::device::gpu::DEPTH_FORMAT;
use crate::device::graph::{FrameGraph, Handle};

/// The colour targets, under their names in WGSL.
const TARGETS: [(&str, wgpu::TextureFormat); 5] = [
    ("gbuffer_normals", wgpu::TextureFormat::Rg32Uint),
    ("gbuffer_tags", wgpu::TextureFormat::Rg32Uint),
    ("gbuffer_emission", wgpu::TextureFormat::Rgba16Float),
    ("gbuffer_albedo", wgpu::TextureFormat::Rgba8UnormSrgb),
    ("gbuffer_material", wgpu::TextureFormat::Rgba8Unorm),
];
/// A thin G-buffer has only the first targets, which the effects after forward shading read.
const THIN_TARGETS: usize = 3;

#[derive(Clone, Copy)]
pub(crate) struct GBuffer {
    colors: [Handle; TARGETS.len()],
    color_count: usize,
    pub(crate) depth: Handle,
}

impl GBuffer {
    pub(crate) fn declare(graph: &mut FrameGraph, is_thin: bool) -> Self {
        Self {
            colors: TARGETS.map(|(name, format)| graph.texture(name, format)),
            color_count: if is_thin { THIN_TARGETS } else { TARGETS.len() },
            depth: graph.texture("gbuffer_depth", DEPTH_FORMAT),
        }
    }

    pub(crate) fn colors(&self) -> &[Handle] {
        &self.colors[..self.color_count]
    }

    /// Returns every texture under its name in WGSL.
    pub(crate) fn textures(&self) -> Vec<(&'static str, Handle)> {
        let mut textures = Vec::new();
        for (&(name, _), &color) in TARGETS.iter().zip(self.colors()) {
            textures.push((name, color));
        }
        textures.push(("gbuffer_depth", self.depth));
        textures
    }
}
