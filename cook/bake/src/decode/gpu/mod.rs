//! DDS and KTX2 files. The largest mip is decoded, and the rest are regenerated, as for any other
//! image.

pub(super) mod dds_file;
pub(super) mod ktx2_file;

use bytemuck::Pod;
use dds::{ColorFormat, DecodeOptions, DecodingError, Format, ImageViewMut, Precision, Size};
use image::{DynamicImage, ImageBuffer, Primitive};

use super::error::{image_error, truncated};
use crate::BakeError;

const ARRAY_OR_VOLUME_ERROR: &str = "arrays and volumes are not read";

/// Where red, green, blue and alpha come from: each is one of `rgba01`, as in KTX's `KTXswizzle`.
type Swizzle = [u8; 4];

const AS_STORED: Swizzle = *b"rgba";
const OPAQUE: Swizzle = *b"rgb1";
const GREY_AND_ALPHA: Swizzle = *b"rrrg";

/// The pixel or block format in which a surface is stored.
#[derive(Clone, Copy)]
struct Encoding {
    format: Format,
    swizzle: Swizzle,
    premultiplied: bool,
}

impl Encoding {
    fn new(format: Format, swizzle: Swizzle) -> Self {
        Self {
            format,
            swizzle,
            premultiplied: false,
        }
    }

    /// Decodes the surface at the start of `data`, at the precision that it is stored in.
    fn decode(self, data: &[u8], dimensions: (u32, u32)) -> Result<DynamicImage, BakeError> {
        let (width, height) = dimensions;
        let size = Size::new(width, height);
        let image = match self.format.precision() {
            Precision::U8 => {
                let samples = self.samples::<u8>(data, size, ColorFormat::RGBA_U8, |value| {
                    (value + 0.5) as u8
                })?;
                ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgba8)
            }
            Precision::U16 => {
                let samples = self.samples::<u16>(data, size, ColorFormat::RGBA_U16, |value| {
                    (value + 0.5) as u16
                })?;
                ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgba16)
            }
            Precision::F32 => {
                let samples =
                    self.samples::<f32>(data, size, ColorFormat::RGBA_F32, |value| value)?;
                ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgba32F)
            }
        };
        Ok(image.expect("there are four samples for each pixel"))
    }

    fn samples<T: Primitive + Pod + Into<f32>>(
        self,
        mut data: &[u8],
        size: Size,
        color: ColorFormat,
        round: fn(f32) -> T,
    ) -> Result<Vec<T>, BakeError> {
        let zero = T::DEFAULT_MIN_VALUE;
        let one = T::DEFAULT_MAX_VALUE;
        let mut pixels = vec![[zero; 4]; size.pixels() as usize];
        let view = ImageViewMut::new(bytemuck::cast_slice_mut(&mut pixels), size, color)
            .expect("the sizes agree");
        dds::decode(&mut data, view, self.format, &DecodeOptions::default()).map_err(|cause| {
            match cause {
                DecodingError::Io(_) => truncated(),
                other => image_error(other),
            }
        })?;
        for pixel in &mut pixels {
            *pixel = self.swizzle.map(|source| match source {
                b'r' => pixel[0],
                b'g' => pixel[1],
                b'b' => pixel[2],
                b'a' => pixel[3],
                b'0' => zero,
                _ => one,
            });
            if self.premultiplied && pixel[3] > zero {
                let scale = one.into() / pixel[3].into();
                for sample in &mut pixel[..3] {
                    *sample = round((*sample).into() * scale);
                }
            }
        }
        Ok(pixels.into_flattened())
    }
}

/// Returns the size of an image that stacks all the faces vertically.
fn stacked_size(width: u32, height: u32, faces: u32) -> Result<(u32, u32), BakeError> {
    if faces != 1 && (faces != 6 || width != height) {
        return Err(image_error(format!(
            "a cube map has 6 square faces, and this has {faces} of {width}x{height}"
        )));
    }
    Ok((width, height.saturating_mul(faces)))
}
