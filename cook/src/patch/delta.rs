//! Compresses bytes against an earlier version of them, as `zstd --patch-from` does.

use std::io;

use zstd::zstd_safe::{self, CCtx, CParameter, DCtx};

/// Higher levels are many times slower, and gain little on cooked data.
pub(super) const COMPRESSION_LEVEL: i32 = 9;

/// The smallest window that zstd accepts.
const MIN_WINDOW_LOG: u32 = 10;

fn zstd_error(code: zstd_safe::ErrorCode) -> io::Error {
    io::Error::other(zstd_safe::get_error_name(code))
}

/// Returns a frame that gives `bytes` to a decoder that has `reference`.
pub(super) fn encode(bytes: &[u8], reference: &[u8]) -> io::Result<Vec<u8>> {
    // The window must reach from the end of the bytes back to the start of the reference.
    let window_log = (reference.len() + bytes.len()).next_power_of_two().ilog2();
    let mut context = CCtx::create();
    for parameter in [
        CParameter::CompressionLevel(COMPRESSION_LEVEL),
        CParameter::WindowLog(window_log.max(MIN_WINDOW_LOG)),
        // The usual match finder indexes only the last few megabytes of the reference.
        CParameter::EnableLongDistanceMatching(true),
    ] {
        context.set_parameter(parameter).map_err(zstd_error)?;
    }
    context.ref_prefix(reference).map_err(zstd_error)?;
    let mut frame = Vec::with_capacity(zstd_safe::compress_bound(bytes.len()));
    context.compress2(&mut frame, bytes).map_err(zstd_error)?;
    Ok(frame)
}

/// Decodes a frame that must give exactly `size` bytes. No more are allocated, whatever it states.
pub(super) fn decode(frame: &[u8], reference: &[u8], size: usize) -> io::Result<Vec<u8>> {
    let mut context = DCtx::create();
    context.ref_prefix(reference).map_err(zstd_error)?;
    let mut bytes = Vec::with_capacity(size);
    context.decompress(&mut bytes, frame).map_err(zstd_error)?;
    if bytes.len() != size {
        return Err(io::Error::other("a delta has the wrong size"));
    }
    Ok(bytes)
}
