//! TIFF files of each colour model and layout, and GeoTIFF heights.

use std::collections::BTreeMap;
use std::io::Write;

use cookhouse_bake::terrain::{MapParams, Step};
use cookhouse_bake::texture::{Usage, bake};
use cookhouse_formats::terrain::{TerrainChunkTable, TerrainSurface};
use glam::DVec2;
use half::f16;

use crate::decoded::{OPAQUE, assert_pixels_near, cook_hdr, decoded_pixels, params};

// These are the numbers of TIFF tags.
const WIDTH: u16 = 256;
const HEIGHT: u16 = 257;
const BITS: u16 = 258;
const COMPRESSION: u16 = 259;
const PHOTOMETRIC: u16 = 262;
const STRIP_OFFSETS: u16 = 273;
const SAMPLES: u16 = 277;
const STRIP_BYTE_COUNTS: u16 = 279;
const PLANAR: u16 = 284;
const PREDICTOR: u16 = 317;
const COLOR_MAP: u16 = 320;
const TILE_WIDTH: u16 = 322;
const TILE_LENGTH: u16 = 323;
const TILE_OFFSETS: u16 = 324;
const TILE_BYTE_COUNTS: u16 = 325;
const EXTRA_SAMPLES: u16 = 338;
const SAMPLE_FORMAT: u16 = 339;
const SUBSAMPLING: u16 = 530;
const GDAL_METADATA: u16 = 42_112;
const GDAL_NO_DATA: u16 = 42_113;

// These are values of the `PHOTOMETRIC` tag.
const WHITE_IS_ZERO: u32 = 0;
const BLACK_IS_ZERO: u32 = 1;
const RGB: u32 = 2;
const PALETTE: u32 = 3;
const CMYK: u32 = 5;
const YCBCR: u32 = 6;
const CIELAB: u32 = 8;

// These are values of the `EXTRA_SAMPLES` tag.
const UNSPECIFIED: u32 = 0;
const PREMULTIPLIED_ALPHA: u32 = 1;
const STRAIGHT_ALPHA: u32 = 2;

// These are values of the `SAMPLE_FORMAT` tag.
const UNSIGNED: u32 = 1;
const SIGNED: u32 = 2;
const FLOAT: u32 = 3;

// These are values of the `COMPRESSION`, `PLANAR` and `PREDICTOR` tags, in that order.
const DEFLATE: u32 = 8;
const SEPARATE_PLANES: u32 = 2;
const HORIZONTAL_DIFFERENCES: u32 = 2;

/// The value of one tag in a file's directory.
struct Entry {
    field_type: u16,
    count: usize,
    bytes: Vec<u8>,
}

impl Entry {
    fn ascii(text: &str) -> Self {
        let bytes = format!("{text}\0").into_bytes();
        Self {
            field_type: 2,
            count: bytes.len(),
            bytes,
        }
    }

    fn shorts(values: &[u32]) -> Self {
        let to_short = |&value: &u32| u16::try_from(value).unwrap().to_be_bytes();
        Self {
            field_type: 3,
            count: values.len(),
            bytes: values.iter().flat_map(to_short).collect(),
        }
    }
}

