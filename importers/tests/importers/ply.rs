//! PLY, as text and in both byte orders.

use cookhouse_formats::scene::Slot;
use cookhouse_importers::{ImageSource, ImportError, Model};

use crate::support::{
    PLY, area, assert_bounds, assert_near, assert_refused, assert_same, assert_warns, import,
    triangles, vector_area, with_bom_and_crlf,
};

/// A textured, coloured dart of area 4, whose properties are in an unusual order.
pub(crate) const RICH: &str = "ply
format ascii 1.0
comment TextureFile maps/old wall.png
element vertex 4
property uchar red
property uchar green
property uchar blue
property double x
property short y
property float z
property float nx
property float ny
property float nz
property float s
property float t
element face 1
property int flags
property list uchar uint vertex_indices
end_header
10 188 255 0 0 0 0 0 1 0 0.25
0 188 255 2 1 0 0 0 1 0 0.25
0 188 255 4 0 0 0 0 1 0 0.25
0 188 255 2 3 0 0 0 1 0 0.25
-7 4 0 1 2 3
";

const POSITIONS: &str = "property float x\nproperty float y\nproperty float z";
const INDICES: &str = "property list uchar int vertex_index";

fn read(bytes: impl AsRef<[u8]>) -> Result<Model, ImportError> {
    import(PLY, bytes.as_ref(), &[])
}

/// The corners of a unit square, followed by further elements.
fn square(declarations: &str, records: &str) -> Result<Model, ImportError> {
    read(format!(
        "ply\nformat ascii 1.0\nelement vertex 4\n{POSITIONS}\n{declarations}\nend_header\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n{records}\n"
    ))
}

/// [`RICH`] in binary. Its first record starts with the byte of a line feed.
pub(crate) fn rich_binary(is_big_endian: bool) -> Vec<u8> {
    let (header, records) = RICH.split_once("end_header\n").unwrap();
    let format = if is_big_endian {
        "binary_big_endian"
    } else {
        "binary_little_endian"
    };
    let mut bytes = format!("{}end_header\n", header.replace("ascii", format)).into_bytes();
    // There is a letter for the type of each number.
    let types = "BBBdhffffff".repeat(4) + "iBiiii";
    for (word, letter) in records.split_whitespace().zip(types.chars()) {
        let number: f64 = word.parse().unwrap();
        let mut encoded = match letter {
            'B' => vec![number as u8],
            'h' => (number as i16).to_le_bytes().to_vec(),
            'i' => (number as i32).to_le_bytes().to_vec(),
            'f' => (number as f32).to_le_bytes().to_vec(),
            _ => number.to_le_bytes().to_vec(),
        };
        if is_big_endian {
            encoded.reverse();
        }
        bytes.extend(encoded);
    }
    bytes
}

#[test]
fn a_concave_face_keeps_its_area_normals_colours_and_texture() {
    let model = read(RICH).unwrap();
    assert_eq!(area(&model), 4.0);
    assert_eq!(vector_area(&model).z, 4.0);
    let mesh = &model.meshes[0];
    assert_eq!(mesh.normals, [[0.0, 0.0, 1.0]; 4]);
    assert_eq!(mesh.uvs[0], [[0.0, 0.75]; 4]);
    assert_near(
        mesh.colors[3].map(|channel| (channel * 100.0).round()),
        [0.0, 50.0, 100.0, 100.0],
    );
    assert_eq!(model.materials[0].base_color, [1.0; 4]);
    assert_eq!(
        model.images[0].source,
        ImageSource::File("maps/old wall.png".into())
    );
}

#[test]
fn every_encoding_and_spelling_gives_the_same_model() {
    for bytes in [
        rich_binary(false),
        rich_binary(true),
        with_bom_and_crlf(RICH).into_bytes(),
        RICH.replace('\n', "\r").into_bytes(),
        RICH.replace("t s\n", "t u\n")
            .replace("t t\n", "t v\n")
            .into_bytes(),
        RICH.replace("t s\n", "t texture_u\n")
            .replace("t t\n", "t texture_v\n")
            .into_bytes(),
        RICH.replace("uchar red", "float32 red").into_bytes(),
    ] {
        assert_same(read(bytes), read(RICH));
    }
}

