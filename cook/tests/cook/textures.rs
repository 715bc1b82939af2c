//! Guesses about images, and texture exports, read back by other libraries and by the cooker.

use cookhouse_cook::open_pack;
use cookhouse_fixtures::glb::{Glb, glb, matte};
use cookhouse_fixtures::images::{clouds, environment, png};
use cookhouse_fixtures::measure::psnr;
use cookhouse_fixtures::{Folder, shapes};
use serde_json::{Value, json};

use crate::support::{art, cook, cook_json};

/// Cooks, and returns the largest mip of the pack's last texture.
fn cooked_picture(folder: &Folder, arguments: &str) -> image::RgbaImage {
    cook(folder, &format!("build {arguments} -o out.pack")).success();
    let name = open_pack(&folder.path("out.pack"))
        .unwrap()
        .manifest()
        .textures
        .last()
        .unwrap()
        .name
        .clone();
    cook(
        folder,
        &format!("export out.pack -o out.png --texture {name}"),
    )
    .success();
    image::load_from_memory(&folder.read("out.png"))
        .unwrap()
        .into_rgba8()
}

/// The subject, the setting and the value of the only guess in `out.pack`.
fn only_guess(folder: &Folder) -> Value {
    let summary = cook_json(folder, "inspect out.pack");
    let [guess] = summary["guesses"].as_array().unwrap().as_slice() else {
        panic!("{}", summary["guesses"])
    };
    json!([guess["subject"], guess["setting"], guess["value"]])
}

#[test]
fn directx_normal_maps_are_inverted_unless_tangents_compensate() {
    let folder = Folder::default();
    // Green is low in the upper half of both. The dome's slopes identify it as DirectX, and the
    // ridge's slopes are ambiguous.
    let dome = |x: u32, y: u32| {
        let offset = glam::Vec2::new(x as f32, y as f32) / 18.0 - 2.0;
        let slope = offset * (-offset.length_squared()).exp() * 200.0 + 128.0;
        [slope.x as u8, slope.y as u8, 255, 255]
    };
    let ridge = png(72, 72, |_, y| {
        [128, if y < 36 { 60 } else { 195 }, 255, 255]
    });
    folder
        .write("dome.png", png(72, 72, dome))
        .write("ridge_NormalDX.png", &ridge)
        .write("ridge.png", &ridge);
    let is_inverted = |arguments: &str| {
        let picture = cooked_picture(&folder, &format!("{arguments} --set texture.array_size=64"));
        picture[(picture.width() / 2, picture.height() / 3)][1] > 128
    };
    let mut material = matte([1.0; 3]);
    material["normalTexture"] = json!({ "index": 0 });
    let materials = [material];
    let with_tangents = |sign: f32| {
        let mut square = shapes::square();
        square.tangents = vec![[1.0, 0.0, 0.0, sign]; square.positions.len()];
        square
    };
    folder.write("ground.png", png(8, 8, clouds));
    for (name, is_directx) in [
        ("dome.png", true),
        ("ridge_NormalDX.png", true),
        ("ridge.png", false),
    ] {
        folder.write("plain.glb", glb(&shapes::square(), &materials, &[name]));
        folder.write(
            "tangents.glb",
            glb(&with_tangents(1.0), &materials, &[name]),
        );
        folder.write(
            "reversed.glb",
            glb(&with_tangents(-1.0), &materials, &[name]),
        );
        let terrain = format!(
            "size = [8, 8], generator = {{}}, layer = [{{ map = 'ground.png', normal = '{name}' }}]"
        );
        folder.write("a.scene.toml", format!("terrain = {{ {terrain} }}"));
        let other = if is_directx { "opengl" } else { "directx" };
        let rule =
            format!("[[asset]]\npath = '{name}'\ncook.texture.normal_convention = '{other}'");
        for input in [
            "plain.glb",
            "tangents.glb",
            "a.scene.toml",
            &format!("{name} --set texture.role=normal"),
        ] {
            folder.write("cookhouse.toml", &rule);
            assert_eq!(
                is_inverted(input),
                !is_directx,
                "{name} in {input} as {other}"
            );
            folder.write("cookhouse.toml", "");
            assert_eq!(is_inverted(input), is_directx, "{name} in {input}");
        }
        if is_directx {
            assert_eq!(
                only_guess(&folder),
                json!([name, "texture.normal_convention", "directx"])
            );
        }
        assert!(!is_inverted("reversed.glb"), "{name}");
    }
}

#[test]
fn nearest_filtered_images_are_stored_losslessly() {
    let folder = Folder::default();
    let mut material = matte([1.0; 3]);
    material["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": 0 });
    let mut model = Glb::of(&shapes::square(), &[material], &["art.png"]);
    // 9728 is glTF's code for nearest filtering.
    model.document["samplers"] = json!([{ "magFilter": 9728 }]);
    model.document["textures"][0]["sampler"] = json!(0);
    let drawn = image::RgbaImage::from_fn(131, 67, |x, y| {
        [(x * y) as u8, (x * 37) as u8, (y * 91) as u8, 255].into()
    });
    folder
        .write("art.png", png(131, 67, |x, y| drawn[(x, y)].0))
        .write("a.glb", model.bytes());
    assert!(cooked_picture(&folder, "a.glb") == drawn);
    assert_eq!(
        only_guess(&folder),
        json!(["art.png", "texture.texels", "exact"])
    );
}

