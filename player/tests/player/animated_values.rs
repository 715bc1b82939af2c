//! Clips that drive materials, lights and cameras, from `KHR_animation_pointer`.

use std::f32::consts::{FRAC_PI_2, PI};

use cookhouse_fixtures::glb::{Glb, matte};
use cookhouse_fixtures::images::png;
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_player::Player;
use cookhouse_player::formats::scene::Projection;
use glam::{DQuat, DVec3, Vec3};
use serde_json::{Value, json};

use crate::picture::{assert_color, center_radiance};
use crate::stage::{FRONT_CAMERA, MODEL, apply_settings, look_down, play, square_screenshot};

const DARK: &str = "environment.intensity = 0";

/// Gives the file a clip `act` of one second. Each track has a pointer, and its two keys.
fn add_clip(file: &mut Glb, tracks: &[(&str, &[f32])]) {
    let input = file.floats(&[0.0, 1.0], "SCALAR", 2);
    let mut samplers = Vec::new();
    let mut channels = Vec::new();
    for (index, (pointer, keys)) in tracks.iter().enumerate() {
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"][keys.len() / 2 - 1];
        samplers.push(json!({ "input": input, "output": file.floats(keys, kind, 2) }));
        let extensions = json!({ "KHR_animation_pointer": { "pointer": pointer } });
        channels.push(
            json!({ "sampler": index, "target": { "path": "pointer", "extensions": extensions } }),
        );
    }
    file.document["animations"] =
        json!([{ "name": "act", "samplers": samplers, "channels": channels }]);
    file.document["extensionsRequired"] = json!(["KHR_animation_pointer"]);
}

/// `model.glb` is a square that faces +Z.
fn square(material: Value, images: &[&str], tracks: &[(&str, &[f32])]) -> Folder {
    let mut file = Glb::of(&shapes::square(), &[material], images);
    add_clip(&mut file, tracks);
    let folder = Folder::default();
    folder.write("model.glb", file.bytes());
    folder
}

fn glowing(color: [f32; 3]) -> Value {
    let mut material = matte([0.0; 3]);
    material["emissiveFactor"] = json!(color);
    material
}

fn radiance_at(player: &mut Player, time: f32) -> Vec3 {
    apply_settings(player, &format!("animation.clip=act animation.time={time}"));
    center_radiance(&square_screenshot(player))
}

#[test]
fn emission_is_its_animated_colour_times_its_animated_strength() {
    let strength = "/materials/0/extensions/KHR_materials_emissive_strength/emissiveStrength";
    let tracks: [(&str, &[f32]); 2] = [
        (strength, &[2.0, 10.0]),
        (
            "/materials/0/emissiveFactor",
            &[1.0, 0.0, 0.0, 0.0, 0.0, 1.0],
        ),
    ];
    let folder = square(glowing([0.0, 1.0, 0.0]), &[], &tracks);
    let mut player = play(&folder, &[MODEL, FRONT_CAMERA, DARK]);
    assert_color(
        center_radiance(&square_screenshot(&mut player)),
        Vec3::Y,
        0.01,
    );
    assert_color(radiance_at(&mut player, 0.25), [3.0, 0.0, 1.0], 0.01);
    apply_settings(&mut player, "animation.clip=");
    assert_color(
        center_radiance(&square_screenshot(&mut player)),
        Vec3::Y,
        0.01,
    );
}

#[test]
fn a_texture_s_offset_and_rotation_combine_with_its_own_scale() {
    let mut material = glowing([1.0; 3]);
    let transform = json!({ "KHR_texture_transform": { "scale": [0.5, 0.5] } });
    material["emissiveTexture"] = json!({ "index": 0, "extensions": transform });
    let pointer = "/materials/0/emissiveTexture/extensions/KHR_texture_transform";
    let offset = format!("{pointer}/offset");
    let rotation = format!("{pointer}/rotation");
    // The square's middle has the coordinates (0.25, 0.25) after the scale, and a quarter turn takes
    // those to (0.25, -0.25).
    for (track, expected) in [
        ((offset.as_str(), [0.0, 0.0, 0.5, 0.0].as_slice()), Vec3::X),
        ((rotation.as_str(), [0.0, FRAC_PI_2].as_slice()), Vec3::Y),
    ] {
        let folder = square(material.clone(), &["quarters.png"], &[track]);
        let quarters = |x, y| [(x / 16 * 255) as u8, (y / 16 * 255) as u8, 0, 255];
        folder.write("quarters.png", png(32, 32, quarters));
        let mut player = play(&folder, &[MODEL, FRONT_CAMERA, DARK]);
        assert!(radiance_at(&mut player, 0.0).length() < 0.01);
        assert_color(radiance_at(&mut player, 1.0), expected, 0.01);
    }
}

