//! Assembles a [`Model`] for any importer, and enforces the invariants that the model documents.
//!
//! A part is a submesh: the triangles of a mesh that share one material.

mod default_pose;
mod lod_group;
mod lods;
mod udim;
mod validate;

use std::collections::BTreeMap;

use cookhouse_formats::animation::{Clip, Deformation, Parameter, Skin};
use cookhouse_formats::scene::{Camera, Deform, Material, MeshUse, Node, Transform};
use glam::DAffine3;

use crate::error::{Result, ensure};
use crate::{Collider, ColliderKind, Files, Image, ImageSource, Mesh, Model, limits, paths};
use lod_group::LodGroup;
pub use lod_group::LodThreshold;
use validate::check_light;
pub(crate) use validate::spot_light;

/// A node's depth in the hierarchy, and its transform to the model's space.
#[derive(Clone, Copy, Default)]
struct Placement {
    /// A root has a depth of 1.
    depth: u64,
    node_to_model: DAffine3,
}

/// A model under construction. It checks limits and sanitises values as an importer adds to it.
#[derive(Default)]
pub struct ModelBuilder {
    model: Model,
    /// There is one for each node.
    placements: Vec<Placement>,
    /// The index of each external image, by its path.
    image_files: BTreeMap<String, u32>,
    lod_groups: Vec<LodGroup>,
    default_material: Option<u32>,
    // The rest are running totals for the limits.
    triangles: u64,
    vertices: u64,
    placed_parts: u64,
    animation_values: u64,
    embedded_bytes: u64,
    unlisted_warnings: u64,
}

impl ModelBuilder {
    /// Records a warning about data that was dropped or repaired. Duplicates are ignored.
    pub fn warn(&mut self, warning: impl Into<String>) {
        let warning = warning.into();
        if self.model.warnings.contains(&warning) {
            return;
        }
        if self.model.warnings.len() < limits::WARNINGS {
            self.model.warnings.push(warning);
        } else {
            self.unlisted_warnings += 1;
        }
    }

    /// Counts geometry against the limits. Call this before allocating it.
    pub fn count_geometry(&mut self, triangles: usize, vertices: usize) -> Result<()> {
        limits::TRIANGLES.add(&mut self.triangles, triangles)?;
        limits::VERTICES.add(&mut self.vertices, vertices)
    }

    /// Counts keyframe values, joint weights or morph offsets against their limit.
    pub fn count_animation(&mut self, values: usize) -> Result<()> {
        limits::ANIMATION_VALUES.add(&mut self.animation_values, values)
    }

    /// Checks that `additional` nodes would fit.
    pub fn check_room_for_nodes(&self, additional: usize) -> Result<()> {
        limits::NODES.check(self.model.nodes.len().saturating_add(additional) as u64)
    }

    /// Adds a node and returns its index. An unusable camera or light is dropped with a warning.
    ///
    /// # Panics
    ///
    /// Panics if the node's parent has not been added.
    pub fn add_node(&mut self, mut node: Node) -> Result<u32> {
        self.check_room_for_nodes(1)?;
        if let Some(mesh_use) = &node.mesh {
            let part_count = mesh_use.material_lists().map(Vec::len).sum();
            limits::PLACED_PARTS.add(&mut self.placed_parts, part_count)?;
            let weight_count = mesh_use
                .deform
                .as_ref()
                .map_or(0, |deform| deform.weights.len());
            self.count_animation(weight_count)?;
        }
        let parent = match node.parent {
            Some(parent) => self.placements[parent as usize],
            None => Placement::default(),
        };
        let depth = parent.depth + 1;
        limits::NESTING.check(depth)?;
        // A non-finite local transform always makes the product non-finite. The check is in single
        // precision, which the GPU uses.
        let node_to_model = parent.node_to_model * node.transform.affine();
        let elements = node_to_model.to_cols_array();
        ensure!(
            elements.iter().all(|&value| (value as f32).is_finite()),
            "the transform is not finite"
        );

        if let Some(Err(cause)) = node.camera.as_ref().map(Camera::check) {
            self.warn(format!(
                "the camera of node {:?} is left out: {cause}",
                node.name
            ));
            node.camera = None;
        }
        if let Some(Err(cause)) = node.light.as_ref().map(check_light) {
            self.warn(format!(
                "the light of node {:?} is left out: {cause}",
                node.name
            ));
            node.light = None;
        }
        self.placements.push(Placement {
            depth,
            node_to_model,
        });
        Ok(push(&mut self.model.nodes, node))
    }

    /// Adds a node that only carries a mesh, and returns its index.
    pub fn add_mesh_node(
        &mut self,
        name: &str,
        parent: Option<u32>,
        transform: Transform,
        mesh_use: MeshUse,
    ) -> Result<u32> {
        let mut node = Node::new(name, parent, transform);
        node.mesh = Some(mesh_use);
        self.add_node(node)
    }

