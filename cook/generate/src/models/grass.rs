//! A loose clump of grass: leaning cards, each a tuft of blades.

use glam::{Vec2, Vec3, vec3};

use super::crown;
use crate::canvas::{Canvas, StrokeEnd};
use crate::math::{GOLDEN_ANGLE, horizontal, pitched};
use crate::mesh::{Material, Mesh, Primitive, Vertex};
use crate::png;
use crate::random::Random;

const TUFTS: usize = 28;
const BLADES: usize = 95;
/// This many of the blades are stalks with a seed head.
const STALKS: usize = 3;
const SEEDS_PER_STALK: usize = 22;
const GREENS: [Vec3; 2] = [vec3(0.125, 0.2, 0.055), vec3(0.21, 0.26, 0.08)];
const STRAW: Vec3 = vec3(0.32, 0.28, 0.12);

/// The fraction of the texture's width that the roots span. A card narrows to this at its base.
const BASE_WIDTH: f32 = 0.9;

pub(super) fn generate(random: &mut Random) -> Vec<Primitive> {
    let height = random.range(0.44, 0.52);
    let start_angle = random.angle();
    let tint = crown::random_tint(random).lerp(Vec3::ONE, 0.5);
    let mut mesh = Mesh::default();
    for tuft in 0..TUFTS {
        // The tufts lie on a Vogel spiral, which covers a disc evenly.
        let distance = ((tuft as f32 + 0.5) / TUFTS as f32).sqrt();
        let radial = horizontal(start_angle + tuft as f32 * GOLDEN_ANGLE + random.symmetric(0.4));
        let heading = (horizontal(random.angle()) + radial * 0.4).normalize();
        let right = heading.cross(Vec3::Y);
        let length = height * random.range(0.62, 1.1) * (1.0 - 0.2 * distance * distance);
        let pitch = random.range(1.05, 1.45);
        let color = tint * crown::random_tint(random).lerp(Vec3::ONE, 0.3);
        let root = radial * distance * 0.46 - heading * 0.06 - Vec3::Y * 0.03;
        let bend = root + pitched(heading, pitch) * length * 0.5;
        let top = bend + pitched(heading, pitch - random.range(0.2, 0.55)) * length * 0.5;
        // Normals that are close to the ground's normal make a meadow shade as one surface.
        let normal = (Vec3::Y - heading * 0.35).normalize();
        let row = |center: Vec3, v: f32, width: f32| {
            [-0.5, 0.5].map(|x| Vertex {
                position: center + right * x * width * length * 1.15,
                normal,
                uv: Vec2::new(0.5 + x * width, v),
                color,
            })
        };
        let rows = [
            row(root, 1.0, BASE_WIDTH),
            row(bend, 0.5, 1.0),
            row(top, 0.0, 1.0),
        ];
        mesh.add_grid(2, rows.concat());
    }
    vec![Primitive {
        name: "blades",
        mesh,
        material: Material::Foliage {
            color: texture(),
            transmission: 0.4,
        },
    }]
}

/// Paints blades that fan out from the bottom edge, and a few stalks with seed heads.
fn texture() -> Vec<u8> {
    let random = &mut Random::new("tuft", 0);
    let mut canvas = Canvas::transparent(512, GREENS[0].midpoint(GREENS[1]));
    for blade in 0..BLADES {
        draw_blade(&mut canvas, blade < STALKS, random);
    }
    png::encode_color(&canvas, |texel| texel.opacity)
}

fn draw_blade(canvas: &mut Canvas, is_stalk: bool, random: &mut Random) {
    let x = random.symmetric(BASE_WIDTH * 0.47);
    let length = if is_stalk {
        random.range(0.85, 0.96)
    } else {
        random.range(0.25, 0.92)
    };
    let tip_x = 0.5 + x * 0.85 + random.symmetric(0.3) * length;
    let tip = Vec2::new(tip_x.clamp(0.03, 0.97), 1.0 - length);
    let is_dry = is_stalk || random.chance(0.07);
    let hue = if is_dry {
        STRAW
    } else {
        random.color_between(GREENS)
    };
    let color = hue * random.range(0.8, 1.1);
    let radius = if is_stalk {
        0.003
    } else {
        random.range(0.0035, 0.007)
    };
    let root = StrokeEnd {
        position: Vec2::new(0.5 + x, 0.987),
        radius,
        color: color * 0.7,
        height: random.unit(),
    };
    let control = Vec2::new(
        root.position.x * 0.85 + tip.x * 0.15,
        1.0 - length * random.range(0.6, 0.95),
    );
    let end = StrokeEnd {
        position: tip,
        radius: 0.0012,
        color: color * 1.12,
        ..root
    };
    canvas.draw_blade(root, control, end, 8);
    if is_stalk {
        draw_seed_head(canvas, end, control, random);
    }
}

/// Draws seeds between a stalk's tip and the control point of its curve.
fn draw_seed_head(canvas: &mut Canvas, tip: StrokeEnd, control: Vec2, random: &mut Random) {
    for _ in 0..SEEDS_PER_STALK {
        let position = tip.position.lerp(control, random.range(0.02, 0.35));
        let start = StrokeEnd {
            position,
            radius: 0.0035,
            ..tip
        };
        let end = StrokeEnd {
            position: position + Vec2::new(random.symmetric(0.014), -0.018),
            radius: 0.002,
            ..tip
        };
        canvas.draw_stroke(start, end);
    }
}
