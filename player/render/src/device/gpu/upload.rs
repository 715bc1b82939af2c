//! Uploads texels: cooked textures, the built-in tables, and data that the CPU has computed.

use cookhouse_formats::FormatError;
use cookhouse_formats::container::Source;
use cookhouse_formats::pack::StoredAsset;
use cookhouse_formats::texture::{AstcBlock, AstcRole, AstcSupport, Texture, TextureFormat};
use wgpu::TextureUsages;
use wgpu::util::DeviceExt;

use super::context::Gpu;
use super::textures::{TargetShape, array_layers, mip_copy_info};
use crate::error::RenderError;

/// Views a texture of six layers as a cube.
fn view_of_faces(texture: &wgpu::Texture) -> wgpu::TextureView {
    let is_cube = texture.depth_or_array_layers() == 6;
    texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: is_cube.then_some(wgpu::TextureViewDimension::Cube),
        ..Default::default()
    })
}

fn astc_format(role: AstcRole, block: AstcBlock) -> wgpu::TextureFormat {
    wgpu::TextureFormat::Astc {
        block: match block {
            AstcBlock::B4x4 => wgpu::AstcBlock::B4x4,
            AstcBlock::B5x5 => wgpu::AstcBlock::B5x5,
            AstcBlock::B6x6 => wgpu::AstcBlock::B6x6,
            AstcBlock::B8x8 => wgpu::AstcBlock::B8x8,
        },
        channel: match role {
            AstcRole::Srgb => wgpu::AstcChannel::UnormSrgb,
            AstcRole::Hdr => wgpu::AstcChannel::Hdr,
            _ => wgpu::AstcChannel::Unorm,
        },
    }
}

impl Gpu {
    /// The profiles of ASTC that the device samples. Any other ASTC is decoded before it is uploaded.
    pub(crate) fn astc_support(&self) -> AstcSupport {
        let features = self.device.features();
        AstcSupport {
            ldr: features.contains(wgpu::Features::TEXTURE_COMPRESSION_ASTC),
            hdr: features.contains(wgpu::Features::TEXTURE_COMPRESSION_ASTC_HDR),
        }
    }

    /// Fails if the device has no BC formats, and one of `textures` needs them.
    pub(crate) fn check_formats(&self, textures: &[StoredAsset]) -> Result<(), RenderError> {
        if self
            .device
            .features()
            .contains(wgpu::Features::TEXTURE_COMPRESSION_BC)
        {
            return Ok(());
        }
        for stored in textures {
            let format = stored.open(Texture::open)?.shape.format;
            let (block_side, _) = format.block();
            if block_side > 1 && !matches!(format, TextureFormat::Astc(..)) {
                return Err(RenderError::Limit(format!(
                    "{}: the GPU lacks BC textures; cook the pack with `--target mobile`",
                    stored.bytes.path().display()
                )));
            }
        }
        Ok(())
    }

    /// Reads a mip in the format that [`Self::texture_for_mips`] gives its texture.
    fn read_mip(
        &self,
        texture: &Texture,
        source: &dyn Source,
        level: u32,
    ) -> Result<Vec<u8>, FormatError> {
        self.astc_support()
            .sampled_mip(texture.shape, level, texture.read_mip(source, level)?)
    }

    /// Uploads half-float texels, row after row.
    pub(crate) fn upload_rgba16f(
        &self,
        size: [u32; 2],
        texels: &[[half::f16; 4]],
    ) -> wgpu::TextureView {
        let shape = TargetShape::new(wgpu::TextureFormat::Rgba16Float, size);
        let target = self.create_texture("field", shape, TextureUsages::COPY_DST);
        self.write_mip(&target, 0, bytemuck::cast_slice(texels));
        target.create_view(&Default::default())
    }

