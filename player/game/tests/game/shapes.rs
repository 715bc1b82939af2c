//! Collision shapes that are cooked, loaded into the physics engine, and then measured with rays.
//!
//! `TestPhysics` supplies the models. The cube spans -1 to 1, the ball has a radius of 1, and the
//! rock has one of about 1. The cup stands on the origin, 1 high and of radius 1, and its wall and
//! bottom are 0.15 thick.

use cookhouse_fixtures::glb::{Glb, matte};
use cookhouse_fixtures::measure::{self, Triangle, assert_near};
use cookhouse_fixtures::noise::Random;
use cookhouse_fixtures::{Folder, Mesh, shapes};
use glam::{Affine3A, DVec3, Quat, Vec3};
use serde_json::json;

use crate::physics_harness::{FLOOR, TestPhysics};

/// Rays from a sphere of radius 10 about `center`, towards points within `spread` of it.
fn rays(center: DVec3, spread: f64) -> impl Iterator<Item = (DVec3, DVec3)> {
    let mut random = Random(1);
    (0..300).map(move |_| {
        let from = random.point().as_dvec3().normalize() * 10.0;
        (
            center + from,
            (random.point().as_dvec3() * spread - from).normalize(),
        )
    })
}

/// A mesh as placed by `position = [3, 4, 5], rotation = [0, 30, 0]` and `scale`.
fn placed_triangles(mesh: Mesh, scale: [f32; 3]) -> Vec<Triangle> {
    let rotation = Quat::from_rotation_y(30f32.to_radians());
    measure::triangles(&shapes::transformed(
        mesh,
        Affine3A::from_scale_rotation_translation(scale.into(), rotation, Vec3::new(3.0, 4.0, 5.0)),
    ))
}

#[test]
fn rays_agree_with_brute_force_under_any_scale() {
    let sources = [
        ("rock", shapes::boulder(24), "mesh"),
        ("cube", shapes::cube(), "convex"),
        ("cube", shapes::cube(), "box"),
    ];
    for (name, mesh, shape) in sources {
        for scale in [[1.0; 3], [1.5; 3], [-2.0, 0.5, 1.0]] {
            let simulation = TestPhysics::new(&[&format!(
                "source = '{name}.glb', body = 'static', position = [3, 4, 5], rotation = [0, 30, 0], scale = {scale:?}, \
                cook.collision = {{ shape = '{shape}', tolerance = 0 }}"
            )]);
            let triangles = placed_triangles(mesh.clone(), scale);
            let mut hits = 0;
            for (from, direction) in rays(DVec3::new(3.0, 4.0, 5.0), 2.0) {
                let actual = simulation.ray(from, direction);
                let expected = measure::ray(from, direction, &triangles);
                assert!(
                    (actual.unwrap_or(0.0) - expected.unwrap_or(0.0)).abs() < 2e-3,
                    "{shape} {scale:?}: {actual:?}, {expected:?}"
                );
                hits += u32::from(actual.is_some());
            }
            // Of the 300 rays, enough must hit and some must miss, so that both cases are compared.
            assert!((40..299).contains(&hits), "{hits} rays hit");
        }
    }
}

#[test]
fn mesh_colliders_are_simplified_within_their_tolerance() {
    let source = measure::triangles(&shapes::transformed(
        shapes::boulder(24),
        Affine3A::from_scale(Vec3::splat(3.0)),
    ));
    let counts = [0.0, 0.12, 0.4].map(|tolerance: f32| {
        let simulation = TestPhysics::new(&[&format!(
            "source = 'rock.glb', body = 'static', scale = 3, \
             cook.collision.tolerance = {tolerance}"
        )]);
        for (from, direction) in rays(DVec3::ZERO, 1.0) {
            let hit = from
                + direction
                    * simulation
                        .ray(from, direction)
                        .expect("the collider is closed");
            assert!(measure::distance(hit.as_vec3(), &source) <= tolerance + 1e-3);
        }
        simulation.info.triangles
    });
    // With no tolerance the collider keeps all of the rock's 12 × 24² triangles.
    assert!(counts[0] == 6912, "{counts:?}");
    assert!(counts[1] < counts[0], "{counts:?}");
    assert!(counts[2] < counts[1], "{counts:?}");
}

#[test]
fn a_hull_wraps_the_model_closely() {
    let simulation = TestPhysics::new(&["source = 'ball.glb', body = 'dynamic'"]);
    let source = shapes::sphere(8);
    for (from, direction) in rays(DVec3::ZERO, 0.0) {
        // The ray starts 10 from the centre, and the hull lies at or just inside the radius of 1.
        assert!((8.999..9.05).contains(&simulation.ray(from, direction).unwrap()))
    }
    assert_near(
        simulation.info.volume,
        measure::volume(&measure::triangles(&source)),
        0.05,
    );
}