/// Writes a big-endian TIFF file. The chunks are tiles if the tags give a tile size, and otherwise
/// one strip for each plane.
fn tiff(
    size: [u32; 2],
    tags: &[(u16, &[u32])],
    texts: &[(u16, &str)],
    chunks: &[Vec<u8>],
) -> Vec<u8> {
    let [width, height] = size;
    let mut file = b"MM\0*\0\0\0\0".to_vec();
    let mut offsets = Vec::new();
    for chunk in chunks {
        offsets.push(file.len() as u32);
        file.extend(chunk);
    }
    let lengths: Vec<u32> = chunks.iter().map(|chunk| chunk.len() as u32).collect();
    let is_tiled = tags.iter().any(|(tag, _)| *tag == TILE_WIDTH);
    let [offsets_tag, lengths_tag] = if is_tiled {
        [TILE_OFFSETS, TILE_BYTE_COUNTS]
    } else {
        [STRIP_OFFSETS, STRIP_BYTE_COUNTS]
    };
    let placement: [(u16, &[u32]); 4] = [
        (WIDTH, &[width]),
        (HEIGHT, &[height]),
        (offsets_tag, &offsets),
        (lengths_tag, &lengths),
    ];
    let mut entries = BTreeMap::new();
    for (tag, values) in placement.iter().chain(tags) {
        entries.insert(*tag, Entry::shorts(values));
    }
    for (tag, text) in texts {
        entries.insert(*tag, Entry::ascii(text));
    }
    let mut directory = (entries.len() as u16).to_be_bytes().to_vec();
    for (tag, mut entry) in entries {
        directory.extend(tag.to_be_bytes());
        directory.extend(entry.field_type.to_be_bytes());
        directory.extend((entry.count as u32).to_be_bytes());
        // A value of more than four bytes is stored outside the directory.
        if entry.bytes.len() > 4 {
            directory.extend((file.len() as u32).to_be_bytes());
            file.extend(entry.bytes);
        } else {
            entry.bytes.resize(4, 0);
            directory.extend(entry.bytes);
        }
    }
    let directory_offset = file.len() as u32;
    file[4..8].copy_from_slice(&directory_offset.to_be_bytes());
    [file, directory, vec![0; 4]].concat()
}

fn deflated(data: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
    encoder.write_all(data).unwrap();
    encoder.finish().unwrap()
}

/// Writes an indexed image with two rows of three 4-bit indices.
fn palette_file() -> Vec<u8> {
    let ramp = |step: u32| (0..16).map(move |index| (index * step) << 8);
    let map: Vec<u32> = ramp(17).chain(ramp(3)).chain(ramp(0)).collect();
    tiff(
        [3, 2],
        &[(BITS, &[4]), (PHOTOMETRIC, &[PALETTE]), (COLOR_MAP, &map)],
        &[],
        &[vec![0x01, 0xf0, 0x23, 0x40]],
    )
}

/// Writes a YCbCr image of two 2×2 blocks. The first holds greys, and the second BT.601's red.
fn subsampled_file() -> Vec<u8> {
    let tags: [(u16, &[u32]); 4] = [
        (BITS, &[8]),
        (SAMPLES, &[3]),
        (PHOTOMETRIC, &[YCBCR]),
        (SUBSAMPLING, &[2, 2]),
    ];
    tiff(
        [4, 2],
        &tags,
        &[],
        &[vec![10, 20, 30, 40, 128, 128, 76, 76, 76, 76, 85, 255]],
    )
}

fn planar_color(x: u32, y: u32) -> [u8; 4] {
    [x as u8 * 9, y as u8 * 11, (x + y) as u8, 255]
}

/// Writes 20×18 pixels in planar tiles of 16, so that the right and bottom tiles are partial.
fn planar_tiles_file() -> Vec<u8> {
    let tile = |index: u32| {
        let sample = |at: u32| {
            let x = index % 2 * 16 + at % 16;
            let y = index / 2 % 2 * 16 + at / 16;
            if x < 20 && y < 18 {
                planar_color(x, y)[index as usize / 4]
            } else {
                77
            }
        };
        deflated(&(0..256).map(sample).collect::<Vec<_>>())
    };
    let tags: [(u16, &[u32]); 7] = [
        (BITS, &[8]),
        (SAMPLES, &[3]),
        (PHOTOMETRIC, &[RGB]),
        (PLANAR, &[SEPARATE_PLANES]),
        (COMPRESSION, &[DEFLATE]),
        (TILE_WIDTH, &[16]),
        (TILE_LENGTH, &[16]),
    ];
    tiff([20, 18], &tags, &[], &(0..12).map(tile).collect::<Vec<_>>())
}

pub(crate) fn samples() -> Vec<Vec<u8>> {
    vec![palette_file(), subsampled_file(), planar_tiles_file()]
}

