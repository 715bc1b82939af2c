//! Bakes the sky into image-based light. A bake freezes the sky's state, and spreads its steps over
//! several frames. It draws into an atlas that nothing reads until the bake is complete. The cube
//! maps then cross-fade from the previous bake to the new one, while the next bake is made. Each
//! bake is stored relative to the sky's overall luminance when the bake began (`Sky::unit`).
//! Shading multiplies it by the current luminance, so only the light's colour and direction lag,
//! and never its brightness.

use std::ops::Range;

use cookhouse_shaders::{shared, sky_capture, sky_fade, sky_prefilter, sky_table};
use glam::Vec3;

use super::state::{SkyState, TABLE_SIZE, Uniforms, lookup_table};
use crate::device::fullscreen::FullscreenPass;
use crate::device::gpu::{Bindable, Gpu, RADIANCE_FORMAT, TargetShape, bind_buffer, bind_view};
use crate::device::graph::{FrameGraph, PassContext};
use crate::device::mips::generate_mips;
use crate::error::RenderError;
use crate::lighting::clustered::Environment;

/// The panorama that the sky is captured into before prefiltering, as in `sky/panorama.wgsl`.
const PANORAMA: TargetShape = TargetShape {
    format: RADIANCE_FORMAT,
    size: [384, 192],
    layers: 1,
    mips: 6,
    samples: 1,
    storage: false,
};

/// The side and the mip count of the GGX cube map and of the sheen cube map.
const CUBES: [(u32, u32); 2] = [(GGX_SIDE, GGX_MIPS), (8, 3)];
const GGX_SIDE: u32 = 128;
const GGX_MIPS: u32 = 5;

// Indices into `CUBES`.
const GGX_CUBE: usize = 0;
const SHEEN_CUBE: usize = 1;

/// A bake's steps draw the sky table, each band of the panorama, the panorama's mips, each GGX mip,
/// and finally the sheen cube map.
const PANORAMA_BANDS: u32 = 16;
const STEPS: u32 = 1 + PANORAMA_BANDS + 1 + GGX_MIPS + 1;

shared_struct! {
    struct Lobe in sky_prefilter as lobe_matches_its_shader {
        top: f32,
        side: f32,
        roughness: f32,
    }
}

/// One mip of one cube map. In an atlas, its six faces lie side by side in `rows`.
struct AtlasLevel {
    cube: usize,
    mip: u32,
    rows: Range<u32>,
}

impl AtlasLevel {
    fn all() -> Vec<Self> {
        let mut levels = Vec::new();
        let mut top = 0;
        for (cube, (side, mips)) in CUBES.into_iter().enumerate() {
            for mip in 0..mips {
                let bottom = top + (side >> mip);
                levels.push(Self {
                    cube,
                    mip,
                    rows: top..bottom,
                });
                top = bottom;
            }
        }
        levels
    }

    fn side(&self) -> u32 {
        self.rows.len() as u32
    }

    /// Returns the step of a bake that prefilters this level.
    fn step(&self) -> u32 {
        if self.cube == GGX_CUBE {
            PANORAMA_BANDS + 2 + self.mip
        } else {
            STEPS - 1
        }
    }
}

struct Bake {
    state: SkyState,
    /// The steps that this frame takes.
    steps: Range<u32>,
    frame: u32,
}

pub(super) struct ImageLight {
    frozen_uniforms: Uniforms,
    table: wgpu::TextureView,
    panorama: wgpu::TextureView,
    sampler: wgpu::Sampler,
    /// The older finished bake, the newer finished bake, and the bake in progress.
    atlases: [wgpu::TextureView; 3],
    blend: wgpu::TextureView,
    cubes: [wgpu::TextureView; 2],
    environment: wgpu::Buffer,
    /// The bake that was started last.
    bake: Option<Bake>,
    /// The newer bake's weight in the cross-fade.
    fade: f32,
    /// Whether this frame has changed `fade`.
    is_fading: bool,
}

impl ImageLight {
    pub(super) fn new(gpu: &Gpu) -> Result<Self, RenderError> {
        let atlas_height = AtlasLevel::all().iter().map(AtlasLevel::side).sum();
        let atlas = || lookup_table(gpu, "sky light", [6 * GGX_SIDE, atlas_height]);
        let sampler = gpu.device().create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: wgpu::AddressMode::Repeat,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        Ok(Self {
            frozen_uniforms: Uniforms::new(gpu),
            table: lookup_table(gpu, "frozen sky table", TABLE_SIZE)?,
            panorama: gpu
                .create_target("panorama", PANORAMA)?
                .create_view(&Default::default()),
            sampler,
            atlases: [atlas()?, atlas()?, atlas()?],
            blend: atlas()?,
            cubes: CUBES.map(|(side, mips)| gpu.cube_map("sky light", RADIANCE_FORMAT, side, mips)),
            environment: gpu.uniform("environment", &Environment::default()),
            bake: None,
            fade: 0.0,
            is_fading: false,
        })
    }

