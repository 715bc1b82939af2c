//! Loads models and scenes by name, and reads all that they refer to.

use std::ffi::CStr;

use cookhouse_c::*;
use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::{Folder, shapes};

use crate::support::*;

const YARD: &str = r#"
version = 1
camera = [{ name = "eye", position = [0, 1, 6], target = [0, 1, 0], fov = 90 }]
light = [{ name = "lamp", kind = "point", position = [0, 3, 0], intensity = 500, range = 10 }]
script = [{ source = "rules.rhai" }]
model = [
    { name = "left", source = "flag.glb", position = [-10, 0, 0], tint = [1, 0, 0] },
    { name = "right", source = "flag.glb", position = [10, 0, 0] },
    { name = "crate", source = "crate.glb", body = "dynamic", mass = 7 },
]
"#;

fn cooked_yard() -> Folder {
    cooked_flag(&[
        ("yard.scene.toml", YARD.as_bytes()),
        ("rules.rhai", b"fn start() {}"),
        ("crate.glb", &glb(&shapes::cube(), &[matte([1.0; 3])], &[])),
    ])
}

#[track_caller]
fn node_index(scene: &CookhouseScene, path: &CStr) -> u32 {
    // SAFETY: the path is a string.
    let index = unsafe { cookhouse_find_node(Some(scene), path.as_ptr()) };
    assert_ne!(index, COOKHOUSE_NO_INDEX, "{}", error());
    index
}

#[track_caller]
fn node<'a>(scene: &'a CookhouseScene, path: &CStr) -> &'a CookhouseNode {
    &array(scene.nodes, scene.node_count)[node_index(scene, path) as usize]
}

/// The index of each node that has a flag's mesh.
fn flag_indices(scene: &CookhouseScene) -> Vec<u32> {
    let nodes = (0..).zip(array(scene.nodes, scene.node_count));
    let flags = nodes.filter(|(_, node)| text(node.name) == "Flag" && !node.mesh.is_null());
    flags.map(|(index, _)| index).collect()
}

#[track_caller]
fn assert_translation(matrix: &CookhouseMatrix, [x, y, z]: [f64; 3]) {
    let mut pairs = matrix.columns[3].into_iter().zip([x, y, z, 1.0]);
    assert!(pairs.all(|(a, b)| (a - b).abs() < 0.01), "{matrix:?}");
}

#[test]
fn a_material_has_its_factors_and_each_slots_texture_and_sampler() {
    let folder = cooked_flag(&[]);
    let library = open(&folder, "art.pack");
    let model = load(&library, c"flag.glb");
    let by_itself = cookhouse_read_material(Some(&library), id(c"flag.glb#material/Cloth"));
    let by_itself = Owned::new(by_itself);
    for material in [one(model.materials), &by_itself] {
        assert_eq!(material.base_color, [1.0, 0.5, 0.25, 1.0]);
        assert_eq!([material.metallic, material.roughness], [0.125, 0.75]);
        assert_eq!(material.alpha_mode, CookhouseAlphaMode::Mask);
        assert!(material.alpha_cutoff == 0.25 && material.is_double_sided);
        let [texture_use] = array(material.textures, material.texture_count) else {
            panic!("it has {} textures", material.texture_count);
        };
        assert_eq!(texture_use.slot, CookhouseSlot::BaseColor);
        assert_eq!(
            texture_use.wrap,
            [CookhouseWrap::Clamp, CookhouseWrap::Mirror]
        );
        assert!(texture_use.uv_set == 1 && texture_use.is_nearest);
        assert_eq!(
            texture_use.uv_transform,
            [[2.0, 0.0], [0.0, 3.0], [0.5, 0.25]]
        );

        let texture = Owned::new(cookhouse_open_texture(Some(&library), texture_use.texture));
        assert_eq!([texture.width, texture.height, texture.levels], [16, 8, 5]);
        let mip = Owned::new(cookhouse_read_texture_mip(Some(&texture), 4));
        assert_eq!(array(mip.bytes, mip.byte_count), [200, 100, 50, 255]);
        assert_fails(cookhouse_read_texture_mip(Some(&texture), 5), "no mip 5");
    }
}

