//! Walks the default scene's hierarchy and imports each node's mesh, camera and light.

use std::collections::BTreeMap;

use cookhouse_formats::scene::{MeshUse, Node, Transform};
use glam::DAffine3;

use super::animation::{self, ImportedNode};
use super::buffers::Buffers;
use super::lookup::{item, label};
use super::material::MaterialCache;
use super::parameters::animated_materials;
use super::schema::{self, Document};
use super::transform::{instance_transforms, node_transform};
use super::{camera_light, deformation, hierarchy, mesh};
use crate::builder::ModelBuilder;
use crate::error::{Result, ensure};
use crate::{ColliderKind, limits};

pub(super) fn import(
    document: &Document,
    buffers: &Buffers,
    builder: &mut ModelBuilder,
) -> Result<()> {
    limits::NODES.check(document.nodes.len() as u64)?;
    let parents = hierarchy::find_parents(&document.nodes)?;
    let all_roots = hierarchy::find_roots(&document.nodes, &parents)?;
    let roots = match document.scene {
        None if document.scenes.is_empty() => &all_roots,
        scene => &item(&document.scenes, scene.unwrap_or(0), "scene")?.nodes,
    };
    let mut importer = SceneImporter {
        buffers,
        builder,
        materials: MaterialCache::new(animated_materials(document)),
        meshes: BTreeMap::new(),
        skins: BTreeMap::new(),
        nodes: vec![None; document.nodes.len()],
    };
    importer.import_trees(roots)?;
    importer.import_skins(&parents)?;
    animation::import(&importer.nodes, buffers, importer.builder)
}

/// A node that is waiting to be imported.
struct PendingNode {
    /// Its index in the file.
    index: usize,
    /// Its parent's index in the model.
    parent: Option<u32>,
    parent_is_visible: bool,
}

/// A mesh that has been added to the model.
#[derive(Clone)]
struct ImportedMesh {
    mesh_use: MeshUse,
    /// The number of joints that its weights refer to. It is 0 if the mesh is not skinned.
    required_joints: usize,
}

/// Identifies one of the model's skins.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SkinKey {
    /// The skin's index in the file.
    index: usize,
    /// The node that is appended as an extra joint, if the mesh has vertices without weights.
    fallback_joint: Option<u32>,
}

struct SceneImporter<'a, 'data> {
    buffers: &'a Buffers<'data>,
    builder: &'a mut ModelBuilder,
    materials: MaterialCache,
    /// The meshes so far, by their index in the file and the size of their skin. A mesh without triangles is `None`.
    meshes: BTreeMap<(usize, Option<usize>), Option<ImportedMesh>>,
    /// The model's index for each skin. Skins are numbered when first used, and added after all nodes.
    skins: BTreeMap<SkinKey, u32>,
    /// There is an entry for each of the file's nodes, which is `None` until it is imported.
    nodes: Vec<Option<ImportedNode>>,
}

impl SceneImporter<'_, '_> {
    /// Imports the nodes depth first. The stack is explicit, as files may nest deeply.
    fn import_trees(&mut self, roots: &[usize]) -> Result<()> {
        let mut stack = Vec::new();
        for &index in roots.iter().rev() {
            stack.push(PendingNode {
                index,
                parent: None,
                parent_is_visible: true,
            });
        }
        while let Some(pending) = stack.pop() {
            let index = pending.index;
            let source = item(&self.buffers.document.nodes, index, "node")?;
            ensure!(
                self.nodes[index].is_none(),
                "node {index} appears twice in the scene"
            );
            let is_visible =
                pending.parent_is_visible && source.extensions.visibility.visible != Some(false);
            let imported = self
                .import_node(source, pending.parent, is_visible)
                .map_err(|error| error.context(label("node", index, &source.name)))?;
            for &child in source.children.iter().rev() {
                stack.push(PendingNode {
                    index: child,
                    parent: Some(imported.node),
                    parent_is_visible: is_visible,
                });
            }
            self.nodes[index] = Some(imported);
        }
        Ok(())
    }

