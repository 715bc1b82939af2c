//! Terrain through the command line: maps in and out, its steps, and the generators.

use cookhouse_cook::open_pack;
use cookhouse_fixtures::Folder;
use cookhouse_fixtures::images::{encoded, png};
use glam::DVec2;

use crate::support::{build_and_list, build_scene, cold_pack, cook, cook_json};

/// The samples of a 16-bit heightmap of 131 by 70.
fn encoded_heights() -> Vec<u16> {
    (0..131 * 70u32)
        .map(|index| (index * index / 7 % 60_000) as u16)
        .collect()
}

/// Exports a field of `out.pack`, and returns its values.
fn export_field(folder: &Folder, field: &str) -> Vec<f32> {
    cook(
        folder,
        &format!("export out.pack --field {field} -o field.r32"),
    )
    .success();
    bytemuck::pod_collect_to_vec(&folder.read("field.r32"))
}

#[test]
fn heightmaps_round_trip_through_every_export_format() {
    let folder = Folder::default();
    let image =
        image::ImageBuffer::<image::Luma<u16>, _>::from_raw(131, 70, encoded_heights()).unwrap();
    folder.write("map.png", encoded(image, image::ImageFormat::Png));
    folder.write(
        "a.scene.toml",
        "terrain = { heightmap = 'map.png', cell_size = 30, height_range = [-100, 555.35] }",
    );
    build_scene(&folder, "a.scene.toml");
    // The range spans 655.35 m, so each unit of a 16-bit sample is 1 cm above -100 m.
    let first = export_field(&folder, "height");
    assert!(
        first
            .iter()
            .zip(encoded_heights())
            .all(|(height, sample)| (height - (f32::from(sample) / 100.0 - 100.0)).abs() < 1e-4)
    );
    // Columns run along X and rows along Z, around the origin.
    let surface = open_pack(&folder.path("out.pack"))
        .unwrap()
        .surface()
        .unwrap()
        .unwrap();
    assert_eq!(
        surface
            .sample(DVec2::new(60.0, -1005.0))
            .unwrap()
            .unwrap()
            .height,
        first[131 + 67]
    );
    assert_eq!(surface.sample(DVec2::new(1951.0, 0.0)).unwrap(), None);
    for (kind, keys) in [
        ("exr", ""),
        ("r32", "raw_size = [131, 70]"),
        ("png", "RANGE"),
        ("r16", "raw_size = [131, 70]\nRANGE"),
    ] {
        let printed = cook(
            &folder,
            &format!("export out.pack --field height -o copy.{kind}"),
        )
        .success();
        let range = format!(
            "height_range = [{}]",
            printed
                .split("from ")
                .nth(1)
                .unwrap()
                .trim()
                .replace(" to", ",")
        );
        folder.write(
            "a.scene.toml",
            format!(
                "[terrain]\nheightmap = 'copy.{kind}'\n{}",
                keys.replace("RANGE", &range)
            ),
        );
        build_scene(&folder, "a.scene.toml");
        assert!(
            export_field(&folder, "height")
                .iter()
                .zip(&first)
                .all(|(a, b)| (a - b).abs() < 0.01),
            "{kind}"
        );
    }
}

const ISLAND: &str = "[terrain]
generator = { amplitude = 30, wavelength = 60 }
size = [96, 96]
erosion.iterations = 20
layer = [{ name = 'grass', color = [0, 1, 0] }, { where.flow = [0.9, 1] }]
scatter = [{ sources = ['rock.glb'], spacing = 5, scale = [1, 2] }]";

