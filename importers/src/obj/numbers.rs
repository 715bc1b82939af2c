//! Numbers as programs in other locales write them.

use std::borrow::Cow;

use super::text::{Statement, statements};
use crate::error::{Result, bail};

/// The number that a word spells with a decimal point.
pub(super) fn parse(word: &[u8]) -> Option<f64> {
    str::from_utf8(word).ok()?.parse().ok()
}

/// Turns decimal commas into points, and a comma after a number into a space, in the statements that
/// `holds_numbers` picks. Any other comma stays, and the number that has it is refused later.
pub(super) fn replace_commas(
    text: &mut Cow<[u8]>,
    holds_numbers: fn(&Statement) -> bool,
) -> Result<()> {
    // Most files have none, or one in the comment at their top.
    let Some(last_comma) = text.iter().rposition(|&byte| byte == b',') else {
        return Ok(());
    };
    let mut edits = Vec::new();
    let mut doubtful = None;
    let mut is_certain = false;
    let reached =
        statements(text).take_while(|statement| offset(text, statement.keyword) <= last_comma);
    for statement in
        reached.filter(|statement| statement.rest.contains(&b',') && holds_numbers(statement))
    {
        for word in statement.words() {
            let start = offset(text, word);
            let number = word.strip_suffix(b",").unwrap_or(word);
            if number.len() < word.len() {
                edits.push((start + number.len(), b' '));
            }
            let Some(comma) = number.iter().position(|&byte| byte == b',') else {
                continue;
            };
            let whole = &number[..comma];
            let fraction = &number[comma + 1..];
            if parse(&[whole, b".", fraction].concat()).is_none() {
                continue;
            }
            edits.push((start + comma, b'.'));
            if could_be_thousands(whole, fraction) {
                doubtful.get_or_insert((statement.line, number));
            } else {
                is_certain = true;
            }
        }
    }
    let has_point = |statement: Statement| statement.words().any(|word| word.contains(&b'.'));
    if let Some((line, number)) = doubtful
        && !is_certain
        && statements(text).filter(holds_numbers).any(has_point)
    {
        let number = String::from_utf8_lossy(number);
        bail!(
            "line {line}: {number:?} is ambiguous, as other numbers have decimal points; write it without a comma"
        );
    }
    for (at, byte) in edits {
        text.to_mut()[at] = byte;
    }
    Ok(())
}

/// Where `part`, which is a slice of `text`, starts in it.
pub(super) fn offset(text: &[u8], part: &[u8]) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

fn could_be_thousands(whole: &[u8], fraction: &[u8]) -> bool {
    let digits = whole.strip_prefix(b"-").unwrap_or(whole);
    (1..=3).contains(&digits.len()) && digits[0] != b'0' && fraction.len() == 3
}
