//! The scale that a GeoTIFF gives its terrain.

use std::io::Cursor;

use cookhouse_bake::BakeError;
use cookhouse_bake::terrain::{MapParams, Step};
use cookhouse_fixtures::measure::assert_near;
use cookhouse_formats::terrain::TerrainChunkTable;
use glam::{DVec2, IVec2};
use tiff::encoder::TiffEncoder;
use tiff::encoder::colortype::Gray32Float;
use tiff::tags::Tag;

/// The cells along each side of every map. A sample's height is its column plus twice its row.
const CELLS: u32 = 100;

// These are keys with their values.
const PROJECTED: [u16; 2] = [1024, 1];
const GEOGRAPHIC: [u16; 2] = [1024, 2];
const WEB_MERCATOR: [u16; 2] = [3072, 3857];
const IN_FEET: [u16; 2] = [3076, 9002];
const HEIGHTS_IN_METRES: [u16; 2] = [4099, 9001];

fn geotiff(keys: &[[u16; 2]], tags: &[(Tag, &[f64])]) -> Vec<u8> {
    let side = CELLS + 1;
    let mut directory = vec![1, 1, 0, keys.len() as u16];
    for &[key, value] in keys {
        directory.extend([key, 0, 1, value]);
    }
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap();
    let mut image = encoder.new_image::<Gray32Float>(side, side).unwrap();
    let tag_writer = image.encoder();
    tag_writer
        .write_tag(Tag::GeoKeyDirectoryTag, &directory[..])
        .unwrap();
    for &(tag, values) in tags {
        tag_writer.write_tag(tag, values).unwrap();
    }
    let heights = (0..side * side).map(|index| (index % side + 2 * (index / side)) as f32);
    image.write_data(&Vec::from_iter(heights)).unwrap();
    file.into_inner()
}

/// A map with north up. `center_y` is the northing or the latitude of its centre.
fn north_up(keys: &[[u16; 2]], spacing: [f64; 2], center_y: f64) -> Vec<u8> {
    let [x, y] = spacing;
    let top = center_y + y * f64::from(CELLS + 1) / 2.0;
    let tags: [(Tag, &[f64]); 2] = [
        (Tag::ModelPixelScaleTag, &[x, y, 0.0]),
        (Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, 7.0, top, 0.0]),
    ];
    geotiff(keys, &tags)
}

fn bake(file: Vec<u8>, cell: Option<f64>) -> Result<Vec<u8>, BakeError> {
    let params = MapParams {
        cell,
        range: None,
        raw_bytes: None,
        raw_size: None,
        signed: false,
    };
    Step::Map(params, None).bake(vec![file])
}

/// Checks the metres between the file's samples, to half a percent, and every height.
#[track_caller]
fn assert_scale(file: Vec<u8>, cell: Option<f64>, spacing: [f64; 2], height_unit: f64) {
    let fields = bake(file, cell).unwrap();
    let table = TerrainChunkTable::open(&fields).unwrap();
    let samples = table.grid.samples.unwrap().as_ivec2();
    let cells = (samples - 1).as_dvec2();
    let found = cells * table.grid.cell / f64::from(CELLS);
    assert_near(found.x, spacing[0], 0.005);
    assert_near(found.y, spacing[1], 0.005);
    let heights: Vec<f32> = table.read(&fields, 0).unwrap();
    for (index, height) in (0..).zip(heights) {
        let fraction = IVec2::new(index % samples.x, index / samples.x).as_dvec2() / cells;
        let expected = fraction.dot(DVec2::new(1.0, 2.0)) * f64::from(CELLS) * height_unit;
        assert!(
            (f64::from(height) - expected).abs() < 1e-3,
            "{height} is not {expected}"
        );
    }
}

#[test]
fn a_projected_map_has_its_spacing_and_heights_in_metres() {
    assert_scale(north_up(&[PROJECTED], [30.0; 2], 4e6), None, [30.0; 2], 1.0);
    assert_scale(
        north_up(&[PROJECTED], [5.0, 2.0], 4e6),
        None,
        [5.0, 2.0],
        1.0,
    );
    let feet = north_up(&[PROJECTED, IN_FEET], [10.0; 2], 4e6);
    assert_scale(feet, None, [3.048; 2], 0.3048);
    let mixed = north_up(&[PROJECTED, IN_FEET, HEIGHTS_IN_METRES], [10.0; 2], 4e6);
    assert_scale(mixed, None, [3.048; 2], 1.0);

    // The columns and the rows are 5 m apart, and turned by 37 degrees.
    let mut matrix = [0.0; 16];
    matrix[..8].copy_from_slice(&[4.0, 3.0, 0.0, 1e5, 3.0, -4.0, 0.0, 4e6]);
    let turned = geotiff(&[PROJECTED], &[(Tag::ModelTransformationTag, &matrix)]);
    assert_scale(turned, None, [5.0; 2], 1.0);
}

#[test]
fn degrees_and_mercator_metres_are_measured_at_the_maps_latitude() {
    // At 60°, an arc second is 15.50 m of longitude and 30.95 m of latitude.
    for latitude in [60.0, -60.0] {
        let file = north_up(&[GEOGRAPHIC], [1.0 / 3600.0; 2], latitude);
        assert_scale(file, None, [15.50, 30.95], 1.0);
    }
    // Mercator's projection doubles lengths at 60°, whose northing is 8,399,738 m.
    let file = north_up(&[PROJECTED, WEB_MERCATOR], [20.0; 2], 8_399_738.0);
    assert_scale(file, None, [10.0; 2], 1.0);
    // A cell of 30 arc seconds is larger than a terrain's can be.
    let file = north_up(&[GEOGRAPHIC], [1.0 / 120.0; 2], 0.0);
    assert_scale(file, None, [927.7, 921.5], 1.0);
}

#[test]
fn a_cell_size_in_the_scene_overrides_the_file() {
    let feet = north_up(&[PROJECTED, IN_FEET], [10.0, 20.0], 4e6);
    assert_scale(feet, Some(7.0), [7.0; 2], 1.0);
    assert_scale(geotiff(&[], &[]), None, [1.0; 2], 1.0);
    for spacing in [[0.0003; 2], [f64::NAN, 1.0], [0.01, 1e6]] {
        let error = bake(north_up(&[], spacing, 0.0), None).unwrap_err();
        assert!(error.to_string().contains("`cell_size`"), "{error}");
    }
}
