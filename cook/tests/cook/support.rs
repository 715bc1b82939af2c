//! A small art folder, and ways to run `cook` in it.

use cookhouse_fixtures::glb::{glb, plain};
use cookhouse_fixtures::{Folder, Run, images, shapes};
use serde_json::{Value, json};

pub(crate) fn cook(folder: &Folder, arguments: &str) -> Run {
    Run::of(&mut folder.command(env!("CARGO_BIN_EXE_cook"), arguments))
}

#[track_caller]
pub(crate) fn cook_json(folder: &Folder, arguments: &str) -> Value {
    serde_json::from_str(&cook(folder, &format!("{arguments} --json")).success()).unwrap()
}

/// An image that differs with `seed`, and in each channel.
pub(crate) fn picture(seed: u8) -> Vec<u8> {
    images::png(32, 16, |x, y| [x as u8 * 8, y as u8 * 16, seed, 255])
}

/// A ring of 3,600 triangles whose material has all of `color.png`, `bumps.png` and `finish.png`.
pub(crate) fn ring(roughness: f32) -> Vec<u8> {
    let mut material = plain([1.0; 3], 1.0, roughness);
    material["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": 0 });
    material["normalTexture"] = json!({ "index": 1 });
    material["pbrMetallicRoughness"]["metallicRoughnessTexture"] = json!({ "index": 2 });
    glb(&shapes::torus(30), &[material], &["color.png", "bumps.png", "finish.png"])
}

/// The steps that `art/ring.glb` takes: its import, its mesh and four textures.
pub(crate) const RING_STEPS: u64 = 6;

/// `art/ring.glb` and its images.
pub(crate) fn art() -> Folder {
    let folder = Folder::default();
    folder.write("art/ring.glb", ring(1.0)).write("art/color.png", picture(1));
    folder.write("art/bumps.png", picture(255)).write("art/finish.png", picture(3));
    folder
}
