//! Distinguishes alpha-tested cut-outs from other data that artists store in an image's alpha.
//!
//! A cut-out is mostly clear or solid, and passes from one to the other in narrow edges. Gloss,
//! height and tinted glass have wide areas in between. An atlas may hold both cut-outs and a pane
//! of glass.

use std::io::Cursor;
use std::ops::RangeInclusive;

use cookhouse_formats::scene::Channel;
use glam::IVec2;
use image::{ImageDecoder, ImageFormat, ImageReader, RgbaImage};
use serde::{Deserialize, Serialize};

use crate::decode::decode;
use crate::{BakeError, Recipe};

/// The recipe of [`examine`]. It reads pixels as the texture's recipe does, so a cache key must
/// include both recipes.
pub const RECIPE: Recipe = Recipe {
    name: "opacity",
    version: 2,
    tools: "",
};

/// Values up to `CLEAR` are clear, and values from `SOLID` on are solid. Lossy files do not keep 0
/// and 255 exactly.
const CLEAR: u8 = 8;
const SOLID: u8 = 240;

/// The lowest value that counts as nearly opaque. Some foliage never gets more opaque than this.
const DENSE: u8 = 208;

/// The lowest value that a cut-out draws.
const ALPHA_CUTOFF: u8 = 128;

/// A wire that is one texel wide reaches this even where it lies across two.
const WIRE_PEAK: u8 = 120;

/// The largest distances, in texels, from a wire's middle to a gap (`WIRE_RADIUS`), and from a gap
/// to the inside of an anti-aliased shape.
const WIRE_RADIUS: i32 = 2;
const OUTLINE_WIDTH: i32 = 4;

/// The texels of one pane of glass stay within a range of this many 8-bit values.
const PANE_VALUE_SPREAD: usize = 9;

const DIRECTIONS: [IVec2; 4] = [IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y];

/// A texel that differs from a neighbour by this many values is on an edge, which is then at most
/// 64 texels wide.
const EDGE_STEP: u8 = 4;

/// The classification of one image channel as a candidate for opacity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pattern {
    /// The channel is opaque everywhere, as in an image without alpha.
    Solid,
    /// The channel is zero everywhere, like an alpha that was never written.
    Clear,
    /// The channel has opaque shapes with transparent gaps, which suits alpha testing.
    Cutout,
    /// Shapes and gaps that a cutoff would spoil: cut-outs beside a pane of glass, or faint wires.
    Translucent,
    /// The channel fits no other pattern. It may hold gloss or height, for example.
    Graded,
}

/// The result of [`examine`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Opacity {
    /// The channel that was asked for, or the one that [`Channel::Coverage`] resolved to.
    pub channel: Channel,
    /// The classification of that channel.
    pub pattern: Pattern,
}

/// Classifies one channel of an image file.
pub fn examine(file: &[u8], channel: Channel) -> Result<Opacity, BakeError> {
    if channel == Channel::Alpha && lacks_alpha(file) {
        return Ok(Opacity {
            channel,
            pattern: Pattern::Solid,
        });
    }
    let image = decode(file)?.into_rgba8();
    let classify = |channel, component| Opacity {
        channel,
        pattern: TexelStatistics::of(&image, component).pattern(),
    };
    Ok(match channel {
        Channel::Green => classify(channel, 1),
        Channel::Blue => classify(channel, 2),
        Channel::Alpha => classify(channel, 3),
        Channel::Coverage => match classify(Channel::Alpha, 3) {
            Opacity {
                pattern: Pattern::Solid | Pattern::Clear,
                ..
            } => classify(Channel::Red, 0),
            alpha => alpha,
        },
        _ => classify(Channel::Red, 0),
    })
}

/// Returns whether the header shows that there is no alpha, which avoids decoding most colour maps
/// twice.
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

/// The number of texels that have each 8-bit value.
struct Histogram([u64; 256]);

impl Histogram {
    fn add(&mut self, value: u8) {
        self.0[usize::from(value)] += 1;
    }

    fn count(&self, values: RangeInclusive<u8>) -> u64 {
        values.map(|value| self.0[usize::from(value)]).sum()
    }
}

/// The texel counts from which a channel is classified.
struct TexelStatistics {
    all: Histogram,
    /// The partly transparent texels that are like all their neighbours.
    plateaus: Histogram,
    /// The number of partly transparent texels that are near a clear one.
    near_gaps: u64,
    /// The length of the clear areas' borders.
    outline: u64,
    /// The length of the outline that has a dense texel close behind it.
    solid_outline: u64,
}

