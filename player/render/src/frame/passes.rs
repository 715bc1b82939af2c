//! The frame from top to bottom. Passes run in the order in which they are added here, and the
//! frame graph drops those that no output depends on.

use cookhouse_settings::{PlayerSettings, RenderPath};

use super::input::Frame;
use crate::device::gpu::{Gpu, RADIANCE_FORMAT};
use crate::device::graph::{FrameGraph, TextureHandle};
use crate::effects::{Effect, ImageInputs, image_chain};
use crate::environment::outdoors::EnvironmentEffects;
use crate::error::RenderError;
use crate::geometry::clusters::{DrawContext, Geometry};
use crate::geometry::gbuffer;
use crate::lighting::clustered::{Lighting, add_deferred_pass};
use crate::lighting::forward::ForwardRenderer;
use crate::lighting::reflections::ReflectionProbes;
use crate::lighting::screen_space::ScreenSpaceTracer;
use crate::lighting::transparency::LayerCounter;
use crate::lighting::{ao, forward, transparency};
use crate::post::antialias::Resolved;
use crate::post::debug::{LineBuffer, add_line_pass};
use crate::post::interface::Interface;
use crate::post::tone::{AutoExposure, ToneMapper, add_outline_pass};
use crate::post::{antialias, debug};
use crate::scene::gbuffer_layout::GBuffer;
use crate::scene::history::TemporalHistory;
use crate::scene::material::Materials;
use crate::scene::shading::ShadingInputs;

/// The parts of the renderer that passes borrow while one frame's graph exists.
pub(super) struct PassBuilder<'a> {
    pub(super) frame: &'a Frame<'a>,
    pub(super) settings: &'a PlayerSettings,
    pub(super) gpu: &'a Gpu,
    pub(super) view: &'a wgpu::Buffer,
    pub(super) geometry: &'a Geometry,
    pub(super) materials: &'a Materials,
    pub(super) lighting: &'a Lighting,
    pub(super) environment: &'a EnvironmentEffects,
    pub(super) effects: &'a [Box<dyn Effect>],
    pub(super) reflections: Option<&'a ReflectionProbes>,
    /// This is `None` for a reflection probe's face.
    pub(super) layer_counter: Option<&'a LayerCounter>,
    pub(super) history: TemporalHistory,
    pub(super) auto_exposure: &'a AutoExposure,
    pub(super) tone_mapper: &'a ToneMapper,
    pub(super) interface: &'a Interface,
}

/// The lit scene, before post-processing.
pub(super) struct LitScene<'a> {
    pub(super) radiance: TextureHandle,
    pub(super) gbuffer: GBuffer,
    /// The opaque picture, if the next frame's screen-space rays need it.
    pub(super) last_light: Option<TextureHandle>,
    half_size_glow: TextureHandle,
    draws: DrawContext<'a>,
    shading: ShadingInputs<'a>,
}

