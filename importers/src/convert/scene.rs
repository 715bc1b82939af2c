//! Walks ufbx's hierarchy and imports what its nodes carry.

use std::collections::BTreeMap;

use cookhouse_formats::scene::{MeshUse, Node, Transform};
use glam::{DQuat, DVec3};

use super::material::Materials;
use super::mesh::{self, Converted};
use super::takes::{self, Targets};
use super::{Extras, deformation, optics, vector};
use crate::ColliderKind;
use crate::builder::{Builder, Swap};
use crate::error::Result;

pub(crate) fn import(scene: &ufbx::Scene, extras: &Extras, builder: &mut Builder) -> Result<()> {
    builder.expect_nodes(scene.nodes.len())?;
    warn_of_omissions(scene, builder);
    let targets = Targets {
        nodes: vec![None; scene.nodes.len()],
        morphs: BTreeMap::new(),
    };
    let (materials, meshes, skins) = Default::default();
    let mut walk = Walk {
        scene,
        extras,
        builder,
        materials,
        meshes,
        targets,
        skins,
    };
    let mut pending: Vec<(&ufbx::Node, Option<u32>)> = vec![(&scene.root_node, None)];
    while let Some((node, parent)) = pending.pop() {
        // The root is ufbx's own, and matters only if it has to carry a conversion.
        let added = if node.is_root && transform(node) == Transform::default() {
            None
        } else {
            let name = &owner(node).element.name;
            Some(
                walk.node(node, parent)
                    .map_err(|error| error.within(format_args!("node {name:?}")))?,
            )
        };
        walk.targets.nodes[node.element.typed_id as usize] = added;
        pending.extend(node.children.iter().rev().map(|child| (&**child, added)));
    }
    lod_groups(scene, &walk.targets, walk.builder);
    for &(skin, own) in &walk.skins {
        let added = walk
            .builder
            .skin(deformation::joints(skin, own, &walk.targets.nodes));
        added.map_err(|error| error.within(format_args!("skin {:?}", skin.element.name)))?;
    }
    takes::import(scene, &walk.targets, extras.file_bytes, walk.builder)
}

/// A group's levels are its node's children, in order.
fn lod_groups(scene: &ufbx::Scene, targets: &Targets, builder: &mut Builder) {
    for group in &scene.lod_groups {
        let swap = |level: usize| match group.lod_levels.get(level) {
            Some(level) if group.relative_distances => Swap::ScreenShare(level.distance / 100.0),
            Some(level) => Swap::Distance(level.distance * scene.metadata.geometry_scale),
            None => Swap::Unstated,
        };
        for node in &group.element.instances {
            let own = node
                .children
                .iter()
                .filter(|child| !child.is_geometry_transform_helper);
            let nodes = own.filter_map(|child| targets.nodes[child.element.typed_id as usize]);
            builder.lod_group(nodes.zip((0..).map(swap)).collect());
        }
    }
}

fn warn_of_omissions(scene: &ufbx::Scene, builder: &mut Builder) {
    for (count, warning) in [
        (
            scene.constraints.len(),
            "constraints are left out; bake them into keys when exporting",
        ),
        (scene.cache_deformers.len(), "geometry caches are left out"),
        (
            scene.nurbs_surfaces.len() + scene.nurbs_curves.len(),
            "NURBS are left out",
        ),
        (scene.line_curves.len(), "points and lines are left out"),
    ] {
        if count > 0 {
            builder.warn(warning);
        }
    }
    for warning in &scene.metadata.warnings {
        builder.warn(format!("ufbx: {}", warning.description));
    }
}

/// The file's own node behind one that ufbx added for a geometric transform or an inherit mode.
fn owner(mut node: &ufbx::Node) -> &ufbx::Node {
    while let Some(parent) = node
        .parent
        .as_deref()
        .filter(|_| node.is_geometry_transform_helper || node.is_scale_helper)
    {
        node = parent;
    }
    node
}

