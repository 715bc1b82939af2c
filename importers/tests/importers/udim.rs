//! UDIM sets.

use std::collections::BTreeMap;

use cookhouse_formats::scene::Slot;
use cookhouse_importers::Model;
use glam::{Vec2, Vec3};
use serde_json::json;

use crate::fbx_file::{Fbx, doubles, layer};
use crate::gltf_file::{F32, Gltf, U8};
use crate::support::{OBJ, assert_posed_position, import};

/// An OBJ rectangle from the origin to `corner`, whose texture coordinates are its positions.
fn rectangle(corner: [f32; 2], map: &str, files: &[&str]) -> Model {
    let [x, y] = corner;
    let points =
        [[0.0, 0.0], [x, 0.0], [x, y], [0.0, y]].map(|[x, y]| format!("v {x} {y} 0\nvt {x} {y}\n"));
    let text = format!(
        "mtllib a.mtl\n{}usemtl skin\nf 1/1 2/2 3/3 4/4\n",
        points.concat()
    );
    let library = format!("newmtl skin\nmap_Kd {map}\nnorm plain.png\n");
    let mut neighbours = vec![("a.mtl", library.as_bytes())];
    neighbours.extend(files.iter().map(|&name| (name, &b"pixels"[..])));
    import(OBJ, text.as_bytes(), &neighbours).unwrap()
}

/// Returns each colour map's name, the area that it covers, and the position of its bottom left
/// corner in the mesh. The mesh's texture coordinates must equal its positions.
fn tiles(model: &Model) -> Vec<(&str, f32, [i32; 2])> {
    let mesh_use = model
        .nodes
        .iter()
        .find_map(|node| node.mesh.as_ref())
        .unwrap();
    let mesh = &model.meshes[mesh_use.mesh as usize];
    let mut triangles = mesh.indices.as_chunks::<3>().0.iter();
    let mut found = BTreeMap::new();
    for (&count, &material) in mesh.parts.iter().zip(&mesh_use.materials) {
        let texture = model.materials[material as usize].textures[&Slot::BaseColor];
        for corners in triangles.by_ref().take(count as usize) {
            let [a, b, c] = corners.map(|vertex| Vec3::from(mesh.positions[vertex as usize]));
            let texel = texture
                .transform
                .transform_point2(mesh.uvs[0][corners[0] as usize].into());
            let origin = (a.truncate() - Vec2::new(texel.x, 1.0 - texel.y))
                .round()
                .as_ivec2()
                .to_array();
            let name = model.images[texture.texture as usize].name.as_str();
            found.entry(name).or_insert((0.0, origin)).0 += (b - a).cross(c - a).z / 2.0;
        }
    }
    found
        .into_iter()
        .map(|(name, (area, origin))| (name, (area * 1000.0).round() / 1000.0, origin))
        .collect()
}

#[test]
fn faces_are_split_at_tile_borders_and_use_their_tile_image() {
    let model = rectangle([1.5, 2.0], "skin.<UDIM>.png", &[]);
    let expected = [
        ("skin.1001.png", 1.0, [0, 0]),
        ("skin.1002.png", 0.5, [1, 0]),
        ("skin.1011.png", 1.0, [0, 1]),
        ("skin.1012.png", 0.5, [1, 1]),
    ];
    assert_eq!(tiles(&model), expected);
    assert_eq!(
        (model.materials.len(), model.images.len()),
        (4, 5),
        "the set itself is gone, and `plain.png` shared"
    );
    assert!(model.guesses.is_empty());
}

#[test]
fn every_udim_token_style_expands_to_the_right_tile() {
    for (token, second) in [
        ("<udim>", "1002"),
        ("%(UDIM)d", "1002"),
        ("<UVTILE>", "u2_v1"),
        ("<uvtile>", "u1_v0"),
        ("u<U>_v<V>", "u2_v1"),
        ("u<u>_v<v>", "u1_v0"),
    ] {
        let model = rectangle([2.0, 1.0], &format!("maps/a_{token}.png"), &[]);
        assert_eq!(
            tiles(&model)[1],
            (format!("a_{second}.png").as_str(), 1.0, [1, 0])
        );
    }
}

#[test]
fn coordinates_that_overshoot_by_a_texel_stay_in_their_tile() {
    assert_eq!(
        tiles(&rectangle([1.001, 1.0], "a.<UDIM>.png", &[])),
        [("a.1001.png", 1.001, [0, 0])]
    );
}

/// The colour maps of unit squares at `origins`, whose texture coordinates are their positions.
fn maps_of_squares(origins: &[[i32; 2]], map: &str, files: &[&str]) -> String {
    let mut text = String::from("mtllib a.mtl\nusemtl skin\n");
    for &[left, bottom] in origins {
        for [x, y] in [[0, 0], [1, 0], [1, 1], [0, 1]] {
            text += &format!("v {0} {1} 0\nvt {0} {1}\n", left + x, bottom + y);
        }
        text += "f -4/-4 -3/-3 -2/-2 -1/-1\n";
    }
    let library = format!("newmtl skin\nmap_Kd {map}\n");
    let mut neighbours = vec![("a.mtl", library.as_bytes())];
    neighbours.extend(files.iter().map(|&name| (name, &b"pixels"[..])));
    let model = import(OBJ, text.as_bytes(), &neighbours).unwrap();
    let names = Vec::from_iter(tiles(&model).iter().map(|tile| tile.0));
    assert_eq!(model.guesses.len(), usize::from(names.len() > 1));
    names.join(" ")
}

