//! The device, and wgpu's boilerplate, written once.

mod abilities;
mod backend;
mod pipelines;
mod readback;
mod textures;

pub use abilities::AdapterReport;
pub use backend::Backend;
pub use pipelines::begin_render;
pub(crate) use pipelines::{
    Bindable, GraphText, RasterState, RenderPipeline, begin_render_clearing,
};
pub(crate) use readback::ReadbackQueue;
pub(crate) use textures::{TargetShape, array_layers, mip, slice};

use std::sync::{Arc, OnceLock};

use bytemuck::Pod;
use wgpu::BufferUsages;

use crate::RenderError;
use abilities::{Capabilities, Tier};
use pipelines::PipelineCache;

/// A graphics device. Clones share it, and the pipelines compiled for it.
#[derive(Clone)]
pub struct Gpu {
    adapter: wgpu::Adapter,
    device: wgpu::Device,
    queue: wgpu::Queue,
    tier: Tier,
    pipelines: Arc<PipelineCache>,
    /// Trilinear, and clamped at the edges.
    pub(crate) clamped_sampler: wgpu::Sampler,
    fault: Arc<OnceLock<String>>,
}

impl Gpu {
    /// The best adapter, for drawing without a window.
    pub fn headless() -> Result<Self, RenderError> {
        Self::headless_on(Backend::Auto)
    }

    /// The best adapter of one graphics API, for drawing without a window.
    pub fn headless_on(backend: Backend) -> Result<Self, RenderError> {
        Self::new(
            &backend.instance(wgpu::InstanceDescriptor::new_without_display_handle_from_env()),
            None,
        )
    }

    /// The best adapter of `instance` that can draw to `surface`.
    pub fn new(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface>,
    ) -> Result<Self, RenderError> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env()
                .unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options));
        let adapter = adapter.map_err(|_| RenderError::NoAdapter("none was found".into()))?;
        let unusable = |why: &dyn std::fmt::Display| {
            RenderError::NoAdapter(format!("{}: {why}", adapter.get_info().name))
        };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&Self::device_descriptor(&adapter)?))
                .map_err(|cause| unusable(&cause))?;

        // By default wgpu panics. The first fault is kept instead, as later ones only follow from it.
        let fault = Arc::new(OnceLock::new());
        let first = fault.clone();
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            drop(first.set(error.to_string()))
        }));
        Ok(Self {
            fault,
            ..Self::from_device(adapter, device, queue)?
        })
    }

    /// Draws with the caller's own device, which has at least the features and the limits of
    /// [`Self::device_descriptor`]. Its errors go to the caller's handler, and not to [`Self::check`].
    pub fn from_device(
        adapter: wgpu::Adapter,
        device: wgpu::Device,
        queue: wgpu::Queue,
    ) -> Result<Self, RenderError> {
        let tier = Capabilities::of_device(&adapter, &device).check()?;
        let clamped_sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        Ok(Self {
            adapter,
            device,
            queue,
            tier,
            pipelines: Arc::default(),
            clamped_sampler,
            fault: Arc::default(),
        })
    }

    /// The adapter.
    pub fn adapter(&self) -> &wgpu::Adapter {
        &self.adapter
    }

    /// The device.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// The queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// Fails if the device has ever reported an error.
    pub fn check(&self) -> Result<(), RenderError> {
        self.fault
            .get()
            .map_or(Ok(()), |fault| Err(RenderError::Device(fault.clone())))
    }

    /// Blocks until all submitted work is done.
    pub fn wait(&self) -> Result<(), RenderError> {
        self.device
            .poll(wgpu::PollType::wait_indefinitely())
            .map_err(|cause| RenderError::Device(cause.to_string()))?;
        self.check()
    }

    /// The largest buffer that a shader can see, in bytes.
    pub(crate) fn storage_limit(&self) -> u64 {
        let limits = self.device.limits();
        limits
            .max_storage_buffer_binding_size
            .min(limits.max_buffer_size)
    }

    /// A buffer of zeros that the CPU can write and read.
    pub(crate) fn buffer(&self, label: &str, bytes: u64, usage: BufferUsages) -> wgpu::Buffer {
        let usage = usage | BufferUsages::COPY_DST | BufferUsages::COPY_SRC;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size: bytes,
            usage,
            mapped_at_creation: false,
        })
    }

    /// A storage buffer for `count` rows, and at least one, as an empty buffer cannot be bound.
    pub(crate) fn array<T>(
        &self,
        label: &str,
        count: usize,
        usage: BufferUsages,
    ) -> Result<wgpu::Buffer, RenderError> {
        let row = size_of::<T>() as u64;
        let limit = self.storage_limit();
        if count as u64 > limit / row {
            return Err(RenderError::Limit(format!(
                "the scene needs {count} {label}; this GPU holds {}",
                limit / row
            )));
        }
        Ok(self.buffer(
            label,
            count.max(1) as u64 * row,
            usage | BufferUsages::STORAGE,
        ))
    }

    /// A storage buffer that holds `rows`.
    pub(crate) fn table<T: Pod>(
        &self,
        label: &str,
        rows: &[T],
    ) -> Result<wgpu::Buffer, RenderError> {
        let buffer = self.array::<T>(label, rows.len(), BufferUsages::empty())?;
        self.write(&buffer, 0, rows);
        Ok(buffer)
    }

    pub(crate) fn uniform<T: Pod>(&self, label: &str, value: &T) -> wgpu::Buffer {
        let buffer = self.buffer(label, size_of::<T>() as u64, BufferUsages::UNIFORM);
        self.write(&buffer, 0, std::slice::from_ref(value));
        buffer
    }

    /// Writes the rows at these sorted places. Each write has its price, so short gaps are written too.
    pub(crate) fn write_rows<T: Pod>(
        &self,
        buffer: &wgpu::Buffer,
        places: &[u32],
        row: impl Fn(u32) -> T,
    ) {
        for run in places.chunk_by(|a, b| (b - a) as usize * size_of::<T>() <= 4096) {
            self.write(
                buffer,
                run[0],
                &(run[0]..=run[run.len() - 1]).map(&row).collect::<Vec<_>>(),
            );
        }
    }

    /// Writes `rows` from row `first` on, before the next submission.
    pub(crate) fn write<T: Pod>(&self, buffer: &wgpu::Buffer, first: u32, rows: &[T]) {
        self.queue.write_buffer(
            buffer,
            u64::from(first) * size_of::<T>() as u64,
            bytemuck::cast_slice(rows),
        );
    }
}
