//! Walks ufbx's hierarchy and imports each node's mesh, camera and light.

use std::collections::BTreeMap;

use cookhouse_formats::scene::{MeshUse, Node, Transform};
use glam::{DQuat, DVec3};

use super::animation::{self, AnimationTargets};
use super::extra_info::ExtraInfo;
use super::material::MaterialCache;
use super::mesh::{self, ConvertedMesh};
use super::vector::to_dvec3;
use super::weld::PartSets;
use super::{camera_light, deformation};
use crate::ColliderKind;
use crate::builder::{LodThreshold, ModelBuilder};
use crate::error::Result;
use crate::uv_sets::UvSets;

/// Adds a loaded scene's nodes, meshes, skins and animations to the model.
pub(crate) fn import(
    scene: &ufbx::Scene,
    extra_info: &ExtraInfo,
    builder: &mut ModelBuilder,
) -> Result<()> {
    builder.check_room_for_nodes(scene.nodes.len())?;
    warn_of_unsupported_features(scene, builder);
    let targets = AnimationTargets {
        nodes: vec![None; scene.nodes.len()],
        morphs: BTreeMap::new(),
    };

    let mut importer = SceneImporter {
        scene,
        extra_info,
        builder,
        materials: MaterialCache::default(),
        meshes: BTreeMap::new(),
        targets,
        skins: Vec::new(),
    };
    let mut pending: Vec<(&ufbx::Node, Option<u32>)> = vec![(&scene.root_node, None)];
    while let Some((node, parent)) = pending.pop() {
        // ufbx creates the root, which is needed only if it carries an axis or unit conversion.
        let added = if node.is_root && transform(node) == Transform::default() {
            None
        } else {
            let name = &authored_node(node).element.name;
            let index = importer
                .import_node(node, parent)
                .map_err(|error| error.context(format_args!("node {name:?}")))?;
            Some(index)
        };
        importer.targets.nodes[node.element.typed_id as usize] = added;
        pending.extend(node.children.iter().rev().map(|child| (&**child, added)));
    }
    add_lod_groups(scene, &importer.targets, importer.builder);
    for &(skin, mesh_node) in &importer.skins {
        let joints = deformation::joints(skin, mesh_node, &importer.targets.nodes);
        importer
            .builder
            .add_skin(joints)
            .map_err(|error| error.context(format_args!("skin {:?}", skin.element.name)))?;
    }
    animation::import(
        scene,
        &importer.targets,
        extra_info.file_bytes,
        importer.builder,
    )
}

/// Adds only the first material of each of a loaded scene's meshes, and returns their indices.
pub(crate) fn import_materials(
    scene: &ufbx::Scene,
    extra_info: &ExtraInfo,
    builder: &mut ModelBuilder,
) -> Result<Vec<u32>> {
    warn_of_unsupported_features(scene, builder);
    let mut cache = MaterialCache::default();
    let mut indices = Vec::new();
    for mesh in &scene.meshes {
        indices.push(match mesh.materials.first() {
            Some(material) => {
                cache.get_or_import(material, mesh, UvSets::FIRST, extra_info, builder)?
            }
            None => builder.default_material(),
        });
    }
    Ok(indices)
}

/// Adds the file's LOD groups. A group's levels are its node's children, in order.
fn add_lod_groups(scene: &ufbx::Scene, targets: &AnimationTargets, builder: &mut ModelBuilder) {
    for group in &scene.lod_groups {
        let threshold = |level: usize| match group.lod_levels.get(level) {
            Some(level) if group.relative_distances => {
                // A relative threshold is a percentage.
                LodThreshold::ScreenCoverage(level.distance / 100.0)
            }
            Some(level) => LodThreshold::Distance(level.distance * scene.metadata.geometry_scale),
            None => LodThreshold::Unspecified,
        };
        for node in &group.element.instances {
            let levels = node
                .children
                .iter()
                .filter(|child| !child.is_geometry_transform_helper);
            let nodes = levels.filter_map(|child| targets.nodes[child.element.typed_id as usize]);
            builder.add_lod_group(nodes.zip((0..).map(threshold)).collect());
        }
    }
}

fn warn_of_unsupported_features(scene: &ufbx::Scene, builder: &mut ModelBuilder) {
    if !scene.constraints.is_empty() {
        builder.warn("constraints are left out; bake them into keys when exporting");
    }
    if !scene.cache_deformers.is_empty() {
        builder.warn("geometry caches are left out");
    }
    if !scene.nurbs_surfaces.is_empty() || !scene.nurbs_curves.is_empty() {
        builder.warn("NURBS are left out");
    }
    if !scene.line_curves.is_empty() {
        builder.warn("points and lines are left out");
    }
    for warning in &scene.metadata.warnings {
        builder.warn(format!("ufbx: {}", warning.description));
    }
}

/// Resolves a helper node, which ufbx adds for a geometric transform or an inherit mode, to the file's node.
fn authored_node(mut node: &ufbx::Node) -> &ufbx::Node {
    while (node.is_geometry_transform_helper || node.is_scale_helper)
        && let Some(parent) = node.parent.as_deref()
    {
        node = parent;
    }
    node
}

/// The material in one slot of a node's mesh. A node's materials override those of its mesh.
fn material_in_slot<'a>(
    node: &'a ufbx::Node,
    mesh: &'a ufbx::Mesh,
    slot: usize,
) -> Option<&'a ufbx::Material> {
    let lists = [
        &node.materials,
        &authored_node(node).materials,
        &mesh.materials,
    ];
    let material = lists.into_iter().find_map(|list| list.get(slot))?;
    Some(material)
}

