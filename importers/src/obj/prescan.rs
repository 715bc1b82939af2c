//! A first pass over an OBJ file. It finds the libraries and smoothing groups, and reports errors with their lines.

use std::collections::BTreeSet;

use super::hash_signs;
use super::numbers;
use super::text::{Statement, statements};
use crate::error::{ImportError, Result, bail, ensure};
use crate::limits;
use crate::ufbx_scene::placeholder::restore_hash_signs;

/// A face corner is written `position/tex_coord/normal`. These constants index arrays in that order.
pub(super) const POSITIONS: usize = 0;
pub(super) const TEX_COORDS: usize = 1;
pub(super) const NORMALS: usize = 2;

/// The name of each attribute in messages.
pub(super) const ATTRIBUTE_NAMES: [&str; 3] = ["vertex", "texture coordinate", "normal"];

#[derive(Default)]
pub(super) struct Prescan {
    /// The argument of each `mtllib`.
    pub(super) libraries: Vec<String>,
    /// The arguments of `usemtl` that hold a protected `#`.
    pub(super) names_with_signs: BTreeSet<String>,
    /// For each `s` statement, the number of polygons before it and the smoothing group that it
    /// selects. Group 0, or `s off`, means flat shading.
    pub(super) smoothing: Vec<(usize, u64)>,
    /// The number of faces with three corners or more.
    pub(super) polygons: usize,
    /// The number of values of each attribute.
    pub(super) counts: [u64; 3],
    /// Whether a corner references a texture coordinate or a normal that the file lacks.
    pub(super) has_dangling_indices: bool,
}

#[derive(Default)]
struct Scanner {
    prescan: Prescan,
    triangles: u64,
    /// The number of values of each attribute so far.
    counts: [u64; 3],
    /// The highest index into each attribute, and its line. A face may come before its vertices.
    highest: [(u64, usize); 3],
}

pub(super) fn read(text: &[u8]) -> Result<Prescan> {
    let mut scanner = Scanner::default();
    for statement in statements(text) {
        scanner
            .scan_statement(&statement)
            .map_err(|error| error.context(format_args!("line {}", statement.line)))?;
    }
    let Scanner {
        mut prescan,
        counts,
        highest,
        ..
    } = scanner;
    let (index, line) = highest[POSITIONS];
    ensure!(
        index <= counts[POSITIONS],
        "line {line}: vertex index {index} is out of range: there are {}",
        counts[POSITIONS]
    );
    prescan.has_dangling_indices |=
        (1..ATTRIBUTE_NAMES.len()).any(|attribute| highest[attribute].0 > counts[attribute]);
    prescan.counts = counts;
    Ok(prescan)
}

pub(super) fn holds_coordinates(statement: &Statement) -> bool {
    matches!(statement.keyword, b"v" | b"vt" | b"vn")
}

/// Finds a coordinate that is not a number. This is slow, so it only explains a file that ufbx has refused.
pub(super) fn find_invalid_number(text: &[u8]) -> Option<ImportError> {
    statements(text)
        .filter(holds_coordinates)
        .find_map(|statement| {
            let word = statement
                .words()
                .map(String::from_utf8_lossy)
                .find(|word| word.parse::<f64>().is_err())?;
            Some(ImportError::new(format_args!(
                "line {}: {word:?} is not a number",
                statement.line
            )))
        })
}

impl Scanner {
    fn scan_statement(&mut self, statement: &Statement) -> Result<()> {
        if holds_coordinates(statement)
            && let Some(word) = statement.words().find(|word| is_broken_number(word))
        {
            bail!("{:?} is not a number", String::from_utf8_lossy(word));
        }
        match statement.keyword {
            b"v" => {
                ensure!(
                    statement.words().nth(2).is_some(),
                    "a vertex has fewer than three coordinates"
                );
                limits::VERTICES.add(&mut self.counts[POSITIONS], 1)?;
            }
            b"vt" => self.counts[TEX_COORDS] += 1,
            b"vn" => self.counts[NORMALS] += 1,
            b"f" => self.scan_face(statement)?,
            b"s" => {
                let group = match statement.words().next() {
                    None | Some(b"off") => 0,
                    // A word that is not a number, as in `s on`, selects group 1.
                    Some(word) => parse_integer(word).map_or(1, i64::unsigned_abs),
                };
                self.prescan.smoothing.push((self.prescan.polygons, group));
            }
            b"usemtl" if hash_signs::is_protected(statement.rest) => {
                self.prescan.names_with_signs.insert(statement.name());
            }
            b"mtllib" => self
                .prescan
                .libraries
                .push(restore_hash_signs(&statement.name())),
            _ => {}
        }
        Ok(())
    }

    fn scan_face(&mut self, statement: &Statement) -> Result<()> {
        let mut corners = 0;
        for corner in statement.words() {
            corners += 1;
            for (attribute, word) in corner.split(|&byte| byte == b'/').take(3).enumerate() {
                match parse_integer(word) {
                    None if attribute != POSITIONS && word.is_empty() => {}
                    None => bail!(
                        "{:?} is not a corner of a face",
                        String::from_utf8_lossy(corner)
                    ),
                    Some(index) if index > 0 => {
                        self.highest[attribute] =
                            self.highest[attribute].max((index as u64, statement.line))
                    }
                    // Some exporters write 0 for an attribute that the corner lacks.
                    Some(0) if attribute != POSITIONS => {}
                    Some(index) if index < 0 && index.unsigned_abs() <= self.counts[attribute] => {}
                    Some(_) if attribute != POSITIONS => self.prescan.has_dangling_indices = true,
                    Some(index) => bail!(
                        "vertex index {index} is out of range: there are {}",
                        self.counts[POSITIONS]
                    ),
                }
            }
        }
        if corners >= 3 {
            limits::POLYGON_CORNERS.check(corners as u64)?;
            limits::TRIANGLES.add(&mut self.triangles, corners - 2)?;
            self.prescan.polygons += 1;
        }
        Ok(())
    }
}

/// Whether a word has only a number's characters but is not a number, such as a lone sign, point or
/// exponent. ufbx reads these as 0, and refuses other words itself.
fn is_broken_number(word: &[u8]) -> bool {
    let starts_with_digit = matches!(word, [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..]);
    if starts_with_digit && word.last().is_some_and(u8::is_ascii_digit) {
        return false;
    }
    word.iter().all(|byte| b"+-.eE0123456789".contains(byte)) && numbers::parse(word).is_none()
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