#[test]
fn a_terrain_edit_recooks_only_the_affected_steps() {
    let folder = Folder::default();
    cook(&folder, "generate rock -o rock.glb").success();
    folder.write("a.scene.toml", ISLAND);
    build_scene(&folder, "a.scene.toml");
    let [height, deposit, wear] =
        ["height", "deposit", "wear"].map(|field| export_field(&folder, field));
    assert_eq!(
        build_and_list(&folder, "a.scene.toml", "terrain", "name"),
        serde_json::json!(["fields", "tiles", "heightfields", "scatter 1"])
    );
    for (old, new, steps) in [
        ("[0, 1, 0]", "[1, 1, 0]", 0),
        ("[1, 2]", "[1, 3]", 0),
        ("spacing = 5", "spacing = 4", 1),
        ("0.9", "0.8", 3),
        ("= 20", "= 0", 4),
    ] {
        folder.write("a.scene.toml", ISLAND.replace(old, new));
        assert_eq!(
            cook_json(&folder, "build a.scene.toml -o out.pack --dry-run")["pending"]
                .as_array()
                .map_or(0, Vec::len),
            steps,
            "{new}"
        );
        assert_eq!(
            cook_json(&folder, "build a.scene.toml -o out.pack")["cooked"],
            steps,
            "{new}"
        );
        assert!(
            folder.read("out.pack") == cold_pack(&folder, "a.scene.toml --jobs 3"),
            "{new}"
        );
    }
    // The last edit turned erosion off. That height, minus wear and plus deposit, is the eroded
    // height.
    let balance = export_field(&folder, "height")
        .into_iter()
        .enumerate()
        .map(|(index, source)| source - wear[index] + deposit[index] - height[index]);
    assert!(balance.map(f32::abs).fold(0.0, f32::max) < 1e-3);
    assert!(wear.iter().any(|&depth| depth > 0.01));
}

#[test]
fn the_sea_bed_is_recooked_when_sea_level_or_terrain_changes() {
    for kind in ["size = [96, 96]", "runtime = true"] {
        let folder = Folder::default();
        let mut pack = Vec::new();
        let text = format!(
            "ocean = {{ level = 12, bed_size = 64 }}\n[terrain]\n{kind}\ngenerator.amplitude = 30"
        );
        folder.write("a.scene.toml", &text);
        build_scene(&folder, "a.scene.toml");
        for (old, new, level) in [("= 12", "= 14", 14.0), ("= 30", "= 20", 12.0)] {
            folder.write("a.scene.toml", text.replace(old, new));
            let cooked = cook_json(&folder, "build a.scene.toml -o out.pack")["cooked"].clone();
            assert!(
                cooked == 1 || level == 12.0,
                "a new level cooks the bed alone"
            );
            let previous_pack = pack;
            pack = folder.read("out.pack");
            assert!(pack != previous_pack);
            assert!(pack == cold_pack(&folder, "a.scene.toml --jobs 3"));
            let opened = open_pack(&folder.path("out.pack")).unwrap();
            let point = DVec2::new(7.0, -20.0);
            let ground = opened
                .surface()
                .unwrap()
                .unwrap()
                .height(point)
                .unwrap()
                .unwrap();
            assert!(
                (opened.bed().unwrap().unwrap().at(point).depth - (level - ground)).abs() < 0.01,
                "{kind}"
            );
        }
    }
}

#[test]
fn invalid_heightmaps_and_terrains_are_refused_with_the_cause() {
    let folder = Folder::default();
    folder.write("odd.r16", [0; 20]).write(
        "gap.r32",
        bytemuck::cast_slice(&[f32::NAN, -9999.0, f32::MIN, f32::NAN]),
    );
    folder
        .write("line.png", png(9, 1, |_, _| [0; 4]))
        .write("junk.png", "junk")
        .write("cliff.r32", bytemuck::cast_slice(&[0.0, 0.0, 9e3, 0.0f32]));
    for (file, cause) in [
        ("odd.r16", "`raw_size`"),
        ("gap.r32", "every sample is marked as missing"),
        ("line.png", "needs 2"),
        ("junk.png", "cannot read"),
        ("absent.png", "line 1"),
    ] {
        folder.write("a.scene.toml", format!("terrain.heightmap = '{file}'"));
        cook(&folder, "build a.scene.toml -o out.pack").assert_exit(1, &[file, cause]);
    }
    folder.write("a.scene.toml", "terrain.heightmap = 'cliff.r32'");
    cook(&folder, "build a.scene.toml -o out.pack").assert_exit(1, &["a.scene.toml", "4,000 m"]);
    folder.write(
        "a.scene.toml",
        "terrain = { generator = {}, size = [1e5, 1e5] }",
    );
    cook(&folder, "build a.scene.toml -o out.pack").assert_exit(1, &["256 squared tiles"]);
    folder.write(
        "a.scene.toml",
        "terrain = { generator = {}, runtime = true }",
    );
    build_scene(&folder, "a.scene.toml");
    cook(&folder, "export out.pack --field height -o a.exr")
        .assert_exit(1, &["out.pack", "no end"]);
    cook(&folder, "export out.pack -o a.obj").assert_exit(0, &["leaves out the terrain"]);
    cook(&folder, "generate rock -o rock.glb").success();
    let dense_scatter = |size| {
        format!(
            "[terrain]\ngenerator = {{}}\n{size}\nscatter = [{{ sources = ['rock.glb'], spacing = 0.5, distance = 400 }}]"
        )
    };
    folder.write("a.scene.toml", dense_scatter("runtime = true"));
    cook(&folder, "build a.scene.toml -o b.pack")
        .assert_exit(1, &["a.scene.toml", "1,000,000 meshes"]);
    folder.write("a.scene.toml", dense_scatter("size = [64, 64]"));
    cook(&folder, "build a.scene.toml -o b.pack").success();
    cook(&folder, "export out.pack -o a.exr").assert_exit(2, &["--field"]);
}

