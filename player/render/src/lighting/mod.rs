//! The scene's lights, interiors and environment, for both paths; and deferred lighting.

mod environment;
pub(crate) mod exposure;
mod grid;
mod ground;
mod interiors;
mod lights;

pub(crate) use environment::Environment;
pub(crate) use grid::Sphere;
pub(crate) use interiors::Room;
pub(crate) use lights::{Light, WorldLight};

use std::f32::consts::PI;

use cookhouse_formats::pack::Pack;
use cookhouse_formats::scene::{Profile, Scope};
use cookhouse_formats::settings::PlayerSettings;
use cookhouse_shaders::LIGHTING;
use cookhouse_world::{Daylight, Particles, World};
use glam::{DAffine3, DVec3};

use crate::elements::FrameConditions;
use crate::gbuffer::GBuffer;
use crate::gpu::Bindable;
use crate::graph::{FrameGraph, Handle, PassContext};
use crate::screen::{FullscreenPass, switches};
use crate::shadow::{Shadows, casts};
use crate::view::RenderView;
use crate::{Gpu, RenderError};
use environment::EnvironmentLight;
use grid::Froxels;
use ground::Ground;
use interiors::Interiors;

// The bake crate makes these, and its tests fail when they are out of date.
const SKIN_TABLE: &[u8] = include_bytes!("../../tables/skin.texture");
const LTC_TABLE: &[u8] = include_bytes!("../../tables/ltc.texture");

/// The sun or the moon, and lightning.
const SKY_LIGHTS: usize = 2;

/// Exposed radiance, with coverage in alpha.
pub(crate) const RADIANCE_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;

/// What a shader that lights surfaces needs.
#[derive(Clone)]
pub(crate) struct ShadingInputs<'a> {
    pub(crate) gpu: &'a Gpu,
    pub(crate) switches: Vec<&'static str>,
    pub(crate) bindings: Vec<Bindable<'a>>,
    pub(crate) textures: Vec<(&'static str, Handle)>,
    /// Stands for the grid, the shadow maps and the sky's tables.
    pub(crate) shared_buffers: Handle,
}

pub(crate) struct Lighting {
    pub(crate) shadows: Shadows,
    environment: EnvironmentLight,
    lights: wgpu::Buffer,
    /// The switches that the scene's lights need.
    kinds: Vec<&'static str>,
    /// Whether there are any in this frame, or soon may be.
    has_lights: bool,
    profiles: wgpu::Buffer,
    profile_places: Vec<[u32; 2]>,
    ltc_table: wgpu::TextureView,
    skin_table: wgpu::TextureView,
    interiors: Interiors,
    froxels: Froxels,
    ground: wgpu::Buffer,
}

impl Lighting {
    pub(crate) fn load(gpu: &Gpu, pack: &Pack, world: &World) -> Result<Self, RenderError> {
        let carried: usize = world.particles().iter().map(Particles::most_lights).sum();
        let lights = world.lights().count() + carried + SKY_LIGHTS;
        let interiors = Interiors::new(gpu, world)?;
        let mut profiles = Vec::<f32>::new();
        let mut profile_places = Vec::new();
        for Profile { shares } in &world.scene().profiles {
            profile_places
                .push([profiles.len(), shares.len() / Profile::ANGLES].map(|number| number as u32));
            profiles.extend(shares);
        }
        let boxes = &world.scene().boxes;
        let has_rectangles = world
            .lights()
            .any(|light| WorldLight::new(light).area().is_some());
        Ok(Self {
            shadows: Shadows::new(gpu, world)?,
            environment: EnvironmentLight::load(gpu, pack)?,
            lights: gpu.array::<lights::Light>("lights", lights, wgpu::BufferUsages::empty())?,
            kinds: switches([
                ("RECTANGLES", has_rectangles),
                ("PROFILES", !profiles.is_empty()),
            ]),
            profiles: gpu.table("values in profiles", &profiles)?,
            has_lights: false,
            profile_places,
            ltc_table: gpu.upload_built_in(LTC_TABLE),
            skin_table: gpu.upload_built_in(SKIN_TABLE),
            froxels: Froxels::new(
                gpu,
                [
                    lights,
                    interiors.boxes.len(),
                    boxes.reflections.len(),
                    boxes.decals.len(),
                ],
            )?,
            interiors,
            ground: gpu.uniform("ground", &Ground::default()),
        })
    }

