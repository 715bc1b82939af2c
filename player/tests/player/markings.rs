//! Markings stay visible on a road of another file, whichever levels of detail are drawn.

use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::{Folder, Mesh, shapes};
use cookhouse_player::Player;
use glam::{DVec3, Vec2, Vec3};
use serde_json::{Value, json};

use crate::stage::{apply_settings, play, screenshot_from};

const RED: [f32; 3] = [1.0, 0.0, 0.0];
const GREEN: [f32; 3] = [0.0, 1.0, 0.0];

/// Ground of 0.5 m cells that lies `lift` above rolling hills.
fn on_hills(min: Vec2, cells: [u32; 2], lift: f32) -> Mesh {
    let size = Vec2::new(cells[0] as f32, cells[1] as f32) * 0.5;
    shapes::sheet(cells[0], cells[1], |uv| {
        let place = min + size * uv;
        let height = 0.6 * (place.x * 0.45).sin() * (place.y * 0.37).cos();
        Vec3::new(place.x, height + lift, place.y)
    })
}

/// Eight lines of 0.5 m that lie 2 mm above the road.
fn lines() -> Mesh {
    let line = |index: u32| on_hills(Vec2::new(index as f32 * 4.0 - 15.0, -20.0), [1, 80], 0.002);
    shapes::merge_meshes((0..8).map(line))
}

fn play_on_road(marking: &Mesh, material: Value, setting: &str) -> Player {
    let road = on_hills(Vec2::splat(-20.0), [80; 2], 0.0);
    let folder = Folder::default();
    folder
        .write("road.glb", glb(&road, &[matte(GREEN)], &[]))
        .write("marking.glb", glb(marking, &[material], &[]));
    let models = "model = [{ source = 'road.glb' }, { source = 'marking.glb' }]";
    play(&folder, &[models, "environment.intensity = 1", setting])
}

/// The fraction of the pixels that show the marking at full detail which still show it by default.
fn visible_fraction(player: &mut Player, eye: DVec3) -> f64 {
    let [coarse, full] = ["lod.error_px=1", "lod.error_px=0"].map(|detail| {
        apply_settings(player, detail);
        let radiance = screenshot_from(player, eye).radiance;
        let is_red = |texel: &[f32; 4]| texel[0] > texel[1] * 2.0;
        radiance.iter().map(is_red).collect::<Vec<bool>>()
    });
    let red_in_full = full.iter().filter(|&&is_red| is_red).count();
    let red_in_both = coarse.iter().zip(&full).filter(|(a, b)| **a && **b).count();
    assert!(red_in_full > 200, "{red_in_full}");
    red_in_both as f64 / red_in_full as f64
}

/// An eye high above the road, and one that looks straight down, where occlusion culling would find
/// the markings hidden.
const EYES: [DVec3; 2] = [DVec3::new(0.0, 45.0, 45.0), DVec3::new(0.0, 70.0, 0.1)];

#[test]
fn lines_stay_above_a_road_of_another_file() {
    let mut player = play_on_road(&lines(), matte(RED), "");
    for eye in EYES {
        let fraction = visible_fraction(&mut player, eye);
        assert!(fraction > 0.99, "{fraction} from {eye}");
    }
}

#[test]
fn lines_sink_into_the_road_once_they_are_set_not_to_be_markings() {
    let mut player = play_on_road(&lines(), matte(RED), "cook.material.marking = 'no'");
    let fraction = visible_fraction(&mut player, EYES[0]);
    assert!(fraction < 0.9, "{fraction}");
}

#[test]
fn a_wide_blended_stain_stays_above_a_road_of_another_file() {
    let stain = on_hills(Vec2::splat(-10.0), [40; 2], 0.002);
    let mut material = matte(RED);
    material["alphaMode"] = json!("BLEND");
    material["pbrMetallicRoughness"]["baseColorFactor"][3] = json!(0.9);
    let fraction = visible_fraction(&mut play_on_road(&stain, material, ""), EYES[0]);
    assert!(fraction > 0.99, "{fraction}");
}

/// Places the models of these files together, each with one plain colour.
fn play_together(models: &[(Mesh, [f32; 3])]) -> Player {
    let folder = Folder::default();
    let mut entries = Vec::new();
    for (index, (mesh, color)) in models.iter().enumerate() {
        folder.write(&format!("{index}.glb"), glb(mesh, &[matte(*color)], &[]));
        entries.push(format!("{{ source = '{index}.glb' }}"));
    }
    let models = format!("model = [{}]", entries.join(", "));
    play(&folder, &[&models, "environment.intensity = 1"])
}

fn marking_levels(player: &Player) -> Vec<u8> {
    let materials = player.pack().manifest().scene.materials.iter();
    materials.map(|material| material.marking_level).collect()
}

#[test]
fn a_wide_opaque_road_stays_above_its_ground_and_below_its_lines() {
    let ground = on_hills(Vec2::splat(-20.0), [80; 2], -0.002);
    let road = on_hills(Vec2::new(-16.0, -20.0), [64, 80], 0.0);
    let mut player = play_together(&[(ground.clone(), GREEN), (road.clone(), RED)]);
    assert_eq!(marking_levels(&player), [0, 1]);
    let fraction = visible_fraction(&mut player, EYES[0]);
    assert!(fraction > 0.99, "{fraction}");

    let player = play_together(&[(ground, GREEN), (road, [0.0, 0.0, 1.0]), (lines(), RED)]);
    assert_eq!(marking_levels(&player), [0, 1, 2]);
}

#[test]
fn a_flat_marking_is_lifted_only_if_its_ground_is_simplified() {
    let square = |side: f32, cells: u32, height: fn(Vec2) -> f32| {
        shapes::sheet(cells, cells, |uv| {
            let place = (uv - 0.5) * side;
            Vec3::new(place.x, height(place), place.y)
        })
    };
    let arrow = square(12.0, 1, |_| 0.002);
    let valley = square(40.0, 80, |place| {
        (place.abs().max_element() - 6.0).clamp(0.0, 2.0) * (1.0 + 0.3 * place.x.sin())
    });
    let mut player = play_together(&[(valley, GREEN), (arrow.clone(), RED)]);
    assert_eq!(marking_levels(&player), [0, 1]);
    let fraction = visible_fraction(&mut player, EYES[0]);
    assert!(fraction > 0.99, "{fraction}");

    let floor = square(40.0, 1, |_| 0.0);
    let player = play_together(&[(floor, GREEN), (arrow, RED)]);
    assert_eq!(marking_levels(&player), [0, 0]);
}
