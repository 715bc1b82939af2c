//! Writes a patch file, and merges adjacent copies.

use std::io::{self, Write};
use std::ops::Range;

use super::delta::COMPRESSION_LEVEL;
use super::format::{Header, Instruction, WINDOW_LOG};
use crate::hashing_writer::HashingWriter;

pub(super) struct PatchWriter<W: Write> {
    instructions: zstd::Encoder<'static, HashingWriter<W>>,
    /// The latest instruction if it is a copy. It is held back in case the next one continues it.
    pending_copy: Option<Range<u64>>,
}

impl<W: Write> PatchWriter<W> {
    pub(super) fn new(out: W, header: &Header) -> io::Result<Self> {
        let mut out = HashingWriter::new(out);
        out.write_all(bytemuck::bytes_of(header))?;
        let mut instructions = zstd::Encoder::new(out, COMPRESSION_LEVEL)?;
        instructions.window_log(WINDOW_LOG)?;
        Ok(Self {
            instructions,
            pending_copy: None,
        })
    }

    /// The offset in the old file from which a further copy would cost nothing.
    pub(super) fn end_of_copy(&self) -> Option<u64> {
        self.pending_copy.as_ref().map(|range| range.end)
    }

    pub(super) fn push(&mut self, instruction: Instruction) -> io::Result<()> {
        if let Instruction::Copy(range) = &instruction
            && let Some(pending) = &mut self.pending_copy
            && pending.end == range.start
        {
            pending.end = range.end;
            return Ok(());
        }
        self.write_pending_copy()?;
        match instruction {
            Instruction::Copy(range) => self.pending_copy = Some(range),
            other => other.write(&mut self.instructions)?,
        }
        Ok(())
    }

    fn write_pending_copy(&mut self) -> io::Result<()> {
        match self.pending_copy.take() {
            Some(range) => Instruction::Copy(range).write(&mut self.instructions),
            None => Ok(()),
        }
    }

    /// Ends the file, and returns its size.
    pub(super) fn finish(mut self) -> io::Result<u64> {
        self.write_pending_copy()?;
        let mut out = self.instructions.finish()?;
        let hash = out.hash();
        out.write_all(&hash.0)?;
        Ok(out.bytes())
    }
}
