//! The studio that lights a bare model: a grey room with a key, a fill, a rim and a top softbox.

use cookhouse_math::curve::smoothstep;
use glam::{Vec2, Vec3};

use super::cube::Cube;
use super::prefilter::prefilter;

struct Softbox {
    /// The direction from the model to the light, which need not be normalised.
    toward: Vec3,
    /// Half the light's width and height, on a plane at a distance of 1.
    half_size: Vec2,
    radiance: Vec3,
}

/// The key, fill, rim and top lights. They are placed for the default camera, which looks from the
/// front (+Z), a little to the right and above.
const SOFTBOXES: [Softbox; 4] = [
    Softbox {
        toward: Vec3::new(-0.62, 0.62, 0.62),
        half_size: Vec2::new(0.36, 0.27),
        radiance: Vec3::new(11.0, 10.4, 9.5),
    },
    Softbox {
        toward: Vec3::new(1.0, 0.15, 0.35),
        half_size: Vec2::new(0.3, 0.45),
        radiance: Vec3::new(1.2, 1.35, 1.6),
    },
    Softbox {
        toward: Vec3::new(0.45, 0.45, -1.0),
        half_size: Vec2::new(0.14, 0.5),
        radiance: Vec3::new(8.0, 8.4, 9.0),
    },
    Softbox {
        toward: Vec3::new(-0.1, 1.0, -0.3),
        half_size: Vec2::new(0.45, 0.2),
        radiance: Vec3::new(1.6, 1.6, 1.6),
    },
];

impl Softbox {
    fn radiance(&self, direction: Vec3) -> Vec3 {
        let axis = self.toward.normalize();
        let across = axis.cross(Vec3::Y).normalize();
        let on_panel = Vec2::new(direction.dot(across), direction.dot(across.cross(axis)))
            / direction.dot(axis).max(1e-6);
        let inside = (on_panel.abs() / self.half_size).map(|edge| smoothstep(1.1, 0.85, edge));
        self.radiance * inside.element_product()
    }
}

/// Bakes the prefiltered cube map of the studio environment, in nits.
pub fn studio() -> Vec<u8> {
    prefilter(Cube::sampled(128, 2, |direction| {
        let room = Vec3::new(0.11, 0.105, 0.1).lerp(
            Vec3::new(0.2, 0.21, 0.225),
            smoothstep(-0.3, 0.4, direction.y),
        );
        room + SOFTBOXES
            .iter()
            .map(|softbox| softbox.radiance(direction))
            .sum::<Vec3>()
    }))
}
