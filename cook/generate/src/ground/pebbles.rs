//! Stones that lie half sunk in the ground.

use glam::{Vec2, Vec3};

use crate::canvas::Canvas;
use crate::noise::Noise;
use crate::random::Random;

pub(super) struct Pebbles {
    pub(super) count: usize,
    /// The least and the greatest, in metres. Most are near the least.
    pub(super) radius: [f32; 2],
    pub(super) colors: [Vec3; 2],
}

impl Pebbles {
    /// Scatters them in loose drifts over a canvas that is `metres` wide.
    pub(super) fn scatter(&self, canvas: &mut Canvas, metres: f32, random: &mut Random) {
        let noise = Noise::new(random);
        for _ in 0..self.count {
            let mut middle = random.place();
            if noise.gradient(middle, [9, 9]) < random.signed(0.4) {
                middle = random.place();
            }
            let [least, greatest] = self.radius;
            let radius = 1.0
                / random
                    .between(1.0 / (greatest * greatest), 1.0 / (least * least))
                    .sqrt();
            let color = random.blend(self.colors) * random.between(0.7, 1.2);
            let floor = canvas.height_at(middle);
            let turn = random.angle();
            let reach = radius / metres;
            let sides: [Vec2; 7] = std::array::from_fn(|side| {
                Vec2::from_angle(turn + side as f32 * 0.9 + random.signed(0.3))
                    / random.between(0.55, 1.0)
            });
            let tilt = (random.place() - 0.5) * 0.5;
            canvas.lay([middle; 2], reach * 1.3, |point| {
                let offset = (point - middle) / reach;
                let out = sides.iter().fold(offset.length() * 0.85, |out, side| {
                    out.max(side.dot(offset))
                });
                let dome = 1.0 - out * out * out;
                let mottle = 1.0 + 0.2 * noise.gradient(point, [170, 170]);
                let height = floor + radius * (0.1 + dome.max(0.0) * (0.45 + tilt.dot(offset)));
                (
                    (1.0 - out) * reach,
                    color * mottle * (0.65 + 0.4 * dome.max(0.0)),
                    height,
                )
            });
        }
    }
}
