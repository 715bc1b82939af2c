//! Overlays stay above what they lie on, at every pair of levels.

use cookhouse_bake::mesh::{MeshParams, bake_deformable};
use cookhouse_fixtures::noise::Random;
use cookhouse_fixtures::{Mesh, shapes};
use cookhouse_formats::animation::{Deformable, Deformation, Influence};
use cookhouse_formats::mesh::Tolerance;
use glam::Vec2;

use crate::dag::Cooked;
use crate::levels::{as_parts, cook_together, ground, hills, part_within, share_above};

const ERRORS: [f64; 5] = [-1.0, 0.01, 0.05, 0.2, 0.6];

fn road() -> Mesh {
    ground(Vec2::splat(-20.0), Vec2::splat(20.0), [64; 2], hills)
}

/// Lines along the road, each one of its cells wide and 5 mm above it, and places on them.
fn lines() -> (Mesh, Vec<Vec2>) {
    let lefts = [-15.0, -7.5, 0.0, 10.0];
    let line = |left: f32| {
        ground(
            Vec2::new(left, -20.0),
            Vec2::new(left + 0.625, 20.0),
            [1, 64],
            |place| hills(place) + 0.005,
        )
    };
    let mut random = Random(1);
    let sample = |index: usize| {
        Vec2::new(
            lefts[index % 4] + random.between(0.01, 0.615),
            random.between(-19.9, 19.9),
        )
    };
    (
        shapes::joined(lefts.map(line)),
        (0..400).map(sample).collect(),
    )
}

#[test]
fn markings_in_their_roads_mesh_stay_above_it() {
    let (lines, samples) = lines();
    let cooked = Cooked::new(as_parts(&[road(), lines]), &MeshParams::default());
    for error in ERRORS {
        let share = share_above(
            &part_within(&cooked, 1, error),
            &part_within(&cooked, 0, error),
            &samples,
        );
        assert!(share > 0.99, "{share} at {error}");
    }
    assert!(part_within(&cooked, 0, 0.6).len() < 8192 / 3 && cooked.mesh.root_triangles() <= 512);
}

#[test]
fn markings_in_another_mesh_stay_above_every_level_of_their_road() {
    let (lines, samples) = lines();
    let cooked = cook_together(&[road(), lines]);
    for road in ERRORS.map(|error| cooked[0].cut(Tolerance::uniform(error))) {
        for lines in ERRORS.map(|error| cooked[1].cut(Tolerance::uniform(error))) {
            let share = share_above(&lines, &road, &samples);
            assert!(
                share > 0.99,
                "{share} of {} triangles over {}",
                lines.len(),
                road.len()
            );
        }
    }
}

#[test]
fn a_layer_over_all_of_a_surface_stays_above_it_and_both_still_simplify() {
    let cover = ground(Vec2::splat(-20.0), Vec2::splat(20.0), [64; 2], |place| {
        hills(place) + 0.005
    });
    let cooked = Cooked::new(as_parts(&[road(), cover]), &MeshParams::default());
    let mut random = Random(2);
    let samples: Vec<Vec2> = (0..400).map(|_| random.point().truncate() * 19.9).collect();
    for error in ERRORS {
        let share = share_above(
            &part_within(&cooked, 1, error),
            &part_within(&cooked, 0, error),
            &samples,
        );
        assert!(share > 0.99, "{share} at {error}");
    }
    let triangles = cooked.cut(Tolerance::uniform(0.6)).len();
    assert!(triangles < 16_384 / 2, "{triangles}");
}

#[test]
fn markings_on_a_mesh_that_deforms_stay_above_it() {
    let (lines, samples) = lines();
    let source = as_parts(&[road(), lines]);
    let mut skin = Deformation::default();
    for _ in source.positions.iter() {
        skin.push_vertex(
            [Influence {
                joint: 0,
                weight: 1.0,
            }]
            .into_iter(),
            0,
        )
    }
    let mesh =
        Deformable::open(&bake_deformable(&source, &skin, &MeshParams::default()).as_slice())
            .unwrap();
    let (range, parts) = mesh.level_within(0.3);
    let triangles = mesh.surface.triangles[range].iter();
    let triangles: Vec<_> = triangles
        .map(|corners| corners.map(|corner| mesh.surface.positions[corner as usize]))
        .collect();
    let (road, lines) = triangles.split_at(parts[0] as usize);
    assert!(
        road.len() < 8192 / 2 && share_above(lines, road, &samples) > 0.99,
        "{}",
        road.len()
    );
}
