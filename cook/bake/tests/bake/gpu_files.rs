//! DDS and KTX2 files of the plainer formats, and cube maps.

use cookhouse_bake::lighting::environment;
use cookhouse_bake::texture::bake;
use cookhouse_formats::texture::Texture;
use cookhouse_math::color::unpack_rgb9e5;
use glam::Vec3;

use crate::decoded::{OPAQUE, decoded_pixels, params};

// These are flags of a DDS pixel format.
const ALPHA: u32 = 0x1;
const RGB: u32 = 0x40;
const LUMINANCE: u32 = 0x2_0000;

// These are the values of `VkFormat` that the KTX2 files use.
const R4G4B4A4: u32 = 2;
const R5G6B5: u32 = 4;
const B5G6R5: u32 = 5;
const R8: u32 = 9;
const R8G8: u32 = 16;
const R8G8B8A8_SRGB: u32 = 43;
const BC1_RGB_SRGB: u32 = 132;
const BC1_RGBA_SRGB: u32 = 134;

/// The pixel format of an uncompressed DDS file.
struct DdsFormat {
    flags: u32,
    bits_per_pixel: u32,
    /// The bit masks of red, green, blue and alpha.
    masks: [u32; 4],
}

/// Writes a DDS file of square faces. Six faces make a cube map.
fn dds(side: u32, faces: u32, mips: u32, format: DdsFormat, data: &[u8]) -> Vec<u8> {
    const HEADER_BYTES: u32 = 124;
    const HAS_CAPS_SIZE_FORMAT_AND_MIPS: u32 = 0x2_1007;
    const PIXEL_FORMAT_BYTES: u32 = 32;
    const CAPS_TEXTURE: u32 = 0x1000;
    const CAPS2_ALL_CUBE_FACES: u32 = 0xfe00;

    let caps2 = if faces == 6 { CAPS2_ALL_CUBE_FACES } else { 0 };
    let mut header = [0_u32; 31];
    header[..4].copy_from_slice(&[HEADER_BYTES, HAS_CAPS_SIZE_FORMAT_AND_MIPS, side, side]);
    header[6] = mips;
    header[18..22].copy_from_slice(&[PIXEL_FORMAT_BYTES, format.flags, 0, format.bits_per_pixel]);
    header[22..26].copy_from_slice(&format.masks);
    header[26..28].copy_from_slice(&[CAPS_TEXTURE, caps2]);
    [b"DDS ", bytemuck::cast_slice(&header), data].concat()
}

/// Decodes a DDS file of one pixel.
fn dds_pixel(flags: u32, masks: [u32; 4], data: &[u8]) -> Vec<[u8; 4]> {
    let format = DdsFormat {
        flags,
        bits_per_pixel: 8 * data.len() as u32,
        masks,
    };
    decoded_pixels(&dds(1, 1, 1, format, data))
}

/// Decodes a KTX2 file of one pixel.
fn ktx2_pixel(vulkan_format: u32, metadata: &str, data: &[u8]) -> Vec<[u8; 4]> {
    decoded_pixels(&ktx2(1, 1, vulkan_format, metadata, data))
}

/// Writes a KTX2 file of one mip, with at most one `KEY\0VALUE\0` of metadata.
fn ktx2(side: u32, faces: u32, vulkan_format: u32, metadata: &str, data: &[u8]) -> Vec<u8> {
    const DESCRIPTOR_OFFSET: u32 = 104;
    const DESCRIPTOR_BYTES: u32 = 28;
    const METADATA_OFFSET: u32 = DESCRIPTOR_OFFSET + DESCRIPTOR_BYTES;

    let mut pairs = Vec::new();
    if !metadata.is_empty() {
        pairs.extend((metadata.len() as u32).to_le_bytes());
        pairs.extend(metadata.as_bytes());
        pairs.resize(pairs.len().next_multiple_of(4), 0);
    }
    let metadata_bytes = pairs.len() as u32;
    let data_bytes = data.len() as u32;
    let header = [vulkan_format, 1, side, side, 0, 0, faces, 1, 0];
    let index = [
        DESCRIPTOR_OFFSET,
        DESCRIPTOR_BYTES,
        METADATA_OFFSET,
        metadata_bytes,
        0,
        0,
        0,
        0,
    ];
    // The mip's offset, stored length and uncompressed length have 64 bits each.
    let level = [
        METADATA_OFFSET + metadata_bytes,
        0,
        data_bytes,
        0,
        data_bytes,
        0,
    ];
    // This data format descriptor has no samples, and declares RGB with sRGB's primaries and curve.
    let descriptor = [
        DESCRIPTOR_BYTES,
        0,
        2 | 24 << 16,
        1 | 1 << 8 | 2 << 16,
        0,
        0,
        0,
    ];
    let words = [&header[..], &index, &level, &descriptor].concat();
    [
        b"\xabKTX 20\xbb\r\n\x1a\n",
        bytemuck::cast_slice(&words),
        &pairs,
        data,
    ]
    .concat()
}