#[test]
fn palettes_subsampled_chroma_and_planar_tiles_give_their_colours() {
    assert_eq!(
        decoded_pixels(&palette_file()),
        [0, 1, 15, 2, 3, 4].map(|index| [index * 17, index * 3, 0, 255])
    );
    let grey = |code| [code, code, code, 255];
    let red = [254, 0, 0, 255];
    assert_pixels_near(
        &decoded_pixels(&subsampled_file()),
        &[grey(10), grey(20), red, red, grey(30), grey(40), red, red],
        1,
    );
    let expected: Vec<_> = (0..20 * 18)
        .map(|at| planar_color(at % 20, at / 20))
        .collect();
    assert_eq!(decoded_pixels(&planar_tiles_file()), expected);
}

#[test]
fn each_colour_model_and_kind_of_alpha_gives_straight_rgba() {
    let pixel = |photometric: u32, extra: &[u32], data: &[u8]| {
        let samples = [data.len() as u32];
        let photometric = [photometric];
        let mut tags: Vec<(u16, &[u32])> = vec![
            (BITS, &[8]),
            (SAMPLES, &samples),
            (PHOTOMETRIC, &photometric),
        ];
        if !extra.is_empty() {
            tags.push((EXTRA_SAMPLES, extra));
        }
        decoded_pixels(&tiff([1, 1], &tags, &[], &[data.to_vec()]))[0]
    };
    assert_eq!(pixel(WHITE_IS_ZERO, &[], &[55]), [200, 200, 200, 255]);
    assert_eq!(
        pixel(BLACK_IS_ZERO, &[STRAIGHT_ALPHA], &[55, 128]),
        [55, 55, 55, 128]
    );
    assert_eq!(
        pixel(RGB, &[PREMULTIPLIED_ALPHA], &[40, 20, 0, 51]),
        [200, 100, 0, 51]
    );
    assert_eq!(
        pixel(RGB, &[UNSPECIFIED], &[40, 20, 0, 51]),
        [40, 20, 0, 51]
    );
    assert_eq!(pixel(RGB, &[], &[40, 20, 0, 51]), [40, 20, 0, 51]);
    assert_eq!(pixel(CMYK, &[], &[0, 255, 55, 51]), [204, 0, 160, 255]);
}

#[test]
fn the_tiff_predictor_skips_unused_channels() {
    let tags: [(u16, &[u32]); 6] = [
        (BITS, &[8]),
        (SAMPLES, &[5]),
        (PHOTOMETRIC, &[RGB]),
        (EXTRA_SAMPLES, &[UNSPECIFIED; 2]),
        (COMPRESSION, &[DEFLATE]),
        (PREDICTOR, &[HORIZONTAL_DIFFERENCES]),
    ];
    let file = tiff(
        [2, 1],
        &tags,
        &[],
        &[deflated(&[10, 20, 30, 40, 50, 1, 2, 3, 4, 5])],
    );
    assert_eq!(decoded_pixels(&file), [[10, 20, 30, 40], [11, 22, 33, 44]]);
}

#[test]
fn grey_float_tiffs_of_16_32_and_64_bits_decode_as_linear() {
    let widths = [
        f16::from_f32(6.5).to_be_bytes().to_vec(),
        6.5_f32.to_be_bytes().into(),
        6.5_f64.to_be_bytes().into(),
    ];
    for data in widths {
        let tags: [(u16, &[u32]); 3] = [
            (BITS, &[data.len() as u32 * 8]),
            (PHOTOMETRIC, &[BLACK_IS_ZERO]),
            (SAMPLE_FORMAT, &[FLOAT]),
        ];
        let file = tiff([1, 1], &tags, &[], &[data]);
        assert_eq!(
            cook_hdr(&file, params(Usage::Hdr, "format=uncompressed")).1[0],
            [[6.5; 3]]
        );
    }
}

#[test]
fn an_unsupported_colour_space_is_named_in_the_error() {
    let lab = tiff(
        [1, 1],
        &[(BITS, &[8]), (SAMPLES, &[3]), (PHOTOMETRIC, &[CIELAB])],
        &[],
        &[vec![0; 3]],
    );
    assert!(
        bake(&lab, OPAQUE)
            .unwrap_err()
            .to_string()
            .contains("CIELab")
    );
}

