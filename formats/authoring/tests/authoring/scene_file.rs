//! Scene files.

use cookhouse_authoring::project_file::ProjectFile;
use cookhouse_authoring::scene_file::SceneFile;
use cookhouse_fixtures::expected::in_repository;
use cookhouse_fixtures::noise::Random;
use cookhouse_formats::scene::{LightKind, Projection, world_transforms};
use glam::DVec3;

const SCENE: &str = r#"
[[model]]
source = "crate.fbx"
name = "crate"
parent = "cart"
position = [1, 0, 0]
tint = [1, 0.5, 0]

[[node]]
name = "cart"
position = [0, 0, 10]
rotation = [0, 90, 0]
scale = 2

[[light]]
kind = "spot"
direction = [0, -3, 0]
intensity = 100
outer_angle = 30

[[camera]]
position = [5, 0, 0]
target = [5, 0, 9]
height = 4

[environment]
color = [1, 2, 3]
intensity = 2

[player]
lod.error_px = 2
debug.view = "levels"
"#;

#[test]
fn entries_become_nodes_with_parents_first() {
    let scene = SceneFile::parse(SCENE).unwrap();
    let placed = world_transforms(&scene.nodes);
    assert_eq!(
        (
            scene.models[0].node,
            scene.models[0].source.line,
            scene.models[0].tint
        ),
        (1, 3, [1.0, 0.5, 0.0])
    );
    // A quarter turn about +Y takes +X to -Z.
    assert!(placed[1].translation.abs_diff_eq(DVec3::Z * 8.0, 1e-12));
    assert!(
        placed[2]
            .transform_vector3(DVec3::NEG_Z)
            .abs_diff_eq(DVec3::NEG_Y, 1e-12)
    );
    assert!(
        placed[3]
            .transform_vector3(DVec3::NEG_Z)
            .abs_diff_eq(DVec3::Z, 1e-12)
    );
    assert_eq!(
        scene.nodes[2].light.unwrap().kind,
        LightKind::Spot {
            inner: 0.0,
            outer: 30f32.to_radians()
        }
    );
    assert_eq!(
        scene.nodes[3].camera.unwrap().projection,
        Projection::Orthographic { height: 4.0 }
    );
    assert_eq!(scene.environment.unwrap().scale, [2.0, 4.0, 6.0]);
    assert_eq!(
        scene.player_settings,
        [
            ("debug.view".into(), "levels".into()),
            ("lod.error_px".into(), "2".into())
        ]
    );
}

#[test]
fn scattered_copies_are_uniform_in_their_box_and_seeded() {
    let places = |seed: u32| {
        let scatter = format!(
            "{{ count = 4000, size = [8, 0, 2], seed = {seed}, scale = [2, 3], tint = [0, 0, 0] }}"
        );
        let scene = SceneFile::parse(&format!(
            "model = [{{ source = 'a', position = [0, 5, 0], scatter = {scatter} }}]"
        ))
        .unwrap();
        let entry_to_world = world_transforms(&scene.nodes)[0];
        let row = |copy: &cookhouse_formats::pack::ModelCopy| {
            let to_world = entry_to_world * copy.transform().affine();
            [
                to_world.translation.x,
                to_world.translation.y,
                to_world.translation.z,
                to_world.y_axis.length(),
                copy.tint[0].into(),
            ]
        };
        scene.copies[&0].iter().map(row).collect::<Vec<_>>()
    };
    let copies = places(1);
    assert!(
        copies.len() == 4000
            && copies == places(1)
            && copies != places(2)
            && copies.iter().all(|copy| copy[1] == 5.0)
    );
    for (column, min, max) in [(0, -4.0, 4.0), (2, -1.0, 1.0), (3, 2.0, 3.0), (4, 0.0, 1.0)] {
        let mut quarters = [0u32; 4];
        for copy in &copies {
            quarters[((copy[column] - min) / (max - min) * 4.0).floor() as isize as usize] += 1
        }
        assert!(
            quarters.iter().all(|count| count.abs_diff(1000) < 100),
            "column {column}: {quarters:?}"
        );
    }
}

#[test]
fn crlf_and_a_byte_order_mark_do_not_change_a_scene() {
    let windows = format!("\u{feff}{}", SCENE.replace('\n', "\r\n"));
    assert_eq!(SceneFile::parse(&windows), SceneFile::parse(SCENE));
}

