//! Hashes an output while it is written.

use std::io::{self, Write};

use cookhouse_formats::ContentHash;

/// Counts and hashes the bytes that pass through it.
pub(crate) struct HashingWriter<W> {
    out: W,
    hasher: blake3::Hasher,
}

impl<W: Write> HashingWriter<W> {
    pub(crate) fn new(out: W) -> Self {
        Self {
            out,
            hasher: blake3::Hasher::new(),
        }
    }

    /// The number of bytes written so far.
    pub(crate) fn bytes(&self) -> u64 {
        self.hasher.count()
    }

    /// The hash of the bytes written so far.
    pub(crate) fn hash(&self) -> ContentHash {
        ContentHash(self.hasher.finalize().into())
    }
}

impl<W: Write> Write for HashingWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.out.write(bytes)?;
        self.hasher.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
