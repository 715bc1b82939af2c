//! What is traced through the depth buffer: reflections, bounced light and contact shadows. See `traced/`.

use cookhouse_formats::settings::PlayerSettings;
use cookhouse_shaders::{ACCUMULATE, DENOISE, KEEP_LIGHT, NEAREST, SCREEN_RAYS};
use cookhouse_world::World;
use wgpu::BindingResource::TextureView;

use crate::antialias::{TemporalHistory, draw_with_mips};
use crate::gbuffer::GBuffer;
use crate::gpu::{TargetShape, slice};
use crate::graph::{FrameGraph, Handle};
use crate::lighting::{RADIANCE_FORMAT, ShadingInputs};
use crate::screen::{FullscreenPass, switches};

/// One more than `TOP_LEVEL` in `traced/march.wgsl`.
const LEVELS: u32 = 6;

/// In metres.
const MAX_AUTO_RADIUS: f64 = 4.0;

/// A still picture lets light bounce for this many frames, and then gathers at least this many.
pub(crate) const STILL_FRAMES: [u32; 2] = [2, 8];

shared_struct! {
    struct Rays in SCREEN_RAYS as rays_match_their_shader {
        count: u32,
        frame: u32,
        reach: f32,
        thickness: f32,
        max_roughness: f32,
        rescale: f32,
        is_open: u32,
    }
}

shared_struct! {
    struct Accumulate in ACCUMULATE as accumulate_matches_its_shader {
        step: f32,
        memory: f32,
        rescale: f32,
        still: u32,
    }
}

/// What tells the two kinds of ray apart.
struct Kind {
    /// The pixels along one of its texels.
    step: u32,
    /// The frames that its history counts for in play.
    memory: f32,
    /// The texels between the taps of each step of the filter.
    spacings: &'static [f32],
    /// Its three passes; then its rays, its two histories, their notes, its two blurs and its result.
    passes: [&'static str; 3],
    textures: [&'static str; 8],
}

const REFLECTIONS: Kind = Kind {
    step: 1,
    memory: 10.0,
    spacings: &[1.0, 2.0, 4.0],
    passes: ["ssr", "ssr accumulate", "ssr denoise"],
    textures: [
        "ssr rays",
        "ssr 0",
        "ssr 1",
        "ssr notes 0",
        "ssr notes 1",
        "ssr blur 0",
        "ssr blur 1",
        "ssr",
    ],
};

const BOUNCE: Kind = Kind {
    step: 2,
    memory: 20.0,
    spacings: &[1.0, 2.0, 1.0],
    passes: ["ssgi", "ssgi accumulate", "ssgi denoise"],
    textures: [
        "ssgi rays",
        "ssgi 0",
        "ssgi 1",
        "ssgi notes 0",
        "ssgi notes 1",
        "ssgi blur 0",
        "ssgi blur 1",
        "ssgi",
    ],
};

/// Whether any rays are gathered over frames.
pub(crate) fn is_on(settings: &PlayerSettings) -> bool {
    settings.reflections.screen || settings.gi.screen
}

/// One frame's tracing.
pub(crate) struct ScreenSpaceTracer<'a> {
    pub(crate) view: &'a wgpu::Buffer,
    pub(crate) gbuffer: GBuffer,
    pub(crate) history: TemporalHistory,
    pub(crate) still: Option<u32>,
}

impl<'a> ScreenSpaceTracer<'a> {
    /// Adds the passes that the settings ask for, and hands their results to `shading`. Returns the texture that
    /// [`Self::keep`] must fill for the next frame.
    pub(crate) fn trace(
        &self,
        graph: &mut FrameGraph<'a>,
        shading: &mut ShadingInputs<'a>,
        world: &World,
        settings: &PlayerSettings,
    ) -> Option<Handle> {
        let nearest = ("nearest_depths", self.nearest_depths(graph));
        if settings.shadow.contact > 0.0 {
            shading.add("CONTACT", nearest);
        }
        let last = graph.texture_with_shape(
            "last light",
            TargetShape::new(RADIANCE_FORMAT, graph.size).with_mips(4),
        );
        let size = world.first_bounds().radius();
        let radius = settings
            .gi
            .radius
            .unwrap_or(size.min(MAX_AUTO_RADIUS) as f32);
        let rays = Rays {
            count: 1,
            frame: self.still.unwrap_or(self.history.frames % 4096),
            reach: 4.0 * size as f32,
            thickness: radius / 8.0,
            max_roughness: settings.reflections.max_roughness,
            rescale: self.history.rescale,
            is_open: (!shading
                .switches
                .iter()
                .any(|own| ["VOLUMES", "PROBES"].contains(own)))
            .into(),
        };
        let bindings = shading.bindings.clone();
        let shared_buffers = shading.shared_buffers;
        let mut send = |kind: &Kind, rays| {
            let pass = FullscreenPass::new(SCREEN_RAYS, switches([("DIFFUSE", kind.step > 1)]))
                .parameters(rays);
            self.gather(
                graph,
                kind,
                pass.bindings(bindings.clone())
                    .textures([nearest, ("last_light", last)])
                    .after(shared_buffers),
            )
        };
        if settings.gi.screen {
            shading.add(
                "BOUNCE",
                (
                    "screen_bounce",
                    send(
                        &BOUNCE,
                        Rays {
                            count: settings.gi.rays,
                            reach: radius,
                            ..rays
                        },
                    ),
                ),
            );
        }
        if settings.reflections.screen {
            shading.add(
                "REFLECTIONS",
                ("screen_reflections", send(&REFLECTIONS, rays)),
            );
        }
        is_on(settings).then_some(last)
    }

