//! Small detail in large meshes: it is preserved, and only its vertices take more bits.

use cookhouse_bake::mesh::MeshParams;
use cookhouse_fixtures::measure::{self, assert_near};
use cookhouse_fixtures::noise::Random;
use cookhouse_fixtures::{Mesh, shapes};
use cookhouse_formats::mesh::Tolerance;
use glam::{Vec2, Vec3};

use crate::dag::Cooked;
use crate::levels::{as_parts, cook_together, fraction_above, ground, part_within};

const HALF: Vec2 = Vec2::splat(2000.0);

fn cook(mesh: Mesh) -> Cooked {
    Cooked::new(mesh, &MeshParams::default())
}

/// A cube with sides of 2 cm that stands on `place`.
fn small_cube(place: Vec3) -> Mesh {
    shapes::warped_cube(1, |corner| place + (corner + Vec3::Y) * 0.01)
}

/// Land of 4 km whose cells are 31.25 m wide, so that only the detail in it asks for precision.
fn land() -> Mesh {
    ground(-HALF, HALF, [128; 2], land_height)
}

fn land_height(place: Vec2) -> f32 {
    20.0 * libm::sinf(place.x * 0.004) * libm::cosf(place.y * 0.003) + 0.3
}

#[test]
fn a_floor_of_4_km_keeps_a_hundred_cubes_of_2_cm() {
    let mut random = Random(1);
    let cubes = shapes::merge_meshes(
        (0..100)
            .map(|_| small_cube(random.point() * Vec3::new(1900.0, 0.0, 1900.0) + Vec3::Y * 0.3)),
    );
    let cooked = cook(as_parts(&[ground(-HALF, HALF, [1; 2], |_| 0.3), cubes]));
    // Each cube has 12 triangles, and the floor has 2.
    assert_eq!(cooked.mesh.triangles(), 1202);
    for error in [-1.0, 0.002] {
        assert_near(
            measure::area(&part_within(&cooked, 1, error)),
            100.0 * 6.0 * 0.02 * 0.02,
            0.02,
        );
    }
    assert!(
        part_within(&cooked, 0, -1.0)
            .as_flattened()
            .iter()
            .all(|corner| (corner.y - 0.3).abs() < 2e-4)
    );
}

#[test]
fn a_marking_2_mm_up_stays_above_large_terrain() {
    // One cell of the land, whose triangles the marking follows.
    let [min, max] = [Vec2::splat(312.5), Vec2::splat(343.75)];
    let marking = ground(min, max, [1; 2], |place| land_height(place) + 0.002);
    let mut random = Random(2);
    let samples: Vec<Vec2> = (0..200)
        .map(|_| min + (random.point().truncate() * 0.49 + 0.5) * 31.25)
        .collect();

    let one = cook(as_parts(&[land(), marking.clone()]));
    assert_eq!(
        fraction_above(
            &part_within(&one, 1, -1.0),
            &part_within(&one, 0, -1.0),
            &samples
        ),
        1.0
    );
    let two = cook_together(&[land(), marking]);
    assert_eq!(
        fraction_above(
            &two[1].cut(Tolerance::FULL),
            &two[0].cut(Tolerance::FULL),
            &samples
        ),
        1.0
    );
}

#[test]
fn terrain_gains_precision_only_under_a_small_object() {
    let foot = Vec3::new(312.5, land_height(Vec2::splat(312.5)), 312.5);
    let [bare, furnished] = [land(), shapes::merge_meshes([land(), small_cube(foot)])].map(cook);
    let nearest = |cooked: &Cooked| {
        let corners = cooked.cut(Tolerance::FULL).into_flattened();
        corners
            .into_iter()
            .map(|corner| corner.distance(foot))
            .fold(f32::MAX, f32::min)
    };
    assert!(
        nearest(&bare) > 0.0005 && nearest(&furnished) < 0.0005,
        "{} {}",
        nearest(&bare),
        nearest(&furnished)
    );
    assert!(
        furnished.bytes.len() * 100 < bare.bytes.len() * 103,
        "{} {}",
        furnished.bytes.len(),
        bare.bytes.len()
    );
}

#[test]
fn cooked_size_is_independent_of_mesh_scale() {
    let radius = |point: Vec3| 1.0 + 0.05 * libm::sinf(point.dot(Vec3::new(3.1, 4.7, 2.3)));
    let rock = |scale: f32| {
        cook(shapes::warped_cube(70, |point| {
            shapes::cube_to_sphere(point) * radius(point) * scale
        }))
    };
    let [small, large] = [rock(1.0), rock(1024.0)];
    assert!(!large.mesh.format.wide);
    assert_near(large.bytes.len() as f64, small.bytes.len() as f64, 0.03);
}

#[test]
fn a_thin_stripe_that_is_part_of_a_wide_floor_keeps_its_width() {
    let edges = [-2000.0, 100.003, 100.023, 2000.0];
    let floor = shapes::sheet(3, 1, |uv| {
        Vec3::new(edges[(uv.x * 3.0).round() as usize], 0.0, uv.y * 4000.0)
    });
    let triangles = cook(floor).cut(Tolerance::FULL);
    let stripe = triangles.iter().filter(|corners| {
        corners
            .iter()
            .all(|corner| (99.0..101.0).contains(&corner.x))
    });
    assert_near(
        measure::area(&stripe.copied().collect::<Vec<_>>()),
        0.02 * 4000.0,
        0.02,
    );
}

#[test]
fn texture_coordinates_are_finer_where_a_material_repeats_its_image() {
    let sheet = shapes::sheet(7, 7, |uv| uv.extend(0.0) * 7.0);
    let worst = |uv_repeat_bits: u8| {
        let cooked = Cooked::new(
            sheet.clone(),
            &MeshParams {
                uv_repeat_bits,
                ..MeshParams::default()
            },
        );
        let vertices = cooked
            .corners(Tolerance::FULL)
            .into_iter()
            .flat_map(|(_, corners)| corners);
        vertices
            .map(|vertex| (vertex.uvs[0].x - vertex.position.x.round() / 7.0).abs())
            .fold(0.0, f32::max)
    };
    // In texels of an image of 4,096 pixels that is repeated 256 times.
    let [plain, repeated] = [worst(0), worst(8)].map(|error| error * 4096.0 * 256.0);
    assert!(plain > 8.0 && repeated < 0.125, "{plain} {repeated}");
}

#[test]
fn a_road_of_4_km_stays_under_a_marking_of_another_file() {
    // Both have cells of 4 m, and the marking lies 2 mm up.
    let strip = |width: f32, length: f32, lift: f32| {
        let cells = [(width / 4.0) as u32, (length / 4.0) as u32];
        ground(Vec2::ZERO, Vec2::new(width, length), cells, |place| {
            land_height(place + 100.0) + lift
        })
    };
    let road = cook(strip(12.0, 4000.0, 0.0)).cut(Tolerance::FULL);
    let marking = cook(strip(8.0, 40.0, 0.002)).cut(Tolerance::FULL);
    let samples: Vec<Vec2> = (1..100)
        .map(|step| Vec2::new(4.1, step as f32 * 0.4))
        .collect();
    assert_eq!(fraction_above(&marking, &road, &samples), 1.0);
}