#[test]
fn scene_errors_report_their_line_and_cause() {
    for (old, new, line, cause) in [
        (
            "tint =",
            "tnit =",
            7,
            "unknown key `tnit`; the nearest is `tint`",
        ),
        (
            "tint = [1, 0.5, 0]",
            "body = 'dinamic'",
            7,
            "the nearest is `dynamic`",
        ),
        (
            "tint = [1, 0.5, 0]",
            "body = 'static'\nmass = 1",
            2,
            "only a dynamic body",
        ),
        (
            "tint = [1, 0.5, 0]",
            "body = 'dynamic'\nmass = 0",
            2,
            "`mass` is from",
        ),
        ("tint = [1, 0.5, 0]", "friction = 1", 2, "need a `body`"),
        (
            "tint = [1, 0.5, 0]",
            "cook.collision.shape = 'box'",
            2,
            "needs a `body`",
        ),
        (
            "\n\n[[node]]",
            "\nbody = 'static'\n[[model]]\nsource = 'a'\nbody = 'dynamic'",
            2,
            "among its parents",
        ),
        (
            "tint = [1, 0.5, 0]",
            "lods = [{ source = 'b', distance = 0 }]",
            2,
            "above 0 and rise",
        ),
        (
            "tint = [1, 0.5, 0]",
            "scatter = { count = 4000000000, size = [1, 1, 1] }",
            2,
            "1,000,000 models at most",
        ),
        (
            "tint = [1, 0.5, 0]",
            "overlays = [{ color = [1, 1, 1] }]",
            2,
            "a `map` or a `mask`",
        ),
        (
            "tint = [1, 0.5, 0]",
            "overlays = [{ map = 'a', size = [1, 0] }]",
            2,
            "cannot be 0",
        ),
        (
            "tint = [1, 0.5, 0]",
            "overlays = [{ map = 'a', corner = [1] }]",
            7,
            "expected 2 numbers",
        ),
        ("tint = [1, 0.5, 0]", "shadow_bias = 16", 2, "from 0 to 15"),
        (
            "intensity = 100",
            "intensity = 1\nsize = [1, 1]",
            15,
            "a rect light, and no other",
        ),
        (
            "intensity = 100",
            "intensity = 1\nradius = -1",
            15,
            "`radius` cannot be negative",
        ),
        (
            "[[camera]]",
            "[[interior]]\nmin = [0, 0, 0]\nmax = [1, 0, 1]\n[[camera]]",
            21,
            "below `max`",
        ),
        (
            "[[camera]]",
            "[[probe_volume]]\nmin = [0, 0, 0]\nmax = [9, 9, 9]\nspacing = 1e-9\n[[camera]]",
            21,
            "32,768",
        ),
        (
            "[[camera]]",
            "[[reflection_probe]]\nmin = [1, 1, 1]\nmax = [2, 2, 2]\n[[camera]]",
            21,
            "either side",
        ),
        (
            "[[camera]]",
            "[[decal]]\nmap = 'a'\nsize = [1, 1, 0]\n[[camera]]",
            21,
            "all above 0",
        ),
        (
            "tint = [1, 0.5, 0]",
            "materials = [{ hair.variation = 2 }]",
            2,
            "`hair.variation` is from 0 to 1",
        ),
        (
            "tint = [1, 0.5, 0]",
            "materials = [{ hair = {} }, { hair = {} }]",
            2,
            "both have none",
        ),
        (
            "scale = 2",
            "path = [[0, 0, 0], [1, 0, 0]]\nseconds = 1",
            9,
            "`path`",
        ),
        ("[[camera]]", "[[cammera]]", 21, "the nearest is `camera`"),
        (
            "\"spot\"",
            "\"sport\"",
            16,
            "unknown value `sport`; the nearest is `spot`",
        ),
        (
            "lod.error_px",
            "lod.error",
            31,
            "the nearest is `lod.error_px`",
        ),
        (
            "parent = \"cart\"",
            "parent = \"card\"",
            5,
            "the nearest is `cart`",
        ),
        (
            "scale = 2",
            "parent = \"crate\"",
            2,
            "`crate` is its own ancestor",
        ),
        ("name = \"crate\"", "name = \"cart\"", 5, "several entries"),
        ("[1, 0, 0]", "[1, 0]", 6, "expected 3 numbers"),
        ("[1, 0, 0]", "[1, nan, 0]", 6, "not finite"),
        ("[0, -3, 0]", "[0, 0, 0]", 15, "no length"),
        ("intensity = 100", "intensity = -1", 15, "negative"),
        ("height = 4", "near = 0", 21, "near plane"),
        ("height = 4", "height = ", 24, ""),
        (
            "\n[[model]]",
            "version = 99\nfuture = 1\n[[model]]",
            1,
            "versions up to",
        ),
    ] {
        let error = SceneFile::parse(&SCENE.replace(old, new)).unwrap_err();
        assert!(
            error.line == line && error.message.contains(cause),
            "{new}: {error}"
        );
    }
}

