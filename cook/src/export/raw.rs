//! Exports a script or a raw file as its bytes.

use std::path::Path;

use anyhow::{Context, Result};
use cookhouse_formats::pack::{AssetEntry, Library, RawFile};
use cookhouse_outputs::{Guard, write_verbatim};

pub(super) fn export(library: &Library, asset: &AssetEntry, output: &Path) -> Result<()> {
    let (bytes, _) = library.read(asset, RawFile::read)?;
    // Other exports carry a mark by which the guard tells them from sources. This one equals its
    // source, so the guard could refuse to replace an earlier export. Returning early when the file
    // is right already avoids that, unless the output is the source itself.
    let is_at_source_path = output
        .canonicalize()
        .is_ok_and(|path| path.ends_with(asset.name));
    if !is_at_source_path && has_content(output, &bytes) {
        return Ok(());
    }
    Guard::of_library(library).allowing_copies().claim(output)?;
    write_verbatim(output, &bytes).with_context(|| format!("cannot write {}", output.display()))
}

fn has_content(path: &Path, bytes: &[u8]) -> bool {
    let has_size = path
        .metadata()
        .is_ok_and(|found| found.is_file() && found.len() == bytes.len() as u64);
    has_size && std::fs::read(path).is_ok_and(|found| found == bytes)
}
