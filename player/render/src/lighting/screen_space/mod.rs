//! Traces rays through the depth buffer, for reflections (SSR), bounced light (SSGI) and contact
//! shadows. See the shaders in `traced/`.

use cookhouse_settings::PlayerSettings;
use cookhouse_shaders::{Switch, accumulate, denoise, nearest, save_lighting, screen_rays, shared};
use cookhouse_world::World;

use crate::device::fullscreen::FullscreenPass;
use crate::device::gpu::{RADIANCE_FORMAT, TargetShape};
use crate::device::graph::{FrameGraph, TextureHandle};
use crate::device::mips::draw_with_mips;
use crate::scene::gbuffer_layout::GBuffer;
use crate::scene::history::{TemporalHistory, traces_screen_space};
use crate::scene::shading::ShadingInputs;

/// The number of mips of the last frame's lit picture, which rays sample where they hit.
const LAST_LIGHT_MIPS: u32 = 4;

/// One more than `TOP_LEVEL` in `traced/march.wgsl`.
const PYRAMID_LEVELS: u32 = 6;

/// If the settings give no reach for bounced light, it is derived from the scene's size, up to this
/// many metres.
const MAX_AUTO_RADIUS: f64 = 4.0;

/// A still picture first draws this many frames, in which light bounces.
pub(crate) const STILL_BOUNCE_FRAMES: u32 = 2;
/// A still picture then accumulates at least this many samples.
pub(crate) const MIN_STILL_SAMPLES: u32 = 8;

shared_struct! {
    struct Rays in screen_rays as rays_match_their_shader {
        count: u32,
        frame: u32,
        max_distance: f32,
        thickness: f32,
        max_roughness: f32,
        exposure_ratio: f32,
        sees_environment: u32,
    }
}

shared_struct! {
    struct Accumulate in accumulate as accumulate_matches_its_shader {
        pixels_per_texel: f32,
        max_history: f32,
        exposure_ratio: f32,
        is_static: u32,
    }
}

