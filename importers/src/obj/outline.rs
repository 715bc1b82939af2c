//! A first pass over an OBJ file: its libraries and smoothing groups, and the lines that are at fault.

use std::collections::BTreeSet;

use super::text::{Statement, statements};
use super::{number_signs, numbers};
use crate::error::{ImportError, Result, bail, ensure};
use crate::limits;

/// What the three indices of a corner count.
pub(super) const LISTS: [&str; 3] = ["vertex", "texture coordinate", "normal"];

#[derive(Default)]
pub(super) struct Outline {
    /// The argument of each `mtllib`.
    pub(super) libraries: Vec<String>,
    /// The arguments of `usemtl` that hold a protected `#`.
    pub(super) names_with_signs: BTreeSet<String>,
    /// For each `s`, the number of polygons before it and its group; 0 is flat.
    pub(super) smoothing: Vec<(usize, u64)>,
    /// Faces with three corners or more.
    pub(super) polygons: usize,
    /// The length of each of [`LISTS`].
    pub(super) counts: [u64; 3],
    /// Whether a corner names a texture coordinate or a normal that the file lacks.
    pub(super) has_dangling_indices: bool,
}

#[derive(Default)]
struct Reader {
    outline: Outline,
    triangles: u64,
    /// The length so far of each of [`LISTS`].
    counts: [u64; 3],
    /// The highest index into each, and its line. A face may come before its vertices.
    highest: [(u64, usize); 3],
}

pub(super) fn read(text: &[u8]) -> Result<Outline> {
    let mut reader = Reader::default();
    for statement in statements(text) {
        reader
            .statement(&statement)
            .map_err(|error| error.within(format_args!("line {}", statement.line)))?;
    }
    let Reader {
        mut outline,
        counts,
        highest,
        ..
    } = reader;
    let (index, line) = highest[0];
    ensure!(
        index <= counts[0],
        "line {line}: vertex index {index} is out of range: there are {}",
        counts[0]
    );
    outline.has_dangling_indices |= (1..LISTS.len()).any(|list| highest[list].0 > counts[list]);
    outline.counts = counts;
    Ok(outline)
}

pub(super) fn holds_coordinates(statement: &Statement) -> bool {
    matches!(statement.keyword, b"v" | b"vt" | b"vn")
}

/// Finds a coordinate that is not a number. This is slow, so it only explains a file that ufbx has refused.
pub(super) fn bad_number(text: &[u8]) -> Option<ImportError> {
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

impl Reader {
    fn statement(&mut self, statement: &Statement) -> Result<()> {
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
                limits::VERTICES.add(&mut self.counts[0], 1)?;
            }
            b"vt" => self.counts[1] += 1,
            b"vn" => self.counts[2] += 1,
            b"f" => self.face(statement)?,
            b"s" => {
                let group = match statement.words().next() {
                    None | Some(b"off") => 0,
                    Some(word) => integer(word).map_or(1, i64::unsigned_abs),
                };
                self.outline.smoothing.push((self.outline.polygons, group));
            }
            b"usemtl" if number_signs::is_protected(statement.rest) => {
                self.outline.names_with_signs.insert(statement.name());
            }
            b"mtllib" => self
                .outline
                .libraries
                .push(number_signs::restored(&statement.name())),
            _ => {}
        }
        Ok(())
    }

    fn face(&mut self, statement: &Statement) -> Result<()> {
        let mut corners = 0;
        for corner in statement.words() {
            corners += 1;
            for (list, word) in corner.split(|&byte| byte == b'/').take(3).enumerate() {
                match integer(word) {
                    None if list > 0 && word.is_empty() => {}
                    None => bail!(
                        "{:?} is not a corner of a face",
                        String::from_utf8_lossy(corner)
                    ),
                    Some(index) if index > 0 => {
                        self.highest[list] = self.highest[list].max((index as u64, statement.line))
                    }
                    // Some exporters write 0 for an attribute that the corner lacks.
                    Some(0) if list > 0 => {}
                    Some(index) if index < 0 && index.unsigned_abs() <= self.counts[list] => {}
                    Some(_) if list > 0 => self.outline.has_dangling_indices = true,
                    Some(index) => bail!(
                        "vertex index {index} is out of range: there are {}",
                        self.counts[0]
                    ),
                }
            }
        }
        if corners >= 3 {
            limits::POLYGON_CORNERS.check(corners as u64)?;
            limits::TRIANGLES.add(&mut self.triangles, corners - 2)?;
            self.outline.polygons += 1;
        }
        Ok(())
    }
}

/// ufbx reads a lone sign, point or exponent as 0. It refuses other words itself.
fn is_broken_number(word: &[u8]) -> bool {
    let starts_well = matches!(word, [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..]);
    if starts_well && word.last().is_some_and(u8::is_ascii_digit) {
        return false;
    }
    word.iter().all(|byte| b"+-.eE0123456789".contains(byte)) && numbers::parse(word).is_none()
}

pub(super) fn integer(word: &[u8]) -> Option<i64> {
    let (sign, digits) = word
        .strip_prefix(b"-")
        .map_or((1, word), |digits| (-1, digits));
    let add = |value: i64, digit: &u8| {
        value
            .checked_mul(10)?
            .checked_add(char::from(*digit).to_digit(10)?.into())
    };
    digits
        .iter()
        .try_fold(0, add)
        .filter(|_| !digits.is_empty())
        .map(|value| sign * value)
}
