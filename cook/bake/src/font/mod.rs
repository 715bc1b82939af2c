//! TrueType and OpenType files, to fonts of signed distance fields.

mod field;

use std::collections::BTreeSet;

use cookhouse_formats::game::{Font, Glyph};
use rayon::prelude::*;
use ttf_parser::gpos::{PairAdjustment, PositioningSubtable};
use ttf_parser::{Face, GlyphId, Tag};

use self::field::Outline;
use crate::{BakeError, Recipe};

/// The recipe of [`bake`].
pub const RECIPE: Recipe = Recipe {
    name: "font",
    version: 1,
    tools: "ttf-parser 0.25.1",
};

/// The font of a game that names none: Ubuntu Light, by Dalton Maag for Canonical, under the Ubuntu Font Licence 1.0.
pub const DEFAULT: &[u8] = epaint_default_fonts::UBUNTU_LIGHT;

/// The most characters in a font.
const MOST: usize = 20_000;

/// Only characters below this one are kerned: Latin, Greek and Cyrillic.
const KERNED: char = '\u{530}';

/// The tables of the feature `kern` that adjust pairs, lookup by lookup.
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
    let pairs = |own| {
        if let PositioningSubtable::Pair(pairs) = own {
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

/// In the font's units.
fn kerning(face: &Face, lookups: &[Vec<PairAdjustment>], [left, right]: [GlyphId; 2]) -> i32 {
    let adjusted = |table: &PairAdjustment| {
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
        .filter_map(|tables| tables.iter().find_map(adjusted))
        .sum()
}

/// Builds the artefact, with Latin-1, the usual punctuation and `characters`, as far as the file has them.
pub fn bake(file: &[u8], characters: &str) -> Result<Vec<u8>, BakeError> {
    let fault = |why: String| BakeError::Font(why);
    let face = Face::parse(file, 0)
        .map_err(|cause| fault(format!("it is not a TrueType or OpenType file ({cause})")))?;
    let wanted: BTreeSet<char> = (' '..='~')
        .chain('\u{a0}'..='ÿ')
        .chain("–—‘’“”•…€".chars())
        .chain(characters.chars())
        .collect();
    let known = wanted
        .into_iter()
        .filter(|own| !own.is_control())
        .filter_map(|own| Some((own, face.glyph_index(own)?)));
    let known: Vec<(char, GlyphId)> = [('\0', GlyphId(0))].into_iter().chain(known).collect();
    if known.len() > MOST {
        return Err(fault("over 20,000 characters are asked of it".into()));
    }
    let em = f32::from(face.units_per_em());
    let draw = |&(character, id): &(char, GlyphId)| {
        let mut outline = Outline::new(em);
        face.outline_glyph(id, &mut outline);
        outline
            .field()
            .ok_or_else(|| fault(format!("the outline of {character:?} is too large")))
    };
    let fields = known
        .par_iter()
        .map(draw)
        .collect::<Vec<_>>()
        .into_iter()
        .collect::<Result<Vec<_>, _>>()?;

    let mut font = Font::default();
    for (&(character, id), (corner, size, texels)) in known.iter().zip(fields) {
        let advance = f32::from(face.glyph_hor_advance(id).unwrap_or(0)) / em;
        let first = font.fields.len() as u32;
        font.glyphs.push(Glyph {
            character,
            advance,
            corner: (corner / Font::EM).into(),
            size,
            first,
        });
        font.fields.extend(texels);
    }
    if font.fields.is_empty() {
        return Err(fault("it has no outlines".into()));
    }
    let lookups = pair_lookups(&face);
    let kerned = || known[1..].iter().filter(|own| own.0 < KERNED);
    for (left, right) in kerned().flat_map(|left| kerned().map(move |right| (left, right))) {
        let units = kerning(&face, &lookups, [left.1, right.1]);
        font.kerning
            .extend((units != 0).then_some(([left.0, right.0], units as f32 / em)));
    }
    let [ascent, descent, gap] =
        [face.ascender(), face.descender(), face.line_gap()].map(|units| f32::from(units) / em);
    font.ascent = ascent + gap / 2.0;
    font.line = ascent - descent + gap;
    Ok(font.write())
}
