//! Reads data back from the GPU. Real-time frames never wait for a readback, but screenshots and
//! tests do.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use super::context::Gpu;
use crate::error::RenderError;

/// A buffer that a submission fills, and that the CPU reads once the GPU has finished that
/// submission.
struct Readback {
    buffer: wgpu::Buffer,
    /// Stores whether mapping succeeded. It is empty until mapping has finished.
    mapped: Arc<OnceLock<bool>>,
}

impl Readback {
    fn new(gpu: &Gpu, bytes: u64) -> Self {
        let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
        let descriptor = wgpu::BufferDescriptor {
            label: Some("readback"),
            size: bytes,
            usage,
            mapped_at_creation: false,
        };
        Self {
            buffer: gpu.device.create_buffer(&descriptor),
            mapped: Arc::default(),
        }
    }

    /// Asks for the buffer as it is once `encoder`'s commands have run.
    fn request(&self, encoder: &wgpu::CommandEncoder) {
        let mapped = self.mapped.clone();
        encoder.map_buffer_on_submit(&self.buffer, wgpu::MapMode::Read, .., move |result| {
            mapped.get_or_init(|| result.is_ok());
        });
    }

    /// Waits for a request that has been submitted.
    fn wait(&self, gpu: &Gpu) -> Result<(), RenderError> {
        gpu.wait()?;
        // Another thread that polls the device may have taken the callback, and not yet run it.
        self.mapped.wait();
        Ok(())
    }

    /// Returns the content if it has arrived. The buffer can then be requested again.
    fn try_receive<T: bytemuck::Pod>(&mut self) -> Option<Vec<T>> {
        if self.mapped.get() != Some(&true) {
            return None;
        }
        let content = bytemuck::pod_collect_to_vec(&self.buffer.get_mapped_range(..).ok()?);
        self.buffer.unmap();
        self.mapped = Arc::default();
        Some(content)
    }
}

/// The number of readbacks that may be pending at once. Any further readback is skipped.
const MAX_FRAMES_IN_FLIGHT: usize = 3;

/// A ring of readback buffers. Each copy carries a tag that describes the frame that sent it.
pub(crate) struct ReadbackQueue<Tag> {
    in_flight: VecDeque<(Readback, Tag)>,
    free: Vec<Readback>,
}

impl<Tag> ReadbackQueue<Tag> {
    pub(crate) fn new(gpu: &Gpu, bytes: u64) -> Self {
        Self {
            in_flight: VecDeque::new(),
            free: (0..MAX_FRAMES_IN_FLIGHT)
                .map(|_| Readback::new(gpu, bytes))
                .collect(),
        }
    }

    /// Records a copy of `sources`, concatenated. It does nothing if no buffer is free.
    pub(crate) fn send(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        sources: &[&wgpu::Buffer],
        tag: Tag,
    ) {
        let Some(readback) = self.free.pop() else {
            return;
        };
        let mut offset = 0;
        for source in sources {
            encoder.copy_buffer_to_buffer(source, 0, &readback.buffer, offset, None);
            offset += source.size();
        }
        readback.request(encoder);
        self.in_flight.push_back((readback, tag));
    }

    /// Waits for every copy that has been sent.
    pub(crate) fn wait(&self, gpu: &Gpu) -> Result<(), RenderError> {
        for (readback, _) in &self.in_flight {
            readback.wait(gpu)?;
        }
        Ok(())
    }

    /// Receives every copy that has arrived, and returns the newest.
    pub(crate) fn receive_newest<T: bytemuck::Pod>(&mut self) -> Option<(Vec<T>, Tag)> {
        std::iter::from_fn(|| self.try_receive()).last()
    }

    /// Returns the oldest copy and its tag, if it has arrived.
    pub(crate) fn try_receive<T: bytemuck::Pod>(&mut self) -> Option<(Vec<T>, Tag)> {
        let (oldest, _) = self.in_flight.front_mut()?;
        let content = oldest.try_receive()?;
        let (readback, tag) = self.in_flight.pop_front()?;
        self.free.push(readback);
        Some((content, tag))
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
        readback
            .try_receive()
            .ok_or_else(|| RenderError::Device("a buffer could not be read back".into()))
    }

    /// Reads a whole buffer. This waits for the GPU.
    pub(crate) fn read_buffer<T: bytemuck::Pod>(
        &self,
        buffer: &wgpu::Buffer,
    ) -> Result<Vec<T>, RenderError> {
        self.read(buffer.size(), |encoder, destination| {
            encoder.copy_buffer_to_buffer(buffer, 0, destination, 0, None)
        })
    }

    /// Reads an uncompressed texture, row after row. `T` is one texel. This waits for the GPU.
    pub fn read_texture<T: bytemuck::Pod>(
        &self,
        texture: &wgpu::Texture,
    ) -> Result<Vec<T>, RenderError> {
        let texel_bytes = size_of::<T>() as u32;
        let stride =
            (texture.width() * texel_bytes).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let padded: Vec<T> = self.read(
            u64::from(stride) * u64::from(texture.height()),
            |encoder, buffer| {
                let layout = wgpu::TexelCopyBufferLayout {
                    offset: 0,
                    bytes_per_row: Some(stride),
                    rows_per_image: None,
                };
                encoder.copy_texture_to_buffer(
                    texture.as_image_copy(),
                    wgpu::TexelCopyBufferInfo { buffer, layout },
                    texture.size(),
                );
            },
        )?;
        Ok(padded
            .chunks((stride / texel_bytes) as usize)
            .flat_map(|row| &row[..texture.width() as usize])
            .copied()
            .collect())
    }
}
