//! Parses values, time samples and lists.

use std::rc::Rc;

use rayon::prelude::*;

use super::lexer::Lexer;
use crate::error::{Result, ensure};
use crate::usd::path::Token;
use crate::usd::value::{NumberKind, Sample, Value};

/// An array of numbers is cut into pieces of about this many bytes, which are parsed in parallel.
const PIECE_BYTES: usize = 1 << 16;

/// The kind of the numbers in an attribute of the type `type_name`.
pub(super) fn number_kind(type_name: &str) -> NumberKind {
    match type_name {
        "bool" | "uchar" | "int" | "int2" | "int3" | "int4" | "int64" | "uint" | "uint64" => {
            NumberKind::Integer
        }
        "quath" | "quatf" | "quatd" => NumberKind::Quaternion,
        _ => NumberKind::Real,
    }
}

/// Parses items with commas between them, up to and including the `closing` bracket.
pub(super) fn parse_items(
    lexer: &mut Lexer,
    closing: u8,
    mut parse_item: impl FnMut(&mut Lexer) -> Result<()>,
) -> Result<()> {
    while !lexer.accept(closing) {
        parse_item(lexer)?;
        if !lexer.accept(b',') {
            return lexer.expect(closing);
        }
    }
    Ok(())
}

/// Parses `None`, one item, or items in square brackets.
pub(super) fn parse_list<T>(
    lexer: &mut Lexer,
    mut parse_item: impl FnMut(&mut Lexer) -> Result<T>,
) -> Result<Vec<T>> {
    let mut items = Vec::new();
    if lexer.accept(b'[') {
        parse_items(lexer, b']', |lexer| {
            items.push(parse_item(lexer)?);
            Ok(())
        })?;
    } else if !lexer.accept_word("None") {
        items.push(parse_item(lexer)?);
    }
    Ok(items)
}

pub(super) fn parse_value(lexer: &mut Lexer, kind: NumberKind) -> Result<Value> {
    if lexer.accept_word("None") {
        return Ok(Value::Blocked);
    }
    if lexer.accept_word("edit") || lexer.peek() == Some(b'{') {
        lexer.skip_brackets()?;
        return Ok(Value::Unread);
    }
    let mut elements = Elements::default();
    if lexer.accept(b'[') {
        if let Some(text) = lexer.peek_plain_array()
            && let Some(parsed) = parse_long_array(text)
        {
            elements = parsed;
            lexer.advance(text.len());
            lexer.expect(b']')?;
        } else {
            parse_items(lexer, b']', |lexer| elements.parse_element(lexer))?;
        }
    } else {
        elements.parse_element(lexer)?;
    }
    if elements.texts.is_empty() {
        return Ok(Value::from_numbers(elements.numbers, elements.width, kind));
    }
    ensure!(
        elements.numbers.is_empty(),
        "an array mixes numbers and text"
    );
    Ok(Value::Texts(Rc::new(elements.texts)))
}

/// Parses the text between an array's brackets in parallel. Returns `None` if it is short, or is not
/// simply numbers or tuples of numbers. The caller then parses it in order, and so locates any error.
fn parse_long_array(mut text: &[u8]) -> Option<Elements> {
    if text.len() <= PIECE_BYTES {
        return None;
    }
    let mut pieces = Vec::new();
    let has_tuples = text.starts_with(b"(");
    while text.len() > PIECE_BYTES {
        // A piece ends where a tuple starts, or else after a comma.
        let end = if has_tuples {
            memchr::memchr(b'(', &text[PIECE_BYTES..])
        } else {
            memchr::memchr(b',', &text[PIECE_BYTES..]).map(|comma| comma + 1)
        };
        let Some(end) = end else { break };
        let piece = text.split_off(..PIECE_BYTES + end)?;
        if !piece.trim_ascii_end().ends_with(b",") {
            return None;
        }
        pieces.push(piece);
    }
    if !text.trim_ascii().is_empty() {
        pieces.push(text);
    }

    let parsed: Option<Vec<_>> = pieces.into_par_iter().map(parse_piece).collect();
    let mut elements = Elements::default();
    for (numbers, width) in parsed? {
        if !elements.numbers.is_empty() && width != elements.width {
            return None;
        }
        elements.numbers.extend(numbers);
        elements.width = width;
    }
    Some(elements)
}

/// Returns the numbers in a piece of an array, and the count of them in each element.
fn parse_piece(piece: &[u8]) -> Option<(Vec<f64>, usize)> {
    let mut lexer = Lexer::new(piece);
    let mut elements = Elements::default();
    while lexer.peek().is_some() {
        elements.parse_element(&mut lexer).ok()?;
        if !lexer.accept(b',') {
            break;
        }
    }
    let is_whole = lexer.peek().is_none() && elements.texts.is_empty();
    is_whole.then_some((elements.numbers, elements.width))
}

/// Parses `{ time: value, ... }`.
pub(super) fn parse_samples(lexer: &mut Lexer, kind: NumberKind) -> Result<Vec<Sample>> {
    let mut samples = Vec::new();
    lexer.expect(b'{')?;
    parse_items(lexer, b'}', |lexer| {
        let time = lexer.number()?;
        lexer.expect(b':')?;
        let value = parse_value(lexer, kind)?;
        samples.push(Sample { time, value });
        Ok(())
    })?;
    samples.sort_by(|a, b| a.time.total_cmp(&b.time));
    Ok(samples)
}

/// The elements of a value that is being parsed.
#[derive(Default)]
struct Elements {
    numbers: Vec<f64>,
    /// The count of numbers in each element.
    width: usize,
    texts: Vec<Token>,
}

impl Elements {
    fn parse_element(&mut self, lexer: &mut Lexer) -> Result<()> {
        match lexer.peek() {
            Some(b'"' | b'\'') => self.texts.push(lexer.string()?),
            Some(b'@') => self.texts.push(lexer.asset()?),
            Some(b'<') => self.texts.push(lexer.path()?),
            _ => {
                let start = self.numbers.len();
                // A matrix is a tuple of tuples, and nothing nests deeper.
                self.parse_numbers(lexer, 2)?;
                let width = self.numbers.len() - start;
                ensure!(
                    width > 0 && (start == 0 || width == self.width),
                    "the elements of an array differ in length"
                );
                self.width = width;
            }
        }
        Ok(())
    }

    /// Parses a number, or tuples that nest at most `levels` deep.
    fn parse_numbers(&mut self, lexer: &mut Lexer, levels: u32) -> Result<()> {
        if levels > 0 && lexer.accept(b'(') {
            return parse_items(lexer, b')', |lexer| self.parse_numbers(lexer, levels - 1));
        }
        self.numbers.push(lexer.number()?);
        Ok(())
    }
}
