//! The cascades' maps, which follow the waves through time and keep their foam. See `ocean/maps.wgsl`.

use std::sync::Arc;

use cookhouse_formats::settings::{OceanSettings, OceanSurface};
use cookhouse_shaders::{SEA_MAPS, SEA_SPECTRUM};
use cookhouse_world::{Sea, Waves};
use glam::{Vec2, Vec3, Vec4};
use wgpu::BufferUsages;

use super::fft;
use crate::gpu::{Bindable, mip};
use crate::graph::{FrameGraph, Handle, PassContext, Workgroups};
use crate::{Gpu, RenderError};

/// As in `ocean/state.wgsl`.
const LAYERS: u32 = 7;

const MAX_TROCHOIDS: usize = 72;

/// Foam without a past is given one of so many half lives, in steps of about so many seconds.
const PAST: f64 = 3.0;
const STEP: f64 = 0.3;
const MAX_STEPS: f64 = 24.0;

/// The seconds in which a breaking crest turns the water white.
const WHITENING: f32 = 0.15;

shared_struct! {
    struct Spectrum in SEA_SPECTRUM as spectrum_matches_its_shader {
        headings: Vec4,
        bands: Vec4,
        seed: u32,
        cycle: f32,
        corrections: Vec2,
        starts: [u32; 4],
    }
}

shared_struct! {
    struct Trochoid in SEA_SPECTRUM as trochoid_matches_its_shader {
        turns: Vec2,
        amplitude: f32,
        phase: u32,
        harmonic: u32,
        cascade: u32,
    }
}

shared_struct! {
    struct Step in SEA_MAPS as step_matches_its_shader {
        thresholds: Vec3,
        lasts: f32,
        grows: f32,
        _end: [u32; 3],
    }
}

/// The share of the sea that foam covers, by Monahan and Ó Muircheartaigh (1980). None forms in a light breeze.
pub(super) fn whitecaps(waves: &Waves, settings: &OceanSettings) -> f32 {
    (3.84e-6
        * waves.wind().powf(3.41)
        * ((waves.wind() - 4.0) / 2.0).clamp(0.0, 1.0)
        * settings.foam)
        .min(0.6)
}

/// The compression at which each cascade breaks. By Rice's formula, it is passed as often as that cover needs. Waves
/// that are gentler than a wind sea's, as swell is, do not get there.
fn thresholds(waves: &Waves, cover: f32) -> Vec3 {
    let at = |cascade: usize, cover_if_all_broke: f32| {
        let deviations = (-2.0 * (cover / 2.0 / cover_if_all_broke).min(0.5).ln()).sqrt();
        (deviations * waves.slopes[cascade].max(0.085) * 0.85).min(1e3)
    };
    Vec3::new(at(0, 0.45), at(1, 0.9), 1e3)
}

pub(super) struct Cascades {
    pub(super) is_spectral: bool,
    /// This frame's, and those of the frame that last stepped before it.
    maps: [wgpu::TextureView; 2],
    buffers: Vec<(&'static str, wgpu::Buffer)>,
    /// The field, and room for its transform.
    fields: [wgpu::Buffer; 2],
    pub(super) trochoids: u32,
    /// The time and the waves that the maps hold, with the thresholds and the half life of their foam.
    held: Option<(f64, Arc<Waves>, (Vec3, f32))>,
    /// What this frame does: its steps with their clocks, and whether it starts with a new spectrum.
    steps: Vec<(u32, Step)>,
    is_new: bool,
    has_caustics: bool,
}

impl Cascades {
    pub(super) fn new(
        gpu: &Gpu,
        waves: &Waves,
        surface: OceanSurface,
    ) -> Result<Self, RenderError> {
        let texels = (waves.side * waves.side) as usize;
        let is_spectral = surface == OceanSurface::Spectral;
        let array = |name, bytes: usize| {
            Ok::<_, RenderError>((name, gpu.array::<u8>(name, bytes, BufferUsages::empty())?))
        };
        let transformed = if is_spectral { 3 * texels * 16 } else { 16 };
        let buffers = vec![
            ("spectrum", gpu.uniform("spectrum", &Spectrum::default())),
            array("table", Waves::ROWS * 16)?,
            array("trochoids", MAX_TROCHOIDS * size_of::<Trochoid>())?,
            array("amplitudes", transformed)?,
            array("foam", 3 * texels * 4)?,
            array("sheet", 2 * LAYERS as usize * texels * 8)?,
            array("photons", texels * 4)?,
        ];
        Ok(Self {
            is_spectral,
            maps: [(); 2]
                .map(|()| gpu.array_with_mips("sea", waves.side, LAYERS, waves.side.ilog2() - 1)),
            buffers,
            fields: [
                array("field", 3 * texels * 16)?.1,
                array("spare", transformed)?.1,
            ],
            trochoids: 0,
            held: None,
            steps: Vec::new(),
            is_new: false,
            has_caustics: false,
        })
    }