#[test]
fn a_deformable_mesh_has_its_levels_influences_and_morphs() {
    let folder = cooked_flag(&[]);
    let library = open(&folder, "art.pack");
    let model = load(&library, c"flag.glb");
    let flag = &array(model.nodes, model.node_count)[flag_indices(&model)[0] as usize];
    let deformable = one(flag.mesh).deformable;
    let mesh = Owned::new(cookhouse_read_deformable(Some(&library), deformable));
    let part = one(one(mesh.levels).parts);
    assert_eq!(
        [mesh.part_count, part.first_index, part.index_count],
        [1, 0, 3]
    );

    let shape = one(one(mesh.morphs).shapes);
    let delta = one(shape.deltas);
    assert!(shape.delta_count == 1 && delta.position == [0.0, 0.0, 1.0]);
    let top = delta.vertex as usize;
    let vertex = &array(mesh.vertices, mesh.vertex_count)[top];
    assert_eq!(vertex.position, [1.0, 2.0, 0.5]);
    assert_eq!(vertex.uvs[1], [0.5, 0.0]);

    let starts = array(mesh.influence_starts, mesh.vertex_count + 1);
    let influences = array(mesh.influences, mesh.influence_count);
    let mut weights = [0.0; 2];
    for influence in &influences[starts[top] as usize..starts[top + 1] as usize] {
        weights[influence.joint as usize] = influence.weight;
    }
    assert_eq!(weights, [0.25, 0.75]);
}

#[test]
fn each_placement_has_its_joints_and_is_posed_where_it_stands() {
    let folder = cooked_yard();
    let scene = load(&open(&folder, "art.pack"), c"yard.scene.toml");
    let nodes = array(scene.nodes, scene.node_count);
    let [left, right] = flag_indices(&scene).try_into().unwrap();
    assert_eq!(one(nodes[left as usize].mesh).tint, [1.0, 0.0, 0.0]);
    let flag = &nodes[right as usize];
    let skin = &array(scene.skins, scene.skin_count)[one(flag.mesh).skin as usize];
    let tip = &array(skin.joints, skin.joint_count)[1];
    assert_eq!(tip.node, node_index(&scene, c"right/Tip"));
    assert_translation(&tip.inverse_bind, [0.0, -1.0, 0.0]);
    assert_translation(&node(&scene, c"right/Tip").local, [0.0, 1.0, 0.0]);
    assert_translation(&node(&scene, c"right/Tip").world, [10.0, 1.0, 0.0]);

    let rig = &array(scene.rigs, scene.rig_count)[flag.rig as usize];
    let clip = Owned::new(cookhouse_read_clip(
        Some(one(scene.library)),
        *one(rig.clips),
    ));
    assert_eq!(text(clip.name), "Wave");
    assert_eq!([clip.start, clip.end], [0.0, 2.0]);
    let tracks = array(clip.tracks, clip.track_count);
    let is_slide = |track: &&CookhouseTrack| track.property == CookhouseProperty::Translation;
    let slide = tracks.iter().find(is_slide).unwrap();
    assert_eq!(rig.first_node + slide.node, tip.node);
    let keys = array(slide.values, slide.key_count * slide.floats_per_key);
    assert!((keys[keys.len() - 3] - 4.0).abs() < 0.01, "{keys:?}");

    let sample = |rig, seconds| cookhouse_sample_pose(Some(&scene), rig, Some(&clip), seconds);
    let pose = Owned::new(sample(flag.rig, 2.0));
    let posed = |index| &array(pose.nodes, pose.node_count)[(index - pose.first_node) as usize];
    assert_translation(&posed(tip.node).local, [4.0, 1.0, 0.0]);
    assert_translation(&posed(tip.node).world, [9.0, 4.0, 0.0]);
    let weight = one(posed(right).morph_weights);
    assert!((weight - 1.0).abs() < 0.01);
    assert_fails(sample(2, 0.0), "no rig 2");
    assert_fails(sample(0, f64::NAN), "not finite");
}

#[test]
fn a_scene_has_its_lights_cameras_bodies_shapes_and_scripts() {
    let folder = cooked_yard();
    let library = open(&folder, "art.pack");
    let scene = load(&library, c"yard.scene.toml");
    let light = one(node(&scene, c"lamp").light);
    assert_eq!(light.kind, CookhouseLightKind::Point);
    assert_eq!([light.intensity, light.range], [500.0, 10.0]);
    assert_eq!(one(node(&scene, c"eye").camera).fov_y, 90f32.to_radians());

    let body = one(node(&scene, c"crate").body);
    assert!(body.is_dynamic && body.mass == 7.0);
    let shape = Owned::new(cookhouse_read_shape(Some(&library), body.shape));
    let volume = shape.volume * body.shape_scale.powi(3);
    assert!((volume - 8.0).abs() < 0.1, "{volume}");
    assert!(array(shape.bytes, shape.byte_count).starts_with(b"OXJSHAPE"));

    let script = Owned::new(cookhouse_read_file(Some(&library), id(c"rules.rhai")));
    assert_eq!(text(script.bytes.cast()), "fn start() {}");
}