#[test]
fn deep_hierarchies_and_brackets_do_not_overflow_the_stack() {
    let chain: String = (0..20_000)
        .map(|i| format!("[[node]]\nname = \"{i}\"\nparent = \"{}\"\n", i + 1))
        .collect();
    assert_eq!(
        SceneFile::parse(&(chain + "[[node]]\nname = \"20000\""))
            .unwrap()
            .nodes[20_000]
            .name,
        "0"
    );
    assert!(
        SceneFile::parse(&format!(
            "[[node]]\nscale = {}{}",
            "[".repeat(50_000),
            "]".repeat(50_000)
        ))
        .is_err()
    );
}

#[test]
fn corrupt_scene_and_project_files_never_panic() {
    let project = "version = 1\n[cook]\nmesh.normal_bits = 12\n[[asset]]\npath = 'a/*'\ncook.texture.role = 'mask'";
    let mut random = Random(1);
    let mut damaged =
        |text: &str| String::from_utf8_lossy(&random.corrupt(text.as_bytes())).into_owned();
    let mut scenes = 0;
    for _ in 0..2000 {
        if SceneFile::parse(&damaged(SCENE)).is_ok() {
            scenes += 1;
        }
    }
    let mut projects = 0;
    for _ in 0..2000 {
        if ProjectFile::parse(&damaged(project)).is_ok() {
            projects += 1;
        }
    }
    assert!(
        [scenes, projects]
            .iter()
            .all(|read| (1..2000).contains(read))
    );
}

#[test]
fn the_manuals_examples_are_valid() {
    for page in [
        "docs/guides/scenes.md",
        "docs/guides/physics.md",
        "docs/guides/sky.md",
        "docs/guides/weather.md",
        "docs/guides/particles.md",
    ] {
        let manual = std::fs::read_to_string(in_repository(page)).unwrap();
        let example = manual
            .split("```")
            .find_map(|block| block.strip_prefix("toml"))
            .unwrap();
        let scene = SceneFile::parse(example).unwrap();
        assert!(
            scene.nodes.len() + scene.player_settings.len() > 1,
            "{page}"
        );
    }
}

#[test]
fn terrain_errors_report_their_line_and_cause() {
    let terrain =
        "[terrain]\nheightmap = 'a.png'\n[[terrain.layer]]\nname = 'grass'\n[[terrain.layer]]\nwhere.slope = [30, 90]
        [[terrain.scatter]]\nsources = ['a.glb']\nspacing = 3\nlayers = ['grass']";
    assert!(SceneFile::parse(terrain).is_ok());
    for (old, new, line, cause) in [
        ("heightmap", "hightmap", 2, "the nearest is `heightmap`"),
        (
            "heightmap = 'a.png'",
            "",
            1,
            "either a `heightmap` or a `generator`",
        ),
        ("heightmap = 'a.png'", "generator = {}", 1, "needs a `size`"),
        (
            "heightmap = 'a.png'",
            "runtime = true\ngenerator = { octaves = 99 }",
            3,
            "`octaves`",
        ),
        ("'a.png'", "'a.png'\ncell_size = 0", 1, "`cell_size`"),
        ("'a.png'", "'a.png'\nerosion = { rain = nan }", 3, "`rain`"),
        (
            "name = 'grass'",
            "where.height = [0, 1]",
            3,
            "the first layer",
        ),
        ("[30, 90]", "[50, 30]", 5, "a least and a greatest"),
        ("[30, 90]", "[30, 60, 90]", 6, "expected 2"),
        (
            "slope = [30, 90]",
            "flow = [0.5, 1]",
            5,
            "need `[terrain.erosion]`",
        ),
        ("['grass']", "['gras']", 10, "the nearest is `grass`"),
        (
            "where.slope = [30, 90]",
            "name = 'grass'",
            5,
            "has this name",
        ),
        (
            "spacing = 3",
            "spacing = 3\nlods = [{ sources = ['b.glb'], distance = 900 }]",
            7,
            "must rise",
        ),
    ] {
        let error = SceneFile::parse(&terrain.replace(old, new)).unwrap_err();
        assert!(
            error.line == line && error.message.contains(cause),
            "{new}: {error}"
        );
    }
}

