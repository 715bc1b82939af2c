//! From the scene's samples to the picture's pixels: TAA, resampling and FXAA. See `antialias/`.

use cookhouse_settings::{Antialiasing, RenderSettings};
use cookhouse_shaders::{fxaa, resample, taa};
use glam::UVec2;
use wgpu::TextureFormat;

use crate::device::fullscreen::FullscreenPass;
use crate::device::gpu::{RADIANCE_FORMAT, TargetShape};
use crate::device::graph::{FrameGraph, TextureHandle};
use crate::device::mips::resample_pass;
use crate::scene::gbuffer_layout::GBuffer;
use crate::scene::history::TemporalHistory;

/// The weight that the history keeps in motion, which is that of about 16 frames.
const MAX_HISTORY_WEIGHT: f32 = 10.0;

shared_struct! {
    struct Temporal in taa as temporal_matches_its_shader {
        max_history: f32,
        exposure_ratio: f32,
        is_static: u32,
    }
}

/// The radiance at the output's size.
pub(crate) struct Resolved {
    pub(crate) radiance: TextureHandle,
    /// If TAA ran, this is the data that it keeps for each pixel besides the colour.
    pub(crate) taa_metadata: Option<TextureHandle>,
}

/// Adds the pass that brings `radiance` to `size`, which is TAA if that is on.
pub(crate) fn resolve<'a>(
    graph: &mut FrameGraph<'a>,
    view: &'a wgpu::Buffer,
    radiance: TextureHandle,
    gbuffer: GBuffer,
    size: [u32; 2],
    history: &TemporalHistory,
    settings: &RenderSettings,
) -> Resolved {
    let shape = TargetShape::new(RADIANCE_FORMAT, size);
    if settings.antialiasing != Antialiasing::Taa {
        let mut resampled = radiance;
        if graph.size != size {
            resampled = graph.texture_with_shape("resampled", shape);
            resample_pass(UVec2::from(size).as_vec2())
                .texture(resample::Texture::Source, radiance)
                .add(graph, "resample", &[resampled]);
        }
        return Resolved {
            radiance: resampled,
            taa_metadata: None,
        };
    }

    // Two pairs of a colour and a metadata ("notes") texture take turns at being read and written.
    let histories = [["history 0", "notes 0"], ["history 1", "notes 1"]]
        .map(|names| names.map(|name| graph.history_texture(name, shape)));
    let ([last_color, last_metadata], [color, metadata]) = history.read_and_written(histories);
    let parameters = Temporal {
        max_history: history.max_weight(MAX_HISTORY_WEIGHT * settings.scale.powi(2).max(0.4)),
        exposure_ratio: history.exposure_ratio,
        is_static: history.still_sample.is_some().into(),
    };
    FullscreenPass::new(taa::key())
        .view(view)
        .parameters(parameters)
        .textures(gbuffer.textures())
        .texture(taa::Texture::Radiance, radiance)
        .texture(taa::Texture::History, last_color)
        .texture(taa::Texture::HistoryMetadata, last_metadata)
        .add(graph, "taa", &[color, metadata]);
    Resolved {
        radiance: color,
        taa_metadata: Some(metadata),
    }
}

/// Calls `draw` with the texture to draw the picture into, and adds FXAA after it if that is on.
pub(crate) fn with_fxaa<'a>(
    graph: &mut FrameGraph<'a>,
    picture: TextureHandle,
    size: [u32; 2],
    settings: &RenderSettings,
    draw: impl FnOnce(&mut FrameGraph<'a>, TextureHandle),
) {
    if settings.antialiasing != Antialiasing::Fxaa {
        return draw(graph, picture);
    }
    let jagged =
        graph.texture_with_shape("jagged", TargetShape::new(TextureFormat::Rgba8Unorm, size));
    draw(graph, jagged);
    FullscreenPass::new(fxaa::key())
        .texture(fxaa::Texture::Picture, jagged)
        .add(graph, "fxaa", &[picture]);
}
