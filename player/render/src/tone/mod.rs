//! From exposed light to the picture: metering, the tone curve, the grade, and outlines.

use cookhouse_formats::scene::Grade;
use cookhouse_formats::settings::{ExposureSettings, Metering, ToneCurve, ToneSettings};
use cookhouse_shaders::{HISTOGRAM, OUTLINE, TONE};
use glam::Vec3;

use crate::gbuffer::GBuffer;
use crate::gpu::Bindable;
use crate::graph::{Graph, Handle, Workgroups};
use crate::screen::{ScreenPass, switches};
use crate::{Gpu, RenderError};

const MIDDLE_GREY: f32 = 0.18;

shared_struct! {
    struct Meter in HISTOGRAM as meter_matches_its_shader {
        reach: f32,
        low: f32,
        high: f32,
        grey: f32,
        pace: f32,
    }
}

/// The factor by which the histogram corrects the exposure. It stays on the GPU.
#[derive(Clone, Copy)]
pub(crate) struct Adaptation<'a> {
    buffer: &'a wgpu::Buffer,
    pub(crate) handle: Handle,
}

impl<'a> Adaptation<'a> {
    pub(crate) fn binding(&self) -> Bindable<'a> {
        ("adaptation", self.buffer.as_entire_binding())
    }
}

pub(crate) struct Eye {
    adaptation: wgpu::Buffer,
    /// When the last frame was metered.
    time: Option<f64>,
    meter: Option<Meter>,
}

impl Eye {
    pub(crate) fn new(gpu: &Gpu) -> Result<Self, RenderError> {
        Ok(Self { adaptation: gpu.table("adaptation", &[1f32])?, time: None, meter: None })
    }

    /// In a `still` frame it has had all the time that it needs.
    pub(crate) fn update(&mut self, gpu: &Gpu, time: f64, still: bool, settings: &ExposureSettings) {
        let reach = match settings.metering {
            Metering::Uniform => Some(1e6),
            Metering::Center => Some(0.6),
            Metering::Spot => Some(0.08),
            _ => None,
        };
        let reach = reach.filter(|_| settings.ev100.is_none());
        let before =
            std::mem::replace(&mut self.time, reach.map(|_| time)).filter(|_| !still && settings.half_life > 0.0);
        self.meter = reach.map(|reach| Meter {
            reach,
            low: settings.dark_tail / 100.0,
            high: 1.0 - settings.bright_tail / 100.0,
            grey: MIDDLE_GREY * settings.compensation.exp2(),
            pace: before.map_or(1.0, |before| 1.0 - (-(time - before).abs() as f32 / settings.half_life).exp2()),
        });
        if self.meter.is_none() {
            gpu.write(&self.adaptation, 0, &[1f32]);
        }
    }

    pub(crate) fn meter<'a>(&'a self, graph: &mut Graph<'a>, radiance: Handle) -> Adaptation<'a> {
        let adaptation = Adaptation { buffer: &self.adaptation, handle: graph.external() };
        if let Some(meter) = self.meter {
            graph.pass("histogram", &[radiance], &[adaptation.handle], move |context, encoder| {
                let parameters = context.parameters(bytemuck::bytes_of(&meter));
                let offered = [
                    ("parameters", parameters.as_entire_binding()),
                    context.bindable(("radiance", radiance)),
                    adaptation.binding(),
                ];
                let mut pass = encoder.begin_compute_pass(&Default::default());
                context.dispatch(&mut pass, (HISTOGRAM, "meter"), &offered, Workgroups::Grid(1, 1));
            });
        }
        adaptation
    }
}

shared_struct! {
    struct Tone in TONE as tone_matches_its_shader {
        grade_scale: Vec3,
        bloom: f32,
        grade_offset: Vec3,
        grade: f32,
        grade_side: u32,
        _end: [u32; 3],
    }
}

/// The tone curve, and the scene's grade after it.
pub(crate) struct Print {
    grade_table: wgpu::Buffer,
    grade: Option<Tone>,
}

impl Print {
    pub(crate) fn new(gpu: &Gpu, grade: Option<&Grade>) -> Result<Self, RenderError> {
        let colors: Vec<_> = grade.iter().flat_map(|grade| &grade.colors).map(|color| color.extend(0.0)).collect();
        let grade = grade.map(|&Grade { side, domain: [least, most], .. }| {
            let grade_scale = (side - 1) as f32 / (most - least);
            Tone { grade_scale, grade_offset: -least * grade_scale, grade_side: side, ..Tone::default() }
        });
        Ok(Self { grade_table: gpu.table("colours in the grade", &colors)?, grade })
    }

    pub(crate) fn map<'a>(
        &'a self,
        graph: &mut Graph<'a>,
        (radiance, bloom): (Handle, Option<(Handle, f32)>),
        adaptation: Adaptation<'a>,
        target: Handle,
        settings: &ToneSettings,
    ) {
        let on = switches([
            ("NEUTRAL", settings.curve == ToneCurve::Neutral),
            ("ACES", settings.curve == ToneCurve::Aces),
            ("AGX", settings.curve == ToneCurve::Agx),
            ("BLOOM", bloom.is_some()),
            ("GRADE", self.grade.is_some()),
        ]);
        let parameters =
            Tone { bloom: bloom.map_or(0.0, |own| own.1), grade: settings.grade, ..self.grade.unwrap_or_default() };
        let pass = ScreenPass::new(TONE, on).parameters(parameters).after(adaptation.handle);
        let pass = pass.bindings([adaptation.binding(), ("grade_table", self.grade_table.as_entire_binding())]);
        pass.textures([("radiance", radiance)]).textures(bloom.map(|own| ("bloom", own.0))).add(
            graph,
            "tone",
            &[target],
        );
    }
}

/// `notes` are TAA's, which have a mask without jitter.
pub(crate) fn outline(graph: &mut Graph, gbuffer: GBuffer, notes: Option<Handle>, (target, size): (Handle, [u32; 2])) {
    let pass =
        ScreenPass::new(OUTLINE, switches([("SMOOTHED", notes.is_some())])).parameters(size.map(|side| side as f32));
    let pass = pass.textures(gbuffer.textures()).textures(notes.map(|notes| ("history_notes", notes)));
    pass.blending(wgpu::BlendState::ALPHA_BLENDING).add(graph, "outline", &[target]);
}
