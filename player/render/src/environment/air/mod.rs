//! The air in front of the eye, as tables of froxels: aerial perspective, and fog. See `air/`.

mod froxel_pass;

pub(crate) use froxel_pass::{FroxelPass, Slicing};

use cookhouse_formats::scene::{FogShape, FogVolume};
use cookhouse_settings::PlayerSettings;
use cookhouse_shaders::{aerial, fog, shared};
use cookhouse_world::{Bounds, World};
use glam::{DAffine3, DMat4, DVec3, Vec3, Vec4};

use crate::device::gpu::{Bindable, Gpu, bind_buffer};
use crate::device::graph::FrameGraph;
use crate::error::RenderError;
use crate::scene::conditions::FrameConditions;
use crate::scene::shading::ShadingInputs;
use crate::scene::view::RenderView;

/// The number of columns, and of rows, of the froxels for aerial perspective.
const AERIAL_SIDE: u32 = 32;
const AERIAL_SLICING: Slicing = Slicing {
    near: 150.0,
    far: 50_000.0,
    slices: 29.0,
    tail: 3.0,
};

/// The farthest, in metres, that the fog's froxels reach unless the settings say otherwise.
const MAX_FOG_DISTANCE: f64 = 11_600.0;

shared_struct! {
    struct Fog in fog as fog_matches_its_shader {
        slicing: Slicing,
        color: Vec3,
        density: f32,
        base: f32,
        falloff: f32,
        anisotropy: f32,
        indoors: u32,
        samples: u32,
        volumes: u32,
        _end: [u32; 2],
    }
}

shared_struct! {
    struct Volume in fog as volume_matches_its_shader {
        to_box: [Vec4; 3],
        color: Vec3,
        density: f32,
        softness: f32,
        is_sphere: u32,
        nearest: f32,
        _end: u32,
    }
}

pub(crate) struct Air {
    aerial_slicing: wgpu::Buffer,
    fog_slicing: wgpu::Buffer,
    volumes: wgpu::Buffer,
    /// The fog's parameters and the maximum number of froxel rows, if there is any fog.
    fog: Option<(Fog, u32)>,
}

fn bounds_of_fog(fog: &FogVolume, to_world: &DAffine3) -> Bounds {
    Bounds::from_local([-fog.size / 2.0, fog.size / 2.0], to_world)
}

/// Returns how far the fog's froxels reach when the settings do not say.
fn automatic_fog_distance(conditions: &FrameConditions) -> f64 {
    let world = conditions.world;
    let weather = conditions.outdoors.weather;
    let has_global_fog = weather.fog_density > 0.0;
    // The clouds' shadows make light shafts in the fog, far beyond the scene.
    if has_global_fog && conditions.daylight.is_some() && weather.coverage > 0.0 {
        return MAX_FOG_DISTANCE;
    }
    let mut boxes: Vec<_> = world
        .fog_volumes()
        .map(|(fog, to_world)| bounds_of_fog(fog, &to_world))
        .collect();
    if has_global_fog {
        boxes.push(world.initial_bounds());
    }
    let foggy = boxes
        .into_iter()
        .reduce(Bounds::union)
        .unwrap_or(world.initial_bounds());
    let farthest = conditions.eye.distance(foggy.center()) + foggy.radius();
    // Rounding up to half an octave makes the slices move only now and then.
    let rounded = ((farthest.log2() * 2.0).ceil() / 2.0).exp2();
    rounded.clamp(4.0, MAX_FOG_DISTANCE)
}

/// Returns how far the nearest corner of a box lies along the direction of view.
fn nearest_depth(bounds: &Bounds, render_view: &RenderView) -> f32 {
    let viewpoint = &render_view.viewpoint;
    let forward = viewpoint.rotation * DVec3::NEG_Z;
    let corner = DVec3::select(forward.cmpgt(DVec3::ZERO), bounds.min, bounds.max);
    forward.dot(corner - viewpoint.position) as f32
}

