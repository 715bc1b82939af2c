//! Exports of one asset by its name, read back by the importers.

use cookhouse_fixtures::glb::{Glb, glb, matte, with_extensions};
use cookhouse_fixtures::measure;
use cookhouse_fixtures::{Folder, images, shapes};
use cookhouse_formats::pack::{AssetId, AssetKind, AssetRecord, PackContents, RawFile};
use cookhouse_formats::scene::{Material, Node, Slot, world_transforms};
use cookhouse_importers::{ImageSource, Model};
use glam::{DAffine3, DMat4, DVec3, Vec3};
use image::RgbaImage;
use serde_json::{Value, json};

use crate::posing::flag;
use crate::support::{cook, export, import_alone, write_textured_triangle};

/// Exports an asset of `a.pack`, whose name may be followed by options, and imports the result.
#[track_caller]
fn export_asset(folder: &Folder, asset: &str) -> Model {
    cook(folder, &format!("export a.pack -o out.glb --asset {asset}")).success();
    import_alone(folder, "out.glb")
}

/// Cooks `a.glb` alone into `a.pack`. Returns the model as it is imported, and as it is exported.
#[track_caller]
fn round_trip(folder: &Folder, source: Vec<u8>) -> [Model; 2] {
    folder.write("a.glb", source);
    cook(folder, "build a.glb -o a.pack").success();
    [import_alone(folder, "a.glb"), export_asset(folder, "a.glb")]
}

/// The JSON chunk of `out.glb`.
fn document(folder: &Folder) -> Value {
    let file = folder.read("out.glb");
    // A GLB's header takes 12 bytes. The chunk's length and type follow, and then its data.
    let length = u32::from_le_bytes(file[12..16].try_into().unwrap());
    serde_json::from_slice(&file[20..][..length as usize]).unwrap()
}

fn node<'a>(model: &'a Model, name: &str) -> &'a Node {
    model.nodes.iter().find(|node| node.name == name).unwrap()
}

fn to_world(model: &Model, name: &str) -> DAffine3 {
    let index = model.nodes.iter().position(|node| node.name == name);
    world_transforms(&model.nodes)[index.unwrap()]
}

fn image_in(model: &Model, slot: Slot) -> RgbaImage {
    let index = model.materials[0].textures[&slot].texture;
    let ImageSource::Embedded(png) = &model.images[index as usize].source else {
        panic!("the image is not embedded");
    };
    image::load_from_memory(png).unwrap().into_rgba8()
}

#[track_caller]
fn assert_texel(image: &RgbaImage, x: u32, expected: [u8; 4]) {
    let texel = image.get_pixel(x, 0).0;
    let is_near = (0..4).all(|channel| texel[channel].abs_diff(expected[channel]) <= 2);
    assert!(is_near, "{texel:?} is not {expected:?}");
}

fn write_plain_image(folder: &Folder, name: &str, side: u32, color: [u8; 4]) {
    folder.write(name, images::png(side, side, |_, _| color));
}

