//! Authored lighting data: interiors, shadow options, IES profiles, colour grades and the
//! environment.

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// An indoor box of space, which the light of the [`Environment`] does not reach.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Interior {
    /// The minimum and the maximum corner, in the node's space.
    pub bounds: [Vec3; 2],
    /// The radiance from every direction inside the box, in nits.
    pub ambient: Vec3,
    /// Multiplies all light inside the box.
    pub color: Vec3,
    /// Boxes with the same building name share their lights, and use the first box's `ambient` and
    /// `color`.
    pub building: Option<String>,
}

/// Which space a light reaches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum LightScope {
    /// The light reaches everywhere.
    #[default]
    Both,
    /// The light reaches the building that it stands in, or every building if it stands in none.
    Interior,
    /// The light reaches everything except the interiors of buildings.
    Exterior,
}

/// How a mesh takes part in shadows, outlines and wind.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Marks {
    /// Whether the mesh is drawn into shadow maps.
    pub casts_shadows: bool,
    /// Whether shadows fall on the mesh.
    pub receives_shadows: bool,
    /// Multiplies how far off its surface shadows are looked up, from 0 to [`Self::MAX_BIAS`].
    pub shadow_bias: f32,
    /// Whether the mesh is drawn with an outline.
    pub outlined: bool,
    /// How far the strongest wind moves the top of the mesh, as a fraction of its height from 0 to
    /// 1.
    #[serde(skip_serializing_if = "crate::container::is_default")]
    pub sway: f32,
}

impl Marks {
    /// The greatest `shadow_bias`.
    pub const MAX_BIAS: f32 = 15.0;
}

impl Default for Marks {
    fn default() -> Self {
        Self {
            casts_shadows: true,
            receives_shadows: true,
            shadow_bias: 1.0,
            outlined: false,
            sway: 0.0,
        }
    }
}

/// A light's intensity in each direction, as fractions of its peak.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IesProfile {
    /// The intensities, one half plane after another. The half planes lie at equal steps around the
    /// lamp's axis, from its +X towards its +Y. Each has [`Self::ANGLES`] values, from 0 degrees
    /// (along the axis) to 180 degrees (against it).
    pub shares: Vec<f32>,
}

impl IesProfile {
    /// The number of values in a half plane, which has one for each half degree.
    pub const ANGLES: usize = 361;

    pub(crate) fn is_valid(&self) -> bool {
        !self.shares.is_empty() && self.shares.len().is_multiple_of(Self::ANGLES)
    }
}

/// A colour grading lookup table, which is indexed by the picture's sRGB colours.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColorLut {
    /// The number of points along each axis, which is at least 2.
    pub side: u32,
    /// The input colours that map to the table's first and last corner.
    pub domain: [Vec3; 2],
    /// The output colours. Red varies fastest, and blue slowest.
    pub colors: Vec<Vec3>,
}

impl ColorLut {
    pub(crate) fn is_valid(&self) -> bool {
        self.side >= 2
            && self.side.checked_pow(3) == u32::try_from(self.colors.len()).ok()
            && !self.colors.is_empty()
    }
}

/// Light that arrives from infinitely far away.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Environment {
    /// There is no environment light.
    #[default]
    None,
    /// The player's built-in studio.
    Studio,
    /// The same radiance from every direction, in nits.
    Uniform([f32; 3]),
    /// A prefiltered cube map.
    Map {
        /// Index into the pack's textures.
        texture: u32,
        /// Multiplies the map, whose unit is the nit.
        scale: [f32; 3],
    },
}
