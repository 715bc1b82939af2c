//! Creates empty textures, views and samplers.

use cookhouse_formats::mesh::ANISOTROPY;
use cookhouse_formats::scene::{Sampler, Wrap};
use wgpu::TextureUsages;

use super::context::Gpu;
use crate::error::RenderError;

/// Returns one mip as the source or destination of a copy, with its size rounded up to whole
/// blocks.
pub(crate) fn mip_copy_info(
    texture: &wgpu::Texture,
    mip_level: u32,
) -> (wgpu::TexelCopyTextureInfo<'_>, wgpu::Extent3d) {
    let size = texture
        .size()
        .mip_level_size(mip_level, wgpu::TextureDimension::D2)
        .physical_size(texture.format());
    (
        wgpu::TexelCopyTextureInfo {
            mip_level,
            ..texture.as_image_copy()
        },
        size,
    )
}

/// Returns how many layers to allocate for an array of `count`. GL treats a texture with one layer
/// as a plain 2D texture, and one with a multiple of six as cube maps, so both are avoided.
pub(crate) fn array_layers(count: u32) -> u32 {
    let layers = if count.is_multiple_of(6) {
        count + 1
    } else {
        count
    };
    layers.max(2)
}

/// Returns a view of one mip of one layer.
pub(crate) fn subresource_view(
    view: &wgpu::TextureView,
    base_mip_level: u32,
    base_array_layer: u32,
) -> wgpu::TextureView {
    view.texture().create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::D2),
        base_mip_level,
        mip_level_count: Some(1),
        base_array_layer,
        array_layer_count: Some(1),
        ..Default::default()
    })
}

/// The format and dimensions of a texture that passes write.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct TargetShape {
    pub(crate) format: wgpu::TextureFormat,
    pub(crate) size: [u32; 2],
    pub(crate) layers: u32,
    pub(crate) mips: u32,
    pub(crate) samples: u32,
    /// Whether compute shaders write it. If not, it is a render attachment.
    pub(crate) storage: bool,
}

impl TargetShape {
    pub(crate) fn new(format: wgpu::TextureFormat, size: [u32; 2]) -> Self {
        Self {
            format,
            size,
            layers: 1,
            mips: 1,
            samples: 1,
            storage: false,
        }
    }

    /// Gives the shape `max_mips` mips, or a full chain if that is shorter.
    pub(crate) fn with_mips(self, max_mips: u32) -> Self {
        let longest_side = self.size[0].max(self.size[1]).max(1);
        Self {
            mips: max_mips.min(longest_side.ilog2() + 1),
            ..self
        }
    }

    pub(crate) fn mip_size(&self, level: u32) -> glam::Vec2 {
        self.size.map(|side| (side >> level).max(1) as f32).into()
    }
}

impl Gpu {
    /// Creates a 2D texture or array that shaders can sample. It ignores `shape.storage`.
    pub(super) fn create_texture(
        &self,
        label: &str,
        shape: TargetShape,
        usage: TextureUsages,
    ) -> wgpu::Texture {
        let [width, height] = shape.size;
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d {
                width,
                height,
                depth_or_array_layers: shape.layers,
            },
            mip_level_count: shape.mips,
            sample_count: shape.samples,
            dimension: wgpu::TextureDimension::D2,
            format: shape.format,
            usage: usage | TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        })
    }

    /// Creates a texture to draw into, sample and read back.
    pub fn target(
        &self,
        label: &str,
        format: wgpu::TextureFormat,
        size: [u32; 2],
    ) -> Result<wgpu::Texture, RenderError> {
        self.create_target(label, TargetShape::new(format, size))
    }

    /// Creates a texture for passes to write into. It is an error if the GPU does not support its
    /// size.
    pub(crate) fn create_target(
        &self,
        label: &str,
        shape: TargetShape,
    ) -> Result<wgpu::Texture, RenderError> {
        let [width, height] = shape.size;
        let max_side = self.device.limits().max_texture_dimension_2d;
        if !shape.size.iter().all(|side| (1..=max_side).contains(side)) {
            return Err(RenderError::Limit(format!(
                "the picture is {width}x{height}; this GPU draws 1 to {max_side} pixels a side"
            )));
        }
        let usage = if shape.storage {
            TextureUsages::STORAGE_BINDING
        } else {
            TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC
        };
        Ok(self.create_texture(label, shape, usage))
    }

    /// Like [`Self::create_target`], but returns a view of the whole texture.
    pub(crate) fn create_target_view(
        &self,
        label: &str,
        shape: TargetShape,
    ) -> Result<wgpu::TextureView, RenderError> {
        Ok(self
            .create_target(label, shape)?
            .create_view(&Default::default()))
    }

    /// Creates an empty array of square textures that the CPU writes.
    pub(crate) fn texture_array(
        &self,
        label: &str,
        format: wgpu::TextureFormat,
        side: u32,
        layers: u32,
    ) -> wgpu::TextureView {
        let shape = TargetShape {
            layers: array_layers(layers),
            ..TargetShape::new(format, [side; 2])
        };
        self.create_texture(label, shape, TextureUsages::COPY_DST)
            .create_view(&Default::default())
    }

    /// Creates an empty array of half-float textures that the GPU copies into.
    pub(crate) fn array_with_mips(
        &self,
        label: &str,
        side: u32,
        layers: u32,
        mips: u32,
    ) -> wgpu::TextureView {
        let shape = TargetShape {
            layers,
            mips,
            ..TargetShape::new(wgpu::TextureFormat::Rgba16Float, [side; 2])
        };
        self.create_texture(label, shape, TextureUsages::COPY_DST)
            .create_view(&Default::default())
    }

    /// Creates an empty cube map that the GPU copies into.
    pub(crate) fn cube_map(
        &self,
        label: &str,
        format: wgpu::TextureFormat,
        side: u32,
        mips: u32,
    ) -> wgpu::TextureView {
        let shape = TargetShape {
            layers: 6,
            mips,
            ..TargetShape::new(format, [side; 2])
        };
        let cube = wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::Cube),
            ..Default::default()
        };
        self.create_texture(label, shape, TextureUsages::COPY_DST)
            .create_view(&cube)
    }

    /// Creates a trilinear sampler. Lookup tables should not use `anisotropy`.
    pub(crate) fn sampler(&self, sampler: Sampler, anisotropy: bool) -> wgpu::Sampler {
        let [address_mode_u, address_mode_v] = sampler.wrap.map(|wrap| match wrap {
            Wrap::Repeat => wgpu::AddressMode::Repeat,
            Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
            Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        });
        let filter = if sampler.nearest {
            wgpu::FilterMode::Nearest
        } else {
            wgpu::FilterMode::Linear
        };
        self.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u,
            address_mode_v,
            mag_filter: filter,
            min_filter: filter,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            anisotropy_clamp: if anisotropy && !sampler.nearest {
                ANISOTROPY
            } else {
                1
            },
            ..Default::default()
        })
    }
}
