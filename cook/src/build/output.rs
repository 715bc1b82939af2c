//! Writes the `.pack` or `.cooked` file.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};
use cookhouse_cache::{Digest, Store, write_by_rename};
use cookhouse_formats::pack::{Manifest, cooked_file, pack_head};

use super::plan::folder_of;

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Pack,
    Cooked,
}

impl Kind {
    pub(super) fn of(path: &Path) -> Result<Self> {
        match crate::extension(path).as_str() {
            "pack" => Ok(Self::Pack),
            "cooked" => Ok(Self::Cooked),
            _ => bail!("{}: the output must end in .pack or .cooked", path.display()),
        }
    }
}

pub(super) fn write(kind: Kind, path: &Path, manifest: &Manifest, store: &Store) -> Result<()> {
    let write = |file: &mut std::fs::File| match kind {
        Kind::Pack => write_pack(BufWriter::new(file), manifest, store),
        Kind::Cooked => file.write_all(&cooked_file(manifest, &cache_as_seen_from(path, store)?)),
    };
    write_by_rename(path, write).with_context(|| format!("cannot write {}", path.display()))
}

fn write_pack(mut out: impl Write, manifest: &Manifest, store: &Store) -> io::Result<()> {
    out.write_all(&pack_head(manifest))?;
    for artefact in manifest.artefacts() {
        let lost = || io::Error::other(format!("the cache lost object {} during the build; cook again", artefact.hash));
        out.write_all(&store.object(Digest(artefact.hash.0)).ok_or_else(lost)?)?;
    }
    out.flush()
}

/// Relative if the cache lies within the output's folder, so that the two can move together.
fn cache_as_seen_from(output: &Path, store: &Store) -> io::Result<String> {
    std::fs::create_dir_all(store.root())?;
    let cache = store.root().canonicalize()?;
    let seen = cache.strip_prefix(folder_of(output).canonicalize()?).unwrap_or(&cache);
    seen.to_str().map(str::to_owned).ok_or_else(|| io::Error::other("the cache's path is not UTF-8"))
}
