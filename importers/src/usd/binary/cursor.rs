//! Reads little-endian numbers from a position in the file, and never past its end.

use crate::error::{Result, bail};

const CUT_OFF: &str = "the file is cut off, or has a wrong offset or count";

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    file: &'a [u8],
    offset: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(file: &'a [u8], offset: u64) -> Self {
        Self {
            file,
            offset: usize::try_from(offset).unwrap_or(usize::MAX),
        }
    }

    /// Takes the bytes of `count` items that have `item_bytes` each.
    pub(super) fn take(&mut self, count: usize, item_bytes: usize) -> Result<&'a [u8]> {
        let end = self.offset.saturating_add(count.saturating_mul(item_bytes));
        let Some(bytes) = self.file.get(self.offset..end) else {
            bail!("{CUT_OFF}");
        };
        self.offset = end;
        Ok(bytes)
    }

    pub(super) fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        bytes.copy_from_slice(self.take(1, N)?);
        Ok(bytes)
    }

    pub(super) fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub(super) fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub(super) fn u64(&mut self) -> Result<u64> {
        self.array().map(u64::from_le_bytes)
    }

    pub(super) fn f64(&mut self) -> Result<f64> {
        self.array().map(f64::from_le_bytes)
    }

    /// Reads a 64-bit count or size. It is not checked against anything.
    pub(super) fn count(&mut self) -> Result<usize> {
        Ok(usize::try_from(self.u64()?).unwrap_or(usize::MAX))
    }

    /// Reads a distance and moves on by it, past data that is stored in between.
    pub(super) fn jump(&mut self) -> Result<()> {
        let start = self.offset;
        self.offset = start.saturating_add(self.count()?);
        Ok(())
    }
}
