//! Images with an ICC profile.

use cookhouse_bake::texture::Usage;
use cookhouse_formats::scene::Channel;
use image::codecs::png::PngEncoder;
use image::codecs::tiff::TiffEncoder;
use image::{ExtendedColorType, ImageEncoder};
use moxcms::ColorProfile;

use crate::decoded::{TRANSLUCENT, assert_codes_near, codes, cook, params};

const PIXELS: [[u8; 4]; 3] = [[180, 100, 60, 255], [0, 255, 0, 70], [255; 4]];

fn write(mut encoder: impl ImageEncoder, profile: &[u8]) {
    encoder.set_icc_profile(profile.to_vec()).unwrap();
    encoder
        .write_image(PIXELS.as_flattened(), 3, 1, ExtendedColorType::Rgba8)
        .unwrap();
}

fn png(profile: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    write(PngEncoder::new(&mut file), profile);
    file
}

fn tiff(profile: &[u8]) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    write(TiffEncoder::new(&mut file), profile);
    file.into_inner()
}

#[test]
fn adobe_rgb_and_display_p3_colour_becomes_srgb() {
    // Worked out from the primaries and curves of each space.
    for (profile, first) in [
        (ColorProfile::new_adobe_rgb(), [203, 100, 55, 255]),
        (ColorProfile::new_display_p3(), [193, 95, 49, 255]),
    ] {
        let profile = profile.encode().unwrap();
        for file in [png(&profile), tiff(&profile)] {
            assert_codes_near(&codes(&file), &[first, PIXELS[1], PIXELS[2]], 1);
        }
    }
}

#[test]
fn srgb_damaged_profiles_data_and_ignored_profiles_keep_their_codes() {
    assert_eq!(
        codes(&png(&ColorProfile::new_srgb().encode().unwrap())),
        PIXELS
    );
    let adobe = ColorProfile::new_adobe_rgb().encode().unwrap();
    assert_eq!(codes(&png(&adobe[..140])), PIXELS);

    let mask = params(Usage::Mask(Channel::Red), "format=uncompressed");
    assert_eq!(cook(&png(&adobe), mask).1[0][0][0], PIXELS[0][0]);
    let mut ignoring = params(TRANSLUCENT, "format=uncompressed");
    ignoring.apply_profile = false;
    assert_eq!(cook(&png(&adobe), ignoring).1[0], PIXELS);
}
