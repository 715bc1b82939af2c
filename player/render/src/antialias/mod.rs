//! From the scene's samples to the picture's pixels: TAA, resampling and FXAA. See `antialias/`.

use cookhouse_formats::settings::{Antialiasing, RenderSettings};
use cookhouse_shaders::{FXAA, RESAMPLE, TAA};
use glam::{UVec2, Vec2};
use wgpu::TextureFormat;

use crate::gbuffer::GBuffer;
use crate::gpu::{TargetShape, slice};
use crate::graph::{FrameGraph, Handle, PassContext};
use crate::lighting::RADIANCE_FORMAT;
use crate::screen::FullscreenPass;
use crate::view::RenderView;

/// Direct3D's pattern of eight samples, in sixteenths of a pixel. Its mean is the pixel's middle.
const PATTERN: [[i8; 2]; 8] = [
    [1, -3],
    [-1, 3],
    [5, 1],
    [-3, -5],
    [-5, 5],
    [-7, -1],
    [3, 7],
    [7, -7],
];

/// The weight that the history keeps in motion, which is that of about 16 frames.
const MEMORY: f32 = 10.0;

shared_struct! {
    struct Temporal in TAA as temporal_matches_its_shader {
        memory: f32,
        rescale: f32,
        still: u32,
    }
}

/// The cells along each side of a drawn pixel, so that each has at most one of the picture's.
fn cells(settings: &RenderSettings) -> u32 {
    settings.scale.recip().ceil() as u32
}

/// How many times finer than the drawn pixels textures are sampled, as upscaling resolves the picture's.
pub(crate) fn sharpness(settings: &RenderSettings) -> f32 {
    if settings.antialiasing == Antialiasing::Taa {
        settings.scale.recip().max(1.0)
    } else {
        1.0
    }
}

/// The frames that make a finished picture.
pub(crate) fn samples(settings: &RenderSettings) -> u32 {
    if settings.antialiasing == Antialiasing::Taa {
        PATTERN.len() as u32 * cells(settings).pow(2)
    } else {
        1
    }
}

/// What is known of the frames so far.
#[derive(Clone, Copy, Default)]
pub(crate) struct TemporalHistory {
    pub(crate) frames: u32,
    /// This frame's exposure over the last one's.
    pub(crate) rescale: f32,
    /// The last frame's view without its jitter, and its exposure.
    last: Option<(RenderView, f32)>,
    /// Present if this frame is gathered.
    parameters: Option<Temporal>,
}

impl TemporalHistory {
    /// Starts a frame, which may be a numbered sample of a `still` picture. Returns the last frame's view; and if
    /// this one is gathered, its jitter and a number above 0 for its noise.
    pub(crate) fn begin(
        &mut self,
        now: (RenderView, f32),
        still: Option<u32>,
        settings: &RenderSettings,
    ) -> (RenderView, Vec2, u32) {
        let last = self.last.replace(now).unwrap_or(now);
        let cells = cells(settings);
        self.frames = self.frames.wrapping_add(1);
        self.rescale = now.1 / last.1;
        self.parameters = None;
        if settings.antialiasing != Antialiasing::Taa {
            return (last.0, Vec2::ZERO, 0);
        }
        let memory = still.map_or(MEMORY * settings.scale.powi(2).max(0.4), |sample| {
            if sample == 0 { 0.0 } else { 1e4 }
        });
        self.parameters = Some(Temporal {
            memory,
            rescale: self.rescale,
            still: still.is_some().into(),
        });
        let sample = still.unwrap_or(self.frames) % samples(settings);
        let within =
            Vec2::from(PATTERN[(sample / cells.pow(2)) as usize].map(f32::from)) / 16.0 + 0.5;
        let cell = UVec2::new(sample % cells, sample / cells % cells).as_vec2();
        (last.0, (cell + within) / cells as f32 - 0.5, sample + 1)
    }

