//! In-memory files, and assertions and measurements on a model.

use std::collections::BTreeMap;
use std::fmt::Debug;

use cookhouse_formats::animation::{Pose, Surface};
use cookhouse_formats::scene::{Material, MeshUse, world_transforms};
use cookhouse_importers::{
    FbxImporter, Files, Format, GltfImporter, ImportError, Mesh, Model, ObjImporter, PlyImporter,
    StlImporter, UsdImporter,
};
use glam::{DVec3, Vec3};

pub(crate) const GLTF: Format = Format::new(&GltfImporter);
pub(crate) const FBX: Format = Format::new(&FbxImporter);
pub(crate) const OBJ: Format = Format::new(&ObjImporter);
pub(crate) const USD: Format = Format::new(&UsdImporter);
pub(crate) const PLY: Format = Format::new(&PlyImporter);
pub(crate) const STL: Format = Format::new(&StlImporter);

struct MemoryFiles<'a>(BTreeMap<&'a str, &'a [u8]>);

impl Files for MemoryFiles<'_> {
    fn read(&mut self, reference: &str) -> std::io::Result<Option<Vec<u8>>> {
        Ok(self.0.get(reference).map(|bytes| bytes.to_vec()))
    }
}

/// Imports `bytes` with `files` as its neighbours, and checks the model's documented invariants.
pub(crate) fn import(
    format: Format,
    bytes: &[u8],
    files: &[(&str, &[u8])],
) -> Result<Model, ImportError> {
    cookhouse_importers::import(
        format,
        bytes,
        &mut MemoryFiles(files.iter().copied().collect()),
    )
    .inspect(check_invariants)
}

fn check_invariants(model: &Model) {
    for (index, node) in model.nodes.iter().enumerate() {
        assert!(node.parent.is_none_or(|parent| (parent as usize) < index));
        assert!(node.transform.affine().is_finite());
        assert!(node.camera.is_none_or(|camera| camera.check().is_ok()));
        if let Some(mesh_use) = &node.mesh {
            check_mesh_use(model, mesh_use);
        }
    }
    for skin in &model.skins {
        for &(node, _) in &skin.joints {
            assert!((node as usize) < model.nodes.len());
        }
    }
    for (_, clip) in &model.clips {
        for track in &clip.tracks {
            assert!((track.node as usize) < model.nodes.len());
        }
    }
    for mesh in &model.meshes {
        check_mesh(mesh);
    }
    for (mesh, _) in &model.deformables {
        check_mesh(mesh);
    }
    for material in &model.materials {
        for texture_use in material.textures.values() {
            assert!((texture_use.texture as usize) < model.images.len());
        }
    }
}

fn check_mesh_use(model: &Model, mesh_use: &MeshUse) {
    let part_count = model.meshes[mesh_use.mesh as usize].parts.len();
    assert_eq!(mesh_use.materials.len(), part_count);
    for &material in mesh_use.material_lists().flatten() {
        assert!((material as usize) < model.materials.len());
    }
    if let Some(deform) = &mesh_use.deform {
        let (mesh, deformation) = &model.deformables[deform.mesh as usize];
        let joint_count = deform
            .skin
            .map_or(0, |skin| model.skins[skin as usize].joints.len());
        assert!(deformation.fits(mesh.positions.len()) && deformation.joint_count() <= joint_count);
        assert_eq!(deform.weights.len(), deformation.morphs.len());
    }
}

fn check_mesh(mesh: &Mesh) {
    let count = mesh.positions.len();
    assert!(!mesh.parts.is_empty() && !mesh.parts.contains(&0));
    assert_eq!(
        mesh.parts.iter().sum::<u32>() as usize * 3,
        mesh.indices.len()
    );
    assert!(mesh.indices.iter().all(|&index| (index as usize) < count));
    check_attribute(&mesh.positions, count);
    check_attribute(&mesh.normals, count);
    check_attribute(&mesh.tangents, count);
    check_attribute(&mesh.uvs[0], count);
    check_attribute(&mesh.uvs[1], count);
    check_attribute(&mesh.colors, count);
}

fn check_attribute<const N: usize>(values: &[[f32; N]], vertex_count: usize) {
    assert!(values.is_empty() || values.len() == vertex_count);
    assert!(values.as_flattened().iter().all(|value| value.is_finite()));
}

