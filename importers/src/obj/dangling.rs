//! Corners that name a texture coordinate or a normal that the file lacks.
//!
//! Some exporters write these indices even when they were told to leave the attributes out.

use std::borrow::Cow;

use super::numbers::offset;
use super::outline::{LISTS, integer};
use super::text::statements;
use crate::builder::Builder;

/// Overwrites each such index with 0, which means none. `totals` has the length of each of [`LISTS`].
pub(super) fn drop_indices(text: &mut Cow<[u8]>, totals: [u64; 3], builder: &mut Builder) {
    let mut mended = text.to_vec();
    // A negative index counts back from the statement that has it.
    let mut so_far = [0; 3];
    let mut first_lines = [None; 3];
    for statement in statements(text) {
        match statement.keyword {
            b"vt" => so_far[1] += 1,
            b"vn" => so_far[2] += 1,
            b"f" => {
                let corners = statement
                    .words()
                    .map(|corner| corner.split(|&byte| byte == b'/'));
                for (list, word) in corners.flat_map(|indices| indices.enumerate().take(3).skip(1))
                {
                    let Some(index) = integer(word) else { continue };
                    let count = if index < 0 {
                        so_far[list]
                    } else {
                        totals[list]
                    };
                    if index.unsigned_abs() > count {
                        mended[offset(text, word)..][..word.len()].fill(b'0');
                        first_lines[list].get_or_insert(statement.line);
                    }
                }
            }
            _ => {}
        }
    }
    for (list, first_line) in LISTS.iter().zip(first_lines) {
        if let Some(line) = first_line {
            builder.warn(format!(
                "from line {line} on, indices to {list}s that the file lacks are dropped"
            ));
        }
    }
    *text = Cow::Owned(mended);
}
