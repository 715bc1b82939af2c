//! Walks the default scene's hierarchy and imports what its nodes carry.

use std::collections::BTreeMap;

use cookhouse_formats::scene::{MeshUse, Node, Transform};
use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::material::Materials;
use super::schema::{self, Attributes, Document};
use super::{item, label, mesh, optics};
use crate::builder::Builder;
use crate::error::{Result, bail, ensure};
use crate::limits;

pub(super) fn import(document: &Document, buffers: &Buffers, builder: &mut Builder) -> Result<()> {
    limits::NODES.check(document.nodes.len() as u64)?;
    let parentless = check_hierarchy(&document.nodes)?;
    let roots = match document.scene {
        None if document.scenes.is_empty() => &parentless,
        scene => &item(&document.scenes, scene.unwrap_or(0), "scene")?.nodes,
    };
    if !document.animations.is_empty() {
        builder.warn("animation is left out");
    }
    let mut walk = Walk { buffers, builder, materials: Materials::default(), meshes: BTreeMap::new() };
    let mut seen = vec![false; document.nodes.len()];
    let mut pending: Vec<(usize, Option<u32>)> = roots.iter().rev().map(|&root| (root, None)).collect();
    while let Some((index, parent)) = pending.pop() {
        let node = item(&document.nodes, index, "node")?;
        ensure!(!std::mem::replace(&mut seen[index], true), "node {index} appears twice in the scene");
        let added = walk.node(node, parent).map_err(|error| error.within(label("node", index, &node.name)))?;
        pending.extend(node.children.iter().rev().map(|&child| (child, Some(added))));
    }
    Ok(())
}

/// Checks that the nodes form trees, and returns their roots.
fn check_hierarchy(nodes: &[schema::Node]) -> Result<Vec<usize>> {
    let mut has_parent = vec![false; nodes.len()];
    for &child in nodes.iter().flat_map(|node| &node.children) {
        item(nodes, child, "node")?;
        ensure!(!std::mem::replace(&mut has_parent[child], true), "node {child} has two parents or is in a cycle");
    }
    let roots: Vec<usize> = (0..nodes.len()).filter(|&node| !has_parent[node]).collect();
    let (mut reached, mut pending) = (vec![false; nodes.len()], roots.clone());
    while let Some(node) = pending.pop() {
        reached[node] = true;
        pending.extend(&nodes[node].children);
    }
    if let Some(node) = reached.iter().position(|reached| !reached) {
        bail!("node {node} is in or below a cycle of nodes");
    }
    Ok(roots)
}

struct Walk<'a, 'data> {
    buffers: &'a Buffers<'data>,
    builder: &'a mut Builder,
    materials: Materials,
    /// `None` for a mesh without triangles.
    meshes: BTreeMap<usize, Option<MeshUse>>,
}

impl Walk<'_, '_> {
    fn node(&mut self, source: &schema::Node, parent: Option<u32>) -> Result<u32> {
        let document = self.buffers.document;
        let mut node = Node::new(&source.name, parent, transform(source)?);
        node.camera = source.camera.map(|index| optics::camera(document, index)).transpose()?;
        node.light = source.extensions.punctual.as_ref().map(|used| optics::light(document, used.light)).transpose()?;
        node.mesh = source.mesh.map(|index| self.mesh(index)).transpose()?.flatten();
        if source.skin.is_some() {
            self.builder.warn("skins are left out; their meshes keep the rest pose");
        }

        let instances = match node.mesh {
            Some(_) => self.instances(&source.extensions.instancing.attributes)?,
            None => None,
        };
        let Some(instances) = instances else { return self.builder.node(node) };
        let mesh = node.mesh.take();
        let added = self.builder.node(node)?;
        for transform in instances {
            let mut instance = Node::new("", Some(added), transform);
            instance.mesh = mesh.clone();
            self.builder.node(instance)?;
        }
        Ok(added)
    }

    fn mesh(&mut self, index: usize) -> Result<Option<MeshUse>> {
        if let Some(known) = self.meshes.get(&index) {
            return Ok(known.clone());
        }
        let source = item(&self.buffers.document.meshes, index, "mesh")?;
        let used = self.add_mesh(source).map_err(|error| error.within(label("mesh", index, &source.name)))?;
        self.meshes.insert(index, used.clone());
        Ok(used)
    }

    fn add_mesh(&mut self, source: &schema::Mesh) -> Result<Option<MeshUse>> {
        let (mesh, materials) = mesh::read(source, self.buffers, self.builder)?;
        if mesh.parts.is_empty() {
            return Ok(None);
        }
        let mesh = self.builder.mesh(mesh)?;
        let materials = materials.into_iter().map(|index| self.materials.get(index, self.buffers, self.builder));
        Ok(Some(MeshUse::new(mesh, materials.collect::<Result<_>>()?)))
    }

    /// The transforms of `EXT_mesh_gpu_instancing`, if the node has any.
    fn instances(&self, attributes: &Attributes) -> Result<Option<Vec<Transform>>> {
        let translations = self.instance_attribute::<3>(attributes, "TRANSLATION")?;
        let rotations = self.instance_attribute::<4>(attributes, "ROTATION")?;
        let scales = self.instance_attribute::<3>(attributes, "SCALE")?;
        let counts = [translations.len(), rotations.len(), scales.len()];
        let Some(count) = counts.into_iter().find(|&count| count > 0) else { return Ok(None) };
        ensure!(counts.iter().all(|&other| other == 0 || other == count), "the instance attributes differ in length");
        let instance = |at: usize| {
            let (translation, rotation, scale) = (widen(&translations, at), widen(&rotations, at), widen(&scales, at));
            trs(translation, rotation, scale)
        };
        Ok(Some((0..count).map(instance).collect()))
    }

    fn instance_attribute<const N: usize>(&self, attributes: &Attributes, name: &str) -> Result<Vec<[f32; N]>> {
        let mut values = Vec::new();
        if let Some(&index) = attributes.get(name) {
            let accessor = Accessor::open(self.buffers, index, N..=N).map_err(|error| error.within(name))?;
            ensure!(accessor.count > 0, "{name} has no instances");
            self.builder.expect_nodes(accessor.count)?;
            accessor.append_floats(&mut values);
        }
        Ok(values)
    }
}

fn widen<const N: usize>(values: &[[f32; N]], at: usize) -> Option<[f64; N]> {
    values.get(at).map(|value| value.map(f64::from))
}

fn transform(node: &schema::Node) -> Result<Transform> {
    // Some exporters write an identity matrix beside the real translation, rotation and scale.
    match node.matrix.as_ref().map(DMat4::from_cols_array).filter(|matrix| *matrix != DMat4::IDENTITY) {
        Some(matrix) => {
            ensure!(matrix.row(3).abs_diff_eq(DVec4::W, 1e-4), "the matrix is not affine");
            Ok(Transform::Matrix(DAffine3::from_mat4(matrix)))
        }
        None => Ok(trs(node.translation, node.rotation, node.scale)),
    }
}

fn trs(translation: Option<[f64; 3]>, rotation: Option<[f64; 4]>, scale: Option<[f64; 3]>) -> Transform {
    // Files round their quaternions, and a few write all zeros for no rotation.
    let rotation = rotation.filter(|rotation| *rotation != [0.0; 4]);
    Transform::Trs {
        translation: translation.map_or(DVec3::ZERO, DVec3::from),
        rotation: rotation.map_or(DQuat::IDENTITY, |rotation| DQuat::from_array(rotation).normalize()),
        scale: scale.map_or(DVec3::ONE, DVec3::from),
    }
}
