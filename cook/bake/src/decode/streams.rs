//! Reads compressed streams, up to a limit on their size.

use std::io::Read;

use super::error::image_error;
use crate::BakeError;

/// Reads at most `max_bytes` from a stream.
pub(super) fn read_up_to(stream: impl Read, max_bytes: u64) -> Result<Vec<u8>, BakeError> {
    let mut data = Vec::new();
    stream
        .take(max_bytes)
        .read_to_end(&mut data)
        .map_err(image_error)?;
    Ok(data)
}

pub(super) fn unzstd(data: &[u8], max_bytes: u64) -> Result<Vec<u8>, BakeError> {
    read_up_to(
        ruzstd::StreamingDecoder::new(data).map_err(image_error)?,
        max_bytes,
    )
}
