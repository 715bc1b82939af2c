//! Splits a model's meshes into collision shapes: one for each part that can move, and one for the rest.
//!
//! A *moving part* is a node that can move, such as a door. The bake's [`Part`] is something else:
//! one placed mesh within a shape.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use anyhow::Result;
use cookhouse_bake::shape::{self, Part, ShapeParams};
use cookhouse_cache::Digest;
use cookhouse_formats::ContentHash;
use cookhouse_formats::animation::{Clip, Property};
use cookhouse_formats::mesh::Mesh;
use cookhouse_formats::pack::ArtefactRef;
use cookhouse_formats::scene::{Body, world_transforms};
use cookhouse_formats::shape::ShapeKind;
use cookhouse_importers::ColliderKind;
use cookhouse_settings::CollisionShape;
use glam::{DAffine3, DMat3};

use super::artefacts::ArtefactTable;
use super::cooked::CookedModel;
use crate::build::model::{ScriptStrings, hidden_nodes, movable_by_name, moving_ancestors};
use crate::build::planning::{PlannedModel, scale_qualifier};
use crate::build::storage::TieredCache;
use crate::records::Derivation;

/// A part under this many metres gets no `mesh` shape. Artists hide a part, such as a muzzle flash,
/// by scaling it to nothing or nearly nothing.
const MIN_PART_SIZE: f64 = 1e-5;

/// Everything about a body that affects its model's shapes. Bodies of the same variant share them.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct ShapeVariant {
    pub(super) is_dynamic: bool,
    /// Whether parts that can move get shapes of their own.
    pub(super) has_moving_parts: bool,
    /// The scale matrix to bake in, by columns. Its floats are held as bits so that it can be hashed.
    pub(super) baked_scale_bits: [u64; 9],
    /// Whether the player enlarges the shape further, by a factor of up to 2.
    pub(super) is_scaled_at_runtime: bool,
    /// The bits of the smallest factor by which the player shrinks the shape, if it does. Only a
    /// terrain's props are shrunk.
    pub(super) smallest_scale_bits: Option<u32>,
    /// The names in the placement's `hide`.
    pub(super) hidden: Arc<[String]>,
}

impl ShapeVariant {
    pub(super) fn baked_scale(&self) -> DMat3 {
        DMat3::from_cols_array(&self.baked_scale_bits.map(f64::from_bits))
    }

    /// Says how the variant differs from a static body at its model's own size.
    pub(super) fn qualifiers(&self) -> Vec<String> {
        let mut qualifiers = Vec::new();
        if self.is_dynamic {
            qualifiers.push("dynamic".into());
        }
        qualifiers.extend(scale_qualifier(self.baked_scale()));
        if self.is_scaled_at_runtime {
            qualifiers.push("enlarged".into());
        }
        if let Some(bits) = self.smallest_scale_bits {
            qualifiers.push(format!("shrunk={}", f32::from_bits(bits)));
        }
        if !self.hidden.is_empty() {
            qualifiers.push(format!("hide={}", self.hidden.join(",")));
        }
        qualifiers
    }
}

/// The placed meshes that make up one shape.
pub(super) struct ShapeSource {
    pub(super) meshes: Vec<ArtefactRef>,
    mesh_indices: HashMap<ContentHash, usize>,
    pub(super) parts: Vec<Part>,
    pub(super) params: ShapeParams,
}

impl ShapeSource {
    fn new(params: ShapeParams) -> Self {
        Self {
            meshes: Vec::new(),
            mesh_indices: HashMap::new(),
            parts: Vec::new(),
            params,
        }
    }

    /// Returns a mesh's index, and adds the mesh if it is new.
    fn add_mesh(&mut self, mesh: ArtefactRef) -> usize {
        *self.mesh_indices.entry(mesh.hash).or_insert_with(|| {
            self.meshes.push(mesh);
            self.meshes.len() - 1
        })
    }

    pub(super) fn to_derivation(&self) -> Derivation {
        let mut derivation = Derivation::new(shape::RECIPE, &(self.params, &self.parts));
        for mesh in &self.meshes {
            derivation = derivation.with_input("mesh", Some(Digest(mesh.hash.0)));
        }
        derivation
    }
}

/// The shapes of one body, by the node that each moves with. The shape of everything that does not
/// move has the key `None`.
pub(super) type ShapeSources = BTreeMap<Option<usize>, ShapeSource>;

/// A mesh that goes into a shape.
struct CollisionMesh {
    node: usize,
    mesh: usize,
    /// The collider's kind if the mesh is an authored collider, or `None` if it is a render mesh.
    authored: Option<ColliderKind>,
}

pub(super) struct ShapeSplitter<'a> {
    pub(super) planned: &'a PlannedModel,
    pub(super) model: &'a CookedModel,
    pub(super) artefacts: &'a ArtefactTable,
    pub(super) cache: &'a TieredCache<'a>,
    pub(super) script_strings: &'a ScriptStrings<'a>,
}

