//! Scene files that place other scene files, with overrides and attachments.

use cookhouse_cook::open_pack;
use cookhouse_fixtures::glb::{Glb, glb, matte};
use cookhouse_fixtures::{Folder, shapes, sounds};
use cookhouse_formats::pack::Scene;
use cookhouse_formats::scene::{Node, find_node, world_transforms};
use glam::DVec3;
use serde_json::json;

use crate::support::{build_scene, cook};

/// `cube.glb`, and `house.glb`, whose `Wall` has a `Panel` 2 m along X and whose `Roof` is 3 m up.
fn art() -> Folder {
    let mut house = Glb::of(&shapes::cube(), &[matte([1.0; 3])], &[]);
    house.document["nodes"] = json!([
        { "name": "Wall", "mesh": 0, "children": [1] },
        { "name": "Panel", "mesh": 0, "translation": [2, 0, 0] },
        { "name": "Roof", "mesh": 0, "translation": [0, 3, 0] },
    ]);
    house.document["scenes"][0]["nodes"] = json!([0, 2]);
    let folder = Folder::default();
    folder.write("cube.glb", glb(&shapes::cube(), &[matte([1.0; 3])], &[]));
    folder.write("house.glb", house.bytes());
    folder
}

const ROOM: &str = "
model = [{ name = 'table', source = 'house.glb', position = [1, 0, 0], label = { text = 'old' } }]
light = [{ name = 'torch', kind = 'point', intensity = 5, position = [0, 2, 0] }]
";

fn build(folder: &Folder, text: &str) -> Scene {
    folder.write("main.scene.toml", text);
    build_scene(folder, "main.scene.toml")
}

#[track_caller]
fn assert_refused(folder: &Folder, text: &str, words: &[&str]) {
    folder.write("main.scene.toml", text);
    cook(folder, "build main.scene.toml -o refused.pack").assert_exit(1, words);
    assert!(!folder.path("refused.pack").exists());
}

#[track_caller]
fn node<'a>(scene: &'a Scene, path: &str) -> &'a Node {
    &scene.nodes[find_node(&scene.nodes, path).expect(path)]
}

#[track_caller]
fn assert_at(scene: &Scene, path: &str, expected: [f64; 3]) {
    let index = find_node(&scene.nodes, path).expect(path);
    let position = world_transforms(&scene.nodes)[index].translation;
    assert!(
        position.abs_diff_eq(expected.into(), 1e-9),
        "{path} is at {position}"
    );
}

fn mesh_count(scene: &Scene) -> usize {
    scene
        .nodes
        .iter()
        .filter(|node| node.mesh.is_some())
        .count()
}

#[test]
fn a_placed_scene_brings_its_entries_under_its_transform_and_its_name() {
    let folder = art();
    folder.write(
        "rooms/room.scene.toml",
        ROOM.replace("house.glb", "../house.glb"),
    );
    folder.write(
        "floor.scene.toml",
        "model = [{ name = 'hall', source = 'rooms/room.scene.toml', rotation = [0, 90, 0], tint = [0.5, 1, 1] },
                  { source = 'rooms/room.scene.toml', position = [10, 0, 0] },
                  { source = 'rooms/room.scene.toml', position = [20, 0, 0] }]",
    );
    let scene = build(
        &folder,
        "model = [{ name = 'top', source = 'floor.scene.toml', position = [0, 5, 0], scale = 2, tint = [1, 0.25, 1] }]",
    );
    // A quarter turn about Y takes +X to -Z.
    assert_at(&scene, "top/hall/table", [0.0, 5.0, -2.0]);
    assert_at(&scene, "top/hall/table/Panel", [0.0, 5.0, -6.0]);
    assert_at(&scene, "top/hall/torch", [0.0, 9.0, 0.0]);
    assert_at(&scene, "top/room/torch", [20.0, 9.0, 0.0]);
    assert_at(&scene, "top/room#2/torch", [40.0, 9.0, 0.0]);
    let roof = node(&scene, "top/hall/table/Roof").mesh.as_ref().unwrap();
    assert_eq!(roof.tint, [0.5, 0.25, 1.0]);
    // Each of the three rooms has a house of three meshes, and one entity for its label.
    assert_eq!(mesh_count(&scene), 9);
    assert_eq!(scene.materials.len(), 1);
    assert_eq!(scene.game.unwrap().entities.len(), 3);
}

