//! Scenes of matte rectangles, as scene files and under a small path tracer.

use std::f32::consts::{PI, TAU};

use cookhouse_fixtures::glb::{glb, layered, matte};
use cookhouse_fixtures::noise::Random;
use cookhouse_fixtures::{Folder, shapes};
use glam::Vec3;
use serde_json::{Value, json};

/// It faces along the cross product of its half sides.
#[derive(Clone, Copy)]
pub(crate) struct Quad {
    pub(crate) center: Vec3,
    pub(crate) sides: [Vec3; 2],
    pub(crate) albedo: Vec3,
    pub(crate) nits: f32,
}

pub(crate) fn glowing(albedo: [f32; 3], color: [f32; 3], nits: f32) -> Value {
    let mut material = layered(
        matte(albedo),
        json!({ "emissive_strength": { "emissiveStrength": nits } }),
    );
    material["emissiveFactor"] = json!(color);
    material
}

/// The sides of a box at -X, +X, -Y, +Y, -Z and +Z, which face in or out.
pub(crate) fn cuboid(center: Vec3, half: Vec3, inwards: bool, albedo: f32) -> Vec<Quad> {
    let side = |index: usize| {
        let [normal, u, v] = [0, 1, 2].map(|turn| Vec3::AXES[(index / 2 + turn) % 3] * half);
        let sign = index as f32 % 2.0 * 2.0 - 1.0;
        Quad {
            center: center + normal * sign,
            sides: [u * if inwards { -sign } else { sign }, v],
            albedo: Vec3::splat(albedo),
            nits: 0.0,
        }
    };
    (0..6).map(side).collect()
}

/// Writes a model of each, and returns the line that places them.
pub(crate) fn models(folder: &Folder, quads: &[Quad]) -> String {
    let place = |(index, quad): (usize, &Quad)| {
        let mesh = shapes::sheet(1, 1, |uv| {
            quad.center + quad.sides[0] * (uv.x * 2.0 - 1.0) + quad.sides[1] * (1.0 - uv.y * 2.0)
        });
        folder.write(
            &format!("{index}.glb"),
            glb(
                &mesh,
                &[glowing(quad.albedo.into(), [1.0; 3], quad.nits)],
                &[],
            ),
        );
        format!("{{ source = '{index}.glb' }},")
    };
    format!(
        "model = [{}]",
        String::from_iter(quads.iter().enumerate().map(place))
    )
}

impl Quad {
    fn normal(&self) -> Vec3 {
        self.sides[0].cross(self.sides[1]).normalize()
    }
}

fn nearest(quads: &[Quad], from: Vec3, ray: Vec3) -> Option<(f32, &Quad)> {
    let hits = quads.iter().map(|quad| {
        (
            (quad.center - from).dot(quad.normal()) / ray.dot(quad.normal()),
            quad,
        )
    });
    let is_on = |&(way, quad): &(f32, &Quad)| {
        way > 1e-4
            && quad.sides.iter().all(|side| {
                (from + ray * way - quad.center).dot(*side).abs() <= side.length_squared()
            })
    };
    hits.filter(is_on).min_by(|a, b| a.0.total_cmp(&b.0))
}

/// The nits that come back along a ray: straight from the lamps, and after more bounces. What glows is left out.
pub(crate) fn radiance(quads: &[Quad], eye: Vec3, view: Vec3, paths: u32) -> [Vec3; 2] {
    let mut random = Random(7);
    let mut sums = [Vec3::ZERO; 2];
    for _ in 0..paths {
        let mut point = eye;
        let mut ray = view;
        let mut carried = Vec3::ONE;
        for bounce in 0..12 {
            let Some((way, quad)) =
                nearest(quads, point, ray).filter(|hit| hit.1.normal().dot(ray) < 0.0)
            else {
                break;
            };
            let normal = quad.normal();
            point = point + ray * way;
            carried = carried * quad.albedo;
            for lamp in quads.iter().filter(|own| own.nits > 0.0) {
                let on_lamp = lamp.center
                    + lamp
                        .sides
                        .map(|side| side * random.between(-1.0, 1.0))
                        .iter()
                        .sum::<Vec3>();
                let (to_lamp, distance) = (on_lamp - point).normalize_and_length();
                let seen =
                    -to_lamp.dot(4.0 * lamp.sides[0].cross(lamp.sides[1])) / (distance * distance);
                if nearest(quads, point, to_lamp).is_none_or(|hit| hit.0 > distance - 1e-3) {
                    sums[bounce.min(1)] +=
                        carried * lamp.nits * seen.max(0.0) * normal.dot(to_lamp).max(0.0) / PI;
                }
            }
            let height = random.between(-1.0, 1.0);
            let turn = random.between(0.0, TAU);
            ray = (normal
                + (glam::Vec2::from_angle(turn) * (1.0 - height * height).sqrt()).extend(height))
            .normalize_or(normal);
        }
    }
    sums.map(|sum| sum / paths as f32)
}
