//! Tests of how the paths in models, scene files and project files resolve to files.

use std::os::unix::fs::symlink;

use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::{Folder, Run, images, shapes};
use serde_json::{Value, json};

use crate::support::{
    COOK, build_and_list, build_scene, column, cook, cook_json, write_textured_triangle,
};

const COMPOSED: &str = "t\u{fc}r";
const DECOMPOSED: &str = "tu\u{308}r";

/// Tests tell images apart by their widths.
fn image(width: u32) -> Vec<u8> {
    images::png(width, 4, |_, _| [90, 120, 150, 255])
}

/// Cooks `kit/Models/crate.obj`, whose map is `reference`, among images that are 4, 8, 12 and so on wide. Returns the
/// textures' widths and the warnings.
fn resolve_texture(reference: &str, images: &[&str]) -> (Value, String) {
    let folder = Folder::default();
    write_textured_triangle(&folder, "kit/Models/crate.obj", reference);
    for (index, name) in (1..).zip(images) {
        folder.write(&format!("kit/{name}"), image(4 * index));
    }
    let run = cook(&folder, "build kit/Models/crate.obj -o a.pack");
    run.assert_exit(0, &[]);
    (
        column(&cook_json(&folder, "inspect a.pack")["textures"], "width"),
        run.stderr,
    )
}

#[test]
fn a_foreign_path_resolves_by_longest_suffix_without_a_warning() {
    let images = [
        "Models/textures/wall a.png",
        "Models/wall a.png",
        "shared.png",
    ];
    for (reference, width) in [
        (r".\textures\wall a.png", 4),
        ("Textures/Wall A.PNG", 4),
        (r"C:\art\Textures\wall a.png", 4),
        ("/no such root/textures/wall a.png", 4),
        (r"\\server\art\wall a.png", 8),
        (r"..\..\old\maps\wall a.png", 8),
        (r"..\SHARED.png", 12),
    ] {
        assert_eq!(
            resolve_texture(reference, &images),
            (json!([width]), String::new()),
            "{reference}"
        );
    }
}

#[test]
fn file_names_resolve_in_any_unicode_form_and_with_a_hash_sign() {
    for [written, stored] in [
        [COMPOSED, DECOMPOSED],
        [DECOMPOSED, COMPOSED],
        ["T\u{dc}R", DECOMPOSED],
        ["map#2"; 2],
        ["Map #2"; 2],
        ["#2"; 2],
    ] {
        let result = resolve_texture(
            &format!("{written}/{written}.png"),
            &[&format!("Models/{stored}/{stored}.png")],
        );
        assert_eq!(result, (json!([4]), String::new()), "{written}");
    }
    assert_eq!(
        resolve_texture("wall.png #the old one was a.tga", &["Models/wall.png"]).0,
        json!([4])
    );
}

#[test]
fn a_unique_nearby_image_or_other_format_is_used_with_a_warning() {
    for (reference, image) in [
        ("wall.png", "Models/textures/wall.png"),
        (r"D:\work\wall.png", "Textures/Wall.png"),
        (r"D:\work\stone\wall.png", "Textures/stone/wall.png"),
        ("wall.png", "Models/crate.fbm/wall.png"),
        ("wall.png", "Models/before renaming.fbm/wall.png"),
        ("wall.psd", "Models/wall.png"),
        ("../paint/wall.tga", "paint/wall.png"),
        (r"D:\work\wall.tif", "Textures/wall.png"),
    ] {
        let (widths, warnings) = resolve_texture(reference, &[image]);
        let name = image.strip_prefix("Models/").unwrap_or(image);
        assert!(widths == json!([4]), "{reference}: {warnings}");
        assert!(
            warnings.contains(&format!("{name}` is taken")),
            "{reference}: {warnings}"
        );
    }
    assert_eq!(
        resolve_texture("wall.png", &["Models/wall.jpg", "Textures/wall.png"]).0,
        json!([8]),
        "the same name wins"
    );
    assert_eq!(
        resolve_texture(
            "wall.png",
            &["Models/barrel.fbm/wall.png", "Models/crate.fbm/wall.png"]
        )
        .0,
        json!([8])
    );
}

