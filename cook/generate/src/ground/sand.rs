//! Sand with wind ripples.
//!
//! The arguments of `Noise::fractal` after the point are the lattice's columns and rows, the number
//! of octaves, and the gain of each octave.

use std::f32::consts::TAU;

use cookhouse_math::curve::smoothstep;
use glam::{Vec2, Vec3, vec3};

use super::pebbles::Pebbles;
use crate::canvas::{Canvas, Texel};
use crate::noise::Noise;
use crate::random::Random;

/// The width of the surface that the texture covers.
pub(super) const SIZE_METRES: f32 = 3.0;

const PALE: Vec3 = vec3(0.49, 0.395, 0.275);
const DARK: Vec3 = vec3(0.385, 0.295, 0.2);

/// Wave vectors in whole cycles, so that they tile. Where one fades into another, crests fork and
/// end.
const WAVES: [Vec2; 4] = [
    Vec2::new(3.0, 22.0),
    Vec2::new(6.0, 24.0),
    Vec2::new(0.0, 25.0),
    Vec2::new(5.0, 19.0),
];

const PEBBLES: Pebbles = Pebbles {
    count: 700,
    radius: [0.003, 0.012],
    colors: [vec3(0.27, 0.2, 0.14), vec3(0.55, 0.47, 0.36)],
};

/// The amplitudes of the three scales of relief, in metres.
const SWELL_HEIGHT: f32 = 0.007;
const RIPPLE_HEIGHT: f32 = 0.0045;
const GRAIN_HEIGHT: f32 = 0.000_35;

pub(super) fn draw_texture(random: &mut Random, side: usize) -> Canvas {
    let noise = Noise::new(random);
    let mut canvas = Canvas::from_fn(side, |point| bare_sand(noise, point));
    PEBBLES.scatter(&mut canvas, SIZE_METRES, random);
    canvas
}

fn bare_sand(noise: Noise, point: Vec2) -> Texel {
    let ripple_strength = 0.8 + 0.35 * noise.layer(1).gradient(point, [5, 5]);
    let ripple = ripple(noise.layer(0), point) * ripple_strength;
    let swell = noise.layer(2).fractal(point, [5, 5], 5, 0.45);
    let grain = noise.layer(3).fractal(point, [130, 130], 3, 1.0);
    let patches = noise.layer(4).fractal(point, [7, 7], 4, 0.7);
    // Heavy dark grains gather in the troughs.
    let paleness = 0.55 + 0.13 * ripple + 0.17 * patches;
    let color = DARK.lerp(PALE, paleness) * (1.0 + 0.06 * grain);
    let height = RIPPLE_HEIGHT * ripple + SWELL_HEIGHT * swell + GRAIN_HEIGHT * grain;
    Texel::opaque(color, height)
}

/// The height of the ripples, from about -1 to 1. It is phasor noise (Tricard and others, 2019).
fn ripple(noise: Noise, point: Vec2) -> f32 {
    let warped = point + Vec2::Y * noise.fractal(point, [7, 4], 3, 0.4) * 0.016;
    let mut phasor = Vec2::ZERO;
    for (wave, layer) in WAVES.iter().zip(10..) {
        let weight = 0.45 + noise.layer(layer).gradient(point, [4, 5]);
        // The layer's number also serves as an arbitrary phase offset.
        let phase = wave.dot(warped) * TAU + layer as f32;
        phasor += Vec2::from_angle(phase) * weight * weight * weight.abs();
    }
    let Vec2 { x: cosine, y: sine } = phasor.normalize_or_zero();
    // The second harmonic gives each ripple a gentle side and a steep one.
    let profile = sine + 0.45 * sine * cosine + 0.12 * (sine * sine - cosine * cosine);
    // Where the waves cancel, the phase is undefined, so the ripple fades out.
    profile * smoothstep(-0.05, 0.22, phasor.length())
}
