//! Ambient occlusion, and the downsample that it shares with the glow. See `ao/`.

use cookhouse_formats::settings::{OcclusionMethod, PlayerSettings};
use cookhouse_shaders::{AO_SEARCH, AO_UPSAMPLE, HALVE};
use cookhouse_world::World;
use wgpu::TextureFormat;

use crate::device::fullscreen::FullscreenPass;
use crate::device::gpu::{TargetShape, enabled_switches};
use crate::device::graph::{FrameGraph, Handle};
use crate::scene::gbuffer_layout::GBuffer;
use crate::scene::shading::ShadingInputs;

/// The greatest radius, in metres, that is derived from the scene's size.
const MAX_AUTO_RADIUS: f64 = 1.5;

/// The G-buffer at half size.
#[derive(Clone, Copy)]
pub(crate) struct HalfResolution {
    geometry: Handle,
    pub(crate) glow: Handle,
}

fn half_texture(graph: &mut FrameGraph, name: &'static str, format: TextureFormat) -> Handle {
    graph.texture_with_shape(
        name,
        TargetShape::new(format, graph.size.map(|side| side.div_ceil(2))),
    )
}

pub(crate) fn downsample_gbuffer(graph: &mut FrameGraph, gbuffer: GBuffer) -> HalfResolution {
    let geometry = half_texture(graph, "half geometry", TextureFormat::Rg32Uint);
    let glow = half_texture(graph, "half glow", TextureFormat::Rgba16Float);
    FullscreenPass::new(HALVE, Vec::new())
        .textures(gbuffer.textures())
        .add(graph, "halve", &[geometry, glow]);
    HalfResolution { geometry, glow }
}

/// Adds the passes that find the fraction of the sky that each pixel sees, and hands it to
/// `shading`.
pub(crate) fn add_passes<'a>(
    graph: &mut FrameGraph<'a>,
    view: &'a wgpu::Buffer,
    gbuffer: GBuffer,
    half: HalfResolution,
    shading: &mut ShadingInputs<'a>,
    world: &World,
    settings: &PlayerSettings,
) {
    // Screen-space bounced light includes the occlusion.
    if settings.gi.screen {
        return;
    }
    let settings = &settings.ao;
    if settings.method == OcclusionMethod::None || settings.intensity == 0.0 {
        return;
    }
    let radius = settings
        .radius
        .unwrap_or((world.first_bounds().radius() / 2.0).min(MAX_AUTO_RADIUS) as f32);
    let noisy = half_texture(graph, "half visibility", TextureFormat::R8Unorm);
    let smooth = graph.texture("visibility", TextureFormat::R8Unorm);
    let geometry = ("half_geometry", half.geometry);
    let method = enabled_switches([
        ("SSAO", settings.method == OcclusionMethod::Ssao),
        ("HBAO", settings.method == OcclusionMethod::Hbao),
    ]);
    FullscreenPass::new(AO_SEARCH, method)
        .view(view)
        .textures([geometry])
        .parameters(radius)
        .add(graph, "ao", &[noisy]);
    FullscreenPass::new(AO_UPSAMPLE, Vec::new())
        .view(view)
        .parameters(settings.intensity)
        .textures([geometry, ("half_visibility", noisy)])
        .textures(gbuffer.textures())
        .add(graph, "ao upsample", &[smooth]);
    shading.enable("AO", "ambient_visibility", smooth);
}