#[test]
fn an_ambiguous_image_reference_warns_and_uses_no_image() {
    for images in [
        ["Models/textures/wall.tga", "Textures/wall.tga"],
        ["Models/wall.png", "Models/wall.jpg"],
        ["Models/Wall.tga", "Models/WALL.tga"],
    ] {
        let (widths, warnings) = resolve_texture("wall.tga", &images);
        let are_named = images
            .iter()
            .all(|image| warnings.contains(image.trim_start_matches("Models/")));
        assert!(widths == json!([]), "{warnings}");
        assert!(are_named, "{warnings}");
    }
}

/// A project in `work/game`, and `private/photo.png` outside it.
fn project_with_private_folder() -> Folder {
    let folder = Folder::default();
    folder
        .write("private/photo.png", image(4))
        .write("work/game/common/wall.png", image(8));
    folder.write("private/paint.mtl", "newmtl m\nKd 1 0 0");
    folder
}

fn cook_in(folder: &Folder, working_folder: &str, arguments: &str) -> Run {
    Run::of(
        folder
            .command(COOK, arguments)
            .current_dir(folder.path(working_folder)),
    )
}

const MODEL: &str = "work/game/art/bought/kit/crate.obj";

#[test]
fn a_model_cannot_reference_files_outside_the_project() {
    let folder = project_with_private_folder();
    let assert_refused = |name: &str| {
        cook_in(&folder, "work/game", "build art -o a.pack")
            .assert_exit(1, &["crate.obj", name, "outside the project"]);
        assert!(!folder.path("work/game/a.pack").exists());
    };
    let absolute = folder.path("private/photo.png").display().to_string();
    for reference in [
        &absolute,
        "../../../../../private/photo.png",
        r"..\..\..\..\..\PRIVATE\photo.jpg",
        "inside/photo.png",
    ] {
        write_textured_triangle(&folder, MODEL, reference);
        if reference.starts_with("inside") {
            symlink(
                folder.path("private"),
                folder.path("work/game/art/bought/kit/inside"),
            )
            .unwrap();
        }
        assert_refused("photo.png");
    }
    std::fs::remove_file(folder.path("work/game/art/bought/kit/inside")).unwrap();

    // A download's own project file does not widen the project.
    write_textured_triangle(&folder, MODEL, &absolute);
    folder.write(
        "work/game/art/bought/cookhouse.toml",
        "project.extra_folders = ['/']",
    );
    assert_refused("photo.png");

    folder.write(
        MODEL,
        "mtllib ../../../../../private/paint.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl m\nf 1 2 3",
    );
    assert_refused("paint.mtl");
}

#[test]
fn a_copy_inside_the_project_is_used_instead_of_an_outside_file() {
    let folder = project_with_private_folder();
    write_textured_triangle(
        &folder,
        MODEL,
        folder.path("private/photo.png").to_str().unwrap(),
    );
    folder.write("work/game/art/bought/kit/photo.png", image(12));
    cook_in(&folder, "work/game", "build art -o a.pack").success();
    assert_eq!(
        column(
            &cook_json(&folder, "inspect work/game/a.pack")["textures"],
            "width"
        ),
        json!([12])
    );
}

