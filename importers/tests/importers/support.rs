//! Files in memory, and questions to ask of a model.

use std::collections::BTreeMap;
use std::fmt::Debug;

use cookhouse_formats::animation::{Pose, Surface};
use cookhouse_formats::scene::{Material, world_transforms};
use cookhouse_importers::{Files, Format, ImportError, Model};
use glam::{DVec3, Vec3};

struct Folder<'a>(BTreeMap<&'a str, &'a [u8]>);

impl Files for Folder<'_> {
    fn read(&mut self, reference: &str) -> std::io::Result<Option<Vec<u8>>> {
        Ok(self.0.get(reference).map(|bytes| bytes.to_vec()))
    }
}

/// Imports beside `files`, and checks that a model keeps its documented promises.
pub(crate) fn import(
    format: Format,
    bytes: &[u8],
    files: &[(&str, &[u8])],
) -> Result<Model, ImportError> {
    cookhouse_importers::import(format, bytes, &mut Folder(files.iter().copied().collect()))
        .inspect(check)
}

fn check(model: &Model) {
    for (index, node) in model.nodes.iter().enumerate() {
        assert!(node.parent.is_none_or(|parent| (parent as usize) < index));
        assert!(node.transform.affine().is_finite());
        assert!(node.camera.is_none_or(|camera| camera.check().is_ok()));
        if let Some(used) = &node.mesh {
            assert_eq!(
                used.materials.len(),
                model.meshes[used.mesh as usize].parts.len()
            );
            assert!(
                used.material_lists()
                    .flatten()
                    .all(|&material| (material as usize) < model.materials.len())
            );
            if let Some(deform) = &used.deform {
                let (mesh, moves) = &model.deformables[deform.mesh as usize];
                let joints = deform
                    .skin
                    .map_or(0, |skin| model.skins[skin as usize].joints.len());
                assert!(moves.fits(mesh.positions.len()) && moves.joints() <= joints);
                assert_eq!(deform.weights.len(), moves.morphs.len());
            }
        }
    }
    let joints = model
        .skins
        .iter()
        .flat_map(|skin| &skin.joints)
        .map(|joint| joint.0);
    let driven = model
        .clips
        .iter()
        .flat_map(|(_, clip)| &clip.tracks)
        .map(|track| track.node);
    assert!(
        joints
            .chain(driven)
            .all(|node| (node as usize) < model.nodes.len())
    );
    for mesh in model
        .meshes
        .iter()
        .chain(model.deformables.iter().map(|(mesh, _)| mesh))
    {
        let count = mesh.positions.len();
        assert!(!mesh.parts.is_empty() && !mesh.parts.contains(&0));
        assert_eq!(
            mesh.parts.iter().sum::<u32>() as usize * 3,
            mesh.indices.len()
        );
        assert!(mesh.indices.iter().all(|&index| (index as usize) < count));
        for (values, width) in [
            (mesh.positions.as_flattened(), 3),
            (mesh.normals.as_flattened(), 3),
            (mesh.tangents.as_flattened(), 4),
            (mesh.uvs[0].as_flattened(), 2),
            (mesh.uvs[1].as_flattened(), 2),
            (mesh.colors.as_flattened(), 4),
        ] {
            assert!(values.is_empty() || values.len() == count * width);
            assert!(values.iter().all(|value| value.is_finite()));
        }
    }
    let mut textures = model
        .materials
        .iter()
        .flat_map(|material| material.textures.values());
    assert!(textures.all(|used| (used.texture as usize) < model.images.len()));
}

/// Every triangle in world space.
pub(crate) fn triangles(model: &Model) -> Vec<[DVec3; 3]> {
    let mut triangles = Vec::new();
    for (node, world) in model.nodes.iter().zip(world_transforms(&model.nodes)) {
        let Some(used) = &node.mesh else { continue };
        let mesh = &model.meshes[used.mesh as usize];
        let place =
            |index: u32| world.transform_point3(Vec3::from(mesh.positions[index as usize]).into());
        triangles.extend(
            mesh.indices
                .as_chunks::<3>()
                .0
                .iter()
                .map(|corners| corners.map(place)),
        );
    }
    triangles
}

/// Asserts where the vertex that was bound at `bound` is in the world, at a moment of the first clip.
#[track_caller]
pub(crate) fn assert_carried(model: &Model, time: f64, bound: [f32; 3], expected: [f32; 3]) {
    let mut nodes = model.nodes.clone();
    nodes.pose(&model.clips[0].1, time);
    let to_world = world_transforms(&nodes);
    let holder = nodes.iter().position(|node| node.mesh.is_some()).unwrap();
    let mut surface = Surface {
        positions: vec![bound.into()],
        ..Surface::default()
    };
    if let Some(deform) = &nodes[holder].mesh.as_ref().unwrap().deform {
        let (mesh, moves) = &model.deformables[deform.mesh as usize];
        let vertex = mesh
            .positions
            .iter()
            .position(|&position| position == bound)
            .unwrap();
        let joints = deform.skin.map_or(Vec::new(), |skin| {
            model.skins[skin as usize].matrices(&to_world)
        });
        surface.deform(
            &moves.for_vertices(&[vertex as u32]),
            &deform.weights,
            &joints,
        );
    }
    surface.carry(|_| to_world[holder]);
    assert_near(surface.positions[0].into(), expected);
}

pub(crate) fn area(model: &Model) -> f64 {
    triangles(model)
        .iter()
        .map(|&[a, b, c]| (b - a).cross(c - a).length() / 2.0)
        .sum()
}

#[track_caller]
pub(crate) fn assert_bounds(model: &Model, low: [f64; 3], high: [f64; 3]) {
    let points = triangles(model).into_flattened();
    let found = [DVec3::min, DVec3::max].map(|pick| points.iter().copied().reduce(pick).unwrap());
    assert!(
        found[0].abs_diff_eq(low.into(), 1e-5) && found[1].abs_diff_eq(high.into(), 1e-5),
        "{found:?}"
    );
}

#[track_caller]
pub(crate) fn assert_near<const N: usize>(found: [f32; N], expected: [f32; N]) {
    assert!(
        found
            .iter()
            .zip(expected)
            .all(|(a, b)| (a - b).abs() < 1e-3),
        "{found:?} is not {expected:?}"
    );
}

#[track_caller]
pub(crate) fn assert_warns(model: &Model, words: &str) {
    assert!(
        model.warnings.iter().any(|warning| warning.contains(words)),
        "{:?} lacks {words:?}",
        model.warnings
    );
}

#[track_caller]
pub(crate) fn assert_refused(result: Result<impl Debug, ImportError>, words: &str) {
    let message = result.expect_err(words).to_string();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}

pub(crate) fn material<'a>(model: &'a Model, name: &str) -> &'a Material {
    model
        .materials
        .iter()
        .find(|material| material.name == name)
        .unwrap()
}
