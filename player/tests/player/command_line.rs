//! The `player` program's headless runs, their output files and their exit codes.

use cookhouse_fixtures::glb::matte;
use cookhouse_fixtures::measure::assert_near;
use cookhouse_fixtures::{Folder, Run};
use serde_json::Value;

use crate::assets::square_model;
use crate::program::{PLAYER, read_json, run_player};
use crate::stage::{MODEL, cook_scene};

/// Returns a folder whose `a.pack` is a red square under a uniform sky of 500 nits.
fn cooked_red_wall() -> Folder {
    let folder = square_model(matte([1.0, 0.0, 0.0]));
    cook_scene(
        &folder,
        &[
            MODEL,
            "environment.intensity = 500",
            "camera = [{ name = 'front' }]",
        ],
    );
    folder
}

/// Reads the RGBA texels of `a.exr`, which is 40 by 20 pixels.
fn read_exr(folder: &Folder) -> Vec<[f32; 4]> {
    let file = exr::prelude::read_first_rgba_layer_from_file(
        folder.path("a.exr"),
        |_, _| vec![[0.0; 4]; 800],
        |texels: &mut Vec<[f32; 4]>, position, rgba: (f32, f32, f32, f32)| {
            texels[position.y() * 40 + position.x()] = rgba.into();
        },
    );
    file.unwrap().layer_data.channel_data.pixels
}

#[test]
fn a_headless_run_writes_the_picture_the_radiance_and_the_statistics() {
    let folder = cooked_red_wall();
    for output in [
        "--screenshot a.png",
        "--screenshot a.exr --frames 3 --stats a.json",
    ] {
        let arguments =
            format!("a.pack --headless --size 40x20 --camera 0,0,2,0,0,0 --fov 90 {output}");
        run_player(&folder, &arguments).success();
    }

    // The square covers 10 by 10 pixels.
    let picture = image::open(folder.path("a.png")).unwrap().into_rgb8();
    assert_eq!(picture.dimensions(), (40, 20));
    assert_eq!(picture.pixels().filter(|pixel| pixel[1] < 100).count(), 100);

    let radiance = read_exr(&folder);
    let covered_pixels: f32 = radiance.iter().map(|texel| texel[3]).sum();
    assert_near(covered_pixels, 100.0, 1e-3);
    // The square reflects all of the sky's red.
    for texel in &radiance {
        assert_near(texel[0], 500.0, 0.01);
    }

    let stats = read_json(&folder, "a.json");
    assert_eq!(stats["frames"], 3);
    assert_eq!(stats["triangles_drawn"], 2);
    let passes = stats["passes"].as_array().unwrap();
    let pass_names: Vec<&Value> = passes.iter().map(|pass| &pass["name"]).collect();
    let expected = [
        "select",
        "gbuffer",
        "depth pyramid",
        "select late",
        "gbuffer late",
        "depth pyramid late",
        "halve",
        "ao",
        "ao upsample",
        "lighting",
        "taa",
        "bloom",
        "tone",
    ];
    assert_eq!(pass_names, expected);
    for key in [
        "geometry_bytes_peak",
        "bytes_read",
        "frame_ms",
        "first_frame_ms",
    ] {
        assert!(stats[key].as_f64().unwrap() > 0.0, "{stats}");
    }
}

#[test]
fn failures_exit_with_1_and_wrong_usage_with_2() {
    let folder = cooked_red_wall();
    folder.write("short.pack", &folder.read("a.pack")[..100]);
    for (arguments, status, words) in [
        ("short.pack", 1, ["short.pack", "cut off"]),
        (
            "a.pack --camera frnot",
            1,
            ["a.pack", "the nearest is `front`"],
        ),
        ("a.pack --size 99999x1", 1, ["99999", "this GPU"]),
        ("a.pack --size 0x5", 2, ["--size", "1280x720"]),
        ("a.pack --camera 1,2,3", 2, ["--camera", "six"]),
        (
            "a.pack --set lod.error=1",
            2,
            ["unknown setting", "`lod.error_px`"],
        ),
    ] {
        run_player(&folder, &format!("--headless {arguments}")).assert_exit(status, &words);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_missing_adapter_or_display_gives_an_actionable_error() {
    let folder = cooked_red_wall();
    let no_driver =
        ["VK_ICD_FILENAMES", "VK_DRIVER_FILES"].map(|name| (name, folder.path("absent.json")));
    Run::of(folder.command(PLAYER, "a.pack --headless").envs(no_driver))
        .assert_exit(1, &["mesa-vulkan-drivers"]);
    let mut windowed = folder.command(PLAYER, "a.pack");
    Run::of(windowed.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"))
        .assert_exit(1, &["--headless"]);
}
