//! The levels of detail (LODs) of a deformable mesh.

use cookhouse_bake::mesh::{MeshParams, bake_deformable};
use cookhouse_fixtures::figure::Figure;
use cookhouse_fixtures::measure::{self, Triangle, open_edges};
use cookhouse_fixtures::{Mesh, shapes};
use cookhouse_formats::animation::{Deformable, Deformation, Influence, Surface};
use glam::{DAffine3, Vec3};

use crate::clips::rigged;
use crate::levels::{as_parts, cook_on_one_joint, tube};

/// Cooks `mesh` skinned to two joints, which meet in a narrow band at X = 0.
fn hinged(mesh: &Mesh) -> Deformable {
    let mut skin = Deformation::default();
    for weight in mesh
        .positions
        .iter()
        .map(|point| (point[0] * 10.0 + 0.5).clamp(0.0, 1.0))
    {
        skin.push_vertex(
            [
                Influence {
                    joint: 0,
                    weight: 1.0 - weight,
                },
                Influence { joint: 1, weight },
            ]
            .into_iter(),
            0,
        );
    }
    Deformable::open(&bake_deformable(mesh, &skin, &MeshParams::default()).as_slice()).unwrap()
}

fn level(mesh: &Deformable, surface: &Surface, error: f32) -> Vec<Triangle> {
    let triangles = &surface.triangles[mesh.level_within(error.into()).0];
    triangles
        .iter()
        .map(|corners| corners.map(|corner| surface.positions[corner as usize]))
        .collect()
}

/// The largest distance from a sample of `points` to the triangles.
fn max_distance(points: &[Vec3], triangles: &[Triangle]) -> f32 {
    points
        .iter()
        .step_by(7)
        .map(|&point| measure::distance(point, triangles))
        .fold(0.0, f32::max)
}

#[test]
fn each_lod_is_halved_closed_and_within_its_error() {
    let mesh = hinged(&shapes::split_into_parts(shapes::boulder(16), |point| {
        u32::from(point.y > 0.0)
    }));
    let mut before = level(&mesh, &mesh.surface, -1.0).len();
    assert_eq!(before, 3072);
    for error in mesh.levels.iter().map(|level| level.error) {
        let triangles = level(&mesh, &mesh.surface, error);
        assert!(
            triangles.len() <= before * 6 / 10 && open_edges(&triangles) == 0,
            "{} after {before}",
            triangles.len()
        );
        assert!(
            max_distance(&mesh.surface.positions, &triangles) <= error * 2.0,
            "{} triangles",
            triangles.len()
        );
        before = triangles.len();
    }
    assert!(before < 64, "{before}");
}

#[test]
fn a_flat_strip_keeps_the_vertices_that_its_joint_bends() {
    let mesh = hinged(&shapes::sheet(80, 16, |uv| {
        Vec3::new(uv.x * 2.0 - 1.0, 0.0, uv.y * 0.4)
    }));
    let mut bent = mesh.surface.clone();
    bent.deform(
        &mesh.deformation,
        &[],
        &[DAffine3::IDENTITY, DAffine3::from_rotation_z(1.5)],
    );
    let coarse = level(&mesh, &bent, 0.02);
    let deviation = max_distance(&bent.positions, &coarse);
    assert!(
        coarse.len() < 200 && deviation < 0.03,
        "{} triangles stray {deviation}",
        coarse.len()
    );
}

#[test]
fn a_figure_with_boots_and_a_cape_is_coarse_when_it_is_thirty_pixels_tall() {
    let (model, _) = rigged(Figure {
        sides: 24,
        cape: Some([0.5; 3]),
        ..Figure::default()
    });
    let mut full = 0;
    let mut coarse = 0;
    for (source, deformation) in &model.deformables {
        let bytes = bake_deformable(source, deformation, &MeshParams::default());
        let mesh = Deformable::open(&bytes.as_slice()).unwrap();
        full += source.indices.len() / 3;
        coarse += mesh.level_within(1.8 / 30.0).0.len();
    }
    assert!(coarse < full / 10, "{coarse} of {full}");
}

#[test]
fn a_sleeve_does_not_keep_its_arm_at_full_detail() {
    let source = as_parts(&[tube(0.05, 0.0..0.6, 96), tube(0.054, 0.2..0.32, 20)]);
    let full = source.indices.len() / 3;
    let coarse = cook_on_one_joint(&source).level_within(0.02).0.len();
    assert!(coarse < full / 10, "{coarse} of {full}");
}
