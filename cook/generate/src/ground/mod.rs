//! Ground textures that tile.

mod grass;
mod pebbles;
pub(crate) mod rock;
mod sand;
mod soil;

use crate::canvas::Canvas;
use crate::png;
use crate::random::Random;

/// A smaller image is painted at no less than this side and shrunk, so that its fine detail does
/// not alias.
const MIN_PAINTED_SIDE: usize = 512;

/// Alpha spans the heights without their outliers: one texel in this many is clamped at the low
/// end, and as many at the high end.
const TEXELS_PER_OUTLIER: usize = 2000;

/// A kind of ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Ground {
    /// Wind ripples, over 3 m.
    Sand,
    /// A fractured cliff face, over 8 m. Its strata run across the image.
    Rock,
    /// Earth with pebbles and litter, over 3 m.
    Soil,
    /// Turf, over 3 m.
    Grass,
}

impl Ground {
    /// Every kind.
    pub const ALL: [Self; 4] = [Self::Sand, Self::Rock, Self::Soil, Self::Grass];

    /// The kind's name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sand => "sand",
            Self::Rock => "rock",
            Self::Soil => "soil",
            Self::Grass => "grass",
        }
    }
}

/// Two PNG files that tile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GroundImages {
    /// RGBA: the albedo in sRGB, and the height in alpha.
    pub color: Vec<u8>,
    /// RGB: the normal in tangent space, with green pointing up the image.
    pub normal: Vec<u8>,
}

/// Generates square images of `side` pixels, which is clamped to between 16 and 4096. A seed gives
/// the same ground at any size.
pub fn ground(kind: Ground, seed: u64, side: u32) -> GroundImages {
    let side = side.clamp(16, 4096) as usize;
    let factor = MIN_PAINTED_SIDE.div_ceil(side);
    let random = &mut Random::new(kind.name(), seed);
    let painted_side = side * factor;
    let (canvas, size_metres) = match kind {
        Ground::Sand => (sand::draw_texture(random, painted_side), sand::SIZE_METRES),
        Ground::Rock => (rock::draw_texture(random, painted_side), rock::SIZE_METRES),
        Ground::Soil => (soil::draw_texture(random, painted_side), soil::SIZE_METRES),
        Ground::Grass => (
            grass::draw_texture(random, painted_side),
            grass::SIZE_METRES,
        ),
    };
    let canvas = canvas.downsampled(factor);
    let [low, high] = height_range(&canvas);
    GroundImages {
        color: png::encode_color(&canvas, |texel| (texel.height - low) / (high - low)),
        normal: png::encode_normals(&canvas, size_metres),
    }
}

/// The lowest and the highest height, apart from outliers.
fn height_range(canvas: &Canvas) -> [f32; 2] {
    let mut heights: Vec<f32> = canvas.texels.iter().map(|texel| texel.height).collect();
    let outliers = heights.len() / TEXELS_PER_OUTLIER;
    [outliers, heights.len() - 1 - outliers]
        .map(|rank| *heights.select_nth_unstable_by(rank, f32::total_cmp).1)
}
