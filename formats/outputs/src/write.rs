//! Replaces a file atomically. `mark.rs` describes the mark that identifies a file as an output.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::mark::{fill_checksum, has_asset_extension};

/// The longest chain of symbolic links that is followed, which is also Linux's limit.
const MAX_LINKS: usize = 40;

/// The kind of object at an output path, after following symbolic links.
pub(crate) enum Destination {
    /// A regular file or nothing yet, at this path, which does not end in a link.
    File(PathBuf),
    /// A device, a pipe, or one of the process's open files such as `/dev/stdout`.
    Stream,
}

impl Destination {
    /// Follows links, even one whose target is yet to be written.
    pub(crate) fn of(path: &Path) -> io::Result<Self> {
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return Ok(Self::Stream);
        }
        let mut path = path.to_owned();
        for _ in 0..MAX_LINKS {
            let Ok(target) = path.read_link() else {
                return Ok(Self::File(path));
            };
            if path.starts_with("/proc") || path.starts_with("/dev/fd") {
                return Ok(Self::Stream);
            }
            path = folder_of(&path).join(target);
        }
        Err(io::Error::other("its links lead in a circle"))
    }
}

/// Returns the path at which [`write`] puts a file: `path` itself, or the target of its symbolic
/// links.
pub fn destination(path: &Path) -> io::Result<PathBuf> {
    Ok(match Destination::of(path)? {
        Destination::File(file) => file,
        Destination::Stream => path.to_owned(),
    })
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// Creates or replaces a file with what `fill` writes, and creates the folders above it.
///
/// Readers see the old file or the whole new one, and a failure leaves the old one as it was. A
/// link is followed, and the file keeps its permissions. An export's or a screenshot's mark gets
/// its checksum.
pub fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    replace(path, fill, |file| seal(path, file))
}

/// Like [`write`], for bytes that must stay as they are even if they look like a mark.
pub fn write_verbatim(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace(path, |out| out.write_all(bytes), |_| Ok(()))
}

/// Like [`write`], for data that cannot be made again: the new file is on the disk before it
/// replaces the old one.
pub fn write_durably(path: &Path, bytes: &[u8]) -> io::Result<()> {
    stream_durably(path, |out| out.write_all(bytes))
}

/// Like [`write_durably`], for data that is too large to hold in memory.
pub fn stream_durably(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let before_rename = |file: &File| {
        seal(path, file)?;
        file.sync_all()
    };
    replace(path, fill, before_rename)
}

/// Fills in the checksum of the file that is to go to `path`, if it has a mark.
fn seal(path: &Path, file: &File) -> io::Result<()> {
    if has_asset_extension(path) {
        fill_checksum(file)?;
    }
    Ok(())
}

/// Fills a temporary file beside the destination, and renames it into place. A stream is appended
/// to instead.
fn replace(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    before_rename: impl FnOnce(&File) -> io::Result<()>,
) -> io::Result<()> {
    let fill_buffered = |file: &File| {
        let mut out = BufWriter::new(file);
        fill(&mut out)?;
        out.flush()
    };
    let Destination::File(path) = Destination::of(path)? else {
        return fill_buffered(&File::options().append(true).open(path)?);
    };
    let folder = folder_of(&path);
    fs::create_dir_all(folder)?;
    // Creating the file here gives it the usual permissions. `tempfile` would make it private to
    // the user.
    let temporary = tempfile::Builder::new()
        .prefix(".partial-")
        .make_in(folder, |path| File::create_new(path))?;
    if let Ok(old) = path.metadata()
        && old.permissions() != temporary.as_file().metadata()?.permissions()
    {
        temporary.as_file().set_permissions(old.permissions())?;
    }
    fill_buffered(temporary.as_file())?;
    before_rename(temporary.as_file())?;
    temporary.persist(&path)?;
    Ok(())
}
