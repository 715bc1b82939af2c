//! Images with an ICC profile.

use cookhouse_bake::texture::Usage;
use cookhouse_formats::scene::Channel;
use image::codecs::png::PngEncoder;
use image::codecs::tiff::TiffEncoder;
use image::{ExtendedColorType, ImageEncoder};
use moxcms::{
    ColorProfile, DataColorSpace, LutDataType, LutStore, LutType, LutWarehouse, Matrix3d,
};
use tiff::encoder::colortype::CMYK8;

use crate::decoded::{TRANSLUCENT, assert_pixels_near, cook, decoded_pixels, params};
use crate::psd_files::cmyk_document;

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

#[test]
fn a_grey_profile_gives_its_curve() {
    let mut file = Vec::new();
    let mut encoder = PngEncoder::new(&mut file);
    let profile = ColorProfile::new_gray_with_gamma(1.8).encode().unwrap();
    encoder.set_icc_profile(profile).unwrap();
    encoder
        .write_image(&[128, 70], 1, 1, ExtendedColorType::La8)
        .unwrap();
    // (128 / 255)^1.8 is 0.289, which is 146 in sRGB.
    assert_pixels_near(&decoded_pixels(&file), &[[146, 146, 146, 70]], 1);
}

/// A profile that has only a table, with two points along each axis. `linear_srgb` gives the colour
/// of each corner, whose first channel is the highest bit.
fn table_profile(
    color_space: DataColorSpace,
    channels: u8,
    linear_srgb: impl Fn(u32) -> [u32; 3],
) -> Vec<u8> {
    // These rows give X, Y and Z from sRGB, for the white of ICC's connection space.
    const TO_XYZ: [[f32; 3]; 3] = [
        [0.4361, 0.3851, 0.1431],
        [0.2225, 0.7169, 0.0606],
        [0.0139, 0.0971, 0.7139],
    ];
    let mut table = Vec::new();
    for corner in 0..1 << channels {
        let color = glam::UVec3::from(linear_srgb(corner)).as_vec3();
        table.extend(TO_XYZ.map(|row| (color.dot(row.into()) * 32_768.0) as u16));
    }
    let mut profile = ColorProfile::default();
    profile.color_space = color_space;
    profile.pcs = DataColorSpace::Xyz;
    profile.lut_a_to_b_perceptual = Some(LutWarehouse::Lut(LutDataType {
        num_input_channels: channels,
        num_output_channels: 3,
        num_clut_grid_points: 2,
        matrix: Matrix3d::IDENTITY,
        num_input_table_entries: 2,
        num_output_table_entries: 2,
        input_table: LutStore::Store16([0, u16::MAX].repeat(channels.into())),
        clut_table: LutStore::Store16(table),
        output_table: LutStore::Store16([0, u16::MAX].repeat(3)),
        lut_type: LutType::Lut16,
    }));
    profile.encode().unwrap()
}

#[test]
fn an_rgb_profile_of_tables_gives_its_colours() {
    let linear = table_profile(DataColorSpace::Rgb, 3, |corner| {
        [2, 1, 0].map(|bit| corner >> bit & 1)
    });
    // The linear values 180, 100 and 60 out of 255 are 219, 168 and 133 in sRGB.
    assert_pixels_near(
        &decoded_pixels(&png_with_profile(&linear)),
        &[[219, 168, 133, 255], PIXELS[1], PIXELS[2]],
        2,
    );
}

/// A JPEG file of 8 by 8 pixels that all have these inks, as Adobe's programs store them.
fn cmyk_jpeg(inks: [u8; 4], profile: &[u8]) -> Vec<u8> {
    let mut file = vec![0xff, 0xd8];
    let mut segment = |marker: u8, parts: &[&[u8]]| {
        let data = parts.concat();
        file.extend([0xff, marker]);
        file.extend((data.len() as u16 + 2).to_be_bytes());
        file.extend(data);
    };
    segment(0xe2, &[b"ICC_PROFILE\0\x01\x01", profile]);
    segment(0xee, &[b"Adobe\0\x64\0\0\0\0\0"]);
    // With a quantiser of 8, a flat block's only coefficient is its value less 128.
    segment(0xdb, &[&[0], &[8; 64]]);
    let components = [1, 2, 3, 4].map(|id| [id, 0x11, 0]);
    segment(0xc0, &[&[8, 0, 8, 0, 8, 4], components.as_flattened()]);
    // A coefficient's length in bits has itself as a code of 4 bits. A 0 bit ends the block.
    segment(
        0xc4,
        &[&[0x00, 0, 0, 0, 9], &[0; 12], &[0, 1, 2, 3, 4, 5, 6, 7, 8]],
    );
    segment(0xc4, &[&[0x10, 1], &[0; 15], &[0]]);
    segment(0xda, &[&[4, 1, 0, 2, 0, 3, 0, 4, 0, 0, 63, 0]]);
    let mut bits = String::new();
    for ink in inks {
        let value = i32::from(!ink) - 128;
        let length = (32 - value.unsigned_abs().leading_zeros()) as usize;
        let code = if value < 0 {
            value + (1 << length) - 1
        } else {
            value
        };
        bits += &format!("{length:04b}{code:0length$b}0");
    }
    bits += "1111111";
    for digits in bits.as_bytes().as_chunks::<8>().0 {
        let byte = u8::from_str_radix(str::from_utf8(digits).unwrap(), 2).unwrap();
        file.push(byte);
        if byte == 0xff {
            file.push(0);
        }
    }
    [file, vec![0xff, 0xd9]].concat()
}

#[test]
fn a_cmyk_profile_gives_the_colour_of_the_inks() {
    // Each ink absorbs its share of the linear light, and black absorbs all three channels.
    let profile = table_profile(DataColorSpace::Cmyk, 4, |corner| {
        [3, 2, 1].map(|bit| !(corner >> bit | corner) & 1)
    });
    let inks = [0, 128, 191, 64];
    // These leave 0.749, 0.373 and 0.188 of the light.
    let expected = [224, 164, 120, 255];

    let mut tiff = std::io::Cursor::new(Vec::new());
    let mut encoder = tiff::encoder::TiffEncoder::new(&mut tiff).unwrap();
    let mut image = encoder.new_image::<CMYK8>(1, 1).unwrap();
    image
        .encoder()
        .write_tag(tiff::tags::Tag::IccProfile, &profile[..])
        .unwrap();
    image.write_data(&inks).unwrap();
    for file in [
        tiff.into_inner(),
        cmyk_jpeg(inks, &profile),
        cmyk_document(inks, None, &profile),
    ] {
        assert_pixels_near(&decoded_pixels(&file)[..1], &[expected], 2);
    }
    let translucent = cmyk_document(inks, Some(170), &profile);
    assert_pixels_near(
        &decoded_pixels(&translucent)[..1],
        &[[224, 164, 120, 170]],
        2,
    );
}
