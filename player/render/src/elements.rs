//! All that is not solid, in its order within the frame: the sky, clouds, the air, the sea, the weather and particles.

use cookhouse_formats::scene::{Light, LightKind, Scope, Transform};
use cookhouse_formats::settings::{Antialiasing, CloudMode, PlayerSettings, SkyModel};
use cookhouse_world::{Daylight, Outdoors, Sea, World};
use glam::{DVec3, Vec2, Vec3};

use crate::air::Air;
use crate::clouds::{self, CloudShade};
use crate::graph::{FrameGraph, Handle};
use crate::lighting::{ShadingInputs, WorldLight};
use crate::ocean::{Ocean, Waterline};
use crate::particles::{self, Emitter};
use crate::shadow::Shadows;
use crate::sky::Sky;
use crate::view::RenderView;
use crate::weather::Precipitation;
use crate::{Gpu, RenderError};

/// A flash of lightning gives this many times the light that is there, and at most this many lux.
const FLASH: [f32; 2] = [5.0, 2500.0];

/// The world as one frame finds it.
pub(crate) struct FrameConditions<'a> {
    pub(crate) world: &'a World,
    pub(crate) eye: DVec3,
    pub(crate) outdoors: Outdoors,
    /// At the eye, if there is a sky.
    pub(crate) daylight: Option<Daylight>,
    pub(crate) sea: Option<Sea>,
    pub(crate) waterline: Waterline,
    /// The light on the scene by an incident meter.
    pub(crate) metered_lux: f32,
    pub(crate) exposure: f32,
    /// The scene's pixels in one of the picture's.
    pub(crate) zoom: Vec2,
    /// Whether the frame is a sample of a still picture.
    pub(crate) is_still: bool,
}

impl FrameConditions<'_> {
    /// The time within the hour, for what moves in shaders.
    pub(crate) fn seconds(&self) -> f32 {
        self.world.time().rem_euclid(3600.0) as f32
    }

    pub(crate) fn flash_lux(&self) -> f32 {
        self.outdoors.flash.map_or(0.0, |(_, brightness)| {
            brightness * (FLASH[0] * self.metered_lux).min(FLASH[1])
        })
    }

    /// The sun or the moon, and the lightning for as long as a storm lasts.
    pub(crate) fn lights(&self) -> Vec<WorldLight> {
        let distant = |towards: Vec3, lux: Vec3, change: &dyn Fn(&mut Light)| {
            let mut light = Light::new(LightKind::Directional, 1.0);
            light.color = lux.into();
            change(&mut light);
            WorldLight::new((
                light,
                Transform::looking(DVec3::ZERO, -towards.as_dvec3()).affine(),
            ))
        };
        let body = self.daylight.map(|own| {
            distant(own.to_light, own.direct, &|light| {
                light.radius = Some(own.radius)
            })
            .clouded()
        });
        let flash =
            (self.outdoors.weather.lightning > 0.0 || self.outdoors.flash.is_some()).then(|| {
                let offset = self
                    .outdoors
                    .flash
                    .map_or(Vec2::ZERO, |(strike, _)| strike.offset);
                // The clouds around the bolt give most of its light.
                let towards = Vec3::new(offset.x, 0.6 * offset.length() + 1.0, offset.y);
                let lux = Vec3::new(0.85, 0.88, 1.3) * self.flash_lux();
                distant(towards, lux, &|light| {
                    (light.scope, light.shadows) = (Scope::Exterior, Some(false))
                })
            });
        body.into_iter().chain(flash).collect()
    }
}

pub(crate) struct EnvironmentEffects {
    /// Present while the settings ask for one.
    sky: Option<Sky>,
    shade: wgpu::Buffer,
    /// Whether clouds may stand between the eye and a surface.
    is_veiled: bool,
    air: Air,
    /// Present while the scene and the settings ask for one.
    pub(crate) ocean: Option<Ocean>,
    precipitation: Precipitation,
    emitters: Vec<Emitter>,
}

impl EnvironmentEffects {
    pub(crate) fn new(gpu: &Gpu, world: &World) -> Result<Self, RenderError> {
        Ok(Self {
            sky: None,
            shade: gpu.uniform("cloud shade", &CloudShade::default()),
            is_veiled: false,
            air: Air::new(gpu, world)?,
            ocean: None,
            precipitation: Precipitation::new(gpu),
            emitters: world
                .particles()
                .iter()
                .map(|own| Emitter::new(gpu, own))
                .collect::<Result<_, _>>()?,
        })
    }

