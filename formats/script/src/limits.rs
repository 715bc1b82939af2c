//! The limits on a script's work and memory.
//!
//! A step is one fixed update of the game. Held bytes are those allocated during a step, and kept
//! bytes are those that persist between steps. An operation is the unit of work, which is one
//! expression or statement that Rhai evaluates, or other work of a similar cost.

/// The operations that a script may use in each step on average, and the maximum that it may use in
/// a burst.
pub(crate) const STEP_OPERATIONS: u64 = 1_000_000;
pub(crate) const BURST_OPERATIONS: u64 = 10_000_000;

/// Copying or scanning this many bytes counts as one operation.
pub(crate) const BYTES_PER_OPERATION: u64 = 128;

/// The operations that are charged for touching a captured variable that is in use. Rhai sleeps for
/// 50 ms before it reports that.
pub(crate) const LOCKED_CELL_OPERATIONS: u64 = 500_000;

/// The bytes that all of a game's scripts together may keep from step to step, in `this` and in
/// constants.
pub const MAX_KEPT_BYTES: u64 = 64 << 20;

/// The bytes that a script may have allocated during a step, in addition to its persistent state.
pub(crate) const MAX_HELD_BYTES: u64 = 256 << 20;

/// The largest size of one value, with everything that it contains.
pub(crate) const MAX_VALUE_BYTES: u64 = MAX_KEPT_BYTES;
/// The largest size of one string or blob.
pub(crate) const MAX_TEXT_BYTES: u64 = 2 << 20;
/// The largest total size of the strings, keys and blobs in one value.
pub(crate) const MAX_TEXT_BYTES_IN_VALUE: u64 = 16 << 20;

/// How deeply lists, maps and closures can nest. Copying, comparing, printing and freeing all
/// recurse to this depth.
pub(crate) const MAX_DEPTH: usize = 128;

/// A limit that a script has run into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Limit {
    #[error(
        "it took over {BURST_OPERATIONS} operations at once, or over {STEP_OPERATIONS} step after step"
    )]
    Work,
    #[error("its variables are too large: over {} MiB", MAX_HELD_BYTES >> 20)]
    Held,
    #[error("a value is too large: over {} MiB", MAX_VALUE_BYTES >> 20)]
    Value,
    #[error("a text is too large: over {} MiB, or {} MiB in one list or map", MAX_TEXT_BYTES >> 20, MAX_TEXT_BYTES_IN_VALUE >> 20)]
    Text,
    #[error("a value holds itself, or its lists, maps and closures lie more than {MAX_DEPTH} deep")]
    Depth,
    #[error("what the scripts keep from step to step is too large: over {} MiB", MAX_KEPT_BYTES >> 20)]
    Kept,
    #[error("the interpreter failed on it")]
    Panic,
}
