//! Collects a [`Model`] and keeps the promises that its documentation makes, for every format.

mod lods;
mod ranges;
mod stills;
mod udim;

use std::collections::BTreeMap;

use cookhouse_formats::animation::{Clip, Deformation, Skin};
use cookhouse_formats::scene::{Camera, Deform, Material, MeshUse, Node, Transform};
use glam::DAffine3;

use crate::error::{Result, ensure};
use crate::{Collider, ColliderKind, Files, Image, ImageSource, Mesh, Model, limits, paths};
use lods::LodGroup;
pub(crate) use lods::Swap;
use ranges::check_light;
pub(crate) use ranges::spot;

/// A model in the making.
#[derive(Default)]
pub(crate) struct Builder {
    model: Model,
    /// Each node's depth and node-to-world transform.
    places: Vec<(u64, DAffine3)>,
    image_files: BTreeMap<String, u32>,
    lod_groups: Vec<LodGroup>,
    default_material: Option<u32>,
    triangles: u64,
    vertices: u64,
    placed_parts: u64,
    animation_values: u64,
    embedded_bytes: u64,
    unlisted_warnings: u64,
}

impl Builder {
    /// Notes something left out or guessed, once.
    pub(crate) fn warn(&mut self, warning: impl Into<String>) {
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

    /// Counts geometry against the limits. Readers call this before they allocate it.
    pub(crate) fn claim_geometry(&mut self, triangles: usize, vertices: usize) -> Result<()> {
        limits::TRIANGLES.add(&mut self.triangles, triangles)?;
        limits::VERTICES.add(&mut self.vertices, vertices)
    }

    /// Counts keyed numbers, joint weights or morph offsets against their limit.
    pub(crate) fn claim_animation(&mut self, values: usize) -> Result<()> {
        limits::ANIMATION_VALUES.add(&mut self.animation_values, values)
    }

    /// Checks that `more` nodes would fit.
    pub(crate) fn expect_nodes(&self, more: usize) -> Result<()> {
        limits::NODES.check(self.model.nodes.len().saturating_add(more) as u64)
    }

    /// Adds a node whose parent is already there. An unusable camera or light is dropped.
    pub(crate) fn node(&mut self, mut node: Node) -> Result<u32> {
        self.expect_nodes(1)?;
        if let Some(used) = &node.mesh {
            limits::PLACED_PARTS.add(
                &mut self.placed_parts,
                used.material_lists().map(Vec::len).sum(),
            )?;
            self.claim_animation(
                used.deform
                    .as_ref()
                    .map_or(0, |deform| deform.weights.len()),
            )?;
        }
        let (above, parent) = node.parent.map_or((0, DAffine3::IDENTITY), |parent| {
            self.places[parent as usize]
        });
        limits::NESTING.check(above + 1)?;
        // A non-finite local transform always spoils the product, and the GPU gets single precision.
        let world = parent * node.transform.affine();
        ensure!(
            world
                .to_cols_array()
                .iter()
                .all(|&value| (value as f32).is_finite()),
            "the transform is not finite"
        );

        if let Some(Err(fault)) = node.camera.as_ref().map(Camera::check) {
            self.warn(format!(
                "the camera of node {:?} is left out: {fault}",
                node.name
            ));
            node.camera = None;
        }
        if let Some(Err(fault)) = node.light.as_ref().map(check_light) {
            self.warn(format!(
                "the light of node {:?} is left out: {fault}",
                node.name
            ));
            node.light = None;
        }
        self.places.push((above + 1, world));
        Ok(push(&mut self.model.nodes, node))
    }

    /// Adds a node that is there only to hold a mesh.
    pub(crate) fn holder(
        &mut self,
        name: &str,
        parent: Option<u32>,
        transform: Transform,
        used: MeshUse,
    ) -> Result<u32> {
        let mut node = Node::new(name, parent, transform);
        node.mesh = Some(used);
        self.node(node)
    }

    /// Adds a mesh that has triangles, and returns a use of it without materials. If it deforms, the
    /// caller gives the use its skin and weights, and [`Self::finish`] gives it its default pose.
    pub(crate) fn mesh(&mut self, mut mesh: Mesh, deformation: Deformation) -> Result<MeshUse> {
        for attribute in ranges::mend_mesh(&mut mesh)? {
            self.warn(format!(
                "mesh {:?} has {attribute} that are not finite; they are replaced",
                mesh.name
            ));
        }
        if deformation == Deformation::default() {
            return Ok(MeshUse::new(push(&mut self.model.meshes, mesh), Vec::new()));
        }
        ranges::check_morphs(&deformation, mesh.positions.len())?;
        let mut used = MeshUse::new(0, Vec::new());
        let mut deform = Deform::default();
        deform.weights = vec![0.0; deformation.morphs.len()];
        deform.mesh = push(&mut self.model.deformables, (mesh, deformation));
        used.deform = Some(deform);
        Ok(used)
    }

    /// Adds the next skin. Readers number skins as they meet them, and add them once all nodes are there.
    pub(crate) fn skin(&mut self, joints: Vec<(u32, DAffine3)>) -> Result<()> {
        self.claim_animation(joints.len() * 12)?;
        ensure!(
            joints.iter().all(|joint| joint.1.is_finite()),
            "a joint's bind matrix is not finite"
        );
        let mut skin = Skin::default();
        skin.joints = joints;
        self.model.skins.push(skin);
        Ok(())
    }

    /// Adds a clip, unless it moves nothing.
    pub(crate) fn clip(&mut self, name: &str, clip: Clip) {
        if !clip.tracks.is_empty() {
            let name = if name.is_empty() {
                format!("clip {}", self.model.clips.len())
            } else {
                name.to_owned()
            };
            self.model.clips.push((name, clip));
        }
    }

    /// Adds a material, with its numbers brought into range.
    pub(crate) fn material(&mut self, mut material: Material) -> u32 {
        ranges::mend_material(&mut material);
        push(&mut self.model.materials, material)
    }

    /// The material of the parts of an FBX or OBJ file that name none.
    pub(crate) fn default_material(&mut self) -> u32 {
        *self
            .default_material
            .get_or_insert_with(|| push(&mut self.model.materials, Material::default()))
    }

    /// The image in another file. Each reference is listed once.
    pub(crate) fn image_file(&mut self, reference: String) -> u32 {
        *self
            .image_files
            .entry(reference)
            .or_insert_with_key(|reference| {
                let name = paths::split(reference).1.to_owned();
                push(
                    &mut self.model.images,
                    Image {
                        name,
                        source: ImageSource::File(reference.clone()),
                    },
                )
            })
    }

    /// Adds an image from inside the model.
    pub(crate) fn embedded_image(&mut self, name: String, bytes: &[u8]) -> Result<u32> {
        limits::FILE_BYTES.add(&mut self.embedded_bytes, bytes.len())?;
        Ok(push(
            &mut self.model.images,
            Image {
                name,
                source: ImageSource::Embedded(bytes.into()),
            },
        ))
    }

    pub(crate) fn finish(mut self, files: &mut dyn Files) -> Result<Model> {
        self.expand_udim_sets(files)?;
        self.add_stills()?;
        for (index, node) in (0..).zip(&mut self.model.nodes) {
            if let Some(kind) = ColliderKind::of(&node.name)
                && let Some(used) = node.mesh.take()
            {
                self.model.colliders.push(Collider {
                    kind,
                    node: index,
                    mesh: used.mesh,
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

fn push<T>(items: &mut Vec<T>, item: T) -> u32 {
    items.push(item);
    items.len() as u32 - 1
}
