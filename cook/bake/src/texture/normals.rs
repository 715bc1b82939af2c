//! Detects which way a normal map's green channel points. Cooked maps have it up the image, as
//! OpenGL tools and glTF do; DirectX tools have it down.
//!
//! The normals of a surface are the gradient of a height, and a gradient has no curl: the
//! derivative of the X slope along Y equals the derivative of the Y slope along X. With green the
//! wrong way, the two derivatives have opposite signs.
//!
//! Each square of four texels casts a *vote*, which is positive if its derivatives have the same
//! sign. The *agreement* is the sum of the votes, scaled to run from -1 (DirectX) to 1 (OpenGL).

use cookhouse_formats::texture::TextureGuess;
use cookhouse_settings::NormalConvention;
use glam::{DVec3, Vec3A, Vec4};
use rayon::prelude::*;

use super::resample::{BAND_ROWS, Resampled, RowSource, UpscaleFilter};

/// Changes of slope that are well above this count alike, so that seams between charts do not
/// outvote the rest.
const SATURATING_CHANGE: f32 = 0.1;

/// A normal's Z is taken to be at least this, as a slope at the horizon is infinite.
const MIN_Z: f32 = 0.3;

/// A mip's votes count only if they are this many standard deviations from a tie.
const SIGNIFICANCE: f64 = 4.0;

/// The agreement with OpenGL, from -1 to 1, above which any one mip prevents a map from being
/// flipped.
const VETO: f64 = 0.05;

/// The agreement below which a map is flipped. Maps that mix both conventions reach about -0.15.
const CLEARLY_DIRECTX: f64 = -0.25;

/// The agreement below which a map is flipped although its model's format says that it is OpenGL.
const UNMISTAKABLY_DIRECTX: f64 = -0.6;

/// A normal map's declared or assumed convention, before its texels are read.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub enum Convention {
    /// Green points up, so the map is cooked unchanged.
    OpenGl,
    /// Green points down, so it is inverted during cooking.
    DirectX,
    /// The file's name says DirectX, which is trusted unless the slopes say otherwise.
    NamedDirectX,
    /// The convention is detected from the map's slopes.
    Unknown,
    /// The model's format specifies OpenGL, which is trusted unless the slopes clearly disagree.
    SpecifiedOpenGl,
}

impl Convention {
    /// Returns the convention in `setting`. If that is `auto`, returns the convention that the
    /// image's `name` suggests, or else `otherwise`.
    pub fn of(setting: NormalConvention, name: &str, otherwise: Self) -> Self {
        match setting {
            NormalConvention::OpenGl => Self::OpenGl,
            NormalConvention::DirectX => Self::DirectX,
            _ => Self::from_file_name(name).unwrap_or(otherwise),
        }
    }

    /// Reads the convention from words such as `_dx`, `NormalDX`, `nrmgl` and `DirectX` in a file's
    /// name. Its folders are not read.
    fn from_file_name(path: &str) -> Option<Self> {
        let name = path
            .rsplit(['/', '\\'])
            .next()
            .unwrap_or(path)
            .to_ascii_lowercase();
        let has_word = |wanted: &str| {
            name.split(|letter: char| !letter.is_ascii_alphabetic())
                .any(|word| {
                    let is_after_normal = |rest: &str| {
                        ["normal", "normals", "nrm", "nor"]
                            .iter()
                            .any(|end| rest.ends_with(end))
                    };
                    word.strip_suffix(wanted)
                        .is_some_and(|rest| matches!(rest, "" | "n") || is_after_normal(rest))
                })
        };
        let says_directx = name.contains("directx") || has_word("dx");
        let says_opengl = name.contains("opengl") || has_word("gl") || has_word("ogl");
        match (says_directx, says_opengl) {
            (true, false) => Some(Self::NamedDirectX),
            (false, true) => Some(Self::OpenGl),
            _ => None,
        }
    }

    /// Returns whether to invert the green of `normals`, and the guess to report, if one was made.
    pub(super) fn decide(self, normals: &dyn RowSource) -> (bool, Option<TextureGuess>) {
        let threshold = match self {
            Self::OpenGl => return (false, None),
            Self::DirectX => return (true, None),
            Self::SpecifiedOpenGl => UNMISTAKABLY_DIRECTX,
            Self::NamedDirectX | Self::Unknown => CLEARLY_DIRECTX,
        };
        let mut agreements = Vec::new();
        add_agreements(normals, &mut agreements);
        let is_vetoed = agreements.iter().any(|&agreement| agreement > VETO);
        let (flip, reason) = match self {
            Self::NamedDirectX if is_vetoed => (
                false,
                "its name says DirectX, but its slopes fit a surface as they are",
            ),
            Self::NamedDirectX => (true, "its name says so"),
            _ if !is_vetoed && agreements.iter().any(|&agreement| agreement < threshold) => (
                true,
                "its slopes fit a surface only with green pointing down",
            ),
            _ => return (false, None),
        };
        let value = if flip { "directx" } else { "opengl" };
        let guess = TextureGuess::new("texture.normal_convention", value, reason);
        (flip, Some(guess))
    }
}

/// Adds the agreement at each mip where it is significant, until one vetoes a flip. Noise hides the
/// shapes of some maps at their full size.
fn add_agreements(normals: &dyn RowSource, agreements: &mut Vec<f64>) {
    agreements.extend(agreement(normals));
    let (width, height) = normals.size();
    let is_vetoed = agreements.last().is_some_and(|&agreement| agreement > VETO);
    if !is_vetoed && width.min(height).div_ceil(2) >= 8 {
        let half_size = (width.div_ceil(2), height.div_ceil(2));
        Resampled::new(normals, half_size, UpscaleFilter::Tent)
            .with_rows(|halved| add_agreements(halved, agreements));
    }
}

/// How well the two mixed derivatives agree, from -1 to 1, if that is more than chance.
fn agreement(normals: &dyn RowSource) -> Option<f64> {
    let width = normals.size().0 as usize;
    let height = normals.size().1 as usize;
    // The sums of the votes, of their squares, and of their greatest possible sizes.
    let tally = |slopes: &mut Vec<Vec4>, top: usize| {
        slopes.resize(width * (BAND_ROWS + 1).min(height - top), Vec4::ZERO);
        normals.rows(top, slopes);
        for slope in slopes.iter_mut() {
            *slope /= slope.z.max(MIN_Z);
        }
        let mut sums = DVec3::ZERO;
        for (upper, lower) in slopes.chunks(width).zip(slopes[width..].chunks(width)) {
            let mut row_sums = Vec3A::ZERO;
            for (upper, lower) in upper.windows(2).zip(lower.windows(2)) {
                let across_going_up = (upper[0].x + upper[1].x) - (lower[0].x + lower[1].x);
                let up_going_across = (upper[1].y + lower[1].y) - (upper[0].y + lower[0].y);
                let energy = across_going_up * across_going_up + up_going_across * up_going_across;
                let weight = 1.0 / (energy + SATURATING_CHANGE * SATURATING_CHANGE);
                let vote = 2.0 * across_going_up * up_going_across * weight;
                row_sums += Vec3A::new(vote, vote * vote, energy * weight);
            }
            sums += row_sums.as_dvec3();
        }
        sums
    };
    // Bands are added in order, so the result does not depend on the worker count.
    let tops = (0..height - 1).into_par_iter().step_by(BAND_ROWS);
    let rows: Vec<DVec3> = tops.map_init(Vec::new, tally).collect();
    let [votes, squares, possible] = rows.iter().sum::<DVec3>().to_array();
    (votes.abs() > SIGNIFICANCE * squares.sqrt()).then(|| votes / possible)
}
