//! The passes that draw cloud shadows, the clouds in the background, and the clouds in front of
//! surfaces.

use cookhouse_settings::PlayerSettings;
use cookhouse_shaders::{Switch, cloud_background, cloud_front, cloud_shadows, shared};
use glam::UVec2;

use super::atmosphere::SkyRenderer;
use crate::device::fullscreen::FullscreenPass;
use crate::device::gpu::{OVER_KEEPING_ALPHA, RADIANCE_FORMAT, TargetShape};
use crate::device::graph::{FrameGraph, TextureHandle};
use crate::scene::shading::ShadingInputs;

/// The side of the map of the clouds' shadows in texels, as in `clouds/shadow_map.wgsl`.
const SHADOW_SIDE: u32 = 256;

impl SkyRenderer {
    /// Adds the pass that draws the map of the clouds' shadows, and lets `shading` read it.
    pub(crate) fn add_cloud_shadow_pass<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        shading: &mut ShadingInputs<'a>,
        settings: &PlayerSettings,
    ) {
        if !self.state.has(Switch::LowClouds) || !settings.clouds.shadows {
            return;
        }
        let shape = TargetShape::new(wgpu::TextureFormat::R16Float, [SHADOW_SIDE; 2]);
        let map = graph.texture_with_shape("cloud shadows", shape);
        self.pass(cloud_shadows::key())
            .add(graph, "cloud shadows", &[map]);
        shading.enable(Switch::CloudShadows, shared::Texture::CloudShadows, map);
    }

    /// Adds the pass that draws the clouds where `depth` shows the background, and returns its
    /// picture.
    pub(crate) fn add_cloud_pass<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        shading: &ShadingInputs<'a>,
        depth: TextureHandle,
        settings: &PlayerSettings,
    ) -> Option<TextureHandle> {
        if !self.state.has(Switch::Clouds) {
            return None;
        }
        let divisor = if settings.clouds.quarter_size { 2 } else { 1 };
        let size = graph.size.map(|side| side.div_ceil(divisor));
        let picture = graph.texture_with_shape("clouds", TargetShape::new(RADIANCE_FORMAT, size));
        let pixels_per_texel = UVec2::from(graph.size).as_vec2() / UVec2::from(size).as_vec2();
        self.pass(cloud_background::key())
            .bindings(shading.bindings.clone())
            .parameters(pixels_per_texel)
            .texture(shared::Texture::GbufferDepth, depth)
            .add(graph, "clouds", &[picture]);
        Some(picture)
    }

    /// Adds the pass that blends the clouds between the eye and the surfaces over `radiance`.
    pub(crate) fn add_front_cloud_pass<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        shading: &ShadingInputs<'a>,
        depth: TextureHandle,
        radiance: TextureHandle,
    ) {
        FullscreenPass::new(cloud_front::key().with_supported(shading.switches))
            .bindings(self.bindings())
            .bindings(shading.bindings.clone())
            .textures(shading.textures.clone())
            .texture(shared::Texture::GbufferDepth, depth)
            .blending(OVER_KEEPING_ALPHA)
            .add(graph, "clouds in front", &[radiance]);
    }
}