#[test]
fn sphere_and_capsule_colliders_match_their_analytic_shapes() {
    // The sphere passes through the cube's corners, so its radius is √3.
    let sphere = TestPhysics::new(&[
        "source = 'cube.glb', body = 'static', cook.collision.shape = 'sphere'",
    ]);
    for (from, direction) in rays(DVec3::ZERO, 0.0) {
        assert_near(
            sphere.ray(from, direction).unwrap(),
            10.0 - 3f64.sqrt(),
            1e-4,
        )
    }
    // The capsule lies along X, and encloses a box of 6 by 2 by 2. Its radius is half the diagonal
    // of the box's end, √2.
    let capsule = TestPhysics::new(&[
        "source = 'cube.glb', body = 'static', scale = [3, 1, 1], cook.collision.shape = 'capsule'",
    ]);
    for (from, direction) in rays(DVec3::ZERO, 0.5) {
        let hit = from + direction * capsule.ray(from, direction).unwrap();
        assert_near(
            hit.distance(DVec3::X * hit.x.clamp(-3.0, 3.0)),
            2f64.sqrt(),
            1e-3,
        );
    }
}

#[test]
fn a_compound_keeps_a_cup_hollow_and_its_walls_whole() {
    let cup = |shape: &str| {
        format!(
            "name = 'cup', source = 'cup.glb', body = 'dynamic', cook.collision.shape = '{shape}'"
        )
    };
    let pea = "name = 'pea', source = 'ball.glb', body = 'dynamic', position = [0.1, 2, 0], scale = 0.125";
    let [mut hollow, mut filled] =
        ["compound", "convex"].map(|shape| TestPhysics::new(&[&cup(shape), FLOOR, pea]));
    assert!((4..=32).contains(&hollow.info.pieces));
    for (_, direction) in rays(DVec3::ZERO, 0.0) {
        // Level rays go outwards from the cup's axis, and inwards from 2 away. The wall lies
        // between the radii 0.85 and 1.
        let across = direction.with_y(0.0).normalize();
        let height = DVec3::Y * (0.6 + 0.35 * direction.y);
        assert!(
            (0.75..0.86).contains(&hollow.ray(height, across).unwrap()),
            "the wall's inside"
        );
        assert!(
            (0.99..1.02).contains(&hollow.ray(height + 2.0 * across, -across).unwrap()),
            "the wall's outside"
        );
    }
    // The pea falls for 3 seconds, in 180 frames. Subtracting its radius gives the height that it
    // rests on: the cup's bottom if the cup is hollow, and the rim's height if it is filled.
    let rests = [&mut hollow, &mut filled]
        .map(|simulation| simulation.run(3.0, 180).position("pea").y - 0.125);
    assert!((rests[0] - 0.15).abs() < 0.03, "{rests:?}");
    assert!((rests[1] - 1.0).abs() < 0.02, "{rests:?}");
}

#[test]
fn decomposition_respects_max_pieces_and_keeps_convex_models_whole() {
    let pieces = |name: &str| {
        let keys = "body = 'static', cook.collision = { shape = 'compound', max_pieces = 5 }";
        TestPhysics::new(&[&format!("source = '{name}.glb', {keys}")])
            .info
            .pieces
    };
    assert_eq!(["cup", "ball", "cube"].map(pieces), [5, 1, 1]);
}

#[test]
fn authored_collision_hulls_replace_the_render_mesh() {
    let mut arch = Glb::of(&shapes::cube(), &[matte([1.0; 3])], &[]);
    let piece = |name: &str, x: f32| json!({ "name": name, "mesh": 0, "translation": [x, 0, 0] });
    arch.document["nodes"] = json!([
        piece("arch", 0.0),
        piece("UCX_arch_00", -4.0),
        piece("UBX_arch_00", 4.0),
        piece("USP_arch", 9.0)
    ]);
    arch.document["scenes"][0]["nodes"] = json!([0, 1, 2, 3]);
    let simulation = TestPhysics::in_folder(
        Folder::default().write("arch.glb", arch.bytes()),
        &["source = 'arch.glb', body = 'static'"],
    );
    let tops = [0.0, -4.0, 4.0, 9.0].map(|x| {
        simulation
            .ray(DVec3::new(x, 10.0, 0.0), DVec3::NEG_Y)
            .map(|depth| (1e3 * (10.0 - depth)).round())
    });
    // The heights are in millimetres. The first ray hits nothing, because the render mesh no longer
    // collides. The last height is the radius of the sphere around the cube, √3.
    assert_eq!(tops, [None, Some(1000.0), Some(1000.0), Some(1732.0)]);
}