#[test]
fn nodes_keep_their_names_transforms_cameras_and_lights_even_when_sheared() {
    let mut file = Glb::of(&shapes::cube(), &[matte([0.5; 3])], &[]);
    let sheared_mirror = [-2, 0, 1, 0, 1, 1, 0, 0, 0, 3, 1, 0, 4, 5, 6, 1];
    let sheared_flat = [1, 1, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1];
    file.document["nodes"] = json!([
        { "name": "Base", "translation": [1, 2, 3], "rotation": [0, 0.6, 0, 0.8], "scale": [1, 2, 1], "children": [1, 2] },
        { "name": "Lid", "mesh": 0, "matrix": sheared_mirror, "children": [3] },
        { "name": "Eye", "camera": 0, "matrix": sheared_flat },
        { "name": "Lamp", "translation": [0, 1, 0], "extensions": { "KHR_lights_punctual": { "light": 0 } } },
    ]);
    file.document["cameras"] =
        json!([{ "type": "perspective", "perspective": { "yfov": 0.5, "znear": 0.25 } }]);
    let spot = json!({ "innerConeAngle": 0.25, "outerConeAngle": 0.5 });
    let light =
        json!({ "type": "spot", "spot": spot, "color": [1, 0.5, 0], "intensity": 7, "range": 9 });
    file.document["extensions"] = json!({ "KHR_lights_punctual": { "lights": [light] } });
    let folder = Folder::default();
    let [source, exported] = round_trip(&folder, file.bytes());

    for name in ["Base", "Lid", "Eye", "Lamp"] {
        let [expected, actual] =
            [&source, &exported].map(|model| DMat4::from(to_world(model, name)));
        assert!(actual.abs_diff_eq(expected, 1e-9), "{name}: {actual}");
        assert_eq!(node(&exported, name).camera, node(&source, name).camera);
        assert_eq!(node(&exported, name).light, node(&source, name).light);
    }
    let lamp_parent = node(&exported, "Lamp").parent.unwrap();
    assert_eq!(exported.nodes[lamp_parent as usize].name, "Lid");
    assert!(node(&exported, "Lid").mesh.is_some());
    assert!(!document(&folder)["nodes"].to_string().contains("matrix"));
}

#[test]
fn every_factor_texel_and_vertex_attribute_survives_a_round_trip() {
    let folder = Folder::default();
    write_plain_image(&folder, "color.png", 4, [200, 100, 50, 180]);
    write_plain_image(&folder, "finish.png", 4, [10, 90, 170, 250]);
    write_plain_image(&folder, "bumps.png", 4, [128, 204, 230, 255]);
    let transform = json!({ "offset": [0.5, 0.25], "rotation": 0.5, "scale": [2, 3] });
    let material = json!({
        "name": "Paint", "doubleSided": true, "alphaMode": "MASK", "alphaCutoff": 0.25,
        "emissiveFactor": [1, 0.5, 0], "emissiveTexture": { "index": 0 },
        "normalTexture": { "index": 2, "scale": 0.5 },
        "occlusionTexture": { "index": 1, "strength": 0.75, "texCoord": 1 },
        "pbrMetallicRoughness": {
            "baseColorFactor": [0.25, 0.5, 0.75, 1], "metallicFactor": 0.5, "roughnessFactor": 0.75,
            "baseColorTexture": { "index": 0, "extensions": { "KHR_texture_transform": transform } },
            "metallicRoughnessTexture": { "index": 1 },
        },
    });
    let layers = json!({
        "emissive_strength": { "emissiveStrength": 40 },
        "ior": { "ior": 1.25 },
        "specular": { "specularFactor": 0.5, "specularColorFactor": [1, 0.5, 1], "specularTexture": { "index": 1 } },
        "transmission": { "transmissionFactor": 0.25 },
        "volume": { "thicknessFactor": 2, "attenuationDistance": 3, "attenuationColor": [0.5, 1, 1] },
        "clearcoat": { "clearcoatFactor": 0.5, "clearcoatRoughnessFactor": 0.25, "clearcoatRoughnessTexture": { "index": 1 } },
        "sheen": { "sheenColorFactor": [0, 1, 0], "sheenRoughnessFactor": 0.5 },
        "anisotropy": { "anisotropyStrength": 0.5, "anisotropyRotation": 1 },
        "iridescence": { "iridescenceFactor": 1, "iridescenceIor": 2, "iridescenceThicknessMinimum": 50, "iridescenceThicknessMaximum": 60 },
        "diffuse_transmission": { "diffuseTransmissionFactor": 0.5, "diffuseTransmissionColorFactor": [1, 0, 0] },
    });
    let mut square = shapes::square();
    square.uvs[1] = vec![[0.25, 0.75]; 4];
    square.colors = vec![[1.0, 0.0, 1.0, 1.0]; 4];
    let names = ["color.png", "finish.png", "bumps.png"];
    let mut file = Glb::of(&square, &[with_extensions(material, layers)], &names);
    // These are glTF's codes for NEAREST, CLAMP_TO_EDGE and MIRRORED_REPEAT.
    file.document["samplers"] = json!([{ "magFilter": 9728, "wrapS": 33071, "wrapT": 33648 }]);
    file.document["textures"][0]["sampler"] = 0.into();
    let [source, exported] = round_trip(&folder, file.bytes());

    let [expected, actual] = [&source, &exported].map(|model| &model.materials[0]);
    // This is the emissive factor times the strength of 40.
    assert_eq!(expected.emissive, [40.0, 20.0, 0.0]);
    assert_eq!(factors(actual), factors(expected));
    assert!(actual.textures.keys().eq(expected.textures.keys()));
    for (actual, expected) in actual.textures.values().zip(expected.textures.values()) {
        assert_eq!(
            (actual.sampler, actual.uv_set),
            (expected.sampler, expected.uv_set)
        );
        assert!(actual.transform.abs_diff_eq(expected.transform, 1e-5));
    }
    // The slots that use `finish.png` keep only the channels of it that they read.
    for (slot, texel) in [
        (Slot::BaseColor, [200, 100, 50, 180]),
        (Slot::Roughness, [255, 90, 170, 255]),
        (Slot::Normal, [128, 204, 230, 255]),
        (Slot::Occlusion, [10, 10, 10, 255]),
        (Slot::Specular, [255, 255, 255, 250]),
        (Slot::ClearcoatRoughness, [90, 90, 90, 255]),
    ] {
        assert_texel(&image_in(&exported, slot), 0, texel);
    }
    let mesh = &exported.meshes[0];
    assert_eq!(
        (&mesh.uvs[1], &mesh.colors),
        (&square.uvs[1], &square.colors)
    );
    assert_eq!(mesh.tangents.len(), 4);
}

