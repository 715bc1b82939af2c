//! `[project] raw`: files that go into a pack as they are.

use cookhouse_cook::{open_library, open_pack, open_pack_file};
use cookhouse_fixtures::Folder;
use cookhouse_formats::pack::{AssetId, AssetKind, RawFile};

use crate::support::{cook, cook_json, picture, write_textured_triangle};

#[track_caller]
pub(crate) fn raw_bytes(folder: &Folder, pack: &str, name: &str) -> Vec<u8> {
    let library = open_library(&folder.path(pack), &[]).unwrap();
    let asset = library.find(name).unwrap();
    assert_eq!(asset.kind, AssetKind::Raw);
    assert!(library.main().inputs().contains(&asset.id));
    let (bytes, _) = library.read(&asset, RawFile::read).unwrap();
    bytes
}

#[test]
fn raw_files_are_cached_steps_and_come_out_unchanged() {
    let folder = Folder::default();
    let large = Vec::from_iter((0..RawFile::CHUNK_BYTES + 7).map(|index| (index % 251) as u8));
    folder
        .write(
            "cookhouse.toml",
            "project.raw = ['data/**/*.csv', 'data/keep']",
        )
        .write("data/deep/Items.CSV", "sword,10\n")
        .write("data/empty.csv", "")
        .write("data/keep/broken.glb", &large)
        .write("data/notes.txt", "");
    let report = cook_json(&folder, "build data data/empty.csv -o a.cooked --strict");
    // The patterns match both CSV files and `broken.glb`, but not `notes.txt`.
    assert_eq!(report["cooked"], 3);
    let warnings = report["warnings"].as_array().unwrap();
    assert_eq!(warnings.len(), 1);
    assert!(
        warnings[0]
            .as_str()
            .unwrap()
            .ends_with("reads: `notes.txt` [unused-file]")
    );
    // A `.cooked` file leaves the large file's bytes in the cache.
    assert!(folder.read("a.cooked").len() < 2000);
    assert_eq!(
        open_pack_file(&folder.path("a.cooked"))
            .unwrap()
            .inputs()
            .len(),
        3
    );
    assert!(raw_bytes(&folder, "a.cooked", "data/keep/broken.glb") == large);
    assert_eq!(raw_bytes(&folder, "a.cooked", "data/empty.csv"), b"");

    assert_eq!(cook_json(&folder, "build data -o a.pack")["cooked"], 0);
    assert_eq!(
        cook_json(&folder, "build data -o a.pack")["up_to_date"],
        true
    );
    folder.write("data/new.csv", "axe,4\n");
    assert_eq!(cook_json(&folder, "build data -o a.pack")["cooked"], 1);
    folder.write("data/deep/Items.CSV", "sword,12\n");
    assert_eq!(cook_json(&folder, "build data -o a.pack")["cooked"], 1);
    assert_eq!(
        raw_bytes(&folder, "a.pack", "data/deep/Items.CSV"),
        b"sword,12\n"
    );
    open_pack(&folder.path("a.pack")).unwrap();
    cook(&folder, "build data/notes.txt -o a.pack").assert_exit(1, &["notes.txt", "`raw`"]);
}

#[test]
fn a_raw_image_that_a_model_uses_is_also_cooked_under_another_name() {
    let folder = Folder::default();
    folder
        .write("cookhouse.toml", "project.raw = ['**/*.png']")
        .write("art/map.png", picture(1));
    write_textured_triangle(&folder, "art/table.obj", "map.png");
    let texture_name = |inputs: &str| {
        cook(&folder, &format!("build {inputs} -o a.pack")).success();
        let pack = open_pack(&folder.path("a.pack")).unwrap();
        pack.manifest().textures[0].library_name.clone()
    };
    let without_raw_file = texture_name("art/table.obj");
    assert!(without_raw_file.starts_with("art/map.png?"));
    assert_eq!(texture_name("art"), without_raw_file);
    assert!(raw_bytes(&folder, "a.pack", "art/map.png") == picture(1));
}

#[test]
fn a_pattern_for_everything_leaves_out_the_output() {
    let folder = Folder::default();
    folder
        .write("cookhouse.toml", "project.raw = ['**']")
        .write("a.txt", "text");
    cook(&folder, "build . -o a.pack").success();
    assert_eq!(cook_json(&folder, "build . -o a.pack")["up_to_date"], true);
}

/// When this hash has to change, raise the recipe's version with it.
#[test]
fn the_raw_recipe_makes_the_pinned_bytes() {
    let folder = Folder::default();
    folder
        .write("cookhouse.toml", "project.raw = ['a.csv']")
        .write("a.csv", "sword,10\n");
    cook(&folder, "build a.csv -o a.pack").success();
    let pack = open_pack_file(&folder.path("a.pack")).unwrap();
    let hash = pack.get(AssetId::of("a.csv")).unwrap().artefact.hash;
    let steps = cook_json(&folder, "cache show a.csv");
    assert_eq!(steps[0]["derivation"]["version"], 2, "{steps}");
    assert_eq!(&hash.to_string()[..16], "f12e25c0f7611b19");
}
