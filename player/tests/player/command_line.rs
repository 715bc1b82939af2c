//! The `player` program, headless.

use cookhouse_fixtures::glb::matte;
use cookhouse_fixtures::measure::assert_near;
use cookhouse_fixtures::{Folder, Run, shapes};
use serde_json::Value;

use crate::stage::{MODEL, folder_with_model, play};

pub(crate) const PLAYER: &str = env!("CARGO_BIN_EXE_player");

fn wall() -> Folder {
    let folder = folder_with_model(&shapes::square(), &[matte([1.0, 0.0, 0.0])], &[]);
    play(
        &folder,
        &[
            MODEL,
            "environment.intensity = 500",
            "camera = [{ name = 'front' }]",
        ],
    );
    folder
}

#[test]
fn a_headless_run_writes_the_picture_the_radiance_and_the_statistics() {
    let folder = wall();
    for output in [
        "--screenshot a.png",
        "--screenshot a.exr --frames 3 --stats a.json",
    ] {
        let arguments =
            format!("a.pack --headless --size 40x20 --camera 0,0,2,0,0,0 --fov 90 {output}");
        Run::of(&mut folder.command(PLAYER, &arguments)).success();
    }
    let picture = image::open(folder.path("a.png")).unwrap().into_rgb8();
    assert_eq!(
        (
            picture.dimensions(),
            picture.pixels().filter(|pixel| pixel[1] < 100).count()
        ),
        ((40, 20), 100)
    );

    let keep =
        |pixels: &mut Vec<[f32; 4]>, at: exr::math::Vec2<usize>, pixel: (f32, f32, f32, f32)| {
            pixels[at.y() * 40 + at.x()] = pixel.into();
        };
    let file = exr::prelude::read_first_rgba_layer_from_file(
        folder.path("a.exr"),
        |_, _| vec![[0.0; 4]; 800],
        keep,
    );
    let radiance = file.unwrap().layer_data.channel_data.pixels;
    assert_near(
        radiance.iter().map(|pixel| pixel[3]).sum::<f32>(),
        100.0,
        1e-3,
    );
    for pixel in radiance.iter() {
        assert_near(pixel[0], 500.0, 0.01);
    }

    let stats: Value = serde_json::from_slice(&folder.read("a.json")).unwrap();
    assert_eq!([&stats["frames"], &stats["triangles_drawn"]], [3, 2]);
    let passes: Vec<&Value> = stats["passes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|pass| &pass["name"])
        .collect();
    let geometry = [
        "select",
        "gbuffer",
        "depth pyramid",
        "select late",
        "gbuffer late",
        "depth pyramid late",
    ];
    assert_eq!(
        passes,
        [
            &geometry[..],
            &[
                "halve",
                "ao",
                "ao upsample",
                "lighting",
                "taa",
                "bloom",
                "tone"
            ]
        ]
        .concat()
    );
    let measured = [
        "geometry_bytes_peak",
        "bytes_read",
        "frame_ms",
        "first_frame_ms",
    ];
    assert!(
        measured.iter().all(|key| stats[key].as_f64() > Some(0.0)),
        "{stats}"
    );
}

#[test]
fn failures_exit_with_1_and_wrong_usage_with_2() {
    let folder = wall();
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
        Run::of(&mut folder.command(PLAYER, &format!("--headless {arguments}")))
            .assert_ends(status, &words);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn without_an_adapter_or_a_display_it_says_what_to_do() {
    let folder = wall();
    let no_driver =
        ["VK_ICD_FILENAMES", "VK_DRIVER_FILES"].map(|name| (name, folder.path("absent.json")));
    Run::of(folder.command(PLAYER, "a.pack --headless").envs(no_driver))
        .assert_ends(1, &["mesa-vulkan-drivers"]);
    let mut windowed = folder.command(PLAYER, "a.pack");
    Run::of(windowed.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"))
        .assert_ends(1, &["--headless"]);
}
