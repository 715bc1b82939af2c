//! Stones that lie half sunk in the ground.

use glam::{Vec2, Vec3};

use crate::canvas::{Canvas, ShapeSample};
use crate::noise::Noise;
use crate::random::Random;

pub(super) struct Pebbles {
    pub(super) count: usize,
    /// The minimum and maximum radius in metres. Most pebbles are near the minimum.
    pub(super) radius: [f32; 2],
    pub(super) colors: [Vec3; 2],
}

impl Pebbles {
    /// Scatters the pebbles in loose clusters over a canvas that is `size_metres` wide.
    pub(super) fn scatter(&self, canvas: &mut Canvas, size_metres: f32, random: &mut Random) {
        let noise = Noise::new(random);
        for _ in 0..self.count {
            self.draw_pebble(canvas, size_metres, noise, random);
        }
    }

    /// Samples a power law, in which the inverse square of the radius is uniform.
    fn random_radius(&self, random: &mut Random) -> f32 {
        let [min, max] = self.radius;
        let inverse_square = random.range(1.0 / (max * max), 1.0 / (min * min));
        1.0 / inverse_square.sqrt()
    }

    fn draw_pebble(
        &self,
        canvas: &mut Canvas,
        size_metres: f32,
        noise: Noise,
        random: &mut Random,
    ) {
        let mut center = random.point_in_square();
        // Picking again where the noise is low gathers the pebbles where it is high.
        if noise.gradient(center, [9, 9]) < random.symmetric(0.4) {
            center = random.point_in_square();
        }
        let radius = self.random_radius(random);
        let color = random.color_between(self.colors) * random.range(0.7, 1.2);
        let ground_height = canvas.height_at(center);
        let start_angle = random.angle();
        let canvas_radius = radius / size_metres;
        // The outline is a circle cut by seven lines. Each is stored as its normal divided by its
        // distance from the centre, so that a dot product gives 1 on the line.
        let edges: [Vec2; 7] = std::array::from_fn(|edge| {
            let angle = start_angle + edge as f32 * 0.9 + random.symmetric(0.3);
            Vec2::from_angle(angle) / random.range(0.55, 1.0)
        });
        let tilt = (random.point_in_square() - 0.5) * 0.5;
        canvas.draw_shape(center, center, canvas_radius * 1.3, |point| {
            let offset = (point - center) / canvas_radius;
            // This distance is 0 at the centre and 1 on the outline.
            let mut distance = offset.length() * 0.85;
            for edge in edges {
                distance = distance.max(edge.dot(offset));
            }
            let dome = (1.0 - distance * distance * distance).max(0.0);
            let mottle = 1.0 + 0.2 * noise.gradient(point, [170, 170]);
            ShapeSample {
                distance_inside: (1.0 - distance) * canvas_radius,
                color: color * mottle * (0.65 + 0.4 * dome),
                height: ground_height + radius * (0.1 + dome * (0.45 + tilt.dot(offset))),
            }
        });
    }
}