#[test]
fn allowed_folders_follow_the_project_file_inputs_and_model() {
    let folder = project_with_private_folder();
    let cooks = |working_folder: &str, inputs: &str| {
        let run = cook_in(
            &folder,
            working_folder,
            &format!("build {inputs} -o a.pack --strict"),
        );
        assert!(
            run.status == Some(0) || run.stderr.contains("outside the project"),
            "{run:?}"
        );
        run.status == Some(0)
    };
    write_textured_triangle(&folder, MODEL, "../../../common/wall.png");
    assert!(cooks("work/game", "art"));
    assert!(!cooks("work/game/art", "bought"));
    assert!(cooks("work/game/art", "bought ../common"));

    folder.write("work/game/cookhouse.toml", "");
    assert!(cooks("work/game/art", "bought"));
    folder.write("work/game/art/cookhouse.toml", "");
    assert!(!cooks("work/game", "art"));
    folder.write(
        "work/game/art/cookhouse.toml",
        "[project]\nextra_folders = ['../Common']",
    );
    assert!(cooks("work/game", "art"));

    folder
        .write("work/game/art/bought/beside.png", image(4))
        .write("work/game/art/bought/kit/cookhouse.toml", "");
    write_textured_triangle(&folder, MODEL, "../beside.png");
    assert!(cooks("work/game/art/bought/kit", "crate.obj"));
}

#[test]
fn a_model_in_downloads_cannot_reference_the_home_folder() {
    let folder = Folder::default();
    folder
        .write("home/photo.png", image(4))
        .write("home/game/.keep", "");
    write_textured_triangle(&folder, "home/Downloads/crate.obj", "../photo.png");
    let mut command = folder.command(COOK, "build ../Downloads/crate.obj -o a.pack");
    command
        .current_dir(folder.path("home/game"))
        .env("HOME", folder.path("home"));
    Run::of(&mut command).assert_exit(1, &["photo.png", "outside the project"]);
}

#[test]
fn scene_paths_may_leave_the_project_but_are_never_guessed() {
    let folder = Folder::default();
    let cube = glb(&shapes::cube(), &[matte([0.5; 3])], &[]);
    folder
        .write(&format!("far/{DECOMPOSED}/cube.glb"), &cube)
        .write("game/cube.glb", &cube);
    folder
        .write("game/cookhouse.toml", "")
        .write("game/rules.rhai", "")
        .write("game/sky.png", image(8));

    folder.write(
        "game/a.scene.toml",
        format!(r"model = [{{ source = '..\Far\{COMPOSED}\CUBE.glb' }}]"),
    );
    assert_eq!(
        build_and_list(&folder, "game/a.scene.toml --strict", "meshes", "triangles"),
        json!([12])
    );
    for (entry, path) in [
        ("[[model]]\nsource", "porps/cube.glb"),
        ("[[model]]\nsource", r"C:\art\cube.glb"),
        ("[[script]]\nsource", "scripts/rules.rhai"),
        ("[environment]\nmap", "skies/sky.png"),
        ("[environment]\nmap", "sky.exr"),
    ] {
        folder.write("game/a.scene.toml", format!("{entry} = '{path}'"));
        cook(&folder, "build game/a.scene.toml -o a.pack")
            .assert_exit(1, &[&format!("line 2: there is no file `{path}`")]);
    }

    folder
        .write("game/Cube.glb", &cube)
        .write("game/a.scene.toml", "model = [{ source = 'CUBE.glb' }]");
    cook(&folder, "build game/a.scene.toml -o a.pack")
        .assert_exit(1, &["could be `game/Cube.glb` or `game/cube.glb`"]);
}

#[test]
fn a_project_files_pattern_matches_in_any_case_and_unicode_form() {
    let folder = Folder::default();
    folder.write(&format!("art/{DECOMPOSED}/a.png"), image(64));
    for pattern in ["art/T\u{dc}R".to_owned(), format!("**/{COMPOSED}/*.PNG")] {
        folder.write(
            "cookhouse.toml",
            format!("[[asset]]\npath = '{pattern}'\ncook.texture.max_size = 32"),
        );
        assert_eq!(
            build_and_list(&folder, "art", "textures", "width"),
            json!([32]),
            "{pattern}"
        );
        assert_eq!(
            cook_json(&folder, "build art -o out.pack")["warnings"],
            json!([])
        );
    }
}

