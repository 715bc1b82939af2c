//! A rosette of arching fronds.

use glam::{FloatExt, Vec2, Vec3, vec3};

use super::crown;
use crate::canvas::{Canvas, Leaf, Nib};
use crate::math::{GOLDEN_ANGLE, heading, raised, smoothstep, turned};
use crate::mesh::{Material, Mesh, Part, Vertex};
use crate::png;
use crate::random::Random;

const SEGMENTS: usize = 6;
const PINNAE: usize = 21;
const GREENS: [Vec3; 2] = [vec3(0.085, 0.155, 0.045), vec3(0.145, 0.21, 0.06)];

/// A frond's width for its length. The image is square, so it is stretched across by this.
const WIDTH: f32 = 0.32;

pub(super) fn parts(random: &mut Random) -> Vec<Part> {
    let fronds = random.count(17, 25);
    let size = random.between(0.92, 1.04);
    let arch = random.between(1.25, 1.75);
    let turn = random.angle();
    let tint = crown::tint(random);
    let mut mesh = Mesh::default();
    for frond in 0..fronds {
        // Older fronds lie lower, and some have withered.
        let age = frond as f32 / fronds as f32;
        let level = heading(turn + frond as f32 * GOLDEN_ANGLE + random.signed(0.3));
        let length = size * random.between(0.78, 1.08);
        let start = 1.48.lerp(0.8, age) + random.signed(0.08);
        let bend = arch * random.between(0.8, 1.25);
        let roll = random.signed(0.5);
        let sway = random.signed(0.35);
        let withered = age > 0.75 && random.chance(0.3);
        let color = tint
            * if withered {
                vec3(1.0, 0.5, 0.5)
            } else {
                Vec3::splat(random.between(0.8, 1.0))
            };
        let mut at = level * 0.04 - Vec3::Y * 0.04;
        let mut vertices = Vec::new();
        for row in 0..=SEGMENTS {
            let t = row as f32 / SEGMENTS as f32;
            let aside = level.cross(Vec3::Y);
            let way = (raised(level, start - bend * t * t.sqrt()) + aside * sway * t).normalize();
            let right = (aside + aside.cross(way) * roll * t)
                .reject_from_normalized(way)
                .normalize();
            let facing = right.cross(way);
            let reach = (outline(t) * 1.15 + 0.14).min(1.0);
            vertices.extend([-reach, 0.0, reach].map(|x| Vertex {
                position: at + (right * x - facing * x.abs() * 0.22) * length * WIDTH * 0.5,
                normal: (facing + right * x * 0.25 + Vec3::Y * 0.5).normalize(),
                uv: Vec2::new(0.5 + 0.5 * x, 1.0 - t),
                color: color * (0.5 + t).min(1.0),
            }));
            at += way * length / SEGMENTS as f32;
        }
        mesh.sheet(3, vertices);
    }
    vec![Part {
        name: "fronds",
        mesh,
        material: Material::Foliage {
            color: image(),
            transmission: 0.3,
        },
    }]
}

/// A frond's width `t` of the way up it, as a share of the greatest.
fn outline(t: f32) -> f32 {
    smoothstep(-0.08, 0.3, t) * ((1.0 - t) * 1.55).min(1.0)
}

/// One frond, pointing up: a stalk with toothed pinnae on both sides.
fn image() -> Vec<u8> {
    let random = &mut Random::new("frond", 0);
    let mut canvas = Canvas::clear(512, GREENS[0].midpoint(GREENS[1]));
    for i in 0..PINNAE * 2 {
        let t = 0.15 + 0.82 * libm::powf(i as f32 / (PINNAE * 2) as f32, 0.9);
        let base = Vec2::new(0.5, 1.0 - t);
        let side = [1.0, -1.0][i % 2];
        let way = turned(
            Vec2::X * side,
            -side * (0.06 + 0.16 * t + random.signed(0.02)),
        );
        let length = 0.48 * outline(t) * random.between(0.9, 1.0);
        let color = GREENS[0].lerp(GREENS[1], t * 0.7 + random.unit() * 0.3);
        let width = (0.043 - 0.018 * t) / length;
        canvas.leaf(&Leaf {
            base: base - way * length * 0.2,
            tip: base + way * length,
            width: width * 0.85,
            lobes: 13.0,
            color,
            height: random.unit(),
        });
    }
    let foot = Nib {
        at: Vec2::new(0.5, 0.985),
        radius: 0.012,
        color: vec3(0.09, 0.075, 0.025),
        height: 2.0,
    };
    canvas.stroke(
        foot,
        Nib {
            at: Vec2::new(0.5, 0.015),
            radius: 0.004,
            color: GREENS[1],
            ..foot
        },
    );
    png::color(&canvas, |texel| texel.opacity)
}