    /// Plans this frame's work. The first frame, and a still picture, run the whole bake at once.
    pub(super) fn update(&mut self, gpu: &Gpu, state: &SkyState, is_still: bool, frames: u32) {
        gpu.write(
            &self.environment,
            0,
            &[Environment::new(Vec3::splat(state.sky.unit), GGX_MIPS)],
        );
        let state = state.for_lighting();
        let frames = if is_still || self.bake.is_none() {
            1
        } else {
            frames.max(1)
        };
        let can_continue =
            |bake: &Bake| bake.state == state || (bake.steps.end < STEPS && !is_still);
        let mut bake = self.bake.take().filter(can_continue).unwrap_or_else(|| {
            self.frozen_uniforms.write(gpu, &state);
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
            self.fade = 0.0;
        }
        self.is_fading = self.fade < 1.0;
        // The small excess makes sure that rounding cannot leave the fade short of 1.
        self.fade = (self.fade + 1.0001 / frames as f32).min(1.0);
        self.bake = Some(bake);
    }

    pub(super) fn bindings(&self) -> [Bindable<'_>; 3] {
        [
            bind_buffer(shared::Buffer::Environment, &self.environment),
            bind_view(shared::Texture::EnvironmentMap, &self.cubes[GGX_CUBE]),
            bind_view(shared::Texture::SheenCube, &self.cubes[SHEEN_CUBE]),
        ]
    }

    /// Adds the passes for this frame's work.
    pub(super) fn add_passes<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        mut resources: Vec<Bindable<'a>>,
    ) {
        if let Some(bake) = &self.bake
            && !bake.steps.is_empty()
        {
            resources.extend(self.frozen_uniforms.bindings());
            resources.push(bind_view(shared::Texture::SkyTable, &self.table));
            let [_older, newer, in_progress] = &self.atlases;
            let targets = [&self.table, &self.panorama, newer, in_progress]
                .map(|view| graph.import_texture(view));
            graph
                .pass("sky bake")
                .reads(&resources)
                .modifies(targets)
                .record(move |context, encoder| {
                    for step in bake.steps.clone() {
                        self.run_step(context, encoder, bake, step, &resources);
                    }
                });
        }
        if self.is_fading {
            let [older, newer, _in_progress] = &self.atlases;
            let bakes = [graph.import_texture(older), graph.import_texture(newer)];
            let blend = graph.import_texture(&self.blend);
            let cubes = self.cubes.each_ref().map(|cube| graph.import_texture(cube));
            graph
                .pass("sky fade")
                .reads(bakes)
                .writes(blend)
                .writes(cubes)
                .record(|context, encoder| self.blend_into_cubes(context, encoder));
        }
    }

    fn run_step(
        &self,
        context: &PassContext,
        encoder: &mut wgpu::CommandEncoder,
        bake: &Bake,
        step: u32,
        resources: &[Bindable],
    ) {
        let switches = bake.state.switches;
        let mip_of = |mip| context.subresource_view(&self.panorama, mip, 0);
        let band = PANORAMA.size[1] / PANORAMA_BANDS;
        if step == 0 {
            FullscreenPass::new(sky_table::key().with_supported(switches))
                .bindings(resources.to_vec())
                .draw(context, encoder, &[&self.table]);
        } else if step <= PANORAMA_BANDS {
            FullscreenPass::new(sky_capture::key().with_supported(switches))
                .bindings(resources.to_vec())
                .scissor(0..PANORAMA.size[0], (step - 1) * band..step * band)
                .draw(context, encoder, &[&mip_of(0)]);
        } else if step == PANORAMA_BANDS + 1 {
            generate_mips(context, encoder, &self.panorama);
        }
        // A bake that ends in this frame is already the newer one.
        let atlas = &self.atlases[if bake.steps.end == STEPS { 1 } else { 2 }];
        for level in AtlasLevel::all() {
            if level.step() == step {
                self.prefilter_pass(&level).draw(context, encoder, &[atlas]);
            }
        }
    }

    fn prefilter_pass(&self, level: &AtlasLevel) -> FullscreenPass<'_, sky_prefilter::Id> {
        // The last mip of the GGX cube holds the diffuse light.
        let diffuse_mip = GGX_MIPS - 1;
        let roughness = match level.cube {
            GGX_CUBE if level.mip == diffuse_mip => 0.0,
            // This inverts the mapping from roughness to mip that shading uses.
            GGX_CUBE => 1.0 - (1.0 - level.mip as f32 / diffuse_mip as f32).sqrt(),
            _ => (level.mip + 1) as f32 / 3.0,
        };
        let lobe = Lobe {
            top: level.rows.start as f32,
            side: level.side() as f32,
            roughness,
        };
        let sums_every_texel = level.cube == SHEEN_CUBE || level.mip == diffuse_mip;
        FullscreenPass::new(
            sky_prefilter::key().with(sky_prefilter::Switch::Exhaustive, sums_every_texel),
        )
        .texture_view(sky_prefilter::Texture::Panorama, &self.panorama)
        .sampler(sky_prefilter::Sampler::PanoramaSampler, &self.sampler)
        .parameters(lobe)
        .scissor(0..6 * level.side(), level.rows.clone())
    }

    /// Blends the two finished bakes into the cube maps.
    fn blend_into_cubes(&self, context: &PassContext, encoder: &mut wgpu::CommandEncoder) {
        let fade = FullscreenPass::new(sky_fade::key())
            .parameters(self.fade)
            .texture_view(sky_fade::Texture::Older, &self.atlases[0])
            .texture_view(sky_fade::Texture::Newer, &self.atlases[1]);
        fade.draw(context, encoder, &[&self.blend]);
        for level in AtlasLevel::all() {
            let side = level.side();
            let size = wgpu::Extent3d {
                width: side,
                height: side,
                depth_or_array_layers: 1,
            };
            for face in 0..6 {
                let mut from = self.blend.texture().as_image_copy();
                from.origin.x = face * side;
                from.origin.y = level.rows.start;
                let mut to = self.cubes[level.cube].texture().as_image_copy();
                to.origin.z = face;
                to.mip_level = level.mip;
                encoder.copy_texture_to_texture(from, to, size);
            }
        }
    }
}
