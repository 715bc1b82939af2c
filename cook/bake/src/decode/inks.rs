//! The inks of a CMYK image, which its ICC profile converts to colour.

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

/// One pixel's cyan, magenta, yellow and black, where 0 is no ink.
pub(super) type Inks = [u8; 4];

/// Returns `None` if the JPEG file is not in CMYK. The `image` crate gives only RGB, so this asks
/// its decoder directly.
pub(super) fn of_jpeg(bytes: &[u8]) -> Option<Vec<Inks>> {
    let options = DecoderOptions::default()
        .set_strict_mode(false)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX)
        .jpeg_set_out_colorspace(ColorSpace::CMYK);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().ok()?;
    if !matches!(
        decoder.input_colorspace()?,
        ColorSpace::CMYK | ColorSpace::YCCK
    ) {
        return None;
    }
    let samples = decoder.decode().ok()?;
    // Adobe's programs store 0 for full ink, and all others follow them.
    let inverted = |pixel: &[u8; 4]| pixel.map(|sample| !sample);
    Some(samples.as_chunks().0.iter().map(inverted).collect())
}
