//! The spawned instances of a world, and the room between them. `world/spawning.rs` has the methods that
//! change them.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use cookhouse_formats::limits::MAX_NODES;
use cookhouse_math::range_allocator::RangeAllocator;

use crate::node::NodeId;
use crate::spawned::Spawned;

pub(crate) struct Spawns {
    /// The key is the index of the instance's root.
    pub(crate) by_root: BTreeMap<u32, Arc<Spawned>>,
    pub(crate) roots_by_name: HashMap<String, u32>,
    /// Its ranges count from the end of the main scene's nodes.
    pub(crate) free_nodes: RangeAllocator,
    pub(crate) free_mesh_slots: RangeAllocator,
    /// The node in each slot for a spawned mesh.
    pub(crate) mesh_slots: Vec<Option<NodeId>>,
    /// The number of nodes in the instances other than cells.
    pub(crate) node_count: u32,
    /// The number in the name of the instance that was spawned last.
    pub(crate) last_number: u64,
    pub(crate) revision: u64,
}

impl Default for Spawns {
    fn default() -> Self {
        Self {
            by_root: BTreeMap::new(),
            roots_by_name: HashMap::new(),
            free_nodes: RangeAllocator::new(MAX_NODES as u32),
            free_mesh_slots: RangeAllocator::new(u32::MAX),
            mesh_slots: Vec::new(),
            node_count: 0,
            last_number: 0,
            revision: 0,
        }
    }
}
