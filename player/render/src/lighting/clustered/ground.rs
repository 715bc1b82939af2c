//! The ground in the background. See `lighting/ground.wgsl`.

use cookhouse_settings::GroundSettings;
use cookhouse_world::World;
use glam::{DVec3, Vec3};

shared_struct! {
    pub(super) struct Ground in backdrop as ground_matches_its_shader {
        center: Vec3,
        dome_radius: f32,
        capture_height: f32,
        catches_shadows: u32,
        _end: [u32; 2],
    }
}

impl Ground {
    pub(super) fn new(world: &World, eye: DVec3, settings: &GroundSettings) -> Self {
        let height = settings
            .height
            .map_or(world.initial_bounds().min.y, f64::from);
        Self {
            center: (DVec3::Y * height - eye).as_vec3(),
            dome_radius: settings.dome_radius,
            capture_height: settings.capture_height,
            catches_shadows: settings.catch_shadows.into(),
            _end: [0; 2],
        }
    }
}