    pub(crate) fn update(
        &mut self,
        gpu: &Gpu,
        (conditions, render_view): (&FrameConditions, &RenderView),
        shadows: &mut Shadows,
        settings: &PlayerSettings,
    ) -> Result<(), RenderError> {
        let last = self.sky.take();
        let weather = conditions.outdoors.weather;
        if let Some(daylight) = &conditions.daylight {
            self.sky = Some(Sky::update(last, gpu, (conditions, daylight), settings)?);
            gpu.write(&self.shade, 0, &[CloudShade::new(conditions, daylight)]);
        }
        self.is_veiled = settings.clouds.mode == CloudMode::Volume
            && weather.coverage > 0.0
            && conditions.world.bounds().max.y.max(conditions.eye.y) > weather.cloud_height.into();
        self.air.update(gpu, conditions, render_view, settings);
        self.ocean = Ocean::update(self.ocean.take(), gpu, (conditions, render_view), settings)?;
        for (own, source) in self.emitters.iter_mut().zip(conditions.world.particles()) {
            own.update(gpu, source, conditions);
        }
        self.precipitation
            .update(gpu, (conditions, render_view), shadows, settings)
    }

    /// Adds the passes that come before any surface is lit, and hands their results to `shading`.
    pub(crate) fn prepare<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        shading: &mut ShadingInputs<'a>,
        settings: &PlayerSettings,
    ) {
        shading
            .bindings
            .push(("cloud_shade", self.shade.as_entire_binding()));
        if let Some(sky) = &self.sky {
            sky.prepare(graph, shading.shared_buffers);
            // The first that is offered under a name is taken.
            shading.bindings.splice(..0, sky.environment());
            shading.switches.push("SKY");
            clouds::cast_shadows(graph, sky, shading, settings);
        }
        let has_aerial = settings.sky.model == SkyModel::Atmosphere && settings.sky.aerial > 0.0;
        self.air.fill(
            graph,
            shading,
            self.sky.as_ref().filter(|_| has_aerial).map(Sky::bindings),
        );
        for ocean in self.ocean.iter() {
            ocean.prepare(graph, shading);
        }
        self.precipitation.prepare(graph, shading);
        if self
            .emitters
            .iter()
            .any(|own| own.replays().next().is_some())
        {
            graph.pass(
                "particles move",
                &[shading.shared_buffers],
                &[shading.shared_buffers],
                |context, encoder| {
                    let mut pass = encoder.begin_compute_pass(&Default::default());
                    for own in self.emitters.iter() {
                        own.replay(context, &mut pass);
                    }
                },
            );
        }
    }

    /// Adds the passes that draw the sky where `depth` shows it, for `shading` to fill the background with.
    pub(crate) fn draw_sky<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        (view, depth): (&'a wgpu::Buffer, Handle),
        shading: &mut ShadingInputs<'a>,
        settings: &PlayerSettings,
    ) {
        if let Some(sky) = &self.sky {
            let clouds = clouds::draw(graph, sky, (shading, depth), settings);
            // A pixel whose middle is covered may have samples that are not.
            let depth = (settings.render.antialiasing != Antialiasing::Msaa).then_some(depth);
            shading.textures.push((
                "sky_picture",
                sky.draw(graph, view, (clouds, depth), shading.shared_buffers),
            ));
        }
    }

    /// Adds the pass that draws the clouds in front of the surfaces in `radiance`, if there can be any.
    pub(crate) fn veil<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        shading: &ShadingInputs<'a>,
        [depth, radiance]: [Handle; 2],
    ) {
        if let Some(sky) = self.sky.as_ref().filter(|_| self.is_veiled) {
            clouds::draw_in_front(graph, sky, shading, [depth, radiance]);
        }
    }

    /// Returns `radiance` with the particles over it. If it is TAA's history, `history` is its size.
    pub(crate) fn draw_particles<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        shading: &ShadingInputs<'a>,
        [depth, radiance]: [Handle; 2],
        history: Option<[u32; 2]>,
    ) -> Handle {
        let mut emitters: Vec<_> = self.emitters.iter().collect();
        emitters.sort_by(|a, b| b.distance.total_cmp(&a.distance));
        let mut passes = vec![
            (
                "particles",
                emitters.into_iter().map(Emitter::billboards).collect(),
            ),
            ("drops", self.precipitation.billboards()),
        ];
        passes.retain(|pass| !pass.1.is_empty());
        let target = history
            .filter(|_| !passes.is_empty())
            .map_or(radiance, |size| particles::copy(graph, radiance, size));
        for pass in passes {
            particles::draw(graph, pass, shading, [depth, target]);
        }
        target
    }
}