#[test]
fn numbered_images_form_a_udim_set_when_faces_fit_their_tiles() {
    for [first, second] in [
        ["a.1001.png", "a.1002.png"],
        ["a_u1_v1.png", "a_u2_v1.png"],
        ["s_1001_c_1024.png", "s_1002_c_1024.png"],
        ["s_1024_ü_1001.png", "s_1024_ü_1002.png"],
    ] {
        assert_eq!(
            maps_of_squares(&[[0, 0], [1, 0]], first, &[second]),
            format!("{first} {second}")
        );
    }
}

#[test]
fn a_single_or_repeating_numbered_image_is_not_a_udim_set() {
    assert_eq!(
        maps_of_squares(&[[0, 0]], "Metal_1002.png", &["Metal_1001.png"]),
        "Metal_1002.png"
    );
    let two_by_two = [[0, 0], [1, 0], [0, 1], [1, 1]];
    let beyond_the_grid = [[-1, 0], [0, 0], [1, 0]];
    for origins in [&two_by_two[..], &beyond_the_grid] {
        assert_eq!(
            maps_of_squares(origins, "a.1001.png", &["a.1002.png"]),
            "a.1001.png"
        );
    }
    let plank = rectangle([2.0, 1.0], "wood_1001.png", &["wood_1002.png"]);
    assert_eq!(tiles(&plank), [("wood_1001.png", 2.0, [0, 0])]);
}

#[test]
fn a_missing_tile_of_a_guessed_set_uses_the_referenced_image() {
    assert_eq!(
        maps_of_squares(&[[0, 0], [1, 0], [2, 0]], "a.1001.png", &["a.1002.png"]),
        "a.1001.png a.1002.png"
    );
}

#[test]
fn udim_sets_are_imported_from_fbx() {
    let mut file = Fbx::default();
    let uvs = [1.0, 0.0, 2.0, 0.0, 2.0, 1.0, 1.0, 0.0, 2.0, 1.0, 1.0, 1.0];
    let mesh = file.square(&[layer(
        "LayerElementUV",
        "ByPolygonVertex",
        doubles("UV", &uvs),
    )]);
    let skin = file.phong("skin", &[]);
    file.texture(skin, "DiffuseColor", "maps\\skin.<UDIM>.png", &[]);
    file.node("body", 0, &[], &[mesh, skin]);
    assert_eq!(
        tiles(&file.import().unwrap()),
        [("skin.1002.png", 1.0, [0, 0])]
    );
}

#[test]
fn split_vertices_interpolate_skin_weights_and_morphs() {
    let mut file = Gltf::square();
    let uvs = file.accessor(
        &[[0.0f32, 1.0], [2.0, 1.0], [2.0, 0.0], [0.0, 0.0]],
        F32,
        "VEC2",
    );
    let joints = file.accessor(&[[0u8; 4], [1, 0, 0, 0], [1, 0, 0, 0], [0; 4]], U8, "VEC4");
    let weights = file.accessor(&[[1.0f32, 0.0, 0.0, 0.0]; 4], F32, "VEC4");
    let morph = file.accessor(
        &[[0.0f32, -1.0, 0.0], [0.0; 3], [0.0; 3], [0.0; 3]],
        F32,
        "VEC3",
    );
    let times = file.accessor(&[0.0f32], F32, "SCALAR");
    let lifted = file.accessor(&[[0.0f32, 0.0, 4.0]], F32, "VEC3");
    *file.primitive() = json!({
        "attributes": {"POSITION": 0, "TEXCOORD_0": uvs, "JOINTS_0": joints, "WEIGHTS_0": weights},
        "indices": 1, "material": 0, "targets": [{"POSITION": morph}],
    });
    file.json["nodes"] = json!([{"mesh": 0, "skin": 0, "weights": [1]}, {}, {}]);
    file.json["skins"] = json!([{"joints": [1, 2]}]);
    file.json["animations"] = json!([{
        "channels": [{"sampler": 0, "target": {"node": 2, "path": "translation"}}],
        "samplers": [{"input": times, "output": lifted}],
    }]);
    file.json["materials"] = json!([{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]);
    file.json["textures"] = json!([{"source": 0}]);
    file.json["images"] = json!([{"uri": "skin.%3CUDIM%3E.png"}]);
    let model = file.import().unwrap();
    assert_eq!(
        model
            .images
            .iter()
            .map(|image| &image.name)
            .collect::<Vec<_>>(),
        ["skin.1001.png", "skin.1002.png"]
    );
    assert_posed_position(&model, 0.0, [1.0, 0.0, 0.0], [1.0, -0.5, 2.0]);
}
