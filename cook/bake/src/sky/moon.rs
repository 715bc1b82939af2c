//! The moon's near side: seas where the real ones lie, and generated craters.

use std::f32::consts::PI;

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use super::noise::{Lattice, random};
use super::rg8::write_rg8;

const SIDE: usize = 256;
const RANDOM_CRATERS: u64 = 1400;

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

/// The latitude, longitude and radius of the young craters, which have bright rays.
const RAYED_CRATERS: [[f32; 3]; 4] = [
    [-43.0, -11.0, 1.6],
    [10.0, -20.0, 1.5],
    [8.0, -38.0, 0.7],
    [24.0, -47.0, 0.7],
];

/// Returns the unit vector at a latitude and longitude in radians. East is along X, north is along
/// Y and the Earth is along Z.
fn direction(latitude: f32, longitude: f32) -> Vec3 {
    let (sin_latitude, cos_latitude) = libm::sincosf(latitude);
    let (sin_longitude, cos_longitude) = libm::sincosf(longitude);
    Vec3::new(
        sin_longitude * cos_latitude,
        sin_latitude,
        cos_longitude * cos_latitude,
    )
}

/// Converts a row of the tables above to a centre and a radius on the unit sphere.
fn circle(degrees: [f32; 3]) -> (Vec3, f32) {
    let [latitude, longitude, radius] = degrees.map(f32::to_radians);
    (direction(latitude, longitude), radius)
}

/// Returns a mask that goes from 0 in the lunar highlands to 1 in the maria.
fn maria_mask(point: Vec3) -> f32 {
    let depths = SEAS
        .map(circle)
        .map(|(center, radius)| radius - point.distance(center));
    let shore_noise =
        Lattice { seed: 7, cells: 12 }.octaves(Lattice::gradient, point / 2.0, 4, 0.6);
    let depth = depths.into_iter().fold(-1.0, f32::max) + 0.06 * shore_noise;
    (0.5 + depth / 0.07).clamp(0.0, 1.0)
}

struct Crater {
    center: Vec3,
    radius: f32,
    /// This runs from 0 for an eroded crater to 1 for a deep, bright one.
    youth: f32,
}

fn craters() -> Vec<Crater> {
    let mut craters = Vec::new();
    for index in 0..RANDOM_CRATERS {
        let placement = random(2 * index);
        let history = random(2 * index + 1);
        let center = direction(
            libm::asinf(2.0 * placement.x - 1.0),
            (placement.y - 0.5) * PI,
        );
        // Lava has buried most of the craters in the seas.
        if history.x > 0.9 * maria_mask(center) {
            // The number of craters above a given width falls with the square of that width.
            let radius = 0.012 / (placement.z + 0.015).sqrt();
            craters.push(Crater {
                center,
                radius,
                youth: history.y,
            });
        }
    }
    for (center, radius) in RAYED_CRATERS.map(circle) {
        craters.push(Crater {
            center,
            radius,
            youth: 1.0,
        });
    }
    craters
}

fn texel_direction(texel: usize) -> Vec3 {
    let angle = |index: usize| ((index as f32 + 0.5) / SIDE as f32 - 0.5) * PI;
    direction(-angle(texel / SIDE), angle(texel % SIDE))
}

/// Returns the albedo, before it is normalised, and the encoded height at a point.
fn surface(point: Vec3, craters: &[Crater]) -> Vec2 {
    let sea = maria_mask(point);
    let mottling = Lattice { seed: 8, cells: 8 }.octaves(Lattice::gradient, point / 2.0, 5, 0.7);
    let mut albedo = 1.0 - 0.47 * sea + 0.09 * mottling;
    let mut height = 0.0007 * mottling * (1.0 - sea) - 0.001 * sea;
    for &Crater {
        center,
        radius,
        youth,
    } in craters
    {
        let radii = point.distance(center) / radius;
        if radii < 2.0 {
            // A crater is a bowl, with a rim that slopes away outside.
            let bowl = radii * radii * radii - 0.7;
            let rim = 0.3 * (2.0 - radii) * (2.0 - radii) * (2.0 - radii);
            height += bowl.min(rim) * 0.012 * radius.sqrt() * (0.5 + 0.5 * youth);
            albedo += 0.25 * youth * youth * youth * rim.min(0.6);
        }
    }
    for (center, radius) in RAYED_CRATERS.map(circle) {
        let offset = point - center;
        let rays = Lattice { seed: 9, cells: 16 };
        let streak = rays.gradient(offset.normalize_or_zero() / 2.0).max(0.0);
        let fade = |radii: f32| libm::expf(-offset.length() / (radii * radius));
        albedo += 0.5 * streak * fade(14.0) + 0.4 * fade(2.5);
    }
    Vec2::new(albedo, 0.5 + height * 50.0)
}

/// Returns the near hemisphere by longitude and latitude, with north at the top. Red is the albedo,
/// where 1 is twice the disc's mean. Green is the height, over a range of 1/50 of the radius.
pub fn moon() -> Vec<u8> {
    let craters = craters();
    let mut texels: Vec<Vec2> = (0..SIDE * SIDE)
        .into_par_iter()
        .map(|texel| surface(texel_direction(texel), &craters))
        .collect();
    let mut total_albedo = 0.0;
    let mut total_weight = 0.0;
    for (index, texel) in texels.iter().enumerate() {
        // The albedo is averaged over the disc that is seen from the Earth. A texel's fraction of
        // the disc is its area times how squarely it faces the Earth.
        let point = texel_direction(index);
        let weight = point.z * point.with_y(0.0).length();
        total_albedo += texel.x * weight;
        total_weight += weight;
    }
    for texel in &mut texels {
        texel.x = texel.x * 0.5 * total_weight / total_albedo;
    }
    let mip_count = 8;
    write_rg8(SIDE, texels, mip_count)
}