impl ShapeSplitter<'_> {
    /// Returns `None` if a mesh or a clip that the shapes depend on has not been cooked.
    pub(super) fn split(&self, variant: &ShapeVariant) -> Result<Option<ShapeSources>> {
        let record = &self.model.record;
        let params = self.params(variant);
        let scale = variant.baked_scale();
        let to_placement: Vec<DAffine3> = world_transforms(&record.nodes)
            .into_iter()
            .map(|to_model| DAffine3::from_mat3(scale) * to_model)
            .collect();

        let mut movable = BTreeSet::new();
        if variant.has_moving_parts {
            let Some(animated) = self.animated_nodes()? else {
                return Ok(None);
            };
            // Guessing from names such as `Door` which nodes move must not change the collision
            // volume. It would if it split a convex hull of the whole model.
            let may_guess =
                params.kind == ShapeKind::Mesh || self.uses_authored_colliders(params.kind);
            movable = movable_by_name(record, self.script_strings, may_guess);
            movable.extend(animated);
            let is_invertible = |transform: &DAffine3| transform.matrix3.determinant().is_normal();
            movable.retain(|&node| to_placement.get(node).is_some_and(is_invertible));
        }
        let moving_ancestors = moving_ancestors(record, &movable);

        let mut sources = ShapeSources::new();
        for candidate in self.collision_meshes(params.kind, &variant.hidden) {
            let Some(artefact) = self.artefacts.get(self.model.keys.meshes[candidate.mesh]) else {
                return Ok(None);
            };
            let moving_node = moving_ancestors[candidate.node];
            let mut to_body = to_placement[candidate.node];
            // A moving part's shape is in the space of its own body, and not of the placement.
            if let Some(node) = moving_node {
                to_body = without_scale(&to_placement[node]).inverse() * to_body;
            }
            let source = sources
                .entry(moving_node)
                .or_insert_with(|| ShapeSource::new(params));
            let mesh = source.add_mesh(artefact);
            source.parts.push(Part {
                mesh,
                to_body,
                authored: candidate.authored,
            });
        }
        if params.kind == ShapeKind::Mesh && sources.len() > 1 {
            sources = self.without_empty_shapes(sources)?;
        }
        Ok(Some(sources))
    }

    fn params(&self, variant: &ShapeVariant) -> ShapeParams {
        let settings = &self.planned.settings.collision;
        let kind = match settings.shape {
            CollisionShape::Auto if !self.model.record.colliders.is_empty() => ShapeKind::Compound,
            CollisionShape::Auto if variant.is_dynamic => ShapeKind::Convex,
            CollisionShape::Convex => ShapeKind::Convex,
            CollisionShape::Compound => ShapeKind::Compound,
            CollisionShape::Box => ShapeKind::Box,
            CollisionShape::Sphere => ShapeKind::Sphere,
            CollisionShape::Capsule => ShapeKind::Capsule,
            _ => ShapeKind::Mesh,
        };
        ShapeParams {
            kind,
            tolerance: settings.tolerance,
            // The largest factor by which the player may scale the shape.
            enlargement: if variant.is_scaled_at_runtime {
                2.0
            } else {
                1.0
            },
            smallest_scale: match variant.smallest_scale_bits {
                Some(bits) if kind == ShapeKind::Mesh => f32::from_bits(bits),
                _ => 1.0,
            },
            max_pieces: settings.max_pieces,
        }
    }

    fn uses_authored_colliders(&self, kind: ShapeKind) -> bool {
        kind == ShapeKind::Compound && !self.model.record.colliders.is_empty()
    }

    /// The finest render meshes, or else the authored colliders, except for any that the placement
    /// hides.
    fn collision_meshes(&self, kind: ShapeKind, hidden_names: &[String]) -> Vec<CollisionMesh> {
        let record = &self.model.record;
        let mut candidates = Vec::new();
        for (index, node) in record.nodes.iter().enumerate() {
            if let Some(mesh_use) = &node.mesh
                && mesh_use.is_finest()
            {
                candidates.push(CollisionMesh {
                    node: index,
                    mesh: mesh_use.mesh as usize,
                    authored: None,
                });
            }
        }
        if candidates.is_empty() || self.uses_authored_colliders(kind) {
            candidates.clear();
            for collider in &record.colliders {
                candidates.push(CollisionMesh {
                    node: collider.node as usize,
                    mesh: collider.mesh as usize,
                    authored: Some(collider.kind),
                });
            }
        }
        let is_hidden = hidden_nodes(record, hidden_names);
        candidates.retain(|candidate| !is_hidden[candidate.node]);
        candidates
    }

    /// The nodes that the model's clips move, or `None` if a clip has not been cooked.
    fn animated_nodes(&self) -> Result<Option<BTreeSet<usize>>> {
        let mut nodes = BTreeSet::new();
        for &key in &self.model.keys.clips {
            let Some(artefact) = self.artefacts.get(key) else {
                return Ok(None);
            };
            for track in Clip::open(&self.cache.bytes(&artefact)?.as_slice())?.tracks {
                if !matches!(track.property, Property::Weights { .. }) {
                    nodes.insert(track.node as usize);
                }
            }
        }
        Ok(Some(nodes))
    }

    fn without_empty_shapes(&self, sources: ShapeSources) -> Result<ShapeSources> {
        let mut kept = ShapeSources::new();
        for (node, source) in sources {
            if !self.has_no_size(&source)? {
                kept.insert(node, source);
            }
        }
        Ok(kept)
    }

    fn has_no_size(&self, source: &ShapeSource) -> Result<bool> {
        for part in &source.parts {
            let [min, max] = self
                .cache
                .read_part(&source.meshes[part.mesh], Mesh::open)?
                .bounds;
            let size = part.to_body.matrix3.abs() * (max - min).as_dvec3();
            if size.max_element() >= MIN_PART_SIZE {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// The transform at which the player puts a node's body.
fn without_scale(transform: &DAffine3) -> DAffine3 {
    let (rotation, _) = Body::split_rotation(transform);
    DAffine3::from_rotation_translation(rotation, transform.translation)
}
