//! The costs that the game's functions charge against a script's budget of operations.

/// The costs of the slower functions, in script operations. One operation takes about 100 ns.
pub(super) const SETTING_OPERATIONS: u64 = 100;
pub(super) const RAY_OPERATIONS: u64 = 20;
pub(super) const SWEEP_OPERATIONS: u64 = 200;
pub(super) const MOVED_NODE_OPERATIONS: u64 = 20;
pub(super) const SAVE_OPERATIONS: u64 = 100_000;
pub(super) const PREFAB_OPERATIONS: u64 = 50;

/// The error for an unknown prefab searches the whole library for a name that is spelt like it.
pub(super) const UNKNOWN_PREFAB_OPERATIONS: u64 = 100_000;

/// Functions that walk a list cost one operation for this many of its items.
pub(super) const JOINTS_CHECKED_PER_OPERATION: u64 = 16;
pub(super) const ITEMS_SEARCHED_PER_OPERATION: u64 = 8;
pub(super) const ELEMENTS_SHOWN_PER_OPERATION: u64 = 4;

/// The error for an unknown entity suggests the name that is spelt most like it, from among this
/// many names at most.
pub(super) const MAX_SUGGESTIONS: usize = 2000;

/// Each slash in an entity's path costs `PATH_STEP_OPERATIONS`, plus one operation for every
/// `NODES_PER_PATH_OPERATION` nodes in the scene, as a large scene may have many nodes of one name
/// to choose among.
const PATH_STEP_OPERATIONS: u64 = 5;
const NODES_PER_PATH_OPERATION: u64 = 4096;

/// The search for the nearest name reads this many bytes of an unknown one.
const MAX_COMPARED_BYTES: usize = 100;

/// The operations that it takes to compare an unknown name with each of `candidates`.
pub(super) fn suggestion_operations(name: &str, candidates: u64) -> u64 {
    candidates * name.len().min(MAX_COMPARED_BYTES) as u64
}

/// The cost of following a path in a scene of `node_count` nodes. A plain name costs nothing.
pub(super) fn path_operations(path: &str, node_count: usize) -> u64 {
    let steps = path.matches('/').count() as u64;
    steps * (PATH_STEP_OPERATIONS + node_count as u64 / NODES_PER_PATH_OPERATION)
}

/// The cost of a sweep. A larger sphere is tested against more triangles.
pub(super) fn sweep_operations(radius: f64) -> u64 {
    SWEEP_OPERATIONS * radius.clamp(1.0, 100.0).powi(2) as u64
}
