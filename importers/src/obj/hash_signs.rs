//! A `#` after a space starts a comment, but tools also write names such as `Material #25` and `Map #2.png`.
//!
//! A `#` that belongs to a name is protected: it is replaced by a placeholder while the text is parsed.

use std::borrow::Cow;

use super::numbers::offset;
use super::text::statements;
use crate::ufbx_scene::placeholder::PLACEHOLDER;

/// A path in a statement ends at the first of these extensions that it has. Any other word after a
/// dot may be part of a folder's name.
const EXTENSIONS: [&str; 17] = [
    "mtl", "png", "jpg", "jpeg", "tga", "bmp", "tif", "tiff", "webp", "psd", "psb", "dds", "ktx2",
    "hdr", "exr", "gif", "tx",
];

/// Whether a name from the parsed text holds a `#` after a space.
pub(super) fn is_protected(name: &[u8]) -> bool {
    name.contains(&(PLACEHOLDER as u8))
}

/// In `usemtl Paint #red`, the last word is part of the name only if the OBJ and the MTL file both
/// have it. `is_shared` says whether the other file has a name too. In each `keyword` statement
/// whose name it does not have, this turns such a word back into a comment. Numbers and hexadecimal
/// colours always stay part of the name.
pub(super) fn restore_comments(text: &mut [u8], keyword: &[u8], is_shared: impl Fn(&str) -> bool) {
    let starts_comment = |word: &&[u8]| match word.strip_prefix(&[PLACEHOLDER as u8]) {
        Some([b'0'..=b'9', ..]) | None => false,
        Some(rest) => !(matches!(rest.len(), 6 | 8) && rest.iter().all(u8::is_ascii_hexdigit)),
    };
    let comments: Vec<usize> = statements(text)
        .filter(|statement| statement.keyword == keyword && !is_shared(&statement.name()))
        .filter_map(|statement| statement.words().skip(1).find(starts_comment))
        .map(|word| offset(text, word))
        .collect();
    for index in comments {
        text[index] = b'#';
    }
}

/// Replaces each `#` that is part of a material's name or of a path.
pub(super) fn protect(text: &mut Cow<[u8]>) {
    let is_line_feed = |byte: &u8| *byte == b'\n';
    let mut search_start = 0;
    while let Some(distance) = memchr::memchr(b'#', &text[search_start..]) {
        let sign = search_start + distance;
        let start = text[..sign]
            .iter()
            .rposition(is_line_feed)
            .map_or(0, |index| index + 1);
        let end = text[sign..]
            .iter()
            .position(is_line_feed)
            .map_or(text.len(), |index| sign + index);
        for index in hash_signs_in_name(&text[start..end]) {
            text.to_mut()[start + index] = PLACEHOLDER as u8;
        }
        search_start = end;
    }
}

/// The offsets in `line` of each `#` that belongs to a material's name or to a path.
fn hash_signs_in_name(line: &[u8]) -> Vec<usize> {
    let mut words = line.trim_ascii_start().split(u8::is_ascii_whitespace);
    let keyword = words.next().unwrap_or_default().to_ascii_lowercase();
    let follows_space =
        |&index: &usize| line[index] == b'#' && line[index - 1].is_ascii_whitespace();
    let signs = (1..line.len()).filter(follows_space);
    match keyword.as_slice() {
        b"newmtl" | b"usemtl" => {
            // A `#` that stands alone starts a comment.
            let starts_word = |&index: &usize| {
                line.get(index + 1)
                    .is_some_and(|next| !next.is_ascii_whitespace())
            };
            signs.take_while(starts_word).collect()
        }
        b"mtllib" | b"bump" | b"norm" | b"refl" | [b'm', b'a', b'p', b'_', ..] => {
            let mut signs: Vec<usize> = signs.collect();
            let end = path_end(line, &signs).unwrap_or(0);
            signs.retain(|&index| index < end);
            signs
        }
        _ => Vec::new(),
    }
}

/// Finds where the path in `line` ends: at the first of `signs`, or the line's end, that follows a file extension.
/// A known extension is preferred to an unknown one.
fn path_end(line: &[u8], signs: &[usize]) -> Option<usize> {
    let mut after_unknown_extension = None;
    for &end in signs.iter().chain([&line.len()]) {
        let Some(extension) = extension(line[..end].trim_ascii_end()) else {
            continue;
        };
        if is_known_extension(extension) {
            return Some(end);
        }
        after_unknown_extension.get_or_insert(end);
    }
    after_unknown_extension
}

fn is_known_extension(extension: &[u8]) -> bool {
    EXTENSIONS
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known.as_bytes()))
}

/// The file extension that `text` ends with, ignoring a closing quote.
fn extension(text: &[u8]) -> Option<&[u8]> {
    let path = text.strip_suffix(b"\"").unwrap_or(text);
    let length = path
        .iter()
        .rev()
        .take_while(|byte| byte.is_ascii_alphanumeric())
        .count();
    let (stem, extension) = path.split_at(path.len() - length);
    let is_extension =
        stem.ends_with(b".") && extension.first().is_some_and(u8::is_ascii_alphabetic);
    is_extension.then_some(extension)
}
