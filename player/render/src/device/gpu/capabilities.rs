//! The requirements on an adapter, and the features that a weaker one does without.

use crate::error::RenderError;

pub(super) const REQUIRED_FEATURES: wgpu::Features = wgpu::Features::INDIRECT_FIRST_INSTANCE;
pub(super) const TIMESTAMP_FEATURES: wgpu::Features =
    wgpu::Features::TIMESTAMP_QUERY.union(wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS);
/// The number of storage buffers that a shader stage must be able to bind.
const STORAGE_BUFFERS_PER_STAGE: u32 = 16;

/// An adapter with fewer texture slots than this is "downlevel". See `Tier::is_downlevel`.
const TEXTURES_PER_STAGE: u32 = 32;

/// The number of textures that a material with every layer binds when every effect is on.
const MAX_TEXTURES_BOUND: u32 = 48;

/// The features and limits of an adapter, or of a device that was opened on it.
pub(super) struct Capabilities {
    pub(super) info: wgpu::AdapterInfo,
    pub(super) features: wgpu::Features,
    limits: wgpu::Limits,
}

impl Capabilities {
    pub(super) fn of(adapter: &wgpu::Adapter) -> Self {
        Self {
            info: adapter.get_info(),
            features: adapter.features(),
            limits: adapter.limits(),
        }
    }

    pub(super) fn of_device(adapter: &wgpu::Adapter, device: &wgpu::Device) -> Self {
        Self {
            features: device.features(),
            limits: device.limits(),
            ..Self::of(adapter)
        }
    }

    /// Returns the requirements that are not met. Nothing can be drawn unless there are none.
    pub(super) fn missing_requirements(&self) -> Vec<&'static str> {
        let mut missing = Vec::new();
        if !self
            .features
            .contains(wgpu::Features::INDIRECT_FIRST_INSTANCE)
        {
            missing.push("indirect first instances");
        }
        if self.limits.max_storage_buffers_per_shader_stage < STORAGE_BUFFERS_PER_STAGE {
            missing.push("16 storage buffers a stage");
        }
        missing
    }

    /// Returns the tier, or an error if a requirement is not met.
    pub(super) fn check(&self) -> Result<Tier, RenderError> {
        let missing = self.missing_requirements();
        if missing.is_empty() {
            return Ok(self.tier());
        }
        let message = format!("{}: it lacks {}", self.info.name, missing.join(", and "));
        Err(RenderError::NoAdapter(message))
    }

    pub(super) fn tier(&self) -> Tier {
        Tier {
            texture_slots: self.limits.max_sampled_textures_per_shader_stage,
            is_gl: self.info.backend == wgpu::Backend::Gl,
        }
    }
}

/// The properties of an adapter that decide which optional features are drawn.
#[derive(Clone, Copy)]
pub(super) struct Tier {
    texture_slots: u32,
    pub(super) is_gl: bool,
}

impl Tier {
    /// Whether this is a "downlevel" adapter: one that uses OpenGL, or has fewer than
    /// `TEXTURES_PER_STAGE` texture slots. Such an adapter omits the features that `leaves_out`
    /// lists.
    pub(super) fn is_downlevel(self) -> bool {
        self.texture_slots < TEXTURES_PER_STAGE || self.is_gl
    }

    /// Whether the effects' textures may leave too few slots for a material's layers.
    pub(super) fn is_short_of_texture_slots(self) -> bool {
        self.texture_slots < MAX_TEXTURES_BOUND
    }

    /// Describes the features that this tier does not draw.
    pub(super) fn leaves_out(self) -> &'static [&'static str] {
        if self.is_downlevel() {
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
        } else if self.is_short_of_texture_slots() {
            &["the textures of a material's layers, where probes or other effects need their room"]
        } else {
            &[]
        }
    }
}
