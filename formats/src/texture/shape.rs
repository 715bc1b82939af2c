//! A texture's format and size.

use serde::{Deserialize, Serialize};

use crate::compression::{Codec, Transform};

/// How texels are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum TextureFormat {
    /// sRGB colour.
    Bc1Srgb,
    /// sRGB colour and alpha.
    Bc3Srgb,
    /// One channel.
    Bc4,
    /// Two channels: a normal's X and Y.
    Bc5,
    /// Linear colour, from 0 to 65,504.
    Bc6h,
    /// sRGB colour and alpha.
    Bc7Srgb,
    /// One channel, uncompressed.
    R8,
    /// Two channels, uncompressed.
    Rg8,
    /// sRGB colour and alpha, uncompressed.
    Rgba8Srgb,
    /// Four half floats, uncompressed.
    Rgba16Float,
    /// Three floats that share an exponent, uncompressed.
    Rgb9e5,
    /// Two half floats, uncompressed.
    Rg16Float,
    /// Four linear channels.
    Bc7,
    /// Four linear channels, uncompressed.
    Rgba8,
    /// Blocks of ASTC, each of 16 bytes.
    Astc(AstcRole, AstcBlock),
}

/// What an ASTC texture holds, which decides how it is sampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AstcRole {
    /// sRGB colour and alpha.
    Srgb,
    /// Four linear channels.
    Linear,
    /// A normal's X and Y, in red and green.
    Normal,
    /// One linear channel, in red, green and blue alike.
    Mask,
    /// Linear colour, from 0 to 65,504. It needs ASTC's HDR profile.
    Hdr,
}

/// The texels in an ASTC block. Each value is the block's side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum AstcBlock {
    /// 8 bits a texel.
    B4x4 = 4,
    /// 5.12 bits a texel.
    B5x5 = 5,
    /// 3.56 bits a texel.
    B6x6 = 6,
    /// 2 bits a texel.
    B8x8 = 8,
}

impl TextureFormat {
    /// The name in reports.
    pub fn name(self) -> &'static str {
        macro_rules! astc {
            ($block:expr, $role:literal) => {
                match $block {
                    AstcBlock::B4x4 => concat!("astc_4x4", $role),
                    AstcBlock::B5x5 => concat!("astc_5x5", $role),
                    AstcBlock::B6x6 => concat!("astc_6x6", $role),
                    AstcBlock::B8x8 => concat!("astc_8x8", $role),
                }
            };
        }
        match self {
            Self::Bc1Srgb => "bc1_srgb",
            Self::Bc3Srgb => "bc3_srgb",
            Self::Bc4 => "bc4",
            Self::Bc5 => "bc5",
            Self::Bc6h => "bc6h",
            Self::Bc7Srgb => "bc7_srgb",
            Self::Bc7 => "bc7",
            Self::R8 => "r8",
            Self::Rg8 => "rg8",
            Self::Rgba8Srgb => "rgba8_srgb",
            Self::Rgba16Float => "rgba16_float",
            Self::Rgb9e5 => "rgb9e5",
            Self::Rg16Float => "rg16_float",
            Self::Rgba8 => "rgba8",
            Self::Astc(AstcRole::Srgb, block) => astc!(block, "_srgb"),
            Self::Astc(AstcRole::Linear, block) => astc!(block, ""),
            Self::Astc(AstcRole::Normal, block) => astc!(block, "_normal"),
            Self::Astc(AstcRole::Mask, block) => astc!(block, "_mask"),
            Self::Astc(AstcRole::Hdr, block) => astc!(block, "_hdr"),
        }
    }

    /// A block's side in pixels, and its size in bytes.
    pub fn block(self) -> (u32, u32) {
        match self {
            Self::Bc1Srgb | Self::Bc4 => (4, 8),
            Self::Bc3Srgb | Self::Bc5 | Self::Bc6h | Self::Bc7Srgb | Self::Bc7 => (4, 16),
            Self::R8 => (1, 1),
            Self::Rg8 => (1, 2),
            Self::Rgba8 | Self::Rgba8Srgb | Self::Rgb9e5 | Self::Rg16Float => (1, 4),
            Self::Rgba16Float => (1, 8),
            Self::Astc(_, block) => (block as u32, 16),
        }
    }
}

/// A texture's format and size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextureShape {
    /// How texels are stored.
    pub format: TextureFormat,
    /// Pixels across the largest mip; a multiple of the block's side.
    pub width: u32,
    /// Pixels down the largest mip; a multiple of the block's side.
    pub height: u32,
    /// 1, or 6 for a cube map in the order +X, -X, +Y, -Y, +Z, -Z.
    pub faces: u32,
}

impl TextureShape {
    /// The width and height of a mip.
    pub fn mip_size(&self, level: u32) -> (u32, u32) {
        ((self.width >> level).max(1), (self.height >> level).max(1))
    }

    /// The number of mips down to one pixel.
    pub fn max_mip_count(&self) -> u32 {
        self.width.max(self.height).max(1).ilog2() + 1
    }

    /// The codec that suits a mip, at this level of zstd.
    pub fn codec(&self, mip: u32, zstd_level: u8) -> Codec {
        let transform = match self.format {
            TextureFormat::Bc4 => Transform::Bc4,
            TextureFormat::Bc5 => Transform::Bc5,
            TextureFormat::Bc7 | TextureFormat::Bc7Srgb => Transform::Bc7,
            TextureFormat::Bc1Srgb => Transform::Planes8,
            TextureFormat::Bc3Srgb | TextureFormat::Bc6h | TextureFormat::Astc(..) => {
                Transform::Planes16
            }
            _ => Transform::Plain,
        };
        let (width, _) = self.mip_size(mip);
        let (side, _) = self.format.block();
        Codec {
            transform,
            level: zstd_level,
            row_blocks: width.div_ceil(side) as u16,
        }
    }

    /// The bytes of a mip, with all its faces, once it is decompressed.
    pub fn mip_bytes(&self, level: u32) -> u64 {
        let (width, height) = self.mip_size(level);
        let (side, bytes) = self.format.block();
        u64::from(width.div_ceil(side))
            * u64::from(height.div_ceil(side))
            * u64::from(bytes * self.faces)
    }
}
