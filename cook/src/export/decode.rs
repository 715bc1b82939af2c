//! Decodes cooked textures on the CPU.

use anyhow::Result;
use cookhouse_bake::texture::{srgb_code, srgb_to_linear};
use cookhouse_formats::texture::{AstcRole, AstcSupport, TextureFormat, TextureShape};
use dds::{ColorFormat, ImageViewMut};
use glam::{UVec2, Vec4};
use image::codecs::png::PngEncoder;
use image::{ImageEncoder, RgbaImage};

use super::containers::format_names;

/// Encodes the largest mip as [`decode_image`] gives it. HDR values clip at 1.
pub(crate) fn encode_png(shape: TextureShape, mips: &[Vec<u8>]) -> Result<Vec<u8>> {
    png_file(&decode_image(shape, &mips[0], 1.0)?)
}

pub(super) fn png_file(image: &RgbaImage) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    let color = image::ExtendedColorType::Rgba8;
    PngEncoder::new(&mut file).write_image(image, image.width(), image.height(), color)?;
    Ok(file)
}

fn is_hdr(format: TextureFormat) -> Result<bool> {
    Ok(match format {
        TextureFormat::Astc(role, _) => role == AstcRole::Hdr,
        other => format_names(other)?.decoder.precision() == dds::Precision::F32,
    })
}

pub(super) fn is_normal_map(format: TextureFormat) -> bool {
    matches!(
        format,
        TextureFormat::Bc5 | TextureFormat::Rg8 | TextureFormat::Astc(AstcRole::Normal, _)
    )
}

/// The greatest colour value in the largest mip, but at least 1.
pub(super) fn peak_value(shape: TextureShape, mip: &[u8]) -> Result<f32> {
    let mut peak = 1.0_f32;
    if is_hdr(shape.format)? {
        for [r, g, b, _] in decode_faces::<f32>(shape, mip, ColorFormat::RGBA_F32)? {
            peak = peak.max(r).max(g).max(b);
        }
    }
    Ok(peak)
}

/// Decodes the largest mip, with a cube's faces one below the other. HDR values clip at `white`, and
/// a two-channel normal map gets its Z reconstructed.
pub(super) fn decode_image(shape: TextureShape, mip: &[u8], white: f32) -> Result<RgbaImage> {
    let mut pixels_rgba8: Vec<[u8; 4]> = if is_hdr(shape.format)? {
        let code = |value: f32| srgb_code(value / white);
        decode_faces(shape, mip, ColorFormat::RGBA_F32)?
            .into_iter()
            .map(|[r, g, b, _]| [code(r), code(g), code(b), 255])
            .collect()
    } else {
        decode_faces(shape, mip, ColorFormat::RGBA_U8)?
    };
    if is_normal_map(shape.format) {
        for [x, y, z, _] in &mut pixels_rgba8 {
            // Bytes from 0 to 255 encode -1 to 1. Adding 128 rather than 127.5 rounds Z to the
            // nearest byte.
            let normal_xy = glam::Vec2::new((*x).into(), (*y).into()) / 127.5 - 1.0;
            *z = ((1.0 - normal_xy.length_squared()).max(0.0).sqrt() * 127.5 + 128.0) as u8;
        }
    }
    let height = shape.height * shape.faces;
    let image = RgbaImage::from_raw(shape.width, height, pixels_rgba8.into_flattened());
    Ok(image.expect("the sizes agree"))
}

/// Decodes one mip of a material's texture to linear values.
pub(crate) fn linear_texels(format: TextureFormat, size: UVec2, data: &[u8]) -> Result<Vec<Vec4>> {
    use TextureFormat::{Astc, Bc1Srgb, Bc3Srgb, Bc7Srgb, Rgba8Srgb};
    let linear = |&texel: &[f32; 4]| match format {
        Bc1Srgb | Bc3Srgb | Bc7Srgb | Rgba8Srgb | Astc(AstcRole::Srgb, _) => Vec4::from(texel)
            .truncate()
            .map(|encoded| srgb_to_linear(f64::from(encoded) * 255.0))
            .extend(texel[3]),
        _ => texel.into(),
    };
    let shape = TextureShape {
        format,
        width: size.x,
        height: size.y,
        faces: 1,
    };
    Ok(decode_faces(shape, data, ColorFormat::RGBA_F32)?
        .iter()
        .map(linear)
        .collect())
}

/// The texels of `shape`'s largest mip, face after face. `color` must be four of `T`.
fn decode_faces<T: bytemuck::Pod>(
    shape: TextureShape,
    data: &[u8],
    color: ColorFormat,
) -> Result<Vec<[T; 4]>> {
    let without_astc = AstcSupport::default();
    let data = without_astc.sampled_mip(shape, 0, data.to_vec())?;
    let shape = without_astc.sampled_shape(shape);
    let size = dds::Size::new(shape.width, shape.height * shape.faces);
    let mut texels = vec![[T::zeroed(); 4]; size.pixels() as usize];
    let view = ImageViewMut::new(bytemuck::cast_slice_mut(&mut texels), size, color)
        .expect("the sizes agree");
    dds::decode(
        &mut data.as_slice(),
        view,
        format_names(shape.format)?.decoder,
        &Default::default(),
    )?;
    Ok(texels)
}