fn transform(node: &ufbx::Node) -> Transform {
    let ufbx::Transform {
        translation,
        rotation: q,
        scale,
    } = node.local_transform;
    let rotation = DQuat::from_xyzw(q.x, q.y, q.z, q.w).normalize();
    Transform::Trs {
        translation: vector(translation),
        rotation,
        scale: vector(scale),
    }
}

struct Walk<'a> {
    scene: &'a ufbx::Scene,
    extras: &'a Extras,
    builder: &'a mut Builder,
    materials: Materials,
    /// `None` for a mesh without triangles.
    meshes: BTreeMap<u32, Option<Converted>>,
    targets: Targets,
    /// The model's skins in order, each with the node of its mesh.
    skins: Vec<(&'a ufbx::SkinDeformer, u32)>,
}

impl<'a> Walk<'a> {
    fn node(&mut self, source: &'a ufbx::Node, parent: Option<u32>) -> Result<u32> {
        let name: &str = &owner(source).element.name;
        let mut node = Node::new(name, parent, transform(source));
        node.camera = source
            .camera
            .as_deref()
            .and_then(|camera| optics::camera(camera, name, self.scene));
        node.light = source
            .light
            .as_deref()
            .and_then(|light| optics::light(light, name, self.builder));
        let converted = self.mesh(source)?;
        let Some((mesh, (mut used, origin))) = source.mesh.as_deref().zip(converted) else {
            return self.builder.node(node);
        };
        let skin = deformation::skin_of(mesh);
        node.mesh = (skin.is_none() && origin == DVec3::ZERO).then(|| used.clone());
        let added = self.builder.node(node)?;
        let holder = match skin.zip(used.deform.as_mut()) {
            Some((skin, deform)) => {
                deform.skin = Some(self.skins.len() as u32);
                self.skins.push((skin, added));
                self.builder
                    .holder(name, None, Transform::default(), used)?
            }
            None if origin != DVec3::ZERO => {
                self.builder
                    .holder(name, Some(added), Transform::at(origin), used)?
            }
            None => added,
        };
        for (morph, channel) in (0..).zip(deformation::channels(mesh)) {
            self.targets
                .morphs
                .entry(channel.element.element_id)
                .or_default()
                .push((holder, morph));
        }
        Ok(added)
    }

    /// The node's mesh with the node's own materials, and where in the node the mesh's origin lies.
    fn mesh(&mut self, node: &ufbx::Node) -> Result<Option<(MeshUse, DVec3)>> {
        let Some(source) = node.mesh.as_deref() else {
            return Ok(None);
        };
        let id = source.element.typed_id;
        let owner = owner(node);
        // An editor hides every level of a group but the one that it shows.
        let is_level = owner
            .parent
            .as_deref()
            .is_some_and(|parent| parent.attrib_type == ufbx::ElementType::LodGroup);
        if !owner.visible && !is_level && ColliderKind::of(&owner.element.name).is_none() {
            self.builder.warn(format!(
                "the mesh of hidden node {:?} is left out",
                owner.element.name
            ));
            return Ok(None);
        }
        if !self.meshes.contains_key(&id) {
            let name = if source.element.name.is_empty() {
                &owner.element.name
            } else {
                &source.element.name
            };
            let normals = self.extras.normals.get(&id).map(Vec::as_slice);
            self.meshes
                .insert(id, mesh::convert(source, name, normals, self.builder)?);
        }
        let Some(converted) = &self.meshes[&id] else {
            return Ok(None);
        };
        let mut used = converted.used.clone();
        let weights = used
            .deform
            .iter_mut()
            .flat_map(|deform| &mut deform.weights);
        for (weight, channel) in weights.zip(deformation::channels(source)) {
            *weight = channel.weight as f32;
        }
        for &slot in &converted.slots {
            let lists = [&node.materials, &owner.materials, &source.materials];
            used.materials
                .push(match lists.into_iter().find_map(|list| list.get(slot)) {
                    Some(material) => {
                        self.materials
                            .get(material, source, self.extras, self.builder)?
                    }
                    None => self.builder.default_material(),
                });
        }
        Ok(Some((used, converted.origin)))
    }
}