/// Returns the local fog volumes that are in view, the nearest to the eye first.
fn volumes_in(world: &World, render_view: &RenderView) -> Vec<Volume> {
    let mut visible = Vec::new();
    for (fog, to_world) in world.fog_volumes() {
        let bounds = bounds_of_fog(fog, &to_world);
        let to_box = (to_world * DAffine3::from_scale(fog.size.as_dvec3() / 2.0)).inverse();
        let to_box =
            DMat4::from(to_box * DAffine3::from_translation(render_view.viewpoint.position))
                .as_mat4();
        if render_view.contains(&bounds) && to_box.is_finite() {
            let volume = Volume {
                to_box: [0, 1, 2].map(|row| to_box.row(row)),
                color: fog.color,
                density: fog.density,
                softness: fog.softness,
                is_sphere: (fog.shape == FogShape::Sphere).into(),
                nearest: nearest_depth(&bounds, render_view),
                _end: 0,
            };
            visible.push(volume);
        }
    }
    visible.sort_by(|a, b| a.nearest.total_cmp(&b.nearest));
    visible
}

impl Air {
    pub(crate) fn new(gpu: &Gpu) -> Result<Self, RenderError> {
        Ok(Self {
            aerial_slicing: gpu.uniform("slicing", &AERIAL_SLICING),
            // This value is a placeholder, which `update` replaces.
            fog_slicing: gpu.uniform("slicing", &AERIAL_SLICING),
            volumes: gpu.array::<Volume>("fog volumes", 0)?,
            fog: None,
        })
    }

    pub(crate) fn update(
        &mut self,
        gpu: &Gpu,
        conditions: &FrameConditions,
        render_view: &RenderView,
        settings: &PlayerSettings,
    ) -> Result<(), RenderError> {
        let world = conditions.world;
        let weather = conditions.outdoors.weather;
        let fog_settings = &settings.fog;
        if !(weather.fog_density > 0.0 || world.fog_volumes().next().is_some()) {
            self.fog = None;
            return Ok(());
        }
        let volumes = volumes_in(world, render_view);
        gpu.refill(&mut self.volumes, "fog volumes", &volumes)?;

        let far = fog_settings
            .distance
            .unwrap_or_else(|| automatic_fog_distance(conditions) as f32);
        let slicing = Slicing {
            near: (far / 8.0).min(5.0),
            far,
            // `pick` takes the values for low, medium and high quality.
            slices: fog_settings.quality.pick([34.0, 56.0, 86.0]),
            tail: fog_settings.quality.pick([6.0, 8.0, 10.0]),
        };
        gpu.write(&self.fog_slicing, 0, &[slicing]);
        let fog = Fog {
            slicing,
            color: fog_settings.color.into(),
            density: weather.fog_density,
            base: (f64::from(fog_settings.base) - conditions.eye.y) as f32,
            falloff: weather.fog_falloff,
            anisotropy: fog_settings.anisotropy,
            indoors: fog_settings.indoors.into(),
            samples: fog_settings.quality.pick([1, 2, 3]),
            volumes: volumes.len() as u32,
            _end: [0; 2],
        };
        self.fog = Some((fog, fog_settings.quality.pick([34, 68, 135])));
        Ok(())
    }

    /// Adds the passes that fill the tables, and lets `shading` read the last one. `atmosphere` has
    /// the sky's bindings if there is aerial perspective.
    pub(crate) fn add_passes<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        shading: &mut ShadingInputs<'a>,
        atmosphere: Option<Vec<Bindable<'a>>>,
    ) {
        if let Some(bindings) = atmosphere {
            let pass = FroxelPass {
                name: "aerial",
                kernel: aerial::Kernel::Fill.into(),
                size: [AERIAL_SIDE; 2],
                slicing: AERIAL_SLICING,
                has_profiles: false,
                slicing_uniform: &self.aerial_slicing,
                bindings,
            };
            pass.add(graph, shading, AERIAL_SLICING);
        }
        if let Some((fog, max_rows)) = self.fog {
            let pass = FroxelPass {
                name: "fog",
                kernel: fog::Kernel::Fill.into(),
                size: graph.froxel_grid_size(max_rows),
                slicing: fog.slicing,
                has_profiles: true,
                slicing_uniform: &self.fog_slicing,
                bindings: vec![bind_buffer(shared::Buffer::Volumes, &self.volumes)],
            };
            pass.add(graph, shading, fog);
        }
    }
}
