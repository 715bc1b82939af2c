//! Crumbly earth with pebbles, twigs and dead leaves.

use glam::{Vec2, Vec3, vec3};

use super::pebbles::Pebbles;
use crate::canvas::{Canvas, Leaf, Nib, Texel};
use crate::math::turned;
use crate::noise::Noise;
use crate::random::Random;

pub(super) const METRES: f32 = 3.0;

const DAMP: Vec3 = vec3(0.1, 0.073, 0.05);
const DRY: Vec3 = vec3(0.19, 0.145, 0.1);
const STONES: [Vec3; 2] = [vec3(0.19, 0.14, 0.095), vec3(0.23, 0.2, 0.16)];
const LITTER: [Vec3; 2] = [vec3(0.075, 0.045, 0.025), vec3(0.24, 0.16, 0.08)];

pub(super) fn paint(random: &mut Random, side: usize) -> Canvas {
    let noise = Noise::new(random);
    let mut canvas = Canvas::from_fn(side, |point| {
        let lumps = noise.layer(0).fractal(point, [7, 7], 5, 0.58);
        let grain = noise.layer(1).fractal(point, [110, 110], 3, 0.8);
        let clod = noise
            .layer(2)
            .cell(point + noise.warp(point, [50, 50], 1) * 0.005, [64, 64]);
        let crumb = (0.4 - clod.offset.length_squared()) * (clod.traits[0] + 0.4).max(0.0);
        let dry =
            0.42 + 0.17 * lumps + 0.4 * crumb + 0.2 * noise.layer(3).fractal(point, [9, 9], 3, 0.7);
        Texel::solid(
            DAMP.lerp(DRY, dry) * (1.0 + 0.18 * grain),
            0.014 * lumps + 0.012 * crumb + 0.0016 * grain,
        )
    });
    Pebbles {
        count: 5000,
        radius: [0.005, 0.018],
        colors: [DAMP, STONES[1]],
    }
    .scatter(&mut canvas, METRES, random);
    Pebbles {
        count: 380,
        radius: [0.015, 0.06],
        colors: STONES,
    }
    .scatter(&mut canvas, METRES, random);
    for piece in 0..900 {
        let at = random.place();
        let way = Vec2::from_angle(random.angle()) / METRES;
        let color = random.blend(LITTER);
        let height = canvas.height_at(at) + 0.005;
        if piece % 5 == 0 {
            let tip = at + way * random.between(0.03, 0.07);
            canvas.leaf(&Leaf {
                base: at,
                tip,
                width: 0.5,
                lobes: 3.0,
                color,
                height,
            });
        } else {
            let (length, radius) = if piece % 23 == 0 {
                (0.22, 0.004)
            } else {
                (0.07, 0.0012)
            };
            let from = Nib {
                at,
                radius: radius / METRES,
                color,
                height,
            };
            let way = way * length * random.between(0.5, 1.0);
            canvas.blade(
                from,
                at + turned(way, random.signed(0.4)) * 0.5,
                Nib {
                    at: at + way,
                    ..from
                },
                3,
            );
        }
    }
    canvas
}
