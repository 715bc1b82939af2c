//! Local bodies of fog.

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// The shape of a volume of fog.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FogShape {
    /// The fog fills a box.
    #[default]
    Box,
    /// The fog fills the ellipsoid that fits in the box.
    Sphere,
}

/// Fog around a node's origin, which adds to any other fog in the same place.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FogVolume {
    /// The shape of the volume.
    pub shape: FogShape,
    /// The full size of the volume, in the node's space.
    pub size: Vec3,
    /// The fraction of light that each metre of fog removes, measured in world space.
    pub density: f32,
    /// The fraction of the removed light that is scattered.
    pub color: Vec3,
    /// The fraction of the distance from the edge to the centre over which the density rises.
    pub softness: f32,
}

impl FogVolume {
    /// Checks that the volume's values are in range.
    pub fn check(&self) -> Result<(), &'static str> {
        let fractions = self.color.extend(self.softness).to_array();
        if !(self.size.is_finite() && self.size.min_element() > 0.0) {
            Err("a fog's `size` must be above 0")
        } else if !(0.0..=100.0).contains(&self.density) {
            Err("a fog's `density` must lie between 0 and 100")
        } else if !fractions
            .iter()
            .all(|fraction| (0.0..=1.0).contains(fraction))
        {
            Err("a fog's `color` and `softness` must lie between 0 and 1")
        } else {
            Ok(())
        }
    }
}
