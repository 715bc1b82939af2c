//! The moon's near side: seas where the real ones lie, and generated craters.

use std::f32::consts::PI;

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use super::noise::{Lattice, random};
use super::two_channels;

const SIDE: usize = 256;
const CRATERS: u64 = 1400;

/// The latitude, longitude and radius of each sea, in degrees.
const SEAS: [[f32; 3]; 15] = [
    [34.0, -16.0, 18.0],
    [28.0, 18.0, 11.0],
    [8.0, 30.0, 13.0],
    [17.0, 59.0, 8.5],
    [-6.0, 52.0, 10.0],
    [-15.0, 35.0, 6.0],
    [-21.0, -16.0, 11.0],
    [-24.0, -39.0, 6.5],
    [13.0, 4.0, 5.0],
    [6.0, -28.0, 12.0],
    [-7.0, -26.0, 8.0],
    [8.0, -52.0, 17.0],
    [32.0, -55.0, 15.0],
    [57.0, -12.0, 4.5],
    [56.0, 14.0, 4.0],
];

/// The same of the young craters, which have bright rays.
const RAYED: [[f32; 3]; 4] = [
    [-43.0, -11.0, 1.6],
    [10.0, -20.0, 1.5],
    [8.0, -38.0, 0.7],
    [24.0, -47.0, 0.7],
];

/// A unit vector, with east along X, north along Y and the Earth along Z.
fn place(latitude: f32, longitude: f32) -> Vec3 {
    let [(north, flat), (east, near)] = [latitude, longitude].map(libm::sincosf);
    Vec3::new(east * flat, north, near * flat)
}

fn circle([latitude, longitude, radius]: [f32; 3]) -> (Vec3, f32) {
    (
        place(latitude.to_radians(), longitude.to_radians()),
        radius.to_radians(),
    )
}

/// From 0 in the highlands to 1 in a sea.
fn sea_share(point: Vec3) -> f32 {
    let within = SEAS
        .map(circle)
        .map(|(center, radius)| radius - point.distance(center));
    let shore = Lattice { seed: 7, cells: 12 }.octaves(Lattice::gradient, point / 2.0, 4, 0.6);
    (0.5 + (within.into_iter().fold(-1.0, f32::max) + 0.06 * shore) / 0.07).clamp(0.0, 1.0)
}

/// The near hemisphere by longitude and latitude, with north at the top. Red is the albedo, where 1 is twice the
/// disc's mean. Green is the height, over a range of 1/50 of the radius.
pub fn moon() -> Vec<u8> {
    let crater = |index: u64| {
        let draw = random(2 * index);
        let age = random(2 * index + 1);
        let center = place(libm::asinf(2.0 * draw.x - 1.0), (draw.y - 0.5) * PI);
        // The number that are wider than some width falls with its square. Lava has drowned most in the seas.
        (age.x > 0.9 * sea_share(center)).then(|| (center, 0.012 / (draw.z + 0.015).sqrt(), age.y))
    };
    let rayed = RAYED.map(circle);
    let craters: Vec<_> = (0..CRATERS)
        .filter_map(crater)
        .chain(rayed.map(|own| (own.0, own.1, 1.0)))
        .collect();
    let point_of = |texel: usize| {
        let [x, y] =
            [texel % SIDE, texel / SIDE].map(|at| ((at as f32 + 0.5) / SIDE as f32 - 0.5) * PI);
        place(-y, x)
    };
    let texel = |texel: usize| {
        let point = point_of(texel);
        let mottle = Lattice { seed: 8, cells: 8 };
        let sea = sea_share(point);
        let rough = mottle.octaves(Lattice::gradient, point / 2.0, 5, 0.7);
        let mut albedo = 1.0 - 0.47 * sea + 0.09 * rough;
        let mut height = 0.0007 * rough * (1.0 - sea) - 0.001 * sea;
        for &(center, radius, youth) in &craters {
            let across = point.distance(center) / radius;
            if across < 2.0 {
                // A bowl, and a rim that slopes away outside.
                let rim = 0.3 * (2.0 - across) * (2.0 - across) * (2.0 - across);
                height += (across * across * across - 0.7).min(rim)
                    * 0.012
                    * radius.sqrt()
                    * (0.5 + 0.5 * youth);
                albedo += 0.25 * youth * youth * youth * rim.min(0.6);
            }
        }
        for (center, radius) in rayed {
            let offset = point - center;
            let rays = Lattice { seed: 9, cells: 16 };
            let streak = rays.gradient(offset.normalize_or_zero() / 2.0).max(0.0);
            let fade = |reach: f32| libm::expf(-offset.length() / (reach * radius));
            albedo += 0.5 * streak * fade(14.0) + 0.4 * fade(2.5);
        }
        Vec2::new(albedo, 0.5 + height * 50.0)
    };
    let texels: Vec<Vec2> = (0..SIDE * SIDE).into_par_iter().map(texel).collect();
    // A texel's share of the disc is its area times how squarely it faces the Earth.
    let share = |texel: usize| point_of(texel).z * point_of(texel).with_y(0.0).length();
    let sum: Vec2 = texels
        .iter()
        .enumerate()
        .map(|(at, own)| Vec2::new(own.x, 1.0) * share(at))
        .sum();
    two_channels(
        SIDE,
        texels
            .iter()
            .map(|own| own.with_x(own.x * 0.5 * sum.y / sum.x))
            .collect(),
        8,
    )
}
