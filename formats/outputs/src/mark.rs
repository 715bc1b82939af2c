//! A few words in a file's header, by which a later run knows the file as an earlier output.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// What exports and screenshots give as the software that wrote them, where their format has a place for that.
pub const OUTPUT_MARK: &str = "Cookhouse output";

/// A mark lies within this many bytes of the file's start.
const HEADER_BYTES: u64 = 1024;

/// The signature and the `IHDR` chunk, which comes first in every PNG file.
const PNG_HEAD_BYTES: usize = 33;

/// Whether the file's header has these words.
pub(crate) fn has_mark(path: &Path, mark: &str) -> bool {
    let mut header = Vec::new();
    let read = File::open(path).and_then(|file| file.take(HEADER_BYTES).read_to_end(&mut header));
    read.is_ok()
        && header
            .windows(mark.len())
            .any(|window| window == mark.as_bytes())
}

/// A PNG file with `mark` as its `Software` text.
///
/// # Panics
/// If `png` is shorter than a PNG file's header.
pub fn marked_png(png: &[u8], mark: &str) -> Vec<u8> {
    let (head, rest) = png.split_at(PNG_HEAD_BYTES);
    let text = format!("Software\0{mark}");
    let length = (text.len() as u32).to_be_bytes();
    let chunk = [b"tEXt", text.as_bytes()].concat();
    let checksum = crc32fast::hash(&chunk).to_be_bytes();
    [head, &length, &chunk, &checksum, rest].concat()
}
