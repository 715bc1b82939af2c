//! The terrain's material layers, and the virtual texture that caches their blend.

use cookhouse_fixtures::Folder;
use cookhouse_fixtures::images::{clouds, png};
use cookhouse_fixtures::measure::assert_near;
use cookhouse_player::{CameraChoice, Player};
use cookhouse_settings::Settings;
use glam::DVec3;

use crate::assets::black_and_white_png;
use crate::picture::{Pixel, count_differing, total_light};
use crate::stage::{SIZE, look_down, next_frame, play};
use crate::terrain_scene::SMALL_TERRAIN;

const ALBEDO_VIEW: &str = "player.debug.view = 'albedo'\ncook.texture.array_size = 64";
const FLAT_TERRAIN: &str = "[terrain]\ngenerator.amplitude = 0\nsize = [64, 64]";

/// Returns 128 by 128 pixels of a square of ground around the origin.
fn from_above(player: &mut Player, side: f32) -> Vec<Pixel> {
    look_down(player, DVec3::Y * 5.0, side);
    player.screenshot([128; 2]).unwrap().picture
}

#[test]
fn stochastic_tiling_keeps_the_histogram_and_breaks_the_repeat() {
    let folder = Folder::default();
    // The image has two tones, which a plain blend of shifted copies would wash into a third.
    let spots = png(64, 64, |x, y| {
        if clouds(x * 7, y * 7)[0] > 140 {
            [220; 4]
        } else {
            [60, 60, 60, 220]
        }
    });
    folder.write("spots.png", spots);
    let layer = "layer = [{ map = 'spots.png', size = 2 }]";
    let mut player = play(&folder, &[SMALL_TERRAIN, ALBEDO_VIEW, FLAT_TERRAIN, layer]);
    let [tiled, stochastic] = ["false", "true"].map(|enabled| {
        player.settings.set("terrain.stochastic", enabled).unwrap();
        from_above(&mut player, 4.0)
    });

    let fraction_near = |picture: &[Pixel], tone: u8| {
        let count = picture
            .iter()
            .filter(|pixel| pixel[0].abs_diff(tone) < 25)
            .count();
        count as f32 / picture.len() as f32
    };
    assert!(fraction_near(&tiled, 220) + fraction_near(&tiled, 60) > 0.9);
    assert!(fraction_near(&stochastic, 220) + fraction_near(&stochastic, 60) > 0.8);
    assert!((fraction_near(&stochastic, 220) - fraction_near(&tiled, 220)).abs() < 0.1);

    // One tile is 64 rows of the picture.
    let differing_between_tiles =
        |picture: &[Pixel]| count_differing(picture, &picture[64 * 128..], 40);
    assert_eq!(differing_between_tiles(&tiled), 0);
    assert!(differing_between_tiles(&stochastic) > 2000);

    // From afar the ground must have the mean of the two tones, and not the commoner one.
    let from_afar = from_above(&mut player, 60.0);
    assert_near(total_light(&from_afar, 0), total_light(&tiled, 0), 0.12);
}

#[test]
fn height_blending_shows_the_higher_layer_even_beyond_four_layers() {
    let folder = Folder::default();
    folder.write("half.png", png(1, 1, |_, _| [128; 4]));
    // Alpha is the height. The red cobbles are high in one half and low in the other, over blue.
    let cobbles = png(64, 64, |x, _| [255, 255, 255, if x < 32 { 254 } else { 0 }]);
    folder.write("cobbles.png", cobbles);
    let layers = format!(
        "layer = [{} {{ color = [0, 0, 1] }}, {{ map = 'cobbles.png', color = [1, 0, 0], paint = 'half.png' }}]",
        "{}, ".repeat(8)
    );
    let settings = "player.terrain = { window = 4, stochastic = false }";
    let mut player = play(&folder, &[settings, ALBEDO_VIEW, FLAT_TERRAIN, &layers]);
    let picture = from_above(&mut player, 4.0);
    let low = picture[128 * 64 + 32];
    let high = picture[128 * 64 + 96];
    assert!(high[0] > 240 && high[2] < 70, "{high:?}");
    assert!(low[2] > 240 && low[0] < 30, "{low:?}");
    assert!(high[1] + low[1] < 4, "{high:?} {low:?}");
}

/// Returns a folder with `cliff.r32`, a heightmap of one cell that falls by `height` towards +Z.
fn cliff(height: f32) -> Folder {
    let folder = Folder::default();
    let heights = [height, height, 0.0, 0.0];
    folder.write("cliff.r32", heights.map(f32::to_le_bytes).concat());
    folder
}

#[test]
fn cliff_textures_are_upright_and_unstretched() {
    let folder = cliff(40.0);
    folder.write("bands.png", black_and_white_png(64, 64, |_, y| y < 32));
    let lines = [
        "player.terrain = { window = 4, stochastic = false }",
        ALBEDO_VIEW,
        "camera = [{ position = [0, 20, 9], height = 8 }]",
        "[terrain]",
        "heightmap = 'cliff.r32'",
        "cell_size = 2",
        "layer = [{ map = 'bands.png', size = 4 }]",
    ];
    let picture = play(&folder, &lines).screenshot([8, 32]).unwrap().picture;
    // The view is two tiles high, so it shows four bands of 8 rows.
    let is_white = [4, 12, 20, 28].map(|row| picture[row * 8 + 4][0] > 128);
    assert_eq!(is_white, [true, false, true, false]);
}

