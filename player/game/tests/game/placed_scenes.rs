//! Scenes that are placed in others: their scripts, their names and their components.

use cookhouse_cook::open_pack;
use cookhouse_fixtures::Folder;
use cookhouse_fixtures::glb::{Glb, matte};
use cookhouse_fixtures::shapes;
use cookhouse_fixtures::sounds::tone;
use cookhouse_formats::pack::{AssetRecord, OpenOptions, Pack, PackContents, Prefab};
use cookhouse_formats::scene::find_node;
use cookhouse_game::{Event, Output};
use glam::DVec3;
use serde_json::json;

use crate::game_harness::{FLOOR, TestGame, asset_folder, cook, models};

/// A ball that falls through a trigger, a pool of one crate, a lens, and a model with a `Door`.
const ROOM: &str = "script = [{ source = 'room.rhai' }]
    node = [{ name = 'plate', position = [1, 2, 0], trigger = [1, 1, 1] }]
    camera = [{ name = 'lens' }]
    model = [
      { name = 'ball', source = 'ball.glb', position = [1, 3, 0], scale = 0.2, body = 'dynamic' },
      { name = 'crate', source = 'block.glb', spares = 1 },
      { name = 'house', source = 'house.glb', position = [0, 0, -2] }]";

/// A pendulum on a hinge with the world, a turntable, and a bell.
pub(crate) const WORKS: &str = "sound = [{ source = 'bell.wav' }]
    node = [{ name = 'bell', position = [2, 0, 0], audio = { sound = 'bell', range = 8 } },
            { name = 'gate', position = [0, 3, 0], trigger = [0.5, 0.5, 0.5] }]
    model = [
      { name = 'bob', source = 'ball.glb', position = [2, 5, 0], scale = 0.2, body = 'dynamic' },
      { name = 'table', source = 'block.glb', position = [0, 1, 4], scale = 0.5, body = 'dynamic' },
      { name = 'wall', source = 'block.glb', position = [6, 1, 0], body = 'static' }]
    constraint = [
      { body = 'bob', kind = 'hinge', point = [0, 5, 0], axis = [0, 0, 1] },
      { name = 'spin', body = 'table', kind = 'hinge', axis = [0, 1, 0], motor = { speed = 0 } }]";

/// A folder with `room.scene.toml`, which runs `script`, and `works.scene.toml`.
pub(crate) fn scene_folder(script: &str) -> Folder {
    let mut house = Glb::of(&shapes::cube(), &[matte([1.0; 3])], &[]);
    house.document["nodes"] = json!([
        { "name": "Wall", "mesh": 0, "children": [1, 2] },
        { "name": "Door", "mesh": 0, "translation": [3, 0, 0] },
        { "name": "in/out", "mesh": 0 },
    ]);
    let folder = asset_folder();
    folder
        .write("house.glb", house.bytes())
        .write("bell.wav", tone(440, 22_050, 0.2));
    folder
        .write("room.rhai", script)
        .write("room.scene.toml", ROOM)
        .write("works.scene.toml", WORKS);
    folder
}

/// Places the room as `hall` at X = 10, and without a name at X = 20.
fn two_rooms(folder: &Folder, other_lines: &str) -> TestGame {
    let hall = "{ name = 'hall', source = 'room.scene.toml', position = [10, 0, 0] }";
    let unnamed = "{ source = 'room.scene.toml', position = [20, 0, 0] }";
    TestGame::new(folder, &[&models(&[FLOOR, hall, unnamed]), other_lines])
}

#[track_caller]
pub(crate) fn assert_lines(game: &mut TestGame, expected: &[&str]) {
    assert_eq!(game.take_faults(), [""; 0]);
    assert_eq!(std::mem::take(&mut game.lines), expected);
}

/// Plays for a moment, and returns whether anything could be heard from the origin.
pub(crate) fn is_audible(game: &mut TestGame) -> bool {
    game.run(0.2);
    game.take_samples();
    game.run(0.1);
    game.take_samples().iter().any(|sample| sample.abs() > 1e-3)
}

/// How far a downward ray from a height of 9 goes at this X and Z, in whole metres. It is 7 over
/// the wall of [`WORKS`], whose top is at 2, and `None` where there is no body.
pub(crate) fn depth_at(game: &TestGame, x: f64, z: f64) -> Option<f64> {
    let above = DVec3::new(x, 9.0, z);
    let hit = game.physics().cast_ray(above, above.with_y(-9.0)).unwrap();
    hit.map(|hit| hit.distance.round())
}

