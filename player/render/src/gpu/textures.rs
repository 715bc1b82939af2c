//! Render targets, cooked textures and samplers.

use cookhouse_formats::FormatError;
use cookhouse_formats::container::Source;
use cookhouse_formats::mesh::ANISOTROPY;

use cookhouse_formats::scene::{Sampler, Wrap};
use cookhouse_formats::texture::{Texture, TextureFormat, TextureShape};
use wgpu::TextureUsages;
use wgpu::util::DeviceExt;

use super::Gpu;
use crate::RenderError;

/// A mip, and its size in whole blocks.
pub(crate) fn mip(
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

/// The layers to give an array of `count`. GL takes a texture of one layer as flat, and of a multiple of six as cubes.
pub(crate) fn array_layers(count: u32) -> u32 {
    if count.is_multiple_of(6) {
        count + 1
    } else {
        count
    }
    .max(2)
}

/// One mip of one layer, to draw into.
pub(crate) fn slice(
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

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct TargetShape {
    pub(crate) format: wgpu::TextureFormat,
    pub(crate) size: [u32; 2],
    pub(crate) layers: u32,
    pub(crate) mips: u32,
    pub(crate) samples: u32,
    /// Kernels write it, and it is not drawn into.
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

    /// With so many, or as many as it can have.
    pub(crate) fn with_mips(self, max: u32) -> Self {
        Self {
            mips: max.min(self.size[0].max(self.size[1]).max(1).ilog2() + 1),
            ..self
        }
    }

    pub(crate) fn mip_size(&self, level: u32) -> glam::Vec2 {
        self.size.map(|side| (side >> level).max(1) as f32).into()
    }
}

impl Gpu {
    fn texture(
        &self,
        label: &str,
        format: wgpu::TextureFormat,
        size: [u32; 3],
        (mips, samples): (u32, u32),
        usage: TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d {
                width: size[0],
                height: size[1],
                depth_or_array_layers: size[2],
            },
            mip_level_count: mips,
            sample_count: samples,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: usage | TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        })
    }

    /// A texture to draw into, sample and read back.
    pub fn target(
        &self,
        label: &str,
        format: wgpu::TextureFormat,
        size: [u32; 2],
    ) -> Result<wgpu::Texture, RenderError> {
        self.create_target(label, TargetShape::new(format, size))
    }

    pub(crate) fn create_target(
        &self,
        label: &str,
        shape: TargetShape,
    ) -> Result<wgpu::Texture, RenderError> {
        let TargetShape {
            format,
            size: size @ [width, height],
            layers,
            mips,
            samples,
            storage,
        } = shape;
        let max = self.device.limits().max_texture_dimension_2d;
        if !size.iter().all(|side| (1..=max).contains(side)) {
            return Err(RenderError::Limit(format!(
                "the picture is {width}x{height}; this GPU draws 1 to {most} pixels a side"
            )));
        }
        Ok(self.texture(
            label,
            format,
            [width, height, layers],
            (mips, samples),
            if storage {
                TextureUsages::STORAGE_BINDING
            } else {
                TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC
            },
        ))
    }

    /// An empty array that the CPU writes.
    pub(crate) fn texture_array(
        &self,
        label: &str,
        format: wgpu::TextureFormat,
        side: u32,
        layers: u32,
    ) -> wgpu::TextureView {
        self.texture(
            label,
            format,
            [side, side, array_layers(layers)],
            (1, 1),
            TextureUsages::COPY_DST,
        )
        .create_view(&Default::default())
    }

    /// An empty array of half floats that the GPU copies into.
    pub(crate) fn array_with_mips(
        &self,
        label: &str,
        side: u32,
        layers: u32,
        mips: u32,
    ) -> wgpu::TextureView {
        self.texture(
            label,
            wgpu::TextureFormat::Rgba16Float,
            [side, side, layers],
            (mips, 1),
            TextureUsages::COPY_DST,
        )
        .create_view(&Default::default())
    }

    /// Uploads half floats, row after row.
    pub(crate) fn upload_rgba16f(
        &self,
        [width, height]: [u32; 2],
        texels: &[[half::f16; 4]],
    ) -> wgpu::TextureView {
        let format = wgpu::TextureFormat::Rgba16Float;
        let target = self.texture(
            "field",
            format,
            [width, height, 1],
            (1, 1),
            TextureUsages::COPY_DST,
        );
        self.write_mip(&target, 0, bytemuck::cast_slice(texels));
        target.create_view(&Default::default())
    }

    /// An empty cube map that the GPU copies into.
    pub(crate) fn cube_map(
        &self,
        label: &str,
        format: wgpu::TextureFormat,
        side: u32,
        mips: u32,
    ) -> wgpu::TextureView {
        let cube = wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::Cube),
            ..Default::default()
        };
        self.texture(
            label,
            format,
            [side, side, 6],
            (mips, 1),
            TextureUsages::COPY_DST,
        )
        .create_view(&cube)
    }

    /// Writes a square of texels at a column, a row and a layer, before the next submission.
    pub(crate) fn write_square<T: bytemuck::Pod>(
        &self,
        target: &wgpu::TextureView,
        [x, y, z]: [u32; 3],
        texels: &[T],
    ) {
        let side = texels.len().isqrt() as u32;
        let place = wgpu::TexelCopyTextureInfo {
            origin: wgpu::Origin3d { x, y, z },
            ..target.texture().as_image_copy()
        };
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(side * size_of::<T>() as u32),
            rows_per_image: None,
        };
        self.queue.write_texture(
            place,
            bytemuck::cast_slice(texels),
            layout,
            wgpu::Extent3d {
                width: side,
                height: side,
                depth_or_array_layers: 1,
            },
        );
    }

    /// An empty texture for a cooked one's mips from `first_level` on.
    pub(crate) fn texture_for_mips(
        &self,
        texture: &Texture,
        first_level: u32,
    ) -> Result<wgpu::Texture, FormatError> {
        let shape = texture.shape;
        let format = match shape.format {
            TextureFormat::Bc1Srgb => wgpu::TextureFormat::Bc1RgbaUnormSrgb,
            TextureFormat::Bc3Srgb => wgpu::TextureFormat::Bc3RgbaUnormSrgb,
            TextureFormat::Bc4 => wgpu::TextureFormat::Bc4RUnorm,
            TextureFormat::Bc5 => wgpu::TextureFormat::Bc5RgUnorm,
            TextureFormat::Bc6h => wgpu::TextureFormat::Bc6hRgbUfloat,
            TextureFormat::Bc7Srgb => wgpu::TextureFormat::Bc7RgbaUnormSrgb,
            TextureFormat::Bc7 => wgpu::TextureFormat::Bc7RgbaUnorm,
            TextureFormat::R8 => wgpu::TextureFormat::R8Unorm,
            TextureFormat::Rg8 => wgpu::TextureFormat::Rg8Unorm,
            TextureFormat::Rgba8Srgb => wgpu::TextureFormat::Rgba8UnormSrgb,
            TextureFormat::Rgba16Float => wgpu::TextureFormat::Rgba16Float,
            TextureFormat::Rgb9e5 => wgpu::TextureFormat::Rgb9e5Ufloat,
            TextureFormat::Rg16Float => wgpu::TextureFormat::Rg16Float,
            other => {
                return Err(FormatError::Damaged(format!(
                    "the renderer cannot sample {}",
                    other.name()
                )));
            }
        };
        let (width, height) = shape.mip_size(first_level);
        let mips = texture.mips.len() as u32 - first_level;
        let usage = TextureUsages::COPY_DST | TextureUsages::COPY_SRC;
        Ok(self.texture(
            "cooked",
            format,
            [width, height, shape.faces],
            (mips, 1),
            usage,
        ))
    }

    /// Writes one mip, before the next submission.
    pub(crate) fn write_mip(&self, target: &wgpu::Texture, mip_level: u32, bytes: &[u8]) {
        let (place, size) = mip(target, mip_level);
        let (columns, rows) = target.format().block_dimensions();
        let bytes_per_row = target
            .format()
            .block_copy_size(None)
            .map(|bytes| size.width / columns * bytes);
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row,
            rows_per_image: Some(size.height / rows),
        };
        self.queue.write_texture(place, bytes, layout, size);
    }

    /// Uploads every mip of a cooked texture.
    pub(crate) fn upload(
        &self,
        texture: &Texture,
        source: &dyn Source,
    ) -> Result<wgpu::TextureView, FormatError> {
        let target = self.texture_for_mips(texture, 0)?;
        for level in 0..target.mip_level_count() {
            self.write_mip(&target, level, &texture.read_mip(source, level)?);
        }
        // Frees the staging memory now, rather than holding every texture twice until the first frame.
        self.queue.submit([]);
        let dimension = (texture.shape.faces == 6).then_some(wgpu::TextureViewDimension::Cube);
        Ok(target.create_view(&wgpu::TextureViewDescriptor {
            dimension,
            ..Default::default()
        }))
    }

    /// Uploads cooked textures of one shape as the layers of an array.
    pub(crate) fn upload_array(
        &self,
        layers: &[(Texture, impl Source)],
    ) -> Result<wgpu::TextureView, FormatError> {
        let mut whole = layers[0].0.clone();
        if layers.iter().any(|(own, _)| {
            own.shape != whole.shape || own.shape.faces != 1 || own.mips.len() != whole.mips.len()
        }) {
            return Err(FormatError::Damaged(
                "the images of an array differ in shape".into(),
            ));
        }
        whole.shape.faces = array_layers(layers.len() as u32);
        let target = self.texture_for_mips(&whole, 0)?;
        for level in 0..target.mip_level_count() {
            let mips = layers
                .iter()
                .cycle()
                .take(whole.shape.faces as usize)
                .map(|(own, bytes)| own.read_mip(bytes, level));
            self.write_mip(
                &target,
                level,
                &mips.collect::<Result<Vec<_>, _>>()?.concat(),
            );
        }
        Ok(target.create_view(&Default::default()))
    }

    /// One white texel on each of `faces` faces, for a slot that has no texture.
    pub(crate) fn white(&self, faces: u32) -> wgpu::TextureView {
        let texel = cookhouse_formats::color::pack_rgb9e5(glam::Vec3::ONE).to_le_bytes();
        let shape = TextureShape {
            format: TextureFormat::Rgb9e5,
            width: 1,
            height: 1,
            faces,
        };
        self.upload_built_in(&Texture::write(shape, vec![texel.repeat(faces as usize)]))
    }

    /// Uploads a texture artefact that is part of the program.
    pub(crate) fn upload_built_in(&self, artefact: &[u8]) -> wgpu::TextureView {
        let upload = Texture::open(&artefact).and_then(|texture| self.upload(&texture, &artefact));
        upload.expect("built-in textures are valid")
    }

    /// The same for a cube of two-channel texels, whose slices lie one below the other.
    pub(crate) fn upload_built_in_volume(&self, artefact: &[u8]) -> wgpu::TextureView {
        let read = Texture::open(&artefact)
            .and_then(|own| Ok((own.shape.width, own.read_mip(&artefact, 0)?)));
        let (side, texels) = read.expect("built-in textures are valid");
        let descriptor = wgpu::TextureDescriptor {
            label: Some("volume"),
            size: wgpu::Extent3d {
                width: side,
                height: side,
                depth_or_array_layers: side,
            },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D3,
            format: wgpu::TextureFormat::Rg8Unorm,
            usage: TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        let texture = self.device.create_texture_with_data(
            &self.queue,
            &descriptor,
            Default::default(),
            &texels,
        );
        texture.create_view(&Default::default())
    }

    /// A trilinear sampler. Lookup tables want no `anisotropy`.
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
