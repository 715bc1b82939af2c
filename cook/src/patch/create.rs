//! Makes a patch by walking the new file: its table of assets, and then each artefact and the
//! padding before it.
//!
//! The two packs' tables only suggest where to look. Bytes are compared before they are copied, so
//! a patch is right even if the old pack's artefacts are damaged. A *piece* is the stretch of an
//! artefact that one instruction writes.

use std::fmt;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use cookhouse_formats::container::{self, Source};
use cookhouse_formats::pack::PackFile;
use cookhouse_formats::{ContentHash, FormatError};
use cookhouse_outputs::Guard;
use serde::Serialize;

use super::delta;
use super::format::{
    Header, Instruction, MAX_EXPANDED_BYTES, MAX_PIECE_BYTES, MAX_REFERENCE_BYTES,
    expanded_reference,
};
use super::input::{InputFile, split_range};
use super::matching::{StoredArtefact, find_matches, stored_artefacts};
use super::writer::PatchWriter;
use crate::files::write_file;

/// How far bytes may have moved within an artefact and still be found, beyond its change in size.
const SEARCH_BYTES: u64 = 16 << 20;

/// The search on each side of a piece is at most this many times the piece's size. The work is
/// therefore proportional to the new pack, and no reference exceeds the format's limit.
const MAX_SEARCH_RATIO: u64 = (MAX_REFERENCE_BYTES / MAX_PIECE_BYTES - 1) / 2;

/// What [`create_patch`] wrote.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct PatchReport {
    /// The size of the patch.
    pub patch_bytes: u64,
    /// The size of the new pack.
    pub pack_bytes: u64,
    /// The new pack's artefacts that are copied from the old pack.
    pub unchanged: u64,
    /// The artefacts that are stored as differences from one of the old pack's.
    pub changed: u64,
    /// The artefacts that are stored whole.
    pub added: u64,
    /// Whether the new pack is a `.cooked` file. The patch does not carry its objects in the cache.
    pub needs_cache: bool,
}

impl fmt::Display for PatchReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{} bytes for a pack of {} bytes; artefacts: {} unchanged, {} changed, {} added",
            self.patch_bytes, self.pack_bytes, self.unchanged, self.changed, self.added
        )
    }
}

/// Writes a patch to `output` that turns the pack `old` into the pack `new`.
///
/// Either may be a `.cooked` file or of an earlier format, and their bases need not exist.
pub fn create_patch(old: &Path, new: &Path, output: &Path) -> Result<PatchReport> {
    let old_file = InputFile::open(old)?;
    let new_file = InputFile::open(new)?;
    let old_table = old_file.open_table()?;
    let new_table = new_file.open_table()?;
    Guard::of_packs([&new_table, &old_table]).claim(output)?;

    let header = Header::new(old_file.fingerprint()?, new_file.fingerprint()?);
    let mut report = PatchReport {
        pack_bytes: new_file.size(),
        needs_cache: new_table.points_into_cache(),
        ..PatchReport::default()
    };
    write_file(output, |out| {
        let mut encoder = Encoder {
            old: &old_file,
            new: &new_file,
            writer: PatchWriter::new(out, &header)?,
            report: &mut report,
        };
        encoder
            .encode_pack(&old_table, &new_table)
            .map_err(io::Error::other)?;
        report.patch_bytes = encoder.writer.finish()?;
        Ok(())
    })?;
    Ok(report)
}

/// The range before a file's first artefact, which holds its table.
fn head_range(file: &InputFile, artefacts: &[StoredArtefact]) -> Range<u64> {
    let first = artefacts.first();
    0..first.map_or(file.size(), |artefact| artefact.range.start)
}

/// The part of `earlier` in which to look for `piece`. `piece` is a part of `whole` in the new
/// file, and `earlier` is the old file's version of `whole`.
fn search_range(piece: &Range<u64>, whole: &Range<u64>, earlier: &Range<u64>) -> Range<u64> {
    let piece_bytes = piece.end - piece.start;
    let size_change = (whole.end - whole.start).abs_diff(earlier.end - earlier.start);
    let margin = (SEARCH_BYTES + size_change).min(MAX_SEARCH_RATIO * piece_bytes);
    let offset = piece.start - whole.start;
    let start = earlier.start + offset.saturating_sub(margin);
    let end = earlier.start + offset + piece_bytes + margin;
    start.min(earlier.end)..end.min(earlier.end)
}

struct Encoder<'a, W: Write> {
    old: &'a InputFile,
    new: &'a InputFile,
    writer: PatchWriter<W>,
    report: &'a mut PatchReport,
}

