//! Opens the GPU device and keeps its first error.

use std::sync::{Arc, OnceLock};

use super::backend::Backend;
use super::capabilities::{Capabilities, REQUIRED_FEATURES, TIMESTAMP_FEATURES, Tier};
use super::pipeline_cache::PipelineCache;
use crate::error::RenderError;

/// A graphics device. Clones share it, and the pipelines compiled for it.
#[derive(Clone)]
pub struct Gpu {
    adapter: wgpu::Adapter,
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    tier: Tier,
    pub(super) pipelines: Arc<PipelineCache>,
    /// A trilinear sampler that clamps at the edges.
    pub(crate) clamped_sampler: wgpu::Sampler,
    /// The first error that the device has reported.
    fault: Arc<OnceLock<String>>,
}

impl Gpu {
    /// Opens the best adapter, for drawing without a window.
    pub fn headless() -> Result<Self, RenderError> {
        Self::headless_on(Backend::Auto)
    }

    /// Opens the best adapter of one graphics API, for drawing without a window.
    pub fn headless_on(backend: Backend) -> Result<Self, RenderError> {
        Self::new(
            &backend.instance(wgpu::InstanceDescriptor::new_without_display_handle_from_env()),
            None,
        )
    }

    /// Opens the best adapter of `instance` that can draw to `surface`.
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
        let descriptor = Self::device_descriptor(&adapter)?;
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).map_err(|cause| {
                RenderError::NoAdapter(format!("{}: {cause}", adapter.get_info().name))
            })?;

        // By default wgpu panics. The first fault is kept instead, as later ones only follow from
        // it.
        let fault = Arc::new(OnceLock::new());
        let first_fault = fault.clone();
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            first_fault.get_or_init(|| error.to_string());
        }));
        Ok(Self {
            fault,
            ..Self::from_device(adapter, device, queue)?
        })
    }

    /// Draws with the caller's own device, which has at least the features and the limits of
    /// [`Self::device_descriptor`]. Its errors go to the caller's handler, and not to
    /// [`Self::check`].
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
        match self.fault.get() {
            Some(fault) => Err(RenderError::Device(fault.clone())),
            None => Ok(()),
        }
    }

    /// Blocks until all submitted work is done.
    pub fn wait(&self) -> Result<(), RenderError> {
        self.device
            .poll(wgpu::PollType::wait_indefinitely())
            .map_err(|cause| RenderError::Device(cause.to_string()))?;
        self.check()
    }

    /// Describes the device that [`Self::from_device`] needs. A caller may add more features.
    pub fn device_descriptor(
        adapter: &wgpu::Adapter,
    ) -> Result<wgpu::DeviceDescriptor<'static>, RenderError> {
        Capabilities::of(adapter).check()?;
        let optional_features = TIMESTAMP_FEATURES
            | wgpu::Features::FLOAT32_BLENDABLE
            | wgpu::Features::TEXTURE_COMPRESSION_BC
            | wgpu::Features::TEXTURE_COMPRESSION_ASTC
            | wgpu::Features::TEXTURE_COMPRESSION_ASTC_HDR;
        Ok(wgpu::DeviceDescriptor {
            required_features: REQUIRED_FEATURES | (adapter.features() & optional_features),
            required_limits: adapter.limits(),
            ..Default::default()
        })
    }

    /// Whether this is a "downlevel" adapter: one that uses OpenGL, or has too few texture slots to
    /// draw every feature. Such an adapter omits the features that [`Self::leaves_out`] lists.
    pub(crate) fn is_downlevel(&self) -> bool {
        self.tier.is_downlevel()
    }

    /// Whether the effects' textures may leave too few slots for a material's layers.
    pub(crate) fn is_short_of_texture_slots(&self) -> bool {
        self.tier.is_short_of_texture_slots()
    }

    /// Whether the API is OpenGL, whose single context can be used by only one thread at a time.
    pub(crate) fn is_gl(&self) -> bool {
        self.tier.is_gl
    }

    /// Describes what this adapter does not draw, even if the scene or the settings ask for it.
    pub fn leaves_out(&self) -> &'static [&'static str] {
        self.tier.leaves_out()
    }

    /// Whether passes can be timed on the GPU.
    pub fn has_timestamps(&self) -> bool {
        self.device.features().contains(TIMESTAMP_FEATURES)
    }
}