fn transform(node: &ufbx::Node) -> Transform {
    let ufbx::Transform {
        translation,
        rotation: quaternion,
        scale,
    } = node.local_transform;
    let rotation =
        DQuat::from_xyzw(quaternion.x, quaternion.y, quaternion.z, quaternion.w).normalize();
    Transform::Trs {
        translation: to_dvec3(translation),
        rotation,
        scale: to_dvec3(scale),
    }
}

struct SceneImporter<'a> {
    scene: &'a ufbx::Scene,
    extra_info: &'a ExtraInfo,
    builder: &'a mut ModelBuilder,
    materials: MaterialCache,
    /// The meshes converted so far, by ufbx's id. The entry is `None` for a mesh without triangles.
    meshes: BTreeMap<u32, Option<ConvertedMesh>>,
    targets: AnimationTargets,
    /// The model's skins in order, each with the node of its mesh.
    skins: Vec<(&'a ufbx::SkinDeformer, u32)>,
}

impl<'a> SceneImporter<'a> {
    fn import_node(&mut self, source: &'a ufbx::Node, parent: Option<u32>) -> Result<u32> {
        let name: &str = &authored_node(source).element.name;
        let mut node = Node::new(name, parent, transform(source));
        if let Some(camera) = source.camera.as_deref() {
            node.camera = camera_light::camera(camera, name, self.scene);
        }
        if let Some(light) = source.light.as_deref() {
            node.light = camera_light::light(light, source, name, self.scene, self.builder);
        }
        let Some(mesh) = source.mesh.as_deref() else {
            return self.builder.add_node(node);
        };
        let Some((mut mesh_use, origin)) = self.import_mesh(source, mesh)? else {
            return self.builder.add_node(node);
        };

        // A skinned mesh goes on an extra root node, and a recentred mesh on an extra child node.
        let skin = deformation::skin_of(mesh);
        if skin.is_none() && origin == DVec3::ZERO {
            node.mesh = Some(mesh_use.clone());
        }
        let node_index = self.builder.add_node(node)?;
        let mesh_node = if let Some(skin) = skin
            && let Some(deform) = &mut mesh_use.deform
        {
            deform.skin = Some(self.skins.len() as u32);
            self.skins.push((skin, node_index));
            self.builder
                .add_mesh_node(name, None, Transform::default(), mesh_use)?
        } else if origin != DVec3::ZERO {
            self.builder
                .add_mesh_node(name, Some(node_index), Transform::at(origin), mesh_use)?
        } else {
            node_index
        };
        for (morph, channel) in (0..).zip(deformation::blend_channels(mesh)) {
            let driven_morphs = self.targets.morphs.entry(channel.element.element_id);
            driven_morphs.or_default().push((mesh_node, morph));
        }
        Ok(node_index)
    }

    /// Returns the mesh with this node's materials, and the position of the mesh's origin in the node.
    fn import_mesh(
        &mut self,
        node: &ufbx::Node,
        source: &ufbx::Mesh,
    ) -> Result<Option<(MeshUse, DVec3)>> {
        let id = source.element.typed_id;
        let authored = authored_node(node);
        // Authoring tools hide every LOD of a group except the one on screen, so hidden LODs are
        // still imported.
        let is_lod_level = authored
            .parent
            .as_deref()
            .is_some_and(|parent| parent.attrib_type == ufbx::ElementType::LodGroup);
        if !authored.visible
            && !is_lod_level
            && ColliderKind::from_node_name(&authored.element.name).is_none()
        {
            self.builder.warn(format!(
                "the mesh of hidden node {:?} is left out",
                authored.element.name
            ));
            return Ok(None);
        }
        if !self.meshes.contains_key(&id) {
            let name = if source.element.name.is_empty() {
                &authored.element.name
            } else {
                &source.element.name
            };
            let part_sets = self.choose_part_sets(source)?;
            let converted = mesh::convert(source, name, &part_sets, self.builder)?;
            self.meshes.insert(id, converted);
        }
        let Some(converted) = &self.meshes[&id] else {
            return Ok(None);
        };
        let mut mesh_use = converted.mesh_use.clone();
        if let Some(deform) = &mut mesh_use.deform {
            for (weight, channel) in deform
                .weights
                .iter_mut()
                .zip(deformation::blend_channels(source))
            {
                *weight = channel.weight as f32;
            }
        }
        for part in &converted.parts {
            let material = match material_in_slot(node, source, part.material_slot) {
                Some(material) => self.materials.get_or_import(
                    material,
                    source,
                    part.uv_sets,
                    self.extra_info,
                    self.builder,
                )?,
                None => self.builder.default_material(),
            };
            mesh_use.materials.push(material);
        }
        Ok(Some((mesh_use, converted.origin)))
    }

    /// Chooses the coordinate sets for each of a mesh's material slots. Instances share the mesh, so
    /// the materials of all of them count.
    fn choose_part_sets(&mut self, mesh: &ufbx::Mesh) -> Result<Vec<PartSets>> {
        let mut part_sets = Vec::new();
        for part in &mesh.material_parts {
            let mut sources = BTreeMap::new();
            if mesh.uv_sets.len() > 1 && part.num_triangles > 0 {
                for node in &mesh.element.instances {
                    if let Some(source) = material_in_slot(node, mesh, part.index as usize) {
                        sources.insert(source.element.typed_id, source);
                    }
                }
            }
            let mut materials = Vec::new();
            for source in sources.into_values() {
                materials.push(
                    self.materials
                        .read(source, mesh, self.extra_info, self.builder)?,
                );
            }
            part_sets.push(PartSets::used_by(&materials));
        }
        Ok(part_sets)
    }
}
