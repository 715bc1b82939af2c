//! Gathers an OBJ file's material libraries into the single text that ufbx takes.

use std::collections::{BTreeMap, BTreeSet};

use super::hash_signs;
use super::prepare::prepare;
use super::{mtl, text};
use crate::builder::ModelBuilder;
use crate::error::{Result, bail};
use crate::ufbx_scene::Library;
use crate::{Files, limits, paths};

/// Reads every library that the `arguments` of `mtllib` statements name. Returns their joined text,
/// and the library of each material by name.
pub(super) fn read(
    arguments: &[String],
    names_with_signs: &BTreeSet<String>,
    files: &mut dyn Files,
    builder: &mut ModelBuilder,
) -> Result<(Vec<u8>, BTreeMap<String, Library>)> {
    let mut loader = LibraryLoader {
        files,
        names_with_signs,
        text: Vec::new(),
        library_by_material: BTreeMap::new(),
        loaded_paths: BTreeSet::new(),
    };
    for argument in arguments {
        // The standard separates several names with spaces, but tools also write one name that holds spaces.
        if loader.add(argument.trim_matches('"'), builder)? {
            continue;
        }
        let names = split_names(argument);
        let is_list = names
            .iter()
            .all(|name| name.to_ascii_lowercase().ends_with(".mtl"));
        let names = if is_list {
            names
        } else {
            vec![argument.clone()]
        };
        for name in names {
            // A name that is the whole argument has already been tried above.
            if name == *argument || !loader.add(&name, builder)? {
                builder.warn(format!("the material library {name} is missing"));
            }
        }
    }
    Ok((loader.text, loader.library_by_material))
}

/// Splits at spaces that no backslash escapes. The text has no zero bytes, so zero is a safe
/// placeholder for an escaped space.
fn split_names(argument: &str) -> Vec<String> {
    argument
        .replace("\\ ", "\0")
        .split_ascii_whitespace()
        .map(|name| name.replace('\0', " "))
        .collect()
}

/// Reads each library once and concatenates their text.
struct LibraryLoader<'a> {
    files: &'a mut dyn Files,
    /// The material names with a `#` that the OBJ file uses. See [`hash_signs`].
    names_with_signs: &'a BTreeSet<String>,
    text: Vec<u8>,
    library_by_material: BTreeMap<String, Library>,
    loaded_paths: BTreeSet<String>,
}

impl LibraryLoader<'_> {
    /// Appends a library, and says whether it exists.
    fn add(&mut self, reference: &str, builder: &mut ModelBuilder) -> Result<bool> {
        if self.loaded_paths.contains(reference) {
            return Ok(true);
        }
        let bytes = match self.files.read(reference) {
            Ok(Some(bytes)) => bytes,
            Ok(None) => return Ok(false),
            Err(error) => bail!("{reference} cannot be read: {error}"),
        };
        limits::FILE_BYTES
            .check((self.text.len() + bytes.len()) as u64)
            .map_err(|error| error.context(reference))?;
        let (mut text, warnings) = prepare(&bytes)
            .and_then(mtl::prepare)
            .map_err(|error| error.context(reference))?;
        for warning in warnings {
            builder.warn(format!("{reference}: {warning}"));
        }
        hash_signs::restore_comments(&mut text, b"newmtl", |name| {
            self.names_with_signs.contains(name)
        });
        let library = Library {
            folder: paths::split(reference).0.to_owned(),
            is_from_blender: text.starts_with(b"# Blender"),
        };
        for statement in text::statements(&text).filter(|statement| statement.keyword == b"newmtl")
        {
            if statement.name().is_empty() {
                bail!(
                    "{reference}: line {}: a material has no name",
                    statement.line
                );
            }
            self.library_by_material
                .insert(statement.name(), library.clone());
        }
        self.text.extend_from_slice(&text);
        self.text.extend_from_slice(b"\n\n");
        self.loaded_paths.insert(reference.to_owned());
        Ok(true)
    }
}
