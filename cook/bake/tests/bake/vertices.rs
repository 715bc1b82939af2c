//! Welding, quantisation, and generated normals and tangents.

use cookhouse_bake::mesh::{MeshParams, bake};
use cookhouse_fixtures::{Mesh, shapes};
use cookhouse_formats::mesh::{Tolerance, Vertex};
use glam::{Affine3A, Vec2, Vec3, Vec4};

use crate::dag::Cooked;

/// Cooks a mesh, and returns the vertex at each triangle corner of its finest level.
fn cooked_vertices(source: Mesh, params: &MeshParams) -> Vec<Vertex> {
    Cooked::new(source, params)
        .corners(Tolerance::FULL)
        .into_iter()
        .flat_map(|(_, corners)| corners)
        .collect()
}

#[test]
fn unindexed_and_indexed_meshes_cook_to_the_same_bytes() {
    let indexed = shapes::boulder(12);
    let corners = |values: &[[f32; 3]]| {
        indexed
            .indices
            .iter()
            .map(|&vertex| values[vertex as usize])
            .collect()
    };
    let unindexed = Mesh {
        normals: corners(&indexed.normals),
        ..shapes::flat_shaded(&indexed)
    };
    assert!(
        bake(unindexed, &MeshParams::default()).unwrap()
            == bake(indexed, &MeshParams::default()).unwrap()
    );
}

#[test]
fn positions_and_normals_are_as_precise_as_the_settings_say() {
    for (position_bits, normal_bits, max_degrees) in [(16, 10, 0.25), (10, 7, 2.0)] {
        let mut params = MeshParams::default();
        params.settings.position_bits = position_bits;
        params.settings.normal_bits = normal_bits;
        let cooked = cooked_vertices(shapes::sphere(10), &params);
        let max_position_error = cooked
            .iter()
            .map(|vertex| (vertex.position.length() - 1.0).abs())
            .fold(0.0, f32::max);
        let step = 2.0 / (1 << position_bits) as f32;
        assert!(
            (step / 10.0..step / 2.0).contains(&max_position_error),
            "{max_position_error} with {position_bits} bits"
        );
        let max_normal_error = cooked
            .iter()
            .map(|vertex| vertex.normal.cross(vertex.position).length().to_degrees())
            .fold(0.0, f32::max);
        assert!(
            (max_degrees / 4.0..max_degrees).contains(&max_normal_error),
            "{max_normal_error} degrees with {normal_bits} bits"
        );
    }
}

#[test]
fn missing_normals_are_smooth_on_curves_and_hard_at_creases() {
    let without_normals = |mesh| Mesh {
        normals: Vec::new(),
        ..mesh
    };
    let mut params = MeshParams::default();
    assert!(
        cooked_vertices(without_normals(shapes::sphere(10)), &params)
            .iter()
            .all(|vertex| vertex.normal.dot(vertex.position) > 0.9995)
    );
    assert!(
        cooked_vertices(without_normals(shapes::cube()), &params)
            .iter()
            .all(|vertex| vertex.normal.abs().max_element() == 1.0)
    );
    params.settings.crease_degrees = 120.0;
    assert!(
        cooked_vertices(without_normals(shapes::cube()), &params)
            .iter()
            .all(|vertex| vertex.normal.abs().max_element() < 0.9)
    );
}

#[test]
fn generated_tangents_follow_u_and_their_bitangents_point_up_the_image() {
    let params = MeshParams {
        tangent_uv_set: Some(0),
        ..MeshParams::default()
    };
    assert!(
        cooked_vertices(shapes::square(), &params)
            .iter()
            .all(|vertex| vertex.tangent == Vec4::new(1.0, 0.0, 0.0, 1.0))
    );
    let mut mirrored = shapes::square();
    for uv in mirrored.uvs[0].iter_mut() {
        uv[0] = 1.0 - uv[0];
    }
    assert!(
        cooked_vertices(mirrored, &params)
            .iter()
            .all(|vertex| vertex.tangent == Vec4::new(-1.0, 0.0, 0.0, -1.0))
    );
}

#[test]
fn authored_uvs_colours_and_tangents_are_preserved() {
    let mut source = shapes::square();
    source.uvs[1] = source
        .positions
        .iter()
        .map(|&[x, y, _]| [x * 900.25, y * -3.5])
        .collect();
    source.colors = vec![[0.2, 0.01, 1.0, 0.6]; 4];
    source.tangents = vec![[0.0, 1.0, 0.0, -1.0]; 4];
    let params = MeshParams {
        tangent_uv_set: Some(0),
        ..MeshParams::default()
    };
    for vertex in cooked_vertices(source, &params) {
        assert_eq!(
            vertex.uvs[1],
            vertex.position.truncate() * Vec2::new(900.25, -3.5)
        );
        assert_eq!(vertex.tangent, Vec4::new(0.0, 1.0, 0.0, -1.0));
        assert!(
            vertex
                .color
                .abs_diff_eq(Vec4::new(0.2, 0.01, 1.0, 0.6), 0.002)
        );
    }
}

#[test]
fn extreme_sizes_cook_or_are_refused() {
    let scaled = |scale: f32| {
        shapes::transformed(shapes::boulder(8), Affine3A::from_scale(Vec3::splat(scale)))
    };
    let params = MeshParams::default();
    let triangle_count = |source: Mesh| Cooked::new(source, &params).mesh.triangles();
    for scale in [1e-12, 1e12] {
        assert_eq!(triangle_count(scaled(scale)), 768);
    }
    // All 386 vertices of the boulder collapse to one point.
    let point = Mesh {
        positions: vec![[5.0; 3]; 386],
        ..scaled(1.0)
    };
    assert_eq!(triangle_count(point), 0);
    let error = bake(scaled(1e18), &params).unwrap_err();
    assert!(error.to_string().contains("lies past"));
}
