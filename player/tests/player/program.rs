//! Runs the `player` executable, and reads the files that it writes.

use cookhouse_fixtures::{Folder, Run};
use serde_json::Value;

/// The path of the executable.
pub(crate) const PLAYER: &str = env!("CARGO_BIN_EXE_player");

/// Runs the player in `folder` until it exits. `arguments` are separated by spaces.
#[track_caller]
pub(crate) fn run_player(folder: &Folder, arguments: &str) -> Run {
    Run::of(&mut folder.command(PLAYER, arguments))
}

#[track_caller]
pub(crate) fn read_json(folder: &Folder, name: &str) -> Value {
    serde_json::from_slice(&folder.read(name)).unwrap()
}

#[cfg(any(feature = "game", target_os = "linux"))]
#[track_caller]
pub(crate) fn read_text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

/// Returns the picture of `a.pack` on Vulkan, and then on GL.
#[cfg(target_os = "linux")]
pub(crate) fn pictures_on_vulkan_and_gl(folder: &Folder) -> [Vec<[u8; 4]>; 2] {
    ["vulkan", "gl"].map(|api| {
        let arguments =
            format!("a.pack --headless --size 96x96 --backend {api} --screenshot {api}.png");
        let run = Run::of(folder.command(PLAYER, &arguments).env_remove("DISPLAY"));
        // On GL the player must say which effects it cannot draw.
        let warnings: &[&str] = if api == "gl" {
            &["leaves out", "PCSS"]
        } else {
            &[]
        };
        run.assert_exit(0, warnings);
        let picture = image::open(folder.path(&format!("{api}.png")))
            .unwrap()
            .into_rgba8();
        picture.pixels().map(|pixel| pixel.0).collect()
    })
}

/// Asserts that fewer than `pixel_limit` pixels of `a.pack` differ between Vulkan and GL by more
/// than `tolerance` 8-bit steps.
#[cfg(target_os = "linux")]
#[track_caller]
pub(crate) fn assert_gl_matches_vulkan(folder: &Folder, tolerance: u8, pixel_limit: usize) {
    let [vulkan, gl] = pictures_on_vulkan_and_gl(folder);
    let differing = crate::picture::count_differing(&vulkan, &gl, tolerance);
    assert!(differing < pixel_limit, "{differing} pixels differ");
}
