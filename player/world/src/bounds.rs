//! Boxes along the world's axes.

use glam::{BVec3, DAffine3, DVec3, Vec3};

/// A box along the world's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The least corner.
    pub min: DVec3,
    /// The greatest corner.
    pub max: DVec3,
}

impl Bounds {
    /// It holds nothing, and adds nothing when it is joined.
    pub const EMPTY: Self = Self {
        min: DVec3::INFINITY,
        max: DVec3::NEG_INFINITY,
    };

    /// The box around one that has these least and greatest corners in the space of `to_world`.
    pub fn placed(corners: [Vec3; 2], to_world: &DAffine3) -> Self {
        let [min, max] = corners.map(|corner| corner.as_dvec3());
        let center = to_world.transform_point3(min.midpoint(max));
        let reach = to_world.matrix3.abs() * (max - min) / 2.0;
        Self {
            min: center - reach,
            max: center + reach,
        }
    }

    /// The box around both.
    pub fn join(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    /// The middle.
    pub fn center(&self) -> DVec3 {
        self.min.midpoint(self.max)
    }

    /// Half the diagonal.
    pub fn radius(&self) -> f64 {
        self.min.distance(self.max) / 2.0
    }

    /// The eight corners.
    pub fn corners(&self) -> [DVec3; 8] {
        std::array::from_fn(|i| {
            DVec3::select(
                BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0),
                self.max,
                self.min,
            )
        })
    }
}
