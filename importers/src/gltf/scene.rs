//! Walks the default scene's hierarchy and imports what its nodes carry.

use std::collections::BTreeMap;

use cookhouse_formats::scene::{MeshUse, Node, Transform};
use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};

use super::accessor::Accessor;
use super::animation::{self, Placed};
use super::buffers::Buffers;
use super::material::Materials;
use super::schema::{self, Attributes, Document};
use super::{deformation, item, label, mesh, optics};
use crate::builder::Builder;
use crate::error::{Result, bail, ensure};
use crate::{ColliderKind, limits};

pub(super) fn import(document: &Document, buffers: &Buffers, builder: &mut Builder) -> Result<()> {
    limits::NODES.check(document.nodes.len() as u64)?;
    let parents = parents(&document.nodes)?;
    let parentless = check_hierarchy(&document.nodes, &parents)?;
    let roots = match document.scene {
        None if document.scenes.is_empty() => &parentless,
        scene => &item(&document.scenes, scene.unwrap_or(0), "scene")?.nodes,
    };
    let (materials, meshes, skins) = Default::default();
    let mut walk = Walk {
        buffers,
        builder,
        materials,
        meshes,
        skins,
        placed: vec![None; document.nodes.len()],
    };
    // Each node with its parent in the model, and whether that is visible.
    let mut pending: Vec<(usize, Option<u32>, bool)> =
        roots.iter().rev().map(|&root| (root, None, true)).collect();
    while let Some((index, parent, parent_is_visible)) = pending.pop() {
        let node = item(&document.nodes, index, "node")?;
        ensure!(
            walk.placed[index].is_none(),
            "node {index} appears twice in the scene"
        );
        let is_visible = parent_is_visible && node.extensions.visibility.visible != Some(false);
        let placed = walk.node(node, parent, is_visible);
        let placed = placed.map_err(|error| error.within(label("node", index, &node.name)))?;
        pending.extend(
            node.children
                .iter()
                .rev()
                .map(|&child| (child, Some(placed.node), is_visible)),
        );
        walk.placed[index] = Some(placed);
    }
    let mut skins: Vec<_> = std::mem::take(&mut walk.skins).into_iter().collect();
    skins.sort_by_key(|&(_, number)| number);
    for ((index, extra), _) in skins {
        let skin = &document.skins[index];
        walk.skin(skin, extra, &parents)
            .map_err(|error| error.within(label("skin", index, &skin.name)))?;
    }
    animation::import(&walk.placed, buffers, walk.builder)
}

fn parents(nodes: &[schema::Node]) -> Result<Vec<Option<usize>>> {
    let mut parents = vec![None; nodes.len()];
    for (parent, node) in nodes.iter().enumerate() {
        for &child in &node.children {
            item(nodes, child, "node")?;
            ensure!(
                parents[child].replace(parent).is_none(),
                "node {child} has two parents or is in a cycle"
            );
        }
    }
    Ok(parents)
}

/// Checks that the nodes form trees, and returns their roots.
fn check_hierarchy(nodes: &[schema::Node], parents: &[Option<usize>]) -> Result<Vec<usize>> {
    let roots: Vec<usize> = (0..nodes.len())
        .filter(|&node| parents[node].is_none())
        .collect();
    let mut reached = vec![false; nodes.len()];
    let mut pending = roots.clone();
    while let Some(node) = pending.pop() {
        reached[node] = true;
        pending.extend(&nodes[node].children);
    }
    if let Some(node) = reached.iter().position(|reached| !reached) {
        bail!("node {node} is in or below a cycle of nodes");
    }
    Ok(roots)
}

/// The file's mesh, and the size of its skin.
type MeshKey = (usize, Option<usize>);

struct Walk<'a, 'data> {
    buffers: &'a Buffers<'data>,
    builder: &'a mut Builder,
    materials: Materials,
    /// A use, and the joints that it needs; `None` for a mesh without triangles.
    meshes: BTreeMap<MeshKey, Option<(MeshUse, usize)>>,
    /// The model's skin for one of the file's, and the node that is added to it for vertices without weights.
    skins: BTreeMap<(usize, Option<u32>), u32>,
    placed: Vec<Option<Placed>>,
}