#[test]
fn a_glob_is_reported_while_it_matches_nothing_in_the_project() {
    let folder = Folder::default();
    folder
        .write("art/a.png", image(4))
        .write("cookhouse.toml", "[[asset]]\npath = 'props/**/*_n.png'");
    let warnings = || cook_json(&folder, "build art -o a.pack --strict")["warnings"].to_string();
    for _ in 0..2 {
        assert!(warnings().contains("cookhouse.toml: line 2: `props/**/*_n.png` matches nothing"));
    }
    folder.write("props/not/in/this/build_n.png", image(4));
    assert_eq!(warnings(), "[]");
    std::fs::remove_dir_all(folder.path("props")).unwrap();
    assert!(warnings().contains("matches nothing"));
}

#[test]
fn unused_files_in_an_input_folder_give_a_warning() {
    let folder = Folder::default();
    write_textured_triangle(&folder, "props/crate.obj", "wall.png");
    folder
        .write("props/wall.png", image(4))
        .write("cookhouse.toml", "")
        .write(".hidden", "");
    let warnings = || {
        cook_json(
            &folder,
            "build . -o a.pack --cache cache --depfile a.d --strict",
        )["warnings"]
            .clone()
    };
    assert_eq!([warnings(), warnings()], [json!([]), json!([])]);

    folder
        .write("props/chair.blend", "")
        .write("props/spare.mtl", "");
    let warnings = warnings();
    assert_eq!(warnings.as_array().unwrap().len(), 1);
    assert!(
        warnings[0]
            .as_str()
            .unwrap()
            .ends_with(": `props/chair.blend`, `props/spare.mtl` [unused-file]"),
        "{warnings}"
    );
}

#[test]
fn a_hash_sign_in_a_material_or_library_name_is_not_a_comment() {
    let folder = Folder::default();
    let faces = "usemtl Material #25\nf 1 2 3\nusemtl Material #26 # blue\nf 1 3 2";
    folder.write(
        "a.obj",
        format!("mtllib Take #2.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\n{faces}"),
    );
    folder.write(
        "Take #2.mtl",
        "newmtl Material #25\nKd 1 0 0\nnewmtl Material #26\nKd 0 0 1",
    );
    let materials = build_scene(&folder, "a.obj --strict").materials;
    let reds = Vec::from_iter(
        materials
            .iter()
            .map(|material| (material.name.as_str(), material.base_color[0])),
    );
    assert_eq!(reds, [("Material #25", 1.0), ("Material #26", 0.0)]);
}

#[test]
fn images_are_found_in_nested_and_ancestor_texture_folders() {
    for (reference, images, widths) in [
        (
            r"C:\x\t.png",
            &["Models/textures/wood/t.png"][..],
            json!([4]),
        ),
        (r"C:\x\t.tga", &["Textures/2k/Wood/T.png"], json!([4])),
        (r"C:\x\t.png", &["../Textures/t.png"], json!([4])),
        (
            r"C:\oak\t.png",
            &["tex/2k/ash/t.png", "tex/2k/oak/t.png"],
            json!([8]),
        ),
        (
            r"C:\x\t.png",
            &["tex/ash/t.png", "tex/oak/t.png"],
            json!([]),
        ),
    ] {
        assert_eq!(resolve_texture(reference, images).0, widths, "{images:?}");
    }
}

#[test]
fn recursive_image_search_stays_in_the_project_and_is_tracked() {
    let folder = Folder::default();
    write_textured_triangle(&folder, "game/Models/crate.obj", "t.png");
    folder
        .write("Textures/t.png", image(4))
        .write("game/tex/wood/oak/other.png", image(4));
    let build = || {
        cook_in(
            &folder,
            "game",
            "build Models/crate.obj -o a.pack --depfile a.d",
        )
    };
    build().assert_exit(0, &["`t.png` is missing"]);
    assert!(
        String::from_utf8(folder.read("game/a.d"))
            .unwrap()
            .contains("tex/wood/oak")
    );
    folder.write("game/tex/wood/oak/t.png", image(8));
    build().assert_exit(0, &["oak/t.png` is taken"]);
}