    /// Adds one node to the model. A node that is not visible loses its light and its mesh, but it
    /// keeps its camera and can still be a joint. A collider keeps its mesh, which is never drawn.
    fn import_node(
        &mut self,
        source: &schema::Node,
        parent: Option<u32>,
        is_visible: bool,
    ) -> Result<ImportedNode> {
        let document = self.buffers.document;
        let mut node = Node::new(&source.name, parent, node_transform(source)?);
        if let Some(index) = source.camera {
            node.camera = Some(camera_light::camera(document, index)?);
        }
        if is_visible && let Some(light_use) = &source.extensions.punctual {
            node.light = Some(camera_light::light(document, light_use.light)?);
        }
        let joint_count = match source.skin {
            Some(index) => Some(item(&document.skins, index, "skin")?.joints.len()),
            None => None,
        };
        let keeps_mesh = is_visible || ColliderKind::from_node_name(&source.name).is_some();
        if keeps_mesh
            && let Some(index) = source.mesh
            && let Some(mesh) = self.get_or_import_mesh(index, joint_count)?
        {
            return self.add_node_with_mesh(source, node, mesh, joint_count);
        }
        Ok(ImportedNode::without_morphs(self.builder.add_node(node)?))
    }

    /// A plain mesh goes on `node` itself, a skinned mesh on an extra root node, and instances on child nodes.
    fn add_node_with_mesh(
        &mut self,
        source: &schema::Node,
        mut node: Node,
        mesh: ImportedMesh,
        joint_count: Option<usize>,
    ) -> Result<ImportedNode> {
        let mut mesh_use = mesh.mesh_use;
        if let Some(weights) = &source.weights {
            set_morph_weights(&mut mesh_use, weights);
        }
        let morph_count = mesh_use
            .deform
            .as_ref()
            .map_or(0, |deform| deform.weights.len());
        let instancing = &source.extensions.instancing.attributes;
        let instances = instance_transforms(instancing, self.buffers, self.builder)?;
        let skin = if mesh.required_joints > 0 {
            source.skin
        } else {
            None
        };
        if skin.is_none() && instances.is_none() {
            node.mesh = Some(mesh_use.clone());
        }
        let node_index = self.builder.add_node(node)?;

        let name = &source.name;
        let mut mesh_nodes = Vec::new();
        if let Some(index) = skin
            && let Some(deform) = &mut mesh_use.deform
        {
            if instances.is_some() {
                self.builder
                    .warn("the instances of a skinned mesh are left out");
            }
            let needs_fallback = Some(mesh.required_joints) > joint_count;
            let key = SkinKey {
                index,
                fallback_joint: needs_fallback.then_some(node_index),
            };
            let next_skin = self.skins.len() as u32;
            deform.skin = Some(*self.skins.entry(key).or_insert(next_skin));
            // glTF ignores the transform of a skinned mesh's node, as the joints alone place the
            // mesh.
            let identity = Transform::default();
            mesh_nodes.push(self.builder.add_mesh_node(name, None, identity, mesh_use)?);
        } else if let Some(instances) = instances {
            for transform in instances {
                let instance = self.builder.add_mesh_node(
                    name,
                    Some(node_index),
                    transform,
                    mesh_use.clone(),
                )?;
                mesh_nodes.push(instance);
            }
        } else {
            mesh_nodes.push(node_index);
        }

        if morph_count == 0 {
            return Ok(ImportedNode::without_morphs(node_index));
        }
        Ok(ImportedNode {
            node: node_index,
            morph_nodes: mesh_nodes,
            morph_count,
        })
    }