#[test]
fn strips_keep_their_winding_across_restarts() {
    let model = square(
        "element tristrips 1\nproperty list int int vertex_indices",
        "9 0 1 3 2 -1 0 1 2 2",
    )
    .unwrap();
    assert_eq!(triangles(&model).len(), 3);
    assert_eq!(vector_area(&model).z, 1.5);
}

#[test]
fn faces_have_their_own_coordinates_and_textures() {
    let declarations = format!(
        "comment TextureFile a.png\ncomment TextureFile b.png\nelement face 2\n{INDICES}\nproperty list uchar float texcoord\nproperty int texnumber"
    );
    let model = square(
        &declarations,
        "3 0 1 2 6 0 0 1 0 1 1 1\n3 0 2 3 6 0.5 0 1 1 0 1 0",
    )
    .unwrap();
    let mesh = &model.meshes[0];
    // The faces share the vertex at which their coordinates agree.
    assert_eq!(mesh.positions.len(), 5);
    assert_eq!(mesh.parts, [1, 1]);
    assert_eq!(mesh.uvs[0][mesh.indices[0] as usize], [0.5, 1.0]);
    let first = &model.materials[model.nodes[0].mesh.as_ref().unwrap().materials[0] as usize];
    assert_eq!(
        model.images[first.textures[&Slot::BaseColor].texture as usize].name,
        "a.png"
    );
}

#[test]
fn faces_have_their_own_colours() {
    let declarations =
        format!("element face 2\n{INDICES}\nproperty float r\nproperty float g\nproperty float b");
    let model = square(&declarations, "3 0 1 2 1 0 0\n3 0 2 3 0 0 1").unwrap();
    let expected = [[[1.0, 0.0, 0.0, 1.0]; 3], [[0.0, 0.0, 1.0, 1.0]; 3]];
    assert_eq!(model.meshes[0].colors, expected.as_flattened());
}

#[test]
fn a_georeferenced_scan_keeps_its_millimetres() {
    let model = read(format!(
        "ply\nformat ascii 1.0\nelement face 1\n{INDICES}\nelement vertex 3\n{}\nend_header\n3 0 1 2\n5000000.001 0 0\n5000001.002 0 0\n5000001 1 0\n",
        POSITIONS.replace("float", "double")
    ));
    assert_bounds(
        &model.unwrap(),
        [5_000_000.001, 0.0, 0.0],
        [5_000_001.002, 1.0, 0.0],
    );
}

#[test]
fn edges_and_lines_are_left_out_with_a_warning() {
    let declarations = format!("element edge 1\nproperty int vertex1\nelement face 2\n{INDICES}");
    let model = square(&declarations, "3\n2 0 1\n4 0 1 2 3").unwrap();
    assert_eq!(area(&model), 1.0);
    assert_warns(&model, "`edge` elements");
    assert_warns(&model, "points and lines");
}

#[test]
fn a_point_cloud_is_refused() {
    assert_refused(square("", ""), "point cloud");
    assert_refused(
        square(&format!("element face 0\n{INDICES}"), ""),
        "point cloud",
    );
}

#[test]
fn malformed_files_are_refused_with_the_cause() {
    for (from, to, message) in [
        ("ply", "off", "does not start with `ply`"),
        ("short y", "half y", "line 9: `half` is not a type"),
        ("short y", "short height", "lack the properties"),
        ("vertex 4", "vertex 4000000000", "exceed the limit"),
        ("face 1", "face 99999999999", "face 1: the file is cut off"),
        ("0.25", "0,25", "line 20: vertex 0: `0,25` is not a number"),
        (
            "0.25",
            "0.25 9",
            "line 20: vertex 0: the values do not match",
        ),
        ("255 4", "255 inf", "not finite"),
        ("1 2 3", "1 2 4", "index 4 is out of range"),
        ("1 2 3", "1 2 -3", "-3 is not a valid index"),
        (
            "1 2 3",
            "1 2 3\n0 3 0 1 2",
            "more records than the header declares",
        ),
    ] {
        assert_refused(read(RICH.replacen(from, to, 1)), message);
    }
}
