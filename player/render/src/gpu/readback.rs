//! Reading from the GPU: without waiting during play, and with waiting for screenshots and tests.

use std::sync::{Arc, OnceLock};

use super::Gpu;
use crate::RenderError;

/// A buffer that a submission fills, and the CPU reads once the GPU has got there.
pub(crate) struct Readback {
    pub(crate) buffer: wgpu::Buffer,
    mapped: Arc<OnceLock<bool>>,
}

impl Readback {
    pub(crate) fn new(gpu: &Gpu, bytes: u64) -> Self {
        let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
        let descriptor =
            wgpu::BufferDescriptor { label: Some("readback"), size: bytes, usage, mapped_at_creation: false };
        Self { buffer: gpu.device.create_buffer(&descriptor), mapped: Arc::default() }
    }

    /// Asks for the buffer as it is once `encoder`'s commands have run.
    pub(crate) fn request(&self, encoder: &wgpu::CommandEncoder) {
        let mapped = self.mapped.clone();
        encoder.map_buffer_on_submit(&self.buffer, wgpu::MapMode::Read, .., move |result| {
            mapped.get_or_init(|| result.is_ok());
        });
    }

    /// Waits for a request that has been submitted.
    pub(crate) fn wait(&self, gpu: &Gpu) -> Result<(), RenderError> {
        gpu.wait()?;
        // Another thread that polls the device may have taken the callback, and not yet run it.
        self.mapped.wait();
        Ok(())
    }

    /// The content, if it has arrived. The buffer can then be requested again.
    pub(crate) fn take<T: bytemuck::Pod>(&mut self) -> Option<Vec<T>> {
        self.mapped.get().filter(|&&mapped| mapped)?;
        let content = bytemuck::pod_collect_to_vec(&self.buffer.get_mapped_range(..).ok()?);
        self.buffer.unmap();
        self.mapped = Arc::default();
        Some(content)
    }
}

impl Gpu {
    fn read<T: bytemuck::Pod>(
        &self,
        bytes: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Vec<T>, RenderError> {
        let mut readback = Readback::new(self, bytes);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        copy(&mut encoder, &readback.buffer);
        readback.request(&encoder);
        self.queue.submit([encoder.finish()]);
        readback.wait(self)?;
        readback.take().ok_or_else(|| RenderError::Device("a buffer could not be read back".into()))
    }

    /// A buffer's content. This waits for the GPU.
    pub(crate) fn read_buffer<T: bytemuck::Pod>(&self, buffer: &wgpu::Buffer) -> Result<Vec<T>, RenderError> {
        self.read(buffer.size(), |encoder, into| encoder.copy_buffer_to_buffer(buffer, 0, into, 0, None))
    }

    /// An uncompressed texture's texels, row after row; `T` is one texel. This waits for the GPU.
    pub fn read_texture<T: bytemuck::Pod>(&self, texture: &wgpu::Texture) -> Result<Vec<T>, RenderError> {
        let texel = size_of::<T>() as u32;
        let stride = (texture.width() * texel).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let padded: Vec<T> = self.read(u64::from(stride) * u64::from(texture.height()), |encoder, buffer| {
            let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride), rows_per_image: None };
            encoder.copy_texture_to_buffer(
                texture.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer, layout },
                texture.size(),
            );
        })?;
        Ok(padded.chunks((stride / texel) as usize).flat_map(|row| &row[..texture.width() as usize]).copied().collect())
    }
}
