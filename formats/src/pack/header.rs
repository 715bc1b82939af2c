//! The header of a `.pack` or a `.cooked` file, and writing it.

use std::borrow::Cow;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Manifest;
use crate::container::Kind;

pub(super) const KIND: Kind = Kind {
    name: "pack",
    magic: *b"CKPK",
    version: 1,
};

#[derive(Serialize, Deserialize)]
pub(super) struct Header<'a> {
    pub(super) manifest: Cow<'a, Manifest>,
    /// The cache that holds the artefacts, relative to the file's folder or absolute.
    pub(super) cache: Option<PathBuf>,
}

/// Returns the start of a `.pack`. The bytes of [`Manifest::artefacts`] follow it, in that order.
pub fn pack_head(manifest: &Manifest) -> Vec<u8> {
    let body_bytes = manifest
        .artefacts()
        .iter()
        .map(|artefact| artefact.bytes)
        .sum();
    let header = Header {
        manifest: Cow::Borrowed(manifest),
        cache: None,
    };
    KIND.head(&header, body_bytes)
}

/// Returns a whole `.cooked` file. `cache` is absolute, or relative to the file's folder.
pub fn cooked_file(manifest: &Manifest, cache: &str) -> Vec<u8> {
    let header = Header {
        manifest: Cow::Borrowed(manifest),
        cache: Some(cache.into()),
    };
    KIND.head(&header, 0)
}
