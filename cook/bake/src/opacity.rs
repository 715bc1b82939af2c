//! Tells a cut-out from the other things that artists keep in an image's alpha.
//!
//! A cut-out is mostly clear or solid, and passes from one to the other in narrow edges. Gloss, height and tinted
//! glass have wide areas in between.

use std::io::Cursor;

use cookhouse_formats::scene::Channel;
use image::{ImageDecoder, ImageFormat, ImageReader, RgbaImage};
use serde::{Deserialize, Serialize};

use crate::decode::decode;
use crate::{BakeError, Recipe};

/// The recipe of [`examine`]. It reads pixels as the texture's recipe does, so a key must name that too.
pub const RECIPE: Recipe = Recipe {
    name: "opacity",
    version: 1,
    tools: "",
};

/// Codes up to this are clear, and from the next on solid. Lossy files do not keep 0 and 255 exactly.
const CLEAR: u8 = 8;
const SOLID: u8 = 240;

/// A texel that differs from a neighbour by this many codes is on an edge, which is then at most 64 texels wide.
const EDGE_STEP: u8 = 4;

/// What one channel of an image looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pattern {
    /// Full everywhere, as the alpha of an image without one.
    Solid,
    /// Empty everywhere, as an alpha that was never written.
    Clear,
    /// Solid shapes and clear gaps.
    Cutout,
    /// Anything else.
    Graded,
}

/// What [`examine`] has seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Opacity {
    /// The channel that was asked for, or the one that [`Channel::Coverage`] has turned out to be.
    pub channel: Channel,
    /// What it looks like.
    pub pattern: Pattern,
}

/// Looks at one channel of an image file.
pub fn examine(file: &[u8], channel: Channel) -> Result<Opacity, BakeError> {
    if channel == Channel::Alpha && lacks_alpha(file) {
        return Ok(Opacity {
            channel,
            pattern: Pattern::Solid,
        });
    }
    let image = decode(file)?.into_rgba8();
    let of = |channel, lane| Opacity {
        channel,
        pattern: Census::of(&image, lane).pattern(),
    };
    Ok(match channel {
        Channel::Green => of(channel, 1),
        Channel::Blue => of(channel, 2),
        Channel::Alpha => of(channel, 3),
        Channel::Coverage => match of(Channel::Alpha, 3) {
            Opacity {
                pattern: Pattern::Solid | Pattern::Clear,
                ..
            } => of(Channel::Red, 0),
            alpha => alpha,
        },
        _ => of(Channel::Red, 0),
    })
}

/// Whether the header alone shows it, which spares most colour maps a second decoding.
fn lacks_alpha(file: &[u8]) -> bool {
    match image::guess_format(file) {
        Ok(ImageFormat::Jpeg) => true,
        Ok(ImageFormat::Png) => {
            let decoder =
                ImageReader::with_format(Cursor::new(file), ImageFormat::Png).into_decoder();
            decoder.is_ok_and(|decoder| !decoder.color_type().has_alpha())
        }
        _ => false,
    }
}

/// How many texels are of each kind.
#[derive(Default)]
struct Census {
    clear: u64,
    solid: u64,
    /// In between, and unlike a neighbour.
    edge: u64,
    /// In between, and like all its neighbours.
    plateau: u64,
}

impl Census {
    fn of(image: &RgbaImage, lane: usize) -> Self {
        let mut census = Self::default();
        for (x, y, pixel) in image.enumerate_pixels() {
            let code = pixel[lane];
            if code <= CLEAR {
                census.clear += 1;
            } else if code >= SOLID {
                census.solid += 1;
            } else {
                let around = [
                    (x.wrapping_sub(1), y),
                    (x + 1, y),
                    (x, y.wrapping_sub(1)),
                    (x, y + 1),
                ];
                let mut neighbours = around
                    .into_iter()
                    .filter_map(|(x, y)| image.get_pixel_checked(x, y));
                if neighbours.any(|neighbour| neighbour[lane].abs_diff(code) >= EDGE_STEP) {
                    census.edge += 1;
                } else {
                    census.plateau += 1;
                }
            }
        }
        census
    }

    fn pattern(&self) -> Pattern {
        let Self {
            clear,
            solid,
            edge,
            plateau,
        } = *self;
        let between = edge + plateau;
        if clear + between == 0 {
            return Pattern::Solid;
        }
        if solid + between == 0 {
            return Pattern::Clear;
        }
        let is_mostly_extreme = between <= clear + solid;
        // Thin wires and small holes have more edge than inside.
        let edges_have_two_sides = between <= 8 * clear.min(solid);
        let has_no_wide_plateau = plateau * 2 <= clear.min(solid);
        if is_mostly_extreme && edges_have_two_sides && has_no_wide_plateau {
            Pattern::Cutout
        } else {
            Pattern::Graded
        }
    }
}
