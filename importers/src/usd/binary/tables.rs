//! The tables that give a crate file its structure. They refer to each other by index.

use super::compression::{read_integers, read_lz4};
use super::cursor::Cursor;
use super::value_rep::ValueRep;
use crate::error::{Result, bail, ensure};
use crate::limits::{self, MemoryBudget};
use crate::usd::path::{Target, Token};

pub(in crate::usd) const SIGNATURE: &[u8] = b"PXR-USDC";

/// Before version 0.4, of 2017, the tables had another layout.
const MIN_MINOR_VERSION: u8 = 4;

/// This ends each run of fields in [`Tables::field_sets`].
const END_OF_FIELD_SET: i64 = -1;

/// One element of a path. The paths form a tree.
#[derive(Clone)]
pub(super) struct PathElement {
    /// The index of the path without this element. Only the root has none.
    pub(super) parent: Option<usize>,
    pub(super) name: Token,
    pub(super) is_property: bool,
    depth: u64,
}

/// A row of the table of specs.
pub(super) struct SpecRow {
    pub(super) path: i64,
    pub(super) field_set: i64,
    pub(super) spec_type: i64,
}

#[derive(Default)]
pub(super) struct Tables {
    /// The format's major version is still 0.
    pub(super) minor_version: u8,
    tokens: Vec<Token>,
    /// The token of each string.
    strings: Vec<Token>,
    fields: Vec<(Token, ValueRep)>,
    /// Runs of indices into `fields`.
    field_sets: Vec<i64>,
    /// The empty path has an index too, but no element.
    pub(super) paths: Vec<Option<PathElement>>,
    /// The indices of the paths, with parents before their children.
    pub(super) path_order: Vec<usize>,
    pub(super) specs: Vec<SpecRow>,
}

impl Tables {
    pub(super) fn read(file: &[u8], budget: &mut MemoryBudget) -> Result<Self> {
        let mut header = Cursor::new(file, SIGNATURE.len() as u64);
        let [major, minor, ..] = header.array::<8>()?;
        ensure!(
            major == 0 && minor >= MIN_MINOR_VERSION,
            "version {major}.{minor} of the binary format is not supported; `usdcat` converts the file"
        );
        let contents = header.u64()?;
        let section = |name| find_section(file, contents, name);
        let mut tables = Self {
            minor_version: minor,
            ..Self::default()
        };
        tables.read_tokens(section("TOKENS")?, budget)?;
        tables.read_strings(section("STRINGS")?)?;
        tables.read_fields(section("FIELDS")?, budget)?;
        [tables.field_sets] = read_columns(&mut section("FIELDSETS")?, budget)?;
        tables.read_paths(section("PATHS")?, budget)?;
        tables.read_specs(section("SPECS")?, budget)?;
        Ok(tables)
    }

    pub(super) fn token(&self, index: i64) -> Result<Token> {
        lookup(&self.tokens, index, "token").cloned()
    }

    pub(super) fn string(&self, index: i64) -> Result<Token> {
        lookup(&self.strings, index, "string").cloned()
    }

    /// The names and values of the fields in the set that starts at `start`.
    pub(super) fn field_set(&self, start: i64) -> Result<Vec<(Token, ValueRep)>> {
        let mut fields = Vec::new();
        for index in start.. {
            match *lookup(&self.field_sets, index, "field set")? {
                END_OF_FIELD_SET => break,
                field => fields.push(lookup(&self.fields, field, "field")?.clone()),
            }
        }
        Ok(fields)
    }

    /// The path at `index`, without the variants in it.
    pub(super) fn target(&self, index: i64) -> Result<Target> {
        let mut target = Target::default();
        let mut next = lookup(&self.paths, index, "path")?;
        while let Some(element) = next
            && let Some(parent) = element.parent
        {
            if element.is_property {
                target.property = Some(element.name.clone());
            } else if !element.name.starts_with('{') {
                target.prim.0.push(element.name.clone());
            }
            next = &self.paths[parent];
        }
        target.prim.0.reverse();
        Ok(target)
    }

    fn read_tokens(&mut self, mut cursor: Cursor, budget: &mut MemoryBudget) -> Result<()> {
        let count = cursor.count()?;
        let text_bytes = cursor.count()?;
        let text = read_lz4(&mut cursor, text_bytes, budget)?;
        budget.spend::<Token>(count)?;
        for token in text.split(|&byte| byte == 0).take(count) {
            self.tokens.push(String::from_utf8_lossy(token).into());
        }
        Ok(())
    }

