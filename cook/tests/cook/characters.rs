//! Animators in scene files: what is cooked for them, what is left out, and what is refused.

use cookhouse_fixtures::Folder;
use cookhouse_fixtures::figure::Figure;
use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::shapes;

use crate::support::{cook, cook_json, export};

/// A folder with three models and `a.scene.toml`, which has one model and one animator with these keys.
fn folder_with_scene(model: &str, animator: &str) -> Folder {
    let folder = Folder::default();
    folder
        .write("moves.glb", Figure::default().glb())
        .write("cube.glb", glb(&shapes::cube(), &[matte([1.0; 3])], &[]));
    folder.write(
        "hero.glb",
        Figure {
            has_clips: false,
            is_foreign: true,
            ..Figure::default()
        }
        .glb(),
    );
    folder.write(
        "a.scene.toml",
        format!("model = [{{ {model} }}]\n[[animator]]\nname = 'own'\n{animator}"),
    );
    folder
}

const HERO: &str = "source = 'hero.glb', animator = 'own'";
const RETARGETED_CLIP: &str = "clips = [{ source = 'moves.glb', clip = 'Run', name = 'dash' }]";

#[test]
fn a_retargeted_clip_is_recooked_when_source_or_target_changes() {
    let folder = folder_with_scene(HERO, RETARGETED_CLIP);
    let build = |pack: &str, cache: &str| {
        cook(
            &folder,
            &format!("build a.scene.toml -o {pack} --cache {cache}"),
        )
        .success();
        folder.read(pack)
    };
    let mut earlier_packs = vec![build("a.pack", "kept")];
    assert_eq!(
        cook_json(&folder, "inspect a.pack")["clips"][0]["name"],
        "dash"
    );
    assert_eq!(
        cook_json(&folder, "build a.scene.toml -o b.pack --cache kept")["cooked"],
        0
    );
    for (file, figure) in [
        (
            "moves.glb",
            Figure {
                legs: 1.2,
                ..Figure::default()
            },
        ),
        (
            "hero.glb",
            Figure {
                legs: 0.8,
                ..Figure::default()
            },
        ),
    ] {
        folder.write(file, figure.glb());
        let pack = build("a.pack", "kept");
        assert!(!earlier_packs.contains(&pack), "{file}");
        assert!(
            pack == build("fresh.pack", &format!("{file}.cache")),
            "{file}"
        );
        earlier_packs.push(pack);
    }
}

#[test]
fn unknown_clips_and_bones_in_an_animator_give_warnings() {
    let rows = "states = [{ name = 'go', clip = 'dahs' }]\nsprings = [{ bone = 'Cap1' }]";
    let folder = folder_with_scene(HERO, &format!("{RETARGETED_CLIP}\n{rows}"));
    cook(&folder, "build a.scene.toml -o a.pack")
        .assert_exit(0, &["a.scene.toml", "state `go`", "`dash`", "`Cape1`"]);
}

#[test]
fn invalid_characters_are_refused_with_the_file_and_cause() {
    let idle = "states = [{ name = 'idle', clip = 'Idle' }]";
    for (model, animator, cause) in [
        (
            HERO,
            "states = [{ name = 'a' }]",
            "one of `clip`, `blend` and `ragdoll`",
        ),
        (
            HERO,
            &format!("{idle}\ntransitions = [{{ to = 'idel', when = 'finished' }}]"),
            "the nearest is `idle`",
        ),
        (
            HERO,
            &format!("{idle}\ntransitions = [{{ to = 'idle', when = 'sped > 1' }}]"),
            "the nearest is `speed`",
        ),
        (
            HERO,
            &format!("{idle}\ntransitions = [{{ to = 'idle', when = 'whenever' }}]"),
            "whenever",
        ),
        (
            HERO,
            "springs = [{ bone = 'head', frequency = nan }]",
            "`frequency`",
        ),
        (HERO, "clips = [{ source = 'cube.glb' }]", "has no clips"),
        (
            HERO,
            "clips = [{ source = 'moves.glb', clip = 'Ran' }]",
            "the nearest is `Run`",
        ),
        (
            "source = 'cube.glb', animator = 'own'",
            RETARGETED_CLIP,
            "no skeleton",
        ),
        (
            "source = 'moves.glb', clip = 'Wlak'",
            "",
            "the nearest is `Walk`",
        ),
        (
            "source = 'moves.glb', animator = 'won'",
            "",
            "no animator is named `won`",
        ),
        (
            "source = 'moves.glb', hide = ['Suits']",
            "",
            "the nearest is `Suit`",
        ),
        (
            "source = 'cube.glb', cloth = [{ reach = 0.1 }]",
            "",
            "one of `weights` and `pin`",
        ),
        (
            &format!("{HERO}, route = [{{ to = [1, 1], speed = 1 }}]"),
            idle,
            "`motion`",
        ),
    ] {
        cook(
            &folder_with_scene(model, animator),
            "build a.scene.toml -o a.pack",
        )
        .assert_exit(1, &["a.scene.toml", cause]);
    }
}

#[test]
fn hidden_nodes_are_left_out_of_an_export() {
    let triangle_count = |figure: Figure, keys: &str| {
        let folder = folder_with_scene(&format!("source = 'caped.glb'{keys}"), "");
        folder.write("caped.glb", figure.glb());
        cook(&folder, "build a.scene.toml -o a.pack").success();
        export(&folder, "a.glb", "").len()
    };
    let caped = Figure {
        cape: Some([0.5; 3]),
        ..Figure::default()
    };
    let bare = triangle_count(Figure::default(), "");
    let hidden = triangle_count(caped, ", hide = ['Cape']");
    assert!(hidden == bare, "{hidden} for {bare}");
    assert!(triangle_count(caped, "") > bare, "{hidden} for {bare}");
}
