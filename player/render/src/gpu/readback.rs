//! Reading from the GPU: without waiting during play, and with waiting for screenshots and tests.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use super::Gpu;
use crate::RenderError;

/// A buffer that a submission fills, and the CPU reads once the GPU has got there.
struct Readback {
    buffer: wgpu::Buffer,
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

    /// The content, if it has arrived. The buffer can then be requested again.
    fn take<T: bytemuck::Pod>(&mut self) -> Option<Vec<T>> {
        self.mapped.get().filter(|&&mapped| mapped)?;
        let content = bytemuck::pod_collect_to_vec(&self.buffer.get_mapped_range(..).ok()?);
        self.buffer.unmap();
        self.mapped = Arc::default();
        Some(content)
    }
}

/// Frames that may be on their way back at once. A frame beyond that reports nothing.
const IN_FLIGHT: usize = 3;

/// Readbacks that frames use in turn, each with a note of the frame's.
pub(crate) struct ReadbackQueue<N> {
    sent: VecDeque<(Readback, N)>,
    spare: Vec<Readback>,
}

impl<N> ReadbackQueue<N> {
    pub(crate) fn new(gpu: &Gpu, bytes: u64) -> Self {
        Self {
            sent: VecDeque::new(),
            spare: (0..IN_FLIGHT).map(|_| Readback::new(gpu, bytes)).collect(),
        }
    }

    /// Records a copy of `sources`, end to end.
    pub(crate) fn send(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        sources: &[&wgpu::Buffer],
        note: N,
    ) {
        let Some(readback) = self.spare.pop() else {
            return;
        };
        let mut offset = 0;
        for source in sources {
            encoder.copy_buffer_to_buffer(source, 0, &readback.buffer, offset, None);
            offset += source.size();
        }
        readback.request(encoder);
        self.sent.push_back((readback, note));
    }

    /// Waits for all that has been sent.
    pub(crate) fn wait(&self, gpu: &Gpu) -> Result<(), RenderError> {
        self.sent
            .iter()
            .try_for_each(|(readback, _)| readback.wait(gpu))
    }

    /// The oldest copy, if it has arrived.
    pub(crate) fn take<T: bytemuck::Pod>(&mut self) -> Option<(Vec<T>, N)> {
        let content = self.sent.front_mut()?.0.take()?;
        let (readback, note) = self.sent.pop_front()?;
        self.spare.push(readback);
        Some((content, note))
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
            .take()
            .ok_or_else(|| RenderError::Device("a buffer could not be read back".into()))
    }

    /// A buffer's content. This waits for the GPU.
    pub(crate) fn read_buffer<T: bytemuck::Pod>(
        &self,
        buffer: &wgpu::Buffer,
    ) -> Result<Vec<T>, RenderError> {
        self.read(buffer.size(), |encoder, into| {
            encoder.copy_buffer_to_buffer(buffer, 0, into, 0, None)
        })
    }

    /// An uncompressed texture's texels, row after row; `T` is one texel. This waits for the GPU.
    pub fn read_texture<T: bytemuck::Pod>(
        &self,
        texture: &wgpu::Texture,
    ) -> Result<Vec<T>, RenderError> {
        let texel = size_of::<T>() as u32;
        let stride = (texture.width() * texel).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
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
            .chunks((stride / texel) as usize)
            .flat_map(|row| &row[..texture.width() as usize])
            .copied()
            .collect())
    }
}
