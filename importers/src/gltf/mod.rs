//! glTF 2, as JSON or GLB.
//!
//! The JSON is parsed without validation. Each index and byte range is checked where it is used, so a
//! fault in something that the default scene does not use costs nothing.

mod accessor;
mod animation;
mod buffers;
mod compression;
mod container;
mod deformation;
mod extensions;
mod layers;
mod material;
mod mesh;
mod optics;
mod scene;
mod schema;

use crate::Files;
use crate::builder::Builder;
use crate::error::{ImportError, Result};

pub(crate) fn import(bytes: &[u8], files: &mut dyn Files, builder: &mut Builder) -> Result<()> {
    let (document, binary) = container::parse(bytes)?;
    extensions::check(&document, builder)?;
    scene::import(
        &document,
        &buffers::Buffers::new(&document, binary, files),
        builder,
    )
}

/// Follows an index from the file into one of its lists.
fn item<'a, T>(list: &'a [T], index: usize, what: &str) -> Result<&'a T> {
    list.get(index).ok_or_else(|| {
        ImportError::new(format_args!(
            "{what} {index} is out of range: the file has {}",
            list.len()
        ))
    })
}

/// Names an item in a message.
fn label(what: &str, index: usize, name: &str) -> String {
    if name.is_empty() {
        format!("{what} {index}")
    } else {
        format!("{what} {index} ({name:?})")
    }
}
