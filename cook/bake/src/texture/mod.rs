//! An image into a block-compressed texture with a full chain of mips.

mod encode;
mod resample;
mod texels;

use cookhouse_formats::scene::Channel;
use cookhouse_formats::texture::{Texture, TextureFormat, TextureShape};

use crate::{BakeError, Recipe, decode::decode};
use resample::{Filter, resample};
use texels::Codes;
pub(crate) use texels::srgb_to_linear;

/// This recipe. The BC7 encoder's bytes depend on the instruction set that it picks.
pub fn recipe() -> Recipe {
    #[cfg(target_arch = "x86_64")]
    let tools = if std::arch::is_x86_feature_detected!("avx2") {
        "image 0.25.10, zune-jpeg 0.5.19, intel_tex_2 0.5.0, avx2"
    } else {
        "image 0.25.10, zune-jpeg 0.5.19, intel_tex_2 0.5.0, sse"
    };
    #[cfg(not(target_arch = "x86_64"))]
    let tools = "image 0.25.10, zune-jpeg 0.5.19, intel_tex_2 0.5.0, neon";
    Recipe { name: "texture", version: 1, tools }
}

/// What an image means, which decides how it is filtered and compressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Usage {
    /// sRGB colour, as BC7. Mips average light, not codes.
    Color {
        /// Alpha is opacity: it is kept, and weights the mips. Otherwise it is dropped.
        alpha: bool,
    },
    /// Tangent-space normals, as BC5. Mips are renormalised.
    Normal,
    /// One linear channel, as BC4.
    Mask(Channel),
}

/// The memory that baking an image of this size takes at its peak, roughly, in bytes.
pub fn working_memory((width, height): (u32, u32)) -> u64 {
    u64::from(width) * u64::from(height) * 20
}

/// Builds the artefact from an image file's bytes.
pub fn bake(file: &[u8], usage: Usage) -> Result<Vec<u8>, BakeError> {
    let mut top = Codes::from_image(decode(file)?, usage);
    // GPUs want the largest mip in whole blocks. Stretching keeps texture coordinates valid.
    let on_grid = (top.size.0.next_multiple_of(4), top.size.1.next_multiple_of(4));
    if on_grid != top.size {
        top = Codes::from_linear(&resample(&top, on_grid, Filter::Lanczos), top.usage);
    }
    let format = match usage {
        Usage::Color { .. } => TextureFormat::Bc7Srgb,
        Usage::Normal => TextureFormat::Bc5,
        Usage::Mask(_) => TextureFormat::Bc4,
    };
    let shape = TextureShape { format, width: on_grid.0, height: on_grid.1, faces: 1 };

    // Each mip comes from the floats of the one before, so rounding does not build up.
    let mut linear = resample(&top, shape.mip_size(1), Filter::Area);
    let mut levels = vec![top];
    for level in 1..shape.full_chain() {
        levels.push(Codes::from_linear(&linear, levels[0].usage));
        linear = resample(&linear, shape.mip_size(level + 1), Filter::Area);
    }
    Ok(Texture::write(shape, encode::encode(&levels)))
}
