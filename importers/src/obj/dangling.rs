//! Repairs face corners that refer to a texture coordinate or a normal that the file lacks.
//!
//! Some exporters write these indices even when they were told to leave the attributes out.

use std::borrow::Cow;

use super::numbers::offset;
use super::prescan::{ATTRIBUTE_NAMES, NORMALS, TEX_COORDS, parse_integer};
use super::text::{Statement, statements};
use crate::builder::ModelBuilder;

/// Overwrites each dangling index with 0, which means none. `totals` has the number of values of each attribute.
pub(super) fn drop_indices(text: &mut Cow<[u8]>, totals: [u64; 3], builder: &mut ModelBuilder) {
    let mut repaired = text.to_vec();
    // A negative index counts back from the last value before its face, so it is checked against
    // the count so far rather than the total.
    let mut counts_so_far = [0; 3];
    let mut first_lines = [None; 3];
    for statement in statements(text) {
        match statement.keyword {
            b"vt" => counts_so_far[TEX_COORDS] += 1,
            b"vn" => counts_so_far[NORMALS] += 1,
            b"f" => {
                for (attribute, word) in attribute_indices(&statement) {
                    let Some(index) = parse_integer(word) else {
                        continue;
                    };
                    let count = if index < 0 {
                        counts_so_far[attribute]
                    } else {
                        totals[attribute]
                    };
                    if index.unsigned_abs() > count {
                        repaired[offset(text, word)..][..word.len()].fill(b'0');
                        first_lines[attribute].get_or_insert(statement.line);
                    }
                }
            }
            _ => {}
        }
    }
    for (attribute, first_line) in ATTRIBUTE_NAMES.iter().zip(first_lines) {
        if let Some(line) = first_line {
            builder.warn(format!(
                "from line {line} on, indices to {attribute}s that the file lacks are dropped"
            ));
        }
    }
    *text = Cow::Owned(repaired);
}

/// The texture coordinate and normal indices of a face, as text, each with the attribute that it belongs to.
fn attribute_indices<'a>(
    face: &Statement<'a>,
) -> impl Iterator<Item = (usize, &'a [u8])> + use<'a> {
    face.words().flat_map(|corner| {
        let indices = corner.split(|&byte| byte == b'/').skip(1);
        [TEX_COORDS, NORMALS].into_iter().zip(indices)
    })
}
