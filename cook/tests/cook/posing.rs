//! Skins, morphs and clips, through the pack and out again.

use std::f32::consts::FRAC_1_SQRT_2;

use cookhouse_fixtures::glb::{Glb, matte};
use cookhouse_fixtures::{Folder, shapes};
use glam::{Quat, Vec3};
use serde_json::json;

use crate::support::{column, cook, cook_json, export};

/// glTF's code for this component type.
const UNSIGNED_BYTE: u32 = 5121;

/// A square whose upper corners are skinned to a joint. Over one second, the clip `turn` rotates the joint
/// by 90 degrees about +Z, and the clip `swell` morphs every corner by 2 along +Z.
pub(crate) fn flag() -> Vec<u8> {
    let mut file = Glb::of(&shapes::square(), &[matte([1.0; 3])], &[]);
    // Each vertex has four joint indices. The first two vertices use joint 1, and the others joint
    // 0.
    let joints = file.add(
        &[1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0],
        "VEC4",
        UNSIGNED_BYTE,
        4,
    );
    let weights = file.floats(&[1.0, 0.0, 0.0, 0.0].repeat(4), "VEC4", 4);
    let offsets = file.floats(&[0.0, 0.0, 2.0].repeat(4), "VEC3", 4);
    let ramp = file.floats(&[0.0, 1.0], "SCALAR", 2);
    let turns = file.floats(
        &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2],
        "VEC4",
        2,
    );
    let clip = |name: &str, node: u32, path: &str, output: usize| {
        let channel = json!({ "sampler": 0, "target": { "node": node, "path": path } });
        json!({ "name": name, "samplers": [{ "input": ramp, "output": output }], "channels": [channel] })
    };
    let document = &mut file.document;
    let primitive = &mut document["meshes"][0]["primitives"][0];
    primitive["attributes"]["JOINTS_0"] = joints.into();
    primitive["attributes"]["WEIGHTS_0"] = weights.into();
    primitive["targets"] = json!([{ "POSITION": offsets }]);
    document["nodes"] = json!([{ "mesh": 0, "skin": 0 }, { "children": [2] }, {}]);
    document["scenes"][0]["nodes"] = json!([0, 1]);
    document["skins"] = json!([{ "joints": [1, 2] }]);
    document["animations"] = json!([
        clip("turn", 2, "rotation", turns),
        clip("swell", 0, "weights", ramp)
    ]);
    file.bytes()
}

fn two_flags() -> Folder {
    let folder = Folder::default();
    folder.write("flag.glb", flag());
    folder.write(
        "a.scene.toml",
        "model = [{ source = 'flag.glb' }, { source = 'flag.glb', position = [10, 0, 0] }]",
    );
    cook(&folder, "build a.scene.toml -o a.pack").success();
    folder
}

#[test]
fn export_poses_every_placement_at_the_given_clip_time() {
    let folder = two_flags();
    for (options, degrees, swell) in [
        ("", 0.0f32, 0.0),
        ("--time 0.5", 45.0, 0.0),
        ("--clip turn --time 0.25", 22.5, 0.0),
        ("--clip turn --time 9", 90.0, 0.0),
        ("--clip swell --time 0.75", 0.0, 1.5),
    ] {
        let corners = export(&folder, "out.glb", options).into_flattened();
        assert_eq!(corners.len(), 12);
        for (rest, offset_x) in shapes::square()
            .positions
            .into_iter()
            .flat_map(|rest| [(rest, 0.0), (rest, 10.0)])
        {
            let turn = Quat::from_rotation_z(if rest[1] > 0.0 {
                degrees.to_radians()
            } else {
                0.0
            });
            let wanted = turn * Vec3::from(rest) + Vec3::new(offset_x, 0.0, swell);
            assert!(
                corners
                    .iter()
                    .any(|corner| corner.abs_diff_eq(wanted, 1e-4)),
                "{options}: nothing is at {wanted}"
            );
        }
    }
}

#[test]
fn placements_share_skins_and_clips_and_clip_typos_get_a_hint() {
    let folder = two_flags();
    let pack = cook_json(&folder, "inspect a.pack");
    assert_eq!(
        (&pack["skins"], column(&pack["clips"], "name")),
        (&json!([2]), json!(["turn", "swell"]))
    );
    cook(&folder, "export a.pack -o out.glb --clip trun")
        .assert_exit(1, &["a.pack", "the nearest is `turn`"]);
    assert_eq!(
        cook_json(&folder, "build a.scene.toml -o a.pack")["cooked"],
        0
    );
}
