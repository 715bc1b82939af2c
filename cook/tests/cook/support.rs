//! A small art folder, and ways to run `cook` in it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use cookhouse_cook::open_pack;
use cookhouse_fixtures::glb::{glb, plain};
use cookhouse_fixtures::measure::{self, Triangle};
use cookhouse_fixtures::{Folder, Run, images, shapes};
use cookhouse_formats::pack::Scene;
use cookhouse_importers::{Files, Format, Model, import};
use serde_json::{Value, json};

pub(crate) const COOK: &str = env!("CARGO_BIN_EXE_cook");

/// Runs `cook` in `folder`. `arguments` are separated by spaces.
pub(crate) fn cook(folder: &Folder, arguments: &str) -> Run {
    Run::of(&mut folder.command(COOK, arguments))
}

/// Builds `inputs` with an empty cache, and returns the pack's bytes.
#[track_caller]
pub(crate) fn cold_pack(folder: &Folder, inputs: &str) -> Vec<u8> {
    cook(
        folder,
        &format!("build {inputs} -o cold.pack --cache empty"),
    )
    .success();
    std::fs::remove_dir_all(folder.path("empty")).unwrap();
    folder.read("cold.pack")
}

/// The files at any depth below `name`, sorted by path. Hidden files, such as half-written ones, are left
/// out.
pub(crate) fn files(folder: &Folder, name: &str) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder.path(name))
        .sort_by_file_name()
        .into_iter()
        .flatten();
    let is_complete_file = |entry: &walkdir::DirEntry| {
        entry.file_type().is_file() && !entry.file_name().to_string_lossy().starts_with('.')
    };
    entries
        .filter(is_complete_file)
        .map(walkdir::DirEntry::into_path)
        .collect()
}

pub(crate) fn flip_a_bit(path: &Path) {
    let mut bytes = std::fs::read(path).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 16;
    std::fs::write(path, bytes).unwrap();
}

/// Waits up to two minutes.
#[track_caller]
pub(crate) fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    const PAUSE: Duration = Duration::from_millis(5);
    const ATTEMPTS: u32 = 24_000;
    for _ in 0..ATTEMPTS {
        std::thread::sleep(PAUSE);
        if condition() {
            return;
        }
    }
    panic!("gave up waiting until {what}");
}

/// `rocks/`, with models that are each large enough to be sent to an executor. Each takes two
/// steps: an import and a mesh bake.
pub(crate) fn rocks(count: u32) -> Folder {
    let folder = Folder::default();
    for index in 0..count {
        folder.write(
            &format!("rocks/{index}.glb"),
            glb(&shapes::boulder(24 + index), &[json!({})], &[]),
        );
    }
    folder
}

/// Runs a command that must succeed, with `--json`, and parses what it prints.
#[track_caller]
pub(crate) fn cook_json(folder: &Folder, arguments: &str) -> Value {
    serde_json::from_str(&cook(folder, &format!("{arguments} --json")).success()).unwrap()
}

/// The value of `key` in each object of a JSON array.
pub(crate) fn column(rows: &Value, key: &str) -> Value {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| row[key].clone())
        .collect()
}

/// Builds `out.pack` from `inputs`, which may include options, and returns its scene.
#[track_caller]
pub(crate) fn build_scene(folder: &Folder, inputs: &str) -> Scene {
    cook(folder, &format!("build {inputs} -o out.pack")).success();
    open_pack(&folder.path("out.pack"))
        .unwrap()
        .manifest()
        .scene
        .clone()
}

/// Builds `out.pack`, and returns what `cook inspect` has under `key` for each entry of `list`.
#[track_caller]
pub(crate) fn build_and_list(folder: &Folder, inputs: &str, list: &str, key: &str) -> Value {
    build_scene(folder, inputs);
    column(&cook_json(folder, "inspect out.pack")[list], key)
}

struct NoFiles;

impl Files for NoFiles {
    fn read(&mut self, _: &str) -> std::io::Result<Option<Vec<u8>>> {
        Ok(None)
    }
}

/// Imports a model that references no other file.
pub(crate) fn import_alone(folder: &Folder, file: &str) -> Model {
    import(
        Format::from_path(file.as_ref()).unwrap(),
        &folder.read(file),
        &mut NoFiles,
    )
    .unwrap()
}

/// Exports `a.pack` to `file`, and returns the triangles that an importer reads from it.
#[track_caller]
pub(crate) fn export(folder: &Folder, file: &str, options: &str) -> Vec<Triangle> {
    cook(folder, &format!("export a.pack -o {file} {options}")).success();
    import_alone(folder, file)
        .meshes
        .iter()
        .flat_map(measure::triangles)
        .collect()
}

/// An image that differs with `seed`, and in each channel. It has too many pixels and colours to be stored
/// uncompressed.
pub(crate) fn picture(seed: u8) -> Vec<u8> {
    images::png(128, 64, |x, y| [x as u8 * 2, y as u8 * 4, seed, 255])
}

/// A ring of 3,600 triangles whose material has all of `color.png`, `bumps.png` and `finish.png`.
pub(crate) fn ring(roughness: f32) -> Vec<u8> {
    let mut material = plain([1.0; 3], 1.0, roughness);
    material["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": 0 });
    material["normalTexture"] = json!({ "index": 1 });
    material["pbrMetallicRoughness"]["metallicRoughnessTexture"] = json!({ "index": 2 });
    glb(
        &shapes::torus(30),
        &[material],
        &["color.png", "bumps.png", "finish.png"],
    )
}

/// The steps that `art/ring.glb` takes: its import, its mesh and four textures.
pub(crate) const RING_STEPS: u64 = 6;

/// `art/ring.glb` and its images.
pub(crate) fn art() -> Folder {
    let folder = Folder::default();
    folder
        .write("art/ring.glb", ring(1.0))
        .write("art/color.png", picture(1));
    folder
        .write("art/bumps.png", picture(255))
        .write("art/finish.png", picture(3));
    folder
}

/// A one-triangle OBJ at `path`, with a library beside it whose colour map is `texture`.
pub(crate) fn write_textured_triangle(folder: &Folder, path: &str, texture: &str) {
    let library = Path::new(path).with_extension("mtl");
    let name = library.file_name().unwrap().display();
    let corners = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1";
    folder.write(
        path,
        format!("mtllib {name}\n{corners}\nusemtl m\nf 1/1 2/2 3/3\n"),
    );
    folder.write(
        library.to_str().unwrap(),
        format!("newmtl m\nKd 1 1 1\nmap_Kd {texture}\n"),
    );
}
