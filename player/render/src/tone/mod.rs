//! From exposed light to the picture: metering, the tone curve, the grade, and outlines.

mod eye;

pub(crate) use eye::AutoExposure;

use cookhouse_formats::scene::Grade;
use cookhouse_formats::settings::{ToneCurve, ToneSettings};
use cookhouse_shaders::{OUTLINE, TONE};
use glam::Vec3;

use crate::film::Film;
use crate::gbuffer::GBuffer;
use crate::graph::{FrameGraph, Handle};
use crate::screen::{FullscreenPass, switches};
use crate::{Gpu, RenderError};

shared_struct! {
    struct Tone in TONE as tone_matches_its_shader {
        grade_scale: Vec3,
        bloom: f32,
        grade_offset: Vec3,
        grade: f32,
        grade_side: u32,
        rods: f32,
        nits: f32,
        flare: f32,
    }
}

/// The tone curve, and the scene's grade after it.
pub(crate) struct ToneMapper {
    grade_table: wgpu::Buffer,
    grade: Option<Tone>,
    /// How far the rods may take over in this frame, and the nits that an exposed 1 stands for.
    dusk: (f32, f32),
    /// Present if this frame has a film.
    film: Option<wgpu::Buffer>,
}

impl ToneMapper {
    pub(crate) fn new(gpu: &Gpu, grade: Option<&Grade>) -> Result<Self, RenderError> {
        let colors: Vec<_> = grade
            .iter()
            .flat_map(|grade| &grade.colors)
            .map(|color| color.extend(0.0))
            .collect();
        let grade = grade.map(
            |&Grade {
                 side,
                 domain: [min, max],
                 ..
             }| {
                let grade_scale = (side - 1) as f32 / (max - min);
                Tone {
                    grade_scale,
                    grade_offset: -min * grade_scale,
                    grade_side: side,
                    ..Tone::default()
                }
            },
        );
        Ok(Self {
            grade_table: gpu.table("colours in the grade", &colors)?,
            grade,
            dusk: (0.0, 1.0),
            film: None,
        })
    }

    /// Sets the Purkinje shift for an eye that is adapted to this many nits. Above 3, the cones see everything.
    pub(crate) fn adapt(&mut self, strength: f32, nits: f32, exposure: f32) {
        let dim = ((3.0 / nits).log10() / 2.0).clamp(0.0, 1.0);
        self.dusk = (strength * dim * dim * (3.0 - 2.0 * dim), exposure.recip());
    }

    pub(crate) fn load_film(&mut self, gpu: &Gpu, film: Option<Film>) {
        self.film = film.map(|film| {
            let buffer = self
                .film
                .take()
                .unwrap_or_else(|| gpu.uniform("film", &film));
            gpu.write(&buffer, 0, &[film]);
            buffer
        });
    }

    /// The bloom and the flare each have the factor with which they are added.
    pub(crate) fn map<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        (radiance, [bloom, flare]): (Handle, [Option<(Handle, f32)>; 2]),
        target: Handle,
        settings: &ToneSettings,
    ) {
        let on = switches([
            ("NEUTRAL", settings.curve == ToneCurve::Neutral),
            ("ACES", settings.curve == ToneCurve::Aces),
            ("AGX", settings.curve == ToneCurve::Agx),
            ("BLOOM", bloom.is_some()),
            ("FLARE", flare.is_some()),
            ("FINISH", self.film.is_some()),
            ("GRADE", self.grade.is_some()),
            ("PURKINJE", self.dusk.0 > 0.0),
        ]);
        let parameters = Tone {
            bloom: bloom.map_or(0.0, |own| own.1),
            flare: flare.map_or(0.0, |own| own.1),
            grade: settings.grade,
            rods: self.dusk.0,
            nits: self.dusk.1,
            ..self.grade.unwrap_or_default()
        };
        let pass = FullscreenPass::new(TONE, on).parameters(parameters);
        let pass = pass.bindings([("grade_table", self.grade_table.as_entire_binding())]);
        let pass = pass.bindings(
            self.film
                .iter()
                .map(|film| ("film", film.as_entire_binding())),
        );
        pass.textures([("radiance", radiance)])
            .textures(flare.map(|own| ("flare", own.0)))
            .textures(bloom.map(|own| ("bloom", own.0)))
            .add(graph, "tone", &[target]);
    }
}

/// `notes` are TAA's, which have a mask without jitter.
pub(crate) fn outline(
    graph: &mut FrameGraph,
    gbuffer: GBuffer,
    notes: Option<Handle>,
    (target, size): (Handle, [u32; 2]),
) {
    let pass = FullscreenPass::new(OUTLINE, switches([("SMOOTHED", notes.is_some())]))
        .parameters(size.map(|side| side as f32));
    let pass = pass
        .textures(gbuffer.textures())
        .textures(notes.map(|notes| ("history_notes", notes)));
    pass.blending(wgpu::BlendState::ALPHA_BLENDING)
        .add(graph, "outline", &[target]);
}
