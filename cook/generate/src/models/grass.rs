//! A loose clump of grass: leaning cards, each a tuft of blades.

use glam::{Vec2, Vec3, vec3};

use super::crown;
use crate::canvas::{Canvas, Nib};
use crate::math::{GOLDEN_ANGLE, heading, raised};
use crate::mesh::{Material, Mesh, Part, Vertex};
use crate::png;
use crate::random::Random;

const TUFTS: usize = 28;
const GREENS: [Vec3; 2] = [vec3(0.125, 0.2, 0.055), vec3(0.21, 0.26, 0.08)];
const STRAW: Vec3 = vec3(0.32, 0.28, 0.12);

/// The share of the image's width that the roots take, and so the card's at its foot.
const FOOT: f32 = 0.9;

pub(super) fn parts(random: &mut Random) -> Vec<Part> {
    let height = random.between(0.44, 0.52);
    let turn = random.angle();
    let tint = crown::tint(random).lerp(Vec3::ONE, 0.5);
    let mut mesh = Mesh::default();
    for tuft in 0..TUFTS {
        let out = ((tuft as f32 + 0.5) / TUFTS as f32).sqrt();
        let radial = heading(turn + tuft as f32 * GOLDEN_ANGLE + random.signed(0.4));
        let level = (heading(random.angle()) + radial * 0.4).normalize();
        let right = level.cross(Vec3::Y);
        let length = height * random.between(0.62, 1.1) * (1.0 - 0.2 * out * out);
        let rise = random.between(1.05, 1.45);
        let color = tint * crown::tint(random).lerp(Vec3::ONE, 0.3);
        let root = radial * out * 0.46 - level * 0.06 - Vec3::Y * 0.03;
        let knee = root + raised(level, rise) * length * 0.5;
        let top = knee + raised(level, rise - random.between(0.2, 0.55)) * length * 0.5;
        // Normals near the ground's own make a meadow one surface in the light.
        let normal = (Vec3::Y - level * 0.35).normalize();
        let row = |(at, v, width): (Vec3, f32, f32)| {
            [-0.5, 0.5].map(|x| Vertex {
                position: at + right * x * width * length * 1.15,
                normal,
                uv: Vec2::new(0.5 + x * width, v),
                color,
            })
        };
        mesh.sheet(
            2,
            [(root, 1.0, FOOT), (knee, 0.5, 1.0), (top, 0.0, 1.0)]
                .into_iter()
                .flat_map(row),
        );
    }
    vec![Part {
        name: "blades",
        mesh,
        material: Material::Foliage {
            color: image(),
            transmission: 0.4,
        },
    }]
}

/// Blades that fan out from the bottom edge, and a few stalks in seed.
fn image() -> Vec<u8> {
    let random = &mut Random::new("tuft", 0);
    let mut canvas = Canvas::clear(512, GREENS[0].midpoint(GREENS[1]));
    for blade in 0..95 {
        let x = random.signed(FOOT * 0.47);
        let seeding = blade < 3;
        let reach = if seeding {
            random.between(0.85, 0.96)
        } else {
            random.between(0.25, 0.92)
        };
        let tip = Vec2::new(
            (0.5 + x * 0.85 + random.signed(0.3) * reach).clamp(0.03, 0.97),
            1.0 - reach,
        );
        let dry = seeding || random.chance(0.07);
        let color = if dry { STRAW } else { random.blend(GREENS) } * random.between(0.8, 1.1);
        let radius = if seeding {
            0.003
        } else {
            random.between(0.0035, 0.007)
        };
        let root = Nib {
            at: Vec2::new(0.5 + x, 0.987),
            radius,
            color: color * 0.7,
            height: random.unit(),
        };
        let bend = Vec2::new(
            root.at.x * 0.85 + tip.x * 0.15,
            1.0 - reach * random.between(0.6, 0.95),
        );
        let end = Nib {
            at: tip,
            radius: 0.0012,
            color: color * 1.12,
            ..root
        };
        canvas.blade(root, bend, end, 8);
        for _ in 0..if seeding { 22 } else { 0 } {
            let at = tip.lerp(bend, random.between(0.02, 0.35));
            let grain = Nib {
                at,
                radius: 0.0035,
                ..end
            };
            canvas.stroke(
                grain,
                Nib {
                    at: at + Vec2::new(random.signed(0.014), -0.018),
                    radius: 0.002,
                    ..grain
                },
            );
        }
    }
    png::color(&canvas, |texel| texel.opacity)
}
