//! Checks an image's size before it is decoded.

use super::error::image_error;
use crate::BakeError;

const MAX_SIDE: u64 = 32_768;

const MAX_PIXELS: u64 = 1 << 29;

/// Checks the image size that a header declares against the limits.
pub(super) fn check_size(width: u64, height: u64) -> Result<(u32, u32), BakeError> {
    if width.min(height) == 0 {
        Err(image_error("it has no pixels"))
    } else if width.max(height) > MAX_SIDE || width * height > MAX_PIXELS {
        let limits = format!("the limits are {MAX_SIDE} pixels a side and {MAX_PIXELS} in all");
        Err(BakeError::TooLarge(format!(
            "the image is {width}x{height}; {limits}"
        )))
    } else {
        Ok((width as u32, height as u32))
    }
}

/// Decoders abort when an allocation fails, so this first tests that the memory can be allocated.
pub(super) fn probe_memory(size: (u32, u32), bytes_per_pixel: u64) -> Result<(), BakeError> {
    let (width, height) = size;
    let mut probe = Vec::<u8>::new();
    let reserved =
        probe.try_reserve_exact((u64::from(width) * u64::from(height) * bytes_per_pixel) as usize);
    // Without this, the optimiser may remove the unused allocation and assume that it succeeded.
    std::hint::black_box(&probe);
    reserved.map_err(|_| {
        BakeError::TooLarge(format!(
            "there is not enough memory for an image of {width}x{height}"
        ))
    })
}
