//! The error that a cut of the cluster DAG states, against a brute-force measurement of the
//! distance between the cut and the source in both directions.

use cookhouse_bake::mesh::{MeshParams, bake};
use cookhouse_fixtures::measure::{self, Triangle};
use cookhouse_fixtures::{Mesh as Source, shapes};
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

fn sources() -> [(&'static str, Source); 3] {
    let two_materials =
        shapes::split_into_parts(shapes::boulder(40), |point| u32::from(point.x > 0.2));
    [
        ("smooth", shapes::boulder(40)),
        ("two materials", two_materials),
        ("texture seams", shapes::torus(70)),
    ]
}

/// Checks that `cut` and `source` lie within `max_distance` of each other.
fn assert_within(name: &str, cut: &Cut, source: &Source, max_distance: f32) {
    for &vertex in &source.positions {
        assert!(
            is_near(vertex.into(), &cut.triangles, max_distance),
            "{name}: the source's {vertex:?} is over {max_distance} from the cut"
        );
    }
    // A cut's vertices are the source's, so it is measured in the middle of its triangles.
    let source_triangles = measure::triangles(source);
    for &[a, b, c] in &cut.triangles {
        let centroid = (a + b + c) / 3.0;
        assert!(
            is_near(centroid, &source_triangles, max_distance),
            "{name}: the cut's {centroid} is over {max_distance} from the source"
        );
    }
}

/// Quadrics estimate the root mean square of a distance. Between an edge and a smooth surface, that
/// distance is the parabola `4 t (1 - t)`, whose peak is 1 and whose mean square is 8/15. Over a
/// whole triangle the ratio of the peak to the root mean square is lower.
#[test]
fn the_finest_cuts_stray_no_further_than_the_peak_of_their_stated_mean_error() {
    let peak_over_rms = (15.0f32 / 8.0).sqrt();
    for (name, source) in sources() {
        let bytes = bake(source.clone(), &MeshParams::default()).unwrap();
        let mut simplified_cuts = 0;
        for tolerance in [0.005, 0.01, 0.02] {
            let cut = uniform_cut(&bytes, tolerance);
            if cut.stated_error > 0.0 {
                assert_within(name, &cut, &source, cut.stated_error * peak_over_rms);
                simplified_cuts += 1;
            }
        }
        assert!(simplified_cuts > 0, "{name}");
    }
}

/// A coarse cut states the errors of all its levels and of its shading, which cover the peak too.
#[test]
fn coarse_cuts_and_their_source_are_within_the_stated_error_of_each_other() {
    for (name, source) in sources() {
        let bytes = bake(source.clone(), &MeshParams::default()).unwrap();
        for tolerance in [0.04, 0.08, 0.16] {
            let cut = uniform_cut(&bytes, tolerance);
            assert!(cut.stated_error <= tolerance, "{name}");
            assert!(cut.triangles.len() < source.indices.len() / 3 / 2, "{name}");
            assert_within(name, &cut, &source, cut.stated_error);
        }
    }
}
