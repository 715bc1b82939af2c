//! Walks ufbx's hierarchy and imports what its nodes carry.

use std::collections::BTreeMap;

use cookhouse_formats::scene::{MeshUse, Node, Transform};
use glam::{DQuat, DVec3};

use super::material::Materials;
use super::mesh::{self, Converted};
use super::{Extras, optics, vector};
use crate::builder::Builder;
use crate::error::Result;

pub(crate) fn import(scene: &ufbx::Scene, extras: &Extras, builder: &mut Builder) -> Result<()> {
    builder.expect_nodes(scene.nodes.len())?;
    warn_of_omissions(scene, builder);
    let mut walk = Walk { scene, extras, builder, materials: Materials::default(), meshes: BTreeMap::new() };
    let mut pending: Vec<(&ufbx::Node, Option<u32>)> = vec![(&scene.root_node, None)];
    while let Some((node, parent)) = pending.pop() {
        // The root is ufbx's own, and matters only if it has to carry a conversion.
        let added = if node.is_root && transform(node) == Transform::default() {
            None
        } else {
            let name = &owner(node).element.name;
            Some(walk.node(node, parent).map_err(|error| error.within(format_args!("node {name:?}")))?)
        };
        let mut children: &[_] = &node.children;
        if node.attrib_type == ufbx::ElementType::LodGroup && children.len() > 1 {
            walk.builder.warn("only the first level of each LOD group is imported");
            children = &children[..1];
        }
        pending.extend(children.iter().rev().map(|child| (&**child, added)));
    }
    Ok(())
}

fn warn_of_omissions(scene: &ufbx::Scene, builder: &mut Builder) {
    for (count, warning) in [
        (scene.skin_deformers.len(), "skins are left out; their meshes keep the rest pose"),
        (scene.blend_deformers.len(), "blend shapes are left out"),
        (scene.cache_deformers.len(), "geometry caches are left out"),
        (scene.anim_curves.len(), "animation is left out"),
        (scene.nurbs_surfaces.len() + scene.nurbs_curves.len(), "NURBS are left out"),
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
    while let Some(parent) =
        node.parent.as_deref().filter(|_| node.is_geometry_transform_helper || node.is_scale_helper)
    {
        node = parent;
    }
    node
}

fn transform(node: &ufbx::Node) -> Transform {
    let ufbx::Transform { translation, rotation: q, scale } = node.local_transform;
    let rotation = DQuat::from_xyzw(q.x, q.y, q.z, q.w).normalize();
    Transform::Trs { translation: vector(translation), rotation, scale: vector(scale) }
}

struct Walk<'a> {
    scene: &'a ufbx::Scene,
    extras: &'a Extras,
    builder: &'a mut Builder,
    materials: Materials,
    /// `None` for a mesh without triangles.
    meshes: BTreeMap<u32, Option<Converted>>,
}

impl Walk<'_> {
    fn node(&mut self, source: &ufbx::Node, parent: Option<u32>) -> Result<u32> {
        let name: &str = &owner(source).element.name;
        let mut node = Node::new(name, parent, transform(source));
        node.camera = source.camera.as_deref().and_then(|camera| optics::camera(camera, name, self.scene));
        node.light = source.light.as_deref().and_then(|light| optics::light(light, name, self.builder));
        match self.mesh(source)? {
            Some((mesh, origin)) if origin != DVec3::ZERO => {
                let added = self.builder.node(node)?;
                let mut holder = Node::new(name, Some(added), Transform::at(origin));
                holder.mesh = Some(mesh);
                self.builder.node(holder).map(|_| added)
            }
            mesh => {
                node.mesh = mesh.map(|(mesh, _)| mesh);
                self.builder.node(node)
            }
        }
    }

    /// The node's mesh with the node's own materials, and where in the node the mesh's origin lies.
    fn mesh(&mut self, node: &ufbx::Node) -> Result<Option<(MeshUse, DVec3)>> {
        let Some(source) = node.mesh.as_deref() else { return Ok(None) };
        let (id, owner) = (source.element.typed_id, owner(node));
        if !owner.visible {
            self.builder.warn(format!("the mesh of hidden node {:?} is left out", owner.element.name));
            return Ok(None);
        }
        if !self.meshes.contains_key(&id) {
            let name = if source.element.name.is_empty() { &owner.element.name } else { &source.element.name };
            let normals = self.extras.normals.get(&id).map(Vec::as_slice);
            self.meshes.insert(id, mesh::convert(source, name, normals, self.builder)?);
        }
        let Some(converted) = &self.meshes[&id] else { return Ok(None) };
        let mut materials = Vec::with_capacity(converted.slots.len());
        for &slot in &converted.slots {
            let lists = [&node.materials, &owner.materials, &source.materials];
            materials.push(match lists.into_iter().find_map(|list| list.get(slot)) {
                Some(material) => self.materials.get(material, source, self.extras, self.builder)?,
                None => self.builder.default_material(),
            });
        }
        Ok(Some((MeshUse::new(converted.index, materials), converted.origin)))
    }
}