fn factors(material: &Material) -> Material {
    let mut material = material.clone();
    material.textures.clear();
    material
}

#[test]
fn an_opacity_map_of_another_size_is_merged_into_alpha() {
    let folder = Folder::default();
    write_textured_triangle(&folder, "leaf.obj", "green.png\nmap_d shape.png");
    write_plain_image(&folder, "green.png", 4, [20, 200, 40, 255]);
    let shape = |x, _| if x < 4 { [0, 0, 0, 255] } else { [255; 4] };
    folder.write("shape.png", images::png(8, 8, shape));
    cook(&folder, "build leaf.obj -o a.pack").success();
    let image = image_in(&export_asset(&folder, "leaf.obj"), Slot::BaseColor);
    assert_eq!(image.dimensions(), (8, 8));
    assert_texel(&image, 3, [20, 200, 40, 0]);
    assert_texel(&image, 4, [20, 200, 40, 255]);
}

#[test]
fn a_minimum_roughness_goes_into_the_texels() {
    let folder = Folder::default();
    write_plain_image(&folder, "gloss.png", 4, [255, 255, 255, 204]);
    let glossy = json!({ "glossinessFactor": 0.5, "specularGlossinessTexture": { "index": 0 } });
    let material = with_extensions(json!({}), json!({ "pbrSpecularGlossiness": glossy }));
    let [_, exported] = round_trip(&folder, glb(&shapes::square(), &[material], &["gloss.png"]));
    // The texture's glossiness is 204 / 255 = 0.8, so the roughness is 1 - 0.5 * 0.8, or 153 / 255.
    assert_eq!(exported.materials[0].roughness, 1.0);
    assert_texel(
        &image_in(&exported, Slot::Roughness),
        0,
        [255, 153, 255, 255],
    );
}

