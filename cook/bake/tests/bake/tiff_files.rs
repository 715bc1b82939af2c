//! TIFF files of each colour model and layout, and GeoTIFF heights.

use std::collections::BTreeMap;
use std::io::Write;

use cookhouse_bake::terrain::{MapParams, Step};
use cookhouse_bake::texture::{Usage, bake};
use cookhouse_formats::terrain::{Surface, Table};
use glam::DVec2;
use half::f16;

use crate::decoded::{OPAQUE, assert_codes_near, codes, cook_hdr, params};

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

/// A big-endian file of one strip, of one for each plane, or of tiles if the tags give their size.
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
    // Each entry's type, count and bytes.
    let mut entries = BTreeMap::<u16, (u16, usize, Vec<u8>)>::new();
    for (tag, values) in placement.iter().chain(tags) {
        let short = |&value: &u32| u16::try_from(value).unwrap().to_be_bytes();
        entries.insert(
            *tag,
            (3, values.len(), values.iter().flat_map(short).collect()),
        );
    }
    for (tag, text) in texts {
        entries.insert(*tag, (2, text.len() + 1, format!("{text}\0").into_bytes()));
    }
    let mut directory = (entries.len() as u16).to_be_bytes().to_vec();
    for (tag, (kind, count, mut value)) in entries {
        if value.len() > 4 {
            let offset = file.len() as u32;
            file.append(&mut value);
            value = offset.to_be_bytes().to_vec();
        }
        value.resize(4, 0);
        directory.extend(
            [
                &tag.to_be_bytes()[..],
                &kind.to_be_bytes(),
                &(count as u32).to_be_bytes(),
                &value,
            ]
            .concat(),
        );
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

/// Three indices of four bits in each of two rows.
fn palette_file() -> Vec<u8> {
    let ramp = |step: u32| (0..16).map(move |index| (index * step) << 8);
    let map: Vec<u32> = ramp(17).chain(ramp(3)).chain(ramp(0)).collect();
    tiff(
        [3, 2],
        &[(BITS, &[4]), (PHOTOMETRIC, &[3]), (COLOR_MAP, &map)],
        &[],
        &[vec![0x01, 0xf0, 0x23, 0x40]],
    )
}

/// Two units of 2×2 pixels: greys, and then BT.601's red.
fn subsampled_file() -> Vec<u8> {
    let tags: [(u16, &[u32]); 4] = [
        (BITS, &[8]),
        (SAMPLES, &[3]),
        (PHOTOMETRIC, &[6]),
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

/// 20×18 pixels in tiles of 16, so that both edges cut them.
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
        (PHOTOMETRIC, &[2]),
        (PLANAR, &[2]),
        (COMPRESSION, &[8]),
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
        codes(&palette_file()),
        [0, 1, 15, 2, 3, 4].map(|index| [index * 17, index * 3, 0, 255])
    );
    let grey = |code| [code, code, code, 255];
    let red = [254, 0, 0, 255];
    assert_codes_near(
        &codes(&subsampled_file()),
        &[grey(10), grey(20), red, red, grey(30), grey(40), red, red],
        1,
    );
    let wanted: Vec<_> = (0..20 * 18)
        .map(|at| planar_color(at % 20, at / 20))
        .collect();
    assert_eq!(codes(&planar_tiles_file()), wanted);
}

#[test]
fn each_colour_model_and_kind_of_alpha_gives_straight_rgba() {
    let pixel = |photometric: u32, extra: &[u32], data: &[u8]| {
        let samples = [data.len() as u32];
        let tags: [(u16, &[u32]); 4] = [
            (BITS, &[8]),
            (SAMPLES, &samples),
            (PHOTOMETRIC, &[photometric]),
            (EXTRA_SAMPLES, extra),
        ];
        codes(&tiff(
            [1, 1],
            &tags[..3 + usize::from(!extra.is_empty())],
            &[],
            &[data.to_vec()],
        ))[0]
    };
    assert_eq!(pixel(0, &[], &[55]), [200, 200, 200, 255]);
    assert_eq!(pixel(1, &[2], &[55, 128]), [55, 55, 55, 128]);
    assert_eq!(pixel(2, &[1], &[40, 20, 0, 51]), [200, 100, 0, 51]);
    assert_eq!(pixel(2, &[0], &[40, 20, 0, 51]), [40, 20, 0, 51]);
    assert_eq!(pixel(2, &[], &[40, 20, 0, 51]), [40, 20, 0, 51]);
    assert_eq!(pixel(5, &[], &[0, 255, 55, 51]), [204, 0, 160, 255]);
}

#[test]
fn a_predictor_steps_over_a_channel_that_is_not_read() {
    let tags: [(u16, &[u32]); 6] = [
        (BITS, &[8]),
        (SAMPLES, &[5]),
        (PHOTOMETRIC, &[2]),
        (EXTRA_SAMPLES, &[0, 0]),
        (COMPRESSION, &[8]),
        (PREDICTOR, &[2]),
    ];
    let file = tiff(
        [2, 1],
        &tags,
        &[],
        &[deflated(&[10, 20, 30, 40, 50, 1, 2, 3, 4, 5])],
    );
    assert_eq!(codes(&file), [[10, 20, 30, 40], [11, 22, 33, 44]]);
}

#[test]
fn grey_floats_of_each_width_hold_light() {
    let widths = [
        f16::from_f32(6.5).to_be_bytes().to_vec(),
        6.5_f32.to_be_bytes().into(),
        6.5_f64.to_be_bytes().into(),
    ];
    for data in widths {
        let tags: [(u16, &[u32]); 3] = [
            (BITS, &[data.len() as u32 * 8]),
            (PHOTOMETRIC, &[1]),
            (SAMPLE_FORMAT, &[3]),
        ];
        let file = tiff([1, 1], &tags, &[], &[data]);
        assert_eq!(
            cook_hdr(&file, params(Usage::Hdr, "format=uncompressed")).1[0],
            [[6.5; 3]]
        );
    }
}

#[test]
fn a_colour_space_that_is_not_read_is_named() {
    let lab = tiff(
        [1, 1],
        &[(BITS, &[8]), (SAMPLES, &[3]), (PHOTOMETRIC, &[8])],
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
fn dem<const N: usize>(
    format: u32,
    texts: &[(u16, &str)],
    sample: impl Fn(Option<f32>) -> [u8; N],
) -> Vec<u8> {
    let height = |at: u32| (!is_hole(at % SIDE, at / SIDE)).then(|| ground(at % SIDE, at / SIDE));
    let data: Vec<u8> = (0..SIDE * SIDE).flat_map(|at| sample(height(at))).collect();
    let tags: [(u16, &[u32]); 4] = [
        (BITS, &[N as u32 * 8]),
        (PHOTOMETRIC, &[1]),
        (SAMPLE_FORMAT, &[format]),
        (COMPRESSION, &[8]),
    ];
    tiff([SIDE; 2], &tags, texts, &[deflated(&data)])
}

#[test]
fn geotiff_heights_are_metres_and_their_holes_are_filled() {
    let decimetres = r#"<GDALMetadata><Item name="OFFSET" sample="0" role="offset">-200</Item>
        <Item name="SCALE" sample="0" role="scale">0.1</Item></GDALMetadata>"#;
    let files = [
        dem(3, &[], |height| height.unwrap_or(f32::NAN).to_be_bytes()),
        dem(3, &[(GDAL_NO_DATA, "-3.4028234663852886e+38")], |height| {
            height.unwrap_or(f32::MIN).to_be_bytes()
        }),
        dem(3, &[(GDAL_NO_DATA, "-999.9")], |height| {
            height.unwrap_or(-999.9).to_be_bytes()
        }),
        dem(2, &[], |height| {
            height
                .map_or(i16::MIN, |metres| metres as i16)
                .to_be_bytes()
        }),
        dem(2, &[(GDAL_NO_DATA, "-500")], |height| {
            height.map_or(-500, |metres| metres as i16).to_be_bytes()
        }),
        dem(
            1,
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
            cell: 1.0,
            range: None,
            raw_bytes: None,
            raw_size: None,
            signed: false,
        };
        let fields = Step::Map(params, None).bake(vec![file]).unwrap();
        let tiles = Step::Tiles(vec![(rule, false)], Vec::new())
            .bake(vec![fields])
            .unwrap();
        let surface = Surface::stored(Table::open(&tiles).unwrap(), tiles, "".into(), 1, &[]);
        for (x, y) in (0..SIDE * SIDE).map(|at| (at % SIDE, at / SIDE)) {
            let got = surface
                .height(DVec2::new(x.into(), y.into()) - 32.0)
                .unwrap()
                .unwrap();
            // The large hole spans 150 m of height.
            let tolerance = if is_hole(x, y) { 0.5 } else { 0.01 };
            assert!(
                (got - ground(x, y)).abs() < tolerance,
                "file {index} has {got} at {x}, {y}"
            );
        }
    }
}