    /// Adds a mesh. The caller fills in the result's materials, one for each part, and puts it on a node.
    ///
    /// A rigid mesh has the default `deformation`. For any other, the caller also sets the skin and the
    /// morph weights. This fails if the mesh's indices, parts and attributes do not fit together.
    pub fn add_mesh(&mut self, mut mesh: Mesh, deformation: Deformation) -> Result<MeshUse> {
        validate::check_layout(&mesh)?;
        for attribute in validate::sanitize_mesh(&mut mesh)? {
            self.warn(format!(
                "mesh {:?} has {attribute} that are not finite; they are replaced",
                mesh.name
            ));
        }
        if deformation == Deformation::default() {
            return Ok(MeshUse::new(push(&mut self.model.meshes, mesh), Vec::new()));
        }
        validate::check_morphs(&deformation, mesh.positions.len())?;
        // The mesh index 0 is a placeholder, which `add_default_pose_meshes` replaces.
        let mut mesh_use = MeshUse::new(0, Vec::new());
        let mut deform = Deform::default();
        deform.weights = vec![0.0; deformation.morphs.len()];
        deform.mesh = push(&mut self.model.deformables, (mesh, deformation));
        mesh_use.deform = Some(deform);
        Ok(mesh_use)
    }

    /// Adds the next skin, as each joint's node and inverse bind matrix.
    ///
    /// Importers number skins as they meet them, and add them in that order once all nodes exist.
    pub fn add_skin(&mut self, joints: Vec<(u32, DAffine3)>) -> Result<()> {
        const VALUES_PER_MATRIX: usize = 12;
        self.count_animation(joints.len() * VALUES_PER_MATRIX)?;
        ensure!(
            joints
                .iter()
                .all(|(_, inverse_bind)| inverse_bind.is_finite()),
            "a joint's bind matrix is not finite"
        );
        let mut skin = Skin::default();
        skin.joints = joints;
        self.model.skins.push(skin);
        Ok(())
    }

    /// Adds a clip, unless it moves nothing.
    pub fn add_clip(&mut self, name: &str, clip: Clip) {
        if !clip.tracks.is_empty() || !clip.parameter_tracks.is_empty() {
            let name = if name.is_empty() {
                format!("clip {}", self.model.clips.len())
            } else {
                name.to_owned()
            };
            self.model.clips.push((name, clip));
        }
    }

    /// Sets the values that the clips' parameter tracks index. Each animated material takes on its
    /// rest values.
    pub(crate) fn set_parameters(&mut self, parameters: Vec<Parameter>) {
        for material in &mut self.model.materials {
            Parameter::apply_to_material(&parameters, |index| parameters[index].rest, material);
        }
        self.model.parameters = parameters;
    }

    /// Returns a node that has been added.
    pub(crate) fn node(&self, index: u32) -> &Node {
        &self.model.nodes[index as usize]
    }

    /// Adds a material with its values clamped to their ranges, and returns its index.
    pub fn add_material(&mut self, mut material: Material) -> u32 {
        validate::sanitize_material(&mut material);
        push(&mut self.model.materials, material)
    }

    /// Returns the material for parts that have none. It is added on first use.
    pub fn default_material(&mut self) -> u32 {
        *self
            .default_material
            .get_or_insert_with(|| push(&mut self.model.materials, Material::default()))
    }

    /// Returns the index of the image in the file at `reference`. It is added on first use.
    pub fn add_image_file(&mut self, reference: String) -> u32 {
        if let Some(&index) = self.image_files.get(&reference) {
            return index;
        }
        let (_, file_name) = paths::split(&reference);
        let image = Image {
            name: file_name.to_owned(),
            source: ImageSource::File(reference.clone()),
        };
        let index = push(&mut self.model.images, image);
        self.image_files.insert(reference, index);
        index
    }

    /// Adds an image from inside the model.
    pub fn add_embedded_image(&mut self, name: String, bytes: &[u8]) -> Result<u32> {
        limits::FILE_BYTES.add(&mut self.embedded_bytes, bytes.len())?;
        Ok(push(
            &mut self.model.images,
            Image {
                name,
                source: ImageSource::Embedded(bytes.into()),
            },
        ))
    }

    /// Runs the steps that all formats share: UDIM sets, default poses, colliders and levels of detail.
    pub(crate) fn finish(mut self, files: &mut dyn Files) -> Result<Model> {
        self.expand_udim_sets(files)?;
        self.add_default_pose_meshes()?;
        for (index, node) in (0..).zip(&mut self.model.nodes) {
            if let Some(kind) = ColliderKind::from_node_name(&node.name)
                && let Some(mesh_use) = node.mesh.take()
            {
                self.model.colliders.push(Collider {
                    kind,
                    node: index,
                    mesh: mesh_use.mesh,
                });
            }
        }
        self.add_lod_ranges();
        if self.unlisted_warnings > 0 {
            self.model.warnings.push(format!(
                "{} more warnings are not listed",
                self.unlisted_warnings
            ));
        }
        Ok(self.model)
    }
}

/// Appends an item and returns its index.
fn push<T>(items: &mut Vec<T>, item: T) -> u32 {
    items.push(item);
    items.len() as u32 - 1
}