#[test]
fn a_hundred_placements_store_one_mesh_and_one_image() {
    let folder = Folder::default();
    write_textured_triangle(&folder, "tile.obj", "wall.png");
    write_plain_image(&folder, "wall.png", 4, [255; 4]);
    let mut scene = String::from("[environment]\ncolor = [1, 1, 1]\n");
    for x in 0..100 {
        scene +=
            &format!("[[model]]\nsource = 'tile.obj'\nname = 't{x}'\nposition = [{x}, 0, 0]\n");
    }
    folder.write("a.scene.toml", scene + "tint = [1, 0, 0]\n");
    cook(&folder, "build a.scene.toml -o a.pack").success();
    cook(&folder, "export a.pack --asset a.scene.toml -o out.glb")
        .assert_exit(0, &["what glTF cannot hold: the environment"]);

    let exported = import_alone(&folder, "out.glb");
    assert_eq!(
        exported.nodes.iter().flat_map(|node| &node.mesh).count(),
        100
    );
    assert_eq!(to_world(&exported, "t42").translation, DVec3::X * 42.0);
    let colors: Vec<_> = exported
        .materials
        .iter()
        .map(|material| material.base_color)
        .collect();
    assert_eq!(colors, [[1.0; 4], [1.0, 0.0, 0.0, 1.0]]);
    // The tinted placement has a mesh of its own in name only.
    let document = document(&folder);
    let [plain, tinted] = document["meshes"].as_array().unwrap().as_slice() else {
        panic!("there are not two meshes");
    };
    assert_eq!(
        plain["primitives"][0]["attributes"],
        tinted["primitives"][0]["attributes"]
    );
    assert_eq!(document["images"].as_array().unwrap().len(), 1);
}

#[test]
fn a_model_or_its_mesh_is_exported_alone_at_a_chosen_detail() {
    let mut rock = shapes::boulder(12);
    rock.name = "Rock".into();
    let folder = Folder::default();
    folder.write("rock.glb", glb(&rock, &[matte([0.5; 3])], &[]));
    folder.write("box.glb", glb(&shapes::cube(), &[matte([0.5; 3])], &[]));
    cook(&folder, "build rock.glb box.glb -o a.pack").success();
    let full = measure::triangles(&rock).len();
    assert_eq!(export(&folder, "out.glb", "--asset box.glb").len(), 12);
    for file in ["out.glb", "out.obj"] {
        assert_eq!(export(&folder, file, "--asset rock.glb#Rock").len(), full);
        let coarse = export(&folder, file, "--asset rock.glb --triangles 1000");
        assert!((300..=1000).contains(&coarse.len()), "{}", coarse.len());
        assert_eq!(measure::open_edges(&coarse), 0);
    }
    assert!(export(&folder, "out.glb", "--asset rock.glb --error 0.2").len() < full);
}

#[test]
fn skins_morphs_and_clips_pose_the_export_as_they_pose_the_source() {
    let folder = Folder::default();
    let [_, exported] = round_trip(&folder, flag());
    assert_eq!(exported.skins.len(), 1);
    cook(&folder, "build out.glb -o again.pack").success();
    // The square's lower corners stay with the root joint, and its upper ones turn.
    for (pose, degrees, swell) in [
        ("turn --time 0.5", 45.0_f32, 0.0),
        ("swell --time 0.25", 0.0, 0.5),
    ] {
        let arguments = format!("export again.pack --asset out.glb -o posed.obj --clip {pose}");
        cook(&folder, &arguments).success();
        let corners = &import_alone(&folder, "posed.obj").meshes[0].positions;
        for rest in shapes::square().positions.into_iter().map(Vec3::from) {
            let angle = if rest.y > 0.0 {
                degrees.to_radians()
            } else {
                0.0
            };
            let wanted = rest.rotate_z(angle) + Vec3::Z * swell;
            let is_there = |&corner: &[f32; 3]| wanted.abs_diff_eq(corner.into(), 1e-3);
            assert!(
                corners.iter().any(is_there),
                "{pose}: nothing is at {wanted}"
            );
        }
    }
}

