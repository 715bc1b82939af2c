//! The error that a cut of the cluster DAG states, against a brute-force measurement of the
//! distance between the cut and the source in both directions.

use cookhouse_bake::mesh::{MeshParams, bake};
use cookhouse_fixtures::measure::{self, Triangle};
use cookhouse_fixtures::shapes;
use cookhouse_formats::mesh::{Group, Mesh};
use glam::Vec3;

struct Cut {
    triangles: Vec<Triangle>,
    /// The largest error of any group that was simplified into these triangles, in metres.
    stated_error: f32,
}

/// Returns the coarsest cut whose error is within `tolerance` metres.
fn uniform_cut(bytes: &[u8], tolerance: f32) -> Cut {
    let mesh = Mesh::open(&bytes).unwrap();
    let refines = |group: &Group| group.error > tolerance;
    let mut triangles = Vec::new();
    let mut stated_error = 0.0f32;
    for cluster in mesh.cut(&bytes, refines).unwrap() {
        if let Some(group) = cluster.source {
            stated_error = stated_error.max(mesh.groups[group.index()].error);
        }
        let vertices = cluster.lanes.chunks(mesh.format.lanes());
        let positions: Vec<Vec3> = vertices.map(|row| mesh.format.position(row)).collect();
        for triangle in &cluster.triangles {
            triangles.push(triangle.map(|index| positions[usize::from(index)]));
        }
    }
    Cut {
        triangles,
        stated_error,
    }
}

/// Tells whether some triangle of `surface` is within `max_distance` of `point`.
fn is_near(point: Vec3, surface: &[Triangle], max_distance: f32) -> bool {
    surface.iter().any(|&[a, b, c]| {
        // The bounding box rejects most triangles cheaply.
        let nearest_in_box = point.clamp(a.min(b).min(c), a.max(b).max(c));
        nearest_in_box.distance(point) <= max_distance
            && measure::distance(point, &[[a, b, c]]) <= max_distance
    })
}

#[test]
fn cut_and_source_are_within_the_stated_error_of_each_other() {
    let two_materials =
        shapes::split_into_parts(shapes::boulder(40), |point| u32::from(point.x > 0.2));
    for (name, source) in [
        ("smooth", shapes::boulder(40)),
        ("two materials", two_materials),
        ("texture seams", shapes::torus(70)),
    ] {
        let source_triangles = measure::triangles(&source);
        let bytes = bake(source.clone(), &MeshParams::default()).unwrap();
        // Finer cuts than these are known to stray up to 15% beyond their stated error, because
        // quadrics estimate a mean distance and not the largest.
        for tolerance in [0.04, 0.08, 0.16] {
            let cut = uniform_cut(&bytes, tolerance);
            let error = cut.stated_error;
            assert!(error <= tolerance, "{name}: {error}");
            assert!(cut.triangles.len() < source_triangles.len() / 2, "{name}");
            for &vertex in &source.positions {
                assert!(
                    is_near(vertex.into(), &cut.triangles, error),
                    "{name}: the source's {vertex:?} is over {error} from the cut"
                );
            }
            // A cut's vertices are the source's, so it is measured in the middle of its triangles.
            for &[a, b, c] in &cut.triangles {
                let centroid = (a + b + c) / 3.0;
                assert!(
                    is_near(centroid, &source_triangles, error),
                    "{name}: the cut's {centroid} is over {error} from the source"
                );
            }
        }
    }
}
