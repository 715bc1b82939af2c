//! The cook's guesses about materials, and the settings that override it.

use base64::prelude::{BASE64_STANDARD, Engine};
use cookhouse_cook::open_pack;
use cookhouse_fixtures::glb::{glb, plain};
use cookhouse_fixtures::images::{clouds, png};
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_formats::scene::{AlphaMode, Material, Slot};
use glam::Vec3;
use serde_json::json;

use crate::support::{build_and_list, build_scene, cook, cook_json, import_alone};

const CUTOUT: AlphaMode = AlphaMode::Mask(0.5);

/// A triangle whose material is `m`.
const CARD: &str =
    "mtllib card.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nusemtl m\nf 1/1 2/2 3/3\n";

/// A green image, in which red is everywhere under a half.
fn green_image(alpha: impl Fn(u32, u32) -> u8) -> Vec<u8> {
    png(32, 32, |x, y| [40, 200, 40, alpha(x, y)])
}

fn leaf_image() -> Vec<u8> {
    green_image(|x, _| if x < 16 { 0 } else { 255 })
}

/// `card.obj`, whose material has these statements, beside an image of each kind.
fn card(statements: &str) -> Folder {
    let folder = Folder::default();
    folder
        .write("card.obj", CARD)
        .write("card.mtl", format!("newmtl m\n{statements}\n"));
    folder
        .write("solid.png", green_image(|_, _| 255))
        .write("copy.png", green_image(|_, _| 255));
    folder
        .write("leaf.png", leaf_image())
        .write("zero.png", green_image(|_, _| 0));
    folder.write("gloss.png", green_image(|x, y| clouds(x, y)[0]));
    folder.write(
        "holes.png",
        png(
            32,
            32,
            |x, _| if x < 16 { [0, 0, 0, 255] } else { [255; 4] },
        ),
    );
    folder
}

fn first_material(folder: &Folder, arguments: &str) -> Material {
    build_scene(folder, arguments).materials.remove(0)
}

/// Each guess in `out.pack`, as `SETTING=VALUE`.
fn guesses(folder: &Folder) -> Vec<String> {
    let pack = open_pack(&folder.path("out.pack")).unwrap();
    pack.manifest()
        .guesses
        .iter()
        .map(|guess| format!("{}={}", guess.setting, guess.value))
        .collect()
}

/// The minimum alpha in the only texture of `out.pack`.
fn min_alpha(folder: &Folder) -> u8 {
    cook(folder, "export out.pack -o cooked.png").success();
    let image = image::load_from_memory(&folder.read("cooked.png"))
        .unwrap()
        .into_rgba8();
    image.pixels().map(|pixel| pixel[3]).min().unwrap()
}

#[test]
fn an_opacity_map_equal_to_the_colour_map_uses_its_alpha() {
    for (color, opacity, alpha) in [
        ("solid.png", "solid.png", AlphaMode::Opaque),
        ("solid.png", ".\\SOLID.png", AlphaMode::Opaque),
        ("solid.png", "copy.png", AlphaMode::Opaque),
        ("zero.png", "zero.png", AlphaMode::Opaque),
        ("leaf.png", "leaf.png", CUTOUT),
        ("gloss.png", "gloss.png", AlphaMode::Blend),
    ] {
        let folder = card(&format!("map_Kd {color}\nmap_d {opacity}"));
        let material = first_material(&folder, "card.obj");
        assert_eq!(
            (material.alpha, material.textures.len()),
            (alpha, 1),
            "{color} and {opacity}"
        );
        assert_eq!(
            min_alpha(&folder) < 250,
            alpha != AlphaMode::Opaque,
            "{color}"
        );
        assert!(guesses(&folder).contains(&"material.opacity_channel=alpha".into()));
    }
    let folder = card("map_Kd holes.png\nmap_d holes.png");
    let by_red = first_material(&folder, "card.obj --set material.opacity_channel=red");
    assert!(by_red.alpha == CUTOUT);
    assert!(by_red.textures.contains_key(&Slot::Opacity));
}

