//! Applies what a TGA file declares about its fourth channel. The decoder always treats that
//! channel as straight alpha.

use std::borrow::Cow;

use image::DynamicImage;

const FOOTER_SIGNATURE: &[u8] = b"TRUEVISION-XFILE.\0";
/// The offset, within the extension area, of the byte that says what the fourth channel holds.
const ATTRIBUTES_TYPE_OFFSET: usize = 494;

/// The attributes types that mean alpha. Lower ones mean that the channel is not alpha.
const STRAIGHT_ALPHA: u8 = 3;
const PREMULTIPLIED_ALPHA: u8 = 4;

/// The offsets of two bytes in the header. The descriptor's low four bits count the alpha bits.
const IMAGE_TYPE_OFFSET: usize = 2;
const DESCRIPTOR_OFFSET: usize = 17;

/// Returns the extension area's attributes type, which only files of version 2 may have.
fn attributes_type(bytes: &[u8]) -> Option<u8> {
    let (_, offsets) = bytes
        .strip_suffix(FOOTER_SIGNATURE)?
        .split_last_chunk::<8>()?;
    let extension = u32::from_le_bytes(*offsets.first_chunk()?) as usize;
    if extension == 0 {
        None
    } else {
        bytes.get(extension + ATTRIBUTES_TYPE_OFFSET).copied()
    }
}

/// Patches the header's count of alpha bits to fit the pixels, as the decoder rejects a mismatch.
pub(super) fn with_fitting_alpha_bits(bytes: &[u8]) -> Cow<'_, [u8]> {
    let Some(&[_, _, kind, .., depth, descriptor]) = bytes.first_chunk::<18>() else {
        return bytes.into();
    };
    // Image types 2 and 3 are colour and grey. Adding 8 means run-length encoding.
    let alpha_bits = match (kind, depth, descriptor & 0x0f) {
        // The image is grey with a second channel.
        (3 | 11, 16, 0) => 8,
        // The image has colour without a fourth channel.
        (2 | 10, 24, 8) => 0,
        _ => return bytes.into(),
    };
    let mut patched = bytes.to_vec();
    patched[DESCRIPTOR_OFFSET] = descriptor & 0xf0 | alpha_bits;
    patched.into()
}

/// Gives `image`, which was decoded from `bytes`, straight alpha or none.
pub(super) fn apply_declared_alpha(bytes: &[u8], image: &mut DynamicImage) {
    if matches!(image, DynamicImage::ImageLumaA8(_)) {
        *image = image.to_rgba8().into();
    }
    let DynamicImage::ImageRgba8(image) = image else {
        return;
    };
    // The header counts the alpha bits per pixel, which is 0 for an indexed image even if its
    // palette has alpha.
    let is_indexed = bytes[IMAGE_TYPE_OFFSET] & 3 == 1;
    let has_alpha_bits = bytes[DESCRIPTOR_OFFSET] & 0x0f != 0 || is_indexed;
    let attributes = attributes_type(bytes);
    let is_premultiplied = attributes == Some(PREMULTIPLIED_ALPHA);
    let has_alpha = attributes.map_or(has_alpha_bits, |kind| kind >= STRAIGHT_ALPHA);
    for image::Rgba([color @ .., alpha]) in image.pixels_mut() {
        if !has_alpha {
            *alpha = 255;
        } else if is_premultiplied && *alpha > 0 {
            *color = color.map(|value| (f32::from(value) * 255.0 / f32::from(*alpha) + 0.5) as u8);
        }
    }
}
