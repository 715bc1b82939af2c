//! Tests of the scene graph and its cameras.

use std::f64::consts::FRAC_PI_2;

use cookhouse_authoring::scene_file::SceneFile;
use cookhouse_fixtures::measure::assert_near;
use cookhouse_formats::pack::Scene;
use cookhouse_formats::scene::{MeshUse, Transform};
use cookhouse_world::{Bounds, FreeCamera, Viewpoint, World};
use glam::{DVec2, DVec3, Vec3};

/// Builds a world from the text of a scene file. Each model is a box from -1 to 1.
fn world_from(text: &str) -> World {
    let file = SceneFile::parse(text).unwrap();
    let mut scene = Scene::default();
    scene.nodes = file.nodes;
    for model in &file.models {
        scene.nodes[model.node as usize].mesh = Some(MeshUse::new(0, Vec::new()));
    }
    World::new(scene, vec![[Vec3::NEG_ONE, Vec3::ONE]])
}

#[track_caller]
fn assert_vector(actual: DVec3, expected: [f64; 3]) {
    assert!(
        actual.abs_diff_eq(expected.into(), 1e-6),
        "actual {actual}, expected {expected:?}"
    );
}

const BOX: Bounds = Bounds {
    min: DVec3::new(-4.0, -1.0, -2.0),
    max: DVec3::new(4.0, 1.0, 2.0),
};

/// Projects a point into normalised device coordinates.
fn project(viewpoint: Viewpoint, aspect: f64, point: DVec3) -> DVec3 {
    viewpoint
        .clip_from_relative(aspect, BOX)
        .project_point3(point - viewpoint.position)
}

fn first_light_position(world: &World) -> DVec3 {
    let (_, to_world) = world.lights().next().unwrap();
    to_world.translation
}

#[test]
fn meshes_lights_and_cameras_follow_their_ancestors() {
    let mut world = world_from(
        r#"node = [
            { name = "ship", rotation = [0, 90, 0], scale = 2 },
            { name = "mast", parent = "ship", position = [1, 0, 0] },
        ]
        model = [{ source = "box", parent = "mast" }]
        light = [{ kind = "point", intensity = 1, parent = "mast", position = [0, 3, 0] }]
        camera = [{ parent = "mast", position = [0, 0, 1] }]"#,
    );
    assert_vector(first_light_position(&world), [0.0, 6.0, -2.0]);
    assert_vector(world.main_camera().unwrap().position, [2.0, 0.0, -2.0]);
    assert_vector(world.main_camera().unwrap().forward(), [-1.0, 0.0, 0.0]);
    assert_vector(world.bounds().min, [-2.0, -2.0, -4.0]);

    let revision = world.revision();
    world.set_transform(world.find("ship").unwrap(), Transform::at(DVec3::Y * 10.0));
    assert_vector(first_light_position(&world), [1.0, 13.0, 0.0]);
    let (_, box_to_world) = world.instances().next().unwrap();
    assert_vector(box_to_world.translation, [1.0, 10.0, 0.0]);
    assert_vector(world.bounds().max, [2.0, 11.0, 1.0]);
    assert!(world.revision() > revision);
}

#[test]
fn moved_since_reports_each_moved_descendant_once() {
    let mut world = world_from(
        "node = [{ name = 'cart' }]
        model = [
            { source = 'box', name = 'loose' },
            { source = 'box', parent = 'cart' },
            { source = 'box', parent = 'cart' },
        ]",
    );
    let cart = world.find("cart").unwrap();
    let revision = world.revision();
    for x in [1.0, 2.0] {
        world.set_transform(cart, Transform::at(DVec3::X * x));
    }
    let moved_xs: Vec<f64> = world
        .moved_since(revision)
        .map(|moved| world.instance(moved).1.translation.x)
        .collect();
    assert_eq!(moved_xs, [2.0, 2.0]);
    assert_eq!(world.moved_since(world.revision()).count(), 0);
}

