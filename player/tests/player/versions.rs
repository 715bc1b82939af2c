//! Files that earlier releases stored must still open. Each folder of `fixtures/versions` holds one
//! set of such files, and is never changed.

use std::collections::BTreeSet;

use cookhouse_authoring::{project_file, scene_file};
use cookhouse_fixtures::expected::{in_repository, read_frozen_file};
use cookhouse_fixtures::figure::Figure;
use cookhouse_fixtures::glb::glb;
use cookhouse_fixtures::{Folder, fonts, images, shapes, sounds};
use cookhouse_player::formats::container::Source;
use cookhouse_player::formats::pack::Pack;
use cookhouse_player::{Gpu, Player};
use cookhouse_settings::Preferences;

use crate::assets::textured_matte;
use crate::game_scene::{hero_position, save_sections};
use crate::picture::center_radiance;
use crate::program::{read_json, read_text, run_player};
use crate::stage::{cook_file, look_at};

/// The files of a set that people write.
const AUTHORED_FILES: [&str; 5] = [
    "sample.scene.toml",
    "sample.rhai",
    "cookhouse.toml",
    "sample.input",
    "settings.toml",
];
/// The files of a set that the programs write.
const GENERATED_FILES: [&str; 3] = ["sample.pack", "sample.save", "snapshot.json"];

/// Returns the folders of all sets, from the oldest to the newest. They must be numbered from 1
/// without a gap, so that no set is lost or goes untested.
fn stored_sets() -> Vec<String> {
    let entries = std::fs::read_dir(in_repository("fixtures/versions")).unwrap();
    let set_count = entries
        .filter(|entry| entry.as_ref().unwrap().path().is_dir())
        .count();
    let mut sets = Vec::new();
    for number in 1..=set_count {
        let set = format!("fixtures/versions/{number}");
        assert!(in_repository(&set).is_dir(), "{set} is missing");
        sets.push(set);
    }
    sets
}

fn replay(folder: &Folder, options: &str) {
    let fixed = "sample.pack --headless --size 16x16 --draw-every 999 --user-folder . --replay sample.input";
    let run = run_player(folder, &format!("{fixed} {options}"));
    assert!(
        run.status == Some(0) && !run.stderr.contains("warning"),
        "{run:#?}"
    );
}

/// Returns a folder with a set's authored files, and what this release generates from them.
fn regenerate(set: &str) -> Folder {
    let folder = Folder::default();
    for name in AUTHORED_FILES {
        folder.write(name, std::fs::read(in_repository(set).join(name)).unwrap());
    }
    // The plain cube has no texture coordinates, which the texture needs.
    let block = shapes::with_chart_per_quad(&shapes::cube());
    folder.write(
        "crate.glb",
        glb(&block, &[textured_matte()], &["black.png"]),
    );
    folder.write("figure.glb", Figure::default().glb());
    folder.write("black.png", images::png(16, 16, |_, _| [0, 0, 0, 255]));
    folder.write("level.r32", [0; 4 * 17 * 17]);
    folder.write("hum.wav", sounds::tone(500, 8000, 0.1));
    folder.write("squares.ttf", fonts::squares());
    cook_file(&folder, "sample.scene.toml");
    folder.write("sample.pack", folder.read("a.pack"));
    replay(
        &folder,
        "--frames 45 --set exposure.compensation=1.5 --save sample.save --snapshot snapshot.json",
    );
    folder
}

fn open(folder: &Folder) -> Pack {
    Pack::open(&folder.path("sample.pack"), |cache, _| cache.into()).unwrap()
}

/// Returns the format version of the pack, each kind of artefact, the save, each of its sections,
/// and the snapshot.
fn format_versions(folder: &Folder) -> BTreeSet<String> {
    // The pack and each artefact start with a magic number and a version.
    let header_of = |bytes: &[u8]| bytes[..8].escape_ascii().to_string();
    let mut versions = BTreeSet::from([header_of(&folder.read("sample.pack"))]);
    let pack = open(folder);
    for asset in pack.library().assets() {
        let bytes = pack.library().bytes(&asset).unwrap();
        versions.insert(header_of(&bytes.read(0, 8).unwrap()));
    }
    for name in ["sample.save", "snapshot.json"] {
        versions.insert(format!("{name} {}", read_json(folder, name)["version"]));
    }
    for (name, section) in save_sections(folder, "sample.save").as_object().unwrap() {
        versions.insert(format!("{name} {}", section["version"]));
    }
    versions
}

