//! Finds surfaces that rest on other surfaces: markings on a road, labels on a bottle, small things
//! on a wide floor, and the borders that meshes share. They are found among the components of one
//! mesh, and among the meshes of one model.
//!
//! `mesh/mod.rs` defines *point*, *component*, *overlay* and *base*.

mod overlays;
mod probes;
mod scene;
mod shared_edges;
mod supports;
mod table;

use cookhouse_importers::Model;
use glam::DAffine3;
use rayon::prelude::*;

use super::placement::{Placed, choose_placements};
use super::topology::Topology;
use overlays::Shapes;
use scene::{Pairs, Scene};
pub use table::Contacts;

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

    /// Returns a copy of `self`, extended with the contacts between the mesh's own components.
    /// `metre` is the length of a metre in the mesh's units.
    pub(super) fn with_internal_contacts(&self, topology: &Topology, metre: f32) -> Self {
        let mut contacts = self.clone();
        if topology.components.len() > 1 {
            let placed = [Placed::new(0, topology, DAffine3::IDENTITY)];
            let scene = Scene::new(&placed, Pairs::OfDifferentComponents, metre);
            overlays::find(&scene, Shapes::Any, std::slice::from_mut(&mut contacts));
            supports::find(&scene, std::slice::from_mut(&mut contacts));
            contacts.sort_and_dedup();
        }
        contacts
    }

    /// Returns contacts that hold only those overlays within a mesh that are roughly flat, as
    /// markings and badges are.
    pub(super) fn of_flat_overlays(topology: &Topology, metre: f32) -> Self {
        let placed = [Placed::new(0, topology, DAffine3::IDENTITY)];
        let scene = Scene::new(&placed, Pairs::OfDifferentComponents, metre);
        let mut contacts = Self::default();
        overlays::find(&scene, Shapes::Flat, std::slice::from_mut(&mut contacts));
        contacts.sort_and_dedup();
        contacts
    }
}
