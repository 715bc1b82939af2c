//! The effect of shallow water on the waves. `ocean/shore.wgsl` does the same on the GPU.
//!
//! Long waves hand their energy to the surf, whose crests follow the sea bed's map of travel times
//! to the shore. The heights of all waves are limited by the depth.
//!
//! A cascade is one band of the waves' lengths; see `waves.rs`.

use std::f32::consts::TAU;

use cookhouse_formats::ocean::{GRAVITY, Seabed, SeabedSample};
use cookhouse_math::curve::smoothstep;
use glam::{DVec2, Vec2, Vec3};

use super::waves::Waves;

/// The surf comes in sets of higher and lower waves, which repeat after this many.
pub(super) const WAVES_PER_SET: f64 = 7.0;

/// McCowan's limit on a wave's height divided by the depth.
const BREAKING_INDEX: f32 = 0.78;

/// The part of [`BREAKING_INDEX`] that the surf may use. The rest is left for short waves.
const SURF_INDEX: f32 = 0.64;

/// The fraction of its height with which a wave runs up the beach.
const SWASH_FRACTION: f32 = 0.35;

/// The height of the highest wave among many, divided by the significant height.
const MAX_HEIGHT_RATIO: f32 = 1.7;

/// Over this many metres beyond the edge of the sea bed, the water blends into open sea.
const SEA_BED_FADE_DISTANCE: f32 = 100.0;

/// The effect of the shore on the water at one point.
pub(super) struct ShoreEffect {
    /// The factor for each cascade's waves.
    pub(super) cascade_gains: [f32; 3],
    /// How far the surf has moved the water.
    pub(super) displacement: Vec3,
    /// The surf's current along X and Z, in metres per second.
    pub(super) current: Vec2,
}

/// The factor by which a wave grows as it slows down, using Eckart's estimate of its wavenumber.
fn shoaling_coefficient(depth: f32, deep_wavelength: f32) -> f32 {
    // `kh` is the wavenumber times the depth.
    let deep_kh = TAU * depth.max(0.01) / deep_wavelength;
    let kh = (deep_kh / deep_kh.tanh().sqrt()).min(10.0);
    let relative_group_velocity = (1.0 + 2.0 * kh / (2.0 * kh).sinh()) * kh.tanh();
    relative_group_velocity.sqrt().recip()
}

/// The height of the surf before it shoals, in metres.
pub(super) fn surf_height(waves: &Waves) -> f32 {
    0.85 * waves.significant_height()
}

/// Samples the sea bed. Also returns its influence, which falls from 1 to 0 beyond its edge.
fn sample_sea_bed(bed: Option<&Seabed>, position: DVec2, open_depth: f32) -> (SeabedSample, f32) {
    let Some(bed) = bed else {
        let open_sea = SeabedSample {
            depth: open_depth,
            seconds: Seabed::MAX_TRAVEL_SECONDS,
            shoreward: Vec2::ZERO,
        };
        return (open_sea, 0.0);
    };
    let [_, half_size] = bed.grid.corners();
    let distance_outside = ((position - bed.center).abs() - half_size).max_element();
    let fade = (distance_outside as f32 / SEA_BED_FADE_DISTANCE).clamp(0.0, 1.0);
    let mut bed_sample = bed.at(position);
    let depth = bed_sample.depth.min(open_depth);
    bed_sample.depth = depth + (open_depth - depth) * fade * fade;
    (bed_sample, 1.0 - fade)
}

/// An irregular shift of the surf's phase, in waves, which keeps the crests from being straight.
fn crest_wobble(position: Vec2) -> f32 {
    let Vec2 { x, y } = position;
    0.1 * (x / 31.0 + 1.3 * (y / 47.0).sin()).sin()
        + 0.07 * (y / 19.0).sin()
        + 0.014 * (x / 3.1 + 1.5 * (y / 2.3).sin()).sin()
        + 0.012 * (y / 3.7 + 1.5 * (x / 1.7).sin()).sin()
}

/// The factor, at most 1, by which the surf's height varies through a set and along the shore.
fn set_envelope(position: Vec2, phase: f32) -> f32 {
    let Vec2 { x, y } = position;
    let angle = TAU * phase / WAVES_PER_SET as f32;
    0.76 + 0.14 * (angle + x / 83.0 + y / 61.0).sin()
        + 0.1 * (3.0 * angle + x / 13.0 - y / 17.0).sin()
}