impl TexelStatistics {
    fn of(image: &RgbaImage, component: usize) -> Self {
        let mut statistics = Self {
            all: Histogram([0; 256]),
            plateaus: Histogram([0; 256]),
            near_gaps: 0,
            outline: 0,
            solid_outline: 0,
        };
        for (x, y, pixel) in image.enumerate_pixels() {
            let value = pixel[component];
            // The values from here in one direction, up to the image's border.
            let ray = |direction: IVec2, length: i32| {
                (1..=length).map_while(move |step| {
                    let offset = direction * step;
                    let x = x.checked_add_signed(offset.x)?;
                    let y = y.checked_add_signed(offset.y)?;
                    Some(image.get_pixel_checked(x, y)?[component])
                })
            };
            let around = |radius| {
                DIRECTIONS
                    .into_iter()
                    .flat_map(move |direction| ray(direction, radius))
            };
            statistics.all.add(value);
            if value <= CLEAR {
                for direction in DIRECTIONS {
                    if ray(direction, 1).any(|other| other > CLEAR) {
                        statistics.outline += 1;
                        let is_solid = ray(direction, OUTLINE_WIDTH).any(|other| other >= DENSE);
                        statistics.solid_outline += u64::from(is_solid);
                    }
                }
            } else if value < SOLID {
                if around(1).all(|other| other.abs_diff(value) < EDGE_STEP) {
                    statistics.plateaus.add(value);
                }
                if around(WIRE_RADIUS).any(|other| other <= CLEAR) {
                    statistics.near_gaps += 1;
                }
            }
        }
        statistics
    }

    fn total(&self) -> u64 {
        self.all.count(0..=u8::MAX)
    }

    fn clear(&self) -> u64 {
        self.all.count(0..=CLEAR)
    }

    fn pattern(&self) -> Pattern {
        if self.all.count(SOLID..=u8::MAX) == self.total() {
            return Pattern::Solid;
        }
        if self.clear() == self.total() {
            return Pattern::Clear;
        }
        // A bright gloss or height map with a few dark cracks has no wide gaps.
        let has_wide_gaps = self.clear() * 10 >= self.total();
        if self.is_cutout(SOLID, 0) || (has_wide_gaps && self.is_cutout(DENSE, 0)) {
            Pattern::Cutout
        } else if self.is_wires() {
            if self.survives_cutoff() {
                Pattern::Cutout
            } else {
                Pattern::Translucent
            }
        } else if self.is_cutout_with_pane() {
            Pattern::Translucent
        } else {
            Pattern::Graded
        }
    }

    /// Tests for a cut-out, counting values from `min_solid` on as solid. `pane` is the number of
    /// plateau texels that belong to a pane of glass, which are left out of the test.
    fn is_cutout(&self, min_solid: u8, pane: u64) -> bool {
        let clear = self.clear();
        let solid = self.all.count(min_solid..=u8::MAX);
        let between = self.total() - clear - solid - pane;
        let plateau = self.plateaus.count(0..=min_solid - 1) - pane;
        let is_mostly_extreme = between <= clear + solid;
        // Thin wires and small holes have more edge than inside.
        let edges_have_two_sides = clear.min(solid) > 0 && between <= 8 * clear.min(solid);
        let has_no_wide_plateau = plateau * 2 <= clear.min(solid);
        is_mostly_extreme && edges_have_two_sides && has_no_wide_plateau
    }

    /// Anti-aliased wires, hair and grass can be too thin to be solid anywhere.
    fn is_wires(&self) -> bool {
        let between = self.all.count(CLEAR + 1..=SOLID - 1);
        let is_mostly_clear = self.clear() * 5 >= self.total() * 3;
        let is_thin = self.near_gaps * 10 >= between * 9;
        let is_strong = self.all.count(WIRE_PEAK..=u8::MAX) * 5 >= between;
        is_mostly_clear && is_thin && is_strong
    }

    /// Whether a cut-out would draw at least half of the area that the values add up to.
    fn survives_cutoff(&self) -> bool {
        let area: u64 = (0..)
            .zip(self.all.0)
            .map(|(value, count)| value * count)
            .sum();
        self.all.count(ALPHA_CUTOFF..=u8::MAX) * 255 * 2 >= area
    }

    /// Tests for cut-outs beside a pane of glass. A gloss map has plateaus too, but at several
    /// values, and its zero areas border on those plateaus as often as on solid texels.
    fn is_cutout_with_pane(&self) -> bool {
        let windows = self.plateaus.0.windows(PANE_VALUE_SPREAD);
        let pane: u64 = windows.map(|counts| counts.iter().sum()).max().unwrap_or(0);
        let has_one_pane = pane * 10 >= self.plateaus.count(0..=u8::MAX) * 9;
        let has_solid_outlines = self.solid_outline * 2 > self.outline;
        has_one_pane && has_solid_outlines && self.is_cutout(SOLID, pane)
    }
}
