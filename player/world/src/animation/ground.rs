//! Finds the ground under a character.

use cookhouse_formats::terrain::TerrainSurface;
use glam::{DVec3, Vec3Swizzles};

use crate::node::NodeId;

/// The point where a ray that goes straight down hits the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GroundHit {
    /// The Y coordinate in world space.
    pub height: f64,
    /// The ground's unit normal, which points up.
    pub normal: DVec3,
}

/// Casts rays at the ground. The physics implements this.
pub trait GroundQuery {
    /// Returns the first surface within `depth` metres below `from`, skipping the body of
    /// `ignored`.
    fn below(&self, from: DVec3, depth: f64, ignored: NodeId) -> Option<GroundHit>;
}

/// Finds the ground for one character, from the physics or else from the terrain.
#[derive(Clone, Copy)]
pub(crate) struct GroundProbe<'a> {
    pub(crate) physics: Option<&'a dyn GroundQuery>,
    pub(crate) terrain: Option<&'a TerrainSurface>,
    /// The character's node, whose body the rays pass through.
    pub(crate) character: NodeId,
}

impl GroundProbe<'_> {
    /// The terrain has collision only near the viewer, so its height field is sampled directly if
    /// the ray hits nothing. A hit on the height field may lie above `from`.
    pub(super) fn below(&self, from: DVec3, depth: f64) -> Option<GroundHit> {
        if let Some(physics) = self.physics
            && let Some(hit) = physics.below(from, depth, self.character)
        {
            return Some(hit);
        }
        let sample = self.terrain?.sample(from.xz()).ok()??;
        let height = f64::from(sample.height);
        let slope = sample.slope.as_dvec2();
        let normal = DVec3::new(-slope.x, 1.0, -slope.y).normalize();
        (height >= from.y - depth).then_some(GroundHit { height, normal })
    }
}