    /// Places the lights that reach into this frame's view, and their shadow maps. The froxels also mark
    /// the reflection probes and the decals that lie in these spheres.
    pub(crate) fn update(
        &mut self,
        gpu: &Gpu,
        conditions: &FrameConditions,
        render_view: &RenderView,
        [probes, decals]: [&[Sphere]; 2],
        settings: &PlayerSettings,
    ) -> Result<(), RenderError> {
        let world = conditions.world;
        let mut lights = conditions.lights();
        lights.extend(world.lights().map(WorldLight::new));
        self.has_lights =
            !lights.is_empty() || world.particles().iter().any(|own| own.most_lights() > 0);
        self.shadows.make_room(gpu, &lights, &settings.shadow)?;
        let rooms = self.interiors.update(gpu, world, render_view);
        for (mut light, position) in world.particles().iter().flat_map(Particles::lights) {
            light.scope = self
                .interiors
                .building_at(position)
                .map_or(Scope::Exterior, |_| Scope::Interior);
            lights.push(WorldLight::new((
                light,
                DAffine3::from_translation(position),
            )));
        }
        lights.retain(|light| light.sphere().is_in(render_view));
        let maps = self
            .shadows
            .place(gpu, world, render_view, &lights, settings);
        let rows = lights.iter().zip(maps).map(|(light, maps)| {
            light.row(
                render_view.viewpoint.position,
                &self.interiors,
                maps,
                &self.profile_places,
            )
        });
        gpu.write(&self.lights, 0, &rows.collect::<Vec<_>>());
        gpu.write(
            &self.ground,
            0,
            &[Ground::new(
                world,
                render_view.viewpoint.position,
                &settings.ground,
            )],
        );
        self.froxels.update(
            gpu,
            render_view,
            [
                &lights.iter().map(WorldLight::sphere).collect::<Vec<_>>(),
                &rooms,
                probes,
                decals,
            ],
        );
        Ok(())
    }

    /// The rows of some lights, in view or not. Each that casts shadows counts as having one map.
    pub(crate) fn rows_of(
        &self,
        lights: &[WorldLight],
        eye: DVec3,
        settings: &PlayerSettings,
    ) -> Vec<Light> {
        let maps = |light| 0..u32::from(settings.shadow.enabled && casts(light));
        lights
            .iter()
            .map(|light| light.row(eye, &self.interiors, maps(light), &self.profile_places))
            .collect()
    }

    /// Those of the interiors, likewise.
    pub(crate) fn rooms(&self, eye: DVec3, is_wanted: impl Fn(Sphere) -> bool) -> Vec<Room> {
        let boxes = self
            .interiors
            .boxes
            .iter()
            .filter(|own| own.0.is_finite() && is_wanted(Sphere::around(own.0.inverse(), 0.0)));
        boxes.map(|&own| Room::new(own, eye)).collect()
    }

    /// The light on the scene in lux, under its environment or else this sky.
    pub(crate) fn meter(&self, world: &World, sky: Option<&Daylight>) -> f32 {
        exposure::meter(
            world,
            sky.map_or(self.environment.mean_nits, |sky| sky.metered() / PI),
            sky.is_some(),
        )
    }

    /// Adds the pass that fills the grid, which counts as writing `shared_buffers`.
    pub(crate) fn prepare<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        (gpu, view): (&'a Gpu, &'a wgpu::Buffer),
        shared_buffers: Handle,
        settings: &PlayerSettings,
    ) -> ShadingInputs<'a> {
        self.froxels.fill(graph, view, shared_buffers);
        let mut bindings = vec![
            ("view", view.as_entire_binding()),
            ("lights", self.lights.as_entire_binding()),
        ];
        bindings.extend(
            self.environment
                .bindings()
                .into_iter()
                .chain(self.shadows.bindings()),
        );
        bindings.extend(
            self.froxels
                .bindings()
                .into_iter()
                .chain(self.interiors.bindings()),
        );
        bindings.push(("ground", self.ground.as_entire_binding()));
        bindings.push(("profiles", self.profiles.as_entire_binding()));
        bindings.push((
            "ltc_table",
            wgpu::BindingResource::TextureView(&self.ltc_table),
        ));
        bindings.push((
            "skin_table",
            wgpu::BindingResource::TextureView(&self.skin_table),
        ));
        let switches = switches([
            ("LIGHTS", self.has_lights),
            (
                "GROUND",
                settings.ground.dome_radius > 0.0 || settings.ground.catch_shadows,
            ),
            ("INTERIORS", !self.interiors.boxes.is_empty()),
        ]);
        let switches = [
            &self.kinds[..],
            &switches,
            &self.shadows.switches(&settings.shadow),
        ]
        .concat();
        ShadingInputs {
            gpu,
            switches,
            bindings,
            textures: Vec::new(),
            shared_buffers,
        }
    }
}

impl<'a> ShadingInputs<'a> {
    /// Switches on an effect that reads a texture.
    pub(crate) fn add(&mut self, switch: &'static str, texture: (&'static str, Handle)) {
        self.switches.push(switch);
        self.textures.push(texture);
    }

    /// What a pass that uses it depends on.
    pub(crate) fn reads(&self) -> Vec<Handle> {
        self.textures
            .iter()
            .map(|own| own.1)
            .chain([self.shared_buffers])
            .collect()
    }

    /// All that it binds, within such a pass.
    pub(crate) fn resources<'p>(&'p self, context: &'p PassContext) -> Vec<Bindable<'p>> {
        self.bindings
            .iter()
            .cloned()
            .chain(
                self.textures
                    .iter()
                    .map(|&texture| context.bindable(texture)),
            )
            .collect()
    }

    /// Adds the pass that lights the G-buffer and fills the background.
    pub(crate) fn shade(&self, graph: &mut FrameGraph<'a>, gbuffer: GBuffer, radiance: Handle) {
        let Self {
            switches,
            bindings,
            textures,
            shared_buffers,
            ..
        } = self.clone();
        let pass = FullscreenPass::new(LIGHTING, LIGHTING.own(&switches))
            .textures(gbuffer.textures())
            .textures(textures);
        pass.bindings(bindings)
            .after(shared_buffers)
            .add(graph, "lighting", &[radiance]);
    }
}