#[test]
fn an_exported_environment_cooks_to_the_same_sky() {
    let folder = Folder::default();
    folder.write(
        "sky.hdr",
        environment(256, |direction| direction * 0.4 + 0.5),
    );
    let sky = |map: &str| {
        folder.write("a.scene.toml", format!("environment.map = '{map}'"));
        cooked_picture(&folder, "a.scene.toml")
    };
    let first = sky("sky.hdr");
    for copy in ["sky.dds", "sky.ktx2"] {
        cook(&folder, &format!("export out.pack -o {copy}")).success();
    }
    for copy in ["sky.dds", "sky.ktx2"] {
        assert!(
            sky(copy)
                .iter()
                .zip(first.iter())
                .all(|(a, b)| a.abs_diff(*b) <= 2),
            "{copy}"
        );
    }
}

#[test]
fn dds_and_ktx2_exports_contain_the_exact_mips_and_reimport() {
    let folder = Folder::default();
    folder.write("a.png", png(40, 24, clouds));
    for (role, format) in [
        ("color", "auto"),
        ("color", "bc3"),
        ("normal", "auto"),
        ("mask", "auto"),
        ("hdr", "auto"),
    ]
    .into_iter()
    .chain(["color", "normal", "mask", "hdr"].map(|role| (role, "uncompressed")))
    {
        let role = format!("--set texture.role={role}");
        cook(
            &folder,
            &format!("build a.png -o a.pack {role} --set texture.format={format} --set texture.texels=compressed"),
        )
        .success();
        let [dds, ktx2, png] = ["out.dds", "out.ktx2", "out.png"].map(|file| {
            cook(&folder, &format!("export a.pack -o {file}")).success();
            folder.read(file)
        });
        let (texture, bytes) = open_pack(&folder.path("a.pack"))
            .unwrap()
            .texture(0)
            .unwrap();
        let mips: Vec<_> = (0..6)
            .map(|level| texture.read_mip(&bytes, level).unwrap())
            .collect();
        let dds = ddsfile::Dds::read(dds.as_slice()).unwrap();
        assert!((dds.get_width(), dds.get_num_mipmap_levels(), dds.data) == (40, 6, mips.concat()));
        assert!(
            ktx2::Reader::new(&ktx2)
                .unwrap()
                .levels()
                .map(|level| level.data)
                .eq(&mips)
        );

        let picture = image::load_from_memory(&png).unwrap().into_rgba8();
        assert!(
            psnr(
                picture
                    .enumerate_pixels()
                    .map(|(x, y, pixel)| (pixel[0], clouds(x, y)[0]))
            ) > 36.0
        );
        for file in ["out.dds", "out.ktx2"] {
            cook(
                &folder,
                &format!("build {file} -o b.pack {role} --set texture.format=uncompressed"),
            )
            .success();
            cook(&folder, "export b.pack -o again.png").success();
            assert!(folder.read("again.png") == png, "{file} {role} {format}");
        }
    }
}

#[test]
fn one_of_several_textures_is_chosen_by_name() {
    let folder = art();
    cook(&folder, "build art -o a.pack").success();
    cook(&folder, "export a.pack -o out.png").assert_exit(1, &["--texture", "bumps"]);
    cook(&folder, "export a.pack -o out.png --texture bump.png")
        .assert_exit(1, &["the nearest is `bumps.png`"]);
    cook(
        &folder,
        "export a.pack -o out.png --texture bumps.png --error 1",
    )
    .assert_exit(2, &["for a mesh"]);
    cook(&folder, "export a.pack -o out.dds --texture bumps.png").success();
    let format = ddsfile::Dds::read(folder.read("out.dds").as_slice())
        .unwrap()
        .get_dxgi_format();
    assert_eq!(format, Some(ddsfile::DxgiFormat::BC5_UNorm));
}

#[test]
fn one_job_decodes_an_image_for_all_of_its_uses() {
    let folder = Folder::default();
    let corners = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1";
    let uses = [("a", "map_Ke"), ("b", "map_Pr"), ("c", "norm")];
    for (model, map) in uses {
        folder.write(
            &format!("art/{model}.obj"),
            format!("mtllib {model}.mtl\n{corners}\nusemtl m\nf 1/1 2/2 3/3\n"),
        );
        folder.write(
            &format!("art/{model}.mtl"),
            format!("newmtl m\nKe 1 1 1\n{map} shared.png\n"),
        );
    }
    folder.write("art/shared.png", png(64, 64, clouds));
    cook(&folder, "build art -o a.pack --trace t.json --jobs 2").success();

    let textures = &cook_json(&folder, "inspect a.pack")["textures"];
    assert_eq!(textures.as_array().unwrap().len(), uses.len());
    let trace: Value = serde_json::from_slice(&folder.read("t.json")).unwrap();
    let bakes_the_image = |event: &&Value| {
        event["cat"] == "bake" && event["name"].as_str().unwrap().contains("shared.png")
    };
    let events = trace["traceEvents"].as_array().unwrap();
    assert_eq!(events.iter().filter(bakes_the_image).count(), 1);
}
