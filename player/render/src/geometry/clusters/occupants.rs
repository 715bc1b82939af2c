//! Which chunks hold the items of each spawned mesh. `spawned_chunks.rs` keeps this up to date.

use std::collections::BTreeSet;

use cookhouse_world::World;

use super::lists::{CHUNK_SIZE, ListSizes};

/// The mesh in one of the world's slots for spawned meshes.
pub(super) struct Occupant {
    /// See [`cookhouse_world::Spawned::serial`].
    pub(super) serial: u64,
    /// Its items' indices, counted from the first spawned item.
    pub(super) items: Vec<u32>,
    /// What it adds to the worst case of the lists.
    pub(super) sizes: ListSizes,
}

pub(super) struct SpawnedChunks {
    /// The first instance, chunk and item that belong to spawned meshes.
    pub(super) first_instance: u32,
    pub(super) first_chunk: usize,
    pub(super) first_item: usize,
    pub(super) occupants: Vec<Option<Occupant>>,
    /// The material and the index of each chunk that has both items and gaps.
    pub(super) partly_filled: BTreeSet<(u32, usize)>,
    pub(super) empty: BTreeSet<usize>,
    /// The chunks whose items have changed since `Chunks::refit_changed`.
    pub(super) changed: BTreeSet<usize>,
}

impl SpawnedChunks {
    pub(super) fn new(world: &World, first_chunk: usize, first_item: usize) -> Self {
        Self {
            first_instance: world.first_spawned_slot(),
            first_chunk,
            first_item,
            occupants: Vec::new(),
            partly_filled: BTreeSet::new(),
            empty: BTreeSet::new(),
            changed: BTreeSet::new(),
        }
    }

    pub(super) fn chunk_at(&self, position: u32) -> usize {
        self.first_chunk + position as usize / CHUNK_SIZE
    }

    /// The chunks that hold an instance's items, if it is spawned.
    pub(super) fn chunks_of(&self, instance: u32) -> impl Iterator<Item = usize> {
        let slot = instance.checked_sub(self.first_instance);
        let occupant = slot.and_then(|slot| self.occupants.get(slot as usize)?.as_ref());
        let positions = occupant.into_iter().flat_map(|occupant| &occupant.items);
        positions.map(|&position| self.chunk_at(position))
    }
}
