//! A mesh is cooked knowing where it touches its model's other meshes, and how its materials repeat their images.

use cookhouse_fixtures::glb::{Glb, glb, matte};
use cookhouse_fixtures::measure::{self, Triangle};
use cookhouse_fixtures::{Folder, shapes};
use glam::{DVec3, Vec3};
use serde_json::json;

use crate::support::{cook, export, picture};

/// A road over hills, and in a mesh of its own a line along it, whose node lifts it.
fn marked_road(lift: f32) -> Vec<u8> {
    let point = |x: f32, z: f32| Vec3::new(x, 0.6 * (x * 0.45).sin() * (z * 0.37).cos(), z);
    let mut file = Glb::of(
        &shapes::sheet(48, 48, |uv| point(uv.x * 48.0, uv.y * 48.0)),
        &[matte([0.5; 3])],
        &[],
    );
    file.add_mesh(
        &shapes::sheet(1, 48, |uv| point(24.0 + uv.x, uv.y * 48.0)),
        json!({}),
        |_| 0,
    );
    file.document["nodes"] = json!([{ "mesh": 0 }, { "mesh": 1, "translation": [0, lift, 0] }]);
    file.document["scenes"] = json!([{ "nodes": [0, 1] }]);
    file.bytes()
}

#[test]
fn a_road_marking_stays_above_the_road_in_a_coarse_export() {
    let folder = Folder::default();
    // The first build caches a road that the line does not touch. The second must not reuse it.
    for lift in [9.0, 0.005] {
        folder.write("road.glb", marked_road(lift));
        cook(&folder, "build road.glb -o a.pack").success();
    }
    let triangles = export(&folder, "out.obj", "--error 0.3");
    let is_line = |corners: &Triangle| {
        corners
            .iter()
            .all(|corner| (24.0..=25.0).contains(&corner.x))
    };
    // The line has 48 quads, or 96 triangles, and comes last. The full road has 4,608 triangles.
    let (road, line) = triangles.split_at(triangles.len() - 96);
    assert!(road.len() < 4608 / 2, "{} triangles", road.len());
    assert!(line.iter().all(is_line), "{} triangles", road.len());
    for step in 1..200 {
        let above = DVec3::new(24.4, 9.0, f64::from(step) * 0.24);
        let [to_road, to_line] =
            [road, line].map(|surface| measure::ray(above, DVec3::NEG_Y, surface).unwrap());
        assert!(to_line < to_road, "at {above}");
    }
}

#[test]
fn a_tiling_texture_transform_increases_uv_precision() {
    let transform = json!({ "KHR_texture_transform": { "scale": [300, 300] } });
    let material = json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0, "extensions": transform } } });
    let folder = Folder::default();
    folder
        .write("a.png", picture(1))
        .write("a.glb", glb(&shapes::square(), &[material], &["a.png"]));
    cook(&folder, "build a.glb -o a.pack").success();
    let (mesh, _) = cookhouse_cook::open_pack(&folder.path("a.pack"))
        .unwrap()
        .meshes()
        .unwrap()
        .remove(0);
    // A scale of 300 rounds down to 256, and makes the UV quantisation that much finer.
    assert_eq!(mesh.format.uv_step, 1.0 / 32_768.0 / 256.0);
}

#[test]
fn a_floor_scaled_by_1000_keeps_its_height() {
    let floor = shapes::sheet(1, 1, |uv| Vec3::new(uv.x * 4.0, 0.000_312_3, uv.y * 4.0));
    let mut file = Glb::of(&floor, &[matte([0.5; 3])], &[]);
    file.document["nodes"][0]["scale"] = json!([1000, 1000, 1000]);
    let folder = Folder::default();
    folder.write("floor.glb", file.bytes());
    cook(&folder, "build floor.glb -o a.pack").success();
    let corners = export(&folder, "out.glb", "").into_flattened();
    assert!(corners.len() == 6, "{corners:?}");
    assert!(
        corners
            .iter()
            .all(|corner| (corner.y - 0.3123).abs() < 1e-4),
        "{corners:?}"
    );
}
