//! The material of trunks and branches.

use glam::Vec3;

use crate::canvas::{Canvas, Texel};
use crate::math::smoothstep;
use crate::mesh::{Material, Mesh, Part};
use crate::noise::Noise;
use crate::png;
use crate::random::Random;

/// The side of the bark that the image shows.
pub(super) const METRES: f32 = 0.9;

/// `wood` in plates of `color` between dark furrows. There are `plates` of them across and down the image.
pub(super) fn part(wood: Mesh, color: Vec3, plates: [i32; 2]) -> Part {
    let noise = Noise::new(&mut Random::new("bark", 0));
    let canvas = Canvas::from_fn(256, |point| {
        let plate = noise.cell(point + noise.warp(point, [8, 10], 3) * 0.014, plates);
        let ridge = smoothstep(-0.05, 0.28, plate.margin);
        let grain = noise.layer(0).fractal(point, [44, 18], 3, 0.8);
        let lichen = smoothstep(0.1, 0.9, noise.layer(1).fractal(point, [5, 4], 4, 0.7)) * ridge;
        let color = color.lerp(Vec3::new(0.17, 0.18, 0.14), lichen * 0.5);
        Texel::solid(
            color * (0.35 + 0.75 * ridge) * (1.0 + 0.15 * plate.traits[0] + 0.28 * grain),
            0.0,
        )
    });
    Part {
        name: "bark",
        mesh: wood,
        material: Material::Solid {
            color: png::color(&canvas, |_| 1.0),
            normal: None,
        },
    }
}
