//! The cascades' maps, which follow the waves through time and keep their foam. See
//! `ocean/maps.wgsl`.
//!
//! A cascade is a tiling patch of waves in one band of wavelengths. A trochoid is a Gerstner wave.
//! A "step" is a time step of the foam.

use std::sync::Arc;

use cookhouse_settings::{OceanSettings, OceanSurface};
use cookhouse_shaders::{EntryPoint, sea_maps, sea_spectrum, sea_vertices, shared};
use cookhouse_world::{Sea, Waves};
use glam::{Vec2, Vec4};

use super::fft::fourier_transform;
use super::foam::{FoamCover, Step};
use crate::device::gpu::{Bindable, Gpu, bind_buffer, bind_view, mip_copy_info};
use crate::device::graph::{FrameGraph, PassContext, Workgroups};
use crate::error::RenderError;

/// The number of layers in the maps, as in `ocean/state.wgsl`.
const LAYERS: u32 = 7;

const MAX_TROCHOIDS: usize = 72;

/// Foam without a history is first simulated for this many half lives, in steps of about
/// `STEP_SECONDS`.
const WARM_UP_HALF_LIVES: f64 = 3.0;
const STEP_SECONDS: f64 = 0.3;
const MAX_STEPS: f64 = 24.0;

/// The words of `Breaking` in `ocean/maps.wgsl`: a histogram of 64 bins, and a threshold.
const BREAKING_WORDS: usize = 65;

shared_struct! {
    struct Spectrum in sea_spectrum as spectrum_matches_its_shader {
        headings: Vec4,
        bands: Vec4,
        seed: u32,
        cycle: f32,
        corrections: Vec2,
        starts: [u32; 4],
    }
}

shared_struct! {
    struct Trochoid in sea_spectrum as trochoid_matches_its_shader {
        turns: Vec2,
        amplitude: f32,
        phase: u32,
        harmonic: u32,
        cascade: u32,
    }
}

/// Everything that the content of the maps depends on.
#[derive(Clone, PartialEq)]
struct MapState {
    time: f64,
    waves: Arc<Waves>,
    foam_cover: f32,
    foam_half_life: f32,
    has_caustics: bool,
}

/// Three tiling patches of waves of different sizes, which add up to the sea's surface.
pub(super) struct Cascades {
    pub(super) is_spectral: bool,
    /// The current maps, followed by the maps from before the most recent time step.
    maps: [wgpu::TextureView; 2],
    spectrum: wgpu::Buffer,
    spectrum_table: wgpu::Buffer,
    trochoids: wgpu::Buffer,
    amplitudes: wgpu::Buffer,
    foam: wgpu::Buffer,
    breaking: wgpu::Buffer,
    /// The kernels write every layer and mip here, and it is then copied into the maps.
    staging: wgpu::Buffer,
    /// The light that the waves focus onto each texel, from which the caustics are made.
    photons: wgpu::Buffer,
    /// The wave field, and scratch space for its Fourier transform.
    fields: [wgpu::Buffer; 2],
    pub(super) trochoid_count: u32,
    state: Option<MapState>,
    /// This frame's time steps, each with the waves' clock at its end.
    steps: Vec<(u32, Step)>,
    has_new_spectrum: bool,
    has_caustics: bool,
}

impl Cascades {
    pub(super) fn new(
        gpu: &Gpu,
        waves: &Waves,
        surface: OceanSurface,
    ) -> Result<Self, RenderError> {
        let texels = (waves.resolution * waves.resolution) as usize;
        let is_spectral = surface == OceanSurface::Spectral;
        // Each of the three cascades has 16 bytes a texel. Gerstner waves need no transform, and
        // get a placeholder.
        let transform_bytes = if is_spectral { 3 * texels * 16 } else { 16 };
        Ok(Self {
            is_spectral,
            maps: [(); 2].map(|()| {
                gpu.array_with_mips(
                    "sea",
                    waves.resolution,
                    LAYERS,
                    waves.resolution.ilog2() - 1,
                )
            }),
            spectrum: gpu.uniform("spectrum", &Spectrum::default()),
            spectrum_table: gpu.array::<u8>("table", Waves::TABLE_ROWS * 16)?,
            trochoids: gpu.array::<Trochoid>("trochoids", MAX_TROCHOIDS)?,
            amplitudes: gpu.array::<u8>("amplitudes", transform_bytes)?,
            foam: gpu.array::<u8>("foam", 3 * texels * 4)?,
            breaking: gpu.array::<u32>("breaking", BREAKING_WORDS)?,
            staging: gpu.array::<u8>("sheet", 2 * LAYERS as usize * texels * 8)?,
            photons: gpu.array::<u8>("photons", texels * 4)?,
            fields: [
                gpu.array::<u8>("field", 3 * texels * 16)?,
                gpu.array::<u8>("spare", transform_bytes)?,
            ],
            trochoid_count: 0,
            state: None,
            steps: Vec::new(),
            has_new_spectrum: false,
            has_caustics: false,
        })
    }

