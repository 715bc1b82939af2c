//! Writes one of a project's packs, unless the file has those bytes already.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};

use anyhow::Result;
use cookhouse_cache::{Store, trusted_stamp};
use cookhouse_formats::ContentHash;
use cookhouse_formats::container::Source;
use cookhouse_formats::pack::ArtefactRef;

use super::report::WrittenPack;
use super::split::SplitPack;
use crate::records::{Journal, Shortcut};

pub(super) fn write_if_changed(pack: &SplitPack, store: &Store) -> Result<WrittenPack> {
    let output = pack.output();
    // A file that is missing or cannot be compared is written.
    let up_to_date = is_up_to_date(pack, store).unwrap_or(false);
    if !up_to_date {
        crate::files::write_file(output, |out| write_pack(pack, out))?;
    }
    let bases = pack.contents.bases.iter();
    Ok(WrittenPack {
        output: output.display().to_string(),
        bases: bases.map(|base| base.file_name.clone()).collect(),
        assets: pack.contents.assets.len(),
        bytes: output.metadata()?.len(),
        up_to_date,
    })
}

fn write_pack(pack: &SplitPack, out: &mut dyn Write) -> io::Result<()> {
    let mut read = |artefact: &ArtefactRef| read_artefact(pack, artefact);
    pack.contents.write(None, &mut read, out)
}

fn read_artefact(pack: &SplitPack, artefact: &ArtefactRef) -> io::Result<Vec<u8>> {
    let mut origins = pack.origins.iter();
    if let Some(source) = origins.find_map(|whole| whole.file.artefact(artefact.hash))
        && let Ok(bytes) = source.read(0, artefact.bytes)
        && ContentHash::of(&bytes) == artefact.hash
    {
        return Ok(bytes);
    }
    let why = format!(
        "the cache has lost the object {}; cook again",
        artefact.hash
    );
    Err(io::Error::other(why))
}

/// Whether the file already has the pack's bytes. A match is remembered in a journal under the
/// file's *stamp*, a value from its metadata that changes whenever the file does. Later builds then
/// read neither the file nor the artefacts.
fn is_up_to_date(pack: &SplitPack, store: &Store) -> io::Result<bool> {
    let output = pack.output();
    let metadata = output.metadata()?;
    if !metadata.is_file() {
        return Ok(false);
    }
    let Some(stamp) = trusted_stamp(&metadata) else {
        return has_same_bytes(pack);
    };
    // This reuses a build's record: `fingerprint` identifies the pack, and `output` the file.
    let shortcut = Shortcut {
        fingerprint: table_hash(pack)?,
        output: ContentHash(stamp.0),
        observations: Vec::new(),
        objects: Vec::new(),
        steps: 0,
        warnings: Vec::new(),
    };
    let scope = Journal::scope(&[], &output.to_owned())?;
    let last = Journal::load(store, scope.0).and_then(|journal| journal.shortcut());
    if let Some(last) = last
        && last.fingerprint == shortcut.fingerprint
        && last.output == shortcut.output
    {
        return Ok(true);
    }
    if !has_same_bytes(pack)? {
        return Ok(false);
    }
    // A journal that cannot be written only costs the next build a comparison.
    Journal::new(store, output, &[], Some(&shortcut))
        .and_then(|journal| journal.save(store, scope))
        .ok();
    Ok(true)
}

/// Hashes the pack as if it were written as a `.cooked` file, which is only its table of assets.
/// The table has the hash of every artefact, so it identifies the whole pack.
fn table_hash(pack: &SplitPack) -> io::Result<ContentHash> {
    let mut table = Vec::new();
    let mut read = |artefact: &ArtefactRef| read_artefact(pack, artefact);
    pack.contents.write(Some(""), &mut read, &mut table)?;
    Ok(ContentHash::of(&table))
}

fn has_same_bytes(pack: &SplitPack) -> io::Result<bool> {
    let mut comparison = Comparison(BufReader::new(File::open(pack.output())?));
    let starts_alike = write_pack(pack, &mut comparison).is_ok();
    Ok(starts_alike && comparison.0.fill_buf()?.is_empty())
}

/// A writer that fails at the first bytes that differ from those of a file.
struct Comparison(BufReader<File>);

impl Write for Comparison {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut existing = vec![0; bytes.len()];
        self.0.read_exact(&mut existing)?;
        if existing != bytes {
            return Err(io::Error::other("the bytes differ"));
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
