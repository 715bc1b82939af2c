//! Reads the text form of STL, in which keywords may have any letter case.

use glam::DVec3;

use super::solid::Solid;
use crate::builder::ModelBuilder;
use crate::error::{Result, bail, ensure};
use crate::words::{Words, without_byte_order_mark};

/// This much of a binary file holds its count of facets and its first facet.
const SNIFFED_BYTES: usize = 134;

/// Whether the file is text. Many binary files also start with `solid`, but their count and their
/// first facet have bytes that no text has.
pub(super) fn is_text(bytes: &[u8]) -> bool {
    let text = without_byte_order_mark(bytes).trim_ascii_start();
    let starts_with_solid = text
        .first_chunk::<5>()
        .is_some_and(|start| start.eq_ignore_ascii_case(b"solid"));
    let is_binary = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    starts_with_solid && !bytes.iter().take(SNIFFED_BYTES).any(is_binary)
}

pub(super) fn read(bytes: &[u8], builder: &mut ModelBuilder) -> Result<Vec<Solid>> {
    let mut words = Words::new(without_byte_order_mark(bytes), 0);
    let mut solids = Vec::new();
    while words.clone().next_word().is_some() {
        let solid = read_solid(&mut words, builder).map_err(|error| words.locate(error))?;
        solids.push(solid);
    }
    Ok(solids)
}

fn read_solid(words: &mut Words, builder: &mut ModelBuilder) -> Result<Solid> {
    expect(words, "solid")?;
    let name = match words.rest_of_line() {
        [] => "solid".to_owned(),
        name => String::from_utf8_lossy(name).into_owned(),
    };
    let mut corners = Vec::new();
    while !accept(words, "endsolid") {
        builder.count_geometry(1, 3)?;
        corners.extend(read_facet(words)?);
    }
    // The name is repeated here, though often not faithfully.
    words.rest_of_line();
    Ok(Solid { name, corners })
}

fn read_facet(words: &mut Words) -> Result<[DVec3; 3]> {
    expect(words, "facet")?;
    if accept(words, "normal") {
        // The normal is not used, so it may be something like `-1.#IND00` for a facet without area.
        for _ in 0..3 {
            words.next_word();
        }
    }
    expect(words, "outer")?;
    expect(words, "loop")?;
    let mut corners = [DVec3::ZERO; 3];
    for corner in &mut corners {
        expect(words, "vertex")?;
        *corner = DVec3::new(words.number()?, words.number()?, words.number()?);
    }
    expect(words, "endloop")?;
    expect(words, "endfacet")?;
    Ok(corners)
}

/// Moves past the next word if it is `keyword`, and says whether it was.
fn accept(words: &mut Words, keyword: &str) -> bool {
    let mut ahead = words.clone();
    let word = ahead.next_word().unwrap_or_default();
    let is_keyword = word.eq_ignore_ascii_case(keyword.as_bytes());
    if is_keyword {
        *words = ahead;
    }
    is_keyword
}

fn expect(words: &mut Words, keyword: &str) -> Result<()> {
    let Some(word) = words.next_word() else {
        bail!("the file is cut off");
    };
    ensure!(
        word.eq_ignore_ascii_case(keyword.as_bytes()),
        "expected `{keyword}`, but found `{:.40}`",
        String::from_utf8_lossy(word)
    );
    Ok(())
}
