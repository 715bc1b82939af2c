//! What shallows do to the waves. Long ones hand their energy to the surf, whose crests follow the bed's travel times,
//! and all are limited by the depth. `ocean/shore.wgsl` repeats it.

use std::f32::consts::TAU;

use cookhouse_formats::ocean::{Bed, GRAVITY, Sounding};
use glam::{DVec2, Vec2, Vec3};

use super::Sea;

/// McCowan's limit of a wave's height over the depth, and the part of it that the surf takes.
const BREAKING_INDEX: f32 = 0.78;
const SURF_INDEX: f32 = 0.64;

/// The share of its height with which a wave runs up the beach.
const SWASH: f32 = 0.35;

/// The highest wave among many, over the significant height.
const HIGHEST: f32 = 1.7;

/// The metres beyond the bed's edge at which the sea is open.
const MARGIN: f32 = 100.0;

pub(super) struct Shoal {
    /// Multiplies each cascade.
    pub(super) gains: [f32; 3],
    /// How far the surf has moved the water.
    pub(super) lift: Vec3,
    /// Its current, in metres a second.
    pub(super) flow: Vec2,
}

fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// By how much a wave grows as its energy slows, with Eckart's estimate of its wavenumber.
fn shoaling(depth: f32, deep_length: f32) -> f32 {
    let deep = TAU * depth.max(0.01) / deep_length;
    let relative = (deep / deep.tanh().sqrt()).min(10.0);
    ((1.0 + 2.0 * relative / (2.0 * relative).sinh()) * relative.tanh())
        .sqrt()
        .recip()
}

impl Sea {
    /// The waves after which the surf's sets repeat.
    pub const SET: f64 = 7.0;

    /// The height of the surf before it shoals.
    pub fn surf_height(&self) -> f32 {
        0.85 * self.waves.significant_height()
    }

    /// What the bed is like, and how far it counts.
    fn sound(&self, position: DVec2) -> (Sounding, f32) {
        let open = self.waves.depth();
        let Some(bed) = &self.bed else {
            return (
                Sounding {
                    depth: open,
                    seconds: Bed::LONGEST_TRAVEL,
                    shoreward: Vec2::ZERO,
                },
                0.0,
            );
        };
        let own = bed.at(position);
        let outside = ((position - bed.center).abs() - bed.grid.corners()[1]).max_element();
        let away = (outside as f32 / MARGIN).clamp(0.0, 1.0);
        (
            Sounding {
                depth: own.depth.min(open) + (open - own.depth.min(open)) * away * away,
                ..own
            },
            1.0 - away,
        )
    }

    /// At the place where some water rests, after this many waves.
    pub(super) fn shoal(&self, position: DVec2, turns: f32) -> Shoal {
        let (
            Sounding {
                depth,
                seconds,
                shoreward,
            },
            presence,
        ) = self.sound(position);
        let waves = &self.waves;
        let depth = depth.max(0.0);
        let place = self
            .bed
            .as_ref()
            .map_or(Vec2::ZERO, |bed| (position - bed.center).as_vec2());
        let deep_length = GRAVITY * waves.period * waves.period / TAU;
        let reach = (5.0 * self.surf_height()).min(0.2 * deep_length) + 0.01;
        let share = ramp(reach, 0.45 * reach, depth)
            * ramp(90.0, 60.0, seconds)
            * ramp(-20.0, -8.0, seconds)
            * presence;

        let wobble = 0.1 * (place.x / 31.0 + 1.3 * (place.y / 47.0).sin()).sin()
            + 0.07 * (place.y / 19.0).sin()
            + 0.014 * (place.x / 3.1 + 1.5 * (place.y / 2.3).sin()).sin()
            + 0.012 * (place.y / 3.7 + 1.5 * (place.x / 1.7).sin()).sin();
        let phase = turns + seconds / waves.period + wobble;
        let set = TAU * phase / Self::SET as f32;
        let group = 0.76
            + 0.14 * (set + place.x / 83.0 + place.y / 61.0).sin()
            + 0.1 * (3.0 * set + place.x / 13.0 - place.y / 17.0).sin();
        let exposure = (0.3 + 0.7 * ramp(-0.6, 0.5, shoreward.dot(waves.heading)))
            * (0.4 + 0.6 * shoreward.length());
        let offered = self.surf_height() * exposure * group * share;
        let wanted = offered * shoaling(depth, deep_length);
        let limit = SURF_INDEX * depth;
        let height = wanted.min(limit).max(SWASH * offered);
        let steep = ramp(0.25, 0.95, wanted / limit.max(1e-3));

        let age = phase.rem_euclid(1.0);
        let face = 0.5 - 0.43 * steep;
        let round = ramp(
            0.0,
            1.0,
            (1.0 - age / (1.0 - face)).max((age - 1.0 + face) / face),
        );
        let peaked = round + (round * round - round) * steep;
        let rise = height * (peaked - 0.5 + 0.129 * steep);
        let lean = shoreward * (0.7 * height * steep * peaked * peaked);

        let mut room = (BREAKING_INDEX * depth - height).max(0.0);
        let mut gains = [0.0; 3];
        let sheltered = 1.0 - presence * ramp(0.0, -3.0, seconds);
        for cascade in (0..3).rev() {
            let own = waves.heights[cascade];
            let kept = (1.0 - (share * own / (waves.significant_height() + 1e-9)).powi(2))
                .max(0.0)
                .sqrt();
            gains[cascade] = (room / (HIGHEST * own + 1e-9))
                .min(kept * if cascade < 2 { sheltered } else { 1.0 });
            room = (room - gains[cascade] * HIGHEST * own).max(0.0);
        }
        Shoal {
            gains,
            lift: Vec3::new(lean.x, rise, lean.y),
            flow: shoreward * (rise * GRAVITY / Bed::wave_speed(depth)),
        }
    }
}
