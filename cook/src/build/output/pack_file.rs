//! Writes the `.pack` or `.cooked` file.

use std::io;
use std::path::Path;
use std::sync::mpsc::{self, SyncSender};

use anyhow::Result;
use cookhouse_cache::Store;
use cookhouse_formats::ContentHash;
use cookhouse_formats::pack::{ArtefactRef, PackContents, Sources};
use rayon::prelude::*;

use crate::build::options::OutputKind;
use crate::build::storage::TieredCache;
use crate::hashing_writer::HashingWriter;
use crate::sources::{Observation, files_read, folder_of};

/// About this many bytes of artefacts are read ahead of the writer at a time.
const BATCH_BYTES: u64 = 4 << 20;

/// The files that the build read. One that was reached through a link is listed under its target's name too.
pub(crate) fn source_list(observations: &[Observation]) -> Sources {
    // A pack that this one builds on is not listed as a source. Otherwise each change to it would
    // change this pack too.
    let sources = || files_read(observations).filter(|(path, _)| OutputKind::of(path).is_err());
    let mut link_targets = Vec::new();
    for (path, content) in sources() {
        if path.is_symlink()
            && let Ok(target) = path.canonicalize()
        {
            link_targets.push((target, content));
        }
    }
    let link_targets = link_targets
        .iter()
        .map(|(target, content)| (target.as_path(), *content));
    Sources::new(sources().chain(link_targets))
}

/// Writes the output file, and returns its hash.
pub(crate) fn write_pack(
    kind: OutputKind,
    path: &Path,
    contents: &PackContents,
    store: &Store,
    cache: &TieredCache,
) -> Result<ContentHash> {
    let mut hash = None;
    crate::files::write_file(path, |out| {
        let cache_path = match (kind, cache.write_warning()) {
            (OutputKind::Pack, _) => None,
            (OutputKind::Cooked, None) => Some(cache_as_seen_from(path, store)?),
            (OutputKind::Cooked, Some(why)) => {
                return Err(io::Error::other(format!(
                    "{why}; a .pack would not need it"
                )));
            }
        };
        let mut out = HashingWriter::new(out);
        let artefacts = match kind {
            OutputKind::Pack => contents.artefacts_to_read(),
            OutputKind::Cooked => Vec::new(),
        };
        // Other threads read and verify the next artefacts while this one hashes and writes.
        std::thread::scope(|scope| {
            let (sender, batches) = mpsc::sync_channel(1);
            scope.spawn(move || read_in_batches(&artefacts, cache, sender));
            let mut in_order = batches.into_iter().flatten();
            let mut next = |_: &ArtefactRef| in_order.next().expect("each artefact is read");
            contents.write(cache_path.as_deref(), &mut next, &mut out)
        })?;
        hash = Some(out.hash());
        Ok(())
    })?;
    Ok(hash.expect("the file has been written"))
}

/// Reads artefacts on every core, and sends them in order until nobody receives them.
fn read_in_batches(
    mut artefacts: &[ArtefactRef],
    cache: &TieredCache,
    sender: SyncSender<Vec<io::Result<Vec<u8>>>>,
) {
    while !artefacts.is_empty() {
        let mut bytes = 0;
        let is_full = |artefact: &ArtefactRef| {
            bytes += artefact.bytes;
            bytes >= BATCH_BYTES
        };
        let count = artefacts
            .iter()
            .position(is_full)
            .map_or(artefacts.len(), |last| last + 1);
        let (batch, rest) = artefacts.split_at(count);
        artefacts = rest;
        if sender
            .send(
                batch
                    .par_iter()
                    .map(|artefact| cache.bytes(artefact))
                    .collect(),
            )
            .is_err()
        {
            return;
        }
    }
}

/// The path by which a `.cooked` file refers to the cache. It is relative if both were given as relative paths
/// or the cache lies within the output's folder, so that they can move together.
fn cache_as_seen_from(output: &Path, store: &Store) -> io::Result<String> {
    std::fs::create_dir_all(store.root())?;
    let cache = store.root().canonicalize()?;
    let folder = folder_of(&cookhouse_outputs::destination(output)?).canonicalize()?;
    let can_move_together =
        cache.starts_with(&folder) || (store.root().is_relative() && output.is_relative());
    let cache_path = if can_move_together {
        crate::files::relative_path(&folder, &cache)
    } else {
        cache
    };
    cache_path
        .to_str()
        .map(str::to_owned)
        .ok_or_else(|| io::Error::other("the cache's path is not UTF-8"))
}
