//! Local bodies of fog.

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// The outline of a [`FogVolume`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FogShape {
    /// A box.
    #[default]
    Box,
    /// The ellipsoid within that box.
    Sphere,
}

/// Fog around a node's origin, which adds to any other.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FogVolume {
    /// Its outline.
    pub shape: FogShape,
    /// From side to side, in the node's space.
    pub size: Vec3,
    /// The share of light that each metre of the world takes.
    pub density: f32,
    /// The share of that light that is scattered.
    pub color: Vec3,
    /// The share of the way from the outline to the middle over which the density rises.
    pub softness: f32,
}

impl FogVolume {
    /// Says what is wrong with one that cannot be drawn.
    pub fn check(&self) -> Result<(), &'static str> {
        let shares = self.color.extend(self.softness).to_array();
        if !(self.size.is_finite() && self.size.min_element() > 0.0) {
            Err("a fog's `size` must be above 0")
        } else if !(0.0..=100.0).contains(&self.density) {
            Err("a fog's `density` must lie between 0 and 100")
        } else if !shares.iter().all(|share| (0.0..=1.0).contains(share)) {
            Err("a fog's `color` and `softness` must lie between 0 and 1")
        } else {
            Ok(())
        }
    }
}