    fn write_spectrum(&mut self, gpu: &Gpu, waves: &Waves, seed: u32) {
        let summed_waves = if self.is_spectral {
            &[]
        } else {
            waves.gerstner_waves()
        };
        let row = |wave: &cookhouse_world::Wave| Trochoid {
            turns: wave.spatial_frequency,
            amplitude: wave.amplitude,
            phase: wave.phase,
            harmonic: wave.harmonic,
            cascade: wave.cascade,
        };
        let spectrum = Spectrum {
            headings: bytemuck::cast(waves.headings()),
            bands: Waves::bands().into(),
            seed,
            cycle: Waves::LOOP_SECONDS as f32,
            corrections: waves.corrections,
            starts: [0, 1, 2, 3]
                .map(|cascade| summed_waves.partition_point(|wave| wave.cascade < cascade) as u32),
        };
        gpu.write(&self.spectrum, 0, &[spectrum]);
        gpu.write(&self.spectrum_table, 0, &waves.spectrum_table);
        gpu.write(
            &self.trochoids,
            0,
            &summed_waves.iter().map(row).collect::<Vec<_>>(),
        );
        self.trochoid_count = summed_waves.len() as u32;
    }

    /// Plans the time steps that advance the maps from their last state to `sea`. A still picture
    /// can afford small steps.
    pub(super) fn update(
        &mut self,
        gpu: &Gpu,
        sea: &Sea,
        settings: &OceanSettings,
        is_still: bool,
        has_caustics: bool,
    ) {
        let mut foam_cover = FoamCover::new(&sea.waves, settings).crests;
        let half_life = settings.foam_half_life;
        let state = MapState {
            time: sea.time,
            waves: sea.waves.clone(),
            foam_cover,
            foam_half_life: half_life,
            has_caustics,
        };
        self.has_caustics = has_caustics;
        self.steps.clear();
        if self.state.as_ref() == Some(&state) {
            return;
        }
        let last = self.state.replace(state.clone());
        self.has_new_spectrum = last.as_ref().is_none_or(|last| last.waves != state.waves);
        if self.has_new_spectrum {
            self.write_spectrum(gpu, &sea.waves, settings.seed);
        }

        // The foam continues from the last state, unless time has gone back, has jumped ahead by
        // more than 8 half-lives, or has stood still while a still picture is redrawn.
        let can_continue = |seconds: &f64| {
            (0.0..=8.0 * f64::from(half_life)).contains(seconds) && !(is_still && *seconds == 0.0)
        };
        let elapsed = last.map(|last| sea.time - last.time).filter(can_continue);
        let span = elapsed.unwrap_or(WARM_UP_HALF_LIVES * f64::from(half_life));
        let needs_small_steps = foam_cover > 0.0 && (is_still || elapsed.is_none());
        let count = if needs_small_steps {
            (span / STEP_SECONDS).ceil().clamp(1.0, MAX_STEPS)
        } else {
            1.0
        };
        let seconds = (span / count) as f32;
        if elapsed.is_none() {
            // A warm-up starts without foam, so it would reach only part of the cover. Aiming
            // higher makes up for the foam that would have survived from before the warm-up.
            foam_cover /= 1.0 - (-WARM_UP_HALF_LIVES).exp2() as f32;
        }
        for index in 0..count as u32 {
            let mut step = Step::new(&sea.waves, foam_cover, seconds, half_life);
            if index == 0 && elapsed.is_none() {
                step.clear_old_foam();
            }
            let time = sea.time - span * (1.0 - f64::from(index + 1) / count);
            self.steps.push((Waves::loop_phase(time), step));
        }
        self.maps.swap(0, 1);
    }

    pub(super) fn bindings(&self) -> [Bindable<'_>; 3] {
        // Without a time step the waves have not moved, so the last frame's maps are the current
        // ones.
        let last = &self.maps[usize::from(!self.steps.is_empty())];
        [
            bind_view(shared::Texture::SeaMaps, &self.maps[0]),
            bind_view(sea_vertices::Texture::LastMaps, last),
            bind_buffer(shared::Buffer::Trochoids, &self.trochoids),
        ]
    }