    fn read_strings(&mut self, mut cursor: Cursor) -> Result<()> {
        for _ in 0..cursor.count()? {
            let token = self.token(cursor.u32()?.into())?;
            self.strings.push(token);
        }
        Ok(())
    }

    fn read_fields(&mut self, mut cursor: Cursor, budget: &mut MemoryBudget) -> Result<()> {
        let [names] = read_columns(&mut cursor, budget)?;
        budget.spend::<(Token, ValueRep)>(names.len())?;
        let value_reps = read_lz4(&mut cursor, names.len() * size_of::<u64>(), budget)?;
        let mut value_reps = Cursor::new(&value_reps, 0);
        for name in names {
            let field = (self.token(name)?, ValueRep(value_reps.u64()?));
            self.fields.push(field);
        }
        Ok(())
    }

    /// Reads the tree of paths, which is stored depth first.
    fn read_paths(&mut self, mut cursor: Cursor, budget: &mut MemoryBudget) -> Result<()> {
        let path_count = cursor.count()?;
        let [indices, tokens, jumps] = read_columns(&mut cursor, budget)?;
        ensure!(
            path_count / 2 <= indices.len(),
            "the table of paths is damaged"
        );
        budget.spend::<PathElement>(path_count)?;
        self.paths = vec![None; path_count];

        let mut parent: Option<usize> = None;
        // These are the parents that have further children after the subtree that is being read.
        let mut unfinished = Vec::new();
        for (row, &index) in indices.iter().enumerate() {
            let is_unused = lookup(&self.paths, index, "path")?.is_none();
            ensure!(
                is_unused && parent.is_none() == (row == 0),
                "the table of paths is damaged"
            );
            let index = index as usize;
            let parent_element = parent.and_then(|parent| self.paths[parent].as_ref());
            let element = PathElement {
                parent,
                name: self.token(tokens[row].abs())?,
                is_property: tokens[row] < 0,
                depth: parent_element.map_or(0, |element| element.depth + 1),
            };
            if !element.is_property {
                limits::USD_NESTING.check(element.depth)?;
            }
            ensure!(
                element.depth <= 2 * limits::USD_NESTING.max,
                "the table of paths is damaged"
            );
            self.paths[index] = Some(element);
            self.path_order.push(index);
            match jumps[row] {
                // The next row is a sibling.
                0 => {}
                // The next row is a child, and there is no sibling.
                -1 => parent = Some(index),
                // The next row is a child, and a sibling follows the subtree.
                1.. => {
                    unfinished.extend(parent);
                    parent = Some(index);
                }
                _ => parent = unfinished.pop(),
            }
        }
        Ok(())
    }

    fn read_specs(&mut self, mut cursor: Cursor, budget: &mut MemoryBudget) -> Result<()> {
        let [paths, field_sets, spec_types] = read_columns(&mut cursor, budget)?;
        budget.spend::<SpecRow>(paths.len())?;
        for (row, path) in paths.into_iter().enumerate() {
            self.specs.push(SpecRow {
                path,
                field_set: field_sets[row],
                spec_type: spec_types[row],
            });
        }
        Ok(())
    }
}

/// Finds a section in the table of contents, which is at the offset `contents`.
fn find_section<'a>(file: &'a [u8], contents: u64, name: &str) -> Result<Cursor<'a>> {
    let mut cursor = Cursor::new(file, contents);
    for _ in 0..cursor.count()? {
        let padded_name = cursor.array::<16>()?;
        let start = cursor.u64()?;
        let _size = cursor.u64()?;
        if padded_name.split(|&byte| byte == 0).next() == Some(name.as_bytes()) {
            return Ok(Cursor::new(file, start));
        }
    }
    bail!("the file has no {name} section")
}

/// Reads a count of rows, and then `N` compressed columns of 32-bit integers.
fn read_columns<const N: usize>(
    cursor: &mut Cursor,
    budget: &mut MemoryBudget,
) -> Result<[Vec<i64>; N]> {
    let count = cursor.count()?;
    let mut columns = [const { Vec::new() }; N];
    for column in &mut columns {
        *column = read_integers(cursor, count, size_of::<u32>(), budget)?;
    }
    Ok(columns)
}

/// Returns an entry of a table. `what` names such an entry in the error.
pub(super) fn lookup<'a, T>(table: &'a [T], index: i64, what: &str) -> Result<&'a T> {
    match usize::try_from(index)
        .ok()
        .and_then(|index| table.get(index))
    {
        Some(entry) => Ok(entry),
        None => bail!("{what} {index} does not exist"),
    }
}
