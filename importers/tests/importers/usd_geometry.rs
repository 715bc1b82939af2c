//! USD's meshes, primvars and built-in shapes.

use std::f64::consts::PI;

use cookhouse_formats::scene::AlphaMode;
use glam::Vec3;

use crate::support::{area, assert_bounds, assert_refused, assert_warns, triangles, vector_area};
use crate::usd_file::{materials_of, stage, two_quads};

#[test]
fn concave_faces_and_faces_around_a_hole_keep_their_area() {
    // The second outline reaches a hole of area 1 along a doubled edge.
    for (indices, expected) in [("0, 4, 2, 3", 3.75), ("0, 1, 2, 3, 0, 7, 6, 5, 8, 7", 8.0)] {
        let count = indices.split(',').count();
        let model = stage(&format!(
            r#"def Mesh "Face" {{
                point3f[] points = [(0,0,0), (3,0,0), (3,3,0), (0,3,0), (1,1.5,0), (2,2,0), (1,2,0), (1,1,0), (2,1,0)]
                int[] faceVertexCounts = [{count}]
                int[] faceVertexIndices = [{indices}]
            }}"#
        ))
        .unwrap();
        assert_eq!(area(&model), expected);
        assert_eq!(vector_area(&model).z, expected);
    }
}

#[test]
fn holes_are_left_open_and_left_handed_faces_are_reversed() {
    let model = two_quads(
        r#"int[] holeIndices = [0]; token orientation = "leftHanded""#,
        "",
    )
    .unwrap();
    assert_bounds(&model, [1.0, 0.0, 0.0], [2.0, 1.0, 0.0]);
    assert_eq!(vector_area(&model).z, -1.0);
}

#[test]
fn every_interpolation_reaches_the_right_corners() {
    // Each case gives the expected values at the eight corners.
    for (interpolation, values, indices, expected) in [
        ("constant", vec![7], "", [7; 8]),
        ("uniform", vec![1, 2], "", [1, 1, 1, 1, 2, 2, 2, 2]),
        (
            "vertex",
            vec![0, 1, 2, 3, 4, 5],
            "",
            [0, 1, 4, 3, 1, 2, 5, 4],
        ),
        (
            "varying",
            vec![8, 9],
            "0, 0, 0, 1, 1, 1",
            [8, 8, 9, 9, 8, 8, 9, 9],
        ),
        (
            "faceVarying",
            (0..8).collect(),
            "",
            [0, 1, 2, 3, 4, 5, 6, 7],
        ),
        (
            "faceVarying",
            vec![5, 6],
            "0, 1, 1, 1, 0, 0, 0, 1",
            [5, 6, 6, 6, 5, 5, 5, 6],
        ),
    ] {
        let values: Vec<_> = values
            .iter()
            .map(|value| format!("({value}, 0.25)"))
            .collect();
        let statements = format!(
            "texCoord2f[] primvars:st = [{}] (interpolation = {interpolation:?})\nint[] primvars:st:indices = [{indices}]",
            values.join(", ")
        );
        let mesh = &two_quads(&statements, "").unwrap().meshes[0];
        let found: Vec<_> = mesh
            .indices
            .iter()
            .map(|&index| mesh.uvs[0][index as usize])
            .collect();
        let corners = [0, 1, 2, 0, 2, 3, 4, 5, 6, 4, 6, 7];
        assert_eq!(
            found,
            corners.map(|corner| [expected[corner] as f32, 0.75]),
            "{interpolation}"
        );
    }
}

#[test]
fn the_normals_primvar_replaces_the_normals_attribute() {
    let attribute = r#"normal3f[] normals = [(1, 0, 0), (1, 0, 0)] (interpolation = "uniform")"#;
    assert_eq!(
        two_quads(attribute, "").unwrap().meshes[0].normals,
        [[1.0, 0.0, 0.0]; 6]
    );
    let both = format!("{attribute}\nnormal3f[] primvars:normals = [(0, 1, 0)]");
    assert_eq!(
        two_quads(&both, "").unwrap().meshes[0].normals,
        [[0.0, 1.0, 0.0]; 6]
    );
}

