//! The scene's lights as the shaders see them. See `shading/lights.wgsl`.

use cookhouse_formats::scene::LightKind;
use cookhouse_world::World;
use glam::{DVec3, Vec3};

shared_struct! {
    pub(super) struct Light in LIGHTING as light_matches_its_shader {
        position: Vec3,
        inverse_range: f32,
        direction: Vec3,
        directional: u32,
        intensity: Vec3,
        cone_scale: f32,
        cone_offset: f32,
        _end: [u32; 3],
    }
}

pub(super) fn rows(world: &World, eye: DVec3) -> Vec<Light> {
    let rows = world.lights().map(|(light, to_world)| {
        let (cone_scale, cone_offset) = match light.kind {
            LightKind::Spot { inner, outer } => {
                let scale = 1.0 / (inner.cos() - outer.cos()).max(1e-3);
                (scale, -outer.cos() * scale)
            }
            _ => (0.0, 1.0),
        };
        Light {
            position: (to_world.translation - eye).as_vec3(),
            inverse_range: light.range.map_or(0.0, f32::recip),
            direction: (-to_world.matrix3.z_axis).normalize_or(DVec3::NEG_Z).as_vec3(),
            directional: (light.kind == LightKind::Directional).into(),
            intensity: Vec3::from(light.color) * light.intensity,
            cone_scale,
            cone_offset,
            _end: [0; 3],
        }
    });
    rows.collect()
}