#[test]
fn only_cutout_alpha_makes_a_material_masked_and_two_sided() {
    let folder = card("map_Kd leaf.png");
    let material = first_material(&folder, "card.obj");
    assert_eq!(
        (material.alpha, material.double_sided, min_alpha(&folder)),
        (CUTOUT, true, 0)
    );
    assert_eq!(
        guesses(&folder),
        ["material.alpha=cutout", "material.sides=two"]
    );
    for image in ["solid.png", "zero.png", "gloss.png"] {
        let material = first_material(&card(&format!("map_Kd {image}")), "card.obj");
        assert_eq!(
            (material.alpha, material.double_sided),
            (AlphaMode::Opaque, false),
            "{image}"
        );
    }
}

#[test]
fn gloss_in_alpha_does_not_affect_a_transparent_material() {
    let folder = card("map_Kd gloss.png\nd 0.5");
    assert_eq!(first_material(&folder, "card.obj").alpha, AlphaMode::Blend);
    assert!(min_alpha(&folder) > 250);
    let folder = card("map_Kd gloss.png\nmap_d holes.png");
    let material = first_material(&folder, "card.obj");
    assert_eq!((material.alpha, material.double_sided), (CUTOUT, true));
    cook(&folder, "export out.pack -o color.png --texture gloss.png").success();
    let color = image::load_from_memory(&folder.read("color.png"))
        .unwrap()
        .into_rgba8();
    assert!(color.pixels().all(|pixel| pixel[3] > 250));
}

/// An FBX triangle whose colour and opacity both reference one embedded image, as Blender links
/// them.
fn fbx_with_embedded_image(image: &[u8]) -> String {
    let content = BASE64_STANDARD.encode(image);
    format!(
        r#"; FBX 7.4.0 project file
FBXHeaderExtension: {{
FBXVersion: 7400
}}
Objects: {{
Geometry: 1, "Geometry::card", "Mesh" {{
Vertices: *9 {{
a: 0,0,0,100,0,0,0,100,0
}}
PolygonVertexIndex: *3 {{
a: 0,1,-3
}}
}}
Model: 2, "Model::card", "Mesh" {{
}}
Material: 3, "Material::m", "" {{
ShadingModel: "phong"
}}
Texture: 4, "Texture::map", "" {{
RelativeFilename: "map.png"
}}
Video: 5, "Video::map", "Clip" {{
RelativeFilename: "map.png"
Content: , "{content}"
}}
}}
Connections: {{
C: "OO",2,0
C: "OO",1,2
C: "OO",3,2
C: "OP",4,3,"DiffuseColor"
C: "OP",4,3,"TransparencyFactor"
C: "OO",5,4
}}
"#
    )
}

#[test]
fn opacity_is_guessed_from_embedded_fbx_images() {
    for (image, alpha) in [
        (green_image(|_, _| 255), AlphaMode::Opaque),
        (leaf_image(), CUTOUT),
    ] {
        let folder = Folder::default();
        folder.write("card.fbx", fbx_with_embedded_image(&image));
        let material = first_material(&folder, "card.fbx");
        assert_eq!(
            (
                material.alpha,
                material.double_sided,
                material.textures.len()
            ),
            (alpha, alpha == CUTOUT, 1)
        );
        assert_eq!(
            cook_json(&folder, "build card.fbx -o again.pack")["cooked"],
            0
        );
        assert!(folder.read("again.pack") == folder.read("out.pack"));
    }
}

#[test]
fn opacity_analysis_is_cached_until_the_image_changes() {
    let folder = card("map_Kd leaf.png\nmap_d leaf.png");
    folder.write("other.obj", CARD.replace("v 1 0 0", "v 2 0 0"));
    // The import, the mesh, the opacity analysis and the texture.
    assert_eq!(
        cook_json(&folder, "build card.obj -o out.pack")["cooked"],
        4
    );
    assert_eq!(
        cook_json(&folder, "build other.obj -o out.pack")["cooked"],
        2
    );
    folder.write("leaf.png", green_image(|_, _| 255));
    assert_eq!(
        first_material(&folder, "other.obj").alpha,
        AlphaMode::Opaque
    );
}