#[test]
fn grey_and_packed_formats_give_their_colours() {
    // Each of these is a whole image of one pixel.
    let grey = [[88, 88, 88, 255]];
    let translucent_grey = [[88, 88, 88, 9]];
    let orange = [[255, 130, 0, 255]];
    let red = [[255, 0, 0, 255]];

    assert_eq!(dds_pixel(LUMINANCE, [0xff, 0, 0, 0], &[88]), grey);
    assert_eq!(dds_pixel(LUMINANCE, [0xff, 0xff, 0xff, 0], &[88]), grey);
    assert_eq!(
        dds_pixel(LUMINANCE | ALPHA, [0xff, 0, 0, 0xff00], &[88, 9]),
        translucent_grey
    );
    let rgb565 = [0xf800, 0x07e0, 0x001f, 0];
    assert_eq!(dds_pixel(RGB, rgb565, &[0x00, 0xfc]), orange);
    let rgb555 = [0x7c00, 0x03e0, 0x001f, 0];
    assert_eq!(dds_pixel(RGB, rgb555, &[0x00, 0x7c]), red);
    let rgbx8 = [0xff, 0xff00, 0xff_0000, 0];
    assert_eq!(dds_pixel(RGB, rgbx8, &[1, 2, 3, 0]), [[1, 2, 3, 255]]);

    assert_eq!(ktx2_pixel(R8, "", &[88]), grey);
    assert_eq!(
        ktx2_pixel(R8G8, "KTXswizzle\0rrrg\0", &[88, 9]),
        translucent_grey
    );
    assert_eq!(ktx2_pixel(R5G6B5, "", &[0x00, 0xfc]), orange);
    assert_eq!(ktx2_pixel(B5G6R5, "", &[0x1f, 0x04]), orange);
    assert_eq!(
        ktx2_pixel(R4G4B4A4, "", &[0x34, 0x12]),
        [[0x11, 0x22, 0x33, 0x44]]
    );

    let upside_down = decoded_pixels(&ktx2(2, 1, R8, "KTXorientation\0ru\0", &[1, 2, 3, 4]));
    assert!(upside_down.iter().map(|pixel| pixel[0]).eq([3, 4, 1, 2]));
}

#[test]
fn bc1_punch_through_alpha_applies_only_to_rgba_formats() {
    let block = [0, 0, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff];
    assert_eq!(
        decoded_pixels(&ktx2(4, 1, BC1_RGB_SRGB, "", &block)),
        [[0, 0, 0, 255]; 16]
    );
    assert_eq!(
        decoded_pixels(&ktx2(4, 1, BC1_RGBA_SRGB, "", &block)),
        [[0; 4]; 16]
    );
}

const SIDE: u32 = 16;

/// Returns the direction of a cube map's texel, by the table in the Vulkan specification.
fn direction(texel: u32, side: u32) -> Vec3 {
    let [s, t] =
        [texel % side, texel / side % side].map(|at| (at as f32 + 0.5) / side as f32 * 2.0 - 1.0);
    let faces = [
        [1.0, -t, -s],
        [-1.0, -t, s],
        [s, 1.0, t],
        [s, -1.0, -t],
        [s, -t, 1.0],
        [-s, -t, -1.0],
    ];
    Vec3::from(faces[(texel / (side * side)) as usize]).normalize()
}

/// Returns one cube map as DDS, with a second mip after each face, and as KTX2. Each texel's colour
/// is its direction, mapped to the range from 0 to 1.
pub(crate) fn cubes() -> [Vec<u8>; 2] {
    let texel = |at| {
        (direction(at, SIDE) * 0.5 + 0.5)
            .extend(1.0)
            .to_array()
            .map(cookhouse_bake::texture::srgb_code)
    };
    let faces: Vec<u8> = (0..6 * SIDE * SIDE).flat_map(texel).collect();
    let with_mip = |face: &[u8]| [face, &vec![0; face.len() / 4]].concat();
    let chains: Vec<u8> = faces.chunks(faces.len() / 6).flat_map(with_mip).collect();
    let format = DdsFormat {
        flags: RGB | ALPHA,
        bits_per_pixel: 32,
        masks: [0xff, 0xff00, 0xff_0000, 0xff00_0000],
    };
    [
        dds(SIDE, 6, 2, format, &chains),
        ktx2(SIDE, 6, R8G8B8A8_SRGB, "", &faces),
    ]
}

#[test]
fn a_cube_map_is_an_environment_whose_faces_are_upright_and_unmirrored() {
    for file in cubes() {
        let artefact = environment(&file).unwrap();
        let texture = Texture::open(&artefact).unwrap();
        let texels: Vec<u32> =
            bytemuck::pod_collect_to_vec(&texture.read_mip(&artefact, 0).unwrap());
        for (at, &texel) in (0..).zip(&texels) {
            // The file's space is left-handed: its front, +Z, is the world's -Z, with +X on the
            // right in both.
            let expected = direction(at, texture.shape.width) * Vec3::new(0.5, 0.5, -0.5) + 0.5;
            assert!(
                unpack_rgb9e5(texel).abs_diff_eq(expected, 0.03),
                "texel {at}"
            );
        }
    }
}

#[test]
fn cube_maps_cook_as_inputs_but_are_rejected_in_materials() {
    let [dds, ktx2] = cubes();
    let mut params = params(OPAQUE, "format=uncompressed");
    assert!(
        bake(&dds, params)
            .unwrap_err()
            .to_string()
            .contains("cube map")
    );
    params.allow_cube = true;
    let artefact = bake(&dds, params).unwrap();
    let texture = Texture::open(&artefact).unwrap();
    assert_eq!((texture.shape.faces, texture.mips.len()), (6, 5));
    assert!(ktx2.ends_with(&texture.read_mip(&artefact, 0).unwrap()));
}
