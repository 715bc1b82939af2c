//! Files of heights: images of any depth, and raw little-endian samples.

use glam::UVec2;
use image::DynamicImage;

use super::plane::Plane;
use super::{MapParams, check_size, refused};
use crate::BakeError;
use crate::decode::{decode, decoded_size, holds_floats};

/// No ground is this far from 0. Maps mark missing data by values beyond it, or by one of these.
const HIGHEST_METRES: f32 = 1e6;
const VOIDS: [f32; 3] = [-9999.0, -32_767.0, -32_768.0];

/// The values, and the highest code; 1 for floats.
fn raw(file: &[u8], bytes: usize, size: Option<UVec2>, signed: bool) -> Result<(Plane<f32>, f64), BakeError> {
    let size = size.unwrap_or(UVec2::splat((file.len() / bytes).isqrt() as u32));
    if size.as_u64vec2().element_product().checked_mul(bytes as u64) != Some(file.len() as u64) {
        let (length, UVec2 { x, y }) = (file.len(), size);
        return Err(refused(format!(
            "its {length} bytes are not {x} by {y} samples of {bytes} bytes; `raw_size` gives its columns and rows"
        )));
    }
    check_size(size)?;
    Ok(match bytes {
        2 => (
            Plane {
                size,
                values: file
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&own| (u16::from_le_bytes(own) ^ u16::from(signed) << 15).into())
                    .collect(),
            },
            65_535.0,
        ),
        _ => (Plane { size, values: file.as_chunks().0.iter().map(|&own| f32::from_le_bytes(own)).collect() }, 1.0),
    })
}

/// The first channel, likewise.
pub(super) fn image(file: &[u8]) -> Result<(Plane<f32>, f64), BakeError> {
    let image = decode(file)?;
    let (size, color) = (UVec2::new(image.width(), image.height()), image.color());
    let (values, top) = match image {
        DynamicImage::ImageLuma16(grey) => (grey.iter().map(|&code| code.into()).collect(), 65_535.0),
        _ if holds_floats(&image) => (image.into_rgb32f().pixels().map(|pixel| pixel[0]).collect(), 1.0),
        _ if color.bytes_per_pixel() > color.channel_count() => {
            (image.into_rgb16().pixels().map(|pixel| pixel[0].into()).collect(), 65_535.0)
        }
        _ => (image.into_rgb8().pixels().map(|pixel| pixel[0].into()).collect(), 255.0),
    };
    Ok((Plane { size, values }, top))
}

/// In metres.
pub(super) fn read(file: &[u8], params: &MapParams) -> Result<Plane<f32>, BakeError> {
    let (mut plane, top) = match params.raw_bytes {
        _ if params.signed && params.raw_bytes != Some(2) => {
            return Err(refused("`raw_signed` is for .r16 and .raw files"));
        }
        Some(bytes) => raw(file, bytes, params.raw_size, params.signed)?,
        None if params.raw_size.is_some() => return Err(refused("`raw_size` is for .r16, .raw and .r32 files")),
        None => check_size(decoded_size(file)?.into()).and_then(|()| image(file))?,
    };
    let [low, high] = params.range.unwrap_or(if params.signed { [-32_768.0, 32_767.0] } else { [0.0, top] });
    plane.values.iter_mut().for_each(|value| *value = (low + f64::from(*value) * (high - low) / top) as f32);
    match plane.values.iter().position(|value| {
        !(-HIGHEST_METRES..=HIGHEST_METRES).contains(value) || (params.range.is_none() && VOIDS.contains(value))
    }) {
        None => Ok(plane),
        Some(at) => {
            let (column, row, value) = (at as u32 % plane.size.x, at as u32 / plane.size.x, plane.values[at]);
            Err(refused(format!("the height in column {column} of row {row} is {value:?}; fill the gaps in the map")))
        }
    }
}
