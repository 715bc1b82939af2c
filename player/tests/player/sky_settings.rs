//! Every setting of the sky and the weather has an effect, and they look the same on every path and
//! API.

use std::collections::BTreeSet;

use cookhouse_fixtures::Folder;
use cookhouse_fixtures::expected::assert_golden;
use cookhouse_fixtures::glb::plain;
use cookhouse_player::Player;
use cookhouse_settings::{PlayerSettings, Settings};
use glam::Vec3;

use crate::assets::cube_model;
use crate::picture::count_differing;
use crate::sky_scene::EYE;
use crate::stage::{SIZE, apply_settings, play, screenshot_along};

/// Each entry has base settings, and then changes that must each alter the picture by themselves.
const CHANGES: [(&str, &str); 8] = [
    (
        "clouds.mode=none clock.time=0.3 clock.north=-90",
        "sky.model=skybox sky.haze=0.3 sky.aerial=20 sky.altitude=4000 sky.ground=1,1,1 sky.sun_size=20 \
         sky.sun_limit=0.1 clock.time=0.31 clock.day=60 clock.latitude=0 clock.north=0",
    ),
    (
        "clouds.mode=none sky.model=skybox",
        "sky.zenith=1,0,0 sky.horizon=1,0,0",
    ),
    (
        "clouds.mode=none clock.time=0.8 clock.north=-90 moon.size=10 exposure.ev100=-3",
        "moon.phase=waxing_gibbous moon.cycle_days=9 moon.size=20 moon.brightness=3 moon.face_limit=0.1",
    ),
    (
        "clouds.mode=none clock.time=0 moon.phase=new nebula.intensity=1 aurora.intensity=0.01",
        "stars.brightness=9 stars.color=3 stars.density=2 stars.size=2 stars.glow=1 stars.twinkle=1 \
         stars.milky_way=9 stars.airglow=3 stars.zodiacal=3 stars.starlight=3 nebula.intensity=3 nebula.seed=2 \
         nebula.quality=low nebula.outer_color=1,1,1 nebula.middle_color=1,1,1 nebula.core_color=0,0,0 \
         aurora.intensity=0.02 aurora.height=400 aurora.base_color=1,0,0 aurora.top_color=0,1,0 \
         aurora.fragmentation=0",
    ),
    (
        "weather.kind=cloudy",
        "weather.kind=overcast weather.intensity=0.5 weather.seed=2 clouds.mode=dome clouds.coverage=0.6 \
         clouds.density=0.2 clouds.fluffiness=0 clouds.tint=1,0,0 clouds.height=3000 clouds.thickness=300 \
         clouds.quality=low clouds.quarter_size=false clouds.cirrus=1 clouds.contrails=8 clouds.shadows=false \
         wind.direction=90 clouds.wind_direction=90",
    ),
    (
        "clouds.mode=none fog.density=0.02 fog.falloff=20 shadow.enabled=true shadow.resolution=256",
        "fog.density=0.04 fog.base=9 fog.falloff=3 fog.color=1,0,0 fog.anisotropy=0 fog.distance=1",
    ),
    (
        "clouds.mode=none fog.density=0.5 fog.falloff=0.2",
        "fog.quality=low",
    ),
    (
        "clouds.mode=none weather.rain=0.5 weather.snow=0.5",
        "weather.rain=1 weather.snow=1 weather.max_drops=99000 weather.max_flakes=99000 weather.wetness=1 \
         weather.snow_cover=1 wind.speed=40",
    ),
];

/// These settings need time to pass or a special scene, so other tests cover them.
const TESTED_ELSEWHERE: &str = "sky.bake_frames clock.auto_advance clock.day_length stars.shooting weather.transition \
    weather.auto_cycle weather.hold weather.lightning clouds.wind_speed fog.indoors";

fn yard(settings: &str) -> (Folder, Player) {
    let folder = cube_model(plain([0.4, 0.35, 0.3], 0.0, 0.7));
    let models =
        "model = [{ source = 'model.glb', position = [0, -1, 0], scale = [3000, 1, 3000] },
        { source = 'model.glb', position = [3, 2, -12], scale = [1, 2, 1], tint = [1, 0.2, 0.1] }]";
    let camera = "camera = [{ position = [0, 2, 0], target = [0, 5, -12], fov = 60 }]";
    let player = play(
        &folder,
        &[models, camera, "player.sky.model = 'atmosphere'", settings],
    );
    (folder, player)
}

#[test]
fn every_setting_changes_the_picture() {
    let (_folder, mut player) = yard("");
    let defaults = player.settings.clone();
    let mut tested: BTreeSet<&str> = TESTED_ELSEWHERE.split_whitespace().collect();
    let mut without_effect = Vec::new();
    for (base, changes) in CHANGES {
        let mut picture_with = |change: &str| {
            player.settings = defaults.clone();
            apply_settings(&mut player, &format!("{base} {change}"));
            screenshot_along(&mut player, EYE, Vec3::new(0.0, 0.5, -1.0), 100.0).picture
        };
        let before = picture_with("");
        for change in changes.split_whitespace() {
            if count_differing(&before, &picture_with(change), 1) == 0 {
                without_effect.push(change);
            }
            let (key, _) = change.split_once('=').unwrap();
            tested.insert(key);
        }
        // If a picture depended on noise or on earlier frames, any change would seem to work.
        assert_eq!(count_differing(&before, &picture_with(""), 1), 0, "{base}");
    }
    assert_eq!(without_effect, [""; 0]);

    // A new setting in any of these sections must be added to one of the two lists.
    let sections: BTreeSet<_> = tested.iter().map(|key| key.split('.').next()).collect();
    let all_keys: BTreeSet<&str> = PlayerSettings::default()
        .fields()
        .iter()
        .map(|field| field.key)
        .filter(|key| sections.contains(&key.split('.').next()))
        .collect();
    assert_eq!(tested, all_keys);
}

const EVERYTHING: &str = "player.weather = { kind = 'cloudy', rain = 0.3, wetness = 0.5 }
    player.clock = { time = 0.72, north = 60 }
    player.fog.density = 0.001
    fog = [{ position = [-4, 1, -14], shape = 'sphere', size = 5, density = 0.4, softness = 1 }]
    emitter = [{ position = [3, 4, -12], prewarm = 4, wisps = 1, tint = [0.3, 0.3, 0.3], spawn = [{ rate = 9 }], \
        initialise = [{ lifetime = 3 }, { size = 1 }], update = [{ gravity = [0, 1, 0] }, { wind = 0.1 }] }]";

#[test]
fn a_rainy_evening_matches_its_golden_image_on_both_paths_and_gl() {
    let (folder, mut player) = yard(EVERYTHING);
    let deferred = player.screenshot(SIZE).unwrap().picture;
    assert_golden("evening", SIZE, &deferred);
    apply_settings(&mut player, "render.path=forward");
    let forward = player.screenshot(SIZE).unwrap().picture;
    assert_eq!(count_differing(&deferred, &forward, 3), 0);
    #[cfg(target_os = "linux")]
    crate::program::assert_gl_matches_vulkan(&folder, 6, 40);
}
