//! Every kind of image file, intact and corrupt.

use std::io::Cursor;

use cookhouse_bake::decoded_size;
use cookhouse_bake::texture::{Usage, bake};
use cookhouse_fixtures::images::{clouds, encoded, png};
use cookhouse_fixtures::measure::psnr;
use cookhouse_fixtures::noise::Random;
use ddsfile::{D3DFormat, Dds, NewD3dParams};
use exr::prelude::{Image, SpecificChannels, Vec2, WritableImage};
use image::{DynamicImage, ImageFormat, Rgba, RgbaImage};

use crate::decoded::{OPAQUE, TRANSLUCENT, cook_hdr, decoded_pixels, params};

const WIDTH: u32 = 24;
const HEIGHT: u32 = 12;

// These are values of `VkFormat`.
const VK_FORMAT_UNDEFINED: u32 = 0;
const VK_FORMAT_R8G8B8A8_SRGB: u32 = 43;

// These are colour models of KTX2's data format descriptor.
const MODEL_RGBSDA: u32 = 1;
const MODEL_UASTC: u32 = 166;

// These are TGA image types.
const TGA_TRUE_COLOR: u8 = 2;
const TGA_GREY: u8 = 3;

pub(crate) fn exr(
    width: usize,
    height: usize,
    linear_color: impl Fn(usize, usize) -> [f32; 3] + Sync,
) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let channels = SpecificChannels::rgb(|Vec2(x, y)| <(f32, f32, f32)>::from(linear_color(x, y)));
    Image::from_channels((width, height), channels)
        .write()
        .non_parallel()
        .to_buffered(&mut file)
        .unwrap();
    file.into_inner()
}

fn source() -> DynamicImage {
    RgbaImage::from_fn(WIDTH, HEIGHT, |x, y| Rgba(clouds(x * 3, y * 3))).into()
}

fn dds(format: D3DFormat, data: Vec<u8>) -> Vec<u8> {
    let shape = NewD3dParams {
        width: WIDTH,
        height: HEIGHT,
        depth: None,
        format,
        mipmap_levels: None,
        caps2: None,
    };
    let mut file = Vec::new();
    Dds {
        data,
        ..Dds::new_d3d(shape).unwrap()
    }
    .write(&mut file)
    .unwrap();
    file
}

/// A KTX2 file of one mip. Basis files have no Vulkan format; their colour model tells them apart.
fn ktx2(vulkan_format: u32, color_model: u32, data: &[u8]) -> Vec<u8> {
    let header = [vulkan_format, 1, WIDTH, HEIGHT, 0, 0, 1, 1, 0];
    // The descriptor lies at byte 104 and has 44 bytes. The mip's data follows at byte 160.
    let index = [104, 44, 0, 0, 0, 0, 0, 0];
    let level = [160, 0, data.len() as u32, 0, data.len() as u32, 0];
    let descriptor = [
        44,
        0,
        2 | 40 << 16,
        color_model | 1 << 8 | 2 << 16,
        0x0303,
        16,
        0,
        127 << 16 | 3 << 24,
        0,
        0,
        u32::MAX,
    ];
    let words = [&header[..], &index, &level, &descriptor, &[0; 3]].concat();
    [
        b"\xabKTX 20\xbb\r\n\x1a\n",
        bytemuck::cast_slice(&words),
        data,
    ]
    .concat()
}

/// UASTC blocks in mode 8, which is one colour: the mode's 5 bits, then red, green, blue and alpha.
fn uastc(color: impl Fn(u32) -> [u8; 4]) -> Vec<u8> {
    let block = |index| (0x17 | u128::from(u32::from_le_bytes(color(index))) << 5).to_le_bytes();
    ktx2(
        VK_FORMAT_UNDEFINED,
        MODEL_UASTC,
        &(0..WIDTH * HEIGHT / 16).flat_map(block).collect::<Vec<_>>(),
    )
}