    /// Returns the radiance at the picture's size, and TAA's notes if it ran.
    pub(crate) fn resolve<'a>(
        &self,
        graph: &mut FrameGraph<'a>,
        view: &'a wgpu::Buffer,
        (radiance, gbuffer): (Handle, GBuffer),
        size: [u32; 2],
    ) -> (Handle, Option<Handle>) {
        let is_whole = graph.size == size;
        let mut texture =
            |name, format| graph.texture_with_shape(name, TargetShape::new(format, size));
        let Some(parameters) = self.parameters else {
            if is_whole {
                return (radiance, None);
            }
            let resampled = texture("resampled", RADIANCE_FORMAT);
            resample_pass(UVec2::from(size).as_vec2())
                .textures([("source", radiance)])
                .add(graph, "resample", &[resampled]);
            return (resampled, None);
        };
        let mut sides =
            [["history 0", "notes 0"], ["history 1", "notes 1"]].map(|[light, notes]| {
                [
                    texture(light, RADIANCE_FORMAT),
                    texture(notes, TextureFormat::Rgba16Float),
                ]
            });
        sides.rotate_left(self.frames as usize % 2);
        let [[history, notes], written] = sides;
        let pass = FullscreenPass::new(TAA, Vec::new())
            .view(view)
            .parameters(parameters)
            .textures(gbuffer.textures());
        pass.textures([
            ("radiance", radiance),
            ("history", history),
            ("history_notes", notes),
        ])
        .add(graph, "taa", &written);
        (written[0], Some(written[1]))
    }
}

/// Copies `source` to a target of this size.
pub(crate) fn resample_pass<'a>(size: Vec2) -> FullscreenPass<'a> {
    FullscreenPass::new(RESAMPLE, Vec::new()).parameters(size)
}

/// Fills each mip of a texture from the one before.
pub(crate) fn generate_mips(
    context: &PassContext,
    encoder: &mut wgpu::CommandEncoder,
    texture: &wgpu::TextureView,
) {
    let whole = UVec2::new(texture.texture().width(), texture.texture().height());
    for level in 1..texture.texture().mip_level_count() {
        let from = slice(texture, level - 1, 0);
        let to = slice(texture, level, 0);
        let pass = resample_pass((whole >> level).max(UVec2::ONE).as_vec2());
        pass.bindings([("source", wgpu::BindingResource::TextureView(&from))])
            .draw(context, encoder, &[&to]);
    }
}

/// Adds a pass that draws `first` into `target`, and then fills its mips.
pub(crate) fn draw_with_mips<'a>(
    graph: &mut FrameGraph<'a>,
    name: &'static str,
    first: FullscreenPass<'a>,
    target: Handle,
) {
    graph.pass(name, &first.reads(), &[target], move |context, encoder| {
        first.draw(context, encoder, &[&slice(context.view(target), 0, 0)]);
        generate_mips(context, encoder, context.view(target));
    });
}

/// Adds a pass that copies a picture of the scene's size into a texture with every mip.
pub(crate) fn copy_with_mips(
    graph: &mut FrameGraph,
    [pass, texture]: [&'static str; 2],
    source: Handle,
) -> Handle {
    let shape = TargetShape::new(RADIANCE_FORMAT, graph.size).with_mips(u32::MAX);
    let copy = graph.texture_with_shape(texture, shape);
    draw_with_mips(
        graph,
        pass,
        resample_pass(shape.mip_size(0)).textures([("source", source)]),
        copy,
    );
    copy
}

/// Calls `draw` with the texture to draw the picture into, and adds FXAA after it if that is on.
pub(crate) fn smoothed<'a>(
    graph: &mut FrameGraph<'a>,
    (picture, size): (Handle, [u32; 2]),
    settings: &RenderSettings,
    draw: impl FnOnce(&mut FrameGraph<'a>, Handle),
) {
    if settings.antialiasing != Antialiasing::Fxaa {
        return draw(graph, picture);
    }
    let jagged =
        graph.texture_with_shape("jagged", TargetShape::new(TextureFormat::Rgba8Unorm, size));
    draw(graph, jagged);
    FullscreenPass::new(FXAA, Vec::new())
        .textures([("picture", jagged)])
        .add(graph, "fxaa", &[picture]);
}
