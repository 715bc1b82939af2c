//! Reads numbers, including those that were written with a decimal comma.

use std::borrow::Cow;

use super::text::{Statement, statements};
use crate::error::{Result, bail};

/// The number that a word spells with a decimal point.
pub(super) fn parse(word: &[u8]) -> Option<f64> {
    str::from_utf8(word).ok()?.parse().ok()
}

/// Reads one number of a position, a normal or a texture coordinate, which need not be finite.
pub(super) fn parse_coordinate(word: &[u8]) -> Result<f64> {
    if let Some(number) = parse(word) {
        return Ok(number);
    }
    // Microsoft's C library prints `1.#INF`, `-1.#IND00` or `-nan(ind)` for what is not finite.
    let lower_case = word.to_ascii_lowercase();
    match lower_case.strip_prefix(b"-").unwrap_or(&lower_case) {
        [b'0'..=b'9', b'.', b'#', ..] | [b'n', b'a', b'n', b'(', ..] => Ok(f64::NAN),
        _ => bail!("{:?} is not a number", String::from_utf8_lossy(word)),
    }
}

/// Parses a decimal integer with an optional minus sign. Returns `None` on overflow.
pub(super) fn parse_integer(word: &[u8]) -> Option<i64> {
    let (sign, digits) = match word.strip_prefix(b"-") {
        Some(digits) => (-1, digits),
        None => (1, word),
    };
    if digits.is_empty() {
        return None;
    }
    let mut value: i64 = 0;
    for &digit in digits {
        let digit = char::from(digit).to_digit(10)?;
        value = value.checked_mul(10)?.checked_add(digit.into())?;
    }
    Some(sign * value)
}

/// Turns decimal commas into points, and a comma after a number into a space, in the statements that
/// `holds_numbers` picks. Any other comma stays, and the number that has it is refused later.
pub(super) fn replace_commas(
    text: &mut Cow<[u8]>,
    holds_numbers: fn(&Statement) -> bool,
) -> Result<()> {
    // Most files have no comma, or have one only in the comment at the top.
    let Some(last_comma) = memchr::memrchr(b',', text) else {
        return Ok(());
    };
    let mut edits = Vec::new();
    let mut first_ambiguous = None;
    let mut has_decimal_comma = false;
    let has_commas =
        |statement: &Statement| statement.rest.contains(&b',') && holds_numbers(statement);
    let before_last_comma =
        statements(text).take_while(|statement| offset(text, statement.keyword) <= last_comma);
    for statement in before_last_comma.filter(has_commas) {
        for word in statement.words() {
            let start = offset(text, word);
            let number = word.strip_suffix(b",").unwrap_or(word);
            if number.len() < word.len() {
                edits.push((start + number.len(), b' '));
            }
            let Some(comma) = number.iter().position(|&byte| byte == b',') else {
                continue;
            };
            let integer_part = &number[..comma];
            let fraction = &number[comma + 1..];
            if parse(&[integer_part, b".", fraction].concat()).is_none() {
                continue;
            }
            edits.push((start + comma, b'.'));
            if could_be_thousands(integer_part, fraction) {
                first_ambiguous.get_or_insert((statement.line, number));
            } else {
                has_decimal_comma = true;
            }
        }
    }
    // `1,234` is refused only if the file uses decimal points and no other comma is certainly decimal.
    let has_point = |statement: Statement| statement.words().any(|word| word.contains(&b'.'));
    if let Some((line, number)) = first_ambiguous
        && !has_decimal_comma
        && statements(text).filter(holds_numbers).any(has_point)
    {
        let number = String::from_utf8_lossy(number);
        bail!(
            "line {line}: {number:?} is ambiguous, as other numbers have decimal points; write it without a comma"
        );
    }
    for (position, byte) in edits {
        text.to_mut()[position] = byte;
    }
    Ok(())
}

/// Where `slice`, which borrows from `text`, starts in it.
pub(super) fn offset(text: &[u8], slice: &[u8]) -> usize {
    slice.as_ptr().addr() - text.as_ptr().addr()
}

/// Whether the comma could also be a thousands separator, as in `1,234`.
fn could_be_thousands(integer_part: &[u8], fraction: &[u8]) -> bool {
    let digits = integer_part.strip_prefix(b"-").unwrap_or(integer_part);
    (1..=3).contains(&digits.len()) && digits[0] != b'0' && fraction.len() == 3
}
