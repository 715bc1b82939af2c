//! The running totals of one script's work and memory in one step.
//!
//! A step is one fixed update of the game. Debt is the work that earlier steps did beyond their
//! budget. A cell is the shared storage of a variable that a closure has captured.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rhai::{Dynamic, EvalAltResult, Position};

use crate::fault::RhaiResult;
use crate::limits::{
    BURST_OPERATIONS, BYTES_PER_OPERATION, LOCKED_CELL_OPERATIONS, Limit, MAX_HELD_BYTES,
};
use crate::size::{Size, SizeCounter, is_scalar};

/// A loop recounts the memory in use each time that it has copied this many bytes.
const RECOUNT_BYTES: u64 = 32 << 20;

/// Identifies one loop in the script's source, at one level of the call stack.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct LoopId {
    pub(crate) number: usize,
    pub(crate) call_level: usize,
}

/// The bytes in use when a loop began, and when it last recounted them.
struct LoopMemory {
    start: u64,
    counted: u64,
}

/// Counts one script's operations and memory during one step.
#[derive(Default)]
pub(crate) struct Meter {
    /// The operations so far, including the debt from earlier steps.
    pub(crate) operations: u64,
    /// An upper bound on the bytes that the script has allocated in this step and not yet freed.
    held: u64,
    /// An upper bound on the length of the script's strings. Indexing a string takes linear time,
    /// and a hook cannot see which value is indexed.
    longest_text: u64,
    /// See [`Size::curried_bytes`]. Calls of curried functions have no hook, so every operation is
    /// charged for copying this many bytes, as such a call would.
    curried_bytes: u64,
    /// The size of the script's `this` before the step.
    pub(crate) state_bytes: u64,
    loops: HashMap<LoopId, LoopMemory>,
    /// Every variable that a closure has captured. This list keeps them alive, so freeing one never
    /// frees a long chain recursively.
    pub(crate) cells: Vec<Dynamic>,
    /// The first limit that was exceeded. Some built-in functions ignore errors, so every later
    /// operation fails too.
    pub(crate) exceeded: Option<Limit>,
}

impl Meter {
    /// Starts a step for a script that has a debt of `operations`, and whose `this` has the size
    /// `state`.
    pub(crate) fn new(operations: u64, state: Size, cells: Vec<Dynamic>) -> Self {
        let mut meter = Self {
            operations,
            state_bytes: state.bytes,
            cells,
            ..Self::default()
        };
        meter.update_maxima(state);
        meter
    }

    /// The error that ends the script. `try` cannot catch it.
    pub(crate) fn stop(&mut self, limit: Limit) -> Box<EvalAltResult> {
        self.exceeded.get_or_insert(limit);
        EvalAltResult::ErrorTerminated(Dynamic::UNIT, Position::NONE).into()
    }

    pub(crate) fn spend(&mut self, operations: u64) -> RhaiResult<()> {
        self.operations = self.operations.saturating_add(operations);
        if self.exceeded.is_some() || self.operations > BURST_OPERATIONS {
            Err(self.stop(Limit::Work))
        } else {
            Ok(())
        }
    }

    /// Charges for one of the interpreter's operations.
    pub(crate) fn tick(&mut self) -> RhaiResult<()> {
        self.spend(1 + self.curried_bytes / BYTES_PER_OPERATION)
    }

    /// Charges for reading through something of a known size.
    pub(crate) fn scan_size(&mut self, size: Size) -> RhaiResult<()> {
        self.update_maxima(size);
        self.spend(size.bytes / BYTES_PER_OPERATION + size.locked_cells * LOCKED_CELL_OPERATIONS)
    }

    /// Charges for reading through a value, and refuses one that is too large or too deep to be
    /// worked on.
    pub(crate) fn scan(&mut self, value: &Dynamic) -> RhaiResult<Size> {
        if is_scalar(value) {
            return Ok(Size::default());
        }
        let mut counter = SizeCounter::default();
        counter.add(value).map_err(|limit| self.stop(limit))?;
        self.scan_size(counter.size)?;
        Ok(counter.size)
    }

    /// Charges for reading through a new value, and for the memory that it takes.
    pub(crate) fn copy(&mut self, value: &Dynamic) -> RhaiResult<Size> {
        let size = self.scan(value)?;
        self.charge_memory(size.bytes)?;
        Ok(size)
    }

    /// Adds newly allocated bytes to the total, or fails if they would exceed the memory limit.
    pub(crate) fn charge_memory(&mut self, bytes: u64) -> RhaiResult<()> {
        self.check_capacity(bytes)?;
        self.held += bytes;
        Ok(())
    }

    /// Fails if allocating `bytes` more would exceed the memory limit.
    pub(crate) fn check_capacity(&mut self, bytes: u64) -> RhaiResult<()> {
        if self.held.saturating_add(bytes) > MAX_HELD_BYTES {
            Err(self.stop(Limit::Held))
        } else {
            Ok(())
        }
    }

    fn update_maxima(&mut self, size: Size) {
        self.update_longest_text(size.longest_text);
        self.curried_bytes = self.curried_bytes.max(size.curried_bytes);
    }

    pub(crate) fn update_longest_text(&mut self, length: u64) {
        self.longest_text = self.longest_text.max(length);
    }

    /// Records that a string may be about to grow in place by `length` bytes.
    pub(crate) fn note_append(&mut self, length: u64) {
        self.longest_text += length;
    }

    /// Charges for an indexing operation as if it scanned the longest string, at
    /// `bytes_per_operation`.
    pub(crate) fn charge_indexing(&mut self, bytes_per_operation: u64) -> RhaiResult<()> {
        self.spend(self.longest_text / bytes_per_operation)
    }

    pub(crate) fn begin_loop(&mut self, id: LoopId) {
        self.loops.remove(&id);
    }

    /// Lowers `held` by the copies that a loop's earlier iterations have freed. Between iterations,
    /// every value that is still alive is in `variables` or in a cell.
    pub(crate) fn begin_iteration<'a>(
        &mut self,
        id: LoopId,
        variables: impl Iterator<Item = &'a Dynamic>,
    ) -> RhaiResult<()> {
        let marks = self.loops.entry(id).or_insert(LoopMemory {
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
            LoopMemory {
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
