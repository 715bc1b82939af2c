//! Meshes that share the vertices of a border stay closed against each other.

use cookhouse_bake::mesh::MeshParams;
use cookhouse_fixtures::measure::{self, Triangle, open_edges};
use cookhouse_fixtures::{Mesh, shapes};
use cookhouse_formats::mesh::Tolerance;
use glam::{Affine3A, Quat, Vec2, Vec3};

use crate::dag::Cooked;
use crate::levels::{as_parts, cook_on_one_joint, cook_together, ground, hills, part_within};

/// Cells of 0.3 m, which lie on no power of two, from column `first` on.
fn tile(first: u32, columns: u32, rows: u32) -> Mesh {
    shapes::sheet(columns, rows, |uv| {
        let cell = (uv * Vec2::new(columns as f32, rows as f32)).round() + Vec2::X * first as f32;
        Vec3::new(cell.x * 0.3, hills(cell * 0.6), cell.y * 0.3)
    })
}

#[test]
fn separately_cooked_tiles_have_no_cracks_at_any_lod_pair() {
    let sources = [tile(0, 16, 32), tile(16, 300, 32)];
    let outline = open_edges(&sources.each_ref().map(measure::triangles).concat());
    assert_eq!(outline, 2 * (316 + 32));
    let [small, large] = sources.map(|source| Cooked::new(source, &MeshParams::default()));
    let errors = [-1.0, 0.01, 0.1, 1.0, 4.0];
    for near in errors.map(|error| small.cut(Tolerance::uniform(error))) {
        for far in errors.map(|error| large.cut(Tolerance::uniform(error))) {
            assert_eq!(
                open_edges(&[&near[..], &far].concat()),
                outline,
                "{} beside {}",
                near.len(),
                far.len()
            );
        }
    }
    assert!(large.cut(Tolerance::uniform(4.0)).len() < 19_200 / 10);
    assert!(small.mesh.root_triangles() <= 512 && large.mesh.root_triangles() <= 512);
}

#[test]
fn a_rock_split_into_many_meshes_stays_watertight() {
    let rock = shapes::boulder(48);
    let cell = |point: Vec3| ((point + 2.0) * 4.0).as_uvec3();
    let by_material = shapes::split_into_parts(rock, |point| {
        (cell(point) % 2).dot(glam::UVec3::new(1, 2, 4))
    });
    let mut rest = by_material.indices.as_slice();
    let part = |&count: &u32| {
        let indices = rest.split_off(..count as usize * 3).unwrap().to_vec();
        Mesh {
            indices,
            parts: vec![count],
            ..by_material.clone()
        }
    };
    let cooked = cook_together(&by_material.parts.iter().map(part).collect::<Vec<_>>());
    for error in [-1.0, 0.02, 0.1, 0.5] {
        let all: Vec<Triangle> = cooked
            .iter()
            .flat_map(|mesh| mesh.cut(Tolerance::uniform(error)))
            .collect();
        assert_eq!(open_edges(&all), 0, "at {error}");
    }
}

#[test]
fn a_mesh_that_deforms_keeps_its_border() {
    let source = tile(0, 32, 32);
    let mesh = cook_on_one_joint(&source);
    let triangles = mesh.surface.triangles[mesh.level_within(4.0).0].iter();
    let triangles: Vec<_> = triangles
        .map(|corners| corners.map(|corner| mesh.surface.positions[corner as usize]))
        .collect();
    assert!(
        triangles.len() < 512 && open_edges(&triangles) == 128,
        "{}",
        triangles.len()
    );
}

/// `surface` as part 0, under floors that have nearly all of the area and go from `min` to `max`.
fn under_floors(surface: Mesh, min: Vec2, max: Vec2) -> Cooked {
    let floor = |index: u32| ground(min, max, [1; 2], |_| 3.0 + index as f32 * 0.5);
    let floors = shapes::merge_meshes((0..120).map(floor));
    Cooked::new(as_parts(&[surface, floors]), &MeshParams::default())
}