#[test]
fn signed_raw_heightmaps_keep_negative_heights_and_fill_voids() {
    let folder = Folder::default();
    for cell in [60.8, 120.0, 900.0] {
        folder
            .write("a.r16", bytemuck::cast_slice(&[-30i16; 81]))
            .write(
                "a.scene.toml",
                format!(
                    "terrain = {{ heightmap = 'a.r16', raw_signed = true, cell_size = {cell} }}"
                ),
            );
        build_scene(&folder, "a.scene.toml");
        assert_eq!(export_field(&folder, "height"), [-30.0; 81]);
    }
    folder.write("a.r16", bytemuck::cast_slice(&[7, i16::MIN, 7, 7]));
    build_scene(&folder, "a.scene.toml");
    assert_eq!(export_field(&folder, "height"), [7.0; 4]);
}

#[test]
fn generate_writes_ground_textures_and_rejects_unknown_kinds() {
    let folder = Folder::default();
    cook(&folder, "generate ground-sand -o dune.png --size 32").success();
    assert!(
        ["dune.png", "dune_normal.png"]
            .iter()
            .all(|name| image::open(folder.path(name)).unwrap().width() == 32)
    );
    cook(&folder, "generate fir -o a.glb").assert_exit(1, &["far-pine", "ground-soil"]);
    cook(&folder, "generate pine -o a.png").assert_exit(1, &["a.png", ".glb"]);
}

#[test]
fn the_landscape_scenes_reference_only_generated_files() {
    let folder = Folder::default();
    cookhouse_fixtures::demo::generate(&folder.path(""), 8).unwrap();
    for name in ["canyon", "island"] {
        let report = cook_json(
            &folder,
            &format!("build {name}.scene.toml -o out.pack --dry-run"),
        );
        assert!(report["failed"] == serde_json::json!([]), "{report}");
        assert!(report["warnings"] == serde_json::json!([]), "{report}");
        assert!(
            report["pending"]
                .to_string()
                .contains("ground_rock_normal.png")
        );
    }
}

#[test]
fn disabling_keep_fields_drops_the_erosion_fields_from_the_pack() {
    let folder = Folder::default();
    folder.write(
        "cookhouse.toml",
        "[[budget]]\nsum = true\nresident_bytes = '1 GB'",
    );
    let [kept, lean] = [true, false].map(|keeps| {
        let text = format!(
            "terrain = {{ generator = {{}}, size = [128, 128], erosion.iterations = 2, keep_fields = {keeps} }}"
        );
        folder.write("a.scene.toml", text);
        build_scene(&folder, "a.scene.toml --report a.json");
        let report: serde_json::Value = serde_json::from_slice(&folder.read("a.json")).unwrap();
        report["budgets"][0]["value"].as_u64().unwrap()
    });
    // Once they are decompressed, there are four fields of 129 by 129 floats, or 16 bytes a sample.
    assert!(
        (kept - lean).abs_diff(16 * 129 * 129) < 1000,
        "{kept} and {lean}"
    );
    cook(&folder, "export out.pack --field flow -o a.r32").assert_exit(1, &["keep_fields"]);
}
