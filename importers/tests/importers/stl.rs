//! STL, in its text and binary forms.

use std::f32::consts::TAU;

use cookhouse_importers::{ImportError, Model};
use glam::{Vec2, Vec3};

use crate::support::{
    STL, assert_bounds, assert_near, assert_refused, assert_same, assert_warns, import,
    vector_area, with_bom_and_crlf,
};

type Facet = [Vec3; 3];

fn read(bytes: impl AsRef<[u8]>) -> Result<Model, ImportError> {
    import(STL, bytes.as_ref(), &[])
}

/// The walls, 10 mm high along Z, that stand on an anticlockwise outline.
fn walls(outline: &[Vec2]) -> Vec<Facet> {
    let mut facets = Vec::new();
    for [start, end] in outline.array_windows() {
        facets.push([start.extend(0.0), end.extend(0.0), end.extend(10.0)]);
        facets.push([start.extend(0.0), end.extend(10.0), start.extend(10.0)]);
    }
    facets
}

/// A wall that faces -Y, and then a chamfer of 45°.
pub(crate) fn chamfer() -> Vec<Facet> {
    walls(&[Vec2::ZERO, Vec2::new(20.0, 0.0), Vec2::new(25.0, 5.0)])
}

pub(crate) fn text(facets: &[Facet]) -> String {
    let mut text = "solid\n".to_owned();
    for facet in facets {
        text += "facet normal 0 0 0\n outer loop\n";
        for corner in facet {
            text += &format!("  vertex {:e} {} {}\n", corner.x, corner.y, corner.z);
        }
        text += " endloop\nendfacet\n";
    }
    text + "endsolid\n"
}

pub(crate) fn binary(header: &str, facets: &[Facet]) -> Vec<u8> {
    let mut bytes = format!("{header:80}").into_bytes();
    bytes.extend((facets.len() as u32).to_le_bytes());
    for facet in facets {
        bytes.extend([0; 12]);
        bytes.extend(
            facet
                .iter()
                .flat_map(Vec3::to_array)
                .flat_map(f32::to_le_bytes),
        );
        bytes.extend([0; 2]);
    }
    bytes
}

#[test]
fn millimetres_with_z_up_become_metres_with_y_up() {
    let model = read(text(&chamfer())).unwrap();
    assert_bounds(&model, [0.0, 0.0, -0.005], [0.025, 0.01, 0.0]);
    assert_near(
        (vector_area(&model) * 1e6).as_vec3().into(),
        [50.0, 0.0, 250.0],
    );
}

#[test]
fn text_and_binary_give_the_same_model_whatever_the_header() {
    let clean = text(&chamfer());
    for bytes in [
        binary("", &chamfer()),
        binary("solid made by a CAD program", &chamfer()),
        with_bom_and_crlf(&clean).into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        clean
            .to_uppercase()
            .replace("NORMAL 0", "NORMAL -1.#IND00")
            .into_bytes(),
    ] {
        assert_same(read(bytes), read(&clean));
    }
}

#[test]
fn each_solid_is_a_named_node() {
    let named = |name: &str| text(&chamfer()).replace("solid", &format!("solid {name}"));
    let model = read(named("left bracket") + &named("lid")).unwrap();
    let names: Vec<_> = model.nodes.iter().map(|node| &node.name).collect();
    assert_eq!(names, ["left bracket", "lid"]);
}

#[test]
fn a_cad_part_has_hard_chamfers_and_smooth_cylinders() {
    let model = read(binary("", &chamfer())).unwrap();
    let (wall, bevel) = model.meshes[0].normals.split_at(6);
    for corner in 0..6 {
        assert_near(wall[corner], [0.0, 0.0, 1.0]);
        assert_near(bevel[corner], Vec3::new(1.0, 0.0, 1.0).normalize().into());
    }

    let circle: Vec<Vec2> = (0..=16)
        .map(|step| Vec2::from_angle((step % 16) as f32 * TAU / 16.0))
        .collect();
    let model = read(binary("", &walls(&circle))).unwrap();
    let mesh = &model.meshes[0];
    assert_eq!(mesh.normals.len(), 96);
    for (&position, &normal) in mesh.positions.iter().zip(&mesh.normals) {
        assert_near(normal, Vec3::from(position).with_y(0.0).normalize().into());
    }
}

#[test]
fn a_scan_leaves_its_normals_to_the_cook() {
    let mut facets = chamfer();
    for (index, facet) in facets.iter_mut().enumerate() {
        facet[2].y += index as f32;
    }
    assert!(
        read(binary("", &facets)).unwrap().meshes[0]
            .normals
            .is_empty()
    );
}

#[test]
fn a_missing_count_is_derived_and_dropped_data_is_reported() {
    let clean = binary("", &chamfer());
    let changed = |offset: usize, byte: u8| {
        let mut bytes = clean.clone();
        bytes[offset] = byte;
        read(bytes)
    };
    assert_same(changed(80, 0), read(&clean));
    assert_warns(&changed(80, 3).unwrap(), "after the 3 facets");
    assert_warns(
        &changed(clean.len() - 1, 0xff).unwrap(),
        "colours of facets",
    );
    assert_refused(changed(83, 0xff), "declares 4278190084 facets, and holds 4");
}

#[test]
fn malformed_text_is_refused_with_its_line() {
    let clean = text(&chamfer());
    for (from, to, message) in [
        ("2e1", "20,5", "line 5: `20,5` is not a number"),
        ("2e1", "nan", "not finite"),
        (
            "endloop",
            "vertex 1 2 3",
            "line 7: expected `endloop`, but found `vertex`",
        ),
        ("endsolid", "", "cut off"),
    ] {
        assert_refused(read(clean.replacen(from, to, 1)), message);
    }
    assert_refused(read("hello"), "too short for binary STL");
}