/// The shape of a surf wave, from 0 in the trough to 1 at the crest, which is at whole phases. As
/// `steepness` rises to 1, the front face shortens and the crest sharpens.
fn wave_profile(phase: f32, steepness: f32) -> f32 {
    let since_crest = phase.rem_euclid(1.0);
    let front_length = 0.5 - 0.43 * steepness;
    let back_slope = 1.0 - since_crest / (1.0 - front_length);
    let front_slope = (since_crest - 1.0 + front_length) / front_length;
    let rounded = smoothstep(0.0, 1.0, back_slope.max(front_slope));
    rounded + (rounded * rounded - rounded) * steepness
}

/// Returns each cascade's amplitude factor. `height_left` is the wave height that the depth allows
/// besides the surf, and the cascades share it, shortest waves first. `exposure` scales every
/// cascade except the shortest, and is 0 in sheltered water.
fn cascade_gains(waves: &Waves, mut height_left: f32, surf_weight: f32, exposure: f32) -> [f32; 3] {
    let mut gains = [0.0; 3];
    for cascade in (0..3).rev() {
        let height = waves.heights[cascade];
        let given_to_surf = surf_weight * height / (waves.significant_height() + 1e-9);
        // Variances add, so this gain removes the energy that the cascade has given to the surf.
        let mut gain = (1.0 - given_to_surf.powi(2)).max(0.0).sqrt();
        if cascade < 2 {
            gain *= exposure;
        }
        let depth_limit = height_left / (MAX_HEIGHT_RATIO * height + 1e-9);
        gains[cascade] = depth_limit.min(gain);
        height_left = (height_left - gains[cascade] * MAX_HEIGHT_RATIO * height).max(0.0);
    }
    gains
}

/// Computes the shore's effect on the water that rests at `position`. `surf_phase` is in waves.
pub(super) fn shore_effect(
    waves: &Waves,
    bed: Option<&Seabed>,
    position: DVec2,
    surf_phase: f32,
) -> ShoreEffect {
    let (bed_sample, bed_influence) = sample_sea_bed(bed, position, waves.depth());
    let depth = bed_sample.depth.max(0.0);
    let seconds_to_shore = bed_sample.seconds;
    let shoreward = bed_sample.shoreward;
    let bed_position = bed.map_or(Vec2::ZERO, |bed| (position - bed.center).as_vec2());

    // There is surf where the water is shallow, from 90 seconds of travel before the shoreline to
    // 20 seconds beyond it.
    let deep_wavelength = GRAVITY * waves.period * waves.period / TAU;
    let surf_depth = (5.0 * surf_height(waves)).min(0.2 * deep_wavelength) + 0.01;
    let surf_weight = smoothstep(surf_depth, 0.45 * surf_depth, depth)
        * smoothstep(90.0, 60.0, seconds_to_shore)
        * smoothstep(-20.0, -8.0, seconds_to_shore)
        * bed_influence;

    let phase = surf_phase + seconds_to_shore / waves.period + crest_wobble(bed_position);
    let facing_waves = 0.3 + 0.7 * smoothstep(-0.6, 0.5, shoreward.dot(waves.heading));
    let shore_exposure = facing_waves * (0.4 + 0.6 * shoreward.length());
    let incoming_height =
        surf_height(waves) * shore_exposure * set_envelope(bed_position, phase) * surf_weight;
    let shoaled_height = incoming_height * shoaling_coefficient(depth, deep_wavelength);
    let breaking_height = SURF_INDEX * depth;
    let height = shoaled_height
        .min(breaking_height)
        .max(SWASH_FRACTION * incoming_height);
    let steepness = smoothstep(0.25, 0.95, shoaled_height / breaking_height.max(1e-3));

    let profile = wave_profile(phase, steepness);
    // The profile's mean, about 0.5 - 0.129 × steepness, is subtracted, so that the surf does not
    // raise the sea level.
    let rise = height * (profile - 0.5 + 0.129 * steepness);
    let lean = shoreward * (0.7 * height * steepness * profile * profile);

    let height_left = (BREAKING_INDEX * depth - height).max(0.0);
    let open_water = 1.0 - bed_influence * smoothstep(0.0, -3.0, seconds_to_shore);
    ShoreEffect {
        cascade_gains: cascade_gains(waves, height_left, surf_weight, open_water),
        displacement: Vec3::new(lean.x, rise, lean.y),
        current: shoreward * (rise * GRAVITY / Seabed::wave_speed(depth)),
    }
}