#[test]
fn a_placement_of_a_scene_costs_the_same_whatever_the_scene_holds() {
    let folder = art();
    let placements = |source: &str, count: u32| -> String {
        let entry = |x| format!("[[model]]\nsource = '{source}'\nposition = [{x}, 0, 0]\n");
        (0..count).map(entry).collect()
    };
    folder.write("row.scene.toml", placements("cube.glb", 100));
    let sizes = [1, 51].map(|count| {
        let scene = build(&folder, &placements("row.scene.toml", count));
        assert_eq!(mesh_count(&scene), 100 * count as usize);
        folder.read("out.pack").len()
    });
    // A node's transform is ten doubles, and their keys take about as much again.
    assert!(sizes[1] - sizes[0] < 50 * 200, "{sizes:?}");
}

#[test]
fn scenes_nest_a_thousand_deep() {
    let folder = art();
    folder.write("0.scene.toml", "model = [{ source = 'cube.glb' }]");
    for depth in 1..=1000 {
        let text = format!(
            "model = [{{ source = '{}.scene.toml', position = [1, 0, 0] }}]",
            depth - 1
        );
        folder.write(&format!("{depth}.scene.toml"), text);
    }
    let scene = build_scene(&folder, "1000.scene.toml");
    let innermost = *world_transforms(&scene.nodes).last().unwrap();
    assert_eq!(innermost.translation, DVec3::X * 1000.0);
}

#[test]
fn a_cycle_is_refused_with_its_chain() {
    let folder = art();
    folder.write("a.scene.toml", "model = [{ source = 'b.scene.toml' }]");
    folder.write("b.scene.toml", "\nmodel = [{ source = 'a.scene.toml' }]");
    assert_refused(
        &folder,
        "model = [{ source = 'a.scene.toml' }]",
        &[
            "b.scene.toml: line 2",
            "a.scene.toml -> b.scene.toml -> a.scene.toml",
        ],
    );
}

#[test]
fn scenes_that_multiply_past_the_limits_are_refused_without_being_expanded() {
    let folder = art();
    for (innermost, words) in [
        (
            "model = [{ source = 'cube.glb' }]",
            "1,000,000,000,000 placed meshes",
        ),
        ("node = [{}]", "nodes, and the limit is"),
    ] {
        folder.write("0.scene.toml", innermost);
        for depth in 1..=12 {
            let entry = |index| {
                format!(
                    "[[model]]\nname = 'n{index}'\nsource = '{}.scene.toml'\n",
                    depth - 1
                )
            };
            folder.write(
                &format!("{depth}.scene.toml"),
                (0..10).map(entry).collect::<String>(),
            );
        }
        assert_refused(
            &folder,
            "model = [{ source = '12.scene.toml' }]",
            &["main.scene.toml", words],
        );
    }
}

#[test]
fn limits_count_every_copy_of_a_placed_scene() {
    let folder = art();
    folder.write(
        "lamp.scene.toml",
        "light = [{ kind = 'point', intensity = 1 }]",
    );
    let lamps =
        "model = [{ source = 'lamp.scene.toml', scatter = { count = 1000, size = [9, 9, 9] } }]";
    folder.write("street.scene.toml", lamps);
    let streets = "[[model]]\nsource = 'street.scene.toml'\n".repeat(350);
    // The count is 350 × 1,000 lamps, and the 128 of `limits::SPARE_FROXEL_ENTRIES`.
    assert_refused(&folder, &streets, &["350,128 lights"]);

    folder.write(
        "mirror.scene.toml",
        "reflection_probe = [{ min = [-1, -1, -1], max = [1, 1, 1] }]",
    );
    let mirrors = |count| "[[model]]\nsource = 'mirror.scene.toml'\n".repeat(count);
    assert_eq!(build(&folder, &mirrors(8)).boxes.reflections.len(), 8);
    assert_refused(&folder, &mirrors(9), &["8 reflection probes at most"]);
}

