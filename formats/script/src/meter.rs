//! The limits, and the running totals of one script's work and memory in one step.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rhai::{Dynamic, EvalAltResult, Position};

use crate::Outcome;
use crate::size::{Size, Survey, is_plain};

/// The operations that a script may take in every step, and the most that it may get ahead of that rate.
pub(crate) const STEP_OPERATIONS: u64 = 1_000_000;
pub(crate) const BURST_OPERATIONS: u64 = 10_000_000;

/// Copying or scanning this many bytes counts as one operation.
pub(crate) const BYTES_PER_OPERATION: u64 = 128;

/// Rhai sleeps for 50 ms before it reports that a captured variable is in use.
pub(crate) const LOCKED_CELL_OPERATIONS: u64 = 500_000;

/// The bytes that all of a game's scripts together may keep from step to step, in `this` and in constants.
pub const MAX_KEPT_BYTES: u64 = 64 << 20;

/// The bytes that a script may hold within a step, besides those.
const MAX_HELD_BYTES: u64 = 256 << 20;

pub(crate) const MAX_VALUE_BYTES: u64 = MAX_KEPT_BYTES;
pub(crate) const MAX_TEXT_BYTES: u64 = 2 << 20;
pub(crate) const MAX_TEXT_BYTES_IN_VALUE: u64 = 16 << 20;

/// Of lists, maps and closures within each other. Copying, comparing, printing and freeing all recurse so deep.
pub(crate) const MAX_DEPTH: usize = 128;

/// A loop counts what is still in use each time that it has copied this much.
const RECOUNT_BYTES: u64 = 32 << 20;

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

/// One loop of the script's text, in one of the calls that are under way.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct LoopId {
    pub(crate) number: usize,
    pub(crate) call_level: usize,
}

/// The bytes that were held when a loop began, and when it last counted them.
struct LoopMarks {
    start: u64,
    counted: u64,
}

#[derive(Default)]
pub(crate) struct Meter {
    /// Including those that earlier steps have left owing.
    pub(crate) operations: u64,
    /// No less than what the script has allocated in this step and still holds.
    held: u64,
    /// No text that the script can reach is longer. Indexing a text walks it, and a hook cannot see what is indexed.
    longest_text: u64,
    /// See [`Size::curried_bytes`]. Such a call has no hook, so every operation is charged for one.
    curried_bytes: u64,
    /// The size of the script's `this` before the step.
    pub(crate) state_bytes: u64,
    loops: HashMap<LoopId, LoopMarks>,
    /// Every variable that a closure has captured. While they are listed here, freeing one never frees the next.
    pub(crate) cells: Vec<Dynamic>,
    /// The first limit that was passed. Some built-in functions ignore errors, so every later operation fails too.
    pub(crate) passed: Option<Limit>,
}

impl Meter {
    /// For a script that owes some operations, and whose `this` has this size.
    pub(crate) fn new(operations: u64, state: Size, cells: Vec<Dynamic>) -> Self {
        let mut meter = Self {
            operations,
            state_bytes: state.bytes,
            cells,
            ..Self::default()
        };
        meter.note(state);
        meter
    }

    /// The error that ends the script. `try` cannot catch it.
    pub(crate) fn stop(&mut self, limit: Limit) -> Box<EvalAltResult> {
        self.passed.get_or_insert(limit);
        EvalAltResult::ErrorTerminated(Dynamic::UNIT, Position::NONE).into()
    }

    pub(crate) fn spend(&mut self, operations: u64) -> Outcome<()> {
        self.operations = self.operations.saturating_add(operations);
        if self.passed.is_some() || self.operations > BURST_OPERATIONS {
            Err(self.stop(Limit::Work))
        } else {
            Ok(())
        }
    }

    /// One of the interpreter's own operations.
    pub(crate) fn tick(&mut self) -> Outcome<()> {
        self.spend(1 + self.curried_bytes / BYTES_PER_OPERATION)
    }

    /// Charges for reading through something of a known size.
    pub(crate) fn scan_size(&mut self, size: Size) -> Outcome<()> {
        self.note(size);
        self.spend(size.bytes / BYTES_PER_OPERATION + size.locked_cells * LOCKED_CELL_OPERATIONS)
    }

    /// Charges for reading through a value, and refuses one that is too large or too deep to be worked on.
    pub(crate) fn scan(&mut self, value: &Dynamic) -> Outcome<Size> {
        if is_plain(value) {
            return Ok(Size::default());
        }
        let mut survey = Survey::default();
        survey.add(value).map_err(|limit| self.stop(limit))?;
        self.scan_size(survey.size)?;
        Ok(survey.size)
    }

    /// The same for a new value, which also takes memory.
    pub(crate) fn copy(&mut self, value: &Dynamic) -> Outcome<Size> {
        let size = self.scan(value)?;
        self.hold(size.bytes)?;
        Ok(size)
    }

    pub(crate) fn hold(&mut self, bytes: u64) -> Outcome<()> {
        self.need_room(bytes)?;
        self.held += bytes;
        Ok(())
    }

    /// Fails unless so many more bytes could be held.
    pub(crate) fn need_room(&mut self, bytes: u64) -> Outcome<()> {
        if self.held.saturating_add(bytes) > MAX_HELD_BYTES {
            Err(self.stop(Limit::Held))
        } else {
            Ok(())
        }
    }

    fn note(&mut self, size: Size) {
        self.note_text(size.longest_text);
        self.curried_bytes = self.curried_bytes.max(size.curried_bytes);
    }

    pub(crate) fn note_text(&mut self, length: u64) {
        self.longest_text = self.longest_text.max(length);
    }

    /// Some text may be about to grow in place.
    pub(crate) fn note_append(&mut self, length: u64) {
        self.longest_text += length;
    }

    /// Charges for an index, in case it is into a text that is walked at this many bytes an operation.
    pub(crate) fn index(&mut self, bytes_per_operation: u64) -> Outcome<()> {
        self.spend(self.longest_text / bytes_per_operation)
    }

    pub(crate) fn begin_loop(&mut self, id: LoopId) {
        self.loops.remove(&id);
    }

    /// Forgets the copies that a loop's earlier rounds have freed. Between rounds, whatever they made and kept is in
    /// `variables` or in a cell.
    pub(crate) fn begin_round<'a>(
        &mut self,
        id: LoopId,
        variables: impl Iterator<Item = &'a Dynamic>,
    ) -> Outcome<()> {
        let marks = self.loops.entry(id).or_insert(LoopMarks {
            start: self.held,
            counted: self.held,
        });
        if self.held < marks.counted + RECOUNT_BYTES {
            return Ok(());
        }
        let start = marks.start;
        let mut in_use = start;
        for variable in variables {
            if !variable.is_shared() {
                in_use += self.scan(variable)?.bytes;
            }
        }
        for cell in self.cells.clone() {
            in_use += self.scan(&cell)?.bytes;
        }
        self.spend(self.cells.len() as u64)?;
        self.held = self.held.min(in_use);
        self.loops.insert(
            id,
            LoopMarks {
                start,
                counted: self.held,
            },
        );
        Ok(())
    }
}

/// The meter that an engine's callbacks share.
#[derive(Clone, Default)]
pub(crate) struct SharedMeter(Arc<Mutex<Meter>>);

impl SharedMeter {
    pub(crate) fn lock(&self) -> MutexGuard<'_, Meter> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
