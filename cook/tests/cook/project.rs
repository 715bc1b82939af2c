//! Project files: which settings reach which asset.

use cookhouse_fixtures::Folder;
use cookhouse_fixtures::expected::in_repository;
use serde_json::json;

use crate::support::{art, build_and_list, cook, cook_json, picture};

#[test]
fn later_patterns_win_and_a_folder_covers_its_contents() {
    let folder = Folder::default();
    for name in [
        "a.png",
        "deep/er/b_N.png",
        "deep/er/c.png",
        "d [old].png",
        "e_n.png",
    ] {
        folder.write(&format!("art/{name}"), picture(1));
    }
    folder.write(
        "cookhouse.toml",
        r"cook.texture.format = 'bc1'
        asset = [
            { path = 'art\deep', cook.texture.role = 'mask' },
            { path = '**/*_n.png', cook.texture.role = 'normal' },
            { path = '*.png', cook.texture.role = 'hdr' },
            { path = 'art/d [old].png', cook.texture.format = 'auto' },
        ]",
    );
    assert_eq!(
        build_and_list(&folder, "art --strict", "textures", "format"),
        json!(["bc1_srgb", "bc7_srgb", "bc5", "bc4", "bc5"])
    );
}

#[test]
fn specific_settings_override_general_ones_and_the_cli_wins() {
    let folder = art();
    let width = |project: &str, scene: &str, placement: &str, options: &str| {
        folder.write(
            "art/cookhouse.toml",
            format!("cook.texture.max_size = 28\n{project}"),
        );
        folder.write(
            "a.scene.toml",
            format!("{scene}\n[[model]]\nsource = 'art/ring.glb'\n{placement}"),
        );
        build_and_list(
            &folder,
            &format!("a.scene.toml {options}"),
            "textures",
            "width",
        )[0]
        .clone()
    };
    let scene = "cook.texture.max_size = 24";
    let placement = "cook.texture.max_size = 16";
    let model = "[[asset]]\npath = 'ring.glb'\ncook.texture.max_size = 20\n";
    let both = format!("[[asset]]\npath = 'color.png'\ncook.texture.max_size = 12\n{model}");
    let widths = [
        width("", "", "", ""),
        width("", scene, "", ""),
        width(model, scene, "", ""),
        width(model, scene, placement, ""),
        width(&both, scene, placement, ""),
        width(&both, scene, placement, "--set texture.max_size=8"),
    ];
    assert_eq!(widths, [28, 24, 20, 16, 12, 8]);
}

#[test]
fn a_new_rule_recooks_only_what_it_changes() {
    let folder = art();
    cook(&folder, "build art -o out.pack").success();
    folder.write("cookhouse.toml", "cook.texture.preset = 'best'");
    assert_eq!(
        cook_json(&folder, "build art -o out.pack")["cooked"],
        1,
        "only colour has presets"
    );
}

#[test]
fn project_file_errors_give_the_file_and_line() {
    let folder = art();
    for (text, status, words) in [
        (
            "[[asset]]\npath = 'art'\ncook.texture.rol = 'mask'",
            1,
            "line 3: unknown setting",
        ),
        ("[[asset]]\npaht = 'art'", 1, "line 2: unknown key `paht`"),
        ("[[asset]]\npath = 'art/[a'", 1, "line 2"),
        (
            "[[asset]]\npath = '../art'",
            1,
            "line 2: `path` must lie below",
        ),
        ("version = 2", 1, "line 1: this release reads"),
        (
            "[[asset]]\npath = 'art/gone.png'",
            0,
            "line 2: there is no `art/gone.png`",
        ),
    ] {
        let run = cook(
            folder.write("cookhouse.toml", text),
            "build art -o out.pack",
        );
        run.assert_exit(status, &[&format!("cookhouse.toml: {words}")]);
        assert_eq!(run.stderr.matches("cookhouse.toml").count(), 1);
    }
}

#[test]
fn the_manuals_example_is_valid() {
    let manual = std::fs::read_to_string(in_repository("docs/guides/cooking.md")).unwrap();
    let example = manual
        .split("```")
        .find_map(|block| block.strip_prefix("toml"))
        .unwrap();
    cook(
        art().write("cookhouse.toml", example),
        "build art -o out.pack",
    )
    .success();
}
