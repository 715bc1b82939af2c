//! Applies a patch. The patch and the old pack are verified before anything is written, and the
//! result is verified before it replaces anything.

use std::fmt;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};
use cookhouse_formats::container::{self, Source};
use cookhouse_formats::{FileError, FormatError};
use cookhouse_outputs::Guard;
use serde::Serialize;

use super::delta;
use super::format::{
    HEADER_BYTES, Header, Instruction, TRAILER_BYTES, WINDOW_LOG, expanded_reference,
};
use super::input::{InputFile, split_range};
use crate::hashing_writer::HashingWriter;

/// A copy is read and written this many bytes at a time.
const COPY_BUFFER_BYTES: u64 = 1 << 20;

/// What [`apply_patch`] did.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ApplyReport {
    /// The size of the new pack.
    pub pack_bytes: u64,
    /// The new pack's BLAKE3 hash, in hexadecimal.
    pub hash: String,
    /// Whether a pack that was to be patched in place was the new pack already. Nothing was written.
    pub already_applied: bool,
}

impl fmt::Display for ApplyReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.already_applied {
            writeln!(f, "the patch is already applied, so nothing was written")
        } else {
            writeln!(f, "{} bytes, verified", self.pack_bytes)
        }
    }
}

/// Applies `patch` to the pack `old`, and writes the new pack to `output`, which may be `old`.
///
/// The output is the pack that the patch was made from, byte for byte. After an error or a crash,
/// any file at `output` is as it was.
pub fn apply_patch(old: &Path, patch: &Path, output: &Path) -> Result<ApplyReport> {
    let patch_file = InputFile::open(patch)?;
    let header = read_verified_header(&patch_file)?;
    let old_file = InputFile::open(old)?;
    let old_table = old_file.open_table()?;
    let is_in_place = is_same_path(old, output);
    let mut guard = if is_in_place {
        Guard::default()
    } else {
        Guard::of_packs([&old_table])
    };
    guard.claim_besides(output, [&patch.to_owned()])?;

    let found = old_file.fingerprint()?;
    let report = ApplyReport {
        pack_bytes: header.new.bytes,
        hash: header.new.hash.to_string(),
        already_applied: is_in_place && found == header.new,
    };
    if report.already_applied {
        return Ok(report);
    }
    if found != header.old {
        let old = old.display();
        let patch = patch.display();
        if found == header.new {
            bail!("{old}: `{patch}` is already applied; this is the pack that it produces");
        }
        let expected = header.old;
        bail!("{old}: `{patch}` is for another pack, which has {expected}; this one has {found}");
    }
    cookhouse_outputs::stream_durably(output, |out| {
        write_new_pack(&old_file, &patch_file, &header, out).map_err(io::Error::other)
    })
    .with_context(|| format!("cannot write {}", output.display()))?;
    Ok(report)
}

/// Whether both paths exist, and are the same once their links are followed.
fn is_same_path(a: &Path, b: &Path) -> bool {
    matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b)
}

/// Reads the header, and checks the whole patch against the hash at its end.
fn read_verified_header(patch: &InputFile) -> Result<Header, FileError> {
    let size = patch.size();
    let start = patch.read_range(0..size.min(HEADER_BYTES))?;
    let header = Header::parse(&start).map_err(|cause| patch.error(cause))?;
    if size < HEADER_BYTES + TRAILER_BYTES {
        return Err(patch.error(FormatError::CutOff));
    }
    let trailer = size - TRAILER_BYTES;
    if patch.read_range(trailer..size)? != patch.hash_range(0..trailer)?.0 {
        return Err(damaged(patch, "the patch is cut off or altered"));
    }
    Ok(header)
}

fn damaged(patch: &InputFile, cause: impl ToString) -> FileError {
    patch.error(FormatError::Damaged(cause.to_string()))
}

/// Runs the instructions. They cannot write more than the size that the header states.
fn write_new_pack(
    old: &InputFile,
    patch: &InputFile,
    header: &Header,
    out: &mut dyn Write,
) -> Result<()> {
    let unreadable = |cause: io::Error| match cause.kind() {
        io::ErrorKind::UnexpectedEof => damaged(patch, "the instructions end early"),
        _ => damaged(patch, cause),
    };
    let frame = patch.reader(HEADER_BYTES..patch.size() - TRAILER_BYTES)?;
    let mut instructions = zstd::Decoder::new(frame)?;
    instructions.window_log_max(WINDOW_LOG)?;

    let mut out = HashingWriter::new(out);
    while out.bytes() < header.new.bytes {
        let instruction = Instruction::read(&mut instructions, old.size()).map_err(unreadable)?;
        if instruction.output_bytes() > header.new.bytes - out.bytes() {
            return Err(damaged(patch, "an instruction writes past the new pack's end").into());
        }
        match instruction {
            Instruction::Copy(range) => {
                for part in split_range(range, COPY_BUFFER_BYTES) {
                    out.write_all(&old.read_range(part)?)?;
                }
            }
            Instruction::Insert(data) => out.write_all(&data)?,
            Instruction::Delta {
                bytes,
                reference,
                frame,
            } => {
                let decoded = delta::decode(&frame, &old.read_range(reference)?, bytes as usize);
                out.write_all(&decoded.map_err(unreadable)?)?;
            }
            Instruction::Recompress {
                bytes,
                expanded_bytes,
                reference,
                frame,
            } => {
                let reference = expanded_reference(old.read_range(reference)?);
                let expanded = delta::decode(&frame, &reference, expanded_bytes as usize)
                    .map_err(unreadable)?;
                let artefact =
                    container::contract(&expanded).map_err(|cause| patch.error(cause))?;
                if artefact.len() as u64 != bytes {
                    return Err(
                        damaged(patch, "it was made by a cook that compresses otherwise").into(),
                    );
                }
                out.write_all(&artefact)?;
            }
        }
    }
    if instructions.read(&mut [0]).map_err(unreadable)? > 0 {
        return Err(damaged(patch, "instructions follow the new pack's end").into());
    }
    if out.hash() != header.new.hash {
        bail!(
            "{}: applying `{}` did not give the pack that it was made from",
            old.path().display(),
            patch.path().display()
        );
    }
    Ok(())
}
