//! The simple transforms: none at all, and one that gives each of a block's first bytes a stream.

use super::streams::Reader;

/// The number of a block's bytes that get a stream each. The others share the last stream.
const PLANES: usize = 4;

pub(super) fn copy(streams: &mut [Reader], out: &mut [u8]) -> Option<()> {
    out.copy_from_slice(streams.first_mut()?.0.split_off(..out.len())?);
    Some(())
}

pub(super) fn split<const BYTES: usize>(bytes: &[u8]) -> Vec<Vec<u8>> {
    let mut streams = vec![Vec::new(); PLANES + 1];
    for block in bytes.as_chunks::<BYTES>().0 {
        for (stream, &byte) in streams.iter_mut().zip(&block[..PLANES]) {
            stream.push(byte);
        }
        streams[PLANES].extend(&block[PLANES..]);
    }
    streams
}

pub(super) fn merge<const BYTES: usize>(streams: &mut [Reader], out: &mut [u8]) -> Option<()> {
    let (rest, planes) = streams
        .first_chunk_mut::<{ PLANES + 1 }>()?
        .split_last_mut()?;
    for block in out.as_chunks_mut::<BYTES>().0 {
        for (byte, plane) in block.iter_mut().zip(&mut *planes) {
            *byte = plane.byte()?;
        }
        block[PLANES..].copy_from_slice(rest.0.split_off(..BYTES - PLANES)?);
    }
    Some(())
}
