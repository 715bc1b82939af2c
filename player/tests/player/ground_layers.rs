//! The terrain's layers, and the caches of their blend.

use cookhouse_fixtures::Folder;
use cookhouse_fixtures::images::{clouds, png};
use cookhouse_fixtures::measure::assert_near;
use cookhouse_player::formats::settings::Settings;
use cookhouse_player::{CameraChoice, Player};
use glam::DVec3;

use crate::stage::{SIZE, count_differing, next_frame, play};
use crate::terrain::{SMALL_TERRAIN, look_down};

const ALBEDO: &str = "player.debug.view = 'albedo'\ncook.texture.array_size = 64";
const FLAT: &str = "[terrain]\ngenerator.amplitude = 0\nsize = [64, 64]";

fn from_above(player: &mut Player, side: f32) -> Vec<[u8; 4]> {
    look_down(player, DVec3::Y * 5.0, side);
    player.screenshot([128; 2]).unwrap().picture
}

#[test]
fn stochastic_tiling_keeps_the_histogram_and_breaks_the_repeat() {
    let folder = Folder::default();
    // Two tones, which a plain blend of copies would wash into a third.
    folder.write(
        "spots.png",
        png(64, 64, |x, y| {
            if clouds(x * 7, y * 7)[0] > 140 {
                [220; 4]
            } else {
                [60, 60, 60, 220]
            }
        }),
    );
    let mut player = play(
        &folder,
        &[
            SMALL_TERRAIN,
            ALBEDO,
            FLAT,
            "layer = [{ map = 'spots.png', size = 2 }]",
        ],
    );
    let [tiled, mixed] = ["false", "true"].map(|on| {
        player.settings.set("terrain.stochastic", on).unwrap();
        from_above(&mut player, 4.0)
    });
    let share = |picture: &[[u8; 4]], tone: u8| {
        picture
            .iter()
            .filter(|pixel| pixel[0].abs_diff(tone) < 25)
            .count() as f32
            / picture.len() as f32
    };
    assert!(share(&tiled, 220) + share(&tiled, 60) > 0.9);
    assert!(
        share(&mixed, 220) + share(&mixed, 60) > 0.8
            && (share(&mixed, 220) - share(&tiled, 220)).abs() < 0.1
    );
    let changed = |picture: &[[u8; 4]]| count_differing(picture, &picture[64 * 128..], 40);
    assert!(changed(&tiled) == 0 && changed(&mixed) > 2000);
    // From afar it is the mean of the light, and not the commoner tone.
    let light = |picture: &[[u8; 4]]| {
        picture
            .iter()
            .map(|pixel| (f32::from(pixel[0]) / 255.0).powf(2.2))
            .sum::<f32>()
    };
    assert_near(light(&from_above(&mut player, 60.0)), light(&tiled), 0.12);
}

#[test]
fn of_two_layers_of_equal_weight_the_higher_shows_even_past_the_fourth() {
    let folder = Folder::default();
    folder.write("half.png", png(1, 1, |_, _| [128; 4]));
    folder.write(
        "cobbles.png",
        png(64, 64, |x, _| [255, 255, 255, if x < 32 { 254 } else { 0 }]),
    );
    let layers = format!(
        "layer = [{} {{ color = [0, 0, 1] }}, {{ map = 'cobbles.png', color = [1, 0, 0], paint = 'half.png' }}]",
        "{}, ".repeat(8)
    );
    let picture = from_above(
        &mut play(
            &folder,
            &[
                "player.terrain = { window = 4, stochastic = false }",
                ALBEDO,
                FLAT,
                &layers,
            ],
        ),
        4.0,
    );
    let low = picture[128 * 64 + 32];
    let high = picture[128 * 64 + 96];
    assert!(
        high[0] > 240 && high[2] < 70 && low[2] > 240 && low[0] < 30 && high[1] + low[1] < 4,
        "{high:?} {low:?}"
    );
}

#[test]
fn a_cliff_has_its_map_upright_and_unstretched() {
    let folder = Folder::default();
    folder.write(
        "cliff.r32",
        [40.0f32, 40.0, 0.0, 0.0].map(f32::to_le_bytes).concat(),
    );
    folder.write(
        "bands.png",
        png(
            64,
            64,
            |_, y| if y < 32 { [255; 4] } else { [0, 0, 0, 255] },
        ),
    );
    let lines = [
        "player.terrain = { window = 4, stochastic = false }",
        ALBEDO,
        "camera = [{ position = [0, 20, 9], height = 8 }]",
        "[terrain]",
        "heightmap = 'cliff.r32'",
        "cell_size = 2",
        "layer = [{ map = 'bands.png', size = 4 }]",
    ];
    let picture = play(&folder, &lines).screenshot([8, 32]).unwrap().picture;
    assert_eq!(
        [4, 12, 20, 28].map(|row| picture[row * 8 + 4][0] > 128),
        [true, false, true, false]
    );
}

