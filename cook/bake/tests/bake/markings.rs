//! Overlays stay above what they lie on, at every pair of levels.

use cookhouse_bake::mesh::{Contacts, MeshParams, SheetShape, bake_with_stats};
use cookhouse_fixtures::noise::Random;
use cookhouse_fixtures::{Mesh, shapes};
use cookhouse_formats::mesh::Tolerance;
use glam::{Affine3A, Vec2, Vec3};

use crate::dag::Cooked;
use crate::levels::{
    as_model, as_parts, contacts_between, cook_on_one_joint, cook_together, fraction_above, ground,
    hills, part_within, tube,
};

/// The errors of the cuts that are tested, in metres. A negative error gives the full mesh.
const ERRORS: [f64; 5] = [-1.0, 0.01, 0.05, 0.2, 0.6];

fn road() -> Mesh {
    ground(Vec2::splat(-20.0), Vec2::splat(20.0), [64; 2], hills)
}

/// Lines along the road, each one of its cells wide and 5 mm above it, and sample points on them.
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
        shapes::merge_meshes(lefts.map(line)),
        (0..400).map(sample).collect(),
    )
}

#[test]
fn markings_in_the_road_mesh_stay_above_the_road() {
    let (lines, samples) = lines();
    let cooked = Cooked::new(as_parts(&[road(), lines]), &MeshParams::default());
    for error in ERRORS {
        let fraction = fraction_above(
            &part_within(&cooked, 1, error),
            &part_within(&cooked, 0, error),
            &samples,
        );
        assert!(fraction > 0.99, "{fraction} at {error}");
    }
    assert!(part_within(&cooked, 0, 0.6).len() < 8192 / 3 && cooked.mesh.root_triangles() <= 512);
}

#[test]
fn markings_in_another_mesh_stay_above_every_level_of_their_road() {
    let (lines, samples) = lines();
    let cooked = cook_together(&[road(), lines]);
    for road in ERRORS.map(|error| cooked[0].cut(Tolerance::uniform(error))) {
        for lines in ERRORS.map(|error| cooked[1].cut(Tolerance::uniform(error))) {
            let fraction = fraction_above(&lines, &road, &samples);
            assert!(
                fraction > 0.99,
                "{fraction} of {} triangles over {}",
                lines.len(),
                road.len()
            );
        }
    }
}

#[test]
fn a_full_overlay_stays_above_its_base_and_both_simplify() {
    let cover = ground(Vec2::splat(-20.0), Vec2::splat(20.0), [64; 2], |place| {
        hills(place) + 0.005
    });
    let cooked = Cooked::new(as_parts(&[road(), cover]), &MeshParams::default());
    let mut random = Random(2);
    let samples: Vec<Vec2> = (0..400).map(|_| random.point().truncate() * 19.9).collect();
    for error in ERRORS {
        let fraction = fraction_above(
            &part_within(&cooked, 1, error),
            &part_within(&cooked, 0, error),
            &samples,
        );
        assert!(fraction > 0.99, "{fraction} at {error}");
    }
    let triangles = cooked.cut(Tolerance::uniform(0.6)).len();
    assert!(triangles < 16_384 / 2, "{triangles}");
}

#[test]
fn markings_on_a_mesh_that_deforms_stay_above_it() {
    let (lines, samples) = lines();
    let source = as_parts(&[road(), lines]);
    let mesh = cook_on_one_joint(&source);
    // The road has 8,192 triangles at full detail.
    let (range, parts) = mesh.level_within(0.3);
    let triangles = mesh.surface.triangles[range].iter();
    let triangles: Vec<_> = triangles
        .map(|corners| corners.map(|corner| mesh.surface.positions[corner as usize]))
        .collect();
    let (road, lines) = triangles.split_at(parts[0] as usize);
    assert!(
        road.len() < 8192 / 2 && fraction_above(lines, road, &samples) > 0.99,
        "{}",
        road.len()
    );
}

fn street_height(place: Vec2) -> f32 {
    0.3 * libm::sinf(place.x * 0.5) + 0.1 * libm::cosf(place.y * 0.9 + place.x * 0.2)
}

fn street() -> Mesh {
    ground(Vec2::ZERO, Vec2::new(20.0, 6.0), [100, 30], street_height)
}