#[test]
fn a_layer_that_a_clip_fades_in_draws_as_one_that_was_always_there() {
    let sheen = |color: [f32; 3]| {
        let mut material = matte([0.1; 3]);
        material["extensions"]["KHR_materials_sheen"] =
            json!({ "sheenColorFactor": color, "sheenRoughnessFactor": 1 });
        material
    };
    let pointer = "/materials/0/extensions/KHR_materials_sheen/sheenColorFactor";
    let scene = [MODEL, FRONT_CAMERA, "environment.intensity = 1"];
    let folder = square(
        sheen([0.0; 3]),
        &[],
        &[(pointer, &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0])],
    );
    let mut player = play(&folder, &scene);
    let before = radiance_at(&mut player, 0.0);
    let after = radiance_at(&mut player, 1.0);
    assert!(after.x > 1.2 * before.x, "{before} and {after}");
    let folder = square(sheen([1.0, 0.0, 0.0]), &[], &[]);
    assert_color(
        after,
        center_radiance(&square_screenshot(&mut play(&folder, &scene))),
        0.001,
    );
}

#[test]
fn a_light_and_a_camera_follow_their_tracks() {
    let mut file = Glb::of(&shapes::square(), &[matte([1.0; 3])], &[]);
    let light = json!({ "KHR_lights_punctual": { "light": 0 } });
    file.document["nodes"] = json!([{ "mesh": 0 }, { "extensions": light }, { "camera": 0 }]);
    file.document["scenes"][0]["nodes"] = json!([0, 1, 2]);
    file.document["extensions"]["KHR_lights_punctual"]["lights"] =
        json!([{ "type": "directional" }]);
    let lens = json!({ "xmag": 1, "ymag": 1, "znear": 0.1, "zfar": 9 });
    file.document["cameras"] = json!([{ "type": "orthographic", "orthographic": lens }]);
    let lamp = "/extensions/KHR_lights_punctual/lights/0";
    add_clip(
        &mut file,
        &[
            (&format!("{lamp}/intensity"), &[0.0, 8.0 * PI]),
            (&format!("{lamp}/color"), &[1.0, 1.0, 1.0, 1.0, 0.0, 0.5]),
            ("/cameras/0/orthographic/ymag", &[1.0, 2.0]),
            ("/nodes/2/translation", &[0.0, 0.0, 3.0, 0.0, 0.0, 5.0]),
        ],
    );
    let folder = Folder::default();
    folder.write("model.glb", file.bytes());
    let mut player = play(&folder, &[MODEL, DARK]);
    // A Lambertian surface that faces a light has a radiance of its illuminance over π.
    assert_color(radiance_at(&mut player, 0.5), [4.0, 2.0, 3.0], 0.02);
    let viewpoint = player.viewpoint([1, 1]).unwrap();
    assert_eq!(
        viewpoint.camera.projection,
        Projection::Orthographic { height: 3.0 }
    );
    assert_eq!(viewpoint.position.z, 4.0);
}

#[test]
fn each_placed_or_spawned_copy_has_values_of_its_own() {
    let track: (&str, &[f32]) = (
        "/materials/0/emissiveFactor",
        &[1.0, 0.0, 0.0, 1.0, 0.0, 0.0],
    );
    let folder = square(glowing([0.0, 1.0, 0.0]), &[], &[track]);
    let other = cookhouse_fixtures::glb::glb(&shapes::cube(), &[matte([0.3; 3])], &[]);
    folder.write("other.glb", other).write(
        "sign.scene.toml",
        "model = [{ source = 'model.glb', name = 'sign', rotation = [-90, 0, 0] }]",
    );
    let models = "model = [
        { source = 'model.glb', name = 'left', rotation = [-90, 0, 0] },
        { source = 'model.glb', name = 'right', rotation = [-90, 0, 0], position = [10, 0, 0] },
        { source = 'sign.scene.toml', name = 'signs', prefab = true },
        { source = 'other.glb', name = 'other', prefab = true }]";
    let mut player = play(&folder, &[models, DARK]);
    let radiance_above = |player: &mut Player, x: f64| {
        look_down(player, DVec3::new(x, 5.0, 0.0), 1.0);
        center_radiance(&square_screenshot(player))
    };
    let spawn = |player: &mut Player, prefab: &str, x: f64| {
        player.spawn(prefab, DVec3::X * x, DQuat::IDENTITY).unwrap()
    };
    apply_settings(&mut player, "animation.clip=act animation.model=left");
    let other = spawn(&mut player, "other", 30.0);
    let sign = spawn(&mut player, "signs", 20.0);
    assert_color(radiance_above(&mut player, 0.0), Vec3::X, 0.01);
    assert_color(radiance_above(&mut player, 10.0), Vec3::Y, 0.01);
    assert_color(radiance_above(&mut player, 20.0), Vec3::Y, 0.01);

    // Unloading a prefab renumbers the materials of those that stay.
    apply_settings(&mut player, "animation.model=");
    assert_color(radiance_above(&mut player, 20.0), Vec3::X, 0.01);
    player.despawn(&other).unwrap();
    player.unload("other").unwrap();
    assert_color(radiance_above(&mut player, 20.0), Vec3::X, 0.01);

    let material_count = player.world().scene().materials.len();
    player.despawn(&sign).unwrap();
    spawn(&mut player, "signs", 20.0);
    assert_eq!(player.world().scene().materials.len(), material_count);
}
