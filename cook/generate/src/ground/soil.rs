//! Crumbly earth with pebbles, twigs and dead leaves.
//!
//! The arguments of `Noise::fractal` after the point are the lattice's columns and rows, the number
//! of octaves, and the gain of each octave.

use glam::{Vec2, Vec3, vec3};

use super::pebbles::Pebbles;
use crate::canvas::{Canvas, Leaf, StrokeEnd, Texel};
use crate::math::rotated;
use crate::noise::Noise;
use crate::random::Random;

/// The width of the surface that the texture covers.
pub(super) const SIZE_METRES: f32 = 3.0;

const DAMP: Vec3 = vec3(0.1, 0.073, 0.05);
const DRY: Vec3 = vec3(0.19, 0.145, 0.1);
const STONES: [Vec3; 2] = [vec3(0.19, 0.14, 0.095), vec3(0.23, 0.2, 0.16)];
const LITTER: [Vec3; 2] = [vec3(0.075, 0.045, 0.025), vec3(0.24, 0.16, 0.08)];

const GRIT: Pebbles = Pebbles {
    count: 5000,
    radius: [0.005, 0.018],
    colors: [DAMP, STONES[1]],
};
const PEBBLES: Pebbles = Pebbles {
    count: 380,
    radius: [0.015, 0.06],
    colors: STONES,
};

/// The number of leaves, twigs and sticks, and how often a leaf and a stick come among them.
const LITTER_COUNT: usize = 900;
const LEAF_INTERVAL: usize = 5;
const STICK_INTERVAL: usize = 23;

/// The amplitudes of the three scales of relief, in metres.
const LUMP_HEIGHT: f32 = 0.014;
const CRUMB_HEIGHT: f32 = 0.012;
const GRAIN_HEIGHT: f32 = 0.0016;

pub(super) fn draw_texture(random: &mut Random, side: usize) -> Canvas {
    let noise = Noise::new(random);
    let mut canvas = Canvas::from_fn(side, |point| bare_soil(noise, point));
    GRIT.scatter(&mut canvas, SIZE_METRES, random);
    PEBBLES.scatter(&mut canvas, SIZE_METRES, random);
    for index in 0..LITTER_COUNT {
        draw_litter(&mut canvas, index, random);
    }
    canvas
}

fn bare_soil(noise: Noise, point: Vec2) -> Texel {
    let lumps = noise.layer(0).fractal(point, [7, 7], 5, 0.58);
    let grain = noise.layer(1).fractal(point, [110, 110], 3, 0.8);

    // Each Voronoi cell holds a dome of random height, which is one crumb of earth.
    let warped = point + noise.warp(point, [50, 50], 1) * 0.005;
    let cell = noise.layer(2).voronoi(warped, [64, 64]);
    let dome = 0.4 - cell.offset.length_squared();
    let crumb = dome * (cell.random[0] + 0.4).max(0.0);

    // Raised earth dries first.
    let patches = noise.layer(3).fractal(point, [9, 9], 3, 0.7);
    let dryness = 0.42 + 0.17 * lumps + 0.4 * crumb + 0.2 * patches;
    let color = DAMP.lerp(DRY, dryness) * (1.0 + 0.18 * grain);
    let height = LUMP_HEIGHT * lumps + CRUMB_HEIGHT * crumb + GRAIN_HEIGHT * grain;
    Texel::opaque(color, height)
}

/// Draws a dead leaf, a twig or a stick, depending on `index`.
fn draw_litter(canvas: &mut Canvas, index: usize, random: &mut Random) {
    let position = random.point_in_square();
    let one_metre = Vec2::from_angle(random.angle()) / SIZE_METRES;
    let color = random.color_between(LITTER);
    let height = canvas.height_at(position) + 0.005;
    if index.is_multiple_of(LEAF_INTERVAL) {
        let tip = position + one_metre * random.range(0.03, 0.07);
        canvas.draw_leaf(&Leaf {
            base: position,
            tip,
            width_ratio: 0.5,
            lobes: 3.0,
            color,
            height,
        });
        return;
    }
    let is_stick = index.is_multiple_of(STICK_INTERVAL);
    let length = if is_stick { 0.22 } else { 0.07 };
    let radius = if is_stick { 0.004 } else { 0.0012 };
    let start = StrokeEnd {
        position,
        radius: radius / SIZE_METRES,
        color,
        height,
    };
    let to_end = one_metre * length * random.range(0.5, 1.0);
    let control = position + rotated(to_end, random.symmetric(0.4)) * 0.5;
    let end = StrokeEnd {
        position: position + to_end,
        ..start
    };
    canvas.draw_blade(start, control, end, 3);
}