/// The parameters that differ between reflections and bounced light.
struct RayKind {
    is_diffuse: bool,
    /// The resolution divisor: one texel of the ray textures spans this many pixels.
    size_divisor: u32,
    /// The maximum weight of the history during play, in frames.
    max_history_weight: f32,
    /// For each round of the denoiser, the number of texels between its taps.
    tap_spacings: &'static [f32],
    trace_pass: &'static str,
    accumulate_pass: &'static str,
    denoise_pass: &'static str,
    ray_texture: &'static str,
    /// The accumulated light and its surface data, for even and for odd frames.
    history_textures: [[&'static str; 2]; 2],
    blur_textures: [&'static str; 2],
    result_texture: &'static str,
}

const REFLECTIONS: RayKind = RayKind {
    is_diffuse: false,
    size_divisor: 1,
    max_history_weight: 10.0,
    tap_spacings: &[1.0, 2.0, 4.0],
    trace_pass: "ssr",
    accumulate_pass: "ssr accumulate",
    denoise_pass: "ssr denoise",
    ray_texture: "ssr rays",
    history_textures: [["ssr 0", "ssr notes 0"], ["ssr 1", "ssr notes 1"]],
    blur_textures: ["ssr blur 0", "ssr blur 1"],
    result_texture: "ssr",
};

const BOUNCE: RayKind = RayKind {
    is_diffuse: true,
    size_divisor: 2,
    max_history_weight: 20.0,
    tap_spacings: &[1.0, 2.0, 1.0],
    trace_pass: "ssgi",
    accumulate_pass: "ssgi accumulate",
    denoise_pass: "ssgi denoise",
    ray_texture: "ssgi rays",
    history_textures: [["ssgi 0", "ssgi notes 0"], ["ssgi 1", "ssgi notes 1"]],
    blur_textures: ["ssgi blur 0", "ssgi blur 1"],
    result_texture: "ssgi",
};

impl RayKind {
    fn shape(&self, graph: &FrameGraph) -> TargetShape {
        TargetShape::new(
            RADIANCE_FORMAT,
            graph.size.map(|side| side.div_ceil(self.size_divisor)),
        )
    }
}

/// Adds one frame's screen-space passes.
pub(crate) struct ScreenSpaceTracer<'a> {
    pub(crate) view: &'a wgpu::Buffer,
    pub(crate) gbuffer: GBuffer,
    pub(crate) history: TemporalHistory,
}

impl<'a> ScreenSpaceTracer<'a> {
    /// Adds the passes that the settings ask for, and hands their results to `shading`. Returns the
    /// texture that [`Self::save_light`] must fill for the next frame, if any.
    pub(crate) fn add_passes(
        &self,
        graph: &mut FrameGraph<'a>,
        shading: &mut ShadingInputs<'a>,
        world: &World,
        settings: &PlayerSettings,
    ) -> Option<TextureHandle> {
        let nearest_depths = self.nearest_depths(graph);
        if settings.shadow.contact > 0.0 {
            shading.enable(
                Switch::ContactShadows,
                shared::Texture::NearestDepths,
                nearest_depths,
            );
        }
        if !traces_screen_space(settings) {
            return None;
        }

        let last_light = graph.history_texture(
            "last light",
            TargetShape::new(RADIANCE_FORMAT, graph.size).with_mips(LAST_LIGHT_MIPS),
        );
        let scene_radius = world.initial_bounds().radius();
        let bounce_radius = settings
            .gi
            .radius
            .unwrap_or(scene_radius.min(MAX_AUTO_RADIUS) as f32);
        let has_probes = shading.switches.contains(Switch::ProbeVolumes)
            || shading.switches.contains(Switch::ReflectionProbes);
        let reflection_rays = Rays {
            count: 1,
            frame: self
                .history
                .still_sample
                .unwrap_or(self.history.frame_count % 4096),
            max_distance: 4.0 * scene_radius as f32,
            thickness: bounce_radius / 8.0,
            max_roughness: settings.reflections.max_roughness,
            exposure_ratio: self.history.exposure_ratio,
            sees_environment: (!has_probes).into(),
        };
        let bounce_rays = Rays {
            count: settings.gi.rays,
            max_distance: bounce_radius,
            ..reflection_rays
        };

        let mut trace = |kind: &'static RayKind, rays: Rays, shading: &ShadingInputs<'a>| {
            let noisy = graph.texture_with_shape(kind.ray_texture, kind.shape(graph));
            FullscreenPass::new(
                screen_rays::key().with(screen_rays::Switch::Diffuse, kind.is_diffuse),
            )
            .parameters(rays)
            .bindings(shading.bindings.clone())
            .texture(shared::Texture::NearestDepths, nearest_depths)
            .texture(screen_rays::Texture::LastLight, last_light)
            .textures(self.gbuffer.textures())
            .add(graph, kind.trace_pass, &[noisy]);
            let accumulated = self.accumulate(graph, kind, noisy);
            self.denoise(graph, kind, accumulated)
        };
        if settings.gi.screen {
            let bounce = trace(&BOUNCE, bounce_rays, shading);
            shading.enable(Switch::Ssgi, shared::Texture::ScreenBounce, bounce);
        }
        if settings.reflections.screen {
            let reflections = trace(&REFLECTIONS, reflection_rays, shading);
            shading.enable(Switch::Ssr, shared::Texture::ScreenReflections, reflections);
        }
        Some(last_light)
    }

    /// Adds the pass that builds the pyramid of nearest depths, which rays march through.
    fn nearest_depths(&self, graph: &mut FrameGraph<'a>) -> TextureHandle {
        // Every level has exactly half the size of the one below.
        let size = graph
            .size
            .map(|side| side.next_multiple_of(1 << PYRAMID_LEVELS));
        let shape = TargetShape {
            mips: PYRAMID_LEVELS,
            ..TargetShape::new(wgpu::TextureFormat::R32Float, size)
        };
        let pyramid = graph.texture_with_shape("nearest depths", shape);
        let depth = self.gbuffer.depth;
        graph
            .pass("nearest depths")
            .reads(depth)
            .writes(pyramid)
            .record(move |context, encoder| {
                let mut from = context.view(depth).clone();
                for level in 0..PYRAMID_LEVELS {
                    let to = context.subresource_view(context.view(pyramid), level, 0);
                    FullscreenPass::new(nearest::key().with(nearest::Switch::First, level == 0))
                        .texture_view(nearest::Texture::Source, &from)
                        .draw(context, encoder, &[&to]);
                    from = to;
                }
            });
        pyramid
    }

    /// Adds the pass that blends this frame's rays into the reprojected history, and returns the
    /// result.
    fn accumulate(
        &self,
        graph: &mut FrameGraph<'a>,
        kind: &RayKind,
        noisy: TextureHandle,
    ) -> TextureHandle {
        let shape = kind.shape(graph);
        let histories = kind
            .history_textures
            .map(|names| names.map(|name| graph.history_texture(name, shape)));
        let ([history, history_metadata], written) = self.history.read_and_written(histories);
        let parameters = Accumulate {
            pixels_per_texel: kind.size_divisor as f32,
            max_history: self.history.max_weight(kind.max_history_weight),
            exposure_ratio: self.history.exposure_ratio,
            is_static: self.history.still_sample.is_some().into(),
        };
        FullscreenPass::new(accumulate::key())
            .view(self.view)
            .parameters(parameters)
            .textures(self.gbuffer.textures())
            .texture(accumulate::Texture::Source, noisy)
            .texture(accumulate::Texture::History, history)
            .texture(accumulate::Texture::HistoryMetadata, history_metadata)
            .add(graph, kind.accumulate_pass, &written);
        written[0]
    }

    /// Adds the pass that blurs `accumulated` along each surface. Its last round upsamples to full
    /// size.
    fn denoise(
        &self,
        graph: &mut FrameGraph<'a>,
        kind: &'static RayKind,
        accumulated: TextureHandle,
    ) -> TextureHandle {
        let view = self.view;
        let surfaces = self.gbuffer.textures();
        let shape = kind.shape(graph);
        let blurs = kind
            .blur_textures
            .map(|name| graph.texture_with_shape(name, shape));
        let result = graph.texture(kind.result_texture, RADIANCE_FORMAT);
        let view_uniform = graph.import_buffer(view);

        graph
            .pass(kind.denoise_pass)
            .reads(view_uniform)
            .reads(&surfaces)
            .reads(accumulated)
            .writes(blurs)
            .writes(result)
            .record(move |context, encoder| {
                let mut source = accumulated;
                for (round, &spacing) in kind.tap_spacings.iter().enumerate() {
                    let is_last = round + 1 == kind.tap_spacings.len();
                    let target = if is_last { result } else { blurs[round % 2] };
                    let target_divisor = if is_last { 1 } else { kind.size_divisor };
                    FullscreenPass::new(
                        denoise::key().with(denoise::Switch::Diffuse, kind.is_diffuse),
                    )
                    .parameters([target_divisor as f32, spacing])
                    .view(view)
                    .textures(surfaces.clone())
                    .texture(denoise::Texture::Source, source)
                    .draw(context, encoder, &[context.view(target)]);
                    source = target;
                }
            });
        result
    }

    /// Adds the pass that saves the opaque picture, from which the next frame's rays take their
    /// light.
    pub(crate) fn save_light(
        &self,
        graph: &mut FrameGraph<'a>,
        radiance: TextureHandle,
        last_light: TextureHandle,
    ) {
        let pass = FullscreenPass::new(save_lighting::key())
            .textures(self.gbuffer.textures())
            .texture(save_lighting::Texture::Radiance, radiance);
        draw_with_mips(graph, "keep light", pass, last_light);
    }
}
