//! The sky as image light. A bake takes one frozen state through its steps over several frames, into an atlas that
//! nothing reads until it is whole. The cube maps then fade to it from the bake before, while the next is made.
//! Each is in its own state's unit and is shown in the present one, so brightness never lags.

use std::ops::Range;

use cookhouse_shaders::{SKY_CAPTURE, SKY_FADE, SKY_PREFILTER, SKY_TABLE, Shader};
use glam::Vec3;
use wgpu::BindingResource::{Sampler, TextureView};

use super::state::{SkyState, Uniforms};
use super::{TABLE_SIZE, table};
use crate::antialias::generate_mips;
use crate::gpu::{Bindable, TargetShape, slice};
use crate::graph::{FrameGraph, Handle, PassContext};
use crate::lighting::{Environment, RADIANCE_FORMAT};
use crate::screen::{FullscreenPass, switches};
use crate::{Gpu, RenderError};

/// As in `sky/panorama.wgsl`.
const PANORAMA: TargetShape = TargetShape {
    format: RADIANCE_FORMAT,
    size: [384, 192],
    layers: 1,
    mips: 6,
    samples: 1,
    storage: false,
};

/// The side and the mips of the cube map for GGX, and of that for sheen.
const CUBES: [(u32, u32); 2] = [(128, 5), (8, 3)];

/// The steps are the sky's table, the panorama's bands, its mips, each GGX mip, and the sheen's.
const BANDS: u32 = 16;
const STEPS: u32 = BANDS + 8;

shared_struct! {
    struct Lobe in SKY_PREFILTER as lobe_matches_its_shader {
        top: f32,
        side: f32,
        roughness: f32,
    }
}

/// Each mip of each cube, and its rows in an atlas.
fn levels() -> impl Iterator<Item = (usize, u32, Range<u32>)> {
    let all = (0..CUBES.len()).flat_map(|cube| (0..CUBES[cube].1).map(move |mip| (cube, mip)));
    all.scan(0, |top, (cube, mip)| {
        let start = std::mem::replace(top, *top + (CUBES[cube].0 >> mip));
        Some((cube, mip, start..*top))
    })
}

struct Bake {
    state: SkyState,
    /// The steps that this frame takes.
    steps: Range<u32>,
    frame: u32,
}

pub(super) struct ImageLight {
    frozen: Uniforms,
    table: wgpu::TextureView,
    panorama: wgpu::TextureView,
    sampler: wgpu::Sampler,
    /// The older bake, the newer, and the one under way.
    atlases: [wgpu::TextureView; 3],
    blend: wgpu::TextureView,
    cubes: [wgpu::TextureView; 2],
    environment: wgpu::Buffer,
    /// The last that was started.
    bake: Option<Bake>,
    /// The newer bake's share, and whether this frame has changed it.
    fade: (f32, bool),
}

impl ImageLight {
    pub(super) fn new(gpu: &Gpu) -> Result<Self, RenderError> {
        let atlas = || {
            table(
                gpu,
                "sky light",
                [
                    6 * CUBES[0].0,
                    levels().map(|level| level.2.len() as u32).sum(),
                ],
            )
        };
        let sampler = gpu.device().create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: wgpu::AddressMode::Repeat,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        Ok(Self {
            frozen: Uniforms::new(gpu),
            table: table(gpu, "frozen sky table", TABLE_SIZE)?,
            panorama: gpu
                .create_target("panorama", PANORAMA)?
                .create_view(&Default::default()),
            sampler,
            atlases: [atlas()?, atlas()?, atlas()?],
            blend: atlas()?,
            cubes: CUBES.map(|(side, mips)| gpu.cube_map("sky light", RADIANCE_FORMAT, side, mips)),
            environment: gpu.uniform("environment", &Environment::default()),
            bake: None,
            fade: (0.0, false),
        })
    }

    /// Plans this frame's work. The first frame, and a still picture, bake the whole at once.
    pub(super) fn update(&mut self, gpu: &Gpu, state: &SkyState, is_still: bool, frames: u32) {
        gpu.write(
            &self.environment,
            0,
            &[Environment::of(Vec3::splat(state.sky.unit), CUBES[0].1)],
        );
        let state = state.for_lighting();
        let frames = if is_still || self.bake.is_none() {
            1
        } else {
            frames.max(1)
        };
        let goes_on = |bake: &Bake| bake.state == state || (bake.steps.end < STEPS && !is_still);
        let mut bake = self.bake.take().filter(goes_on).unwrap_or_else(|| {
            self.frozen.write(gpu, &state);
            Bake {
                state,
                steps: 0..0,
                frame: 0,
            }
        });
        bake.frame = (bake.frame + 1).min(frames);
        bake.steps = bake.steps.end..(STEPS * bake.frame / frames).max(bake.steps.end);
        if bake.steps.contains(&(STEPS - 1)) {
            self.atlases.rotate_left(1);
            self.fade.0 = 0.0;
        }
        self.fade = (
            (self.fade.0 + 1.0001 / frames as f32).min(1.0),
            self.fade.0 < 1.0,
        );
        self.bake = Some(bake);
    }

