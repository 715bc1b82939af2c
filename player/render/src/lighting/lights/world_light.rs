//! The scene's lights as the shaders see them. See `shading/lights.wgsl`.

use std::f32::consts::PI;
use std::ops::Range;

use cookhouse_formats::scene::{self, LightKind, LightScope, Transform};
use cookhouse_world::World;
use glam::{DAffine3, DVec3, Vec2, Vec3};

use super::interiors::Interiors;
use crate::scene::bounds::Sphere;
use crate::scene::conditions::FrameConditions;

/// The sun's angular radius, in radians, and a bulb's radius in metres.
const SUN_RADIUS: f32 = 0.00465;
const BULB_RADIUS: f32 = 0.05;

const LIGHTNING_COLOR: Vec3 = Vec3::new(0.85, 0.88, 1.3);

shared_struct! {
    pub(crate) struct Light in lighting as light_matches_its_shader {
        position: Vec3,
        inverse_range: f32,
        direction: Vec3,
        is_directional: u32,
        intensity: Vec3,
        cone_scale: f32,
        cone_offset: f32,
        radius: f32,
        building_range: [u32; 2],
        first_shadow_map: u32,
        shadow_map_count: u32,
        profile: [u32; 2],
        x_axis: Vec3,
        is_rectangle: u32,
        y_axis: Vec3,
        has_cloud_shadows: u32,
    }
}

/// A light in the world.
pub(crate) struct WorldLight {
    pub(crate) light: scene::Light,
    pub(crate) position: DVec3,
    /// The direction in which its light travels.
    pub(crate) direction: DVec3,
    /// The half sides of a rectangular light, or the unit X and Y axes of any other light.
    axes: [DVec3; 2],
    /// Whether clouds cast shadows in this light.
    is_clouded: bool,
}

impl WorldLight {
    pub(crate) fn new(light: scene::Light, to_world: DAffine3) -> Self {
        let x = to_world.matrix3.x_axis;
        let y = to_world.matrix3.y_axis;
        let axes = match light.kind {
            LightKind::Rect { size } => {
                [x * f64::from(size[0] / 2.0), y * f64::from(size[1] / 2.0)]
            }
            _ => [x, y].map(DVec3::normalize_or_zero),
        };
        Self {
            light,
            axes,
            is_clouded: false,
            position: to_world.translation,
            direction: (-to_world.matrix3.z_axis).normalize_or(DVec3::NEG_Z),
        }
    }

    /// Whether the light should get shadow maps.
    pub(crate) fn casts_shadows(&self) -> bool {
        self.light.shadows.unwrap_or(self.is_directional())
    }

    fn distant(light: scene::Light, to_light: Vec3) -> Self {
        let transform = Transform::looking_to(DVec3::ZERO, -to_light.as_dvec3());
        Self::new(light, transform.affine())
    }

    /// Returns the sun or the moon, and a light for lightning for as long as a storm lasts.
    pub(crate) fn of_sky(conditions: &FrameConditions) -> Vec<Self> {
        let mut lights = Vec::new();
        if let Some(daylight) = &conditions.daylight {
            let mut light = scene::Light::new(LightKind::Directional, 1.0);
            light.color = daylight.direct.into();
            light.radius = Some(daylight.radius);
            lights.push(Self {
                is_clouded: true,
                ..Self::distant(light, daylight.to_light)
            });
        }
        if conditions.has_lightning() {
            let offset = conditions
                .outdoors
                .flash
                .map_or(Vec2::ZERO, |(strike, _)| strike.offset);
            // The clouds around the bolt give most of its light, so the light comes from above the
            // point that is struck.
            let to_light = Vec3::new(offset.x, 0.6 * offset.length() + 1.0, offset.y);
            let mut light = scene::Light::new(LightKind::Directional, 1.0);
            light.color = (LIGHTNING_COLOR * conditions.flash_lux()).into();
            light.scope = LightScope::Exterior;
            light.shadows = Some(false);
            lights.push(Self::distant(light, to_light));
        }
        lights
    }

    pub(crate) fn of_world(world: &World) -> impl Iterator<Item = Self> {
        world
            .lights()
            .map(|(light, to_world)| Self::new(light, to_world))
    }

    pub(crate) fn is_directional(&self) -> bool {
        self.light.kind == LightKind::Directional
    }

    /// Returns the area in square metres, if the light is a rectangle.
    pub(crate) fn area(&self) -> Option<f32> {
        matches!(self.light.kind, LightKind::Rect { .. })
            .then(|| 4.0 * self.axes[0].cross(self.axes[1]).length() as f32)
    }

    /// Returns the first and the last building that the light reaches. Building 0 is the outdoors.
    fn lit_buildings(&self, interiors: &Interiors) -> [u32; 2] {
        match self.light.scope {
            LightScope::Exterior => [0; 2],
            LightScope::Interior => match interiors.building_at(self.position) {
                Some(building) if !self.is_directional() => [building; 2],
                _ => [1, u32::MAX],
            },
            _ => [0, u32::MAX],
        }
    }

    /// Returns a sphere around everything that the light reaches.
    pub(crate) fn sphere(&self) -> Sphere {
        let range = match self.light.range {
            Some(range) if !self.is_directional() => f64::from(range),
            _ => f64::INFINITY,
        };
        match self.light.kind {
            // The sphere through a narrow cone's tip and rim.
            LightKind::Spot { outer, .. } if outer.cos() > 0.5 && range.is_finite() => {
                let radius = range / 2.0 / f64::from(outer.cos());
                Sphere {
                    center: self.position + self.direction * radius,
                    radius,
                }
            }
            _ => Sphere {
                center: self.position,
                radius: range,
            },
        }
    }

    /// Returns the light's row for the shaders. `maps` are its rows in the table of shadow maps.
    /// For each IES profile, `profiles` has its first value and its number of half planes.
    pub(crate) fn to_gpu(
        &self,
        eye: DVec3,
        interiors: &Interiors,
        maps: Range<u32>,
        profiles: &[[u32; 2]],
    ) -> Light {
        let light = self.light;
        // The shader attenuates by `saturate(cosine * cone_scale + cone_offset)`, as glTF does.
        let (cone_scale, cone_offset) = match light.kind {
            LightKind::Spot { inner, outer } => {
                let scale = 1.0 / (inner.cos() - outer.cos()).max(1e-3);
                (scale, -outer.cos() * scale)
            }
            // A rectangle shines to one side only. The huge scale makes a step at a cosine of 0.
            LightKind::Rect { .. } => (1e6, 0.0),
            _ => (0.0, 1.0),
        };
        let radius = if self.is_directional() {
            light.radius.unwrap_or(SUN_RADIUS).tan()
        } else {
            let default_radius = self.area().map_or(BULB_RADIUS, |area| (area / PI).sqrt());
            light.radius.unwrap_or(default_radius)
        };
        Light {
            position: (self.position - eye).as_vec3(),
            inverse_range: light.range.map_or(0.0, f32::recip),
            direction: self.direction.as_vec3(),
            is_directional: self.is_directional().into(),
            intensity: Vec3::from(light.color) * light.intensity,
            cone_scale,
            cone_offset,
            radius,
            building_range: self.lit_buildings(interiors),
            first_shadow_map: maps.start,
            shadow_map_count: maps.len() as u32,
            profile: light
                .profile
                .map_or([0; 2], |index| profiles[index as usize]),
            x_axis: self.axes[0].as_vec3(),
            is_rectangle: self.area().is_some().into(),
            y_axis: self.axes[1].as_vec3(),
            has_cloud_shadows: self.is_clouded.into(),
        }
    }
}