/// Every triangle in world space.
pub(crate) fn triangles(model: &Model) -> Vec<[DVec3; 3]> {
    let mut triangles = Vec::new();
    for (node, world) in model.nodes.iter().zip(world_transforms(&model.nodes)) {
        let Some(mesh_use) = &node.mesh else { continue };
        let mesh = &model.meshes[mesh_use.mesh as usize];
        let to_world =
            |index: u32| world.transform_point3(Vec3::from(mesh.positions[index as usize]).into());
        for corners in mesh.indices.as_chunks::<3>().0 {
            triangles.push(corners.map(to_world));
        }
    }
    triangles
}

/// Asserts the world position, at `time` in the first clip, of the vertex whose bind position is given.
#[track_caller]
pub(crate) fn assert_posed_position(
    model: &Model,
    time: f64,
    bind_position: [f32; 3],
    expected: [f32; 3],
) {
    let mut nodes = model.nodes.clone();
    nodes.pose(&model.clips[0].1, time);
    let to_world = world_transforms(&nodes);
    let mesh_node = nodes.iter().position(|node| node.mesh.is_some()).unwrap();
    let mut surface = Surface {
        positions: vec![bind_position.into()],
        ..Surface::default()
    };
    if let Some(deform) = &nodes[mesh_node].mesh.as_ref().unwrap().deform {
        let (mesh, deformation) = &model.deformables[deform.mesh as usize];
        let vertex = mesh
            .positions
            .iter()
            .position(|&position| position == bind_position)
            .unwrap();
        let joints = deform.skin.map_or(Vec::new(), |skin| {
            model.skins[skin as usize].matrices(&to_world)
        });
        surface.deform(
            &deformation.for_vertices(&[vertex as u32]),
            &deform.weights,
            &joints,
        );
    }
    surface.transform_vertices(|_| to_world[mesh_node]);
    assert_near(surface.positions[0].into(), expected);
}

pub(crate) fn area(model: &Model) -> f64 {
    triangles(model)
        .iter()
        .map(|&[a, b, c]| (b - a).cross(c - a).length() / 2.0)
        .sum()
}

/// The sum of the triangles' normals, each as long as the triangle's area.
pub(crate) fn vector_area(model: &Model) -> DVec3 {
    let doubled: DVec3 = triangles(model)
        .iter()
        .map(|&[a, b, c]| (b - a).cross(c - a))
        .sum();
    doubled / 2.0
}

/// Asserts that two imports succeed and give the same model.
#[track_caller]
pub(crate) fn assert_same(found: Result<Model, ImportError>, expected: Result<Model, ImportError>) {
    assert_eq!(
        format!("{:?}", found.unwrap()),
        format!("{:?}", expected.unwrap())
    );
}

/// The text as Windows editors save it.
pub(crate) fn with_bom_and_crlf(text: &str) -> String {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
}

#[track_caller]
pub(crate) fn assert_bounds(model: &Model, min: [f64; 3], max: [f64; 3]) {
    let points = triangles(model).into_flattened();
    let found_min = points.iter().copied().reduce(DVec3::min).unwrap();
    let found_max = points.iter().copied().reduce(DVec3::max).unwrap();
    assert!(
        found_min.abs_diff_eq(min.into(), 1e-5) && found_max.abs_diff_eq(max.into(), 1e-5),
        "the bounds are {found_min} to {found_max}"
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
pub(crate) fn assert_warns(model: &Model, expected_text: &str) {
    assert!(
        model
            .warnings
            .iter()
            .any(|warning| warning.contains(expected_text)),
        "{:?} lacks {expected_text:?}",
        model.warnings
    );
}

#[track_caller]
pub(crate) fn assert_refused(result: Result<impl Debug, ImportError>, expected_text: &str) {
    let message = result.expect_err(expected_text).to_string();
    assert!(
        message.contains(expected_text),
        "{message:?} lacks {expected_text:?}"
    );
}

pub(crate) fn material<'a>(model: &'a Model, name: &str) -> &'a Material {
    model
        .materials
        .iter()
        .find(|material| material.name == name)
        .unwrap()
}