#[test]
fn tiles_have_no_cracks_when_ground_is_a_minor_component() {
    let bumps = |place: Vec2| {
        0.2 * libm::sinf(3.0 * place.x) * libm::cosf(2.0 * place.y)
            + 0.1 * libm::sinf(5.0 * place.y)
    };
    for (name, rows, overhang) in [
        ("ground", 32, -0.4),
        ("ground that is overhung", 32, 0.7),
        ("a path", 6, -0.4),
    ] {
        let cook = |left: f32| {
            let min = Vec2::new(left, 0.0);
            let surface = ground(
                min,
                min + Vec2::new(4.0, rows as f32 / 8.0),
                [32, rows],
                bumps,
            );
            under_floors(surface, min - overhang, min + 4.0 + overhang)
        };
        let [west, east] = [0.0, 4.0].map(cook);
        let errors = [-1.0, 0.01, 0.05, 0.3];
        for near in errors.map(|error| part_within(&west, 0, error)) {
            for far in errors.map(|error| part_within(&east, 0, error)) {
                let both = [&near[..], &far].concat();
                assert_eq!(open_edges(&both) as u32, 2 * (64 + rows), "{name}");
            }
        }
    }
}

#[test]
fn the_panels_of_a_hull_simplify_along_their_borders() {
    // Each panel is a face of a cube, blown up into a ball, with a gap around it.
    let panel = |turn: Quat| {
        let sheet = shapes::sheet(32, 32, |uv| {
            let place = (uv - 0.5) * 1.96;
            turn * Vec3::new(place.x, 1.0, place.y).normalize()
        });
        Mesh {
            uvs: Default::default(),
            ..sheet
        }
    };
    let sides = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    let panels = sides.map(|side| panel(Quat::from_rotation_arc(Vec3::Y, side)));
    let cooked = Cooked::new(shapes::merge_meshes(panels), &MeshParams::default());
    let open = open_edges(&cooked.cut(Tolerance::uniform(0.2)));
    assert!(open < 6 * 128 / 4, "{open}");
}

#[test]
fn a_turned_tile_keeps_its_border_beside_large_buildings() {
    let surface = ground(Vec2::ZERO, Vec2::splat(8.0), [32; 2], hills);
    let building = |index: u32| {
        let along = (index / 4) as f32 * 2.0 - 3.2;
        let turn = Quat::from_rotation_y((index % 4) as f32 * std::f32::consts::FRAC_PI_2);
        let center = turn * Vec3::new(along, 0.0, 3.2) + Vec3::new(4.0, 0.0, 4.0);
        let scale = Vec3::new(0.7, 3.0, 0.7);
        let place = Affine3A::from_scale_rotation_translation(scale, Quat::IDENTITY, center);
        shapes::transformed(shapes::boulder(2), place)
    };
    let town = as_parts(&[surface, shapes::merge_meshes((0..16).map(building))]);
    let parts = town.parts.clone();
    let turned = shapes::transformed(town, Affine3A::from_rotation_y(0.4));
    let cooked = Cooked::new(Mesh { parts, ..turned }, &MeshParams::default());
    assert_eq!(open_edges(&part_within(&cooked, 0, 1.0)), 128);
}

#[test]
fn a_verge_stays_closed_against_the_field_of_another_file() {
    // The verge runs beside the road, with a slit between them. All is turned, so that no border
    // lies on the bounding box.
    const COLUMNS: u32 = 200;
    let strip = |from: f32, to: f32| {
        let min = Vec2::new(0.0, from);
        let strip = ground(min, Vec2::new(100.0, to), [COLUMNS, 2], hills);
        shapes::transformed(strip, Affine3A::from_rotation_y(0.4))
    };
    let verge_and_road = as_parts(&[strip(5.0, 6.0), strip(0.0, 4.99)]);
    let verge_and_road = Cooked::new(verge_and_road, &MeshParams::default());
    let field = Cooked::new(strip(6.0, 9.0), &MeshParams::default());
    for error in [-1.0, 0.02, 0.1, 0.5] {
        let verge = part_within(&verge_and_road, 0, error);
        let field = part_within(&field, 0, error);
        let open_apart = open_edges(&verge) + open_edges(&field);
        let open_together = open_edges(&[verge, field].concat());
        // Each edge that they share is open in both, and closed when they are put together.
        let shared = (open_apart - open_together) / 2;
        assert_eq!(shared as u32, COLUMNS, "at {error}");
    }
}
