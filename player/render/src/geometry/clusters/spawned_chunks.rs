//! Puts the items of spawned meshes into chunks, and takes them out again. See `chunks.rs`.
//!
//! Each such chunk has room for a full workgroup of items, so an item never moves. Spawning and
//! despawning then cost by what changes, and not by the size of the scene.

use cookhouse_world::{Bounds, World};

use super::chunks::{Chunk, Chunks, MeshSizes, sort_into_kd_leaves};
use super::lists::{CHUNK_SIZE, DrawItem};
use super::occupants::Occupant;

/// If at least this many items of one material arrive together, as a cell's do, they get chunks of
/// their own. Those have tight bounds, and become empty when the items leave together.
const MIN_ITEMS_FOR_NEW_CHUNK: usize = 8;

fn serial_in_slot(world: &World, instance: u32) -> Option<u64> {
    let spawned = world.spawned_containing(world.instance_node(instance)?)?;
    Some(spawned.serial())
}

impl Chunks {
    /// Removes the items of the meshes that have left their slots, and returns the instances
    /// whose mesh has come, gone or changed. `moved` has the instances that may have changed. With
    /// `replaces_all`, every one of those counts as changed.
    pub(super) fn remove_despawned(
        &mut self,
        world: &World,
        moved: &[u32],
        replaces_all: bool,
    ) -> Vec<u32> {
        let first_instance = self.spawned.first_instance;
        let slot_count = world.instances().len() - first_instance as usize;
        for slot in slot_count..self.spawned.occupants.len() {
            self.vacate(slot);
        }
        self.spawned.occupants.resize_with(slot_count, || None);
        self.spawned.occupants.shrink_to(2 * slot_count);

        let mut replaced = Vec::new();
        for &instance in moved.iter().filter(|&&moved| moved >= first_instance) {
            let slot = (instance - first_instance) as usize;
            let occupant = self.spawned.occupants[slot].as_ref();
            let known_serial = occupant.map(|occupant| occupant.serial);
            if replaces_all || known_serial != serial_in_slot(world, instance) {
                self.vacate(slot);
                replaced.push(instance);
            }
        }
        replaced
    }

    fn vacate(&mut self, slot: usize) {
        let Some(occupant) = self.spawned.occupants[slot].take() else {
            return;
        };
        self.worst_case -= occupant.sizes;
        for position in occupant.items {
            let index = self.spawned.chunk_at(position);
            self.chunks[index].occupied &= !(1 << (position as usize % CHUNK_SIZE));
            self.update_free_lists(index);
        }
    }

    /// Notes that a chunk has gained or lost an item.
    fn update_free_lists(&mut self, index: usize) {
        let chunk = &self.chunks[index];
        let spawned = &mut self.spawned;
        spawned.changed.insert(index);
        if chunk.occupied == 0 || chunk.occupied == u64::MAX {
            spawned.partly_filled.remove(&(chunk.material, index));
        } else {
            spawned.partly_filled.insert((chunk.material, index));
        }
        if chunk.occupied == 0 {
            spawned.empty.insert(index);
        }
    }

    /// Adds the items of the meshes in the `replaced` slots. `bounds` has each instance's box.
    pub(super) fn add_spawned(
        &mut self,
        world: &World,
        replaced: &[u32],
        sizes: &MeshSizes,
        bounds: &[Bounds],
    ) {
        let mut items = Vec::new();
        for &instance in replaced {
            let Some(serial) = serial_in_slot(world, instance) else {
                continue;
            };
            let occupant = Occupant {
                serial,
                items: Vec::new(),
                sizes: sizes.push_items(world, instance, &mut items),
            };
            self.worst_case += occupant.sizes;
            let slot = instance - self.spawned.first_instance;
            self.spawned.occupants[slot as usize] = Some(occupant);
        }
        items.sort_by_key(|item| item.material);
        for batch in items.chunk_by_mut(|a, b| a.material == b.material) {
            sort_into_kd_leaves(batch, bounds);
            for leaf in batch.chunks(CHUNK_SIZE) {
                let is_large = leaf.len() >= MIN_ITEMS_FOR_NEW_CHUNK;
                let new_chunk = is_large.then(|| self.start_chunk(&leaf[0]));
                for item in leaf {
                    let index = new_chunk.unwrap_or_else(|| self.chunk_with_room(item));
                    let (mesh_use, _) = world.instance(item.instance);
                    self.insert(index, *item, sizes.of(mesh_use).root_triangles as u32);
                }
            }
        }
    }

    fn chunk_with_room(&mut self, item: &DrawItem) -> usize {
        let of_material = (item.material, 0)..=(item.material, usize::MAX);
        match self.spawned.partly_filled.range(of_material).next() {
            Some(&(_, index)) => index,
            None => self.start_chunk(item),
        }
    }

    /// Returns an empty chunk for items of the material of `item`.
    fn start_chunk(&mut self, item: &DrawItem) -> usize {
        if let Some(index) = self.spawned.empty.pop_first() {
            self.chunks[index] = Chunk::empty(self.chunks[index].items.clone(), item);
            return index;
        }
        let items = self.items.len()..self.items.len() + CHUNK_SIZE;
        self.items.resize(items.end, DrawItem::default());
        self.chunks.push(Chunk::empty(items, item));
        self.chunks.len() - 1
    }

    fn insert(&mut self, index: usize, item: DrawItem, root_triangles: u32) {
        let chunk = &mut self.chunks[index];
        let bit = chunk.occupied.trailing_ones() as usize;
        chunk.occupied |= 1 << bit;
        chunk.root_triangles = chunk.root_triangles.max(root_triangles);
        let position = chunk.items.start + bit;
        self.items[position] = item;
        let spawned = &mut self.spawned;
        let slot = (item.instance - spawned.first_instance) as usize;
        if let Some(occupant) = &mut spawned.occupants[slot] {
            occupant.items.push((position - spawned.first_item) as u32);
        }
        self.update_free_lists(index);
    }

    /// Drops the empty chunks at the end, and refits the others that have gained or lost items.
    /// Returns the positions of those chunks' items, in ascending order.
    pub(super) fn refit_changed(&mut self, bounds: &[Bounds]) -> Vec<u32> {
        while let Some(last) = self.chunks.len().checked_sub(1)
            && self.spawned.empty.remove(&last)
        {
            self.spawned.changed.remove(&last);
            self.items.truncate(self.chunks[last].items.start);
            self.chunks.pop();
        }
        self.items.shrink_to(2 * self.items.len());
        self.chunks.shrink_to(2 * self.chunks.len());
        let mut positions = Vec::new();
        for index in std::mem::take(&mut self.spawned.changed) {
            let chunk = &mut self.chunks[index];
            chunk.fit(&self.items, bounds);
            positions.extend(chunk.items.start as u32..chunk.items.end as u32);
        }
        positions
    }
}