/// Plays sunlit hills with two textured layers.
fn meadow(folder: &Folder, settings: &str) -> Player {
    folder
        .write("a.png", png(64, 64, |x, y| clouds(x * 2, y * 2)))
        .write("b.png", png(64, 64, |x, y| clouds(y + 99, x)));
    let layers = "layer = [{ map = 'a.png', normal = 'b.png', size = 9, variation = 0.5 },
        { map = 'b.png', size = 14, color = [1, 0.4, 0.2], where = { patches = [12, 0.5] }, strata = { thickness = 2, color = [0.3, 0.4, 1] } }]";
    let lines = [
        settings,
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
    let mut picture_and_pages = |cache| {
        player.settings.set("terrain.cache", cache).unwrap();
        let picture = player.screenshot(SIZE).unwrap().picture;
        (picture, player.stats().terrain.unwrap().pages)
    };
    let (direct, pages) = picture_and_pages("none");
    assert_eq!(pages, 0);
    assert!(
        count_differing(&direct, &direct[40..], 12) > direct.len() / 2,
        "there is a pattern to match"
    );

    for (cache, expected_pages) in [("paged", 4..60), ("composite", 150..401)] {
        let (cached, pages) = picture_and_pages(cache);
        assert!(expected_pages.contains(&pages), "{cache}: {pages} pages");
        // A cache is filtered differently, so an exact match would mean that it was never read.
        let inexact = count_differing(&direct, &cached, 0);
        assert!(inexact > direct.len() / 2, "{cache}: {inexact} pixels");
        let far_off = count_differing(&direct, &cached, 12);
        assert!(far_off < direct.len() / 50, "{cache}: {far_off} pixels");
    }
}

#[test]
fn a_turning_camera_prefetches_pages_within_the_frame_budget() {
    let mut player = meadow(&Folder::default(), "");
    player.settings.terrain.pages_per_frame = 2;
    // This screenshot waits until the pages of the first view are resident.
    player.screenshot(SIZE).unwrap();
    next_frame(&mut player);
    let still = player.stats().terrain.unwrap();
    player.camera = CameraChoice::LookAt {
        eye: DVec3::new(0.0, 12.0, 14.0),
        target: DVec3::new(0.7, 2.0, 0.0),
    };
    // This frame's feedback has not been read back yet, so any new request comes from prediction.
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
    crate::program::assert_gl_matches_vulkan(&folder, 6, 90);
}

#[test]
fn strata_form_horizontal_bands_and_variation_breaks_up_flat_colour() {
    let folder = cliff(400.0);
    let render_layer = |layer: &str| {
        let lines = [
            SMALL_TERRAIN,
            ALBEDO_VIEW,
            "camera = [{ position = [0, 200, 90], height = 60 }]",
            "[terrain]",
            "heightmap = 'cliff.r32'",
            "cell_size = 64",
            layer,
        ];
        play(&folder, &lines).screenshot([64; 2]).unwrap().picture
    };
    // Both red and blue bands show, and the colour changes far more down the cliff than across it.
    let banded = render_layer(
        "layer = [{ color = [0.8, 0, 0], strata = { thickness = 4, color = [0, 0, 0.8] } }]",
    );
    for (channel, other) in [(0, 2), (2, 0)] {
        let dominated = banded
            .iter()
            .filter(|pixel| pixel[channel] > 2 * pixel[other].min(127));
        assert!(dominated.count() > 100);
    }
    let changes_across = count_differing(&banded, &banded[3..], 40);
    let changes_down = count_differing(&banded, &banded[3 * 64..], 40);
    assert!(changes_across * 4 < changes_down);

    let [even, varied] =
        [0, 1].map(|variation| render_layer(&format!("layer = [{{ variation = {variation} }}]")));
    assert_eq!(count_differing(&even, &even[20..], 1), 0);
    assert!(count_differing(&varied, &varied[20..], 4) > 500);
}

#[test]
fn pixel_art_on_the_ground_shows_its_exact_texels_beside_a_stochastic_layer() {
    let texel =
        |x: u32, y: u32| [x * 80 + 7, y * 70 + 20, (x + y) % 2 * 200, 255].map(|value| value as u8);
    let folder = Folder::default();
    folder.write("art.png", png(4, 4, texel));
    folder.write("clouds.png", png(64, 64, clouds));
    let layers =
        "layer = [{ map = 'art.png', size = 2 }, { map = 'clouds.png', where.patches = [1, 0] }]";
    let mut player = play(&folder, &[SMALL_TERRAIN, ALBEDO_VIEW, FLAT_TERRAIN, layers]);
    // The picture shows two repeats each way, so a texel is 16 pixels wide.
    let is_inside_texel = |at: u32| (2..14).contains(&(at % 16));
    for (index, pixel) in (0..).zip(from_above(&mut player, 4.0)) {
        let x = index % 128;
        let y = index / 128;
        if is_inside_texel(x) && is_inside_texel(y) {
            let expected = texel(x / 16 % 4, y / 16 % 4);
            let is_near = (0..3).all(|channel| pixel[channel].abs_diff(expected[channel]) <= 1);
            assert!(is_near, "{pixel:?} at {x}, {y} is not {expected:?}");
        }
    }
}