    fn get_or_import_mesh(
        &mut self,
        index: usize,
        joint_count: Option<usize>,
    ) -> Result<Option<ImportedMesh>> {
        if let Some(imported) = self.meshes.get(&(index, joint_count)) {
            return Ok(imported.clone());
        }
        let source = item(&self.buffers.document.meshes, index, "mesh")?;
        let imported = self
            .import_mesh(source, joint_count)
            .map_err(|error| error.context(label("mesh", index, &source.name)))?;
        self.meshes.insert((index, joint_count), imported.clone());
        Ok(imported)
    }

    fn import_mesh(
        &mut self,
        source: &schema::Mesh,
        joint_count: Option<usize>,
    ) -> Result<Option<ImportedMesh>> {
        let buffers = self.buffers;
        let mut choose_uv_sets = |primitive: &schema::Primitive, builder: &mut ModelBuilder| {
            self.materials.uv_sets_of(primitive, buffers, builder)
        };
        let joined = mesh::read(source, buffers, &mut choose_uv_sets, self.builder)?;
        if joined.parts.is_empty() {
            return Ok(None);
        }
        let deformation =
            deformation::read(source, &joined.ranges, joint_count, buffers, self.builder)?;
        let required_joints = deformation.joint_count();
        let mut mesh_use = self.builder.add_mesh(joined.mesh, deformation)?;
        set_morph_weights(&mut mesh_use, &source.weights);
        self.materials
            .assign_materials(&mut mesh_use, &joined.parts, buffers, self.builder)?;
        Ok(Some(ImportedMesh {
            mesh_use,
            required_joints,
        }))
    }

    /// Adds the skins in the order in which they were numbered.
    fn import_skins(&mut self, parents: &[Option<usize>]) -> Result<()> {
        let mut skins: Vec<_> = std::mem::take(&mut self.skins).into_iter().collect();
        skins.sort_by_key(|&(_, model_index)| model_index);
        for (key, _) in skins {
            let source = &self.buffers.document.skins[key.index];
            self.import_skin(source, key.fallback_joint, parents)
                .map_err(|error| error.context(label("skin", key.index, &source.name)))?;
        }
        Ok(())
    }

    fn import_skin(
        &mut self,
        source: &schema::Skin,
        fallback_joint: Option<u32>,
        parents: &[Option<usize>],
    ) -> Result<()> {
        let inverse_binds = animation::inverse_bind_matrices(source, self.buffers)?;
        let mut joints = Vec::new();
        for (&joint, inverse_bind) in source.joints.iter().zip(inverse_binds) {
            item(parents, joint, "node")?;
            self.add_missing_joint_nodes(joint, parents)?;
            if let Some(imported) = &self.nodes[joint] {
                joints.push((imported.node, inverse_bind));
            }
        }
        if let Some(node) = fallback_joint {
            joints.push((node, DAffine3::IDENTITY));
        }
        self.builder.add_skin(joints)
    }

    /// A skeleton outside the default scene still deforms its mesh, so `joint` and its ancestors are added as bare nodes.
    fn add_missing_joint_nodes(&mut self, joint: usize, parents: &[Option<usize>]) -> Result<()> {
        let ancestry = std::iter::successors(Some(joint), |&index| parents[index]);
        let missing: Vec<usize> = ancestry
            .take_while(|&index| self.nodes[index].is_none())
            .collect();
        for index in missing.into_iter().rev() {
            let source = &self.buffers.document.nodes[index];
            let parent = parents[index].and_then(|parent| Some(self.nodes[parent].as_ref()?.node));
            let node = Node::new(&source.name, parent, node_transform(source)?);
            self.nodes[index] = Some(ImportedNode::without_morphs(self.builder.add_node(node)?));
        }
        Ok(())
    }
}

/// Overwrites the first morph weights of a mesh that deforms. Surplus weights are ignored.
fn set_morph_weights(mesh_use: &mut MeshUse, weights: &[f32]) {
    if let Some(deform) = &mut mesh_use.deform {
        for (target, &weight) in deform.weights.iter_mut().zip(weights) {
            *target = weight;
        }
    }
}
