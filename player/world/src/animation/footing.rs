//! What characters stand on.

use cookhouse_formats::terrain::Surface;
use glam::{DVec3, Vec3Swizzles};

use crate::NodeId;

/// Where a ray that goes straight down meets the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Foothold {
    /// The world's Y.
    pub height: f64,
    /// It points up.
    pub normal: DVec3,
}

/// Finds the ground, as the physics does with a ray.
pub trait Footing {
    /// The first surface within `depth` below `from`, other than the body of the node `own`.
    fn below(&self, from: DVec3, depth: f64, own: NodeId) -> Option<Foothold>;
}

/// The ground as one character finds it.
#[derive(Clone, Copy)]
pub(super) struct Floor<'a> {
    pub(super) footing: Option<&'a dyn Footing>,
    pub(super) terrain: Option<&'a Surface>,
    pub(super) own: NodeId,
}

impl Floor<'_> {
    /// The terrain has collision only near the viewer, so its heights stand in where the ray finds nothing.
    /// Those may lie above `from`.
    pub(super) fn below(&self, from: DVec3, depth: f64) -> Option<Foothold> {
        self.footing
            .and_then(|footing| footing.below(from, depth, self.own))
            .or_else(|| {
                let sample = self.terrain?.sample(from.xz()).ok()??;
                let normal =
                    DVec3::new(-f64::from(sample.slope.x), 1.0, -f64::from(sample.slope.y))
                        .normalize();
                let found = Foothold {
                    height: sample.height.into(),
                    normal,
                };
                (found.height >= from.y - depth).then_some(found)
            })
    }
}