#[test]
fn a_raw_file_is_written_byte_for_byte_under_any_name() {
    // These bytes look like the blank checksum that other outputs have filled in.
    let bytes = b"\0\xff sum=000000000000\r\n";
    let mut contents = PackContents::default();
    let record = AssetRecord {
        kind: AssetKind::Raw,
        label: "table.dat".into(),
        uses: Vec::new(),
        artefact: contents.embed(RawFile::write(bytes)),
    };
    contents.assets.insert("data/table.dat".into(), record);
    // The default scene cannot be linked, so the export must not try to.
    contents.inputs.push(AssetId::of("missing.glb"));
    let mut pack = Vec::new();
    contents
        .write(None, &mut |_| unreachable!(), &mut pack)
        .unwrap();
    let folder = Folder::default();
    folder.write("a.pack", pack);
    for file in ["copy", "copy.bin", "copy.bin"] {
        cook(
            &folder,
            &format!("export a.pack --asset data/table.dat -o {file}"),
        )
        .success();
        assert_eq!(folder.read(file), bytes);
    }
}

#[test]
fn a_script_export_replaces_an_earlier_one_but_never_a_source() {
    let folder = Folder::default();
    folder
        .write("one.rhai", "// one\n")
        .write("two.rhai", "// two\n");
    folder.write(
        "a.scene.toml",
        "script = [{ source = 'one.rhai' }, { source = 'two.rhai' }]",
    );
    cook(&folder, "build a.scene.toml -o a.pack").success();
    let export_to = |script: &str, file: &str| {
        cook(
            &folder,
            &format!("export a.pack --asset {script} -o {file}"),
        )
    };
    for script in ["one.rhai", "one.rhai", "two.rhai"] {
        export_to(script, "out.txt").success();
        assert_eq!(folder.read("out.txt"), folder.read(script));
    }
    export_to("one.rhai", "one.rhai").assert_exit(1, &["would replace"]);
    export_to("one.rhai", "two.rhai").assert_exit(1, &["would replace"]);
    std::fs::remove_file(folder.path("out.txt")).unwrap();
    std::fs::rename(folder.path("two.rhai"), folder.path("renamed.rhai")).unwrap();
    export_to("one.rhai", "renamed.rhai").assert_exit(1, &["would replace"]);
}

#[test]
fn names_are_found_in_mounted_packs_or_refused_with_the_nearest() {
    let folder = Folder::default();
    write_textured_triangle(&folder, "art/crate.obj", "wall.png");
    write_plain_image(&folder, "art/wall.png", 4, [1, 2, 3, 255]);
    folder.write("cookhouse.toml", "");
    cook(&folder, "build art/crate.obj -o a.pack").success();
    write_plain_image(&folder, "art/wall.png", 4, [90, 80, 70, 255]);
    cook(&folder, "build art/crate.obj -o mod.pack").success();
    for (options, color) in [
        ("--asset art/wall.png", [1, 2, 3, 255]),
        ("--asset art/wall.png --mount mod.pack", [90, 80, 70, 255]),
        ("--texture art/wall.png", [1, 2, 3, 255]),
        ("--texture wall.png --mount mod.pack", [90, 80, 70, 255]),
    ] {
        cook(&folder, &format!("export a.pack -o out.png {options}")).success();
        let image = image::load_from_memory(&folder.read("out.png")).unwrap();
        assert_texel(&image.into_rgba8(), 0, color);
    }
    for (options, status, words) in [
        (
            "--asset art/crat.obj -o x.glb",
            1,
            "the nearest is `art/crate.obj`",
        ),
        (
            "--asset art/crate.obj#material/m -o x.glb",
            1,
            "is a material asset",
        ),
        (
            "--asset art/crate.obj -o x.png",
            1,
            "must end in .glb or .obj",
        ),
        (
            "--asset art/wall.png -o x.png --error 1",
            1,
            "are for a mesh",
        ),
        ("--asset art/crate.obj -o art/crate.obj", 1, "would replace"),
        ("-o x.txt", 2, "must end in .glb or"),
    ] {
        cook(&folder, &format!("export a.pack {options}")).assert_exit(status, &[words]);
    }
}