#[test]
fn path_nodes_follow_their_spline_and_face_along_it() {
    let mut world = world_from(
        "node = [
            { name = 'bird', path = [[1, 0, 0], [0, 0, -1], [-1, 0, 0], [0, 0, 1]], seconds = 8 },
        ]
        camera = [{ parent = 'bird' }]",
    );
    // Halfway between two points, a Catmull-Rom spline is at `(9 * (p1 + p2) - (p0 + p3)) / 16`.
    let diagonal = 0.5f64.sqrt();
    for (seconds, position, forward) in [
        (0.0, [1.0, 0.0, 0.0], [0.0, 0.0, -1.0]),
        (1.0, [0.625, 0.0, -0.625], [-diagonal, 0.0, -diagonal]),
        (9.0, [0.0, 0.0, -1.0], [-1.0, 0.0, 0.0]),
    ] {
        world.advance(seconds);
        assert_vector(world.main_camera().unwrap().position, position);
        assert_vector(world.main_camera().unwrap().forward(), forward);
    }
}

#[test]
fn the_main_camera_is_the_flagged_one_or_else_the_first() {
    let main_camera_x = |text| {
        world_from(text)
            .main_camera()
            .map(|viewpoint| viewpoint.position.x)
    };
    assert_eq!(
        main_camera_x("camera = [{ position = [1, 0, 0] }, { position = [2, 0, 0], main = true }]"),
        Some(2.0)
    );
    assert_eq!(
        main_camera_x("camera = [{ position = [1, 0, 0] }, { position = [2, 0, 0] }]"),
        Some(1.0)
    );
    assert_eq!(main_camera_x(""), None);
}

#[test]
fn both_projections_put_the_near_plane_at_depth_one_and_the_far_at_zero() {
    let camera = |lens| {
        world_from(&format!(
            "camera = [{{ {lens}, near = 2, far = 10, scale = -3 }}]"
        ))
        .main_camera()
    };
    // The mirrored node looks along +Z, upside down.
    let perspective = camera("fov = 90").unwrap();
    let orthographic = camera("height = 4").unwrap();
    let on_near_plane = DVec3::new(4.0, -2.0, 2.0);
    let on_far_plane = DVec3::new(4.0, -2.0, 10.0);
    assert_vector(project(perspective, 2.0, on_near_plane), [1.0, 1.0, 1.0]);
    assert_vector(project(perspective, 2.0, on_far_plane), [0.2, 0.2, 0.0]);
    assert_vector(project(orthographic, 2.0, on_near_plane), [1.0, 1.0, 1.0]);
    assert_vector(project(orthographic, 2.0, on_far_plane), [1.0, 1.0, 0.0]);
}

#[test]
fn the_default_camera_frames_the_scene_tightly_at_any_aspect() {
    for aspect in [0.3, 1.0, 16.0 / 9.0, 6.0] {
        let viewpoint = Viewpoint::framing(BOX, aspect, 0.7);
        let mut max_extent = 0.0f64;
        for corner in BOX.corners() {
            let projected = project(viewpoint, aspect, corner);
            assert!(projected.z > 0.0 && projected.z < 1.0);
            max_extent = max_extent.max(projected.truncate().abs().max_element());
        }
        assert_near(max_extent, 0.97, 0.001);
    }
}

#[test]
fn the_free_camera_keeps_the_view_and_orbits_pans_zooms_and_flies() {
    let start = Viewpoint::looking_at(DVec3::Z * 10.0, DVec3::ZERO, 1.0);
    let after = |steer: fn(&mut FreeCamera)| {
        let mut camera = FreeCamera::from_viewpoint(start, BOX);
        steer(&mut camera);
        camera.viewpoint()
    };
    assert_eq!(after(|_| {}), start);
    let orbited = after(|camera| camera.orbit(DVec2::X * FRAC_PI_2));
    assert_vector(orbited.position, [-10.0, 0.0, 0.0]);
    let turned = after(|camera| camera.look(DVec2::X * FRAC_PI_2));
    assert_vector(turned.forward(), [1.0, 0.0, 0.0]);
    let zoomed = after(|camera| camera.zoom(0.5));
    assert_vector(zoomed.position, [0.0, 0.0, 5.0]);
    let flown = after(|camera| camera.fly(DVec3::new(0.1, 0.2, 0.3)));
    assert_vector(flown.position, [1.0, 2.0, 7.0]);
    // A drag of a quarter of the picture's height moves the pivot's image that far.
    let panned = after(|camera| camera.pan(DVec2::Y / 4.0));
    assert_near(project(panned, 1.0, DVec3::ZERO).y, -0.5, 1e-6);
    let over_the_top = after(|camera| camera.orbit(DVec2::Y * 9.0));
    assert!((over_the_top.rotation * DVec3::Y).y > 0.0);
    assert!(over_the_top.position.y > 9.9);
}