#[test]
fn ocean_errors_report_their_line_and_cause() {
    assert_eq!(
        SceneFile::parse("[ocean]\nlevel = -3")
            .unwrap()
            .ocean
            .unwrap()
            .ocean
            .level,
        -3.0
    );
    for (keys, line, cause) in [
        ("levle = 1", 3, "the nearest is `level`"),
        ("level = nan", 3, "not finite"),
        ("level = 1e9", 2, "`level` is within"),
        ("bed_cells = 5000", 2, "from 16 to 4,096"),
        ("bed_size = 0", 2, "1 metre at least"),
        ("bed_center = [1, 2, 3]", 3, "expected 2"),
    ] {
        let error = SceneFile::parse(&format!("\n[ocean]\n{keys}")).unwrap_err();
        assert!(
            error.line == line && error.message.contains(cause),
            "{keys}: {error}"
        );
    }
}

#[test]
fn fog_and_emitter_errors_report_their_line_and_cause() {
    let effects = "[[fog]]\nsize = 2\ndensity = 0.1\n[[emitter]]\nspawn = [{ rate = 5 }]
        initialise = [{ lifetime = [1, 2] }]\nupdate = [{ plane = { point = [0, 0, 0], normal = [0, 1, 0] } }]";
    let nodes = |modules: &str| {
        SceneFile::parse(&effects.replace("lifetime = [1, 2]", modules))
            .unwrap()
            .nodes
    };
    assert_eq!(
        nodes("box = 2 }, { color = [1, 0, 0]"),
        nodes("box = [2, 2, 2] }, { color = [[1, 0, 0], [1, 0, 0]]")
    );
    for (old, new, line, cause) in [
        ("size = 2", "size = [1, 0, 1]", 1, "`size` must be above 0"),
        ("0.1", "-0.1", 1, "`density`"),
        ("size = 2", "shape = 'sphear'", 2, "the nearest is `sphere`"),
        ("rate = 5", "rat = 5", 5, "the nearest is `rate`"),
        (
            "rate = 5",
            "rate = 5, burst = {}",
            5,
            "a table with one key",
        ),
        (
            "lifetime = [1, 2]",
            "color = [1, 0, 0, 1]",
            6,
            "a colour of 3 numbers",
        ),
        ("rate = 5", "rate = nan", 4, "`rate`"),
        ("rate = 5", "rate = 900000", 4, "give it a `capacity`"),
        ("[1, 2]", "[2, 1]", 4, "least first"),
        ("[1, 2]", "[1, 2, 3]", 6, "the least and the most"),
        ("[0, 1, 0]", "[0, 0, 0]", 4, "a `normal` with a length"),
        ("[0, 1, 0]", "[0, 1, 0, 0]", 7, "expected 3 numbers"),
        (
            "[0, 1, 0]",
            "[0, 1, 0], bunce = 1",
            7,
            "the nearest is `bounce`",
        ),
    ] {
        let error = SceneFile::parse(&effects.replace(old, new)).unwrap_err();
        assert!(
            error.line == line && error.message.contains(cause),
            "{new}: {error}"
        );
    }
}

#[test]
fn graph_cycles_and_type_errors_report_their_node_and_line() {
    for (nodes, line, cause) in [
        (
            "a.sin = 'b'\nb.add = ['c', 1]\nc.abs = 'a'",
            5,
            "node `a`: it depends on itself: `a`, `b`, `c`, `a`",
        ),
        (
            "a.sin = 'b'\nb.add = ['uv', 'position']",
            6,
            "node `b`: it cannot join a value of 2 numbers with one of 3",
        ),
        (
            "a.sin = 'uv'",
            3,
            "`surface.base_color`: it takes 3 numbers, and is given 2",
        ),
        ("a.texture.map = 'a.png'", 3, "as in `NAME.xyz`"),
        ("a.sin = 'uv.z'", 5, "node `a`: `uv` has only `xy`"),
        (
            "a.sin = 1\nunused.cos = 'tiem'",
            6,
            "node `unused`: no node is named `tiem`; the nearest is `time`",
        ),
        ("a.mix = [1, 2]", 5, "it takes 3 inputs"),
        ("a.sine = 1", 5, "the nearest is `sin`"),
        (
            "a.ramp = { at = 1, stops = [[1, 0], [0, 1]] }",
            5,
            "in order",
        ),
        ("a.sin = 1\ntime.sin = 1", 6, "every graph is given"),
        (
            "a.sin = 1\n[[model]]\nsource = 'a'\nmaterials = [{ graph = 'lav' }]",
            8,
            "the nearest is `lava`",
        ),
    ] {
        let error = SceneFile::parse(&format!(
            "[[graph]]\nname = 'lava'\nsurface.base_color = 'a'\n[graph.nodes]\n{nodes}"
        ))
        .unwrap_err();
        assert!(
            error.line == line && error.message.contains(cause),
            "{nodes}: {error}"
        );
    }
}