impl<W: Write> Encoder<'_, W> {
    fn encode_pack(&mut self, old_table: &PackFile, new_table: &PackFile) -> Result<()> {
        let old_artefacts = stored_artefacts(old_table);
        let old_head = head_range(self.old, &old_artefacts);
        let artefacts = stored_artefacts(new_table);
        let new_head = head_range(self.new, &artefacts);
        self.encode_range(&new_head, &old_head)?;

        let matches = find_matches(old_table, &old_artefacts, &artefacts);
        let mut end = new_head.end;
        for (artefact, earlier) in artefacts.iter().zip(matches) {
            self.encode_gap(end..artefact.range.start)?;
            let earlier = earlier.unwrap_or_default();
            let asset = &artefact.assets[0];
            let is_unchanged = old_table.range_of(asset.artefact.hash).is_some();
            let mut hash = None;
            if !is_unchanged {
                hash = self.encode_expanded(&artefact.range, &earlier)?;
            }
            if hash.is_none() {
                hash = Some(self.encode_range(&artefact.range, &earlier)?);
            }
            if hash != Some(asset.artefact.hash) {
                let cause = format!("`{}` does not match its hash", asset.name);
                return Err(self.new.error(FormatError::Damaged(cause)).into());
            }
            if is_unchanged {
                self.report.unchanged += 1;
            } else if earlier.is_empty() {
                self.report.added += 1;
            } else {
                self.report.changed += 1;
            }
            end = artefact.range.end;
        }
        self.encode_gap(end..self.new.size())
    }

    /// Encodes the padding between artefacts. It joins the copy before it if the old file has the
    /// same padding, so that a run of unchanged artefacts is one instruction.
    fn encode_gap(&mut self, gap: Range<u64>) -> Result<()> {
        for piece in split_range(gap, MAX_PIECE_BYTES) {
            let bytes = self.new.read_range(piece)?;
            let copy = match self.writer.end_of_copy() {
                Some(start) => self.copy_from(start, &bytes)?,
                None => None,
            };
            self.writer
                .push(copy.unwrap_or(Instruction::Insert(bytes)))?;
        }
        Ok(())
    }

    /// Encodes an artefact against its earlier version with both decompressed, because compression
    /// spreads a small edit over a whole chunk. Returns its hash, or `None` if that is of no use.
    fn encode_expanded(
        &mut self,
        whole: &Range<u64>,
        earlier: &Range<u64>,
    ) -> Result<Option<ContentHash>> {
        let bytes = whole.end - whole.start;
        if earlier.is_empty() || bytes.max(earlier.end - earlier.start) > MAX_EXPANDED_BYTES {
            return Ok(None);
        }
        let artefact = self.new.read_range(whole.clone())?;
        let Some(expanded) = container::expand(&artefact, MAX_EXPANDED_BYTES as usize) else {
            return Ok(None);
        };
        let reference = expanded_reference(self.old.read_range(earlier.clone())?);
        let frame = delta::encode(&expanded, &reference)?;
        // A pack that another version of zstd has compressed would not come back byte for byte.
        if frame.len() as u64 >= bytes.min(MAX_PIECE_BYTES)
            || container::contract(&expanded)? != artefact
        {
            return Ok(None);
        }
        self.writer.push(Instruction::Recompress {
            bytes,
            expanded_bytes: expanded.len() as u64,
            reference: earlier.clone(),
            frame,
        })?;
        Ok(Some(ContentHash::of(&artefact)))
    }

    /// Encodes a range of the new file, and returns its hash. `earlier` is its earlier version in
    /// the old file, and is empty if there is none.
    fn encode_range(&mut self, whole: &Range<u64>, earlier: &Range<u64>) -> Result<ContentHash> {
        let mut hasher = blake3::Hasher::new();
        for piece in split_range(whole.clone(), MAX_PIECE_BYTES) {
            let bytes = self.new.read_range(piece.clone())?;
            hasher.update(&bytes);
            let reference = search_range(&piece, whole, earlier);
            let same_place = earlier.start + (piece.start - whole.start);
            let instruction = if reference.is_empty() {
                Instruction::Insert(bytes)
            } else if let Some(copy) = self.copy_from(same_place, &bytes)? {
                copy
            } else {
                Instruction::Delta {
                    bytes: bytes.len() as u64,
                    frame: delta::encode(&bytes, &self.old.read_range(reference.clone())?)?,
                    reference,
                }
            };
            self.writer.push(instruction)?;
        }
        Ok(ContentHash(hasher.finalize().into()))
    }

    /// Returns a copy instruction if the old file has `bytes` at `start`.
    fn copy_from(&self, start: u64, bytes: &[u8]) -> Result<Option<Instruction>> {
        let range = start..start + bytes.len() as u64;
        let is_equal = range.end <= self.old.size() && self.old.read_range(range.clone())? == bytes;
        Ok(is_equal.then_some(Instruction::Copy(range)))
    }
}
