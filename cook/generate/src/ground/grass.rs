//! Turf from above: tufts of blades over thatch.
//!
//! The arguments of `Noise::fractal` after the point are the lattice's columns and rows, the number
//! of octaves, and the gain of each octave.

use cookhouse_math::curve::smoothstep;
use glam::{Vec2, Vec3, vec3};

use crate::canvas::{Canvas, Leaf, StrokeEnd, Texel};
use crate::math::rotated;
use crate::noise::Noise;
use crate::random::Random;

/// The width of the surface that the texture covers.
pub(super) const SIZE_METRES: f32 = 3.0;

const THATCH: Vec3 = vec3(0.055, 0.06, 0.028);
const LUSH: Vec3 = vec3(0.078, 0.13, 0.038);
const PARCHED: Vec3 = vec3(0.135, 0.168, 0.054);
const STRAW: Vec3 = vec3(0.25, 0.22, 0.09);
const CLOVER: Vec3 = vec3(0.075, 0.135, 0.048);

const TUFTS: usize = 6500;
const BLADES_PER_TUFT: usize = 10;
const CLOVERS: usize = 260;

pub(super) fn draw_texture(random: &mut Random, side: usize) -> Canvas {
    let noise = Noise::new(random);
    let mut canvas = Canvas::from_fn(side, |point| {
        let color = THATCH * (1.0 + 0.5 * noise.layer(1).gradient(point, [90, 90]));
        Texel::opaque(color, ground_height(noise, point))
    });
    for _ in 0..TUFTS {
        draw_tuft(&mut canvas, noise, random);
    }
    for _ in 0..CLOVERS {
        draw_clover(&mut canvas, noise, random);
    }
    canvas
}

fn ground_height(noise: Noise, point: Vec2) -> f32 {
    0.011 * noise.layer(0).fractal(point, [8, 8], 3, 0.6)
}

fn draw_tuft(canvas: &mut Canvas, noise: Noise, random: &mut Random) {
    let center = random.point_in_square();
    let scale = random.range(0.55, 1.25);
    let dry_patches = noise.layer(2).fractal(center, [7, 7], 3, 0.7);
    let dryness = smoothstep(-1.1, 1.1, dry_patches + random.symmetric(0.5));
    let lean = noise.warp(center, [6, 6], 2);
    let height = ground_height(noise, center);
    for _ in 0..BLADES_PER_TUFT {
        let green = LUSH.lerp(PARCHED, dryness) * random.range(0.75, 1.3);
        let color = if random.chance(0.02 + 0.1 * dryness) {
            STRAW * random.range(0.6, 1.1)
        } else {
            green
        };
        let direction = Vec2::from_angle(random.angle()) + lean;
        let to_tip = direction * scale * random.range(0.035, 0.085) / SIZE_METRES;
        let position = center + (random.point_in_square() - 0.5) * 0.03 / SIZE_METRES;
        let root = StrokeEnd {
            position,
            radius: 0.003 / SIZE_METRES,
            color: color * 0.65,
            height: height + 0.004,
        };
        let rise = scale * random.range(0.01, 0.02);
        let tip = StrokeEnd {
            position: position + to_tip,
            radius: 0.0008 / SIZE_METRES,
            color: color * 1.2,
            height: height + rise,
        };
        let control = position + rotated(to_tip, random.symmetric(0.5)) * 0.5;
        canvas.draw_blade(root, control, tip, 2);
    }
}

/// Draws three round leaves, about a third of a turn apart.
fn draw_clover(canvas: &mut Canvas, noise: Noise, random: &mut Random) {
    let base = random.point_in_square();
    let start_angle = random.angle();
    let length = random.range(0.015, 0.03) / SIZE_METRES;
    let height = ground_height(noise, base) + 0.016;
    for leaf in 0..3 {
        let tip = base + Vec2::from_angle(start_angle + leaf as f32 * 2.1) * length;
        let color = CLOVER * random.range(0.8, 1.3);
        canvas.draw_leaf(&Leaf {
            base,
            tip,
            width_ratio: 0.8,
            lobes: 0.0,
            color,
            height,
        });
    }
}