fn meadow(folder: &Folder, first: &str) -> Player {
    folder
        .write("a.png", png(64, 64, |x, y| clouds(x * 2, y * 2)))
        .write("b.png", png(64, 64, |x, y| clouds(y + 99, x)));
    let layers = "layer = [{ map = 'a.png', normal = 'b.png', size = 9, variation = 0.5 },
        { map = 'b.png', size = 14, color = [1, 0.4, 0.2], where = { patches = [12, 0.5] }, strata = { thickness = 2, color = [0.3, 0.4, 1] } }]";
    let lines = [
        first,
        "cook.texture.array_size = 64",
        "player.terrain = { window = 6, cache_pages = 400 }",
        "camera = [{ position = [0, 12, 14], target = [0, 2, 0] }]",
        "light = [{ kind = 'directional', direction = [1, -1, 0], intensity = 3 }]",
        "[terrain]",
        "generator = { amplitude = 6, wavelength = 40 }",
        "size = [256, 256]",
        layers,
    ];
    play(folder, &lines)
}

#[test]
fn the_virtual_texture_and_the_composite_match_the_direct_blend() {
    let mut player = meadow(&Folder::default(), "");
    let mut shown = |cache| {
        player.settings.set("terrain.cache", cache).unwrap();
        (
            player.screenshot(SIZE).unwrap().picture,
            player.stats().terrain.unwrap().pages,
        )
    };
    let (direct, none) = shown("none");
    assert!(
        none == 0 && count_differing(&direct, &direct[40..], 12) > direct.len() / 2,
        "there is a pattern to match"
    );
    for (cache, pages) in [("paged", 4..60), ("composite", 150..401)] {
        let (picture, count) = shown(cache);
        // They are filtered otherwise, so a cache that was never read would match exactly.
        let near = count_differing(&direct, &picture, 0);
        let far = count_differing(&direct, &picture, 12);
        assert!(
            pages.contains(&count) && near > direct.len() / 2 && far < direct.len() / 50,
            "{cache}: {count} pages, {near} and {far} pixels"
        );
    }
}

#[test]
fn a_turning_view_has_pages_blended_ahead_of_it_within_the_frames_budget() {
    let mut player = meadow(&Folder::default(), "");
    player.settings.terrain.pages_per_frame = 2;
    player.screenshot(SIZE).unwrap();
    next_frame(&mut player);
    let still = player.stats().terrain.unwrap();
    player.camera = CameraChoice::LookAt {
        eye: DVec3::new(0.0, 12.0, 14.0),
        target: DVec3::new(0.7, 2.0, 0.0),
    };
    // This frame's own pixels have not been heard from yet.
    next_frame(&mut player);
    let turning = player.stats().terrain.unwrap();
    assert!(
        turning.pages_wanted > still.pages_wanted + 2 && turning.pages == still.pages + 2,
        "{still:?} {turning:?}"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn gl_draws_the_same_terrain_as_vulkan() {
    let folder = Folder::default();
    meadow(
        &folder,
        "player.shadow.enabled = false\nplayer.render.antialiasing = 'none'",
    );
    let [vulkan, gl] = crate::variants::pictures_on_vulkan_and_gl(&folder);
    assert!(
        count_differing(&vulkan, &gl, 6) < 90,
        "{} pixels differ",
        count_differing(&vulkan, &gl, 6)
    );
}

#[test]
fn strata_band_a_cliff_by_height_and_variation_drifts_across_it() {
    let folder = Folder::default();
    folder.write(
        "cliff.r32",
        [400.0f32, 400.0, 0.0, 0.0].map(f32::to_le_bytes).concat(),
    );
    let seen = |layer: &str| {
        let lines = [
            SMALL_TERRAIN,
            ALBEDO,
            "camera = [{ position = [0, 200, 90], height = 60 }]",
            "[terrain]",
            "heightmap = 'cliff.r32'",
            "cell_size = 64",
            layer,
        ];
        play(&folder, &lines).screenshot([64; 2]).unwrap().picture
    };
    let banded =
        seen("layer = [{ color = [0.8, 0, 0], strata = { thickness = 4, color = [0, 0, 0.8] } }]");
    assert!([0, 2].iter().all(|&channel| {
        banded
            .iter()
            .filter(|pixel| pixel[channel] > 2 * pixel[2 - channel].min(127))
            .count()
            > 100
    }));
    assert!(
        count_differing(&banded, &banded[3..], 40) * 4
            < count_differing(&banded, &banded[3 * 64..], 40)
    );
    let [even, drifting] =
        [0, 1].map(|variation| seen(&format!("layer = [{{ variation = {variation} }}]")));
    assert!(
        count_differing(&even, &even[20..], 1) == 0
            && count_differing(&drifting, &drifting[20..], 4) > 500
    );
}
