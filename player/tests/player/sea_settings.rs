//! Every setting of the sea has an effect, and the sea looks the same on every path and API.

use std::collections::BTreeSet;

use cookhouse_fixtures::Folder;
use cookhouse_fixtures::expected::assert_golden;
use cookhouse_fixtures::glb::plain;
use cookhouse_player::Player;
use cookhouse_settings::{PlayerSettings, Settings};

use crate::assets::cube_model;
use crate::picture::count_differing;
use crate::stage::{SIZE, apply_settings, play};

/// One change for each setting. Each must alter the picture by itself.
const CHANGES: &str = "ocean.surface=none ocean.depth=3 ocean.choppiness=0 ocean.seed=2 ocean.grid_px=30 ocean.foam=4 \
    ocean.foam_half_life=0.3 ocean.absorption=1,1,1 ocean.color=0.1,0,0 ocean.caustics=0 wind_sea.speed=5 \
    wind_sea.direction=90 wind_sea.fetch=1 wind_sea.spread=60 swell.speed=20 swell.direction=200 swell.fetch=20 \
    swell.spread=60 swell.strength=0.6";

/// This setting affects only buoyancy, which the game crate's tests cover.
const TESTED_ELSEWHERE: &str = "ocean.density";

fn reef(settings: &str) -> (Folder, Player) {
    let folder = cube_model(plain([0.6, 0.5, 0.35], 0.0, 0.7));
    let models = "model = [{ source = 'model.glb', position = [0, -4, -6], scale = [7, 1, 7] },
        { source = 'model.glb', position = [3, 0, -10], scale = [1, 3, 1], tint = [1, 0.2, 0.1] }]";
    let camera = "camera = [{ position = [0, 5, 3], target = [0, 1, -12], fov = 60 }]";
    let light = "light = [{ kind = 'directional', direction = [0.4, -0.6, 1], intensity = 9 }]";
    let rest = "ocean = {}\nenvironment.color = [0.4, 0.6, 1]\nplayer.wind.speed = 13\nplayer.wind_sea.fetch = 30";
    let player = play(&folder, &[models, camera, light, rest, settings]);
    (folder, player)
}

#[test]
fn every_setting_changes_the_picture() {
    let (_folder, mut player) = reef("");
    let defaults = player.settings.clone();
    let before = player.screenshot(SIZE).unwrap().picture;
    let mut has_effect = |change: &str| {
        player.settings = defaults.clone();
        apply_settings(&mut player, change);
        count_differing(&before, &player.screenshot(SIZE).unwrap().picture, 2) >= 20
    };
    let without_effect: Vec<&str> = CHANGES
        .split_whitespace()
        .filter(|change| !has_effect(change))
        .collect();
    assert_eq!(without_effect, [""; 0]);
    assert!(
        !has_effect(""),
        "a still picture does not depend on those before it"
    );

    // A new setting must be added to one of the two lists.
    let mut tested: BTreeSet<&str> = CHANGES
        .split_whitespace()
        .filter_map(|change| change.split('=').next())
        .collect();
    tested.insert(TESTED_ELSEWHERE);
    let sections = ["ocean.", "wind_sea.", "swell."];
    let sea_keys: BTreeSet<&str> = PlayerSettings::default()
        .fields()
        .iter()
        .map(|field| field.key)
        .filter(|key| sections.iter().any(|section| key.starts_with(section)))
        .collect();
    assert_eq!(tested, sea_keys);
}

#[test]
fn a_reef_matches_its_golden_image_on_both_paths_and_gl() {
    // The pack, which the two APIs draw, has no caustics. This player turns them on.
    let (folder, mut player) = reef("player.ocean.caustics = 0");
    apply_settings(&mut player, "ocean.caustics=1");
    let deferred = player.screenshot(SIZE).unwrap().picture;
    assert_golden("reef", SIZE, &deferred);
    apply_settings(&mut player, "render.path=forward");
    let forward = player.screenshot(SIZE).unwrap().picture;
    assert!(count_differing(&deferred, &forward, 3) < 10);

    apply_settings(&mut player, "ocean.surface=none");
    player.screenshot(SIZE).unwrap();
    for pass in player.stats().passes {
        assert!(!pass.contains("sea") && pass != "waves", "{pass}");
    }
    #[cfg(target_os = "linux")]
    crate::program::assert_gl_matches_vulkan(&folder, 8, 100);
}
