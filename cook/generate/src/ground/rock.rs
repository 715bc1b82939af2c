//! A rock face: tilted facets at four scales, with cracks between some of them.
//!
//! The arguments of `Noise::fractal` after the point are the lattice's columns and rows, the number
//! of octaves, and the gain of each octave.

use cookhouse_math::curve::smoothstep;
use glam::{Vec2, Vec3, vec3};

use crate::canvas::{Canvas, Texel};
use crate::noise::Noise;
use crate::random::Random;

/// The width of the surface that the texture covers.
pub(crate) const SIZE_METRES: f32 = 8.0;

const GREY: Vec3 = vec3(0.25, 0.24, 0.225);
const BROWN: Vec3 = vec3(0.28, 0.235, 0.185);

/// One scale of fractures, which is a Voronoi diagram with a tilted facet in each cell.
struct FractureScale {
    /// The number of cells across and down the image.
    cells: [i32; 2],
    /// How far a facet stands out or tilts, in metres.
    relief: f32,
    /// The width of a crack, in cells.
    crack_width: f32,
}

const SCALES: [FractureScale; 4] = [
    FractureScale {
        cells: [6, 5],
        relief: 0.11,
        crack_width: 0.016,
    },
    FractureScale {
        cells: [9, 17],
        relief: 0.05,
        crack_width: 0.035,
    },
    FractureScale {
        cells: [24, 36],
        relief: 0.02,
        crack_width: 0.05,
    },
    FractureScale {
        cells: [60, 84],
        relief: 0.006,
        crack_width: 0.0,
    },
];

pub(crate) fn draw_texture(random: &mut Random, side: usize) -> Canvas {
    let noise = Noise::new(random);
    Canvas::from_fn(side, |point| texel(noise, point))
}

fn texel(noise: Noise, point: Vec2) -> Texel {
    let mut warped = point + noise.warp(point, [11, 11], 4) * 0.006;
    let mut height = 0.0;
    let mut brightness = 1.0;
    let mut brownness = 0.5;
    let weathering = noise.layer(0).fractal(point, [9, 9], 2, 0.6);
    // Each scale has a separate noise layer, numbered clear of the others in this function.
    for (scale, layer) in SCALES.iter().zip(10..) {
        let cell = noise.layer(layer).voronoi(warped, scale.cells);
        let [elevation, tilt_x, tilt_y, shade] = cell.random;
        let facet = elevation * 0.45 + cell.offset.dot(Vec2::new(tilt_x, tilt_y + 0.35)) * 1.2;
        // The tiny addend keeps the two edges apart where the crack width is 0.
        let near_border = smoothstep(scale.crack_width + 1e-6, 0.0, cell.border_distance);
        let crack = near_border * smoothstep(0.1, 0.8, cell.border_random + weathering * 0.7);
        let bevel = smoothstep(-0.04, 0.09, cell.border_distance);
        height += scale.relief * (facet * bevel - 0.4 * crack);
        let crack_shadow = 1.0 - crack * (0.2 + 3.5 * scale.relief);
        brightness *= (1.0 + 0.07 * shade + 0.08 * facet) * crack_shadow;
        brownness += 0.15 * tilt_x;
        // A different offset in each block makes finer fractures stop at its borders.
        warped += Vec2::new(shade, tilt_x);
    }
    let strata_point = point + Vec2::Y * height * 0.1;
    let strata = noise.layer(1).fractal(strata_point, [3, 30], 3, 0.7);
    let grain = noise.layer(2).fractal(point, [40, 48], 5, 0.75);
    let streaks = noise.layer(3).fractal(point, [26, 4], 2, 0.6);
    let hue = GREY.lerp(BROWN, brownness + 0.4 * weathering + 0.25 * strata);
    let color = hue * (1.0 + 0.12 * grain + 0.07 * strata + 0.08 * streaks);
    Texel::opaque(color * brightness, height + 0.007 * strata + 0.005 * grain)
}