#[test]
fn display_colours_go_to_the_vertices_only_if_they_vary() {
    let model = two_quads(
        r#"color3f[] primvars:displayColor = [(1, 0, 0), (0, 0.5, 0)] (interpolation = "uniform")
        float[] primvars:displayOpacity = [1, 0.25] (interpolation = "uniform")"#,
        r#"def Xform "Group" {
            color3f[] primvars:displayColor = [(0, 0, 0.5)]
            float[] primvars:displayOpacity = [0.5]
            def Cube "Box" { uniform bool doubleSided = true }
        }"#,
    )
    .unwrap();
    assert_eq!(
        model.meshes[0].colors[3..5],
        [[1.0, 0.0, 0.0, 1.0], [0.0, 0.5, 0.0, 0.25]]
    );
    let varying = materials_of(&model, "Quads")[0];
    assert_eq!(
        (varying.base_color, varying.alpha),
        ([1.0; 4], AlphaMode::Blend)
    );
    let constant = materials_of(&model, "Box")[0];
    assert_eq!(
        (constant.base_color, constant.alpha),
        ([0.0, 0.0, 0.5, 0.5], AlphaMode::Blend)
    );
    assert!(constant.double_sided && !varying.double_sided);
    assert!(model.meshes[1].colors.is_empty());
}

#[test]
fn a_polygon_mesh_without_normals_is_faceted_and_subdivision_is_reported() {
    let with_scheme =
        |scheme: &str| two_quads(&format!("token subdivisionScheme = {scheme:?}"), "").unwrap();
    assert!(with_scheme("none").materials[0].flat_shaded);
    let model = with_scheme("catmullClark");
    assert!(!model.materials[0].flat_shaded);
    assert_warns(&model, "not subdivided");
}

#[test]
fn shapes_have_their_size_and_volume_and_face_outwards() {
    for (type_name, attributes, extent, volume) in [
        ("Cube", "double size = 4", [2.0; 3], 64.0),
        ("Sphere", "", [1.0; 3], 4.0 / 3.0 * PI),
        (
            "Cylinder",
            r#"double height = 6; token axis = "X""#,
            [3.0, 1.0, 1.0],
            6.0 * PI,
        ),
        (
            "Cone",
            r#"double radius = 3; token axis = "Y""#,
            [3.0, 1.0, 3.0],
            6.0 * PI,
        ),
        (
            "Cylinder_1",
            "double radiusTop = 2",
            [2.0, 2.0, 1.0],
            14.0 / 3.0 * PI,
        ),
        ("Capsule", "", [0.5, 0.5, 1.0], PI / 4.0 + PI / 6.0),
        (
            "Plane",
            r#"double width = 6; token axis = "Y""#,
            [3.0, 0.0, 1.0],
            0.0,
        ),
        (
            "Plane",
            r#"double width = 6; token axis = "X""#,
            [0.0, 1.0, 3.0],
            0.0,
        ),
    ] {
        let model = stage(&format!("def {type_name} \"Shape\" {{ {attributes} }}")).unwrap();
        assert_bounds(&model, extent.map(|half: f64| -half), extent);
        let found: f64 = triangles(&model)
            .iter()
            .map(|&[a, b, c]| a.dot(b.cross(c)) / 6.0)
            .sum();
        assert!(
            (found - volume).abs() <= 0.02 * volume,
            "{type_name}: {found}"
        );
        let mesh = &model.meshes[0];
        for corners in mesh.indices.as_chunks::<3>().0 {
            let [a, b, c] = corners.map(|index| Vec3::from(mesh.positions[index as usize]));
            let face_normal = (b - a).cross(c - a).normalize();
            assert!(
                face_normal.dot(mesh.normals[corners[0] as usize].into()) > 0.98,
                "{type_name}"
            );
        }
    }
}

#[test]
fn a_primvar_that_does_not_fit_is_left_out_with_a_warning() {
    for (statements, message) in [
        (
            "normal3f[] normals = [(0, 0, 1)]",
            "has 1 values, and `vertex` interpolation needs 6",
        ),
        (
            "float2[] primvars:st = [(0, 0)]; int[] primvars:st:indices = [1]",
            "index 1 is out of range",
        ),
    ] {
        let model = two_quads(statements, "").unwrap();
        assert_warns(&model, message);
        assert!(model.meshes[0].normals.is_empty() && model.meshes[0].uvs[0].is_empty());
    }
}

#[test]
fn broken_topology_is_refused_with_its_prim() {
    for (statement, message) in [
        (
            "int[] faceVertexCounts = [4, 5]",
            "prim /Quads: `faceVertexCounts` adds up to 9",
        ),
        ("int[] faceVertexCounts = [9, -1]", "a face has -1 corners"),
        (
            "point3f[] points = [(0, 0, 0)]",
            "`faceVertexIndices`: index 1 is out of range",
        ),
        ("point3f[] points = [(0, 0, nan)]", "not finite"),
        (
            "point3f[] points = [(0,5, 0,5, 0,5)]",
            "`points` has the wrong type",
        ),
        (
            "int[] holeIndices = [2]",
            "`holeIndices`: index 2 is out of range",
        ),
    ] {
        assert_refused(two_quads(statement, ""), message);
    }
}
