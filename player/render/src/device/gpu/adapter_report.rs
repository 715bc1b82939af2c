//! Lists the machine's adapters, and what the renderer can do on each.

use std::fmt;

use super::capabilities::{Capabilities, TIMESTAMP_FEATURES};
use super::context::Gpu;
use crate::error::RenderError;

/// One adapter of this machine.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AdapterReport {
    /// Its name, its graphics API and its driver.
    pub info: wgpu::AdapterInfo,
    /// The requirements that the adapter fails. The adapter is usable only if this list is empty.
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
        let mut missing = self.leaves_out.to_vec();
        if !self.has_timestamps {
            missing.push("the times of passes");
        }
        if missing.is_empty() {
            return write!(f, "\n  lacks nothing");
        }
        for feature in missing {
            write!(f, "\n  leaves out {feature}")?;
        }
        Ok(())
    }
}

impl Gpu {
    /// Reports on every adapter under every graphics API. It is an error if there is none.
    pub fn adapters() -> Result<Vec<AdapterReport>, RenderError> {
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        let instance = wgpu::Instance::new(descriptor);
        let mut reports = Vec::new();
        for adapter in pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all())) {
            let capabilities = Capabilities::of(&adapter);
            reports.push(AdapterReport {
                lacks: capabilities.missing_requirements(),
                leaves_out: capabilities.tier().leaves_out(),
                has_timestamps: capabilities.features.contains(TIMESTAMP_FEATURES),
                info: capabilities.info,
            });
        }
        if reports.is_empty() {
            return Err(RenderError::NoAdapter("none was found".into()));
        }
        Ok(reports)
    }
}