#[test]
fn overrides_change_one_instance_and_the_outermost_wins() {
    let folder = art();
    folder.write("room.scene.toml", ROOM);
    folder.write(
        "floor.scene.toml",
        "model = [{ name = 'plain', source = 'room.scene.toml' },
                  { name = 'dark', source = 'room.scene.toml', hide = ['torch', 'table/Wall'] },
                  { name = 'red', source = 'room.scene.toml', overrides.torch = { color = [1, 0, 0], intensity = 7 } }]",
    );
    let scene = build(
        &folder,
        "[[model]]\nname = 'top'\nsource = 'floor.scene.toml'\n[model.overrides]
         'red/torch' = { intensity = 9, position = [0, 4, 0] }
         'red/table' = { text = 'new', tint = [0, 1, 0] }
         'red/table/Panel' = { position = [0, 0, 7], tint = [1, 0.5, 1] }",
    );
    let light = |path| {
        node(&scene, path)
            .light
            .map(|light| (light.color, light.intensity))
    };
    assert_eq!(light("top/plain/torch"), Some(([1.0; 3], 5.0)));
    // A hidden node stays in the scene, but loses its light.
    assert_eq!(light("top/dark/torch"), None);
    assert_eq!(light("top/red/torch"), Some(([1.0, 0.0, 0.0], 9.0)));
    assert_at(&scene, "top/red/torch", [0.0, 4.0, 0.0]);
    assert_at(&scene, "top/red/table/Panel", [1.0, 0.0, 7.0]);
    assert_at(&scene, "top/plain/table/Panel", [3.0, 0.0, 0.0]);

    let tint = |path| {
        node(&scene, path)
            .mesh
            .as_ref()
            .map(|mesh_use| mesh_use.tint)
    };
    assert_eq!(tint("top/red/table/Wall"), Some([0.0, 1.0, 0.0]));
    assert_eq!(tint("top/red/table/Panel"), Some([0.0, 0.5, 0.0]));
    // The panel is a child of the hidden wall, so it has no mesh.
    assert_eq!(tint("top/dark/table/Panel"), None);
    assert_eq!(tint("top/dark/table/Roof"), Some([1.0; 3]));
    let entities = scene.game.unwrap().entities.into_iter();
    let texts: Vec<String> = entities.map(|entity| entity.label.unwrap().text).collect();
    assert_eq!(texts, ["old", "old", "new"]);
}

#[test]
fn mistakes_in_a_placement_of_a_scene_are_refused() {
    let folder = art();
    folder.write("room.scene.toml", ROOM);
    folder.write("sea.scene.toml", "[ocean]");
    for (keys, words) in [
        ("overrides.troch.intensity = 1", "the nearest is `torch`"),
        ("overrides.'table/Rof'.hide = true", "the nearest is `Roof`"),
        (
            "overrides.'torch/flame'.hide = true",
            "`torch` places nothing",
        ),
        ("overrides.table.intensity = 1", "`table` is not a light"),
        ("overrides.torch.text = 'x'", "`torch` has no label"),
        ("body = 'static'", "a placed scene cannot have `body`"),
    ] {
        let text = format!("[[model]]\nsource = 'room.scene.toml'\n{keys}");
        assert_refused(&folder, &text, &[".scene.toml", words]);
    }
    let sea = "model = [{ source = 'sea.scene.toml' }]";
    assert_refused(&folder, sea, &["line 1", "has a terrain or an ocean"]);
}

#[test]
fn an_entry_can_hang_from_a_node_of_a_model_or_of_a_placed_scene() {
    let folder = art();
    folder.write("room.scene.toml", ROOM);
    let placed = "model = [{ name = 'house', source = 'house.glb', position = [10, 0, 0] },
                           { name = 'first', source = 'room.scene.toml' },
                           { name = 'hall', source = 'room.scene.toml', position = [0, 0, 20] },
                           { name = 'shed', source = 'house.glb', parent = 'house/Roof' }]\n";
    let nodes = "node = [{ name = 'a', parent = 'house/Panel', position = [0, 1, 0] },
                         { name = 'b', parent = 'a', position = [0, 1, 0] },
                         { name = 'c', parent = 'hall/table/Roof' },
                         { name = 'd', parent = 'shed/Roof' }]";
    let scene = build(&folder, &format!("{placed}{nodes}"));
    assert_at(&scene, "b", [12.0, 2.0, 0.0]);
    assert_at(&scene, "c", [1.0, 3.0, 20.0]);
    assert_at(&scene, "d", [10.0, 6.0, 0.0]);

    let misspelt = format!("{placed}node = [{{ parent = 'house/Pannel' }}]");
    assert_refused(
        &folder,
        &misspelt,
        &["main.scene.toml", "the nearest is `Panel`"],
    );
}

