//! Vertices that thousands of triangles share.

use std::f32::consts::TAU;

use cookhouse_bake::mesh::MeshParams;
use cookhouse_fixtures::Mesh;
use cookhouse_fixtures::measure::open_edges;
use cookhouse_formats::mesh::{GroupId, Tolerance};
use glam::{Vec3, Vec4};

use crate::dag::Cooked;

/// A closed cone of radius 1 and height 0.2, without normals. Its side and its base are each a fan
/// of `sides`.
fn cone(sides: u32) -> Mesh {
    let rim = (0..sides)
        .map(|index| libm::sincosf(index as f32 / sides as f32 * TAU))
        .map(|(y, x)| [x, y, 0.0]);
    let positions: Vec<[f32; 3]> = rim.chain([[0.0, 0.0, 0.2], [0.0; 3]]).collect();
    let both = |index: u32| {
        [
            sides,
            index,
            (index + 1) % sides,
            sides + 1,
            (index + 1) % sides,
            index,
        ]
    };
    Mesh {
        uvs: [
            positions.iter().map(|&[x, y, _]| [x, -y]).collect(),
            Vec::new(),
        ],
        positions,
        indices: (0..sides).flat_map(both).collect(),
        parts: vec![sides * 2],
        ..Mesh::default()
    }
}

#[test]
fn a_large_fan_gets_correct_normals_tangents_and_full_clusters() {
    let cooked = Cooked::new(
        cone(3000),
        &MeshParams {
            tangent_uv_set: Some(0),
            ..MeshParams::default()
        },
    );
    let corners = cooked.corners(Tolerance::FULL);
    assert_eq!(
        (corners.len(), open_edges(&cooked.cut(Tolerance::FULL))),
        (6000, 0)
    );
    for (_, vertices) in corners {
        let is_base = vertices.iter().all(|vertex| vertex.position.z == 0.0);
        for vertex in vertices {
            let side = (vertex.position.with_z(0.0) * 0.2 + Vec3::Z).normalize();
            assert!(
                vertex
                    .normal
                    .distance(if is_base { Vec3::NEG_Z } else { side })
                    < 0.01,
                "{vertex:?}"
            );
            assert!(
                vertex
                    .tangent
                    .distance(Vec4::X.with_w(if is_base { -1.0 } else { 1.0 }))
                    < 0.21,
                "{vertex:?}"
            );
        }
    }
    let pages = cooked
        .mesh
        .group_ids()
        .map(|id: GroupId| cooked.mesh.read_page(&cooked.bytes, id).unwrap());
    let clusters: Vec<_> = pages
        .flatten()
        .filter(|cluster| cluster.source.is_none())
        .collect();
    let vertices: usize = clusters
        .iter()
        .map(|cluster| cluster.lanes.len() / cooked.mesh.format.lanes())
        .sum();
    assert!(
        clusters.len() < 6000 / 80 && vertices < 6600,
        "{} clusters, {vertices} vertices",
        clusters.len()
    );
}
