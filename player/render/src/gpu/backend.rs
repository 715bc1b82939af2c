//! The choice of graphics API.

use wgpu::Backends;

/// A graphics API.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// Whichever has the best adapter, or what `WGPU_BACKEND` names.
    #[default]
    Auto,
    /// Vulkan.
    Vulkan,
    /// Metal.
    Metal,
    /// Direct3D 12.
    D3d12,
    /// OpenGL 4.3 or later. See [`super::Gpu::leaves_out`].
    Gl,
}

impl Backend {
    /// An instance with this API alone.
    pub fn instance(self, mut descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
        descriptor.backends = match self {
            // GL is a lesser tier, so it is never taken unasked.
            Self::Auto => Backends::from_env().unwrap_or(Backends::PRIMARY),
            Self::Vulkan => Backends::VULKAN,
            Self::Metal => Backends::METAL,
            Self::D3d12 => Backends::DX12,
            Self::Gl => Backends::GL,
        };
        wgpu::Instance::new(descriptor)
    }
}

impl std::str::FromStr for Backend {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name.to_ascii_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            "vulkan" => Ok(Self::Vulkan),
            "metal" => Ok(Self::Metal),
            "d3d12" | "dx12" => Ok(Self::D3d12),
            "gl" => Ok(Self::Gl),
            _ => Err("expected auto, vulkan, metal, d3d12 or gl"),
        }
    }
}