#[test]
fn a_script_sees_the_same_names_alone_and_placed() {
    let folder = scene_folder(
        r#"fn event(e) {
            if e.kind != "enter" || e.trigger != "plate" { return; }
            let ball = position("ball");
            set_camera(#{ name: "lens" });
            print([e.entity, ray([ball[0], 9, 0], ball).entity, create("crate", ball), create("crate", ball),
                camera().name, position("Door")[0] - position("plate")[0], position("house/Door") == position("Door")]);
        }"#,
    );
    // The second `create` returns `()`, because the pool has only one crate. The door is at X = 3
    // and the plate at X = 1, so they are 2 apart.
    let line = r#"["ball", "ball", "crate.1", (), "lens", 2.0, true]"#;
    let mut alone = TestGame::new(&folder, &[ROOM]);
    alone.run(0.5);
    assert_lines(&mut alone, &[line]);

    let mut placed = two_rooms(&folder, "");
    placed.run(0.5);
    assert_lines(&mut placed, &[line, line]);
    assert_eq!(placed.position("hall/crate.1").x.round(), 11.0);
    assert_eq!(placed.position("room/crate.1").x.round(), 21.0);
}

#[test]
fn names_are_looked_up_outwards_and_a_shadowed_one_is_absolute() {
    let folder = scene_folder(
        r#"fn start() {
            print([position("ball")[0], position("lamp")[0], position("moon")[0], position("/ball")[0]]);
            print(ray([-7, 9, 0], [-7, -9, 0]).entity);
        }"#,
    );
    folder.write(
        "wing.scene.toml",
        "model = [{ name = 'hall', source = 'room.scene.toml' }]
        node = [{ name = 'lamp', position = [2, 0, 0] }]",
    );
    let wing = "{ name = 'wing', source = 'wing.scene.toml', position = [10, 0, 0] }";
    let ball = "{ name = 'ball', source = 'block.glb', position = [-7, 0, 0], body = 'static' }";
    let nodes = "node = [{ name = 'lamp' }, { name = 'moon', position = [5, 0, 0] }]";
    let mut game = TestGame::new(&folder, &[&models(&[wing, ball]), nodes]);
    game.run(0.02);
    // These are the room's ball, the wing's lamp, the main scene's moon and the main scene's ball.
    assert_lines(&mut game, &["[11.0, 12.0, 5.0, -7.0]", "/ball"]);
}

