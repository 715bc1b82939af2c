//! The mark: a short text in a file's header that identifies the file as an earlier output.
//!
//! Editors preserve such text, so the mark ends in a checksum of the file, which any edit
//! invalidates.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::ops::Range;
use std::path::Path;

/// The text that exports and screenshots put in their format's software field, if it has one. It
/// ends in [`BLANK_CHECKSUM`].
pub const OUTPUT_MARK: &str = "Cookhouse output sum=000000000000";

/// [`write`](crate::write()) puts the file's checksum in place of these zeros.
pub const BLANK_CHECKSUM: &str = " sum=000000000000";

/// The parts of the mark and of the checksum that stay the same once the checksum is filled in.
pub(crate) const OUTPUT_MARK_PREFIX: &str = "Cookhouse output sum=";
const CHECKSUM_LABEL: &str = " sum=";

const CHECKSUM_DIGITS: usize = BLANK_CHECKSUM.len() - CHECKSUM_LABEL.len();
/// The extensions of source assets. An output that has one of them also has a mark, which tells it
/// apart from a source.
const ASSET_EXTENSIONS: [&str; 30] = [
    "bin", "bmp", "cube", "dds", "exr", "fbx", "flac", "glb", "gltf", "hdr", "ies", "jpeg", "jpg",
    "ktx2", "mtl", "obj", "ogg", "otf", "ply", "png", "rhai", "stl", "tga", "tif", "tiff", "ttf",
    "usd", "usda", "usdc", "usdz",
];

pub(crate) fn has_extension(file: &Path, extensions: &[&str]) -> bool {
    let extension = file.extension().unwrap_or_default();
    extensions
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}

pub(crate) fn has_asset_extension(file: &Path) -> bool {
    has_extension(file, &ASSET_EXTENSIONS)
}

/// A mark lies within this many bytes of the file's start.
const HEADER_BYTES: u64 = 1024;

/// The signature and the `IHDR` chunk, which comes first in every PNG file.
const PNG_HEAD_BYTES: usize = 33;

const PNG_SIGNATURE: &[u8] = b"\x89PNG";

/// The size of a PNG chunk's length, which comes before it, and of its CRC, which comes after.
const PNG_FIELD_BYTES: usize = 4;

fn read_header(file: &File) -> io::Result<Vec<u8>> {
    let mut header = Vec::new();
    file.take(HEADER_BYTES).read_to_end(&mut header)?;
    Ok(header)
}

fn find(header: &[u8], text: &str) -> Option<usize> {
    header
        .windows(text.len())
        .position(|window| window == text.as_bytes())
}

/// The range of the checksum's digits within a header.
fn checksum_range(header: &[u8]) -> Option<Range<usize>> {
    let start = find(header, CHECKSUM_LABEL)? + CHECKSUM_LABEL.len();
    let end = start + CHECKSUM_DIGITS;
    (end <= header.len()).then_some(start..end)
}

/// Writes a checksum into a header. For a PNG, also updates the CRC of the chunk that
/// [`marked_png`] added.
fn set_checksum(header: &mut [u8], range: &Range<usize>, digits: &[u8]) {
    header[range.clone()].copy_from_slice(digits);
    if !header.starts_with(PNG_SIGNATURE) {
        return;
    }
    let chunk = header.get(PNG_HEAD_BYTES + PNG_FIELD_BYTES..range.end);
    let crc = crc32fast::hash(chunk.unwrap_or_default());
    if let Some(field) = header.get_mut(range.end..range.end + PNG_FIELD_BYTES) {
        field.copy_from_slice(&crc.to_be_bytes());
    }
}

/// Returns the header with its checksum filled in. The checksum is computed over the whole file
/// with the digits set to zero. `rest` is positioned just after the header.
fn with_checksum(header: &[u8], range: &Range<usize>, rest: &File) -> io::Result<Vec<u8>> {
    let mut header = header.to_vec();
    set_checksum(&mut header, range, &[b'0'; CHECKSUM_DIGITS]);
    let hash = blake3::Hasher::new()
        .update(&header)
        .update_reader(rest)?
        .finalize();
    set_checksum(
        &mut header,
        range,
        &hash.to_hex().as_bytes()[..CHECKSUM_DIGITS],
    );
    Ok(header)
}

/// Fills in the blank checksum of a finished file, if it has one.
pub(crate) fn fill_checksum(mut file: &File) -> io::Result<()> {
    file.rewind()?;
    let header = read_header(file)?;
    if find(&header, BLANK_CHECKSUM).is_some()
        && let Some(range) = checksum_range(&header)
    {
        let header = with_checksum(&header, &range, file)?;
        file.rewind()?;
        file.write_all(&header)?;
    }
    Ok(())
}

/// Whether the file's header contains `mark`, and its checksum is still right if it has one.
pub(crate) fn has_intact_mark(path: &Path, mark: &str) -> bool {
    let check = || -> io::Result<bool> {
        let file = File::open(path)?;
        let header = read_header(&file)?;
        if find(&header, mark).is_none() {
            return Ok(false);
        }
        match checksum_range(&header) {
            Some(range) => Ok(with_checksum(&header, &range, &file)? == header),
            None => Ok(true),
        }
    };
    check().unwrap_or(false)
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