/// Dashes that are 10 cm wide and lie `gap` above the street, and sample points on them.
fn dashes(length: f32, gap: f32) -> (Mesh, Vec<Vec2>) {
    let size = Vec2::new(length, 0.1);
    let cells = [(length * 5.0).ceil() as u32, 1];
    let corners = (0..36).map(|index| {
        Vec2::new(
            1.0 + (index / 3) as f32 * 1.5,
            1.0 + (index % 3) as f32 * 2.0,
        )
    });
    let dash = |corner: Vec2| {
        ground(corner, corner + size, cells, |place| {
            street_height(place) + gap
        })
    };
    let places =
        |corner: Vec2| [0.21, 0.52, 0.83].map(|along| corner + size * Vec2::new(along, 0.45));
    (
        shapes::merge_meshes(corners.clone().map(dash)),
        corners.flat_map(places).collect(),
    )
}

fn reversed(mut mesh: Mesh) -> Mesh {
    for triangle in mesh.indices.as_chunks_mut::<3>().0 {
        triangle.swap(1, 2);
    }
    mesh
}

/// Checks that `overlay` stays above `base`, both as parts of one mesh and as separate meshes.
fn assert_stays_above(name: &str, base: Mesh, overlay: Mesh, samples: &[Vec2]) {
    let meshes = [base, overlay];
    let joined = Cooked::new(as_parts(&meshes), &MeshParams::default());
    let apart = cook_together(&meshes);
    for error in [0.003, 0.01, 0.03, 0.06] {
        let fraction = fraction_above(
            &part_within(&joined, 1, error),
            &part_within(&joined, 0, error),
            samples,
        );
        assert!(
            fraction > 0.99,
            "{name}, in one mesh: {fraction} at {error}"
        );
        let fraction = fraction_above(
            &part_within(&apart[1], 0, error),
            &part_within(&apart[0], 0, error),
            samples,
        );
        assert!(
            fraction > 0.99,
            "{name}, in two meshes: {fraction} at {error}"
        );
    }
    assert!(part_within(&joined, 0, 0.06).len() < 6000 / 2, "{name}");
}

#[test]
fn markings_stay_above_their_road_with_any_winding() {
    let (dashes, samples) = dashes(1.0, 0.003);
    assert_stays_above(
        "reversed dashes",
        street(),
        reversed(dashes.clone()),
        &samples,
    );
    assert_stays_above(
        "a reversed road",
        reversed(street()),
        dashes.clone(),
        &samples,
    );
    assert_stays_above(
        "both reversed",
        reversed(street()),
        reversed(dashes),
        &samples,
    );
}

#[test]
fn small_markings_that_float_centimetres_up_stay_above_their_road() {
    for (name, length, gap) in [("studs", 0.1, 0.006), ("dashes", 1.0, 0.02)] {
        let (markings, samples) = dashes(length, gap);
        assert_stays_above(name, street(), markings, &samples);
    }
}

#[test]
fn overlay_detection_distance_is_in_metres_at_any_mesh_scale() {
    let (studs, samples) = dashes(0.1, 0.006);
    let mut source = as_parts(&[street(), studs]);
    for position in &mut source.positions {
        *position = position.map(|metres| metres * 256.0);
    }
    let cooked = Cooked::new(
        source,
        &MeshParams {
            scale_bits: -8,
            ..Default::default()
        },
    );
    let in_metres = |part: u32| {
        let triangles = part_within(&cooked, part, 0.06 * 256.0).into_iter();
        triangles
            .map(|corners| corners.map(|corner| corner / 256.0))
            .collect::<Vec<_>>()
    };
    let fraction = fraction_above(&in_metres(1), &in_metres(0), &samples);
    assert!(fraction > 0.99, "{fraction}");
}

#[test]
fn grass_and_stacks_of_cards_near_the_ground_are_not_overlays() {
    let floor = || ground(Vec2::ZERO, Vec2::splat(4.0), [4; 2], |_| 0.0);
    let corners =
        (0..100).map(|index| Vec2::new((index % 10) as f32, (index / 10) as f32) * 0.3 + 0.1);
    let blade = |corner: Vec2| {
        shapes::sheet(1, 1, |uv| {
            Vec3::new(corner.x + uv.x * 0.02, uv.y * 0.04, corner.y + uv.y * 0.05)
        })
    };
    let stack = |corner: Vec2| {
        [0.01, 0.02, 0.03].map(|height| ground(corner, corner + 0.1, [1; 2], |_| height))
    };
    let grass = shapes::merge_meshes(corners.clone().map(blade));
    let hair = shapes::merge_meshes(corners.flat_map(stack));
    for cards in [grass, hair] {
        assert_eq!(
            contacts_between(&[floor(), cards]),
            vec![Contacts::default(); 2]
        );
    }
}

