//! Turf from above: tufts of blades over thatch.

use glam::{Vec2, Vec3, vec3};

use crate::canvas::{Canvas, Leaf, Nib, Texel};
use crate::math::{smoothstep, turned};
use crate::noise::Noise;
use crate::random::Random;

pub(super) const METRES: f32 = 3.0;

const THATCH: Vec3 = vec3(0.055, 0.06, 0.028);
const LUSH: Vec3 = vec3(0.078, 0.13, 0.038);
const PARCHED: Vec3 = vec3(0.135, 0.168, 0.054);
const STRAW: Vec3 = vec3(0.25, 0.22, 0.09);
const CLOVER: Vec3 = vec3(0.075, 0.135, 0.048);

pub(super) fn paint(random: &mut Random, side: usize) -> Canvas {
    let noise = Noise::new(random);
    let floor = |point: Vec2| 0.011 * noise.layer(0).fractal(point, [8, 8], 3, 0.6);
    let thatch = |point: Vec2| THATCH * (1.0 + 0.5 * noise.layer(1).gradient(point, [90, 90]));
    let mut canvas = Canvas::from_fn(side, |point| Texel::solid(thatch(point), floor(point)));
    for _ in 0..6500 {
        let middle = random.place();
        let vigour = random.between(0.55, 1.25);
        let parched = smoothstep(
            -1.1,
            1.1,
            noise.layer(2).fractal(middle, [7, 7], 3, 0.7) + random.signed(0.5),
        );
        let lean = noise.warp(middle, [6, 6], 2);
        let height = floor(middle);
        for _ in 0..10 {
            let green = LUSH.lerp(PARCHED, parched) * random.between(0.75, 1.3);
            let color = if random.chance(0.02 + 0.1 * parched) {
                STRAW * random.between(0.6, 1.1)
            } else {
                green
            };
            let way =
                (Vec2::from_angle(random.angle()) + lean) * vigour * random.between(0.035, 0.085)
                    / METRES;
            let at = middle + (random.place() - 0.5) * 0.03 / METRES;
            let root = Nib {
                at,
                radius: 0.003 / METRES,
                color: color * 0.65,
                height: height + 0.004,
            };
            let rise = vigour * random.between(0.01, 0.02);
            let tip = Nib {
                at: at + way,
                radius: 0.0008 / METRES,
                color: color * 1.2,
                height: height + rise,
            };
            canvas.blade(root, at + turned(way, random.signed(0.5)) * 0.5, tip, 2);
        }
    }
    for _ in 0..260 {
        let base = random.place();
        let turn = random.angle();
        let size = random.between(0.015, 0.03) / METRES;
        for leaf in 0..3 {
            let tip = base + Vec2::from_angle(turn + leaf as f32 * 2.1) * size;
            let color = CLOVER * random.between(0.8, 1.3);
            canvas.leaf(&Leaf {
                base,
                tip,
                width: 0.8,
                lobes: 0.0,
                color,
                height: floor(base) + 0.016,
            });
        }
    }
    canvas
}
