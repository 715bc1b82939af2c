//! A reference path tracer for scenes of Lambertian rectangles. It can also write such a scene as
//! models, so that the player draws the same thing.

use std::f32::consts::{PI, TAU};

use cookhouse_fixtures::glb::glb;
use cookhouse_fixtures::noise::Random;
use cookhouse_fixtures::{Folder, shapes};
use glam::{Vec2, Vec3};

use crate::assets::emissive;

const MAX_BOUNCES: u32 = 12;

/// A one-sided rectangle. It faces along the cross product of its half sides.
#[derive(Clone, Copy)]
pub(crate) struct Quad {
    pub(crate) center: Vec3,
    /// The vectors from the centre to the middles of two adjacent edges.
    pub(crate) half_sides: [Vec3; 2],
    pub(crate) albedo: Vec3,
    /// The luminance of the white light that the quad emits.
    pub(crate) nits: f32,
}

impl Quad {
    fn normal(&self) -> Vec3 {
        self.half_sides[0].cross(self.half_sides[1]).normalize()
    }

    /// Returns the distance at which a ray hits the rectangle, from either side.
    fn intersect(&self, origin: Vec3, direction: Vec3) -> Option<f32> {
        let normal = self.normal();
        let distance = (self.center - origin).dot(normal) / direction.dot(normal);
        let offset = origin + direction * distance - self.center;
        let is_inside = self
            .half_sides
            .iter()
            .all(|side| offset.dot(*side).abs() <= side.length_squared());
        (distance > 1e-4 && is_inside).then_some(distance)
    }
}

/// Returns the faces of a box in the order -X, +X, -Y, +Y, -Z, +Z.
pub(crate) fn cuboid(center: Vec3, half_size: Vec3, faces_inwards: bool, albedo: f32) -> Vec<Quad> {
    let mut faces = Vec::new();
    for axis in 0..3 {
        let [to_face, u, v] = [0, 1, 2].map(|offset| Vec3::AXES[(axis + offset) % 3] * half_size);
        for sign in [-1.0, 1.0] {
            let winding = if faces_inwards { -sign } else { sign };
            faces.push(Quad {
                center: center + to_face * sign,
                half_sides: [u * winding, v],
                albedo: Vec3::splat(albedo),
                nits: 0.0,
            });
        }
    }
    faces
}

/// Writes a model for each quad, and returns the scene line that places them all.
pub(crate) fn write_quad_models(folder: &Folder, quads: &[Quad]) -> String {
    let mut entries = String::new();
    for (index, quad) in quads.iter().enumerate() {
        let [right, up] = quad.half_sides;
        let mesh = shapes::sheet(1, 1, |uv| {
            quad.center + right * (uv.x * 2.0 - 1.0) + up * (1.0 - uv.y * 2.0)
        });
        let material = emissive(quad.albedo.into(), [1.0; 3], quad.nits);
        folder.write(&format!("{index}.glb"), glb(&mesh, &[material], &[]));
        entries += &format!("{{ source = '{index}.glb' }},");
    }
    format!("model = [{entries}]")
}

/// Returns the distance to the first quad along a ray, and that quad.
fn closest_hit(quads: &[Quad], origin: Vec3, direction: Vec3) -> Option<(f32, &Quad)> {
    quads
        .iter()
        .filter_map(|quad| Some((quad.intersect(origin, direction)?, quad)))
        .min_by(|(a, _), (b, _)| a.total_cmp(b))
}

/// Draws a direction from the cosine-weighted hemisphere around `normal`.
fn cosine_sample(normal: Vec3, random: &mut Random) -> Vec3 {
    let height = random.between(-1.0, 1.0);
    let azimuth = random.between(0.0, TAU);
    let on_sphere = (Vec2::from_angle(azimuth) * (1.0 - height * height).sqrt()).extend(height);
    // The normal plus a uniform point on the unit sphere has a cosine distribution.
    (normal + on_sphere).normalize_or(normal)
}

/// Estimates the nits along a view ray from light that has bounced at least twice. Emission and
/// direct light are left out. Each bounce samples every lamp (next-event estimation).
pub(crate) fn indirect_radiance(quads: &[Quad], eye: Vec3, view: Vec3, paths: u32) -> Vec3 {
    let mut random = Random(7);
    let mut sum = Vec3::ZERO;
    for _ in 0..paths {
        let mut point = eye;
        let mut direction = view;
        let mut throughput = Vec3::ONE;
        for bounce in 0..MAX_BOUNCES {
            let (distance, quad) = match closest_hit(quads, point, direction) {
                Some((distance, quad)) if quad.normal().dot(direction) < 0.0 => (distance, quad),
                // The ray has left the scene or hit a back face.
                _ => break,
            };
            let normal = quad.normal();
            point += direction * distance;
            throughput *= quad.albedo;
            for lamp in quads.iter().filter(|quad| quad.nits > 0.0) {
                let [u, v] = lamp.half_sides;
                let offset = u * random.between(-1.0, 1.0) + v * random.between(-1.0, 1.0);
                let (to_lamp, lamp_distance) =
                    (lamp.center + offset - point).normalize_and_length();
                // Four times the cross product of the half sides is the lamp's normal times its
                // area.
                let solid_angle = -to_lamp.dot(4.0 * u.cross(v)) / (lamp_distance * lamp_distance);
                let is_visible = closest_hit(quads, point, to_lamp)
                    .is_none_or(|(hit_distance, _)| hit_distance > lamp_distance - 1e-3);
                if bounce > 0 && is_visible {
                    let cosine = normal.dot(to_lamp).max(0.0);
                    sum += throughput * lamp.nits * solid_angle.max(0.0) * cosine / PI;
                }
            }
            direction = cosine_sample(normal, &mut random);
        }
    }
    sum / paths as f32
}
