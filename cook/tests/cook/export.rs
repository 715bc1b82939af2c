//! Mesh exports, read back by the importers.

use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::measure::{self, assert_near, open_edges, volume};
use cookhouse_fixtures::{Folder, shapes};

use crate::support::{cook, export};

/// A pack of one rock of 19,200 triangles, placed by `placement`.
fn rock(placement: &str) -> Folder {
    let folder = Folder::default();
    folder.write(
        "rock.glb",
        glb(&shapes::boulder(40), &[matte([0.5; 3])], &[]),
    );
    folder.write(
        "a.scene.toml",
        format!("[[model]]\nsource = 'rock.glb'\n{placement}"),
    );
    cook(&folder, "build a.scene.toml -o a.pack").success();
    folder
}

#[test]
fn a_mirrored_export_is_in_world_space_with_correct_winding() {
    let folder = rock("position = [10, 0, 0]\nscale = [-2, 1, 3]");
    let source = measure::triangles(&shapes::boulder(40));
    for file in ["out.glb", "out.obj"] {
        let triangles = export(&folder, file, "");
        assert_eq!((triangles.len(), open_edges(&triangles)), (source.len(), 0));
        // The scale multiplies the volume by 2 * 1 * 3. A wrong winding would make it negative.
        assert_near(volume(&triangles), volume(&source) * 6.0, 1e-4);
        assert!(triangles.as_flattened().iter().all(|corner| corner.x > 7.0));
    }
}

#[test]
fn a_triangle_budget_is_met_closely_by_a_closed_cut() {
    let folder = rock("");
    for max in [1000, 5000, 15_000] {
        let triangles = export(&folder, "out.glb", &format!("--triangles {max}"));
        assert!(
            (max - 700..=max).contains(&triangles.len()),
            "{} of {max}",
            triangles.len()
        );
        assert_eq!(open_edges(&triangles), 0);
    }
    cook(&folder, "export a.pack -o out.glb --triangles 1")
        .assert_exit(0, &["the coarsest cut has"]);
}

#[test]
fn the_export_error_is_measured_in_world_space_metres() {
    let count = |placement, detail| export(&rock(placement), "out.glb", detail).len();
    let unscaled = count("", "--error 0.02");
    assert!(unscaled < 10_000);
    assert_eq!(count("scale = 4", "--error 0.08"), unscaled);
}

#[test]
fn a_cut_from_an_eye_is_finer_near_the_eye_and_closed() {
    let triangles = export(&rock(""), "out.glb", "--error 0.05 --eye -1.3,0,0");
    let triangles_on_side = |side: f32| {
        triangles
            .iter()
            .filter(|triangle| triangle[0].x * side > 0.6)
            .count()
    };
    assert!(
        2 * triangles_on_side(-1.0) > 3 * triangles_on_side(1.0),
        "{} near and {} far",
        triangles_on_side(-1.0),
        triangles_on_side(1.0)
    );
    assert_eq!(open_edges(&triangles), 0);
}

#[test]
fn large_convex_and_concave_polygons_triangulate_correctly() {
    for inner_radius in [1.0, 0.5] {
        let corner = |index: u32| {
            let radius = if index.is_multiple_of(2) {
                1.0
            } else {
                inner_radius
            };
            let (y, x) = (f64::from(index) * std::f64::consts::TAU / 1000.0).sin_cos();
            format!("v {:.6} {:.6} 0\n", x * radius, y * radius)
        };
        let face: String = (1..=1000).map(|index| format!(" {index}")).collect();
        let folder = Folder::default();
        folder.write(
            "a.obj",
            format!("{}f{face}\n", (0..1000).map(corner).collect::<String>()),
        );
        cook(&folder, "build a.obj -o a.pack").success();
        let triangles = export(&folder, "out.glb", "");
        assert_eq!(open_edges(&triangles), 1000);
        assert_near(
            measure::area(&triangles),
            std::f64::consts::PI * inner_radius,
            1e-3,
        );
    }
}
