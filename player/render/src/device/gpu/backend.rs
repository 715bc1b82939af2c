//! The choice of graphics API.

use wgpu::Backends;

/// A graphics API.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// Uses the API that has the best adapter, or the one that `WGPU_BACKEND` selects.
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
    /// Creates an instance that uses only this API.
    pub fn instance(self, mut descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
        descriptor.backends = match self {
            // GL supports fewer features, so it is used only on request.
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
