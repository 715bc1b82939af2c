//! The scene's lights as the shaders see them. See `shading/lights.wgsl`.

use std::f32::consts::PI;
use std::ops::Range;

use cookhouse_formats::scene::{self, LightKind, Scope};
use glam::{DAffine3, DVec3, Vec3};

use super::grid::Sphere;
use super::interiors::Interiors;

/// The sun's angular radius, in radians, and a bulb's radius in metres.
const SUN_RADIUS: f32 = 0.00465;
const BULB_RADIUS: f32 = 0.05;

shared_struct! {
    pub(crate) struct Light in LIGHTING as light_matches_its_shader {
        position: Vec3,
        inverse_range: f32,
        direction: Vec3,
        directional: u32,
        intensity: Vec3,
        cone_scale: f32,
        cone_offset: f32,
        radius: f32,
        scope: [u32; 2],
        first_map: u32,
        maps: u32,
        profile: [u32; 2],
        x_axis: Vec3,
        rectangle: u32,
        y_axis: Vec3,
        clouded: u32,
    }
}

/// A light in the world.
pub(crate) struct WorldLight {
    pub(crate) light: scene::Light,
    pub(crate) position: DVec3,
    /// Where it travels.
    pub(crate) direction: DVec3,
    /// A rectangle's half sides, or else its unit X and Y axes.
    axes: [DVec3; 2],
    is_clouded: bool,
}

impl WorldLight {
    pub(crate) fn new((light, to_world): (scene::Light, DAffine3)) -> Self {
        let [x, y] = [to_world.matrix3.x_axis, to_world.matrix3.y_axis];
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

    /// With the sky's clouds in its way.
    pub(crate) fn clouded(self) -> Self {
        Self {
            is_clouded: true,
            ..self
        }
    }

    pub(crate) fn is_sun(&self) -> bool {
        self.light.kind == LightKind::Directional
    }

    /// In square metres, if it is a rectangle.
    pub(super) fn area(&self) -> Option<f32> {
        matches!(self.light.kind, LightKind::Rect { .. })
            .then(|| 4.0 * self.axes[0].cross(self.axes[1]).length() as f32)
    }

    /// Around all that it lights.
    pub(crate) fn sphere(&self) -> Sphere {
        let range = self
            .light
            .range
            .filter(|_| !self.is_sun())
            .map_or(f64::INFINITY, f64::from);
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

    /// `profiles` has each profile's start and its number of half planes.
    pub(super) fn row(
        &self,
        eye: DVec3,
        interiors: &Interiors,
        maps: Range<u32>,
        profiles: &[[u32; 2]],
    ) -> Light {
        let light = self.light;
        let (cone_scale, cone_offset) = match light.kind {
            LightKind::Spot { inner, outer } => {
                let scale = 1.0 / (inner.cos() - outer.cos()).max(1e-3);
                (scale, -outer.cos() * scale)
            }
            // It shines to one side.
            LightKind::Rect { .. } => (1e6, 0.0),
            _ => (0.0, 1.0),
        };
        let home = || {
            interiors
                .building_at(self.position)
                .filter(|_| !self.is_sun())
        };
        Light {
            position: (self.position - eye).as_vec3(),
            inverse_range: light.range.map_or(0.0, f32::recip),
            direction: self.direction.as_vec3(),
            directional: self.is_sun().into(),
            intensity: Vec3::from(light.color) * light.intensity,
            cone_scale,
            cone_offset,
            radius: if self.is_sun() {
                light.radius.unwrap_or(SUN_RADIUS).tan()
            } else {
                light
                    .radius
                    .unwrap_or(self.area().map_or(BULB_RADIUS, |area| (area / PI).sqrt()))
            },
            scope: match light.scope {
                Scope::Exterior => [0; 2],
                Scope::Interior => home().map_or([1, u32::MAX], |own| [own; 2]),
                _ => [0, u32::MAX],
            },
            first_map: maps.start,
            maps: maps.len() as u32,
            profile: light
                .profile
                .map_or([0; 2], |index| profiles[index as usize]),
            x_axis: self.axes[0].as_vec3(),
            rectangle: self.area().is_some().into(),
            y_axis: self.axes[1].as_vec3(),
            clouded: self.is_clouded.into(),
        }
    }
}