#[test]
fn zero_opacity_is_ignored_if_textured_or_on_the_whole_model() {
    for statements in [
        "Tr 1\nmap_Kd solid.png",
        "d 0\nmap_Kd solid.png",
        "Tr 1\nKd 1 0 0",
    ] {
        let folder = card(statements);
        let material = first_material(&folder, "card.obj");
        assert_eq!(
            (material.alpha, material.base_color[3]),
            (AlphaMode::Opaque, 1.0),
            "{statements}"
        );
        assert_eq!(guesses(&folder), ["material.alpha=opaque"]);
        assert_eq!(
            first_material(&folder, "card.obj --set material.alpha=blend").base_color[3],
            0.0
        );
    }
    let folder = card("d 0\nnewmtl frame\nKd 1 1 1");
    folder.write("card.obj", format!("{CARD}usemtl frame\nf 3 2 1\n"));
    assert_eq!(
        first_material(&folder, "card.obj").base_color[3],
        0.0,
        "a pane that is meant to be clear"
    );
}

#[test]
fn vertex_colours_tint_only_a_material_without_a_colour_map() {
    let painted = CARD.replace(
        "v 0 0 0\nv 1 0 0\nv 0 1 0",
        "v 0 0 0 1 0 0\nv 1 0 0 1 0 0\nv 0 1 0 1 0 0",
    );
    let folder = card("Kd 1 1 1");
    folder.write("card.obj", painted);
    assert!(!first_material(&folder, "card.obj").ignores_vertex_colors);
    folder.write("card.mtl", "newmtl m\nmap_Kd solid.png");
    assert!(first_material(&folder, "card.obj").ignores_vertex_colors);
    assert_eq!(guesses(&folder), ["material.vertex_colors=ignore"]);
    assert!(
        !first_material(&folder, "card.obj --set material.vertex_colors=tint")
            .ignores_vertex_colors
    );
    assert_eq!(guesses(&folder), [""; 0]);
}

#[test]
fn inspect_lists_guesses_and_asset_rules_override_them() {
    let folder = card("map_Kd leaf.png");
    build_scene(&folder, "card.obj");
    let reason = "the alpha of its colour map is a cut-out";
    let guess = json!({ "subject": "card.obj: m", "setting": "material.alpha", "value": "cutout", "reason": reason });
    assert_eq!(cook_json(&folder, "inspect out.pack")["guesses"][0], guess);
    assert!(
        cook(&folder, "inspect out.pack")
            .success()
            .contains("\"card.obj: m\": material.alpha = cutout")
    );
    for path in ["card.obj", "leaf.png"] {
        folder.write(
            "cookhouse.toml",
            format!("[[asset]]\npath = '{path}'\ncook.material.alpha = 'opaque'\n"),
        );
        assert_eq!(
            first_material(&folder, "card.obj").alpha,
            AlphaMode::Opaque,
            "{path}"
        );
        assert_eq!(guesses(&folder), [""; 0]);
    }
    let folder = card("map_Kd gloss.png");
    let forced = first_material(
        &folder,
        "card.obj --set material.alpha=cutout --set material.sides=one",
    );
    assert_eq!((forced.alpha, forced.double_sided), (CUTOUT, false));
    assert!(min_alpha(&folder) < 128);
}

#[test]
fn a_gltf_without_normals_exports_flat_unless_it_is_set_to_be_smooth() {
    let mut ball = shapes::sphere(3);
    ball.normals.clear();
    let folder = Folder::default();
    folder.write("ball.glb", glb(&ball, &[plain([1.0; 3], 0.0, 1.0)], &[]));
    let min_cosine = |settings: &str| {
        build_scene(&folder, &format!("ball.glb {settings}"));
        cook(&folder, "export out.pack -o out.glb").success();
        let mesh = import_alone(&folder, "out.glb").meshes.remove(0);
        let cosines = mesh.indices.as_chunks::<3>().0.iter().flat_map(|corners| {
            let [a, b, c] = corners.map(|vertex| Vec3::from(mesh.positions[vertex as usize]));
            let plane = (b - a).cross(c - a).normalize();
            corners.map(|vertex| plane.dot(mesh.normals[vertex as usize].into()))
        });
        cosines.fold(1.0, f32::min)
    };
    assert!(min_cosine("") > 0.9999);
    assert!(min_cosine("--set material.shading=smooth") < 0.99);
}

