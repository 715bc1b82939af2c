//! Gathers the lights, shadows and environment that both render paths shade with, and runs deferred
//! lighting.

mod environment_light;
mod froxels;
mod ground;
mod meter;

pub(crate) use environment_light::Environment;
pub(crate) use froxels::FroxelEntries;
pub(crate) use meter::{exposure_for_lux, night_exposure_factor};

use std::f32::consts::PI;

use cookhouse_formats::pack::Pack;
use cookhouse_formats::scene::{IesProfile, LightScope};
use cookhouse_settings::PlayerSettings;
use cookhouse_shaders::{Switch, SwitchSet, lighting, shared};
use cookhouse_world::{Daylight, ParticleSystem, World};
use glam::{DAffine3, DVec3};

use crate::device::fullscreen::FullscreenPass;
use crate::device::gpu::{Gpu, bind_buffer, bind_view};
use crate::device::graph::{FrameGraph, TextureHandle};
use crate::error::RenderError;
use crate::lighting::lights::{Interiors, Light, Room, WorldLight};
use crate::lighting::shadow::Shadows;
use crate::scene::bounds::Sphere;
use crate::scene::conditions::FrameConditions;
use crate::scene::gbuffer_layout::GBuffer;
use crate::scene::shading::ShadingInputs;
use crate::scene::view::RenderView;
use environment_light::EnvironmentLight;
use froxels::Froxels;
use ground::Ground;
use meter::incident_lux;

// The bake crate generates these textures, and that crate's tests fail if the files are out of
// date.
const SKIN_TABLE: &[u8] = include_bytes!("../../../tables/skin.texture");
const LTC_TABLE: &[u8] = include_bytes!("../../../tables/ltc.texture");

pub(crate) struct Lighting {
    pub(crate) shadows: Shadows,
    environment: EnvironmentLight,
    lights: wgpu::Buffer,
    /// Whether the scene has had any area light. It stays set, so that no shader is compiled twice.
    has_area_lights: bool,
    /// Whether this frame has any lights, or particles that may soon carry some.
    has_lights: bool,
    /// The values of all IES profiles, concatenated.
    profiles: wgpu::Buffer,
    profile_ranges: Vec<[u32; 2]>,
    ltc_table: wgpu::TextureView,
    skin_table: wgpu::TextureView,
    interiors: Interiors,
    /// The world's revision of spawns that `interiors` were made for.
    spawns_revision: u64,
    froxels: Froxels,
    ground: wgpu::Buffer,
}

/// Returns the values of all IES profiles, and the offset and the number of half planes of each.
fn upload_profiles(gpu: &Gpu, world: &World) -> Result<(wgpu::Buffer, Vec<[u32; 2]>), RenderError> {
    let mut values = Vec::<f32>::new();
    let mut ranges = Vec::new();
    for IesProfile { shares } in &world.scene().profiles {
        let half_planes = shares.len() / IesProfile::ANGLES;
        ranges.push([values.len() as u32, half_planes as u32]);
        values.extend(shares);
    }
    Ok((gpu.table("values in profiles", &values)?, ranges))
}

impl Lighting {
    pub(crate) fn load(gpu: &Gpu, pack: &Pack, world: &World) -> Result<Self, RenderError> {
        let (profiles, profile_ranges) = upload_profiles(gpu, world)?;
        Ok(Self {
            shadows: Shadows::new(gpu, world)?,
            environment: EnvironmentLight::load(gpu, pack)?,
            lights: gpu.array::<Light>("lights", 0)?,
            has_area_lights: WorldLight::of_world(world).any(|light| light.area().is_some()),
            profiles,
            has_lights: false,
            profile_ranges,
            ltc_table: gpu.upload_built_in(LTC_TABLE),
            skin_table: gpu.upload_built_in(SKIN_TABLE),
            froxels: Froxels::new(gpu)?,
            interiors: Interiors::new(gpu, world)?,
            spawns_revision: world.spawns_revision(),
            ground: gpu.uniform("ground", &Ground::default()),
        })
    }

    /// Follows a change of the world's assets.
    pub(crate) fn sync_assets(&mut self, gpu: &Gpu, world: &World) -> Result<(), RenderError> {
        (self.profiles, self.profile_ranges) = upload_profiles(gpu, world)?;
        self.shadows.sync_materials(world);
        Ok(())
    }