#[test]
fn a_placed_scenes_bodies_are_cooked_for_a_mirror_or_a_stretch_and_shared_otherwise() {
    let folder = art();
    folder.write(
        "room.scene.toml",
        "model = [{ name = 'wall', source = 'cube.glb', body = 'static' }]",
    );
    folder.write(
        "wing.scene.toml",
        "model = [{ name = 'room', source = 'room.scene.toml' }]",
    );
    let scene = build(
        &folder,
        "model = [{ name = 'turned', source = 'wing.scene.toml', rotation = [0, 30, 0] },
                  { name = 'small', source = 'wing.scene.toml', scale = 0.5 },
                  { name = 'large', source = 'wing.scene.toml', scale = 12 },
                  { name = 'mirrored', source = 'wing.scene.toml', scale = [1, 1, -1] }]",
    );
    let pack = open_pack(&folder.path("out.pack")).unwrap();
    let shape_of = |wing: &str| {
        let body = node(&scene, &format!("{wing}/room/wall")).body.unwrap();
        let shape = &pack.manifest().shapes[body.shape as usize];
        (shape.library_name.as_str(), body.shape_scale)
    };
    assert_eq!(shape_of("turned"), ("cube.glb#shape", 1.0));
    assert_eq!(shape_of("small"), ("cube.glb#shape", 0.5));
    // A scale of 2 or more is baked as a power of two, and the body applies the rest: 12 = 8 × 1.5.
    assert_eq!(shape_of("large"), ("cube.glb#shape?scale=8", 1.5));
    assert_eq!(shape_of("mirrored"), ("cube.glb#shape?scale=1,1,-1", 1.0));

    for (keys, words) in [
        (
            "overrides.wall.scale = [1, 2, 1]",
            "cannot be mirrored or stretched",
        ),
        ("position = [6000, 0, 0]", "within 5000 m"),
        ("parent = 'cart'", "cannot have a dynamic body"),
    ] {
        let text = format!(
            "model = [{{ name = 'cart', source = 'cube.glb', body = 'dynamic' }}, {{ source = 'room.scene.toml', {keys} }}]"
        );
        assert_refused(&folder, &text, &[words]);
    }
}

#[test]
fn each_instance_gets_its_own_joints_and_scripts_and_shares_the_rest_of_the_game() {
    let folder = art();
    folder.write("door.rhai", "fn step() {}");
    folder.write("creak.wav", sounds::tone(500, 8000, 0.1));
    folder.write("other.wav", sounds::tone(700, 8000, 0.1));
    folder.write(
        "door.scene.toml",
        "model = [{ name = 'leaf', source = 'cube.glb', body = 'dynamic', velocity = [1, 0, 0], audio.sound = 'creak' }]
         constraint = [{ name = 'hinge', kind = 'hinge', body = 'leaf', point = [1, 0, 0], axis = [1, 0, 0] }]
         script = [{ source = 'door.rhai' }]
         sound = [{ source = 'creak.wav' }]
         ui = [{ name = 'hint', text = 'Open' }]
         environment.intensity = 5
         player.exposure.compensation = 2",
    );
    let scene = build(
        &folder,
        "model = [{ name = 'front', source = 'door.scene.toml' },
                  { name = 'side', source = 'door.scene.toml', position = [0, 0, 9], rotation = [0, 90, 0] }]
         sound = [{ name = 'creak', source = 'other.wav' }]
         constraint = [{ kind = 'distance', body = 'front/leaf', to = 'side/leaf', point = [0, 0, 9] }]",
    );
    let game = scene.game.as_ref().unwrap();
    // The main scene's constraint comes first, and then the front door's. The side door is at Z =
    // 9, and its quarter turn takes +X to -Z.
    let side = &game.constraints[2];
    assert_eq!([&side.name, &side.body], ["side/hinge", "side/leaf"]);
    assert!(side.point.unwrap().abs_diff_eq(DVec3::Z * 8.0, 1e-9));
    assert!(side.axis.abs_diff_eq(DVec3::NEG_Z, 1e-9));
    let velocity = node(&scene, "side/leaf").body.unwrap().velocity;
    assert!((velocity[2] + 1.0).abs() < 1e-6, "{velocity:?}");

    let scripts: Vec<[&str; 2]> = game
        .scripts
        .iter()
        .map(|script| [&*script.scope, &*script.name])
        .collect();
    assert_eq!(
        scripts,
        [["front/", "front/door.rhai"], ["side/", "side/door.rhai"]]
    );
    // The main scene's `creak` is a different sound, so the door's gets a scoped name.
    assert_eq!(game.entities[1].audio.as_ref().unwrap().sound, "side/creak");
    assert_eq!(game.elements.len(), 1);
    // A placed scene's own surroundings are for looking at it alone.
    assert_eq!(scene.environment, Default::default());
    assert!(scene.settings.is_empty());
}

