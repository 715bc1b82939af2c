//! Detects images that are drawn texel by texel, which block compression or a stretch to whole
//! blocks would spoil.

use std::collections::HashSet;

use cookhouse_formats::texture::TextureGuess;

use super::params::Usage;
use super::resample::Size;
use super::texels::QuantizedImage;

/// An image of up to this many texels costs too little to be worth compressing.
const TINY_TEXELS: u64 = 64 * 64;

/// An image of up to this many texels is a palette or a sprite if its colours fit a palette.
const SMALL_TEXELS: u64 = 256 * 256;
const PALETTE_COLORS: usize = 256;

/// So few colours cannot make a smooth gradient.
const FEW_COLORS: usize = 16;

/// An image with more texels than this is never assumed to be pixel art.
const LARGE_TEXELS: u64 = 1024 * 1024;

/// Neighbours that differ by less than this many values are part of a gradient.
const HARD_STEP: u8 = 8;

/// A heuristic's finding that an image should keep its exact texels, with the reason that is shown
/// to the user.
pub(super) struct Exactness {
    reason: &'static str,
}

impl Exactness {
    /// Guesses from the size and the filter, without reading the texels.
    pub(super) fn from_size_and_filter(size: Size, nearest: bool) -> Option<Self> {
        if nearest {
            Some(Self {
                reason: "a material samples it without filtering",
            })
        } else if texel_count(size) <= TINY_TEXELS {
            Some(Self {
                reason: "it is tiny",
            })
        } else {
            None
        }
    }

    /// Guesses from the number of colours, which is small in pixel art and palettes.
    pub(super) fn from_colors(source: &QuantizedImage) -> Option<Self> {
        let texels = texel_count(source.size);
        if texels > LARGE_TEXELS || !matches!(source.usage, Usage::Color { .. }) {
            return None;
        }
        let is_art = match count_colors(source) {
            0 => false,
            colors if colors > PALETTE_COLORS => false,
            _ if texels <= SMALL_TEXELS => true,
            // A large image of one colour is a swatch or a stencil.
            1 => false,
            // An anti-aliased shape or a grey photograph fills a palette too.
            colors => colors <= PALETTE_COLORS / 2 || Runs::count(source).are_mostly_hard(3),
        };
        is_art.then_some(Self {
            reason: "it has as few colours as pixel art or a palette",
        })
    }

    /// Guesses whether an image is pixel art, whose edges must stay hard when it is enlarged. A
    /// small image can also be a soft shadow or a gradient, which must stay smooth.
    pub(super) fn from_hard_edges(source: &QuantizedImage) -> Option<Self> {
        let colors = count_colors(source);
        let is_art = colors <= FEW_COLORS
            || colors <= PALETTE_COLORS && Runs::count(source).are_mostly_hard(1);
        is_art.then_some(Self {
            reason: "it has the few colours and the hard edges of pixel art",
        })
    }

    pub(super) fn guess(&self) -> TextureGuess {
        TextureGuess::new("texture.texels", "exact", self.reason)
    }
}

fn texel_count(size: Size) -> u64 {
    let (width, height) = size;
    u64::from(width) * u64::from(height)
}

/// Counts the colours, stopping at one more than a palette holds. Clear texels have no colour.
fn count_colors(source: &QuantizedImage) -> usize {
    let mut seen = HashSet::new();
    let mut previous = [0; 4];
    for texel in source.all_rgba() {
        if std::mem::replace(&mut previous, texel) == texel || texel[3] == 0 {
            continue;
        }
        seen.insert(texel);
        if seen.len() > PALETTE_COLORS {
            break;
        }
    }
    seen.len()
}

/// The numbers of runs of one colour along an image's rows. A run is soft if it is a step of a
/// gradient or a texel that blends its neighbours.
#[derive(Default)]
struct Runs {
    hard: usize,
    soft: usize,
}

impl Runs {
    /// Whether there are more than `ratio` hard runs for each soft one.
    fn are_mostly_hard(&self, ratio: usize) -> bool {
        self.hard > ratio * self.soft
    }

    fn count(source: &QuantizedImage) -> Self {
        let mut counts = Self::default();
        let texels: Vec<[u8; 4]> = source.all_rgba().collect();
        for row in texels.chunks(source.size.0 as usize) {
            let runs = Vec::from_iter(row.chunk_by(|a, b| a == b));
            for [before, run, after] in runs.array_windows() {
                let channels = || {
                    (0..4).map(|channel| [before[0][channel], run[0][channel], after[0][channel]])
                };
                let is_gradient = channels().all(|[a, b, _]| a.abs_diff(b) < HARD_STEP);
                let is_blend = run.len() == 1
                    && channels().all(|[a, b, c]| (a.min(c)..=a.max(c)).contains(&b));
                if is_gradient || is_blend {
                    counts.soft += 1;
                } else {
                    counts.hard += 1;
                }
            }
        }
        counts
    }
}

/// Whether `blocks` of BC7 decode exactly to the texels of `source`.
pub(super) fn survives_bc7(source: &QuantizedImage, mut blocks: &[u8]) -> bool {
    let mut decoded = vec![[0_u8; 4]; source.texel_count()];
    let size = dds::Size::new(source.size.0, source.size.1);
    let view = dds::ImageViewMut::new(decoded.as_flattened_mut(), size, dds::ColorFormat::RGBA_U8);
    dds::decode(
        &mut blocks,
        view.expect("the sizes agree"),
        dds::Format::BC7_UNORM,
        &Default::default(),
    )
    .expect("the blocks are whole");
    // A clear texel's colour does not show, and nor does the alpha of an opaque image.
    let has_alpha = source.usage == Usage::Color { alpha: true };
    let shown = |texel: [u8; 4]| match texel[3] {
        _ if !has_alpha => [texel[0], texel[1], texel[2], 255],
        0 => [0; 4],
        _ => texel,
    };
    source
        .all_rgba()
        .map(shown)
        .eq(decoded.into_iter().map(shown))
}
