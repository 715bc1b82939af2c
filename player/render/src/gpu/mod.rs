//! The device, and wgpu's boilerplate, written once.

mod backend;
mod pipelines;
mod readback;
mod textures;

pub use backend::Backend;
pub use pipelines::begin_render;
pub(crate) use pipelines::{Bindable, GraphText, RasterState, RenderPipeline, begin_render_clearing};
pub(crate) use readback::Readbacks;
pub(crate) use textures::{TargetShape, array_layers, mip, slice};

use std::sync::{Arc, OnceLock};

use bytemuck::Pod;
use wgpu::BufferUsages;

use crate::RenderError;
use pipelines::PipelineCache;

const FEATURES: wgpu::Features = wgpu::Features::TEXTURE_COMPRESSION_BC.union(wgpu::Features::INDIRECT_FIRST_INSTANCE);
const TIMESTAMPS: wgpu::Features =
    wgpu::Features::TIMESTAMP_QUERY.union(wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS);
const STORAGE_BUFFERS_PER_STAGE: u32 = 16;
const TEXTURES_PER_STAGE: u32 = 32;

/// What a material with every layer binds under every effect.
const MOST_TEXTURES: u32 = 48;

/// A graphics device. Clones share it, and the pipelines compiled for it.
#[derive(Clone)]
pub struct Gpu {
    adapter: wgpu::Adapter,
    device: wgpu::Device,
    queue: wgpu::Queue,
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
        Self::new(&backend.instance(wgpu::InstanceDescriptor::new_without_display_handle_from_env()), None)
    }

    /// The best adapter of `instance` that can draw to `surface`.
    pub fn new(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self, RenderError> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options));
        let adapter = adapter.map_err(|_| RenderError::NoAdapter("none was found".into()))?;
        let unusable =
            |why: &dyn std::fmt::Display| RenderError::NoAdapter(format!("{}: {why}", adapter.get_info().name));
        if !adapter.features().contains(FEATURES) {
            return Err(unusable(&"it lacks BC textures or indirect first instances"));
        }
        if adapter.limits().max_storage_buffers_per_shader_stage < STORAGE_BUFFERS_PER_STAGE {
            return Err(unusable(&format!("it binds fewer than {STORAGE_BUFFERS_PER_STAGE} storage buffers")));
        }
        let descriptor = wgpu::DeviceDescriptor {
            required_features: FEATURES | (adapter.features() & (TIMESTAMPS | wgpu::Features::FLOAT32_BLENDABLE)),
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).map_err(|cause| unusable(&cause))?;

        // By default wgpu panics. The first fault is kept instead, as later ones only follow from it.
        let fault = Arc::new(OnceLock::new());
        let first = fault.clone();
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| drop(first.set(error.to_string()))));
        let clamped_sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        Ok(Self { adapter, device, queue, pipelines: Arc::default(), clamped_sampler, fault })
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
        self.fault.get().map_or(Ok(()), |fault| Err(RenderError::Device(fault.clone())))
    }

    /// Blocks until all submitted work is done.
    pub fn wait(&self) -> Result<(), RenderError> {
        self.device
            .poll(wgpu::PollType::wait_indefinitely())
            .map_err(|cause| RenderError::Device(cause.to_string()))?;
        self.check()
    }

    /// Whether it binds too few textures for every feature, as GL does.
    pub(crate) fn is_reduced(&self) -> bool {
        self.device.limits().max_sampled_textures_per_shader_stage < TEXTURES_PER_STAGE || self.is_gl()
    }

    /// Whether the effects' textures may leave too little room for those of a material's layers.
    pub(crate) fn is_crowded(&self) -> bool {
        self.device.limits().max_sampled_textures_per_shader_stage < MOST_TEXTURES
    }

    /// GL has one context, which only one thread at a time may use.
    pub(crate) fn is_gl(&self) -> bool {
        self.adapter.get_info().backend == wgpu::Backend::Gl
    }

    /// What this adapter does not draw, though the scene or the settings may ask for it.
    pub fn leaves_out(&self) -> &'static [&'static str] {
        if self.is_reduced() {
            &[
                "the textures of a material's layers",
                "PCSS and moment shadows (it draws PCF)",
                "translucent and contact shadows",
                "reflection probes, and reflections and bounced light on screen",
                "subsurface scattering, and transparency by moments",
                "decals on the forward path",
                "single clouds' shadows and shelter from the weather on the forward path",
                "caustics on surfaces, and the swash's wet sand",
            ]
        } else if self.is_crowded() {
            &["the textures of a material's layers, where probes or other effects need their room"]
        } else {
            &[]
        }
    }

    /// Whether passes can be timed on the GPU.
    pub fn has_timestamps(&self) -> bool {
        self.device.features().contains(TIMESTAMPS)
    }

    /// The largest buffer that a shader can see, in bytes.
    pub(crate) fn storage_limit(&self) -> u64 {
        let limits = self.device.limits();
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size)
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
    pub(crate) fn array<T>(&self, label: &str, count: usize, usage: BufferUsages) -> Result<wgpu::Buffer, RenderError> {
        let (row, limit) = (size_of::<T>() as u64, self.storage_limit());
        if count as u64 > limit / row {
            return Err(RenderError::Limit(format!("the scene needs {count} {label}; this GPU holds {}", limit / row)));
        }
        Ok(self.buffer(label, count.max(1) as u64 * row, usage | BufferUsages::STORAGE))
    }

    /// A storage buffer that holds `rows`.
    pub(crate) fn table<T: Pod>(&self, label: &str, rows: &[T]) -> Result<wgpu::Buffer, RenderError> {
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
    pub(crate) fn write_some<T: Pod>(&self, buffer: &wgpu::Buffer, places: &[u32], row: impl Fn(u32) -> T) {
        for run in places.chunk_by(|a, b| (b - a) as usize * size_of::<T>() <= 4096) {
            self.write(buffer, run[0], &(run[0]..=run[run.len() - 1]).map(&row).collect::<Vec<_>>());
        }
    }

    /// Writes `rows` from row `first` on, before the next submission.
    pub(crate) fn write<T: Pod>(&self, buffer: &wgpu::Buffer, first: u32, rows: &[T]) {
        self.queue.write_buffer(buffer, u64::from(first) * size_of::<T>() as u64, bytemuck::cast_slice(rows));
    }
}
