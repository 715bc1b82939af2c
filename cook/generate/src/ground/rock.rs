//! A rock face: tilted facets at four scales, with cracks between some of them.

use glam::{Vec2, Vec3, vec3};

use crate::canvas::{Canvas, Texel};
use crate::math::smoothstep;
use crate::noise::Noise;
use crate::random::Random;

pub(crate) const METRES: f32 = 8.0;

const GREY: Vec3 = vec3(0.25, 0.24, 0.225);
const BROWN: Vec3 = vec3(0.28, 0.235, 0.185);

/// For each scale: its cells across and down, the metres that a facet stands out or tilts, and a crack's width in cells.
const SCALES: [([i32; 2], f32, f32); 4] = [
    ([6, 5], 0.11, 0.016),
    ([9, 17], 0.05, 0.035),
    ([24, 36], 0.02, 0.05),
    ([60, 84], 0.006, 0.0),
];

pub(crate) fn paint(random: &mut Random, side: usize) -> Canvas {
    let noise = Noise::new(random);
    Canvas::from_fn(side, |point| {
        let mut bent = point + noise.warp(point, [11, 11], 4) * 0.006;
        let mut height = 0.0;
        let mut tone = 1.0;
        let mut brown = 0.5;
        let broken = noise.layer(0).fractal(point, [9, 9], 2, 0.6);
        for ((cells, relief, width), layer) in SCALES.into_iter().zip(10..) {
            let cell = noise.layer(layer).cell(bent, cells);
            let [level, across, down, shade] = cell.traits;
            let face = level * 0.45 + cell.offset.dot(Vec2::new(across, down + 0.35)) * 1.2;
            let crack = smoothstep(width + 1e-6, 0.0, cell.margin)
                * smoothstep(0.1, 0.8, cell.border + broken * 0.7);
            height += relief * (face * smoothstep(-0.04, 0.09, cell.margin) - 0.4 * crack);
            tone *= (1.0 + 0.07 * shade + 0.08 * face) * (1.0 - crack * (0.2 + 3.5 * relief));
            brown += 0.15 * across;
            // Finer fractures stop at the borders of the blocks that they are in.
            bent += Vec2::new(shade, across);
        }
        let beds = noise
            .layer(1)
            .fractal(point + Vec2::Y * height * 0.1, [3, 30], 3, 0.7);
        let grain = noise.layer(2).fractal(point, [40, 48], 5, 0.75);
        let streaks = noise.layer(3).fractal(point, [26, 4], 2, 0.6);
        let color = GREY.lerp(BROWN, brown + 0.4 * broken + 0.25 * beds)
            * (1.0 + 0.12 * grain + 0.07 * beds + 0.08 * streaks);
        Texel::solid(color * tone, height + 0.007 * beds + 0.005 * grain)
    })
}