impl Walk<'_, '_> {
    /// A node that is not visible loses its light and its mesh, but stays a camera, a joint or a collider.
    fn node(
        &mut self,
        source: &schema::Node,
        parent: Option<u32>,
        is_visible: bool,
    ) -> Result<Placed> {
        let document = self.buffers.document;
        let mut node = Node::new(&source.name, parent, transform(source)?);
        node.camera = source
            .camera
            .map(|index| optics::camera(document, index))
            .transpose()?;
        let light = source.extensions.punctual.as_ref().filter(|_| is_visible);
        node.light = light
            .map(|used| optics::light(document, used.light))
            .transpose()?;
        let joints = source
            .skin
            .map(|skin| Ok(item(&document.skins, skin, "skin")?.joints.len()))
            .transpose()?;
        let mesh = source
            .mesh
            .filter(|_| is_visible || ColliderKind::of(&source.name).is_some());
        let Some((mut used, needed)) = mesh
            .map(|index| self.mesh(index, joints))
            .transpose()?
            .flatten()
        else {
            return Ok(Placed {
                node: self.builder.node(node)?,
                morphed: Vec::new(),
                morphs: 0,
            });
        };
        let mut morphs = 0;
        if let Some(deform) = &mut used.deform {
            for (weight, own) in deform
                .weights
                .iter_mut()
                .zip(source.weights.iter().flatten())
            {
                *weight = *own;
            }
            morphs = deform.weights.len();
        }

        let instances = self.instances(&source.extensions.instancing.attributes)?;
        let skin = source.skin.filter(|_| needed > 0);
        node.mesh = (skin.is_none() && instances.is_none()).then(|| used.clone());
        let added = self.builder.node(node)?;
        let mut holders = match (skin, &mut used.deform, instances) {
            (Some(skin), Some(deform), instances) => {
                if instances.is_some() {
                    self.builder
                        .warn("the instances of a skinned mesh are left out");
                }
                let next = self.skins.len() as u32;
                deform.skin = Some(
                    *self
                        .skins
                        .entry((skin, (Some(needed) > joints).then_some(added)))
                        .or_insert(next),
                );
                vec![
                    self.builder
                        .holder(&source.name, None, Transform::default(), used)?,
                ]
            }
            (.., Some(instances)) => {
                let place = |transform| {
                    self.builder
                        .holder(&source.name, Some(added), transform, used.clone())
                };
                instances.into_iter().map(place).collect::<Result<_>>()?
            }
            _ => vec![added],
        };
        holders.retain(|_| morphs > 0);
        Ok(Placed {
            node: added,
            morphed: holders,
            morphs,
        })
    }

    fn mesh(&mut self, index: usize, joints: Option<usize>) -> Result<Option<(MeshUse, usize)>> {
        if let Some(known) = self.meshes.get(&(index, joints)) {
            return Ok(known.clone());
        }
        let source = item(&self.buffers.document.meshes, index, "mesh")?;
        let used = self
            .add_mesh(source, joints)
            .map_err(|error| error.within(label("mesh", index, &source.name)))?;
        self.meshes.insert((index, joints), used.clone());
        Ok(used)
    }

    fn add_mesh(
        &mut self,
        source: &schema::Mesh,
        joints: Option<usize>,
    ) -> Result<Option<(MeshUse, usize)>> {
        let (mesh, parts, runs) = mesh::read(source, self.buffers, self.builder)?;
        if parts.is_empty() {
            return Ok(None);
        }
        let deformation = deformation::read(source, &runs, joints, self.buffers, self.builder)?;
        let needed = deformation.joints();
        let mut used = self.builder.mesh(mesh, deformation)?;
        let weights = used
            .deform
            .iter_mut()
            .flat_map(|deform| &mut deform.weights);
        for (weight, default) in weights.zip(&source.weights) {
            *weight = *default;
        }
        self.materials
            .dress(&mut used, &parts, self.buffers, self.builder)?;
        Ok(Some((used, needed)))
    }

