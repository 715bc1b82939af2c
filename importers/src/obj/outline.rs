//! A first pass over an OBJ file: its libraries and smoothing groups, and the lines that are at fault.

use super::text::{Statement, statements};
use crate::error::{ImportError, Result, bail, ensure};
use crate::limits;

/// What the three indices of a corner count.
const LISTS: [&str; 3] = ["vertex", "texture coordinate", "normal"];

#[derive(Default)]
pub(super) struct Outline {
    /// The argument of each `mtllib`.
    pub(super) libraries: Vec<String>,
    /// For each `s`, the number of polygons before it and its group; 0 is flat.
    pub(super) smoothing: Vec<(usize, u64)>,
    /// Faces with three corners or more.
    pub(super) polygons: usize,
    pub(super) vertices: u64,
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
        reader.statement(&statement).map_err(|error| error.within(format_args!("line {}", statement.line)))?;
    }
    for (list, ((index, line), count)) in reader.highest.into_iter().zip(reader.counts).enumerate() {
        // Some exporters write indices for texture coordinates or normals that they then leave out entirely.
        let absent = list > 0 && count == 0;
        ensure!(
            index <= count || absent,
            "line {line}: {} index {index} is out of range: there are {count}",
            LISTS[list]
        );
    }
    Ok(Outline { vertices: reader.counts[0], ..reader.outline })
}

/// Finds a coordinate that is not a number. This is slow, so it only explains a file that ufbx has refused.
pub(super) fn bad_number(text: &[u8]) -> Option<ImportError> {
    statements(text).filter(|statement| matches!(statement.keyword, b"v" | b"vt" | b"vn")).find_map(|statement| {
        let word = statement.words().map(String::from_utf8_lossy).find(|word| word.parse::<f64>().is_err())?;
        Some(ImportError::new(format_args!("line {}: {word:?} is not a number", statement.line)))
    })
}

impl Reader {
    fn statement(&mut self, statement: &Statement) -> Result<()> {
        match statement.keyword {
            b"v" => {
                ensure!(statement.words().nth(2).is_some(), "a vertex has fewer than three coordinates");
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
            b"mtllib" => self.outline.libraries.push(statement.name()),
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
                    None => bail!("{:?} is not a corner of a face", String::from_utf8_lossy(corner)),
                    Some(index) if index > 0 => {
                        self.highest[list] = self.highest[list].max((index as u64, statement.line))
                    }
                    // Some exporters write 0 for an attribute that the corner lacks.
                    Some(0) if list > 0 => {}
                    Some(index) if index < 0 && index.unsigned_abs() <= self.counts[list] => {}
                    Some(index) => {
                        bail!("{} index {index} is out of range: there are {}", LISTS[list], self.counts[list])
                    }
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

fn integer(word: &[u8]) -> Option<i64> {
    let (sign, digits) = word.strip_prefix(b"-").map_or((1, word), |digits| (-1, digits));
    let add = |value: i64, digit: &u8| value.checked_mul(10)?.checked_add(char::from(*digit).to_digit(10)?.into());
    digits.iter().try_fold(0, add).filter(|_| !digits.is_empty()).map(|value| sign * value)
}
