//! Files that are long enough to be parsed in pieces, on several threads.

use std::fmt::Write;

use cookhouse_importers::Model;
use glam::DVec3;

use crate::fbx_file::{Fbx, doubles, ints};
use crate::support::{OBJ, PLY, assert_refused, assert_warns, import, triangles};
use crate::usd_file::stage;

/// Each format's file of this many triangles has several pieces.
const TRIANGLES: usize = 20_000;

/// A corner of a row of separate triangles, which all differ. Single precision holds it exactly.
fn corner(index: usize) -> DVec3 {
    let triangle = index / 3;
    let offset = [DVec3::ZERO, DVec3::X, DVec3::Y][index % 3];
    DVec3::new((triangle % 200) as f64, (triangle / 200) as f64, 0.25) + offset
}

fn corners() -> impl Iterator<Item = DVec3> {
    (0..3 * TRIANGLES).map(corner)
}

#[track_caller]
fn assert_is_the_row(model: &Model) {
    let found = triangles(model);
    assert_eq!(found.len(), TRIANGLES);
    for (index, &position) in found.as_flattened().iter().enumerate() {
        assert!(position.abs_diff_eq(corner(index), 1e-4), "{index}");
    }
}

/// Each triangle takes six lines, and every thousandth starts an object. Its last vertex is red.
fn obj_text() -> String {
    let mut text = String::new();
    for triangle in 0..TRIANGLES {
        let [a, b, c] = [0, 1, 2].map(|index| {
            let DVec3 { x, y, z } = corner(3 * triangle + index);
            format!("v {x} {y} {z}")
        });
        let keyword = if triangle % 1000 == 0 { "o" } else { "g" };
        let first = 3 * triangle + 1;
        writeln!(
            text,
            "{keyword} part{triangle}\n{a}\n{b}\n{c} 1 0 0\nf {first} \\\n-2 -1"
        )
        .unwrap();
    }
    text
}

#[test]
fn an_obj_keeps_its_relative_indices_continued_lines_objects_and_colours() {
    let model = import(OBJ, obj_text().as_bytes(), &[]).unwrap();
    assert_is_the_row(&model);
    assert_eq!(model.meshes.len(), TRIANGLES / 1000);
    for (index, mesh) in model.meshes.iter().enumerate() {
        assert_eq!(mesh.name, format!("part{}", index * 1000));
        let expected = [[1.0; 4], [1.0; 4], [1.0, 0.0, 0.0, 1.0]].repeat(1000);
        assert_eq!(mesh.colors, expected);
    }
}

#[test]
fn an_obj_reports_the_line_of_its_first_fault() {
    let text = obj_text();
    let line = 6 * TRIANGLES + 1;
    let broken = format!("{text}v 1 two 3\n{text}f 1 2 x\n");
    assert_refused(
        import(OBJ, broken.as_bytes(), &[]),
        &format!("line {line}: \"two\" is not a number"),
    );
    let dangling = format!("{text}f 1/9 2 3\n{text}f 1/9 2 3\n");
    assert_warns(
        &import(OBJ, dangling.as_bytes(), &[]).unwrap(),
        &format!("from line {line} on, indices to texture coordinates"),
    );
}

fn ply_header(format: &str) -> String {
    format!(
        "ply\nformat {format} 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float z\n\
         element face {TRIANGLES}\nproperty list uchar uint vertex_indices\nend_header\n",
        3 * TRIANGLES
    )
}

#[test]
fn a_ply_is_read_whole_and_reports_the_record_of_a_fault() {
    let mut text = ply_header("ascii");
    let mut binary = ply_header("binary_little_endian").into_bytes();
    for position in corners() {
        writeln!(text, "{} {} {}", position.x, position.y, position.z).unwrap();
        let components = position.as_vec3().to_array();
        binary.extend(components.map(f32::to_le_bytes).as_flattened());
    }
    for first in (0..3 * TRIANGLES as u32).step_by(3) {
        writeln!(text, "3 {first} {} {}", first + 1, first + 2).unwrap();
        binary.push(3);
        let indices = [first, first + 1, first + 2];
        binary.extend(indices.map(u32::to_le_bytes).as_flattened());
    }
    assert_is_the_row(&import(PLY, text.as_bytes(), &[]).unwrap());
    assert_is_the_row(&import(PLY, &binary, &[]).unwrap());

    // The header has nine lines, and face 15,000 starts at vertex 45,000.
    let broken = text.replace("\n3 45000 45001", "\n3 45000 oops");
    let line = 9 + 3 * TRIANGLES + 15_001;
    assert_refused(
        import(PLY, broken.as_bytes(), &[]),
        &format!("line {line}: face 15000: `oops` is not a number"),
    );
    assert_refused(
        import(PLY, &binary[..binary.len() - 1], &[]),
        "face 19999: the file is cut off",
    );
}

#[test]
fn the_arrays_of_a_usd_layer_are_read_whole_with_or_without_comments() {
    let mut points = String::new();
    for DVec3 { x, y, z } in corners() {
        writeln!(points, "({x}, {y}, {z}),").unwrap();
    }
    let mesh = |points: &str| {
        let counts = vec![3; TRIANGLES];
        let indices: Vec<usize> = (0..3 * TRIANGLES).collect();
        stage(&format!(
            "def Mesh \"Row\" {{\nint[] faceVertexCounts = {counts:?}\n\
             int[] faceVertexIndices = {indices:?}\npoint3f[] points = [\n{points}]\n}}"
        ))
    };
    assert_is_the_row(&mesh(&points).unwrap());
    assert_is_the_row(&mesh(&points.replace('\n', " # (7, 7, 7),\n")).unwrap());

    // Six lines come before the points.
    let line = 7 + 3 * TRIANGLES;
    assert_refused(
        mesh(&format!("{points}(1, 2), {points}")),
        &format!("line {line}: the elements of an array differ in length"),
    );
}

#[test]
fn the_compressed_arrays_of_an_fbx_are_read_whole() {
    let mut file = Fbx::default();
    let centimetres: Vec<f64> = corners()
        .flat_map(|position| (position * 100.0).to_array())
        .collect();
    // FBX marks a polygon's last corner by inverting its bits.
    let indices: Vec<i32> = (0..TRIANGLES as i32)
        .flat_map(|triangle| [3 * triangle, 3 * triangle + 1, !(3 * triangle + 2)])
        .collect();
    let arrays = [
        doubles("Vertices", &centimetres),
        ints("PolygonVertexIndex", &indices),
    ];
    let mesh = file.object("Geometry", "row", "Mesh", &arrays);
    file.node("row", 0, &[], &[mesh]);
    assert_is_the_row(&file.import().unwrap());
}