    /// Adds the pass that runs this frame's time steps, if there are any.
    pub(super) fn add_pass<'a>(&'a self, graph: &mut FrameGraph<'a>, state: &'a wgpu::Buffer) {
        if !self.steps.is_empty() {
            let inputs = [state, &self.spectrum, &self.spectrum_table, &self.trochoids]
                .map(|buffer| graph.import_buffer(buffer));
            let [field, scratch] = &self.fields;
            let buffers = [
                &self.amplitudes,
                &self.foam,
                &self.breaking,
                &self.staging,
                &self.photons,
                field,
                scratch,
            ]
            .map(|buffer| graph.import_buffer(buffer));
            let maps = graph.import_texture(&self.maps[0]);
            graph
                .pass("waves")
                .reads(inputs)
                .modifies(buffers)
                .writes(maps)
                .record(move |context, encoder| {
                    self.simulate(
                        context,
                        &mut encoder.begin_compute_pass(&Default::default()),
                        state,
                    );
                    let texture = self.maps[0].texture();
                    let side = texture.width();
                    for level in 0..texture.mip_level_count() {
                        // The staging buffer stacks the mips of a layer vertically in `2 * side`
                        // rows, at 8 bytes a texel.
                        let layout = wgpu::TexelCopyBufferLayout {
                            offset: u64::from((2 * side - ((2 * side) >> level)) * side * 8),
                            bytes_per_row: Some(side * 8),
                            rows_per_image: Some(2 * side),
                        };

                        let (place, size) = mip_copy_info(texture, level);
                        encoder.copy_buffer_to_texture(
                            wgpu::TexelCopyBufferInfo {
                                buffer: &self.staging,
                                layout,
                            },
                            place,
                            size,
                        );
                    }
                });
        }
    }

    fn simulate(
        &self,
        context: &PassContext,
        pass: &mut wgpu::ComputePass,
        sea_uniform: &wgpu::Buffer,
    ) {
        let texture = self.maps[0].texture();
        let side = texture.width();
        let shared = vec![
            bind_buffer(sea_spectrum::Buffer::Spectrum, &self.spectrum),
            bind_buffer(sea_spectrum::Buffer::Table, &self.spectrum_table),
            bind_buffer(shared::Buffer::Trochoids, &self.trochoids),
            bind_buffer(sea_spectrum::Buffer::Amplitudes, &self.amplitudes),
            bind_buffer(sea_maps::Buffer::Foam, &self.foam),
            bind_buffer(sea_maps::Buffer::Breaking, &self.breaking),
            bind_buffer(sea_maps::Buffer::Staging, &self.staging),
            bind_buffer(sea_maps::Buffer::Photons, &self.photons),
            bind_buffer(shared::Buffer::Sea, sea_uniform),
            bind_buffer(sea_spectrum::Buffer::Field, &self.fields[0]),
        ];
        let run =
            |pass: &mut wgpu::ComputePass, kernel: EntryPoint, parameters: &[u8], workgroups| {
                let uniform = context.parameters(parameters);
                let mut resources = shared.clone();
                resources.extend([
                    bind_buffer(sea_spectrum::Buffer::Parameters, &uniform),
                    bind_buffer(sea_maps::Buffer::Mip, &uniform),
                ]);
                context.dispatch(pass, kernel, &resources, workgroups);
            };
        // Returns the workgroups that cover `count` vertically stacked squares.
        let squares =
            |side: u32, count: u32| Workgroups::Grid(side.div_ceil(8), (side * count).div_ceil(8));
        let all_cascades = squares(side, 3);

        if self.is_spectral && self.has_new_spectrum {
            run(
                pass,
                sea_spectrum::Kernel::InitialSpectrum.into(),
                &[],
                all_cascades,
            );
        }
        for (clock, step) in &self.steps {
            if self.is_spectral {
                run(
                    pass,
                    sea_spectrum::Kernel::Evolve.into(),
                    &clock.to_ne_bytes(),
                    all_cascades,
                );
                fourier_transform(context, pass, &self.fields);
            } else {
                run(
                    pass,
                    sea_spectrum::Kernel::SumTrochoids.into(),
                    &clock.to_ne_bytes(),
                    all_cascades,
                );
            }
            run(
                pass,
                sea_maps::Kernel::DeriveSlopes.into(),
                bytemuck::bytes_of(step),
                all_cascades,
            );
            if step.new_foam > 0.0 {
                run(
                    pass,
                    sea_maps::Kernel::ChooseThreshold.into(),
                    bytemuck::bytes_of(step),
                    Workgroups::Grid(1, 1),
                );
                // Only the two cascades with the longest waves break.
                run(
                    pass,
                    sea_maps::Kernel::BreakCrests.into(),
                    bytemuck::bytes_of(step),
                    squares(side, 2),
                );
            }
        }
        if self.has_caustics {
            run(
                pass,
                sea_maps::Kernel::ScatterPhotons.into(),
                &[],
                squares(side, 1),
            );
            run(
                pass,
                sea_maps::Kernel::ResolveCaustics.into(),
                &[],
                squares(side, 1),
            );
        }
        for level in 1..texture.mip_level_count() {
            run(
                pass,
                sea_maps::Kernel::Downsample.into(),
                &level.to_ne_bytes(),
                squares(side >> level, LAYERS),
            );
        }
    }
}
