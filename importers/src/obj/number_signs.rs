//! A `#` after a space starts a comment, but tools also write names such as `Material #25` and `Map #2.png`.
//!
//! Such a sign is replaced by a stand-in while the text is parsed.

use std::borrow::Cow;

use super::numbers::offset;
use super::text::statements;

const STAND_IN: char = '\u{1}';

/// A path that could end with one of these does so. Another word after a dot may be part of a folder's name.
const EXTENSIONS: [&str; 17] = [
    "mtl", "png", "jpg", "jpeg", "tga", "bmp", "tif", "tiff", "webp", "psd", "psb", "dds", "ktx2",
    "hdr", "exr", "gif", "tx",
];

/// Whether a name from the parsed text holds a `#` after a space.
pub(super) fn is_protected(name: &[u8]) -> bool {
    name.contains(&(STAND_IN as u8))
}

/// In `usemtl Paint #red`, the last word is part of the name only if the other file has it too. This makes it a comment
/// again in the statements of `keyword` whose name is not `is_shared`. Numbers and hexadecimal colours always stay.
pub(super) fn restore_comments(text: &mut [u8], keyword: &[u8], is_shared: impl Fn(&str) -> bool) {
    let starts_comment = |word: &&[u8]| match word.strip_prefix(&[STAND_IN as u8]) {
        Some([b'0'..=b'9', ..]) | None => false,
        Some(rest) => !(matches!(rest.len(), 6 | 8) && rest.iter().all(u8::is_ascii_hexdigit)),
    };
    let comments: Vec<usize> = statements(text)
        .filter(|statement| statement.keyword == keyword && !is_shared(&statement.name()))
        .filter_map(|statement| statement.words().skip(1).find(starts_comment))
        .map(|word| offset(text, word))
        .collect();
    for at in comments {
        text[at] = b'#';
    }
}

/// A name from the parsed text, as the file has it.
pub(crate) fn restored(name: &str) -> String {
    name.replace(STAND_IN, "#")
}

/// Replaces each `#` that is part of a material's name or of a path.
pub(super) fn protect(text: &mut Cow<[u8]>) {
    let is_break = |byte: &u8| *byte == b'\n';
    let mut from = 0;
    while let Some(distance) = text[from..].iter().position(|&byte| byte == b'#') {
        let sign = from + distance;
        let start = text[..sign]
            .iter()
            .rposition(is_break)
            .map_or(0, |at| at + 1);
        let end = text[sign..]
            .iter()
            .position(is_break)
            .map_or(text.len(), |at| sign + at);
        for at in signs_in_name(&text[start..end]) {
            text.to_mut()[start + at] = STAND_IN as u8;
        }
        from = end;
    }
}

/// Where they are in one line.
fn signs_in_name(line: &[u8]) -> Vec<usize> {
    let keyword = line
        .trim_ascii_start()
        .split(u8::is_ascii_whitespace)
        .next()
        .unwrap_or_default();
    let keyword = keyword.to_ascii_lowercase();
    let signs =
        (1..line.len()).filter(|&at| line[at] == b'#' && line[at - 1].is_ascii_whitespace());
    match keyword.as_slice() {
        b"newmtl" | b"usemtl" => signs
            .take_while(|&at| {
                line.get(at + 1)
                    .is_some_and(|next| !next.is_ascii_whitespace())
            })
            .collect(),
        b"mtllib" | b"bump" | b"norm" | b"refl" | [b'm', b'a', b'p', b'_', ..] => {
            // The path runs up to the first place where it could end with an extension.
            let mut ends = signs.clone().chain([line.len()]);
            let extension_at = |at: usize| extension(line[..at].trim_ascii_end());
            let end = ends
                .clone()
                .find(|&at| extension_at(at).is_some_and(is_known_extension))
                .or_else(|| ends.find(|&at| extension_at(at).is_some()));
            signs
                .take_while(|&at| end.is_some_and(|end| at < end))
                .collect()
        }
        _ => Vec::new(),
    }
}

fn is_known_extension(extension: &[u8]) -> bool {
    EXTENSIONS
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known.as_bytes()))
}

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
