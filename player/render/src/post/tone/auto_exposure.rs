//! Exposure that follows a histogram of the picture. The reading comes back a frame or two late,
//! and moves the exposure that light is stored at, so that a dark room is as precise as a sunlit
//! street.

use cookhouse_settings::{ExposureSettings, Metering};
use cookhouse_shaders::histogram;

use crate::device::gpu::{Gpu, ReadbackQueue, bind_buffer};
use crate::device::graph::{FrameGraph, TextureHandle, Workgroups, named_texture};
use crate::error::RenderError;
use crate::scene::gbuffer_layout::GBuffer;

const MIDDLE_GREY: f32 = 0.18;

/// A still picture is metered again until a reading changes its exposure by fewer stops than this,
/// which is about one histogram bin.
const CONVERGED_STOPS: f32 = 0.13;

shared_struct! {
    struct Meter in histogram as meter_matches_its_shader {
        radius: f32,
        low_percentile: f32,
        high_percentile: f32,
    }
}

pub(crate) struct AutoExposure {
    reading: wgpu::Buffer,
    /// Each copy is tagged with its frame's exposure, in stops.
    pub(crate) readbacks: ReadbackQueue<f32>,
    meter: Option<Meter>,
    /// The exposure, in stops, that would make the last reading's mean 1.
    target_stops: Option<f32>,
    /// The current exposure in stops, and the time at which it was set.
    adapted: Option<(f32, f64)>,
}

impl AutoExposure {
    pub(crate) fn new(gpu: &Gpu) -> Result<Self, RenderError> {
        Ok(Self {
            reading: gpu.table("reading", &[0f32; 2])?,
            // A reading is two floats: the mean luminance in stops, and the total weight.
            readbacks: ReadbackQueue::new(gpu, 8),
            meter: None,
            target_stops: None,
            adapted: None,
        })
    }

    /// Reads the readings that have arrived. Returns whether they call for a different exposure.
    pub(crate) fn receive_readings(&mut self) -> bool {
        while let Some((reading, stops)) = self.readbacks.try_receive::<f32>() {
            let mean_stops = reading[0];
            let total_weight = reading[1];
            if total_weight > 0.0 {
                self.target_stops = Some(stops - mean_stops);
            }
        }
        self.meter.is_some()
            && self.target_stops.is_some_and(|target_stops| {
                self.adapted
                    .is_none_or(|(stops, _)| (stops - target_stops).abs() > CONVERGED_STOPS)
            })
    }

    /// Returns the exposure, if the histogram sets it. A still picture adapts fully at its first
    /// sample, and keeps that exposure for the others.
    pub(crate) fn exposure(
        &mut self,
        time: f64,
        still_sample: Option<u32>,
        settings: &ExposureSettings,
    ) -> Option<f32> {
        self.receive_readings();
        // Pixels within about this radius of the centre count most. A huge radius weights them all
        // equally.
        let metering_radius = match settings.metering {
            Metering::Uniform => Some(1e6),
            Metering::Center => Some(0.6),
            Metering::Spot => Some(0.08),
            _ => None,
        };
        let low = settings.dark_tail / 100.0;
        let high = 1.0 - settings.bright_tail / 100.0;
        self.meter = match metering_radius {
            Some(metering_radius) if settings.ev100.is_none() => Some(Meter {
                radius: metering_radius,
                low_percentile: low,
                high_percentile: high,
            }),
            _ => None,
        };
        if self.meter.is_none() {
            self.target_stops = None;
        }
        // During play, the gap to the target halves in each half-life. A still picture's later
        // samples keep the exposure.
        self.adapted = self
            .target_stops
            .map(|target_stops| match (self.adapted, still_sample) {
                (Some((stops, _)), Some(1..)) => (stops, time),
                (Some((stops, before)), None) if settings.half_life > 0.0 => (
                    target_stops
                        + (stops - target_stops)
                            * (-(time - before).abs() as f32 / settings.half_life).exp2(),
                    time,
                ),
                _ => (target_stops, time),
            });
        self.adapted.map(|(stops, _)| {
            MIDDLE_GREY * (stops.clamp(-40.0, 30.0) + settings.compensation).exp2()
        })
    }

    /// Returns the luminance that the eye is adapted to. That is the histogram's mean, or else
    /// middle grey under `lux`.
    pub(crate) fn adapted_nits(&self, lux: f32) -> f32 {
        self.adapted
            .map_or(lux * MIDDLE_GREY / std::f32::consts::PI, |(stops, _)| {
                (-stops).exp2()
            })
    }

    /// Adds the pass that meters the picture, if the settings ask for a histogram.
    pub(crate) fn add_histogram_pass<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        radiance: TextureHandle,
        gbuffer: GBuffer,
    ) {
        let Some(meter) = self.meter else { return };
        let textures = [
            &gbuffer.textures()[..],
            &[named_texture(histogram::Texture::Radiance, radiance)],
        ]
        .concat();
        let reading = graph.import_buffer(&self.reading);
        graph
            .pass("histogram")
            .reads(&textures)
            .writes(reading)
            .record(move |context, encoder| {
                let parameters = context.parameters(bytemuck::bytes_of(&meter));
                let mut resources = vec![
                    bind_buffer(histogram::Buffer::Parameters, &parameters),
                    bind_buffer(histogram::Buffer::Reading, context.buffer(reading)),
                ];
                resources.extend(context.bind_textures(&textures));
                let mut pass = encoder.begin_compute_pass(&Default::default());
                context.dispatch(
                    &mut pass,
                    histogram::Kernel::Meter,
                    &resources,
                    Workgroups::Grid(1, 1),
                );
            });
    }

    /// Records the readback of a frame that was drawn at `exposure`.
    pub(crate) fn send_reading(&mut self, encoder: &mut wgpu::CommandEncoder, exposure: f32) {
        if self.meter.is_some() {
            self.readbacks
                .send(encoder, &[&self.reading], exposure.log2());
        }
    }
}
