//! Finds the JSON and the binary chunk in a `.gltf` or `.glb` file.

use super::schema::Document;
use crate::error::{ImportError, Result, bail, ensure};

const HEADER_BYTES: usize = 12;

/// A chunk starts with its length and its four-letter type.
const CHUNK_HEADER_BYTES: usize = 8;

/// The parsed JSON, and a GLB's binary chunk.
pub(super) fn parse(bytes: &[u8]) -> Result<(Document, Option<&[u8]>)> {
    let (json, binary) = if bytes.starts_with(b"glTF") {
        split_glb_chunks(bytes)?
    } else {
        (bytes, None)
    };
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    // Some exporters pad the chunk with zeros instead of spaces.
    let last_nonzero = json.iter().rposition(|&byte| byte != 0);
    let json = &json[..last_nonzero.map_or(0, |last| last + 1)];
    let document: Document = serde_json::from_slice(json).map_err(|error| {
        let cause = if error.is_eof() {
            "the file is cut off"
        } else {
            "the JSON is not valid glTF 2"
        };
        ImportError::new(error).context(cause)
    })?;
    let version = &document.asset.version;
    ensure!(
        version.split('.').next() == Some("2"),
        "glTF version {version:?} is not supported, only 2"
    );
    Ok((document, binary))
}

/// Returns a GLB's first JSON chunk and its first binary chunk.
fn split_glb_chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    // The header is three 32-bit words: the magic number, the version and the file's length.
    let (Some(version), Some(length)) = (read_u32(bytes, 4), read_u32(bytes, 8)) else {
        bail!("the file is cut off in its header");
    };
    ensure!(
        version == 2,
        "GLB version {version} is not supported, only 2"
    );
    ensure!(
        length <= bytes.len(),
        "the file is cut off: it has {} of {length} bytes",
        bytes.len()
    );

    let mut rest = bytes.get(HEADER_BYTES..length).unwrap_or_default();
    let mut json = None;
    let mut binary = None;
    while let Some((header, body)) = rest.split_at_checked(CHUNK_HEADER_BYTES) {
        let size = read_u32(header, 0).unwrap_or_default();
        let Some((chunk, after)) = body.split_at_checked(size) else {
            bail!(
                "a chunk claims {size} bytes, but only {} follow",
                body.len()
            );
        };
        match &header[4..] {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        rest = after;
    }
    Ok((
        json.ok_or_else(|| ImportError::new("the GLB has no JSON chunk"))?,
        binary,
    ))
}

fn read_u32(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?) as usize)
}
