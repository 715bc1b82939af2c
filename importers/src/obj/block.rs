//! Parses an OBJ file in blocks of lines, which run in parallel.
//!
//! A first pass counts each block's lines and attributes. The second pass then knows how many come
//! before its block, so it can resolve relative indices and give the line of an error.

use glam::DVec3;
use rayon::prelude::*;

use super::geometry::{ABSENT, ATTRIBUTE_NAMES, Change, Geometry, NORMAL, POSITION, TEX_COORD};
use super::numbers::{parse_coordinate, parse_integer};
use super::text::{Statement, blocks, statements};
use crate::axes::flip_uv;
use crate::error::{Result, bail};
use crate::limits;
use crate::ufbx_scene::placeholder::restore_hash_signs;

const BLOCK_BYTES: usize = 1 << 18;

/// The number of lines, and of the values of each attribute, in some part of the file.
#[derive(Clone, Copy, Default)]
struct Counts {
    lines: usize,
    attributes: [u64; 3],
}

impl Counts {
    fn of(text: &[u8]) -> Self {
        let mut attributes = [0; 3];
        for statement in statements(text) {
            if let Some(attribute) = attribute_of(&statement) {
                attributes[attribute] += 1;
            }
        }
        Self {
            lines: memchr::memchr_iter(b'\n', text).count(),
            attributes,
        }
    }
}

fn attribute_of(statement: &Statement) -> Option<usize> {
    match statement.keyword {
        b"v" => Some(POSITION),
        b"vt" => Some(TEX_COORD),
        b"vn" => Some(NORMAL),
        _ => None,
    }
}

pub(super) fn holds_coordinates(statement: &Statement) -> bool {
    attribute_of(statement).is_some()
}

/// Parses a whole file. Of several errors, it returns the first.
pub(super) fn parse_all(text: &[u8]) -> Result<Geometry<'_>> {
    let blocks = blocks(text, BLOCK_BYTES);
    let counts: Vec<Counts> = blocks.par_iter().map(|block| Counts::of(block)).collect();
    let mut total = Counts::default();
    let mut starts = Vec::with_capacity(blocks.len());
    for counts in counts {
        starts.push(total);
        total.lines += counts.lines;
        for (total, count) in total.attributes.iter_mut().zip(counts.attributes) {
            limits::VERTICES.add(total, count as usize)?;
        }
    }

    let parsed: Vec<Result<Geometry>> = blocks
        .into_par_iter()
        .zip(starts)
        .map(|(block, before)| parse_block(block, before, total.attributes))
        .collect();
    let mut geometry = Geometry::default();
    for block in parsed {
        geometry.append(block?);
    }
    Ok(geometry)
}

fn parse_block(block: &[u8], before: Counts, totals: [u64; 3]) -> Result<Geometry<'_>> {
    let mut parser = Parser {
        geometry: Geometry::default(),
        line: 0,
        counts: before.attributes,
        totals,
    };
    for statement in statements(block) {
        parser.line = before.lines + statement.line;
        if let Err(error) = parser.parse_statement(&statement) {
            return Err(error.context(format_args!("line {}", parser.line)));
        }
    }
    Ok(parser.geometry)
}

struct Parser<'a> {
    geometry: Geometry<'a>,
    /// The current statement's line in the file.
    line: usize,
    /// The number of values of each attribute in the file so far.
    counts: [u64; 3],
    /// The number in the whole file. A face may come before its vertices.
    totals: [u64; 3],
}

impl<'a> Parser<'a> {
    fn parse_statement(&mut self, statement: &Statement<'a>) -> Result<()> {
        if let Some(attribute) = attribute_of(statement) {
            self.counts[attribute] += 1;
            return self.parse_coordinates(attribute, statement);
        }
        match statement.keyword {
            b"f" => self.parse_face(statement)?,
            b"p" | b"l" => self.geometry.omissions.has_points_or_lines = true,
            b"o" if statement.words().next().is_some() => {
                self.push_change(Change::Object(statement.name()));
            }
            b"usemtl" => self.push_change(Change::Material(statement.rest)),
            b"s" => {
                let group = match statement.words().next() {
                    None | Some(b"off") => 0,
                    // A word that is not a number, as in `s on`, selects group 1.
                    Some(word) => parse_integer(word).map_or(1, i64::unsigned_abs),
                };
                self.push_change(Change::SmoothingGroup(group));
            }
            b"mtllib" => {
                let argument = restore_hash_signs(&statement.name());
                self.geometry.libraries.push(argument);
            }
            b"#MRGB" => self.parse_painted_colors(statement),
            // A `g` group is a selection of faces on one surface. As separate meshes, groups would
            // crack apart when simplified.
            b"g" | b"o" | b"" | [b'#', ..] => {}
            keyword => {
                let unknown = &mut self.geometry.omissions.unknown;
                if unknown.is_none() {
                    *unknown = Some((self.line, String::from_utf8_lossy(keyword).into_owned()));
                }
            }
        }
        Ok(())
    }

