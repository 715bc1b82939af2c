//! Files as earlier releases stored them. Each folder of `fixtures/versions` is one set, and is never changed.

use std::collections::BTreeSet;

use cookhouse_fixtures::expected::{in_repository, kept};
use cookhouse_fixtures::figure::Figure;
use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::{Folder, Run, fonts, images, shapes, sounds};
use cookhouse_player::formats::game::Preferences;
use cookhouse_player::formats::pack::Pack;
use cookhouse_player::formats::{project_file, scene_file};
use cookhouse_player::{Gpu, Player};
use serde_json::Value;

use crate::command_line::PLAYER;
use crate::games::{hero_position, save_sections};
use crate::stage::{center_radiance, play_file};

/// What people write, and what the programs do.
const WRITTEN: [&str; 5] = [
    "sample.scene.toml",
    "sample.rhai",
    "cookhouse.toml",
    "sample.input",
    "settings.toml",
];
const MADE: [&str; 3] = ["sample.pack", "sample.save", "snapshot.json"];

fn sets() -> Vec<String> {
    let all = (1..)
        .map(|set| format!("fixtures/versions/{set}"))
        .take_while(|set| in_repository(set).exists());
    all.collect()
}

fn replay(folder: &Folder, options: &str) {
    let fixed = "sample.pack --headless --size 16x16 --draw-every 999 --user-folder . --replay sample.input";
    let run = Run::of(&mut folder.command(PLAYER, &format!("{fixed} {options}")));
    assert!(
        run.status == Some(0) && !run.errors.contains("warning"),
        "{run:#?}"
    );
}

/// A set's sources, and what this release makes of them.
fn made_again(set: &str) -> Folder {
    let folder = Folder::default();
    let mut painted = matte([1.0; 3]);
    for name in WRITTEN.iter() {
        _ = folder.write(name, std::fs::read(in_repository(set).join(name)).unwrap())
    }
    painted["pbrMetallicRoughness"]["baseColorTexture"] = serde_json::json!({ "index": 0 });
    let block = shapes::in_tiny_charts(&shapes::cube());
    folder
        .write("crate.glb", glb(&block, &[painted], &["black.png"]))
        .write("figure.glb", Figure::default().glb());
    folder
        .write("black.png", images::png(16, 16, |_, _| [0, 0, 0, 255]))
        .write("level.r32", [0; 4 * 17 * 17]);
    folder
        .write("hum.wav", sounds::tone(500, 8000, 0.1))
        .write("squares.ttf", fonts::squares());
    play_file(&folder, "sample.scene.toml");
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

/// The version of each kind of artefact, of the pack, of the save and its sections, and of the snapshot.
fn versions(folder: &Folder) -> BTreeSet<String> {
    let bytes = folder.read("sample.pack");
    let artefacts = open(folder).manifest().artefacts();
    let starts = artefacts.iter().rev().scan(bytes.len(), |end, own| {
        Some(*end - own.bytes as usize).inspect(|at| *end = *at)
    });
    let heads = starts
        .chain([0])
        .map(|at| bytes[at..at + 8].escape_ascii().to_string());
    let files = MADE[1..].iter().map(|name| {
        (
            name.to_string(),
            serde_json::from_slice(&folder.read(name)).unwrap(),
        )
    });
    let parts = save_sections(folder, "sample.save")
        .as_object()
        .unwrap()
        .clone();
    heads
        .chain(
            files
                .chain(parts)
                .map(|(name, own): (_, Value)| format!("{name} {}", own["version"])),
        )
        .collect()
}

/// The pack has all that its scene says, and the saved game goes on to where the recording leads.
fn assert_whole(folder: &Folder) {
    let pack = open(folder);
    let cuts = pack
        .meshes()
        .unwrap()
        .into_iter()
        .map(|(mesh, bytes)| mesh.cut(&bytes, |_| true).unwrap());
    assert!(
        Vec::from_iter(cuts)
            .iter()
            .any(|cut| cut.len() == 1 && cut[0].triangles.len() == 12)
    );
    let clips: Vec<_> = (0..pack.manifest().clips.len() as u32)
        .map(|index| pack.clip(index).unwrap())
        .collect();
    assert!(clips.len() >= 2);
    let (texture, bytes) = pack.texture(0).unwrap();
    let (sound, samples) = pack.sounds().unwrap().remove(0);
    assert_eq!(
        [
            texture.read_mip(&bytes, 0).unwrap().len(),
            sound.read(&samples, 0).unwrap().len()
        ],
        [64, 800]
    );
    assert!(!pack.proxies().unwrap().is_empty() && pack.fonts().unwrap().len() == 1);

    replay(folder, "--load sample.save --save end.save");
    let (end, place) = (
        save_sections(folder, "end.save"),
        hero_position(folder, "end.save"),
    );
    assert!(
        (place[0] + 2.0).abs() < 0.05 && place[1].abs() < 0.05,
        "{place:?}"
    );
    assert!(
        end["script sample.rhai"]["data"]
            .to_string()
            .contains(r#""steps":120"#),
        "{end}"
    );
    let rest = &end["entities"]["data"]["crate"]["body"]["position"][1];
    assert!((rest.as_f64().unwrap() - 0.5).abs() < 0.03, "{rest}");

    let text = |name| String::from_utf8(folder.read(name)).unwrap();
    let mut player = Player::open(&Gpu::headless().unwrap(), pack.path(), &[]).unwrap();
    player.restore(&text("snapshot.json")).unwrap();
    assert_eq!(
        [
            player.settings.exposure.compensation,
            player.settings.audio.effects
        ],
        [1.5, 0.5]
    );
    player.camera = cookhouse_player::CameraChoice::LookAt {
        eye: [2.0, 1.0, 2.0].into(),
        target: [2.0, 1.0, 0.0].into(),
    };
    assert!((center_radiance(&player.screenshot([17; 2]).unwrap()).x / 700.0 - 1.0).abs() < 0.02);
    assert_eq!(
        Preferences::parse(&text("settings.toml")).unwrap().actions["jump"].len(),
        2
    );
}

#[test]
fn every_stored_version_opens_whole_and_the_newest_are_today_s() {
    let sets = sets();
    assert!(!sets.is_empty());
    for set in &sets {
        let folder = made_again(set);
        let today = versions(&folder);
        assert_whole(&folder);
        for name in MADE.iter() {
            _ = folder.write(name, kept(&format!("{set}/{name}"), &folder.read(name)))
        }
        assert_whole(&folder);
        if Some(set) == sets.last() {
            assert_eq!(
                versions(&folder),
                today,
                "a version has risen: docs/testing.md says how to add a set"
            );
            assert_eq!(
                today.iter().filter(|own| own.starts_with("CK")).count(),
                10,
                "{today:?}"
            );
            replay(&folder, "--record again.input");
            let first = |name| {
                String::from_utf8(folder.read(name))
                    .unwrap()
                    .lines()
                    .find(|own| !own.starts_with('#'))
                    .map(str::to_owned)
            };
            assert_eq!(first("sample.input"), first("again.input"));
            assert_eq!(
                first("settings.toml").as_deref(),
                Preferences::default().text().lines().next()
            );
            assert_eq!(
                first("sample.scene.toml"),
                Some(format!("version = {}", scene_file::VERSION))
            );
            assert_eq!(
                first("cookhouse.toml"),
                Some(format!("version = {}", project_file::VERSION))
            );
        }
    }
}
