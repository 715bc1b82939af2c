//! Fonts as signed distance fields.
//!
//! Throughout this file, a field is the distance field of one glyph.

use serde::{Deserialize, Serialize};

use crate::FormatError;
use crate::container::{Kind, Source};
use crate::error::require;

const KIND: Kind = Kind {
    name: "font",
    magic: *b"CKFT",
    version: 1,
};

/// One character. Lengths are in ems, with Y down from the baseline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Glyph {
    /// The character. The glyph of `\0` is the fallback for characters that the font lacks.
    pub character: char,
    /// How far the pen moves on after it.
    pub advance: f32,
    /// The top left corner of the glyph's distance field.
    pub corner: [f32; 2],
    /// The distance field's columns and rows, which may be 0.
    pub size: [u16; 2],
    /// The offset of the distance field in [`Font::fields`].
    pub first: u32,
}

/// A font, which is a whole artefact.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Font {
    /// The distance from a line's top to its baseline, in ems.
    pub ascent: f32,
    /// The line height, in ems.
    pub line: f32,
    /// The glyphs, sorted by character.
    pub glyphs: Vec<Glyph>,
    /// Sorted pairs of characters, each with the adjustment to their spacing in ems.
    pub kerning: Vec<([char; 2], f32)>,
    /// The fields, row after row. 127.5 is the outline, and 255 lies [`Self::SPREAD`] texels within
    /// it.
    #[serde(with = "serde_bytes")]
    pub fields: Vec<u8>,
}

impl Font {
    /// The number of texels in an em.
    pub const EM: f32 = 48.0;

    /// The range of a distance field on each side of the outline, in texels.
    pub const SPREAD: f32 = 6.0;

    /// Encodes the font as an artefact.
    pub fn write(&self) -> Vec<u8> {
        KIND.write(self, Vec::new())
    }

    /// Reads and checks a font.
    pub fn open(source: &dyn Source) -> Result<Self, FormatError> {
        let (font, _) = KIND.open::<Self>(source)?;
        let fits = |glyph: &Glyph| {
            glyph.first as usize + usize::from(glyph.size[0]) * usize::from(glyph.size[1])
                <= font.fields.len()
        };
        require(
            !font.glyphs.is_empty() && font.glyphs.iter().all(fits),
            "a glyph lies outside its font",
        )?;
        Ok(font)
    }

    /// Returns a character's glyph, or the fallback glyph if the font lacks it.
    pub fn glyph(&self, character: char) -> &Glyph {
        let index = self
            .glyphs
            .binary_search_by_key(&character, |glyph| glyph.character);
        &self.glyphs[index.unwrap_or(0)]
    }

    /// Lays out one line. Returns each glyph with its offset, and the line's width, both in ems.
    pub fn layout_line(&self, text: &str) -> (Vec<(f32, &Glyph)>, f32) {
        let mut placed = Vec::new();
        let mut pen = 0.0;
        let mut previous = '\0';
        for character in text.chars().filter(|character| !character.is_control()) {
            if let Ok(index) = self
                .kerning
                .binary_search_by_key(&[previous, character], |&(pair, _)| pair)
            {
                pen += self.kerning[index].1;
            }
            let glyph = self.glyph(character);
            placed.push((pen, glyph));
            pen += glyph.advance;
            previous = character;
        }
        (placed, pen)
    }
}
