//! Finds surfaces that rest on other surfaces: markings on a road, labels on a bottle, small things
//! on a wide floor, and the borders that meshes share. They are found among the components of one
//! mesh, and among the meshes of one model.

mod overlays;
mod placement;
mod probes;
mod scene;
mod shared_edges;
mod supports;

use cookhouse_formats::ContentHash;
use cookhouse_importers::Model;
use glam::DAffine3;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::topology::Topology;
use overlays::Shapes;
use placement::{Placed, choose_placements};
use scene::{Pairs, Scene};

/// A search from one triangle ends after this many boxes. That bounds the cost for long slivers.
const MAX_SEARCH_HITS: u32 = 256;

/// Where a mesh touches other surfaces. Points are given as indices of source vertices, and lengths
/// are in the mesh's units.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Contacts {
    /// The points of overlays, and of the triangles under them.
    pub(super) layers: Vec<Layer>,
    /// The points of triangles that touch a small component, each with that component's length.
    pub(super) supports: Vec<(u32, f32)>,
    /// The points of open edges that another mesh has too.
    pub(super) shared: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Layer {
    pub(super) point: u32,
    /// Whether the other surface lies behind this one, judged by this one's winding.
    pub(super) is_above: bool,
    /// Whether this is the overlay, rather than its base.
    pub(super) is_overlay: bool,
    /// The distance between the two surfaces.
    pub(super) gap: f32,
    /// The square root of the overlay's area.
    pub(super) size: f32,
}

/// Cache keys are made from the `Debug` text, so it is a hash of all fields.
impl std::fmt::Debug for Contacts {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self {
            layers,
            supports,
            shared,
        } = self;
        let mut words = vec![layers.len() as u32, supports.len() as u32];
        for &Layer {
            point,
            is_above,
            is_overlay,
            gap,
            size,
        } in layers
        {
            words.extend([
                point,
                is_above.into(),
                is_overlay.into(),
                gap.to_bits(),
                size.to_bits(),
            ]);
        }
        words.extend(
            supports
                .iter()
                .flat_map(|&(point, length)| [point, length.to_bits()]),
        );
        words.extend(shared);
        write!(
            formatter,
            "{}",
            ContentHash::of(bytemuck::cast_slice(&words))
        )
    }
}

impl Contacts {
    /// For each of a model's meshes, where it touches the others at the nodes that draw them.
    pub fn between_meshes(model: &Model) -> Vec<Self> {
        let mut contacts = vec![Self::default(); model.meshes.len()];
        let placements = choose_placements(model);
        if placements.len() < 2 {
            return contacts;
        }
        let topologies: Vec<Topology> = model.meshes.par_iter().map(Topology::of).collect();
        // Single precision is enough around the model, however far that is from its origin.
        let to_local = DAffine3::from_translation(-placements[0].1.translation);
        let place = |&(mesh, to_world): &(usize, DAffine3)| {
            Placed::new(mesh, &topologies[mesh], to_local * to_world)
        };
        let placed: Vec<Placed> = placements
            .iter()
            .map(place)
            .filter(|placed| placed.scale > 0.0)
            .collect();
        let scene = Scene::new(&placed, Pairs::OfDifferentNodes, 1.0);
        overlays::find(&scene, Shapes::Any, &mut contacts);
        supports::find(&scene, &mut contacts);
        shared_edges::find(&placed, &mut contacts);
        contacts.iter_mut().for_each(Self::sort_and_dedup);
        contacts
    }

    /// Returns a copy of `self`, extended with the contacts between the mesh's own components. A
    /// unit of the mesh is `2^scale_bits` metres.
    pub(super) fn with_internal_contacts(&self, topology: &Topology, scale_bits: i8) -> Self {
        let mut contacts = self.clone();
        if topology.components.len() > 1 {
            let placed = [Placed::new(0, topology, DAffine3::IDENTITY)];
            let scene = Scene::new(&placed, Pairs::OfDifferentComponents, metre(scale_bits));
            overlays::find(&scene, Shapes::Any, std::slice::from_mut(&mut contacts));
            supports::find(&scene, std::slice::from_mut(&mut contacts));
            contacts.sort_and_dedup();
        }
        contacts
    }

    /// The layers of those overlays within a mesh that are roughly flat, as markings and badges are.
    pub(super) fn of_flat_overlays(topology: &Topology, scale_bits: i8) -> Self {
        let placed = [Placed::new(0, topology, DAffine3::IDENTITY)];
        let scene = Scene::new(&placed, Pairs::OfDifferentComponents, metre(scale_bits));
        let mut contacts = Self::default();
        overlays::find(&scene, Shapes::Flat, std::slice::from_mut(&mut contacts));
        contacts.sort_and_dedup();
        contacts
    }

    /// Sorts the lists, and keeps the strictest of the entries for one point.
    fn sort_and_dedup(&mut self) {
        self.layers
            .sort_by_key(|layer| (layer.point, layer.is_above));
        self.layers.dedup_by(|next, kept| {
            let is_repeat = (next.point, next.is_above) == (kept.point, kept.is_above);
            if is_repeat {
                kept.is_overlay |= next.is_overlay;
                kept.gap = kept.gap.min(next.gap);
                kept.size = kept.size.max(next.size);
            }
            is_repeat
        });
        self.supports
            .sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        self.supports.dedup_by_key(|support| support.0);
        self.shared.sort_unstable();
        self.shared.dedup();
    }
}

/// The length of a metre, in units of `2^scale_bits` metres.
fn metre(scale_bits: i8) -> f32 {
    libm::ldexpf(1.0, -i32::from(scale_bits))
}