    fn skin(
        &mut self,
        source: &schema::Skin,
        extra: Option<u32>,
        parents: &[Option<usize>],
    ) -> Result<()> {
        let mut joints = Vec::new();
        for (&joint, inverse_bind) in source
            .joints
            .iter()
            .zip(animation::inverse_binds(source, self.buffers)?)
        {
            item(parents, joint, "node")?;
            // A skeleton that the scene leaves out still carries the mesh, so its bare nodes are added.
            let upwards = std::iter::successors(Some(joint), |&at| parents[at]);
            let missing: Vec<usize> = upwards
                .take_while(|&at| self.placed[at].is_none())
                .collect();
            for at in missing.into_iter().rev() {
                let own = &self.buffers.document.nodes[at];
                let parent =
                    parents[at].and_then(|parent| Some(self.placed[parent].as_ref()?.node));
                let node = self
                    .builder
                    .node(Node::new(&own.name, parent, transform(own)?))?;
                self.placed[at] = Some(Placed {
                    node,
                    morphed: Vec::new(),
                    morphs: 0,
                });
            }
            joints.extend(
                self.placed[joint]
                    .as_ref()
                    .map(|placed| (placed.node, inverse_bind)),
            );
        }
        joints.extend(extra.map(|node| (node, DAffine3::IDENTITY)));
        self.builder.skin(joints)
    }

    /// The transforms of `EXT_mesh_gpu_instancing`, if the node has any.
    fn instances(&self, attributes: &Attributes) -> Result<Option<Vec<Transform>>> {
        let translations = self.instance_attribute::<3>(attributes, "TRANSLATION")?;
        let rotations = self.instance_attribute::<4>(attributes, "ROTATION")?;
        let scales = self.instance_attribute::<3>(attributes, "SCALE")?;
        let counts = [translations.len(), rotations.len(), scales.len()];
        let Some(count) = counts.into_iter().find(|&count| count > 0) else {
            return Ok(None);
        };
        ensure!(
            counts.iter().all(|&other| other == 0 || other == count),
            "the instance attributes differ in length"
        );
        let instance = |at: usize| {
            let translation = widen(&translations, at);
            let rotation = widen(&rotations, at);
            let scale = widen(&scales, at);
            trs(translation, rotation, scale)
        };
        Ok(Some((0..count).map(instance).collect()))
    }

    fn instance_attribute<const N: usize>(
        &self,
        attributes: &Attributes,
        name: &str,
    ) -> Result<Vec<[f32; N]>> {
        let mut values = Vec::new();
        if let Some(&index) = attributes.get(name) {
            let accessor =
                Accessor::open(self.buffers, index, N..=N).map_err(|error| error.within(name))?;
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
    match node
        .matrix
        .as_ref()
        .map(DMat4::from_cols_array)
        .filter(|matrix| *matrix != DMat4::IDENTITY)
    {
        Some(matrix) => {
            ensure!(
                matrix.row(3).abs_diff_eq(DVec4::W, 1e-4),
                "the matrix is not affine"
            );
            Ok(Transform::Matrix(DAffine3::from_mat4(matrix)))
        }
        None => Ok(trs(node.translation, node.rotation, node.scale)),
    }
}

fn trs(
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
) -> Transform {
    // Files round their quaternions, and a few write all zeros for no rotation.
    let rotation = rotation.filter(|rotation| *rotation != [0.0; 4]);
    Transform::Trs {
        translation: translation.map_or(DVec3::ZERO, DVec3::from),
        rotation: rotation.map_or(DQuat::IDENTITY, |rotation| {
            DQuat::from_array(rotation).normalize()
        }),
        scale: scale.map_or(DVec3::ONE, DVec3::from),
    }
}
