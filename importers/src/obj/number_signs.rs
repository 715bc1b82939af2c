//! A `#` after a space starts a comment, but tools also write names such as `Material #25` and `Map #2.png`.
//!
//! Such a sign is replaced by a stand-in while the text is parsed.

use std::borrow::Cow;

const STAND_IN: char = '\u{1}';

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
            .take_while(|&at| line.get(at + 1).is_some_and(u8::is_ascii_digit))
            .collect(),
        b"mtllib" | b"bump" | b"norm" | [b'm', b'a', b'p', b'_', ..] => {
            // The path runs up to the first place where it could end with an extension.
            let end = signs
                .clone()
                .chain([line.len()])
                .find(|&at| has_extension(line[..at].trim_ascii_end()));
            signs
                .take_while(|&at| end.is_some_and(|end| at < end))
                .collect()
        }
        _ => Vec::new(),
    }
}

fn has_extension(text: &[u8]) -> bool {
    let path = text.strip_suffix(b"\"").unwrap_or(text);
    let length = path
        .iter()
        .rev()
        .take_while(|byte| byte.is_ascii_alphanumeric())
        .count();
    let (stem, extension) = path.split_at(path.len() - length);
    stem.ends_with(b".") && extension.first().is_some_and(u8::is_ascii_alphabetic)
}
