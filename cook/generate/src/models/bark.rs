//! The material of trunks and branches.
//!
//! The arguments of `Noise::fractal` after the point are the lattice's columns and rows, the number
//! of octaves, and the gain of each octave.

use cookhouse_math::curve::smoothstep;
use glam::Vec3;

use crate::canvas::{Canvas, Texel};
use crate::mesh::{Material, Mesh, Primitive};
use crate::noise::Noise;
use crate::png;
use crate::random::Random;

/// The width of the bark that the texture covers.
pub(super) const SIZE_METRES: f32 = 0.9;

const SIDE_TEXELS: usize = 256;
const LICHEN_COLOR: Vec3 = Vec3::new(0.17, 0.18, 0.14);

/// Textures `wood` with plates of `color` between dark furrows. `plates` is their number across and
/// down the texture.
pub(super) fn primitive(wood: Mesh, color: Vec3, plates: [i32; 2]) -> Primitive {
    let noise = Noise::new(&mut Random::new("bark", 0));
    let canvas = Canvas::from_fn(SIDE_TEXELS, |point| {
        let warped = point + noise.warp(point, [8, 10], 3) * 0.014;
        let plate = noise.voronoi(warped, plates);
        // This is 0 at the bottom of a furrow and 1 on a plate.
        let ridge = smoothstep(-0.05, 0.28, plate.border_distance);
        let grain = noise.layer(0).fractal(point, [44, 18], 3, 0.8);
        let patches = noise.layer(1).fractal(point, [5, 4], 4, 0.7);
        let lichen_cover = smoothstep(0.1, 0.9, patches) * ridge;
        let albedo = color.lerp(LICHEN_COLOR, lichen_cover * 0.5);
        let furrow_shade = 0.35 + 0.75 * ridge;
        let brightness = 1.0 + 0.15 * plate.random[0] + 0.28 * grain;
        Texel::opaque(albedo * furrow_shade * brightness, 0.0)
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