const SIDE: u32 = 65;

/// A plane that dips below sea level. A membrane over any hole within it is the plane itself.
fn ground(x: u32, y: u32) -> f32 {
    3.0 * x as f32 - 2.0 * y as f32
}

fn is_hole(x: u32, y: u32) -> bool {
    (13..44).contains(&x) && (20..50).contains(&y) || (x, y) == (55, 5)
}

/// Writes an elevation model of `ground`. `sample` encodes a height, or `None` in a hole.
fn elevation_model<const N: usize>(
    format: u32,
    texts: &[(u16, &str)],
    sample: impl Fn(Option<f32>) -> [u8; N],
) -> Vec<u8> {
    let height = |at: u32| (!is_hole(at % SIDE, at / SIDE)).then(|| ground(at % SIDE, at / SIDE));
    let data: Vec<u8> = (0..SIDE * SIDE).flat_map(|at| sample(height(at))).collect();
    let tags: [(u16, &[u32]); 4] = [
        (BITS, &[N as u32 * 8]),
        (PHOTOMETRIC, &[BLACK_IS_ZERO]),
        (SAMPLE_FORMAT, &[format]),
        (COMPRESSION, &[DEFLATE]),
    ];
    tiff([SIDE; 2], &tags, texts, &[deflated(&data)])
}

#[test]
fn geotiff_heights_are_metres_and_their_holes_are_filled() {
    let decimetres = r#"<GDALMetadata><Item name="OFFSET" sample="0" role="offset">-200</Item>
        <Item name="SCALE" sample="0" role="scale">0.1</Item></GDALMetadata>"#;
    let files = [
        elevation_model(FLOAT, &[], |height| {
            height.unwrap_or(f32::NAN).to_be_bytes()
        }),
        elevation_model(
            FLOAT,
            &[(GDAL_NO_DATA, "-3.4028234663852886e+38")],
            |height| height.unwrap_or(f32::MIN).to_be_bytes(),
        ),
        elevation_model(FLOAT, &[(GDAL_NO_DATA, "-999.9")], |height| {
            height.unwrap_or(-999.9).to_be_bytes()
        }),
        elevation_model(SIGNED, &[], |height| {
            height
                .map_or(i16::MIN, |metres| metres as i16)
                .to_be_bytes()
        }),
        elevation_model(SIGNED, &[(GDAL_NO_DATA, "-500")], |height| {
            height.map_or(-500, |metres| metres as i16).to_be_bytes()
        }),
        elevation_model(
            UNSIGNED,
            &[(GDAL_NO_DATA, "0"), (GDAL_METADATA, decimetres)],
            |height| {
                height
                    .map_or(0, |metres| (metres * 10.0 + 2000.0) as u16)
                    .to_be_bytes()
            },
        ),
    ];
    let rule = crate::terrain::terrain("heightmap = 'a'").0.layers[0].rule;
    for (index, file) in files.into_iter().enumerate() {
        let params = MapParams {
            cell: Some(1.0),
            range: None,
            raw_bytes: None,
            raw_size: None,
            signed: false,
        };
        let fields = Step::Map(params, None).bake(vec![file]).unwrap();
        let tiles = Step::Tiles(vec![(rule, false)], Vec::new())
            .bake(vec![fields])
            .unwrap();
        let surface = TerrainSurface::stored(
            TerrainChunkTable::open(&tiles).unwrap(),
            tiles,
            "".into(),
            1,
            &[],
        );
        for (x, y) in (0..SIDE * SIDE).map(|at| (at % SIDE, at / SIDE)) {
            let actual = surface
                .height(DVec2::new(x.into(), y.into()) - 32.0)
                .unwrap()
                .unwrap();
            // The large hole spans 150 m of height.
            let tolerance = if is_hole(x, y) { 0.5 } else { 0.01 };
            assert!(
                (actual - ground(x, y)).abs() < tolerance,
                "file {index} has {actual} at {x}, {y}"
            );
        }
    }
}
