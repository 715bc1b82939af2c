//! Tessellates USD's built-in shapes. The numbers in [`Shape::read`] are their schemas' defaults.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DVec2, DVec3};

use super::topology::Topology;
use crate::error::{Result, ensure};
use crate::usd::compose::Prim;

/// The faces around a round shape. They stray from the true surface by under 0.5% of its radius.
const SEGMENTS: usize = 32;

/// Whether prims of this type are shapes.
pub(super) fn is_shape(type_name: &str) -> bool {
    matches!(
        type_name,
        "Cube" | "Plane" | "Sphere" | "Cone" | "Cylinder" | "Cylinder_1" | "Capsule" | "Capsule_1"
    )
}

#[derive(Default)]
pub(super) struct Shape {
    pub(super) topology: Topology,
    /// There is one for each point.
    pub(super) normals: Vec<DVec3>,
}

/// A point on the outline that is turned about the Z axis. `x` is the distance from the axis.
#[derive(Clone, Copy)]
struct ProfilePoint {
    position: DVec2,
    normal: DVec2,
}

impl Shape {
    pub(super) fn read(prim: &Prim) -> Result<Self> {
        let length = |name: &str, default: f64| -> Result<f64> {
            let length = prim.number(name)?.unwrap_or(default);
            ensure!(length.is_finite(), "`{name}` is not finite");
            Ok(length)
        };
        let mut shape = Self::default();
        match prim.type_name() {
            "Cube" => shape.add_cube(length("size", 2.0)?),
            "Plane" => {
                let mut size = DVec2::new(length("width", 2.0)?, length("length", 2.0)?);
                // The width runs along X, or along Z if X is the axis. `point_along` permutes the axes in a cycle.
                if matches!(prim.text("axis").as_deref(), Some("X" | "Y")) {
                    size = DVec2::new(size.y, size.x);
                }
                shape.add_rectangle(DVec3::ZERO, DVec3::X * size.x, DVec3::Y * size.y);
            }
            "Sphere" => shape.add_capsule(0.0, [length("radius", 1.0)?; 2]),
            "Cone" => shape.add_frustum(length("height", 2.0)?, [length("radius", 1.0)?, 0.0]),
            "Cylinder" => shape.add_frustum(length("height", 2.0)?, [length("radius", 1.0)?; 2]),
            "Cylinder_1" => {
                let radii = [length("radiusBottom", 1.0)?, length("radiusTop", 1.0)?];
                shape.add_frustum(length("height", 2.0)?, radii);
            }
            "Capsule" => shape.add_capsule(length("height", 1.0)?, [length("radius", 0.5)?; 2]),
            _ => {
                let radii = [length("radiusBottom", 0.5)?, length("radiusTop", 0.5)?];
                shape.add_capsule(length("height", 1.0)?, radii);
            }
        }
        shape.point_along(prim.text("axis").as_deref());
        Ok(shape)
    }

    /// Turns a shape that was built around the Z axis.
    fn point_along(&mut self, axis: Option<&str>) {
        for vector in self.topology.points.iter_mut().chain(&mut self.normals) {
            let DVec3 { x, y, z } = *vector;
            match axis {
                Some("X") => *vector = DVec3::new(z, x, y),
                Some("Y") => *vector = DVec3::new(y, z, x),
                _ => {}
            }
        }
    }

    fn add_cube(&mut self, size: f64) {
        for axis in 0..3 {
            let [out, across, up] = [0, 1, 2].map(|step| DVec3::AXES[(axis + step) % 3] * size);
            self.add_rectangle(out / 2.0, across, up);
            self.add_rectangle(-out / 2.0, up, across);
        }
    }

    fn add_rectangle(&mut self, center: DVec3, across: DVec3, up: DVec3) {
        let first = self.topology.points.len();
        for (x, y) in [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)] {
            self.topology.points.push(center + across * x + up * y);
            self.normals.push(across.cross(up).normalize_or_zero());
        }
        self.topology
            .add_face(&[first, first + 1, first + 2, first + 3]);
    }

    /// Adds a cylinder or a cone, with its flat ends.
    fn add_frustum(&mut self, height: f64, [bottom_radius, top_radius]: [f64; 2]) {
        let outline = [
            DVec2::new(0.0, -height / 2.0),
            DVec2::new(bottom_radius, -height / 2.0),
            DVec2::new(top_radius, height / 2.0),
            DVec2::new(0.0, height / 2.0),
        ];
        // Each line is turned alone, so that the edges between them stay hard.
        for &[start, end] in outline.array_windows() {
            if let Some(normal) = (start - end).perp().try_normalize() {
                self.add_lathed(&[start, end].map(|position| ProfilePoint { position, normal }));
            }
        }
    }

    /// Adds two hemispheres whose centres are `height` apart, and the side between them.
    fn add_capsule(&mut self, height: f64, [bottom_radius, top_radius]: [f64; 2]) {
        let rings = (SEGMENTS / 4) as i32;
        let on_sphere = |ring: i32, radius: f64, center: f64| {
            let mut normal = DVec2::from_angle(FRAC_PI_2 * f64::from(ring) / f64::from(rings));
            if ring.abs() == rings {
                // Rounding would leave a tiny hole at the pole.
                normal.x = 0.0;
            }
            let position = normal * radius + DVec2::Y * center;
            ProfilePoint { position, normal }
        };
        let mut profile = Vec::new();
        for ring in -rings..=0 {
            profile.push(on_sphere(ring, bottom_radius, -height / 2.0));
        }
        for ring in 0..=rings {
            profile.push(on_sphere(ring, top_radius, height / 2.0));
        }
        // The two halves of a sphere share their equator.
        profile.dedup_by_key(|point| point.position);
        self.add_lathed(&profile);
    }

    /// Turns a profile, which runs upwards on the outside, about the Z axis.
    fn add_lathed(&mut self, profile: &[ProfilePoint]) {
        let first = self.topology.points.len();
        for point in profile {
            for segment in 0..SEGMENTS {
                let outwards = DVec2::from_angle(TAU * segment as f64 / SEGMENTS as f64);
                // Adding zero turns -0 into 0, so that all the points on the axis are the same.
                let turned = |vector: DVec2| (outwards * vector.x + 0.0).extend(vector.y);
                self.topology.points.push(turned(point.position));
                self.normals.push(turned(point.normal));
            }
        }
        for (ring, [lower, upper]) in profile.array_windows().enumerate() {
            for segment in 0..SEGMENTS {
                let start = first + ring * SEGMENTS + segment;
                let end = first + ring * SEGMENTS + (segment + 1) % SEGMENTS;
                // A face that touches the axis is a triangle.
                if lower.position.x == 0.0 {
                    self.topology
                        .add_face(&[start, end + SEGMENTS, start + SEGMENTS]);
                } else if upper.position.x == 0.0 {
                    self.topology.add_face(&[start, end, start + SEGMENTS]);
                } else {
                    self.topology
                        .add_face(&[start, end, end + SEGMENTS, start + SEGMENTS]);
                }
            }
        }
    }
}
