//! Repairs face corners that refer to a texture coordinate or a normal that the file lacks.
//!
//! Some exporters write these indices even when they were told to leave the attributes out.

use std::borrow::Cow;

use super::numbers::offset;
use super::prescan::{ATTRIBUTE_NAMES, NORMALS, TEX_COORDS, parse_integer};
use super::text::statements;
use crate::builder::ModelBuilder;

/// Overwrites each dangling index with 0, which means none. `totals` has the number of values of each attribute.
pub(super) fn drop_indices(text: &mut Cow<[u8]>, totals: [u64; 3], builder: &mut ModelBuilder) {
    let mut repaired = text.to_vec();
    // A negative index counts back from the statement that has it.
    let mut counts_so_far = [0; 3];
    let mut first_lines = [None; 3];
    for statement in statements(text) {
        match statement.keyword {
            b"vt" => counts_so_far[TEX_COORDS] += 1,
            b"vn" => counts_so_far[NORMALS] += 1,
            b"f" => {
                let corners = statement
                    .words()
                    .map(|corner| corner.split(|&byte| byte == b'/'));
                for (attribute, word) in
                    corners.flat_map(|indices| indices.enumerate().take(3).skip(1))
                {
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