#[test]
fn the_children_of_a_pool_are_repeated_under_each_spare() {
    let scene = build(
        &art(),
        "model = [{ name = 'torch', source = 'cube.glb', spares = 2 }]
         light = [{ name = 'flame', parent = 'torch', kind = 'point', intensity = 5 }]",
    );
    let lights = scene.nodes.iter().filter(|node| node.light.is_some());
    let parent_name = |light: &Node| scene.nodes[light.parent.unwrap() as usize].name.clone();
    let names: Vec<[String; 2]> = lights
        .map(|light| [parent_name(light), light.name.clone()])
        .collect();
    assert_eq!(
        names,
        [["torch.1", "torch.1/flame"], ["torch.2", "torch.2/flame"]]
    );
}

#[test]
fn a_scene_in_an_input_folder_plays_only_where_it_is_placed() {
    let folder = art();
    folder.write(
        "levels/room.scene.toml",
        "model = [{ source = '../cube.glb' }]",
    );
    folder.write(
        "levels/main.scene.toml",
        "[[model]]\nsource = 'room.scene.toml'\n".repeat(2),
    );
    assert_eq!(mesh_count(&build_scene(&folder, "levels")), 2);
}

/// [`art`], with two sounds and `door.scene.toml`, which has a joint and an interface.
fn art_with_door() -> Folder {
    let folder = art();
    folder.write("creak.wav", sounds::tone(500, 8000, 0.1));
    folder.write("other.wav", sounds::tone(700, 8000, 0.1));
    folder.write(
        "door.scene.toml",
        "model = [{ name = 'leaf', source = 'cube.glb', body = 'dynamic' }]
         constraint = [{ kind = 'slider', body = 'leaf', limits = [0, 2] }]
         ui = [{ name = 'hint', text = 'Open' }]",
    );
    folder
}

fn jointed_bodies(scene: &Scene) -> Vec<&str> {
    let constraints = scene.game.as_ref().unwrap().constraints.iter();
    constraints.map(|joint| joint.body.as_str()).collect()
}

#[test]
fn a_scene_that_is_placed_at_two_scales_adds_its_interface_once_and_scales_its_joints() {
    let scene = build(
        &art_with_door(),
        "model = [{ source = 'door.scene.toml' }, { source = 'door.scene.toml', scale = [3, 1, -1] }]",
    );
    let game = scene.game.unwrap();
    assert_eq!(game.elements.len(), 1);
    assert_eq!(game.constraints[0].limits, Some([0.0, 2.0]));
    // The second door is stretched three times along the slider's axis.
    assert_eq!(game.constraints[1].limits, Some([0.0, 6.0]));
}

#[test]
fn no_two_placements_share_a_scope_and_a_named_one_keeps_its_name() {
    let scene = build(
        &art_with_door(),
        "model = [{ source = 'door.scene.toml', position = [1, 0, 0] },
                  { name = 'door', source = 'door.scene.toml', position = [2, 0, 0] },
                  { name = 'a/house', source = 'house.glb' },
                  { source = 'door.scene.toml', parent = 'a/house/Roof' }]",
    );
    assert_eq!(
        jointed_bodies(&scene),
        ["door#2/leaf", "door/leaf", "door#3/leaf"]
    );
    assert_at(&scene, "door/leaf", [2.0, 0.0, 0.0]);
    assert_at(&scene, "door#3/leaf", [0.0, 3.0, 0.0]);
}