fn lossless_files() -> Vec<Vec<u8>> {
    let formats = [
        ImageFormat::Png,
        ImageFormat::Tga,
        ImageFormat::Bmp,
        ImageFormat::Tiff,
        ImageFormat::WebP,
    ];
    let bgra = source()
        .into_rgba8()
        .pixels()
        .flat_map(|&Rgba([r, g, b, a])| [b, g, r, a])
        .collect();
    let more = [
        encoded(source().into_rgba16(), ImageFormat::Png),
        encoded(source().into_rgba16(), ImageFormat::Tiff),
        dds(D3DFormat::A8R8G8B8, bgra),
        ktx2(VK_FORMAT_R8G8B8A8_SRGB, MODEL_RGBSDA, source().as_bytes()),
    ];
    let mut files = formats.map(|format| encoded(source(), format)).to_vec();
    files.extend(more);
    files
}

fn jpeg() -> Vec<u8> {
    encoded(source().into_rgb8(), ImageFormat::Jpeg)
}

fn every_kind() -> Vec<Vec<u8>> {
    let hdr = encoded(source().into_rgb32f(), ImageFormat::Hdr);
    let others = vec![
        jpeg(),
        hdr,
        exr(8, 8, |x, y| [x as f32, y as f32, 1.0]),
        uastc(|_| [9; 4]),
    ];
    [
        lossless_files(),
        others,
        crate::tiff_files::samples(),
        crate::psd_files::samples(),
    ]
    .concat()
}

#[test]
fn lossless_files_decode_exactly_and_jpeg_approximately() {
    for (index, file) in lossless_files().iter().enumerate() {
        assert!(
            decoded_pixels(file).as_flattened() == source().as_bytes(),
            "file {index}"
        );
    }
    let actual = decoded_pixels(&jpeg())
        .into_iter()
        .flat_map(|[r, g, b, _]| [r, g, b]);
    assert!(psnr(actual.zip(source().into_rgb8().into_raw())) > 32.0);
}

/// Writes an uncompressed TGA file of one pixel, whose bytes are `data`.
fn tga(image_type: u8, alpha_bits: u8, data: &[u8]) -> Vec<u8> {
    let mut header = [0; 18];
    header[2] = image_type;
    // The width and the height are 16-bit numbers.
    header[12..16].copy_from_slice(&[1, 0, 1, 0]);
    header[16] = 8 * data.len() as u8;
    header[17] = alpha_bits;
    [&header, data].concat()
}

#[test]
fn tga_alpha_follows_the_declared_attributes_type() {
    let pixel = |alpha_bits: u8, attributes_type: Option<u8>| {
        let mut file = tga(TGA_TRUE_COLOR, alpha_bits, &[0, 20, 40, 51]);
        if let Some(attributes_type) = attributes_type {
            // The extension area ends with the attributes type, and the footer points at the area.
            let extension_offset = file.len() as u32;
            file.extend([0; 494]);
            file.push(attributes_type);
            file.extend(extension_offset.to_le_bytes());
            file.extend([0; 4]);
            file.extend(b"TRUEVISION-XFILE.\0");
        }
        decoded_pixels(&file)[0]
    };
    // Attributes type 0 means no alpha, 3 straight alpha, and 4 premultiplied alpha.
    assert_eq!([pixel(0, None), pixel(8, Some(0))], [[40, 20, 0, 255]; 2]);
    assert_eq!([pixel(8, None), pixel(0, Some(3))], [[40, 20, 0, 51]; 2]);
    assert_eq!(pixel(8, Some(4)), [200, 100, 0, 51]);
}

