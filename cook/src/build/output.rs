//! Writes the `.pack` or `.cooked` file.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Result, bail};
use cookhouse_cache::Store;
use cookhouse_formats::ContentHash;
use cookhouse_formats::pack::{Manifest, cooked_file, pack_head};

use super::cache::TieredCache;
use super::plan::folder_of;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Pack,
    Cooked,
}

impl Kind {
    pub(super) fn of(path: &Path) -> Result<Self> {
        match crate::extension(path).as_str() {
            "pack" => Ok(Self::Pack),
            "cooked" => Ok(Self::Cooked),
            _ => bail!(
                "{}: the output must end in .pack or .cooked",
                path.display()
            ),
        }
    }
}

/// Returns the hash of what it wrote.
pub(super) fn write(
    kind: Kind,
    path: &Path,
    manifest: &Manifest,
    store: &Store,
    cache: &TieredCache,
) -> Result<ContentHash> {
    let mut hash = blake3::Hasher::new();
    crate::export::write_file(path, |out| {
        let mut put = |bytes: &[u8]| hash.write_all(bytes).and_then(|()| out.write_all(bytes));
        match (kind, cache.unwritable()) {
            (Kind::Pack, _) => {
                put(&pack_head(manifest))?;
                for artefact in manifest.artefacts().iter() {
                    put(&cache.bytes(artefact)?)?;
                }
            }
            (Kind::Cooked, None) => put(&cooked_file(manifest, &cache_as_seen_from(path, store)?))?,
            (Kind::Cooked, Some(why)) => {
                return Err(io::Error::other(format!(
                    "{why}; a .pack would not need it"
                )));
            }
        }
        Ok(())
    })?;
    Ok(ContentHash(hash.finalize().into()))
}

/// Relative if both were named so or the cache lies within the output's folder, so that they can move together.
fn cache_as_seen_from(output: &Path, store: &Store) -> io::Result<String> {
    std::fs::create_dir_all(store.root())?;
    let cache = store.root().canonicalize()?;
    let folder = folder_of(&cookhouse_outputs::destination(output)?).canonicalize()?;
    let together =
        cache.starts_with(&folder) || (store.root().is_relative() && output.is_relative());
    let seen = if together {
        crate::way(&folder, &cache)
    } else {
        cache
    };
    seen.to_str()
        .map(str::to_owned)
        .ok_or_else(|| io::Error::other("the cache's path is not UTF-8"))
}
