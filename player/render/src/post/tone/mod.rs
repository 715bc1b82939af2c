//! From exposed light to the picture: metering, the tone curve, the grade, and outlines.

mod auto_exposure;
mod film;

pub(crate) use auto_exposure::AutoExposure;
pub(crate) use film::Film;

use cookhouse_formats::scene::ColorLut;
use cookhouse_settings::{ToneCurve, ToneSettings};
use cookhouse_shaders::{outline, shared, tone};
use glam::Vec3;

use crate::device::fullscreen::FullscreenPass;
use crate::device::gpu::Gpu;
use crate::device::graph::{FrameGraph, TextureHandle};
use crate::effects::Glare;
use crate::error::RenderError;
use crate::scene::gbuffer_layout::GBuffer;

shared_struct! {
    struct ToneMapping in tone as tone_mapping_matches_its_shader {
        grade_scale: Vec3,
        first_glare: f32,
        grade_offset: Vec3,
        grade: f32,
        grade_side: u32,
        purkinje_strength: f32,
        nits: f32,
        second_glare: f32,
    }
}

/// The tone curve, and after it the scene's grade, which is a colour lookup table.
pub(crate) struct ToneMapper {
    grade_table: wgpu::Buffer,
    grade: Option<ToneMapping>,
    /// How far night vision replaces colour vision in this frame, from 0 to 1.
    purkinje_strength: f32,
    /// The luminance in nits of an exposed value of 1.
    white_nits: f32,
    /// The uniform of the film effects, if this frame has any.
    film: Option<wgpu::Buffer>,
}

impl ToneMapper {
    pub(crate) fn new(gpu: &Gpu, grade: Option<&ColorLut>) -> Result<Self, RenderError> {
        let mut colors = Vec::new();
        let mut parameters = None;
        if let Some(grade) = grade {
            colors.extend(grade.colors.iter().map(|color| color.extend(0.0)));
            let [min, max] = grade.domain;
            let grade_scale = (grade.side - 1) as f32 / (max - min);
            parameters = Some(ToneMapping {
                grade_scale,
                grade_offset: -min * grade_scale,
                grade_side: grade.side,
                ..ToneMapping::default()
            });
        }
        Ok(Self {
            grade_table: gpu.table("colours in the grade", &colors)?,
            grade: parameters,
            purkinje_strength: 0.0,
            white_nits: 1.0,
            film: None,
        })
    }

    /// Sets the Purkinje shift, the change from colour vision to night vision, for an eye that is
    /// adapted to this many nits. Above 3 nits there is no shift.
    pub(crate) fn adapt(&mut self, strength: f32, nits: f32, exposure: f32) {
        // Dimness rises from 0 at 3 nits to 1 at 0.03 nits, and is then eased by a smoothstep.
        let dimness = ((3.0 / nits).log10() / 2.0).clamp(0.0, 1.0);
        self.purkinje_strength = strength * dimness * dimness * (3.0 - 2.0 * dimness);
        self.white_nits = exposure.recip();
    }

    pub(crate) fn set_film(&mut self, gpu: &Gpu, film: Option<Film>) {
        self.film = film.map(|film| {
            let buffer = self
                .film
                .take()
                .unwrap_or_else(|| gpu.uniform("film", &film));
            gpu.write(&buffer, 0, &[film]);
            buffer
        });
    }

    /// Adds the pass that tone-maps `radiance`, with the effects' glare added, into `target`.
    pub(crate) fn add_pass<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        radiance: TextureHandle,
        glare: [Option<Glare>; 2],
        target: TextureHandle,
        settings: &ToneSettings,
    ) {
        let [first_glare, second_glare] = glare;
        let key = tone::key()
            .with(tone::Switch::Neutral, settings.curve == ToneCurve::Neutral)
            .with(tone::Switch::Aces, settings.curve == ToneCurve::Aces)
            .with(tone::Switch::Agx, settings.curve == ToneCurve::Agx)
            .with(tone::Switch::FirstGlare, first_glare.is_some())
            .with(tone::Switch::SecondGlare, second_glare.is_some())
            .with(tone::Switch::CameraEffects, self.film.is_some())
            .with(tone::Switch::Grade, self.grade.is_some())
            .with(tone::Switch::Purkinje, self.purkinje_strength > 0.0);
        let parameters = ToneMapping {
            first_glare: first_glare.map_or(0.0, |glare| glare.intensity),
            second_glare: second_glare.map_or(0.0, |glare| glare.intensity),
            grade: settings.grade,
            purkinje_strength: self.purkinje_strength,
            nits: self.white_nits,
            ..self.grade.unwrap_or_default()
        };
        let mut pass = FullscreenPass::new(key)
            .parameters(parameters)
            .buffer(tone::Buffer::GradeTable, &self.grade_table)
            .texture(tone::Texture::Radiance, radiance);
        if let Some(film) = &self.film {
            pass = pass.buffer(shared::Buffer::Film, film);
        }
        if let Some(glare) = second_glare {
            pass = pass.texture(tone::Texture::SecondGlare, glare.texture);
        }
        if let Some(glare) = first_glare {
            pass = pass.texture(tone::Texture::FirstGlare, glare.texture);
        }
        pass.add(graph, "tone", &[target]);
    }
}

/// Adds the pass that draws the outlines of marked instances. With TAA, their mask is read from
/// TAA's metadata, where it does not jitter.
pub(crate) fn add_outline_pass(
    graph: &mut FrameGraph,
    gbuffer: GBuffer,
    taa_metadata: Option<TextureHandle>,
    target: TextureHandle,
    size: [u32; 2],
) {
    let key = outline::key().with(outline::Switch::Taa, taa_metadata.is_some());
    let mut pass = FullscreenPass::new(key)
        .parameters(size.map(|side| side as f32))
        .textures(gbuffer.textures())
        .blending(wgpu::BlendState::ALPHA_BLENDING);
    if let Some(metadata) = taa_metadata {
        pass = pass.texture(outline::Texture::HistoryMetadata, metadata);
    }
    pass.add(graph, "outline", &[target]);
}