impl<'a> PassBuilder<'a> {
    /// Adds the passes that run before the camera draws anything, and returns what shading reads.
    fn add_early_passes(&self, graph: &mut FrameGraph<'a>) -> ShadingInputs<'a> {
        if let Some(terrain) = &self.geometry.terrain {
            terrain.add_page_pass(graph);
        }
        self.geometry.skinning.add_pass(graph);
        self.lighting
            .shadows
            .add_pass(graph, self.geometry, self.materials);

        let mut shading = self
            .lighting
            .add_passes(graph, self.gpu, self.view, self.settings);
        self.environment
            .add_early_passes(graph, &mut shading, self.settings);
        for effect in self.effects {
            effect.add_passes(graph, &mut shading, self.materials);
        }
        if let Some(probes) = self.reflections {
            probes.bind(&mut shading);
        }
        shading
    }

    /// Adds the passes that draw and light the scene. A reflection probe's face ends with these.
    pub(super) fn add_scene_passes(&self, graph: &mut FrameGraph<'a>) -> LitScene<'a> {
        let &Self {
            settings,
            view,
            geometry,
            environment,
            ..
        } = self;
        let world = self.frame.world;
        let mut shading = self.add_early_passes(graph);

        let draws = DrawContext::new(geometry, self.materials, &geometry.camera_selection, view);
        let gbuffer = gbuffer::add_passes(graph, &draws, &shading, settings);

        let half = ao::downsample_gbuffer(graph, gbuffer);
        ao::add_passes(graph, view, gbuffer, half, &mut shading, world, settings);
        let tracer = ScreenSpaceTracer {
            view,
            gbuffer,
            history: self.history,
        };
        let last_light = tracer.add_passes(graph, &mut shading, world, settings);
        environment.add_background_passes(graph, view, gbuffer.depth, &mut shading, settings);

        let opaque = graph.texture("radiance", RADIANCE_FORMAT);
        if settings.render.path == RenderPath::Deferred {
            add_deferred_pass(graph, &shading, gbuffer, opaque);
        }
        let mut renderer = ForwardRenderer::new(draws.clone(), shading, opaque, gbuffer.depth);
        forward::add_opaque_passes(graph, &mut renderer, &settings.render);
        if let Some(last_light) = last_light {
            tracer.save_light(graph, opaque, last_light);
        }
        environment.add_sea_passes(graph, &mut renderer, self.layer_counter, gbuffer, settings);

        let shading = renderer.shading.clone();
        let radiance = renderer.radiance;
        transparency::add_passes(graph, renderer, self.layer_counter, gbuffer, settings);
        environment.add_front_cloud_pass(graph, &shading, gbuffer.depth, radiance);
        LitScene {
            radiance,
            gbuffer,
            last_light,
            half_size_glow: half.glow,
            draws,
            shading,
        }
    }

    /// Adds the passes that turn the scene's radiance into `picture`. Returns the radiance that is
    /// tone-mapped.
    pub(super) fn add_post_passes(
        &self,
        graph: &mut FrameGraph<'a>,
        scene: &LitScene<'a>,
        picture: TextureHandle,
    ) -> TextureHandle {
        let &Self { settings, view, .. } = self;
        let gbuffer = scene.gbuffer;
        let size = self.frame.size();

        let Resolved {
            mut radiance,
            taa_metadata,
        } = antialias::resolve(
            graph,
            view,
            scene.radiance,
            gbuffer,
            size,
            &self.history,
            &settings.render,
        );
        let history_size = taa_metadata.is_some().then_some(size);
        radiance = self.environment.add_particle_passes(
            graph,
            &scene.shading,
            gbuffer.depth,
            radiance,
            history_size,
        );

        let inputs = ImageInputs {
            settings,
            view,
            projection: self.frame.viewpoint.camera.projection,
            gbuffer,
            half_emission: scene.half_size_glow,
            size,
        };
        radiance = image_chain::add_filters(graph, self.effects, inputs, radiance);
        self.auto_exposure
            .add_histogram_pass(graph, radiance, gbuffer);
        let glare = image_chain::add_glare(graph, self.effects, inputs, radiance);
        antialias::with_fxaa(graph, picture, size, &settings.render, |graph, target| {
            self.tone_mapper
                .add_pass(graph, radiance, glare, target, &settings.tone);
            if self.geometry.has_outlines() {
                add_outline_pass(graph, gbuffer, taa_metadata, target, size);
            }
        });
        radiance
    }

    /// Adds the passes that draw debug views, lines and the interface over the finished picture.
    pub(super) fn add_overlay_passes(
        &self,
        graph: &mut FrameGraph<'a>,
        scene: &LitScene<'a>,
        picture: TextureHandle,
    ) -> Result<(), RenderError> {
        let world = self.frame.world;
        debug::add_passes(
            graph,
            scene.draws.clone(),
            scene.gbuffer,
            picture,
            self.settings,
        );
        let bones = if self.settings.debug.skeleton {
            world.skeleton_lines()
        } else {
            Vec::new()
        };
        let eye = self.frame.viewpoint.position;
        if let Some(lines) = LineBuffer::upload(self.gpu, &world.lines, &bones, eye)? {
            add_line_pass(graph, self.view, lines, scene.gbuffer.depth, picture);
        }
        self.interface
            .add_pass(graph, self.view, scene.gbuffer, picture);
        Ok(())
    }
}
