//! Which images are drawn texel by texel, so that block compression or a stretch to whole blocks would spoil them.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use cookhouse_formats::texture::TextureGuess;

use super::Usage;
use super::resample::Size;
use super::texels::Codes;

/// An image of up to this many texels costs too little to be worth compressing.
const TINY_TEXELS: u64 = 64 * 64;

/// Pixel art and palettes, as the most texels and the number of colours. A large image of one colour is a swatch or a
/// stencil, and one of 256 may be a shape that is anti-aliased.
const FEW_COLORS: [(u64, RangeInclusive<usize>); 2] =
    [(256 * 256, 1..=256), (1024 * 1024, 2..=128)];

/// A guess that an image should keep its texels.
pub(super) struct Exactness {
    reason: &'static str,
}

impl Exactness {
    /// From what is known without looking at the texels.
    pub(super) fn of_use(size: Size, nearest: bool) -> Option<Self> {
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

    pub(super) fn of_colors(source: &Codes) -> Option<Self> {
        let (_, colors) = FEW_COLORS
            .into_iter()
            .find(|(most_texels, _)| texel_count(source.size) <= *most_texels)?;
        let is_art =
            matches!(source.usage, Usage::Color { .. }) && has_colors(colors, &source.pixels);
        is_art.then_some(Self {
            reason: "it has as few colours as pixel art or a palette",
        })
    }

    pub(super) fn guess(&self) -> TextureGuess {
        TextureGuess::new("texture.texels", "exact", self.reason)
    }
}

fn texel_count((width, height): Size) -> u64 {
    u64::from(width) * u64::from(height)
}

/// Clear texels have no colour.
fn has_colors(count: RangeInclusive<usize>, pixels: &[[u8; 4]]) -> bool {
    let mut seen = HashSet::new();
    for run in pixels.chunk_by(|a, b| a == b).filter(|run| run[0][3] > 0) {
        seen.insert(run[0]);
        if seen.len() > *count.end() {
            return false;
        }
    }
    count.contains(&seen.len())
}

/// Whether `blocks` of BC7 show each texel of `source` as it is.
pub(super) fn survives_bc7(source: &Codes, mut blocks: &[u8]) -> bool {
    let mut decoded = vec![[0_u8; 4]; source.pixels.len()];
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
    let shown = |texel: &[u8; 4]| match texel[3] {
        _ if !has_alpha => [texel[0], texel[1], texel[2], 255],
        0 => [0; 4],
        _ => *texel,
    };
    source
        .pixels
        .iter()
        .map(shown)
        .eq(decoded.iter().map(shown))
}