    fn nearest_depths(&self, graph: &mut FrameGraph<'a>) -> Handle {
        // Every level has exactly half the size of the one below.
        let size = graph.size.map(|side| side.next_multiple_of(1 << LEVELS));
        let shape = TargetShape {
            mips: LEVELS,
            ..TargetShape::new(wgpu::TextureFormat::R32Float, size)
        };
        let pyramid = graph.texture_with_shape("nearest depths", shape);
        let depth = self.gbuffer.depth;
        graph.pass(
            "nearest depths",
            &[depth],
            &[pyramid],
            move |context, encoder| {
                let mut from = context.view(depth).clone();
                for level in 0..LEVELS {
                    let pass = FullscreenPass::new(NEAREST, switches([("FIRST", level == 0)]));
                    let to = slice(context.view(pyramid), level, 0);
                    pass.bindings([("source", TextureView(&from))])
                        .draw(context, encoder, &[&to]);
                    from = to;
                }
            },
        );
        pyramid
    }

    /// Adds the passes that send `rays`, gather them over frames and blur them.
    fn gather(&self, graph: &mut FrameGraph<'a>, kind: &Kind, rays: FullscreenPass<'a>) -> Handle {
        let view = self.view;
        let surfaces = self.gbuffer.textures();
        let step = kind.step;
        let shape = TargetShape::new(RADIANCE_FORMAT, graph.size.map(|side| side.div_ceil(step)));
        let [own @ .., result] = kind.textures;
        let [noisy, even, odd, even_notes, odd_notes, blurs @ ..] =
            own.map(|name| graph.texture_with_shape(name, shape));
        rays.textures(surfaces.clone())
            .add(graph, kind.passes[0], &[noisy]);

        let mut sides = [[even, even_notes], [odd, odd_notes]];
        sides.rotate_left(self.history.frames as usize % 2);
        let [history, notes] = sides[0];
        let written = sides[1];
        let memory = self
            .still
            .map_or(kind.memory, |sample| if sample == 0 { 0.0 } else { 1e4 });
        let parameters = Accumulate {
            step: step as f32,
            memory,
            rescale: self.history.rescale,
            still: self.still.is_some().into(),
        };
        let pass = FullscreenPass::new(ACCUMULATE, Vec::new())
            .view(view)
            .parameters(parameters)
            .textures(surfaces.clone());
        pass.textures([
            ("source", noisy),
            ("history", history),
            ("history_notes", notes),
        ])
        .add(graph, kind.passes[1], &written);

        let result = graph.texture(result, RADIANCE_FORMAT);
        let spacings = kind.spacings;
        let reads: Vec<_> = surfaces
            .iter()
            .map(|own| own.1)
            .chain([written[0]])
            .collect();
        graph.pass(
            kind.passes[2],
            &reads,
            &[blurs[0], blurs[1], result],
            move |context, encoder| {
                let mut source = written[0];
                for (index, &spacing) in spacings.iter().enumerate() {
                    let (target, target_step) = if index + 1 == spacings.len() {
                        (result, 1)
                    } else {
                        (blurs[index % 2], step)
                    };
                    let pass = FullscreenPass::new(DENOISE, switches([("DIFFUSE", step > 1)]))
                        .parameters([target_step as f32, spacing]);
                    pass.view(view)
                        .textures(surfaces.clone())
                        .textures([("source", source)])
                        .draw(context, encoder, &[context.view(target)]);
                    source = target;
                }
            },
        );
        result
    }

    /// Adds the pass that keeps the opaque picture in `last`.
    pub(crate) fn keep(&self, graph: &mut FrameGraph<'a>, radiance: Handle, last: Handle) {
        let pass = FullscreenPass::new(KEEP_LIGHT, Vec::new())
            .textures(self.gbuffer.textures())
            .textures([("radiance", radiance)]);
        draw_with_mips(graph, "keep light", pass, last);
    }
}
