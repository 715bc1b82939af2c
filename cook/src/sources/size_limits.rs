//! Refuses a source that is too large by its size or its header, before it is hashed or read.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use cookhouse_bake::{BakeError, IMAGE_EXTENSIONS, decoded_size};
use cookhouse_cache::{Digest, FileHashCache};
use cookhouse_importers::{Format, MAX_FILE_BYTES};

/// The size of the largest image, with four floats a pixel and with mips.
const MAX_IMAGE_BYTES: u64 = 11 << 30;

/// The size of the largest terrain's samples, as floats.
const MAX_RAW_HEIGHTS_BYTES: u64 = 2 << 30;

/// The size of the longest sound's samples, as doubles.
const MAX_SOUND_BYTES: u64 = 3 << 30;

/// The largest collections of CJK fonts have about an eighth of this.
const MAX_FONT_BYTES: u64 = 1 << 30;

/// An image's size is looked for in this many bytes at its start.
const HEADER_BYTES: u64 = 16 << 20;

/// A file's hash, unless it is past a limit.
pub(crate) fn digest_within_limits(hashes: &FileHashCache, path: &Path) -> io::Result<Digest> {
    match hashes.cached_digest(path) {
        Some(digest) => Ok(digest),
        None => check_size(path).and_then(|()| hashes.digest(path)),
    }
}

/// Fails for a file that is too large for any step. The file's extension selects the limit.
pub(crate) fn check_size(path: &Path) -> io::Result<()> {
    let extension = crate::files::extension(path);
    let is_image = IMAGE_EXTENSIONS.contains(&extension.as_str());
    let max_bytes = match extension.as_str() {
        _ if is_image => MAX_IMAGE_BYTES,
        "pack" | "cooked" => u64::MAX,
        "r16" | "r32" | "raw" => MAX_RAW_HEIGHTS_BYTES,
        "wav" | "ogg" | "flac" => MAX_SOUND_BYTES,
        "ttf" | "otf" | "ttc" => MAX_FONT_BYTES,
        _ => Format::from_path(path).map_or(MAX_FILE_BYTES, Format::max_file_bytes),
    };
    let bytes = path.metadata()?.len();
    if bytes > max_bytes {
        let limit = format!("the limit for its kind is {} GiB", max_bytes >> 30);
        return Err(io::Error::new(
            io::ErrorKind::FileTooLarge,
            format!("the file has {bytes} bytes, and {limit}"),
        ));
    }
    // Reading the header separately pays off only for a file that is several times larger.
    if is_image && bytes > 4 * HEADER_BYTES {
        let mut header = Vec::new();
        File::open(path)?
            .take(HEADER_BYTES)
            .read_to_end(&mut header)?;
        // Any other error may only mean that the rest of the file was not read.
        if let Err(error @ BakeError::TooLarge(_)) = decoded_size(&header) {
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, error));
        }
    }
    Ok(())
}
