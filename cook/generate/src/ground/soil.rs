//! Crumbly earth with pebbles, twigs and dead leaves.

use glam::{Vec2, Vec3, vec3};

use super::pebbles::Pebbles;
use crate::canvas::{Canvas, Leaf, StrokeEnd, Texel};
use crate::math::rotated;
use crate::noise::Noise;
use crate::random::Random;

pub(super) const SIZE_METRES: f32 = 3.0;

const DAMP: Vec3 = vec3(0.1, 0.073, 0.05);
const DRY: Vec3 = vec3(0.19, 0.145, 0.1);
const STONES: [Vec3; 2] = [vec3(0.19, 0.14, 0.095), vec3(0.23, 0.2, 0.16)];
const LITTER: [Vec3; 2] = [vec3(0.075, 0.045, 0.025), vec3(0.24, 0.16, 0.08)];

const LITTER_COUNT: usize = 900;

pub(super) fn paint(random: &mut Random, side: usize) -> Canvas {
    let noise = Noise::new(random);
    let mut canvas = Canvas::from_fn(side, |point| {
        let lumps = noise.layer(0).fractal(point, [7, 7], 5, 0.58);
        let grain = noise.layer(1).fractal(point, [110, 110], 3, 0.8);
        let clod = noise
            .layer(2)
            .voronoi(point + noise.warp(point, [50, 50], 1) * 0.005, [64, 64]);
        let crumb = (0.4 - clod.offset.length_squared()) * (clod.random[0] + 0.4).max(0.0);
        let dry =
            0.42 + 0.17 * lumps + 0.4 * crumb + 0.2 * noise.layer(3).fractal(point, [9, 9], 3, 0.7);
        Texel::opaque(
            DAMP.lerp(DRY, dry) * (1.0 + 0.18 * grain),
            0.014 * lumps + 0.012 * crumb + 0.0016 * grain,
        )
    });
    Pebbles {
        count: 5000,
        radius: [0.005, 0.018],
        colors: [DAMP, STONES[1]],
    }
    .scatter(&mut canvas, SIZE_METRES, random);
    Pebbles {
        count: 380,
        radius: [0.015, 0.06],
        colors: STONES,
    }
    .scatter(&mut canvas, SIZE_METRES, random);
    for index in 0..LITTER_COUNT {
        draw_litter(&mut canvas, index, random);
    }
    canvas
}

/// Draws a dead leaf for every fifth `index`, and otherwise a twig or, rarely, a stick.
fn draw_litter(canvas: &mut Canvas, index: usize, random: &mut Random) {
    let position = random.point_in_square();
    let one_metre = Vec2::from_angle(random.angle()) / SIZE_METRES;
    let color = random.color_between(LITTER);
    let height = canvas.height_at(position) + 0.005;
    if index.is_multiple_of(5) {
        let tip = position + one_metre * random.range(0.03, 0.07);
        canvas.draw_leaf(&Leaf {
            base: position,
            tip,
            width: 0.5,
            lobes: 3.0,
            color,
            height,
        });
        return;
    }
    let is_stick = index.is_multiple_of(23);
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