#[test]
fn a_script_learns_its_scope_which_names_its_placement() {
    let folder = scene_folder("fn start() { print([scope(), position(scope())[0]]); }");
    let mut game = two_rooms(&folder, "");
    game.run(0.02);
    assert_lines(&mut game, &[r#"["hall/", 10.0]"#, r#"["room/", 20.0]"#]);
}

#[test]
fn each_copy_of_a_script_has_a_state_that_is_saved() {
    let folder = scene_folder(
        r#"fn start() { this.sum = 0.0; } fn step(s) { this.sum += position("plate")[0]; print(this.sum); }"#,
    );
    let mut game = two_rooms(&folder, "");
    game.run(2.0 / 60.0);
    let mut loaded = TestGame::open(&folder);
    loaded.load_from_string(&game.save_to_string()).unwrap();
    loaded.run(1.0 / 60.0);
    // The plates are at X = 11 and X = 21. Each is added twice before the save, and once after it.
    assert_lines(&mut loaded, &["33.0", "63.0"]);
}

/// Places 300 copies of a scene that has only this script.
fn many_copies(script: &str) -> TestGame {
    let folder = Folder::default();
    folder
        .write("cell.rhai", script)
        .write("cell.scene.toml", "script = [{ source = 'cell.rhai' }]");
    let mut game = TestGame::new(
        &folder,
        &[&models(&["{ source = 'cell.scene.toml' }"; 300])],
    );
    game.run(2.0 / 60.0);
    game
}

#[test]
fn copies_of_a_script_share_their_constants_their_budget_and_their_warnings() {
    // A table for each copy would be 300 MiB.
    let mut game = many_copies("const TABLE = blob(1 << 20); fn start() { print(1); }");
    assert_eq!(game.take_faults(), [""; 0]);
    assert!(!game.lines.is_empty());

    // Each copy's work is within a budget, and that of all of them is not.
    let work = "let a = blob(1 << 20); for i in 0..50 { let b = a; }";
    for (body, cause) in [(work, "operations"), (r#"position("x")"#, "no entity")] {
        let faults = many_copies(&format!("fn step(s) {{ {body} }}")).take_faults();
        assert!(faults.len() == 1 && faults[0].contains(cause), "{faults:?}");
    }
}

#[test]
fn a_renamed_script_finds_its_saved_state() {
    let script =
        "fn start() { this.steps = 0; } fn step(s) { this.steps += 1; print(this.steps); }";
    let folder = Folder::default();
    folder.write("old.rhai", script).write("new.rhai", script);
    let mut old = TestGame::new(&folder, &["script = [{ source = 'old.rhai' }]"]);
    old.run(5.0 / 60.0);
    assert_eq!(
        cook(&folder, &["script = [{ source = 'new.rhai' }]"]),
        [""; 0]
    );
    let mut new = TestGame::of_pack(open_with_former_name(&folder, "old.rhai"));
    new.load_from_string(&old.save_to_string()).unwrap();
    new.run(1.0 / 60.0);
    // Five steps were saved, and this is the sixth.
    assert_lines(&mut new, &["6"]);
    assert!(!new.save_to_string().contains("old.rhai"));
}

/// Opens `a.pack` with a mod that gives its scene's script a former name.
fn open_with_former_name(folder: &Folder, former_name: &str) -> Pack {
    let pack = open_pack(&folder.path("a.pack")).unwrap();
    let scene = pack.library().find("a.scene.toml").unwrap();
    let (mut prefab, _) = pack.library().read(&scene, Prefab::open).unwrap();
    prefab.scene.game.as_mut().unwrap().scripts[0].former_names = vec![former_name.into()];
    let mut contents = PackContents::default();
    let mut record = AssetRecord::from(scene);
    record.artefact = contents.embed(prefab.write());
    contents.assets.insert(scene.name.into(), record);
    let mut bytes = Vec::new();
    contents
        .write(None, &mut |_| unreachable!(), &mut bytes)
        .unwrap();
    folder.write("mod.pack", bytes);
    let mut options = OpenOptions::default();
    options.mounts.push(folder.path("mod.pack"));
    Pack::open_with(pack.path(), &options, |_, _| unreachable!()).unwrap()
}

#[test]
fn the_world_follows_paths_as_the_cook_does() {
    let folder = scene_folder("");
    let rig =
        "camera = [{ name = 'eye', main = true, rig = { anchor = 'hall/house/Door', arm = 0 } }]";
    let game = two_rooms(&folder, rig);
    assert_eq!(
        game.position("eye").with_y(0.0),
        DVec3::new(13.0, 0.0, -2.0)
    );
    for (path, x) in [
        ("Door", Some(13.0)),
        ("room/house/Door", Some(23.0)),
        ("room/house/Wall/Door", Some(23.0)),
        ("room/house/in/out", Some(20.0)),
        ("hall/Door", Some(13.0)),
        // Each name must be that of a node below the one before it, and must not be empty.
        ("hall/ball/Door", None),
        ("hall/house/Door/Wall", None),
        ("hall/house/", None),
        ("", None),
    ] {
        let found = game.world.find(path);
        assert_eq!(
            found.map(|node| game.world.to_world(node).translation.x),
            x,
            "{path}"
        );
        let expected = find_node(&game.world.scene().nodes, path);
        assert_eq!(found.map(|node| node.index() as usize), expected, "{path}");
    }
}

#[test]
fn bodies_joints_triggers_and_sounds_work_where_their_scene_is_placed() {
    let folder = scene_folder("");
    // A quarter turn takes +X to -Z. That brings the bell within its range of the listener.
    let place = |degrees: u32| {
        let works = format!(
            "{{ name = 'works', source = 'works.scene.toml', position = [0, 0, 9], rotation = [0, {degrees}, 0] }}"
        );
        let mut game = TestGame::new(&folder, &[&models(&[&works])]);
        game.listen(Output::Offline).unwrap();
        game
    };
    assert!(!is_audible(&mut place(0)));
    let mut game = place(90);
    assert!(is_audible(&mut game));
    game.run(0.6);
    let arm = game.position("works/bob") - DVec3::new(0.0, 5.0, 9.0);
    assert!(
        (arm.length() - 2.0).abs() < 0.02 && arm.x.abs() < 0.01 && arm.y < -1.5,
        "{arm}"
    );
    let entered = Event::Enter {
        trigger: "works/gate".into(),
        entity: "works/bob".into(),
    };
    assert!(game.events.contains(&entered), "{:?}", game.events);
    // The turn has moved the wall to X = 0, Z = 3. Without it, the wall would be at X = 6, Z = 9.
    assert_eq!(depth_at(&game, 0.0, 3.0), Some(7.0));
    assert_eq!(depth_at(&game, 6.0, 9.0), None);
}

#[test]
fn an_entry_follows_the_bone_that_is_its_parent() {
    let hero = "{ name = 'hero', source = 'figure.glb', animator = 'gait' }";
    let animator = "animator = [{ name = 'gait', states = [{ name = 'go', clip = 'Walk' }] }]";
    let sword = "node = [{ name = 'sword', parent = 'hero/LeftHand', label = { text = 'a' } }]";
    let mut game = TestGame::new(&asset_folder(), &[&models(&[hero]), animator, sword]);
    game.run(0.1);
    let before = game.position("sword") - game.position("hero");
    game.run(0.4);
    let hand = game.world.find("hero/LeftHand").unwrap();
    assert_eq!(
        game.position("sword"),
        game.world.to_world(hand).translation
    );
    assert!(before.distance(game.position("sword") - game.position("hero")) > 0.05);
}
