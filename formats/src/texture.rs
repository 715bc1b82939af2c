//! Cooked textures: a chain of mips, each a chunk that loads on its own.

use serde::{Deserialize, Serialize};

use crate::FormatError;
use crate::container::{Body, Chunk, Kind, Source};
use crate::error::require;

const KIND: Kind = Kind {
    name: "texture",
    magic: *b"CKTX",
    version: 1,
};

/// The maximum side of a texture, in pixels. Every desktop GPU supports it.
pub const MAX_SIDE: u32 = 16_384;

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
}

impl TextureFormat {
    /// The name in reports.
    pub fn name(self) -> &'static str {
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
        }
    }

    /// A block's side in pixels, and its size in bytes.
    pub fn block(self) -> (u32, u32) {
        match self {
            Self::Bc1Srgb | Self::Bc4 => (4, 8),
            Self::Bc3Srgb | Self::Bc5 | Self::Bc6h | Self::Bc7Srgb | Self::Bc7 => (4, 16),
            Self::R8 => (1, 1),
            Self::Rg8 => (1, 2),
            Self::Rgba8Srgb | Self::Rgb9e5 | Self::Rg16Float => (1, 4),
            Self::Rgba16Float => (1, 8),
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

    /// The bytes of a mip, with all its faces.
    pub fn mip_bytes(&self, level: u32) -> u64 {
        let (width, height) = self.mip_size(level);
        let (side, bytes) = self.format.block();
        u64::from(width.div_ceil(side))
            * u64::from(height.div_ceil(side))
            * u64::from(bytes * self.faces)
    }
}

/// A property of an image that the cook had to guess, because neither the file nor the settings
/// gave it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextureGuess {
    /// The setting that overrides the guess.
    pub setting: String,
    /// The value that the cook took that setting to have.
    pub value: String,
    /// The reason for the guess, in words for a user.
    pub reason: String,
}

impl TextureGuess {
    /// Records that `setting` was taken to be `value`, and why.
    pub fn new(setting: &str, value: &str, reason: &str) -> Self {
        Self {
            setting: setting.into(),
            value: value.into(),
            reason: reason.into(),
        }
    }
}

/// A cooked texture's header.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Texture {
    /// The texture's format and size.
    pub shape: TextureShape,
    /// The mips, largest first.
    pub mips: Vec<Chunk>,
    /// A second texture that is embedded in this one and used along with it, such as an
    /// environment's prefiltered map for sheen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    companion: Option<Chunk>,
    /// The guesses that the cook made about the image.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub guesses: Vec<TextureGuess>,
    #[serde(skip)]
    body: Body,
}

impl Texture {
    /// Encodes `mips` as an artefact. The largest mip comes first, and each contains its faces end
    /// to end.
    pub fn write(shape: TextureShape, mips: Vec<Vec<u8>>) -> Vec<u8> {
        Self::write_with(shape, mips, None)
    }

    /// Like [`Self::write`], and embeds the artefact of a companion texture.
    pub fn write_with(
        shape: TextureShape,
        mut parts: Vec<Vec<u8>>,
        companion: Option<Vec<u8>>,
    ) -> Vec<u8> {
        let count = parts.len();
        parts.extend(companion);
        let mut mips = Chunk::table(&parts);
        let companion = mips.split_off(count).pop();
        KIND.write(
            &Self {
                shape,
                mips,
                companion,
                guesses: Vec::new(),
                body: Body::default(),
            },
            parts,
        )
    }

    /// Like [`Self::write`], and records the cook's guesses about the image.
    pub fn write_with_guesses(
        shape: TextureShape,
        mips: Vec<Vec<u8>>,
        guesses: Vec<TextureGuess>,
    ) -> Vec<u8> {
        KIND.write(
            &Self {
                shape,
                mips: Chunk::table(&mips),
                companion: None,
                guesses,
                body: Body::default(),
            },
            mips,
        )
    }

    /// Reads and verifies the embedded companion texture, if there is one.
    pub fn read_companion(&self, source: &dyn Source) -> Result<Option<Vec<u8>>, FormatError> {
        self.companion
            .map(|chunk| self.body.chunk(source, &chunk))
            .transpose()
    }

    /// Reads and checks the header.
    pub fn open(source: &dyn Source) -> Result<Self, FormatError> {
        let (texture, body) = KIND.open::<Self>(source)?;
        let shape = texture.shape;
        let side_fits = |side: u32| {
            (1..=MAX_SIDE).contains(&side) && side.is_multiple_of(shape.format.block().0)
        };
        require(
            side_fits(shape.width) && side_fits(shape.height),
            "the texture's size is impossible",
        )?;
        require(
            shape.faces == 1 || (shape.faces == 6 && shape.width == shape.height),
            "the cube map is not a cube",
        )?;
        require(
            (1..=shape.max_mip_count() as usize).contains(&texture.mips.len()),
            "the number of mips is impossible",
        )?;
        let sizes_match = (0..)
            .zip(&texture.mips)
            .all(|(level, mip)| mip.bytes == shape.mip_bytes(level));
        require(sizes_match, "a mip has the wrong size")?;
        Ok(Self { body, ..texture })
    }

    /// Reads and verifies one mip.
    ///
    /// # Panics
    /// If the texture has no such level.
    pub fn read_mip(&self, source: &dyn Source, level: u32) -> Result<Vec<u8>, FormatError> {
        self.body.chunk(source, &self.mips[level as usize])
    }
}
