//! Packs: a manifest and the artefacts that it names.
//!
//! A `.pack` holds the artefacts after the manifest. A `.cooked` file holds the manifest alone, and
//! the artefacts stay in the cache.

mod guess;
mod manifest;
mod read;
mod scene;
mod sources;

pub use guess::Guess;
pub use manifest::{ArtefactRef, Asset, Manifest};
pub use read::{Artefact, Pack};
pub use scene::Scene;
pub use sources::Sources;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::container::Kind;

const KIND: Kind = Kind {
    name: "pack",
    magic: *b"CKPK",
    version: 1,
};

#[derive(Serialize, Deserialize)]
struct Header<'a> {
    manifest: Cow<'a, Manifest>,
    /// The cache that holds the artefacts, relative to the file's folder or absolute.
    cache: Option<PathBuf>,
}

/// The start of a `.pack`. The bytes of [`Manifest::artefacts`] follow it, in that order.
pub fn pack_head(manifest: &Manifest) -> Vec<u8> {
    let body_bytes = manifest
        .artefacts()
        .iter()
        .map(|artefact| artefact.bytes)
        .sum();
    KIND.head(
        &Header {
            manifest: Cow::Borrowed(manifest),
            cache: None,
        },
        body_bytes,
    )
}

/// A whole `.cooked` file. `cache` is absolute, or relative to the folder that the file goes in.
pub fn cooked_file(manifest: &Manifest, cache: &str) -> Vec<u8> {
    KIND.head(
        &Header {
            manifest: Cow::Borrowed(manifest),
            cache: Some(Path::new(cache).to_owned()),
        },
        0,
    )
}