#[test]
fn sibling_udim_tiles_are_cooked_at_their_own_sizes() {
    let folder = card("map_Kd skin.1001.png");
    folder.write(
        "card.obj",
        format!("{CARD}vt 1 1\nvt 2 1\nvt 1 2\nf 3/4 2/5 1/6\n"),
    );
    folder.write("skin.1001.png", png(128, 128, clouds));
    assert_eq!(
        build_and_list(&folder, "card.obj", "textures", "name"),
        json!(["skin.1001.png"])
    );
    folder.write("skin.1012.png", png(256, 256, clouds));
    assert_eq!(
        build_and_list(&folder, "card.obj --depfile out.d", "textures", "width"),
        json!([128, 256])
    );
    assert!(guesses(&folder).contains(&"material.udim=true".into()));
    assert!(
        String::from_utf8(folder.read("out.d"))
            .unwrap()
            .contains("skin.1012.png")
    );
    assert_eq!(
        build_and_list(
            &folder,
            "card.obj --set material.udim=false",
            "textures",
            "width"
        ),
        json!([128])
    );
}

#[test]
fn bump_maps_of_heights_or_normals_both_cook_to_normal_maps() {
    let center_normal = |folder: &Folder, settings: &str| {
        build_scene(
            folder,
            &format!("card.obj --set texture.format=uncompressed {settings}"),
        );
        cook(folder, "export out.pack -o normals.png").success();
        let image = image::load_from_memory(&folder.read("normals.png"))
            .unwrap()
            .into_rgba8();
        let pixel = image.get_pixel(image.width() / 2, image.height() / 2);
        [pixel[0], pixel[1]]
    };
    let folder = card("bump wall.png");
    // White is 1/256 of the side above black. This rises by a quarter of that each texel, rightwards and downwards.
    let ramp = |x: u32, y: u32| (128 + 64 * (x as i32 + y as i32 - 256)).clamp(0, 255) as u8;
    folder.write(
        "wall.png",
        png(256, 256, |x, y| [ramp(x, y), ramp(x, y), ramp(x, y), 255]),
    );
    // Both slopes are a quarter, so the normal is (-1, 1, 4) / sqrt(18).
    assert_eq!(center_normal(&folder, ""), [97, 158]);
    assert_eq!(
        cook_json(&folder, "inspect out.pack")["guesses"][0]["value"],
        "heights"
    );
    assert_eq!(
        center_normal(&folder, "--set texture.bump=ignore"),
        [128, 128]
    );
    folder.write("wall.png", png(256, 256, |_, _| [140, 128, 254, 255]));
    assert_eq!(center_normal(&folder, ""), [140, 128]);
    assert_eq!(
        center_normal(&folder, "--set texture.bump=heights"),
        [128, 128]
    );
}

#[test]
fn bump_maps_are_classified_by_colour_before_file_name() {
    let grey = [90, 90, 90, 255];
    let leaning_normal = [204, 128, 230, 255];
    let brown = [150, 110, 70, 255];
    for (name, color, expected_guess) in [
        ("wall.png", grey, "heights"),
        ("wall_N_bump.png", grey, "heights"),
        ("wall.png", leaning_normal, "normals"),
        ("wall.png", brown, "heights"),
        ("wall_normal.png", brown, "normals"),
    ] {
        let folder = Folder::default();
        folder
            .write("card.obj", CARD)
            .write(
                "card.mtl",
                format!("# Blender MTL File\nnewmtl m\nmap_Bump {name}"),
            )
            .write(name, png(8, 8, |_, _| color));
        build_scene(&folder, "card.obj");
        let guesses = cook_json(&folder, "inspect out.pack")["guesses"].to_string();
        assert!(
            guesses.contains(&format!("\"{expected_guess}\"")),
            "{name}: {guesses}"
        );
    }
}

#[test]
fn a_colour_map_with_cutout_and_translucent_areas_is_blended() {
    let folder = card("map_Kd atlas.png");
    let atlas = green_image(|x, _| [0, 255, 100, 100][x as usize / 8]);
    folder.write("atlas.png", atlas);
    assert_eq!(first_material(&folder, "card.obj").alpha, AlphaMode::Blend);
    assert_eq!(min_alpha(&folder), 0);
}
