//! Cooked textures: a chain of mips, each a chunk that loads on its own.

#[cfg(feature = "astc-decoder")]
mod astc;
mod shape;

use serde::{Deserialize, Serialize};

use crate::FormatError;
use crate::compression::{Codec, Part};
use crate::container::{Body, Chunk, Kind, Source};
use crate::error::require;
#[cfg(feature = "astc-decoder")]
pub use astc::AstcSupport;
pub use shape::{AstcBlock, AstcRole, TextureFormat, TextureShape};

const KIND: Kind = Kind {
    name: "texture",
    magic: *b"CKTX",
    version: 1,
};

/// The maximum side of a texture, in pixels. Every desktop GPU supports it.
pub const MAX_SIDE: u32 = 16_384;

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
        mips: Vec<Vec<u8>>,
        companion: Option<Vec<u8>>,
    ) -> Vec<u8> {
        let mut parts = Vec::new();
        for (level, mip) in (0..).zip(mips) {
            parts.push(shape.codec(level, Codec::PLAIN.level).compress(&mip));
        }
        Self::write_compressed(shape, parts, companion, Vec::new())
    }

    /// Like [`Self::write_with`], for mips that are compressed already. It also records the cook's
    /// guesses about the image.
    pub fn write_compressed(
        shape: TextureShape,
        mut parts: Vec<Part>,
        companion: Option<Vec<u8>>,
        guesses: Vec<TextureGuess>,
    ) -> Vec<u8> {
        let count = parts.len();
        parts.extend(companion.map(|artefact| Codec::STORED.compress(&artefact)));
        let mut mips = Chunk::table(&parts);
        let header = Self {
            shape,
            companion: mips.split_off(count).pop(),
            mips,
            guesses,
            body: Body::default(),
        };
        KIND.write(&header, parts)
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
        Ok(Self { body, ..texture })
    }

    /// Reads, verifies and decompresses one mip.
    ///
    /// # Panics
    /// If the texture has no such level.
    pub fn read_mip(&self, source: &dyn Source, level: u32) -> Result<Vec<u8>, FormatError> {
        let mip = self.body.chunk(source, &self.mips[level as usize])?;
        require(
            mip.len() as u64 == self.shape.mip_bytes(level),
            "a mip has the wrong size",
        )?;
        Ok(mip)
    }
}