    fn push_change(&mut self, change: Change<'a>) {
        let geometry = &mut self.geometry;
        geometry.changes.push((geometry.polygon_ends.len(), change));
    }

    /// Any word after the coordinates, such as a weight, is not read.
    fn parse_coordinates(&mut self, attribute: usize, statement: &Statement) -> Result<()> {
        let geometry = &mut self.geometry;
        let mut words = statement.words();
        if attribute == TEX_COORD {
            let Some(u) = words.next() else {
                bail!("a texture coordinate has no numbers");
            };
            let u = parse_coordinate(u)?;
            let v = words.next().map_or(Ok(0.0), parse_coordinate)?;
            geometry.uvs.push(flip_uv(u, v));
            return Ok(());
        }

        let Some(vector) = parse_triple(&mut words)? else {
            bail!(
                "a {} has fewer than three coordinates",
                ATTRIBUTE_NAMES[attribute]
            );
        };
        if attribute == NORMAL {
            geometry.normals.push(vector.as_vec3().into());
            return Ok(());
        }
        if let Some(color) = parse_triple(&mut words)? {
            let alpha = words.next().map_or(Ok(1.0), parse_coordinate)?;
            geometry.colors.resize(geometry.positions.len(), None);
            geometry
                .colors
                .push(Some(color.extend(alpha).as_vec4().into()));
        }
        geometry.positions.push(vector);
        Ok(())
    }

    /// Each colour is eight hexadecimal digits: a sculpting mask, red, green and blue.
    fn parse_painted_colors(&mut self, statement: &Statement) {
        let digits = statement.words().next().unwrap_or_default();
        for color in digits.as_chunks::<8>().0 {
            // Any other text is an ordinary comment.
            let Ok(value) = u32::from_str_radix(&String::from_utf8_lossy(color), 16) else {
                return;
            };
            let [_, red, green, blue] = value.to_be_bytes().map(|byte| f32::from(byte) / 255.0);
            self.geometry.painted_colors.push([red, green, blue, 1.0]);
        }
    }

    fn parse_face(&mut self, statement: &Statement) -> Result<()> {
        let start = self.geometry.corners.len();
        for word in statement.words() {
            let corner = self.parse_corner(word)?;
            self.geometry.corners.push(corner);
        }
        let geometry = &mut self.geometry;
        let count = geometry.corners.len() - start;
        if count < 3 {
            geometry.omissions.has_points_or_lines = true;
            geometry.corners.truncate(start);
            return Ok(());
        }
        geometry.polygon_ends.push(geometry.corners.len());
        limits::POLYGON_CORNERS.check(count as u64)
    }

    fn parse_corner(&mut self, word: &[u8]) -> Result<[u32; 3]> {
        let mut corner = [ABSENT; 3];
        for (attribute, digits) in word.split(|&byte| byte == b'/').take(3).enumerate() {
            let is_optional = attribute != POSITION;
            let index = match parse_integer(digits) {
                None if is_optional && digits.is_empty() => continue,
                // Some exporters write 0 for an attribute that the corner lacks.
                Some(0) if is_optional => continue,
                Some(index) => index,
                None => bail!(
                    "{:?} is not a corner of a face",
                    String::from_utf8_lossy(word)
                ),
            };
            // A negative index counts back from the last value before its face.
            let available = if index < 0 {
                self.counts[attribute]
            } else {
                self.totals[attribute]
            };
            let distance = index.unsigned_abs();
            if (1..=available).contains(&distance) {
                let resolved = if index < 0 {
                    available - distance
                } else {
                    distance - 1
                };
                corner[attribute] = resolved as u32;
            } else if is_optional {
                self.geometry.omissions.dangling_lines[attribute].get_or_insert(self.line);
            } else {
                bail!("vertex index {index} is out of range: there are {available}");
            }
        }
        Ok(corner)
    }
}

/// Parses the next three words, if there are that many.
fn parse_triple<'a>(words: &mut impl Iterator<Item = &'a [u8]>) -> Result<Option<DVec3>> {
    let (Some(x), Some(y), Some(z)) = (words.next(), words.next(), words.next()) else {
        return Ok(None);
    };
    Ok(Some(DVec3::new(
        parse_coordinate(x)?,
        parse_coordinate(y)?,
        parse_coordinate(z)?,
    )))
}
