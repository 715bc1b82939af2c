//! Checks and repairs a material library's statements, because ufbx reads any word that is not a number as 0.

use std::borrow::Cow;
use std::ops::Range;

use super::numbers::{self, offset};
use super::text::{Statement, statements};
use crate::error::{Result, bail, ensure};

/// The statements that are read and hold one number or three.
const COLOR_KEYWORDS: [&str; 4] = ["Kd", "Ks", "Ke", "Ps"];

/// The statements that are read and hold one number.
const SCALAR_KEYWORDS: [&str; 10] = [
    "Ns", "Ni", "d", "Tr", "Pr", "Pm", "Pc", "Pcr", "aniso", "anisor",
];

/// The other statements that are read.
const OTHER_KEYWORDS: [&str; 14] = [
    "newmtl", "map_Kd", "map_Ks", "map_Ke", "map_d", "map_Pr", "map_Pm", "map_Ps", "map_bump",
    "bump", "norm", "map_Ns", "map_refl", "refl",
];

/// The entry of `keywords` that a statement starts with, in any letter case.
fn find_keyword(statement: &Statement, keywords: &[&'static str]) -> Option<&'static str> {
    keywords
        .iter()
        .copied()
        .find(|keyword| statement.keyword.eq_ignore_ascii_case(keyword.as_bytes()))
}

fn holds_numbers(statement: &Statement) -> bool {
    find_keyword(statement, &COLOR_KEYWORDS)
        .or(find_keyword(statement, &SCALAR_KEYWORDS))
        .is_some()
}

/// Rewrites the text so that ufbx reads it correctly. Also returns a warning for each statement that it removes.
pub(super) fn prepare(mut text: Cow<[u8]>) -> Result<(Vec<u8>, Vec<String>)> {
    numbers::replace_commas(&mut text, holds_numbers)?;
    let mut repaired = text.to_vec();
    let mut warnings = Vec::new();
    let mut refl_offsets = Vec::new();
    let byte_range =
        |part: &[u8]| -> Range<usize> { offset(&text, part)..offset(&text, part) + part.len() };
    for statement in statements(&text) {
        let known = [&COLOR_KEYWORDS[..], &SCALAR_KEYWORDS, &OTHER_KEYWORDS]
            .into_iter()
            .find_map(|list| find_keyword(&statement, list));
        let Some(keyword) = known else { continue };
        // The keyword was matched in any letter case, and is rewritten in its standard spelling.
        repaired[byte_range(statement.keyword)].copy_from_slice(keyword.as_bytes());
        if keyword == "refl" {
            refl_offsets.push(byte_range(statement.keyword).start);
        }
        if !holds_numbers(&statement) {
            continue;
        }
        let mut words: Vec<&[u8]> = statement.words().collect();
        if keyword == "d" && words.first().is_some_and(|word| *word == b"-halo") {
            repaired[byte_range(words.remove(0))].fill(b' ');
        }
        let line = statement.line;
        if let Some(cause) = check_numbers(keyword, &words)
            .map_err(|error| error.context(format_args!("line {line}")))?
        {
            warnings.push(format!("line {line}: `{keyword}` is left out, as {cause}"));
            repaired[byte_range(statement.keyword).start..byte_range(statement.rest).end]
                .fill(b' ');
        }
    }
    Ok((with_map_prefixes(&repaired, &refl_offsets), warnings))
}

/// Puts `map_` at each of these ascending offsets. ufbx takes `map_refl` for a map, but not `refl`.
fn with_map_prefixes(text: &[u8], offsets: &[usize]) -> Vec<u8> {
    let mut prefixed = Vec::with_capacity(text.len());
    let mut from = 0;
    for &offset in offsets {
        prefixed.extend_from_slice(&text[from..offset]);
        prefixed.extend_from_slice(b"map_");
        from = offset;
    }
    prefixed.extend_from_slice(&text[from..]);
    prefixed
}

/// Fails if a value is not a number. For a statement that real tools write but that cannot be used,
/// returns the reason to drop it.
fn check_numbers(keyword: &str, words: &[&[u8]]) -> Result<Option<&'static str>> {
    let is_color = COLOR_KEYWORDS.contains(&keyword);
    if is_color && matches!(words.first(), Some(&(b"spectral" | b"xyz"))) {
        return Ok(Some("it is not in RGB"));
    }
    for word in words.iter().take(if is_color { 3 } else { 1 }) {
        match numbers::parse(word) {
            Some(number) if number.is_finite() => {}
            None if !is_windows_nan(word) => {
                bail!("{:?} is not a number", String::from_utf8_lossy(word))
            }
            _ => return Ok(Some("its value is not finite")),
        }
    }
    ensure!(
        !is_color || words.len() != 2,
        "`{keyword}` has two numbers, and needs one or three"
    );
    Ok(None)
}

/// Microsoft's C libraries print `1.#INF`, `-1.#IND` and `-nan(ind)`.
fn is_windows_nan(word: &[u8]) -> bool {
    let unsigned = word.strip_prefix(b"-").unwrap_or(word);
    unsigned.starts_with(b"1.#") || unsigned.starts_with(b"nan(")
}