#[test]
fn a_tga_whose_alpha_bits_do_not_fit_its_pixels_is_opaque() {
    let pixel =
        |image_type, alpha_bits, data: &[u8]| decoded_pixels(&tga(image_type, alpha_bits, data))[0];
    assert_eq!(pixel(TGA_GREY, 0, &[90, 0]), [90, 90, 90, 255]);
    assert_eq!(pixel(TGA_GREY, 8, &[90, 51]), [90, 90, 90, 51]);
    assert_eq!(pixel(TGA_TRUE_COLOR, 8, &[0, 20, 40]), [40, 20, 0, 255]);
}

#[test]
fn block_compressed_sources_are_decoded() {
    let color = |block: u32| [block as u8 * 10, 200, 30, 255 - block as u8];
    let expected: Vec<_> = (0..WIDTH * HEIGHT)
        .map(|at| color(at / WIDTH / 4 * (WIDTH / 4) + at % WIDTH / 4))
        .collect();
    assert_eq!(decoded_pixels(&uastc(color)), expected);
    // Pure red and pure blue in RGB565, with every texel on the second.
    let blue = [0x00, 0xf8, 0x1f, 0x00, 0x55, 0x55, 0x55, 0x55].repeat(expected.len() / 16);
    assert_eq!(
        decoded_pixels(&dds(D3DFormat::DXT1, blue)),
        vec![[0, 0, 255, 255]; expected.len()]
    );
}

#[test]
fn float_files_are_linear_and_integer_files_are_srgb() {
    let linear_color =
        |file: &[u8]| cook_hdr(file, params(Usage::Hdr, "format=uncompressed")).1[0][0];
    let radiance = encoded(
        image::Rgb32FImage::from_pixel(4, 4, [64.0, 0.5, 0.0].into()),
        ImageFormat::Hdr,
    );
    for file in [radiance, exr(4, 4, |_, _| [64.0, 0.5, 0.0])] {
        assert_eq!(
            (linear_color(&file), decoded_pixels(&file)[0]),
            ([64.0, 0.5, 0.0], [255, 188, 0, 255])
        );
    }
    assert!((linear_color(&png(4, 4, |_, _| [188; 4]))[0] - 0.503).abs() < 0.001);
}

#[test]
fn truncated_files_are_rejected_unless_no_pixel_was_lost() {
    for (index, file) in every_kind().iter().enumerate() {
        let whole = bake(file, params(TRANSLUCENT, "format=uncompressed")).unwrap();
        for length in (0..file.len()).step_by(5) {
            let cut = bake(&file[..length], params(TRANSLUCENT, "format=uncompressed"));
            assert!(
                cut.ok().is_none_or(|cut| cut == whole),
                "file {index} cut to {length} of {} bytes",
                file.len()
            );
        }
    }
}

#[test]
fn corrupt_image_files_never_panic() {
    let mut random = Random(1);
    for file in every_kind() {
        for _ in 0..300 {
            // The header is where the risk lies.
            let (head, rest) = file.split_at(file.len().min(40 << random.below(5)));
            let damaged = [&random.corrupt(head), rest].concat();
            if decoded_size(&damaged).is_ok_and(|(width, height)| width * height < 1 << 14) {
                // Either result is acceptable, as only a panic fails the test.
                _ = bake(&damaged, params(OPAQUE, "format=uncompressed"));
            }
        }
    }
}

#[test]
fn unreadable_images_are_rejected_with_the_cause() {
    let mut array = ktx2(
        VK_FORMAT_R8G8B8A8_SRGB,
        MODEL_RGBSDA,
        &source().as_bytes().repeat(6),
    );
    const LAYER_COUNT_OFFSET: usize = 32;
    array[LAYER_COUNT_OFFSET] = 6;
    for (file, cause) in [
        (
            png(32_769, 1, |_, _| [0; 4]),
            "the limits are 32768 pixels a side",
        ),
        (
            b"version https://git-lfs.github.com/spec/v1".to_vec(),
            "Git LFS",
        ),
        (b"this is a note, and not an image".to_vec(), "none of png"),
        (array, "arrays"),
    ] {
        let error = bake(&file, OPAQUE).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
