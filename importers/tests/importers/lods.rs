//! Authored levels of detail.

use cookhouse_importers::Model;

use crate::fbx_file::{Fbx, properties};
use crate::support::{OBJ, import};

/// Each mesh's name, and the distances between which it is drawn.
fn ranges(model: &Model) -> Vec<(&str, Option<[f32; 2]>)> {
    let meshes = model
        .nodes
        .iter()
        .filter_map(|node| Some((node.name.as_str(), node.mesh.as_ref()?)));
    meshes
        .map(|(name, mesh_use)| (name, mesh_use.lod.map(|range| [range.near, range.far])))
        .collect()
}

#[test]
fn an_fbx_lod_group_swaps_at_its_thresholds_in_metres() {
    let mut file = Fbx::default();
    let thresholds = properties(&[
        ("Thresholds|Level0", &[500.0]),
        ("Thresholds|Level1", &[2000.0]),
    ]);
    let attribute = file.object("NodeAttribute", "", "LodGroup", &[thresholds]);
    let mesh = file.square(&[]);
    let group = file.node("tree", 0, &[], &[attribute]);
    for (name, visible) in [("near", 1.0), ("middle", 0.0), ("far", 0.0)] {
        file.node(name, group, &[("Visibility", &[visible])], &[mesh]);
    }
    let expected = [
        ("near", Some([0.0, 5.0])),
        ("middle", Some([5.0, 20.0])),
        ("far", Some([20.0, f32::INFINITY])),
    ];
    assert_eq!(ranges(&file.import().unwrap()), expected);
}

#[test]
fn lod_name_suffixes_group_siblings_with_default_distances() {
    let objects = ["rock_LOD0", "rock_lod2", "rock_LOD1", "tree_LOD1"]
        .map(|name| format!("o {name}\nf 1 2 3\n"));
    let model = import(
        OBJ,
        format!("v 0 0 0\nv 6 0 0\nv 0 8 0\n{}", objects.concat()).as_bytes(),
        &[],
    )
    .unwrap();
    // The triangle's box has a radius of 5, so the levels switch at 8 radii and then at twice that.
    // The tree has no other level, and so is not a LOD.
    let distances: Vec<_> = ranges(&model).into_iter().map(|(_, range)| range).collect();
    assert_eq!(
        distances,
        [
            Some([0.0, 40.0]),
            Some([80.0, f32::INFINITY]),
            Some([40.0, 80.0]),
            None
        ]
    );
}
