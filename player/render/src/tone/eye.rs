//! Exposure that follows a histogram of the picture. The reading comes back a frame or two late, and moves the
//! exposure that light is stored at, so that a dark room is as precise as a sunlit street.

use cookhouse_formats::settings::{ExposureSettings, Metering};
use cookhouse_shaders::HISTOGRAM;

use crate::gbuffer::GBuffer;
use crate::gpu::ReadbackQueue;
use crate::graph::{FrameGraph, Handle, Workgroups};
use crate::{Gpu, RenderError};

const MIDDLE_GREY: f32 = 0.18;

/// A still picture is metered again until a reading moves it by fewer stops than this, which is a bin.
const SETTLED_STOPS: f32 = 0.13;

shared_struct! {
    struct Meter in HISTOGRAM as meter_matches_its_shader {
        reach: f32,
        low: f32,
        high: f32,
    }
}

pub(crate) struct AutoExposure {
    reading: wgpu::Buffer,
    /// Each with its frame's exposure in stops.
    pub(crate) readbacks: ReadbackQueue<f32>,
    meter: Option<Meter>,
    /// The exposure that makes the mean 1, by the last reading; and the present one, with its time. In stops.
    wanted: Option<f32>,
    adapted: Option<(f32, f64)>,
}

impl AutoExposure {
    pub(crate) fn new(gpu: &Gpu) -> Result<Self, RenderError> {
        Ok(Self {
            reading: gpu.table("reading", &[0f32; 2])?,
            readbacks: ReadbackQueue::new(gpu, 8),
            meter: None,
            wanted: None,
            adapted: None,
        })
    }

    /// Takes the readings that have arrived. Returns whether they ask for another exposure.
    pub(crate) fn collect(&mut self) -> bool {
        while let Some((reading, stops)) = self.readbacks.take::<f32>() {
            self.wanted = (reading[1] > 0.0)
                .then_some(stops - reading[0])
                .or(self.wanted);
        }
        self.meter.is_some()
            && self.wanted.is_some_and(|wanted| {
                self.adapted
                    .is_none_or(|own| (own.0 - wanted).abs() > SETTLED_STOPS)
            })
    }

    /// The exposure, if the histogram sets it. In the samples of a `still` picture it has had all the time that it needs.
    pub(crate) fn exposure(
        &mut self,
        time: f64,
        still: Option<u32>,
        settings: &ExposureSettings,
    ) -> Option<f32> {
        self.collect();
        let reach = match settings.metering {
            Metering::Uniform => Some(1e6),
            Metering::Center => Some(0.6),
            Metering::Spot => Some(0.08),
            _ => None,
        };
        let low = settings.dark_tail / 100.0;
        let high = 1.0 - settings.bright_tail / 100.0;
        self.meter = reach
            .filter(|_| settings.ev100.is_none())
            .map(|reach| Meter { reach, low, high });
        self.wanted = self.meter.and(self.wanted);
        self.adapted = self.wanted.map(|wanted| match (self.adapted, still) {
            (Some((stops, _)), Some(1..)) => (stops, time),
            (Some((stops, before)), None) if settings.half_life > 0.0 => (
                wanted
                    + (stops - wanted)
                        * (-(time - before).abs() as f32 / settings.half_life).exp2(),
                time,
            ),
            _ => (wanted, time),
        });
        self.adapted.map(|(stops, _)| {
            MIDDLE_GREY * (stops.clamp(-40.0, 30.0) + settings.compensation).exp2()
        })
    }

    /// The luminance that it is adapted to: the histogram's mean, or else that of middle grey under this light.
    pub(crate) fn level(&self, lux: f32) -> f32 {
        self.adapted
            .map_or(lux * MIDDLE_GREY / std::f32::consts::PI, |(stops, _)| {
                (-stops).exp2()
            })
    }

    /// Adds the pass that meters the picture, which counts as writing `shared_buffers`.
    pub(crate) fn meter<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        (radiance, gbuffer): (Handle, GBuffer),
        shared_buffers: Handle,
    ) {
        let Some(meter) = self.meter else { return };
        let textures = [&gbuffer.textures()[..], &[("radiance", radiance)]].concat();
        let reads: Vec<_> = textures
            .iter()
            .map(|own| own.1)
            .chain([shared_buffers])
            .collect();
        graph.pass(
            "histogram",
            &reads,
            &[shared_buffers],
            move |context, encoder| {
                let parameters = context.parameters(bytemuck::bytes_of(&meter));
                let mut resources = vec![
                    ("parameters", parameters.as_entire_binding()),
                    ("reading", self.reading.as_entire_binding()),
                ];
                resources.extend(
                    textures
                        .into_iter()
                        .map(|texture| context.bindable(texture)),
                );
                let mut pass = encoder.begin_compute_pass(&Default::default());
                context.dispatch(
                    &mut pass,
                    (HISTOGRAM, "meter"),
                    &resources,
                    Workgroups::Grid(1, 1),
                );
            },
        );
    }

    /// Asks for the reading of a frame at this exposure.
    pub(crate) fn send(&mut self, encoder: &mut wgpu::CommandEncoder, exposure: f32) {
        if self.meter.is_some() {
            self.readbacks
                .send(encoder, &[&self.reading], exposure.log2());
        }
    }
}