#[test]
fn hiding_removes_the_joints_of_what_is_hidden_and_no_others() {
    let folder = art_with_door();
    folder.write(
        "wing.scene.toml",
        "model = [{ name = 'front/door', source = 'door.scene.toml' }, { name = 'back/door', source = 'door.scene.toml' }]
         constraint = [{ kind = 'fixed', body = 'front/door/leaf' }]",
    );
    let scene = build(
        &folder,
        "model = [{ name = 'wing', source = 'wing.scene.toml', hide = ['front/door', 'back/door/leaf'] },
                  { name = 'Roof', source = 'cube.glb', body = 'dynamic' },
                  { source = 'house.glb', overrides.Roof.hide = true }]
         constraint = [{ kind = 'hinge', body = 'Roof' }]",
    );
    assert_eq!(jointed_bodies(&scene), ["Roof"]);
}

#[test]
fn the_cook_accepts_and_refuses_later_copies_as_the_player_does() {
    let folder = art_with_door();
    let scene = build(
        &folder,
        "model = [{ name = 'doors', source = 'door.scene.toml', scatter = { count = 3, size = [9, 0, 9] } }]
         constraint = [{ kind = 'fixed', body = 'doors.2/leaf' }]",
    );
    assert_eq!(jointed_bodies(&scene)[0], "doors.2/leaf");
    assert_refused(
        &folder,
        "model = [{ source = 'door.scene.toml' }, { source = 'door.scene.toml', controller = {} }]",
        &["cannot have a dynamic body"],
    );
}

#[test]
fn a_sound_is_listed_although_another_name_ends_with_its_own() {
    let folder = art_with_door();
    build(
        &folder,
        "sound = [{ name = 'ui/creak', source = 'creak.wav' }, { source = 'creak.wav' },
                  { name = 'ui/other', source = 'creak.wav' }, { source = 'other.wav' }]",
    );
    let pack = open_pack(&folder.path("out.pack")).unwrap();
    let sounds = pack.manifest().sounds.iter();
    let names: Vec<&str> = sounds.map(|sound| sound.name.as_str()).collect();
    assert_eq!(names, ["ui/creak", "creak", "ui/other", "other"]);
}

#[test]
fn the_colliders_of_an_emitter_move_with_its_scene() {
    let folder = art();
    folder.write(
        "fountain.scene.toml",
        "[[emitter]]
         name = 'jet'
         spawn = [{ rate = 1 }]
         update = [{ plane = { point = [0, 0, 0], normal = [0, 1, 0] } },
                   { sphere = { center = [1, 0, 0], radius = 1 } },
                   { box = { min = [0, 0, 0], max = [1, 2, 3] } }]",
    );
    let scene = build(
        &folder,
        "model = [{ source = 'fountain.scene.toml', position = [0, 10, 0], scale = [2, -2, 2] }]",
    );
    let emitter = node(&scene, "fountain/jet").emitter.as_ref().unwrap();
    let modules = serde_json::to_value(&emitter.update).unwrap();
    assert_eq!(modules[0]["plane"]["point"], json!([0.0, 10.0, 0.0]));
    assert_eq!(modules[0]["plane"]["normal"], json!([0.0, -1.0, 0.0]));
    assert_eq!(modules[1]["sphere"]["center"], json!([2.0, 10.0, 0.0]));
    assert_eq!(modules[1]["sphere"]["radius"], json!(2.0));
    assert_eq!(modules[2]["box"]["min"], json!([0.0, 6.0, 0.0]));
    assert_eq!(modules[2]["box"]["max"], json!([2.0, 10.0, 6.0]));
}

#[test]
fn all_three_axes_of_a_six_degree_joint_follow_its_scene() {
    let folder = art();
    folder.write(
        "lift.scene.toml",
        "model = [{ name = 'car', source = 'cube.glb', body = 'dynamic' }]
         constraint = [{ kind = 'six_degree', body = 'car', travel = [[0, 0], [0, 0], [0, 2]] }]",
    );
    let scene = build(
        &folder,
        "model = [{ source = 'lift.scene.toml', rotation = [90, 0, 0] },
                  { source = 'lift.scene.toml', scale = [1, 1, -1] }]",
    );
    let joints = scene.game.unwrap().constraints;
    // A quarter turn about X takes +Z to -Y.
    assert!((joints[0].frame() * DVec3::Z).abs_diff_eq(DVec3::NEG_Y, 1e-6));
    assert_eq!(joints[0].travel[2], [0.0, 2.0]);
    assert!((joints[1].frame() * DVec3::Z).abs_diff_eq(DVec3::Z, 1e-6));
    // The mirrored frame's Z still points along +Z, so the range of travel is reversed instead.
    assert_eq!(joints[1].travel[2], [-2.0, 0.0]);
}