    fn buffer(&self, name: &str) -> &wgpu::Buffer {
        &self
            .buffers
            .iter()
            .find(|own| own.0 == name)
            .expect("it is one of those above")
            .1
    }

    fn write_spectrum(&mut self, gpu: &Gpu, waves: &Waves, seed: u32) {
        let all = if self.is_spectral {
            &[]
        } else {
            waves.summed()
        };
        let row = |&cookhouse_world::Wave {
                       turns,
                       amplitude,
                       phase,
                       harmonic,
                       cascade,
                       ..
                   }| Trochoid {
            turns,
            amplitude,
            phase,
            harmonic,
            cascade,
        };
        let spectrum = Spectrum {
            headings: bytemuck::cast(waves.headings()),
            bands: Waves::bands().into(),
            seed,
            cycle: Waves::LOOP as f32,
            corrections: waves.corrections,
            starts: [0, 1, 2, 3]
                .map(|cascade| all.partition_point(|wave| wave.cascade < cascade) as u32),
        };
        gpu.write(self.buffer("spectrum"), 0, &[spectrum]);
        gpu.write(self.buffer("table"), 0, &waves.table);
        gpu.write(
            self.buffer("trochoids"),
            0,
            &all.iter().map(row).collect::<Vec<_>>(),
        );
        self.trochoids = all.len() as u32;
    }

    /// Plans the way from what the maps hold to this sea. A still picture has time for small steps.
    pub(super) fn update(
        &mut self,
        gpu: &Gpu,
        sea: &Sea,
        settings: &OceanSettings,
        is_still: bool,
        has_caustics: bool,
    ) {
        let cover = whitecaps(&sea.waves, settings);
        let half_life = settings.foam_half_life;
        let now = (
            sea.time,
            sea.waves.clone(),
            (thresholds(&sea.waves, cover), half_life),
        );
        let had_caustics = std::mem::replace(&mut self.has_caustics, has_caustics);
        self.steps.clear();
        if self.held.as_ref() == Some(&now) && had_caustics == has_caustics {
            return;
        }
        let last = self.held.replace(now.clone());
        self.is_new = last.as_ref().is_none_or(|last| last.1 != now.1);
        if self.is_new {
            self.write_spectrum(gpu, &sea.waves, settings.seed);
        }
        let goes_on = |seconds: &f64| {
            (0.0..=8.0 * f64::from(half_life)).contains(seconds) && !(is_still && *seconds == 0.0)
        };
        let since = last.map(|last| sea.time - last.0).filter(goes_on);
        let span = since.unwrap_or(PAST * f64::from(half_life));
        let is_fine = cover > 0.0 && (is_still || since.is_none());
        let count = if is_fine {
            (span / STEP).ceil().clamp(1.0, MAX_STEPS)
        } else {
            1.0
        };
        let seconds = (span / count) as f32;
        self.steps.extend((0..count as u32).map(|index| {
            let lasts = if index == 0 && since.is_none() {
                0.0
            } else {
                (-seconds / half_life).exp2()
            };
            let step = Step {
                thresholds: now.2.0,
                lasts,
                grows: 1.0 - (-seconds / WHITENING).exp(),
                _end: [0; 3],
            };
            (
                Waves::clock(sea.time - span * (1.0 - f64::from(index + 1) / count)),
                step,
            )
        }));
        self.maps.swap(0, 1);
    }

