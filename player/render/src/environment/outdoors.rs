//! Runs the sky, the clouds, the air, the sea, the weather and the particles, in their order within
//! the frame.

use std::collections::BTreeMap;

use cookhouse_settings::{Antialiasing, CloudMode, PlayerSettings, SkyModel};
use cookhouse_shaders::{Switch, copy_depth, particle_draw, resample, shared};
use cookhouse_world::NodeId;
use glam::UVec2;

use crate::device::fullscreen::FullscreenPass;
use crate::device::gpu::{DEPTH_FORMAT, Gpu, RADIANCE_FORMAT, TargetShape};
use crate::device::graph::{FrameGraph, TextureHandle, named_texture};
use crate::device::mips::resample_pass;
use crate::environment::air::Air;
use crate::environment::billboards::add_billboard_pass;
use crate::environment::ocean::Ocean;
use crate::environment::particles::Emitter;
use crate::environment::sky::{CloudShadow, SkyRenderer};
use crate::environment::weather::WeatherRenderer;
use crate::error::RenderError;
use crate::lighting::forward::ForwardRenderer;
use crate::lighting::shadow::Shadows;
use crate::lighting::transparency::LayerCounter;
use crate::scene::conditions::FrameConditions;
use crate::scene::gbuffer_layout::GBuffer;
use crate::scene::shading::ShadingInputs;
use crate::scene::view::RenderView;

pub(crate) struct EnvironmentEffects {
    /// The sky is `None` unless the settings enable it.
    sky: Option<SkyRenderer>,
    cloud_shade: wgpu::Buffer,
    /// Whether clouds may lie between the eye and a surface.
    has_clouds_in_front: bool,
    air: Air,
    /// The ocean is `None` unless the scene and the settings ask for a sea.
    ocean: Option<Ocean>,
    precipitation: WeatherRenderer,
    /// The key is the node and the serial number of the particle system.
    emitters: BTreeMap<(NodeId, u64), Emitter>,
}

impl EnvironmentEffects {
    pub(crate) fn new(gpu: &Gpu) -> Result<Self, RenderError> {
        Ok(Self {
            sky: None,
            cloud_shade: gpu.uniform("cloud shade", &CloudShadow::default()),
            has_clouds_in_front: false,
            air: Air::new(gpu)?,
            ocean: None,
            precipitation: WeatherRenderer::new(gpu),
            emitters: BTreeMap::new(),
        })
    }

    pub(crate) fn update(
        &mut self,
        gpu: &Gpu,
        conditions: &FrameConditions,
        render_view: &RenderView,
        shadows: &mut Shadows,
        settings: &PlayerSettings,
    ) -> Result<(), RenderError> {
        let last_sky = self.sky.take();
        if let Some(daylight) = &conditions.daylight {
            self.sky = Some(SkyRenderer::update(
                last_sky, gpu, conditions, daylight, settings,
            )?);
            gpu.write(
                &self.cloud_shade,
                0,
                &[CloudShadow::new(conditions, daylight)],
            );
        }
        let weather = conditions.outdoors.weather;
        self.has_clouds_in_front = settings.clouds.mode == CloudMode::Volume
            && weather.coverage > 0.0
            && conditions.world.bounds().max.y.max(conditions.eye.y) > weather.cloud_height.into();

        self.air.update(gpu, conditions, render_view, settings)?;
        self.ocean = Ocean::update(self.ocean.take(), gpu, conditions, render_view, settings)?;
        let mut last_emitters = std::mem::take(&mut self.emitters);
        for particles in conditions.world.particles() {
            let key = (particles.node, particles.serial);
            let mut emitter = match last_emitters.remove(&key) {
                Some(emitter) => emitter,
                None => Emitter::new(gpu, particles)?,
            };
            emitter.update(gpu, particles, conditions);
            self.emitters.insert(key, emitter);
        }
        self.precipitation
            .update(gpu, conditions, render_view, shadows, settings)
    }

