//! Images with an ICC profile.

use cookhouse_bake::texture::Usage;
use cookhouse_formats::scene::Channel;
use image::codecs::png::PngEncoder;
use image::codecs::tiff::TiffEncoder;
use image::{ExtendedColorType, ImageEncoder};
use moxcms::ColorProfile;

use crate::decoded::{TRANSLUCENT, assert_pixels_near, cook, decoded_pixels, params};

/// The pixels of every test image. The last two have the same values after conversion to sRGB.
const PIXELS: [[u8; 4]; 3] = [[180, 100, 60, 255], [0, 255, 0, 70], [255; 4]];

fn write_with_profile(mut encoder: impl ImageEncoder, profile: &[u8]) {
    encoder.set_icc_profile(profile.to_vec()).unwrap();
    encoder
        .write_image(PIXELS.as_flattened(), 3, 1, ExtendedColorType::Rgba8)
        .unwrap();
}

fn png_with_profile(profile: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    write_with_profile(PngEncoder::new(&mut file), profile);
    file
}

fn tiff_with_profile(profile: &[u8]) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    write_with_profile(TiffEncoder::new(&mut file), profile);
    file.into_inner()
}

#[test]
fn adobe_rgb_and_display_p3_colour_becomes_srgb() {
    // The expected values were worked out from the primaries and curves of each space.
    for (profile, first_pixel_in_srgb) in [
        (ColorProfile::new_adobe_rgb(), [203, 100, 55, 255]),
        (ColorProfile::new_display_p3(), [193, 95, 49, 255]),
    ] {
        let profile = profile.encode().unwrap();
        for file in [png_with_profile(&profile), tiff_with_profile(&profile)] {
            assert_pixels_near(
                &decoded_pixels(&file),
                &[first_pixel_in_srgb, PIXELS[1], PIXELS[2]],
                1,
            );
        }
    }
}

#[test]
fn srgb_corrupt_and_ignored_profiles_leave_pixels_unchanged() {
    assert_eq!(
        decoded_pixels(&png_with_profile(
            &ColorProfile::new_srgb().encode().unwrap()
        )),
        PIXELS
    );
    let adobe = ColorProfile::new_adobe_rgb().encode().unwrap();
    let truncated = &adobe[..140];
    assert_eq!(decoded_pixels(&png_with_profile(truncated)), PIXELS);

    let mask = params(Usage::Mask(Channel::Red), "format=uncompressed");
    let (_, mips) = cook(&png_with_profile(&adobe), mask);
    assert_eq!(mips[0][0][0], PIXELS[0][0]);
    let mut without_profile = params(TRANSLUCENT, "format=uncompressed");
    without_profile.apply_profile = false;
    let (_, mips) = cook(&png_with_profile(&adobe), without_profile);
    assert_eq!(mips[0], PIXELS);
}