    pub(super) fn bindings(&self) -> [Bindable<'_>; 3] {
        let [map, sheen] = self.cubes.each_ref().map(TextureView);
        [
            ("environment", self.environment.as_entire_binding()),
            ("environment_map", map),
            ("sheen_cube", sheen),
        ]
    }

    /// Adds the passes for this frame's work, which count as writing `shared_buffers`.
    pub(super) fn bake<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        mut resources: Vec<Bindable<'a>>,
        shared_buffers: Handle,
    ) {
        if let Some(bake) = self.bake.as_ref().filter(|bake| !bake.steps.is_empty()) {
            resources.extend(
                self.frozen
                    .bindings()
                    .chain([("sky_table", TextureView(&self.table))]),
            );
            graph.pass(
                "sky bake",
                &[shared_buffers],
                &[shared_buffers],
                move |context, encoder| {
                    for step in bake.steps.clone() {
                        self.take_step((context, encoder), bake, step, &resources);
                    }
                },
            );
        }
        if self.fade.1 {
            graph.pass(
                "sky fade",
                &[shared_buffers],
                &[shared_buffers],
                |context, encoder| self.publish(context, encoder),
            );
        }
    }

    fn take_step(
        &self,
        (context, encoder): (&PassContext, &mut wgpu::CommandEncoder),
        bake: &Bake,
        step: u32,
        resources: &[Bindable],
    ) {
        let pass = |shader: Shader| {
            FullscreenPass::new(shader, shader.own(&bake.state.switches))
                .bindings(resources.to_vec())
        };
        let mip_of = |mip| slice(&self.panorama, mip, 0);
        let band = PANORAMA.size[1] / BANDS;
        if step == 0 {
            pass(SKY_TABLE).draw(context, encoder, &[&self.table]);
        } else if step <= BANDS {
            pass(SKY_CAPTURE)
                .within(0..PANORAMA.size[0], (step - 1) * band..step * band)
                .draw(context, encoder, &[&mip_of(0)]);
        } else if step == BANDS + 1 {
            generate_mips(context, encoder, &self.panorama);
        }
        // A bake that ends in this frame is already the newer one.
        let atlas = &self.atlases[if bake.steps.end == STEPS { 1 } else { 2 }];
        let last = CUBES[0].1 - 1;
        for (cube, mip, rows) in levels().filter(|own| {
            step == if own.0 == 0 {
                BANDS + 2 + own.1
            } else {
                STEPS - 1
            }
        }) {
            let roughness = match cube {
                0 if mip == last => 0.0,
                0 => 1.0 - (1.0 - mip as f32 / last as f32).sqrt(),
                _ => (mip + 1) as f32 / 3.0,
            };
            let lobe = Lobe {
                top: rows.start as f32,
                side: rows.len() as f32,
                roughness,
            };
            let pass = FullscreenPass::new(
                SKY_PREFILTER,
                switches([("SUMMED", cube == 1 || mip == last)]),
            );
            let pass = pass.bindings([
                ("panorama", TextureView(&self.panorama)),
                ("panorama_sampler", Sampler(&self.sampler)),
            ]);
            pass.parameters(lobe)
                .within(0..6 * rows.len() as u32, rows)
                .draw(context, encoder, &[atlas]);
        }
    }

    /// Blends the two finished bakes into the cube maps.
    fn publish(&self, context: &PassContext, encoder: &mut wgpu::CommandEncoder) {
        let both = [
            ("older", TextureView(&self.atlases[0])),
            ("newer", TextureView(&self.atlases[1])),
        ];
        let fade = FullscreenPass::new(SKY_FADE, Vec::new())
            .parameters(self.fade.0)
            .bindings(both);
        fade.draw(context, encoder, &[&self.blend]);
        for ((cube, mip_level, rows), face) in
            levels().flat_map(|level| (0..6).map(move |face| (level.clone(), face)))
        {
            let side = rows.len() as u32;
            let from = self.blend.texture().as_image_copy();
            let to = self.cubes[cube].texture().as_image_copy();
            encoder.copy_texture_to_texture(
                wgpu::TexelCopyTextureInfo {
                    origin: wgpu::Origin3d {
                        x: face * side,
                        y: rows.start,
                        z: 0,
                    },
                    ..from
                },
                wgpu::TexelCopyTextureInfo {
                    origin: wgpu::Origin3d {
                        x: 0,
                        y: 0,
                        z: face,
                    },
                    mip_level,
                    ..to
                },
                wgpu::Extent3d {
                    width: side,
                    height: side,
                    depth_or_array_layers: 1,
                },
            );
        }
    }
}