    /// Adds the passes that run before any surface is lit, and hands their results to `shading`.
    pub(crate) fn add_early_passes<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        shading: &mut ShadingInputs<'a>,
        settings: &PlayerSettings,
    ) {
        shading.bind_buffer(shared::Buffer::CloudShade, &self.cloud_shade);
        let mut atmosphere = None;
        if let Some(sky) = &self.sky {
            sky.add_table_passes(graph);
            // These bindings go first, so that they override the scene's environment bindings,
            // which have the same names.
            shading.bindings.splice(..0, sky.environment());
            shading.switches.insert(Switch::Sky);
            sky.add_cloud_shadow_pass(graph, shading, settings);
            if settings.sky.model == SkyModel::Atmosphere && settings.sky.aerial > 0.0 {
                atmosphere = Some(sky.bindings());
            }
        }
        self.air.add_passes(graph, shading, atmosphere);
        if let Some(ocean) = &self.ocean {
            ocean.add_wave_passes(graph, shading);
        }
        self.precipitation.add_passes(graph, shading);
        if self.emitters.values().any(Emitter::has_pending_steps) {
            let inputs: Vec<_> = self.emitters.values().map(Emitter::bindings).collect();
            let particles: Vec<_> = self
                .emitters
                .values()
                .map(|emitter| emitter.import_particles(graph))
                .collect();
            graph
                .pass("particles move")
                .reads(inputs)
                .modifies(particles)
                .record(|context, encoder| {
                    let mut pass = encoder.begin_compute_pass(&Default::default());
                    for emitter in self.emitters.values() {
                        emitter.replay(context, &mut pass);
                    }
                });
        }
    }

    /// Adds the passes that draw the sky where `depth` shows the background, and binds the
    /// resulting texture in `shading`.
    pub(crate) fn add_background_passes<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        view: &'a wgpu::Buffer,
        depth: TextureHandle,
        shading: &mut ShadingInputs<'a>,
        settings: &PlayerSettings,
    ) {
        let Some(sky) = &self.sky else {
            return;
        };
        let clouds = sky.add_cloud_pass(graph, shading, depth, settings);
        // With MSAA, a pixel whose middle is covered may have samples that are not.
        let mask = (settings.render.antialiasing != Antialiasing::Msaa).then_some(depth);
        let picture = sky.add_background_pass(graph, view, clouds, mask);
        shading
            .textures
            .push(named_texture(shared::Texture::SkyPicture, picture));
    }

    /// Adds the passes that draw the sea over what `forward` has drawn, if there is a sea.
    pub(crate) fn add_sea_passes<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        forward: &mut ForwardRenderer<'a>,
        layer_counter: Option<&'a LayerCounter>,
        gbuffer: GBuffer,
        settings: &PlayerSettings,
    ) {
        let Some(ocean) = &self.ocean else {
            return;
        };
        if !self.emitters.is_empty() {
            // Particles show through the sea, which is about to overwrite the depth behind it.
            let solid_depth = graph.texture("solid depth", DEPTH_FORMAT);
            FullscreenPass::new(copy_depth::key())
                .texture(shared::Texture::GbufferDepth, gbuffer.depth)
                .add(graph, "solid depth", &[solid_depth]);
            let texture = named_texture(particle_draw::Texture::SolidDepth, solid_depth);
            forward.shading.textures.push(texture);
        }
        ocean.add_surface_passes(graph, forward, layer_counter, gbuffer, settings);
    }

    /// Adds the pass that draws the clouds in front of the surfaces in `radiance`, if there can be
    /// any.
    pub(crate) fn add_front_cloud_pass<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        shading: &ShadingInputs<'a>,
        depth: TextureHandle,
        radiance: TextureHandle,
    ) {
        if self.has_clouds_in_front
            && let Some(sky) = &self.sky
        {
            sky.add_front_cloud_pass(graph, shading, depth, radiance);
        }
    }

    /// Returns `radiance` with the particles and the drops over it. If `radiance` is TAA's history,
    /// `history_size` is its size, and they are drawn over a copy so that they stay out of the
    /// history.
    pub(crate) fn add_particle_passes<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        shading: &ShadingInputs<'a>,
        depth: TextureHandle,
        radiance: TextureHandle,
        history_size: Option<[u32; 2]>,
    ) -> TextureHandle {
        let mut far_to_near: Vec<_> = self.emitters.values().collect();
        far_to_near.sort_by(|a, b| b.distance.total_cmp(&a.distance));
        let particles: Vec<_> = far_to_near.into_iter().map(Emitter::billboards).collect();
        let drops = self.precipitation.billboards();
        if particles.is_empty() && drops.is_empty() {
            return radiance;
        }
        let mut target = radiance;
        if let Some(size) = history_size {
            target =
                graph.texture_with_shape("with particles", TargetShape::new(RADIANCE_FORMAT, size));
            resample_pass(UVec2::from(size).as_vec2())
                .texture(resample::Texture::Source, radiance)
                .add(graph, "particle copy", &[target]);
        }
        let shading = &mut shading.clone();
        if self.ocean.is_some() {
            // Particles may be under water even if no surface is.
            shading.switches.insert(Switch::Sea);
        }
        add_billboard_pass(graph, "particles", particles, shading, depth, target);
        add_billboard_pass(graph, "drops", drops, shading, depth, target);
        target
    }
}