/// Asserts that every asset that the scene references can be read from the pack.
fn assert_pack_is_complete(pack: &Pack) {
    let mut has_cube = false;
    for (mesh, bytes) in pack.meshes().unwrap() {
        let clusters = mesh.cut(&bytes, |_| true).unwrap();
        has_cube |= clusters.len() == 1 && clusters[0].triangles.len() == 12;
    }
    assert!(has_cube);
    let clip_count = pack.manifest().clips.len() as u32;
    assert!(clip_count >= 2);
    for index in 0..clip_count {
        pack.clip(index).unwrap();
    }
    let (texture, bytes) = pack.texture(0).unwrap();
    assert_eq!(texture.read_mip(&bytes, 0).unwrap().len(), 64);
    let (sound, bytes) = pack.sounds().unwrap().remove(0);
    // The sound lasts 0.1 s at 8 kHz.
    assert_eq!(sound.read(&bytes, 0).unwrap().len(), 800);
    assert!(!pack.proxies().unwrap().is_empty());
    assert_eq!(pack.fonts().unwrap().len(), 1);
}

/// Asserts that the saved game continues to where the recorded input leads.
fn assert_save_continues(folder: &Folder) {
    replay(folder, "--load sample.save --save end.save");
    let hero = hero_position(folder, "end.save");
    assert!(
        (hero[0] + 2.0).abs() < 0.05 && hero[1].abs() < 0.05,
        "{hero:?}"
    );
    let sections = save_sections(folder, "end.save");
    let script_state = sections["script sample.rhai"]["data"].to_string();
    assert!(script_state.contains(r#""steps":120"#), "{sections}");
    let crate_height = &sections["entities"]["data"]["crate"]["body"]["position"][1];
    assert!(
        (crate_height.as_f64().unwrap() - 0.5).abs() < 0.03,
        "{crate_height}"
    );
}

/// Asserts that every file of the set in `folder` opens and has the content that it was given.
fn assert_set_works(folder: &Folder) {
    let pack = open(folder);
    assert_pack_is_complete(&pack);
    assert_save_continues(folder);

    let mut player = Player::open(&Gpu::headless().unwrap(), pack.path(), &[]).unwrap();
    player.restore(&read_text(folder, "snapshot.json")).unwrap();
    assert_eq!(player.settings.exposure.compensation, 1.5);
    assert_eq!(player.settings.audio.effects, 0.5);
    look_at(&mut player, [2.0, 1.0, 2.0].into(), [2.0, 1.0, 0.0].into());
    let radiance = center_radiance(&player.screenshot([17; 2]).unwrap());
    assert!((radiance.x / 700.0 - 1.0).abs() < 0.02);

    let preferences = Preferences::parse(&read_text(folder, "settings.toml")).unwrap();
    assert_eq!(preferences.actions["jump"].len(), 2);
}

/// Asserts that the text files in `folder` start with the version lines of this release.
fn assert_text_versions_are_current(folder: &Folder) {
    let version_line = |name| {
        let text = read_text(folder, name);
        text.lines()
            .find(|line| !line.starts_with('#'))
            .unwrap()
            .to_owned()
    };
    replay(folder, "--record again.input");
    assert_eq!(version_line("sample.input"), version_line("again.input"));
    let default_preferences = Preferences::default().text();
    assert_eq!(
        version_line("settings.toml"),
        default_preferences.lines().next().unwrap()
    );
    assert_eq!(
        version_line("sample.scene.toml"),
        format!("version = {}", scene_file::VERSION)
    );
    assert_eq!(
        version_line("cookhouse.toml"),
        format!("version = {}", project_file::VERSION)
    );
}

#[test]
fn files_of_every_version_load_and_the_newest_set_is_current() {
    let sets = stored_sets();
    assert!(!sets.is_empty());
    for set in &sets {
        let folder = regenerate(set);
        let current_versions = format_versions(&folder);
        assert_set_works(&folder);

        // Replace the generated files with the stored ones.
        for name in GENERATED_FILES {
            let stored = read_frozen_file(&format!("{set}/{name}"), &folder.read(name));
            folder.write(name, stored);
        }
        assert_set_works(&folder);

        if Some(set) == sets.last() {
            assert_eq!(
                format_versions(&folder),
                current_versions,
                "a version has risen: docs/internals/testing.md says how to add a set"
            );
            // Every binary format's magic number starts with `CK`, and the set must have all of
            // them.
            let binary_formats = current_versions
                .iter()
                .filter(|version| version.starts_with("CK"));
            assert_eq!(binary_formats.count(), 14, "{current_versions:?}");
            assert_text_versions_are_current(&folder);
        }
    }
}
