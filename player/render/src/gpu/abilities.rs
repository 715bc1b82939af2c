//! What an adapter or a device must have, and what is left out on one that has less.

use std::fmt;

use super::Gpu;
use crate::RenderError;

const FEATURES: wgpu::Features =
    wgpu::Features::TEXTURE_COMPRESSION_BC.union(wgpu::Features::INDIRECT_FIRST_INSTANCE);
const TIMESTAMPS: wgpu::Features =
    wgpu::Features::TIMESTAMP_QUERY.union(wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS);
const STORAGE_BUFFERS_PER_STAGE: u32 = 16;
const TEXTURES_PER_STAGE: u32 = 32;

/// What a material with every layer binds under every effect.
const MAX_TEXTURES_BOUND: u32 = 48;

pub(super) struct Capabilities {
    info: wgpu::AdapterInfo,
    features: wgpu::Features,
    limits: wgpu::Limits,
}

impl Capabilities {
    fn of(adapter: &wgpu::Adapter) -> Self {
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

    /// Without these nothing can be drawn.
    fn lacks(&self) -> Vec<&'static str> {
        let needs = [
            (
                "BC textures",
                self.features
                    .contains(wgpu::Features::TEXTURE_COMPRESSION_BC),
            ),
            (
                "indirect first instances",
                self.features
                    .contains(wgpu::Features::INDIRECT_FIRST_INSTANCE),
            ),
            (
                "16 storage buffers a stage",
                self.limits.max_storage_buffers_per_shader_stage >= STORAGE_BUFFERS_PER_STAGE,
            ),
        ];
        needs
            .into_iter()
            .filter_map(|(need, is_met)| (!is_met).then_some(need))
            .collect()
    }

    pub(super) fn check(&self) -> Result<Tier, RenderError> {
        match self.lacks().join(", and ") {
            lacks if lacks.is_empty() => Ok(self.tier()),
            lacks => Err(RenderError::NoAdapter(format!(
                "{}: it lacks {lacks}",
                self.info.name
            ))),
        }
    }

    fn tier(&self) -> Tier {
        Tier {
            textures: self.limits.max_sampled_textures_per_shader_stage,
            is_gl: self.info.backend == wgpu::Backend::Gl,
        }
    }
}

/// What decides how much is drawn.
#[derive(Clone, Copy)]
pub(super) struct Tier {
    textures: u32,
    is_gl: bool,
}

impl Tier {
    fn is_reduced(self) -> bool {
        self.textures < TEXTURES_PER_STAGE || self.is_gl
    }

    fn is_short_of_texture_slots(self) -> bool {
        self.textures < MAX_TEXTURES_BOUND
    }

    fn leaves_out(self) -> &'static [&'static str] {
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
        } else if self.is_short_of_texture_slots() {
            &["the textures of a material's layers, where probes or other effects need their room"]
        } else {
            &[]
        }
    }
}

/// One adapter of this machine.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AdapterReport {
    /// Its name, its graphics API and its driver.
    pub info: wgpu::AdapterInfo,
    /// What keeps it from being used.
    pub lacks: Vec<&'static str>,
    /// See [`Gpu::leaves_out`].
    pub leaves_out: &'static [&'static str],
    /// See [`Gpu::has_timestamps`].
    pub has_timestamps: bool,
}

impl fmt::Display for AdapterReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let wgpu::AdapterInfo {
            name,
            backend,
            device_type,
            driver_info,
            ..
        } = &self.info;
        write!(f, "{name}: {backend}, {device_type:?}, {driver_info}")?;
        if !self.lacks.is_empty() {
            return write!(
                f,
                "\n  cannot be used: it lacks {}",
                self.lacks.join(", and ")
            );
        }
        let mut missing = self
            .leaves_out
            .iter()
            .chain((!self.has_timestamps).then_some(&"the times of passes"))
            .peekable();
        if missing.peek().is_none() {
            return write!(f, "\n  lacks nothing");
        }
        missing.try_for_each(|what| write!(f, "\n  leaves out {what}"))
    }
}

impl Gpu {
    /// Every adapter, under every graphics API. It is an error if there is none.
    pub fn adapters() -> Result<Vec<AdapterReport>, RenderError> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let report = |own: Capabilities| AdapterReport {
            lacks: own.lacks(),
            leaves_out: own.tier().leaves_out(),
            has_timestamps: own.features.contains(TIMESTAMPS),
            info: own.info,
        };
        let all = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        let all = Vec::from_iter(all.iter().map(Capabilities::of).map(report));
        if all.is_empty() {
            Err(RenderError::NoAdapter("none was found".into()))
        } else {
            Ok(all)
        }
    }

    /// What to ask of an adapter for [`Self::from_device`]. A caller may add features of its own.
    pub fn device_descriptor(
        adapter: &wgpu::Adapter,
    ) -> Result<wgpu::DeviceDescriptor<'static>, RenderError> {
        Capabilities::of(adapter).check()?;
        let required_features =
            FEATURES | (adapter.features() & (TIMESTAMPS | wgpu::Features::FLOAT32_BLENDABLE));
        Ok(wgpu::DeviceDescriptor {
            required_features,
            required_limits: adapter.limits(),
            ..Default::default()
        })
    }

    /// Whether it binds too few textures for every feature, as GL does.
    pub(crate) fn is_reduced(&self) -> bool {
        self.tier.is_reduced()
    }

    /// Whether the effects' textures may leave too little room for those of a material's layers.
    pub(crate) fn is_short_of_texture_slots(&self) -> bool {
        self.tier.is_short_of_texture_slots()
    }

    /// GL has one context, which only one thread at a time may use.
    pub(crate) fn is_gl(&self) -> bool {
        self.tier.is_gl
    }

    /// What this adapter does not draw, though the scene or the settings may ask for it.
    pub fn leaves_out(&self) -> &'static [&'static str] {
        self.tier.leaves_out()
    }

    /// Whether passes can be timed on the GPU.
    pub fn has_timestamps(&self) -> bool {
        self.device.features().contains(TIMESTAMPS)
    }
}
