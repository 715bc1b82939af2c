//! Cooks TrueType and OpenType files into fonts of signed distance fields.

mod field;

use std::collections::BTreeSet;

use cookhouse_formats::game::{Font, Glyph};
use rayon::prelude::*;
use ttf_parser::gpos::{PairAdjustment, PositioningSubtable};
use ttf_parser::{Face, GlyphId, Tag};

use self::field::{DistanceField, Outline};
use crate::{BakeError, Recipe};

/// The recipe of [`bake`].
pub const RECIPE: Recipe = Recipe {
    name: "font",
    version: 2,
    tools: "ttf-parser 0.25.1",
};

/// The font that is used when a game specifies none: Ubuntu Light, by Dalton Maag for Canonical,
/// under the Ubuntu Font Licence 1.0.
pub const DEFAULT: &[u8] = epaint_default_fonts::UBUNTU_LIGHT;

/// The maximum number of characters in a font.
const MAX_CHARACTERS: usize = 20_000;

/// Only characters below this one are kerned: Latin, Greek and Cyrillic.
const KERNING_LIMIT: char = '\u{530}';

/// Returns the subtables of the `kern` feature that adjust pairs, grouped by lookup.
fn pair_lookups<'a>(face: &Face<'a>) -> Vec<Vec<PairAdjustment<'a>>> {
    let Some(table) = face.tables().gpos else {
        return Vec::new();
    };
    let features = table
        .features
        .into_iter()
        .filter(|feature| feature.tag == Tag::from_bytes(b"kern"));
    let lookups: BTreeSet<u16> = features
        .flat_map(|feature| feature.lookup_indices)
        .collect();
    let pairs = |subtable| {
        if let PositioningSubtable::Pair(pairs) = subtable {
            Some(pairs)
        } else {
            None
        }
    };
    let lookups = lookups
        .into_iter()
        .filter_map(|index| table.lookups.get(index));
    lookups
        .map(|lookup| lookup.subtables.into_iter().filter_map(pairs).collect())
        .collect()
}

/// Returns a pair's kerning in the font's units, from `lookups` or else from the old `kern` table.
fn kerning(face: &Face, lookups: &[Vec<PairAdjustment>], left: GlyphId, right: GlyphId) -> i32 {
    let adjustment = |table: &PairAdjustment| {
        let index = table.coverage().get(left)?;
        let (first, _) = match table {
            PairAdjustment::Format1 { sets, .. } => sets.get(index)?.get(right)?,
            PairAdjustment::Format2 {
                classes, matrix, ..
            } => matrix.get((classes.0.get(left), classes.1.get(right)))?,
        };
        Some(i32::from(first.x_advance))
    };
    if lookups.is_empty() {
        let tables = face
            .tables()
            .kern
            .into_iter()
            .flat_map(|table| table.subtables)
            .filter(|table| table.horizontal);
        return tables
            .filter_map(|table| table.glyphs_kerning(left, right))
            .map(i32::from)
            .sum();
    }
    lookups
        .iter()
        .filter_map(|tables| tables.iter().find_map(adjustment))
        .sum()
}

/// Returns the characters to cook, with their glyphs. The first entry is the glyph that stands for
/// missing characters.
fn select_glyphs(face: &Face, extra_characters: &str) -> Vec<(char, GlyphId)> {
    let wanted: BTreeSet<char> = (' '..='~')
        .chain('\u{a0}'..='ÿ')
        .chain("–—‘’“”•…€".chars())
        .chain(extra_characters.chars())
        .collect();
    let mut glyphs = vec![('\0', GlyphId(0))];
    for character in wanted {
        if !character.is_control()
            && let Some(id) = face.glyph_index(character)
        {
            glyphs.push((character, id));
        }
    }
    glyphs
}

/// Returns the pairs of characters that are kerned, with their adjustments in ems.
fn kerning_pairs(face: &Face, glyphs: &[(char, GlyphId)]) -> Vec<([char; 2], f32)> {
    let units_per_em = f32::from(face.units_per_em());
    let lookups = pair_lookups(face);
    let kerned = || {
        glyphs
            .iter()
            .filter(|(character, _)| *character < KERNING_LIMIT)
    };
    let mut pairs = Vec::new();
    for &(left, left_id) in kerned() {
        for &(right, right_id) in kerned() {
            let units = kerning(face, &lookups, left_id, right_id);
            if units != 0 {
                pairs.push(([left, right], units as f32 / units_per_em));
            }
        }
    }
    pairs
}

/// Builds the artefact, with Latin-1, the usual punctuation and `characters`, as far as the file
/// has them.
pub fn bake(file: &[u8], characters: &str) -> Result<Vec<u8>, BakeError> {
    let face = Face::parse(file, 0).map_err(|cause| {
        BakeError::Font(format!("it is not a TrueType or OpenType file ({cause})"))
    })?;
    let glyphs = select_glyphs(&face, characters);
    if glyphs.len() > MAX_CHARACTERS {
        return Err(BakeError::Font(
            "over 20,000 characters are asked of it".into(),
        ));
    }
    let units_per_em = f32::from(face.units_per_em());
    let in_ems = |units: i16| f32::from(units) / units_per_em;
    let render = |&(_, id): &(char, GlyphId)| {
        let mut outline = Outline::new(units_per_em);
        face.outline_glyph(id, &mut outline);
        outline.distance_field()
    };
    let fields: Vec<Option<DistanceField>> = glyphs.par_iter().map(render).collect();

    let mut font = Font::default();
    for (&(character, id), field) in glyphs.iter().zip(fields) {
        let field = field
            .ok_or_else(|| BakeError::Font(format!("the outline of {character:?} is too large")))?;
        font.glyphs.push(Glyph {
            character,
            advance: f32::from(face.glyph_hor_advance(id).unwrap_or(0)) / units_per_em,
            corner: (field.corner / Font::EM).into(),
            size: field.size,
            first: font.fields.len() as u32,
        });
        font.fields.extend(field.texels);
    }
    if font.fields.is_empty() {
        return Err(BakeError::Font("it has no outlines".into()));
    }
    // The first glyph stands for missing characters, and is not kerned.
    font.kerning.extend(kerning_pairs(&face, &glyphs[1..]));
    let ascent = in_ems(face.ascender());
    let line_gap = in_ems(face.line_gap());
    font.ascent = ascent + line_gap / 2.0;
    font.line = ascent - in_ems(face.descender()) + line_gap;
    Ok(font.write())
}
