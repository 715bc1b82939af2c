//! Which collision shapes a build cooks. `player/game` has the tests of the shapes themselves.

use cookhouse_fixtures::glb::{Glb, glb, matte};
use cookhouse_fixtures::{Folder, shapes};
use serde_json::json;

use crate::support::{build_and_list, cook, cook_json};

/// A rock, and a table whose three authored colliders reuse its cube.
fn props(scene: &str) -> Folder {
    let mut table = Glb::of(&shapes::cube(), &[matte([1.0; 3])], &[]);
    let node = |name: &str, x: f32| json!({ "name": name, "mesh": 0, "translation": [x, 0, 0] });
    table.document["nodes"] = json!([
        node("top", 0.0),
        node("UCX_top_00", 0.0),
        node("UCX_top_01", 3.0),
        node("UBX_top", 6.0)
    ]);
    table.document["scenes"][0]["nodes"] = json!([0, 1, 2, 3]);
    let folder = Folder::default();
    folder.write(
        "rock.glb",
        glb(&shapes::boulder(20), &[matte([1.0; 3])], &[]),
    );
    folder
        .write("table.glb", table.bytes())
        .write("a.scene.toml", scene);
    folder
}

#[test]
fn shape_kind_follows_the_body_type_colliders_and_settings() {
    let folder = props(
        "model = [{ source = 'rock.glb', body = 'static' }, { source = 'rock.glb', body = 'dynamic' },
            { source = 'table.glb', body = 'dynamic' }, { source = 'rock.glb' },
            { source = 'rock.glb', body = 'dynamic', cook.collision.shape = 'sphere' }]",
    );
    assert_eq!(
        build_and_list(&folder, "a.scene.toml", "shapes", "kind"),
        json!(["mesh", "convex", "compound", "sphere"])
    );
    let pack = cook_json(&folder, "inspect out.pack");
    assert_eq!(
        [
            &pack["shapes"][2]["pieces"],
            &pack["instances"],
            &pack["bodies"]
        ],
        [3, 5, 4]
    );
    assert_eq!(
        build_and_list(&folder, "rock.glb", "shapes", "kind"),
        json!([])
    );
    assert_eq!(
        build_and_list(
            &folder,
            "rock.glb --set collision.shape=capsule",
            "shapes",
            "kind"
        ),
        json!(["capsule"])
    );
}

#[test]
fn placements_share_a_shape_unless_scaled_non_uniformly() {
    let placements = [
        "",
        ", rotation = [10, 20, 30]",
        ", scale = 1.2",
        ", scale = 1.9, rotation = [5, 0, 0]",
        ", scale = [1, 2, 1]",
    ];
    let models = placements
        .map(|placement| format!("{{ source = 'rock.glb', body = 'dynamic'{placement} }}"));
    let folder = props(&format!("model = [{}]", models.join(",")));
    assert!(
        (2..=3).contains(
            &build_and_list(&folder, "a.scene.toml", "shapes", "kind")
                .as_array()
                .unwrap()
                .len()
        )
    );
    assert_eq!(
        cook_json(&folder, "build a.scene.toml -o out.pack")["cooked"],
        0
    );
}

#[test]
fn bodies_that_jolt_cannot_simulate_are_refused() {
    for (keys, words) in [
        (
            "body = 'dynamic'\ncook.collision.shape = 'mesh'",
            ["a.scene.toml: line 2", "try `compound`"],
        ),
        (
            "body = 'static'\nposition = [9000, 0, 0]",
            ["a.scene.toml: line 2", "within 5000 m"],
        ),
        (
            "body = 'static'\nscale = [1, 0, 1]",
            ["a.scene.toml: line 2", "a scale of 0"],
        ),
        (
            "body = 'static'\nscale = 5000",
            ["rock.glb", "the limit is 4000 m"],
        ),
    ] {
        let folder = props(&format!("[[model]]\nsource = 'rock.glb'\n{keys}"));
        cook(&folder, "build a.scene.toml -o out.pack").assert_exit(1, &words);
    }
}
