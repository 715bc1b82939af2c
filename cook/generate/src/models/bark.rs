//! The material of trunks and branches.

use glam::Vec3;

use crate::canvas::{Canvas, Texel};
use crate::math::smoothstep;
use crate::mesh::{Material, Mesh, Primitive};
use crate::noise::Noise;
use crate::png;
use crate::random::Random;

/// The width of the bark that the texture covers.
pub(super) const SIZE_METRES: f32 = 0.9;

/// Textures `wood` with plates of `color` between dark furrows. `plates` is their number across and
/// down the texture.
pub(super) fn primitive(wood: Mesh, color: Vec3, plates: [i32; 2]) -> Primitive {
    let noise = Noise::new(&mut Random::new("bark", 0));
    let canvas = Canvas::from_fn(256, |point| {
        let plate = noise.voronoi(point + noise.warp(point, [8, 10], 3) * 0.014, plates);
        let ridge = smoothstep(-0.05, 0.28, plate.border_distance);
        let grain = noise.layer(0).fractal(point, [44, 18], 3, 0.8);
        let lichen = smoothstep(0.1, 0.9, noise.layer(1).fractal(point, [5, 4], 4, 0.7)) * ridge;
        let color = color.lerp(Vec3::new(0.17, 0.18, 0.14), lichen * 0.5);
        Texel::opaque(
            color * (0.35 + 0.75 * ridge) * (1.0 + 0.15 * plate.random[0] + 0.28 * grain),
            0.0,
        )
    });
    Primitive {
        name: "bark",
        mesh: wood,
        material: Material::Solid {
            color: png::encode_color(&canvas, |_| 1.0),
            normal: None,
        },
    }
}