    /// Writes a square of texels at a column, a row and a layer, before the next submission.
    pub(crate) fn write_square<T: bytemuck::Pod>(
        &self,
        target: &wgpu::TextureView,
        [x, y, z]: [u32; 3],
        texels: &[T],
    ) {
        let side = texels.len().isqrt() as u32;
        let destination = wgpu::TexelCopyTextureInfo {
            origin: wgpu::Origin3d { x, y, z },
            ..target.texture().as_image_copy()
        };
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(side * size_of::<T>() as u32),
            rows_per_image: None,
        };
        self.queue.write_texture(
            destination,
            bytemuck::cast_slice(texels),
            layout,
            wgpu::Extent3d {
                width: side,
                height: side,
                depth_or_array_layers: 1,
            },
        );
    }

    /// Creates an empty texture for the mips of a cooked texture from `first_level` on.
    pub(crate) fn texture_for_mips(
        &self,
        texture: &Texture,
        first_level: u32,
    ) -> Result<wgpu::Texture, FormatError> {
        let shape = self.astc_support().sampled_shape(texture.shape);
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
            TextureFormat::Rgba8 => wgpu::TextureFormat::Rgba8Unorm,
            TextureFormat::Astc(role, block) => astc_format(role, block),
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
        let gpu_shape = TargetShape {
            layers: shape.faces,
            mips,
            ..TargetShape::new(format, [width, height])
        };
        Ok(self.create_texture("cooked", gpu_shape, usage))
    }

    /// Writes one mip, before the next submission.
    pub(crate) fn write_mip(&self, target: &wgpu::Texture, mip_level: u32, bytes: &[u8]) {
        let (destination, size) = mip_copy_info(target, mip_level);
        let (block_width, block_height) = target.format().block_dimensions();
        let bytes_per_row = target
            .format()
            .block_copy_size(None)
            .map(|bytes| size.width / block_width * bytes);
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row,
            rows_per_image: Some(size.height / block_height),
        };
        self.queue.write_texture(destination, bytes, layout, size);
    }

    /// Uploads every mip of a cooked texture.
    pub(crate) fn upload(
        &self,
        texture: &Texture,
        source: &dyn Source,
    ) -> Result<wgpu::TextureView, FormatError> {
        let target = self.texture_for_mips(texture, 0)?;
        for level in 0..target.mip_level_count() {
            self.write_mip(&target, level, &self.read_mip(texture, source, level)?);
        }
        // Frees the staging memory now, rather than holding every texture twice until the first
        // frame.
        self.queue.submit([]);
        Ok(view_of_faces(&target))
    }

    /// Uploads cooked textures of one shape as the layers of an array.
    pub(crate) fn upload_array(
        &self,
        layers: &[(Texture, impl Source)],
    ) -> Result<wgpu::TextureView, FormatError> {
        let (first, _) = &layers[0];
        for (layer, _) in layers {
            if layer.shape != first.shape
                || layer.shape.faces != 1
                || layer.mips.len() != first.mips.len()
            {
                return Err(FormatError::Damaged(
                    "the images of an array differ in shape".into(),
                ));
            }
        }
        let mut array = first.clone();
        array.shape.faces = array_layers(layers.len() as u32);
        let target = self.texture_for_mips(&array, 0)?;
        for level in 0..target.mip_level_count() {
            let mut bytes = Vec::new();
            // `array_layers` may have added layers, which are filled by repeating the first ones.
            for (layer, source) in layers.iter().cycle().take(array.shape.faces as usize) {
                bytes.extend(self.read_mip(layer, source, level)?);
            }
            self.write_mip(&target, level, &bytes);
        }
        Ok(target.create_view(&Default::default()))
    }

    /// Creates a texture with one white texel on each face, for a slot that has no texture.
    pub(crate) fn white(&self, faces: u32) -> wgpu::TextureView {
        let texel = cookhouse_math::color::pack_rgb9e5(glam::Vec3::ONE).to_le_bytes();
        let shape = TargetShape {
            layers: faces,
            ..TargetShape::new(wgpu::TextureFormat::Rgb9e5Ufloat, [1, 1])
        };
        let target = self.create_texture("white", shape, TextureUsages::COPY_DST);
        self.write_mip(&target, 0, &texel.repeat(faces as usize));
        view_of_faces(&target)
    }

    /// Uploads a texture artefact that is part of the program.
    pub(crate) fn upload_built_in(&self, artefact: &[u8]) -> wgpu::TextureView {
        let upload = Texture::open(&artefact).and_then(|texture| self.upload(&texture, &artefact));
        upload.expect("built-in textures are valid")
    }

    /// Uploads a built-in 3D texture with two channels. The artefact stacks its slices vertically.
    pub(crate) fn upload_built_in_volume(&self, artefact: &[u8]) -> wgpu::TextureView {
        let source = Texture::open(&artefact).expect("built-in textures are valid");
        let side = source.shape.width;
        let texels = source
            .read_mip(&artefact, 0)
            .expect("built-in textures are valid");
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
}