    pub(super) fn bindings(&self) -> [Bindable<'_>; 3] {
        let last = &self.maps[usize::from(!self.steps.is_empty())];
        [
            (
                "sea_maps",
                wgpu::BindingResource::TextureView(&self.maps[0]),
            ),
            ("last_maps", wgpu::BindingResource::TextureView(last)),
            ("trochoids", self.buffer("trochoids").as_entire_binding()),
        ]
    }

    /// Adds the pass that takes the steps, if there are any. It counts as writing `shared_buffers`.
    pub(super) fn advance<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        state: &'a wgpu::Buffer,
        shared_buffers: Handle,
    ) {
        if !self.steps.is_empty() {
            graph.pass(
                "waves",
                &[shared_buffers],
                &[shared_buffers],
                move |context, encoder| {
                    self.step(
                        context,
                        &mut encoder.begin_compute_pass(&Default::default()),
                        state,
                    );
                    let texture = self.maps[0].texture();
                    let side = texture.width();
                    for level in 0..texture.mip_level_count() {
                        let layout = wgpu::TexelCopyBufferLayout {
                            offset: u64::from((2 * side - ((2 * side) >> level)) * side * 8),
                            bytes_per_row: Some(side * 8),
                            rows_per_image: Some(2 * side),
                        };
                        let source = self.buffer("sheet");
                        let (place, size) = mip(texture, level);
                        encoder.copy_buffer_to_texture(
                            wgpu::TexelCopyBufferInfo {
                                buffer: source,
                                layout,
                            },
                            place,
                            size,
                        );
                    }
                },
            );
        }
    }

    fn step(&self, context: &PassContext, pass: &mut wgpu::ComputePass, state: &wgpu::Buffer) {
        let texture = self.maps[0].texture();
        let side = texture.width();
        let own = self.buffers.iter().map(|(name, buffer)| (*name, buffer));
        let all: Vec<_> = own
            .chain([("sea", state), ("field", &self.fields[0])])
            .collect();
        let run = |pass: &mut wgpu::ComputePass, kernel, value: &[u8], side: u32, squares: u32| {
            let value = context.parameters(value);
            let buffers = all
                .iter()
                .copied()
                .chain([("parameters", &value), ("mip", &value)]);
            let resources: Vec<_> = buffers
                .map(|(name, buffer)| (name, buffer.as_entire_binding()))
                .collect();
            context.dispatch(
                pass,
                kernel,
                &resources,
                Workgroups::Grid(side.div_ceil(8), (side * squares).div_ceil(8)),
            );
        };
        if self.is_spectral && self.is_new {
            run(pass, (SEA_SPECTRUM, "sow"), &[], side, 3);
        }
        for (clock, step) in &self.steps {
            run(
                pass,
                (
                    SEA_SPECTRUM,
                    if self.is_spectral { "evolve" } else { "sum" },
                ),
                &clock.to_ne_bytes(),
                side,
                3,
            );
            if self.is_spectral {
                fft::transform(context, pass, &self.fields);
            }
            run(
                pass,
                (SEA_MAPS, "derive"),
                bytemuck::bytes_of(step),
                side,
                3,
            );
        }
        if self.has_caustics {
            for kernel in ["scatter", "gather"] {
                run(pass, (SEA_MAPS, kernel), &[], side, 1);
            }
        }
        for level in 1..texture.mip_level_count() {
            run(
                pass,
                (SEA_MAPS, "halve"),
                &level.to_ne_bytes(),
                side >> level,
                LAYERS,
            );
        }
    }
}
