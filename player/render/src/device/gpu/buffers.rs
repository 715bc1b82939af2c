//! Creates and writes buffers. A "row" is one element of a buffer that a shader sees as an array.

use bytemuck::Pod;
use wgpu::BufferUsages;

use super::context::Gpu;
use crate::error::RenderError;

/// Each write has a fixed cost, so rows that are at most this many bytes apart are written as one
/// run.
const MAX_WRITE_GAP_BYTES: usize = 4096;

/// A buffer of at most this many rows is not worth shrinking.
const MIN_SHRUNK_ROWS: usize = 256;

/// Converts a setting in MiB to bytes.
pub(crate) fn mebibytes(setting: f32) -> u64 {
    (f64::from(setting) * 1_048_576.0) as u64
}

impl Gpu {
    /// Returns the size in bytes of the largest buffer that a shader can bind.
    pub(crate) fn storage_limit(&self) -> u64 {
        let limits = self.device.limits();
        limits
            .max_storage_buffer_binding_size
            .min(limits.max_buffer_size)
    }

    /// Creates a zeroed buffer that the CPU can write and read back.
    pub(crate) fn buffer(&self, label: &str, bytes: u64, usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size: bytes,
            usage: usage | BufferUsages::COPY_DST | BufferUsages::COPY_SRC,
            mapped_at_creation: false,
        })
    }

    /// Creates a zeroed storage buffer for `count` rows. The label names the rows in the error.
    pub(crate) fn array<T>(&self, label: &str, count: usize) -> Result<wgpu::Buffer, RenderError> {
        self.array_with_usage::<T>(label, count, BufferUsages::empty())
    }

    /// Like [`Self::array`], for a buffer that has a further use, such as indirect draws.
    pub(crate) fn array_with_usage<T>(
        &self,
        label: &str,
        count: usize,
        usage: BufferUsages,
    ) -> Result<wgpu::Buffer, RenderError> {
        let row_bytes = size_of::<T>() as u64;
        let max_rows = self.storage_limit() / row_bytes;
        if count as u64 > max_rows {
            let message = format!("the scene needs {count} {label}; this GPU holds {max_rows}");
            return Err(RenderError::Limit(message));
        }
        // An empty buffer cannot be bound.
        let bytes = count.max(1) as u64 * row_bytes;
        Ok(self.buffer(label, bytes, usage | BufferUsages::STORAGE))
    }

    /// Replaces a storage buffer if it is too small for `count` rows, or over four times too large.
    /// Returns whether it has, in which case the new one is zeroed and has room to grow.
    pub(crate) fn fit<T>(
        &self,
        buffer: &mut wgpu::Buffer,
        label: &str,
        count: usize,
    ) -> Result<bool, RenderError> {
        let capacity = buffer.size() as usize / size_of::<T>();
        if (count..=MIN_SHRUNK_ROWS.max(4 * count)).contains(&capacity) {
            return Ok(false);
        }
        *buffer = self
            .array::<T>(label, count + count / 4)
            .or_else(|_| self.array::<T>(label, count))?;
        Ok(true)
    }

    /// Writes `rows` at the start of a storage buffer, after making it [fit](Self::fit) them.
    pub(crate) fn refill<T: Pod>(
        &self,
        buffer: &mut wgpu::Buffer,
        label: &str,
        rows: &[T],
    ) -> Result<(), RenderError> {
        self.fit::<T>(buffer, label, rows.len())?;
        self.write(buffer, 0, rows);
        Ok(())
    }

    /// Creates a storage buffer that holds `rows`.
    pub(crate) fn table<T: Pod>(
        &self,
        label: &str,
        rows: &[T],
    ) -> Result<wgpu::Buffer, RenderError> {
        let buffer = self.array::<T>(label, rows.len())?;
        self.write(&buffer, 0, rows);
        Ok(buffer)
    }

    /// Creates a uniform buffer that holds `value`.
    pub(crate) fn uniform<T: Pod>(&self, label: &str, value: &T) -> wgpu::Buffer {
        let buffer = self.buffer(label, size_of::<T>() as u64, BufferUsages::UNIFORM);
        self.write(&buffer, 0, std::slice::from_ref(value));
        buffer
    }

    /// Writes the rows at `sorted_indices`. The rows in short gaps between them are written too.
    pub(crate) fn write_rows<T: Pod>(
        &self,
        buffer: &wgpu::Buffer,
        sorted_indices: &[u32],
        row_at: impl Fn(u32) -> T,
    ) {
        let are_close = |a: &u32, b: &u32| (b - a) as usize * size_of::<T>() <= MAX_WRITE_GAP_BYTES;
        for run in sorted_indices.chunk_by(are_close) {
            let first = run[0];
            let last = run[run.len() - 1];
            let rows: Vec<T> = (first..=last).map(&row_at).collect();
            self.write(buffer, first, &rows);
        }
    }

    /// Writes consecutive rows. The write takes effect before the next submission.
    pub(crate) fn write<T: Pod>(&self, buffer: &wgpu::Buffer, first_row: u32, rows: &[T]) {
        let offset = u64::from(first_row) * size_of::<T>() as u64;
        self.queue
            .write_buffer(buffer, offset, bytemuck::cast_slice(rows));
    }
}
