//! Ambient occlusion, and the pass that halves the G-buffer both for it and for bloom. See `ao/`.

use cookhouse_settings::{OcclusionMethod, PlayerSettings};
use cookhouse_shaders::{Switch, ao_search, ao_upsample, halve, shared};
use cookhouse_world::World;
use wgpu::TextureFormat;

use crate::device::fullscreen::FullscreenPass;
use crate::device::gpu::TargetShape;
use crate::device::graph::{FrameGraph, TextureHandle};
use crate::scene::gbuffer_layout::GBuffer;
use crate::scene::shading::ShadingInputs;

/// If the settings give no radius, it is derived from the scene's size, up to this many metres.
const MAX_AUTO_RADIUS: f64 = 1.5;

/// The G-buffer at half size.
#[derive(Clone, Copy)]
pub(crate) struct HalfResolution {
    /// The packed depth and normal.
    geometry: TextureHandle,
    /// The emitted light, which bloom reads.
    pub(crate) glow: TextureHandle,
}

fn half_texture(
    graph: &mut FrameGraph,
    name: &'static str,
    format: TextureFormat,
) -> TextureHandle {
    graph.texture_with_shape(
        name,
        TargetShape::new(format, graph.size.map(|side| side.div_ceil(2))),
    )
}

pub(crate) fn downsample_gbuffer(graph: &mut FrameGraph, gbuffer: GBuffer) -> HalfResolution {
    let geometry = half_texture(graph, "half geometry", TextureFormat::Rg32Uint);
    let glow = half_texture(graph, "half glow", TextureFormat::Rgba16Float);
    FullscreenPass::new(halve::key())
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
        .unwrap_or((world.initial_bounds().radius() / 2.0).min(MAX_AUTO_RADIUS) as f32);
    let noisy = half_texture(graph, "half visibility", TextureFormat::R8Unorm);
    let smooth = graph.texture("visibility", TextureFormat::R8Unorm);

    let method = ao_search::key()
        .with(
            ao_search::Switch::Ssao,
            settings.method == OcclusionMethod::Ssao,
        )
        .with(
            ao_search::Switch::Hbao,
            settings.method == OcclusionMethod::Hbao,
        );
    FullscreenPass::new(method)
        .view(view)
        .texture(shared::Texture::HalfGeometry, half.geometry)
        .parameters(radius)
        .add(graph, "ao", &[noisy]);
    FullscreenPass::new(ao_upsample::key())
        .view(view)
        .parameters(settings.intensity)
        .texture(shared::Texture::HalfGeometry, half.geometry)
        .texture(ao_upsample::Texture::HalfVisibility, noisy)
        .textures(gbuffer.textures())
        .add(graph, "ao upsample", &[smooth]);
    shading.enable(Switch::Ao, shared::Texture::AmbientVisibility, smooth);
}
