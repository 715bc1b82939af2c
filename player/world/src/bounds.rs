//! Axis-aligned bounding boxes.

use glam::{BVec3, DAffine3, DVec3, Vec3};

/// An axis-aligned box in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The minimum corner.
    pub min: DVec3,
    /// The maximum corner.
    pub max: DVec3,
}

impl Bounds {
    /// A box that contains nothing, so that its union with another box is that box.
    pub const EMPTY: Self = Self {
        min: DVec3::INFINITY,
        max: DVec3::NEG_INFINITY,
    };

    /// The world-space box around a local one, which is given by its minimum and maximum corners.
    pub fn from_local(corners: [Vec3; 2], to_world: &DAffine3) -> Self {
        let [min, max] = corners.map(|corner| corner.as_dvec3());
        let center = to_world.transform_point3(min.midpoint(max));
        let half_extents = to_world.matrix3.abs() * (max - min) / 2.0;
        Self {
            min: center - half_extents,
            max: center + half_extents,
        }
    }

    /// The smallest box that contains both boxes.
    pub fn union(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    /// The centre of the box.
    pub fn center(&self) -> DVec3 {
        self.min.midpoint(self.max)
    }

    /// The radius of the sphere around the box.
    pub fn radius(&self) -> f64 {
        self.min.distance(self.max) / 2.0
    }

    /// The eight corners. Bits 0, 1 and 2 of the index pick the maximum X, Y and Z.
    pub fn corners(&self) -> [DVec3; 8] {
        std::array::from_fn(|index| {
            let at_max = BVec3::new(index & 1 != 0, index & 2 != 0, index & 4 != 0);
            DVec3::select(at_max, self.max, self.min)
        })
    }
}
