//! No setting of the sea is idle, and the whole of it draws alike on every path.

use std::collections::BTreeSet;

use cookhouse_fixtures::expected::assert_golden;
use cookhouse_fixtures::glb::plain;
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_player::Player;
use cookhouse_player::formats::settings::{PlayerSettings, Settings};

use crate::stage::{SIZE, apply_settings, count_differing, folder_with_model, play};

const CHANGES: &str = "ocean.surface=none ocean.depth=3 ocean.choppiness=0 ocean.seed=2 ocean.grid_px=30 ocean.foam=4 \
    ocean.foam_half_life=0.3 ocean.absorption=1,1,1 ocean.color=0.1,0,0 ocean.caustics=0 wind_sea.speed=5 \
    wind_sea.direction=90 wind_sea.fetch=1 wind_sea.spread=60 swell.speed=20 swell.direction=200 swell.fetch=20 \
    swell.spread=60 swell.strength=0.6";

/// The game layer's tests float bodies.
const ELSEWHERE: &str = "ocean.density";

fn reef(settings: &str) -> (Folder, Player) {
    let folder = folder_with_model(&shapes::cube(), &[plain([0.6, 0.5, 0.35], 0.0, 0.7)], &[]);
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
    let usual = player.settings.clone();
    let before = player.screenshot(SIZE).unwrap().picture;
    let mut is_idle = |change: &&str| {
        player.settings = usual.clone();
        apply_settings(&mut player, change);
        count_differing(&before, &player.screenshot(SIZE).unwrap().picture, 2) < 20
    };
    assert_eq!(
        CHANGES
            .split_whitespace()
            .filter(&mut is_idle)
            .collect::<Vec<_>>(),
        [""; 0]
    );
    assert!(
        is_idle(&""),
        "a still picture does not depend on those before it"
    );

    let tried: BTreeSet<_> = CHANGES
        .split_whitespace()
        .chain([ELSEWHERE])
        .flat_map(|own| own.split('=').next())
        .collect();
    let all: Vec<&str> = PlayerSettings::default()
        .fields()
        .iter()
        .map(|field| field.key)
        .collect();
    let is_of_the_sea = |key: &&str| {
        ["ocean.", "wind_sea.", "swell."]
            .iter()
            .any(|start| key.starts_with(start))
    };
    assert_eq!(tried, all.into_iter().filter(is_of_the_sea).collect());
}

#[test]
fn a_breezy_reef_looks_as_it_should_on_both_paths_and_on_gl() {
    let (folder, mut player) = reef("player.ocean.caustics = 0");
    apply_settings(&mut player, "ocean.caustics=1");
    let deferred = player.screenshot(SIZE).unwrap().picture;
    assert_golden("reef", SIZE, &deferred);
    apply_settings(&mut player, "render.path=forward");
    assert!(count_differing(&deferred, &player.screenshot(SIZE).unwrap().picture, 3) < 10);
    apply_settings(&mut player, "ocean.surface=none");
    player.screenshot(SIZE).unwrap();
    assert!(
        !player
            .stats()
            .passes
            .iter()
            .any(|pass| pass.contains("sea") || *pass == "waves")
    );
    #[cfg(target_os = "linux")]
    {
        let [vulkan, gl] = crate::variants::pictures_on_vulkan_and_gl(&folder);
        assert!(
            count_differing(&vulkan, &gl, 8) < 100,
            "{} pixels differ",
            count_differing(&vulkan, &gl, 8)
        );
    }
}
