//! DDS and KTX2 files of the plainer formats, and cube maps.

use cookhouse_bake::lighting::environment;
use cookhouse_bake::texture::bake;
use cookhouse_formats::color::unpack_rgb9e5;
use cookhouse_formats::texture::Texture;
use glam::Vec3;

use crate::decoded::{OPAQUE, codes, params};

const ALPHA: u32 = 0x1;
const RGB: u32 = 0x40;
const LUMINANCE: u32 = 0x2_0000;

/// `format` is the flags, the bits of a pixel, and the masks of red, green, blue and alpha.
fn dds(side: u32, faces: u32, mips: u32, format: [u32; 6], data: &[u8]) -> Vec<u8> {
    let mut header = [0_u32; 31];
    header[..7].copy_from_slice(&[124, 0x2_1007, side, side, 0, 0, mips]);
    header[18..21].copy_from_slice(&[32, format[0], 0]);
    header[21..26].copy_from_slice(&format[1..]);
    header[26..28].copy_from_slice(&[0x1000, if faces == 6 { 0xfe00 } else { 0 }]);
    [b"DDS ", bytemuck::cast_slice(&header), data].concat()
}

/// Writes a KTX2 file of one mip, with at most one `KEY\0VALUE\0` of metadata.
fn ktx2(side: u32, faces: u32, vulkan_format: u32, metadata: &str, data: &[u8]) -> Vec<u8> {
    let mut pairs = [&(metadata.len() as u32).to_le_bytes(), metadata.as_bytes()].concat();
    pairs.resize(
        if metadata.is_empty() {
            0
        } else {
            pairs.len().next_multiple_of(4)
        },
        0,
    );
    let header = [vulkan_format, 1, side, side, 0, 0, faces, 1, 0];
    let index = [104, 28, 132, pairs.len() as u32, 0, 0, 0, 0];
    let level = [
        132 + pairs.len() as u32,
        0,
        data.len() as u32,
        0,
        data.len() as u32,
        0,
    ];
    let descriptor = [28, 0, 2 | 24 << 16, 1 | 1 << 8 | 2 << 16, 0, 0, 0];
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
    let orange = [255, 130, 0, 255];
    for (index, (file, wanted)) in [
        (
            dds(1, 1, 1, [LUMINANCE, 8, 0xff, 0, 0, 0], &[88]),
            [88, 88, 88, 255],
        ),
        (
            dds(1, 1, 1, [LUMINANCE, 8, 0xff, 0xff, 0xff, 0], &[88]),
            [88, 88, 88, 255],
        ),
        (
            dds(
                1,
                1,
                1,
                [LUMINANCE | ALPHA, 16, 0xff, 0, 0, 0xff00],
                &[88, 9],
            ),
            [88, 88, 88, 9],
        ),
        (
            dds(1, 1, 1, [RGB, 16, 0xf800, 0x07e0, 0x001f, 0], &[0x00, 0xfc]),
            orange,
        ),
        (
            dds(1, 1, 1, [RGB, 16, 0x7c00, 0x03e0, 0x001f, 0], &[0x00, 0x7c]),
            [255, 0, 0, 255],
        ),
        (
            dds(
                1,
                1,
                1,
                [RGB, 32, 0xff, 0xff00, 0xff_0000, 0],
                &[1, 2, 3, 0],
            ),
            [1, 2, 3, 255],
        ),
        (ktx2(1, 1, 9, "", &[88]), [88, 88, 88, 255]),
        (
            ktx2(1, 1, 16, "KTXswizzle\0rrrg\0", &[88, 9]),
            [88, 88, 88, 9],
        ),
        (ktx2(1, 1, 4, "", &[0x00, 0xfc]), orange),
        (ktx2(1, 1, 5, "", &[0x1f, 0x04]), orange),
        (ktx2(1, 1, 2, "", &[0x34, 0x12]), [0x11, 0x22, 0x33, 0x44]),
    ]
    .into_iter()
    .enumerate()
    {
        assert_eq!(codes(&file), [wanted], "file {index}");
    }
    let upside_down = codes(&ktx2(2, 1, 9, "KTXorientation\0ru\0", &[1, 2, 3, 4]));
    assert!(upside_down.iter().map(|pixel| pixel[0]).eq([3, 4, 1, 2]));
}

#[test]
fn the_fourth_colour_of_a_bc1_block_is_clear_only_if_the_format_has_alpha() {
    let block = [0, 0, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff];
    assert_eq!(codes(&ktx2(4, 1, 132, "", &block)), [[0, 0, 0, 255]; 16]);
    assert_eq!(codes(&ktx2(4, 1, 134, "", &block)), [[0; 4]; 16]);
}

const SIDE: u32 = 16;

/// Where a texel looks in the space that samples the cube, by the table of the Vulkan
/// specification.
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
    let format = [RGB | ALPHA, 32, 0xff, 0xff00, 0xff_0000, 0xff00_0000];
    [
        dds(SIDE, 6, 2, format, &chains),
        ktx2(SIDE, 6, 43, "", &faces),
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
            let wanted = direction(at, texture.shape.width) * Vec3::new(0.5, 0.5, -0.5) + 0.5;
            assert!(unpack_rgb9e5(texel).abs_diff_eq(wanted, 0.03), "texel {at}");
        }
    }
}

#[test]
fn a_cube_map_on_its_own_stays_one_and_a_material_refuses_it() {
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