    /// Uploads the lights that reach into this frame's view, and assigns their shadow maps.
    /// `entries` contains the objects that other features list in the froxel grid.
    pub(crate) fn update(
        &mut self,
        gpu: &Gpu,
        conditions: &FrameConditions,
        render_view: &RenderView,
        mut entries: FroxelEntries,
        settings: &PlayerSettings,
    ) -> Result<(), RenderError> {
        let world = conditions.world;
        let eye = render_view.viewpoint.position;
        let mut lights = WorldLight::of_sky(conditions);
        lights.extend(WorldLight::of_world(world));
        let particles_may_glow = world
            .particles()
            .iter()
            .any(|particles| particles.max_lights() > 0);
        self.has_lights = !lights.is_empty() || particles_may_glow;
        self.has_area_lights |= lights.iter().any(|light| light.area().is_some());
        self.shadows.resize(gpu, &lights, &settings.shadow)?;

        if self.spawns_revision != world.spawns_revision() {
            self.spawns_revision = world.spawns_revision();
            self.interiors = Interiors::new(gpu, world)?;
        }
        entries.rooms = self.interiors.update(gpu, world, render_view);
        for (mut light, position) in world.particles().iter().flat_map(ParticleSystem::lights) {
            let is_indoors = self.interiors.building_at(position).is_some();
            light.scope = if is_indoors {
                LightScope::Interior
            } else {
                LightScope::Exterior
            };
            lights.push(WorldLight::new(light, DAffine3::from_translation(position)));
        }
        lights.retain(|light| light.sphere().is_in(render_view));

        let map_ranges = self
            .shadows
            .assign_maps(gpu, world, render_view, &lights, settings);
        let mut rows = Vec::new();
        for (light, maps) in lights.iter().zip(map_ranges) {
            rows.push(light.to_gpu(eye, &self.interiors, maps, &self.profile_ranges));
            entries.lights.push(light.sphere());
        }
        gpu.refill(&mut self.lights, "lights", &rows)?;
        gpu.write(
            &self.ground,
            0,
            &[Ground::new(world, eye, &settings.ground)],
        );
        self.froxels.update(gpu, render_view, &entries)
    }

    /// Returns the rows of some lights for ray tracing. Rays need no shadow maps, so the number of
    /// maps serves as a flag: it is 1 for a light that casts shadows, and 0 for any other.
    pub(crate) fn rows_for_tracing(
        &self,
        lights: &[WorldLight],
        eye: DVec3,
        settings: &PlayerSettings,
    ) -> Vec<Light> {
        let mut rows = Vec::new();
        for light in lights {
            let map_count = u32::from(settings.shadow.enabled && light.casts_shadows());
            rows.push(light.to_gpu(eye, &self.interiors, 0..map_count, &self.profile_ranges));
        }
        rows
    }

    /// Returns the rows of the interiors whose bounding spheres pass a test, whether in view or
    /// not.
    pub(crate) fn rooms(&self, eye: DVec3, is_wanted: impl Fn(Sphere) -> bool) -> Vec<Room> {
        let mut rooms = Vec::new();
        for &(to_box, building) in &self.interiors.boxes {
            if to_box.is_finite() && is_wanted(Sphere::around(to_box.inverse(), 0.0)) {
                rooms.push(Room::new(to_box, building, eye));
            }
        }
        rooms
    }

    /// Returns the light on the scene in lux, under the sky if there is one, or else under the
    /// environment.
    pub(crate) fn meter(&self, world: &World, sky: Option<&Daylight>) -> f32 {
        let environment_nits = sky.map_or(self.environment.mean_nits, |sky| sky.metered() / PI);
        incident_lux(world, environment_nits, sky.is_some())
    }

    /// Adds the pass that fills the froxel grid, and returns the inputs that all shading starts
    /// from.
    pub(crate) fn add_passes<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        gpu: &'a Gpu,
        view: &'a wgpu::Buffer,

        settings: &PlayerSettings,
    ) -> ShadingInputs<'a> {
        self.froxels.add_pass(graph, view);

        let mut bindings = vec![
            bind_buffer(shared::Buffer::View, view),
            bind_buffer(shared::Buffer::Lights, &self.lights),
            bind_buffer(shared::Buffer::Ground, &self.ground),
            bind_buffer(shared::Buffer::Profiles, &self.profiles),
        ];
        bindings.extend(self.environment.bindings());
        bindings.extend(self.shadows.bindings());
        bindings.extend(self.froxels.bindings());
        bindings.extend(self.interiors.bindings());
        bindings.push(bind_view(shared::Texture::LtcTable, &self.ltc_table));
        bindings.push(bind_view(shared::Texture::SkinTable, &self.skin_table));

        let has_ground = settings.ground.dome_radius > 0.0 || settings.ground.catch_shadows;
        let mut switches = SwitchSet::enabled([
            (Switch::AreaLights, self.has_area_lights),
            (Switch::IesProfiles, !self.profile_ranges.is_empty()),
            (Switch::Lights, self.has_lights),
            (Switch::Ground, has_ground),
            (Switch::Interiors, !self.interiors.boxes.is_empty()),
        ]);
        switches |= self.shadows.switches(&settings.shadow);
        ShadingInputs {
            gpu,
            switches,
            extra_texture_switches: SwitchSet::EMPTY,
            bindings,
            textures: Vec::new(),
        }
    }
}

/// Adds the deferred pass, which lights the G-buffer and fills the background.
pub(crate) fn add_deferred_pass<'a>(
    graph: &mut FrameGraph<'a>,
    shading: &ShadingInputs<'a>,
    gbuffer: GBuffer,
    radiance: TextureHandle,
) {
    FullscreenPass::new(lighting::key().with_supported(shading.switches))
        .textures(gbuffer.textures())
        .textures(shading.textures.clone())
        .bindings(shading.bindings.clone())
        .add(graph, "lighting", &[radiance]);
}