#[test]
fn only_open_level_surfaces_are_sheets() {
    let shape = |meshes: &[Mesh]| SheetShape::of(&as_model(meshes));
    let [dashes, studs] = [1.0, 0.1].map(|length| dashes(length, 0.003).0);
    let small_tile = ground(Vec2::ZERO, Vec2::ONE, [4; 2], hills);
    let plank = ground(Vec2::ZERO, Vec2::new(2.0, 0.2), [1; 2], |_| 0.0);
    let upright = Affine3A::from_rotation_x(std::f32::consts::FRAC_PI_2);
    let fence = shapes::transformed(dashes.clone(), upright);
    assert_eq!(shape(&[dashes.clone(), studs]), Some(SheetShape::Strips));
    assert_eq!(shape(&[dashes, street()]), Some(SheetShape::Patches));
    assert_eq!(shape(&[small_tile]), Some(SheetShape::Patches));
    assert_eq!(shape(&[plank]), Some(SheetShape::Flat));
    for other in [fence, shapes::boulder(4), shapes::leaf_cloud(50)] {
        assert_eq!(shape(&[other]), None);
    }
}

#[test]
fn a_label_round_a_pipe_is_an_overlay_with_or_without_a_thickness() {
    let front = || tube(0.051, 0.2..0.3, 4);
    let thick = shapes::merge_meshes([front(), reversed(tube(0.0505, 0.2..0.3, 4))]);
    for label in [front(), thick] {
        let contacts = contacts_between(&[tube(0.05, 0.0..0.6, 24), label]);
        assert!(!contacts.contains(&Contacts::default()));
    }
}

#[test]
fn a_curved_piece_that_only_partly_lies_near_another_is_not_an_overlay() {
    // The last two fifths of the wider pipe are round the end of the other.
    let wider = shapes::transformed(
        tube(0.06, 0.0..0.6, 24),
        Affine3A::from_translation(Vec3::Y * 0.36),
    );
    assert_eq!(
        contacts_between(&[tube(0.05, 0.0..0.6, 24), wider]),
        vec![Contacts::default(); 2]
    );
}

#[test]
fn a_road_with_markings_is_simplified_once_at_each_level() {
    let source = as_parts(&[road(), lines().0]);
    let triangles = source.indices.len() as u64 / 3;
    let (_, stats) = bake_with_stats(source, &MeshParams::default()).unwrap();
    // Levels that halve add up to twice the source. Locked outlines slow the last few down.
    let simplified = stats.simplified_triangles.get();
    assert!(
        simplified < triangles * 5 / 2,
        "{simplified} for {triangles}"
    );
}

/// Wavy leaves of 2,048 triangles each, which lie on and pass through each other.
fn pile_of_leaves(count: u32) -> Mesh {
    let mut random = Random(6);
    shapes::merge_meshes((0..count).map(|_| {
        let offset = random.point();
        let corner = offset.truncate() * 0.1;
        ground(corner, corner + 1.0, [32; 2], |place| {
            let wave = libm::sinf(place.x * 19.0 + offset.x * 3.0)
                * libm::cosf(place.y * 17.0 + offset.y * 3.0);
            0.01 * wave + 0.02 * offset.z
        })
    }))
}

#[test]
fn overlay_guards_take_linear_work_on_a_pile_of_leaves() {
    for leaves in [4, 16] {
        let source = pile_of_leaves(leaves);
        let triangles = source.indices.len() as u64 / 3;
        let (_, stats) = bake_with_stats(source, &MeshParams::default()).unwrap();
        // Without guards, all levels together give the simplifier twice the source's triangles.
        let simplified = stats.simplified_triangles.get() / triangles;
        let pairs = stats.tested_pairs.get() / triangles;
        assert!(pairs > 0, "the leaves are not guarded");
        assert!(
            simplified < 5 && pairs < 100,
            "{leaves} leaves: {simplified} passes and {pairs} pairs for each triangle"
        );
    }
}
