//! The point from which a saved game's input is replayed.

use crate::input::StepInput;
use crate::saves::Snapshot;
use crate::scripts;

/// The game at the last restart of its simulation, and the input since.
pub(super) struct Checkpoint {
    pub(super) state: Snapshot,
    pub(super) scripts: Vec<scripts::ScriptSnapshot>,
    /// Each step's number and input, leaving out the steps without any.
    pub(super) inputs: Vec<(u64, StepInput)>,
}
