//! A rosette of arching fronds.

use cookhouse_math::curve::smoothstep;
use glam::{FloatExt, Vec2, Vec3, vec3};

use super::crown;
use crate::canvas::{Canvas, Leaf, StrokeEnd};
use crate::math::{GOLDEN_ANGLE, horizontal, pitched, rotated};
use crate::mesh::{Material, Mesh, Primitive, Vertex};
use crate::png;
use crate::random::Random;

const SEGMENTS: usize = 6;
/// The number of leaflets on each side of a frond.
const PINNAE: usize = 21;
const GREENS: [Vec3; 2] = [vec3(0.085, 0.155, 0.045), vec3(0.145, 0.21, 0.06)];

/// A frond's width as a fraction of its length. The image is square, so it is stretched across by
/// this.
const WIDTH: f32 = 0.32;

/// One frond: a folded strip along an arc. Angles are in radians.
struct Frond {
    /// The horizontal direction in which it grows.
    heading: Vec3,
    length: f32,
    /// The angle above the horizontal at the base.
    start_pitch: f32,
    /// How much the pitch falls from the base to the tip.
    bend: f32,
    /// How much the tip twists about the stalk.
    roll: f32,
    /// How much the tip curves sideways.
    sway: f32,
    color: Vec3,
}

impl Frond {
    fn add_to(&self, mesh: &mut Mesh) {
        let sideways = self.heading.cross(Vec3::Y);
        let mut stalk = self.heading * 0.04 - Vec3::Y * 0.04;
        let mut vertices = Vec::new();
        for row in 0..=SEGMENTS {
            let t = row as f32 / SEGMENTS as f32;
            let pitch = self.start_pitch - self.bend * t * t.sqrt();
            let tangent = (pitched(self.heading, pitch) + sideways * self.sway * t).normalize();
            let rolled = sideways + sideways.cross(tangent) * self.roll * t;
            let right = rolled.reject_from_normalized(tangent).normalize();
            let facing = right.cross(tangent);
            let half_width = (outline(t) * 1.15 + 0.14).min(1.0);
            // Each row has three vertices: the left edge, the stalk and the right edge.
            for x in [-half_width, 0.0, half_width] {
                let folded = right * x - facing * x.abs() * 0.22;
                vertices.push(Vertex {
                    position: stalk + folded * self.length * WIDTH * 0.5,
                    normal: (facing + right * x * 0.25 + Vec3::Y * 0.5).normalize(),
                    uv: Vec2::new(0.5 + 0.5 * x, 1.0 - t),
                    color: self.color * (0.5 + t).min(1.0),
                });
            }
            stalk += tangent * self.length / SEGMENTS as f32;
        }
        mesh.add_grid(3, vertices);
    }
}

pub(super) fn generate(random: &mut Random) -> Vec<Primitive> {
    let frond_count = random.range_inclusive(17, 25);
    let size = random.range(0.92, 1.04);
    let arch = random.range(1.25, 1.75);
    let start_angle = random.angle();
    let tint = crown::random_tint(random);
    let mut mesh = Mesh::default();
    for index in 0..frond_count {
        // Older fronds lie lower, and some have withered.
        let age = index as f32 / frond_count as f32;
        let mut frond = Frond {
            heading: horizontal(start_angle + index as f32 * GOLDEN_ANGLE + random.symmetric(0.3)),
            length: size * random.range(0.78, 1.08),
            start_pitch: 1.48.lerp(0.8, age) + random.symmetric(0.08),
            bend: arch * random.range(0.8, 1.25),
            roll: random.symmetric(0.5),
            sway: random.symmetric(0.35),
            color: tint,
        };
        let is_withered = age > 0.75 && random.chance(0.3);
        if is_withered {
            frond.color *= vec3(1.0, 0.5, 0.5);
        } else {
            frond.color *= random.range(0.8, 1.0);
        }
        frond.add_to(&mut mesh);
    }
    vec![Primitive {
        name: "fronds",
        mesh,
        material: Material::Foliage {
            color: texture(),
            transmission: 0.3,
        },
    }]
}

/// A frond's relative width at `t`, which is 0 at the base and 1 at the tip.
fn outline(t: f32) -> f32 {
    smoothstep(-0.08, 0.3, t) * ((1.0 - t) * 1.55).min(1.0)
}

/// Paints one frond, pointing up: a stalk with toothed pinnae on both sides.
fn texture() -> Vec<u8> {
    let random = &mut Random::new("frond", 0);
    let mut canvas = Canvas::transparent(512, GREENS[0].midpoint(GREENS[1]));
    for i in 0..PINNAE * 2 {
        let t = 0.15 + 0.82 * libm::powf(i as f32 / (PINNAE * 2) as f32, 0.9);
        let base = Vec2::new(0.5, 1.0 - t);
        let side = [1.0, -1.0][i % 2];
        let direction = rotated(
            Vec2::X * side,
            -side * (0.06 + 0.16 * t + random.symmetric(0.02)),
        );
        let length = 0.48 * outline(t) * random.range(0.9, 1.0);
        let color = GREENS[0].lerp(GREENS[1], t * 0.7 + random.unit() * 0.3);
        let width_ratio = (0.043 - 0.018 * t) / length;
        canvas.draw_leaf(&Leaf {
            base: base - direction * length * 0.2,
            tip: base + direction * length,
            width_ratio: width_ratio * 0.85,
            lobes: 13.0,
            color,
            height: random.unit(),
        });
    }
    let stalk_base = StrokeEnd {
        position: Vec2::new(0.5, 0.985),
        radius: 0.012,
        color: vec3(0.09, 0.075, 0.025),
        // The leaflets' heights are below 1, so the stalk is drawn over them all.
        height: 2.0,
    };
    canvas.draw_stroke(
        stalk_base,
        StrokeEnd {
            position: Vec2::new(0.5, 0.015),
            radius: 0.004,
            color: GREENS[1],
            ..stalk_base
        },
    );
    png::encode_color(&canvas, |texel| texel.opacity)
}
