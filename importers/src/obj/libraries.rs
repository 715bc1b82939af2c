//! Gathers an OBJ file's material libraries into the single text that ufbx takes.

use std::collections::{BTreeMap, BTreeSet};

use super::outline::Outline;
use super::{mtl, number_signs, text};
use crate::builder::Builder;
use crate::convert::Library;
use crate::error::{Result, bail};
use crate::{Files, limits, paths};

/// The joined text, and the library of each material by name.
pub(super) fn read(
    outline: &Outline,
    files: &mut dyn Files,
    builder: &mut Builder,
) -> Result<(Vec<u8>, BTreeMap<String, Library>)> {
    let mut joined = Joined {
        files,
        names_with_signs: &outline.names_with_signs,
        text: Vec::new(),
        homes: BTreeMap::new(),
        found: BTreeSet::new(),
    };
    for argument in &outline.libraries {
        // The standard separates several names with spaces, but tools also write one name that holds spaces.
        if joined.add(argument.trim_matches('"'), builder)? {
            continue;
        }
        let names = split_names(argument);
        let several = names
            .iter()
            .all(|name| name.to_ascii_lowercase().ends_with(".mtl"));
        for name in if several {
            names
        } else {
            vec![argument.clone()]
        } {
            if name == *argument || !joined.add(&name, builder)? {
                builder.warn(format!("the material library {name} is missing"));
            }
        }
    }
    Ok((joined.text, joined.homes))
}

/// Splits at spaces, except those that a backslash escapes. The text has no zeros, so one can mark them.
fn split_names(argument: &str) -> Vec<String> {
    argument
        .replace("\\ ", "\0")
        .split_ascii_whitespace()
        .map(|name| name.replace('\0', " "))
        .collect()
}

struct Joined<'a> {
    files: &'a mut dyn Files,
    names_with_signs: &'a BTreeSet<String>,
    text: Vec<u8>,
    homes: BTreeMap<String, Library>,
    found: BTreeSet<String>,
}

impl Joined<'_> {
    /// Appends a library, and says whether it exists.
    fn add(&mut self, reference: &str, builder: &mut Builder) -> Result<bool> {
        if self.found.contains(reference) {
            return Ok(true);
        }
        let bytes = match self.files.read(reference) {
            Ok(Some(bytes)) => bytes,
            Ok(None) => return Ok(false),
            Err(error) => bail!("{reference} cannot be read: {error}"),
        };
        limits::FILE_BYTES
            .check((self.text.len() + bytes.len()) as u64)
            .map_err(|error| error.within(reference))?;
        let (mut text, warnings) = text::prepare(&bytes)
            .and_then(mtl::prepare)
            .map_err(|error| error.within(reference))?;
        for warning in warnings {
            builder.warn(format!("{reference}: {warning}"));
        }
        number_signs::restore_comments(&mut text, b"newmtl", |name| {
            self.names_with_signs.contains(name)
        });
        let library = Library {
            folder: paths::split(reference).0.to_owned(),
            blender: text.starts_with(b"# Blender"),
        };
        for statement in text::statements(&text).filter(|statement| statement.keyword == b"newmtl")
        {
            if statement.name().is_empty() {
                bail!(
                    "{reference}: line {}: a material has no name",
                    statement.line
                );
            }
            self.homes.insert(statement.name(), library.clone());
        }
        self.text.extend_from_slice(&text);
        self.text.extend_from_slice(b"\n\n");
        self.found.insert(reference.to_owned());
        Ok(true)
    }
}
