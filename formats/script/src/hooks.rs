//! The functions that an instrumented script calls to report to the meter. Their names start with
//! `$`, so scripts cannot call them directly.
//!
//! The meter charges a script for its time and memory (see `meter.rs`). A probe is one of the `$`
//! variables below, whose read runs a check. A cell is the shared storage of a variable that a
//! closure has captured.

use std::any::TypeId;
use std::collections::HashMap;
use std::sync::Arc;

use rhai::{Dynamic, Engine, EvalContext, FnPtr};

use crate::fault::RhaiResult;
use crate::limits::{BYTES_PER_OPERATION, LOCKED_CELL_OPERATIONS};
use crate::meter::{LoopId, Meter, SharedMeter};
use crate::size::Size;

/// The cost of indexing a string. Reading a character skips bytes, and changing one rebuilds the
/// string.
const SKIPPED_BYTES_PER_OPERATION: u64 = 4 * BYTES_PER_OPERATION;
const REBUILT_BYTES_PER_OPERATION: u64 = BYTES_PER_OPERATION / 4;

/// A function that an expression is passed through. Rhai passes a plain variable to it by
/// reference.
#[derive(Clone, Copy)]
pub(crate) enum Hook {
    /// Copies a variable.
    Read,
    /// Measures a variable that the next call may copy without reporting it.
    Scan,
    /// Charges for a value that has just been created, and passes it on.
    Created,
    /// Charges for a new closure, and registers the variables that it has captured.
    Closure,
    /// Records how much the right side of `+=` may lengthen a string.
    Append,
    /// Copies the index of a read.
    ReadIndex,
    /// Copies the index of a possible write.
    WriteIndex,
}

impl Hook {
    const ALL: [Self; 7] = [
        Self::Read,
        Self::Scan,
        Self::Created,
        Self::Closure,
        Self::Append,
        Self::ReadIndex,
        Self::WriteIndex,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Read => "$read",
            Self::Scan => "$scan",
            Self::Created => "$made",
            Self::Closure => "$closure",
            Self::Append => "$append",
            Self::ReadIndex => "$read_index",
            Self::WriteIndex => "$write_index",
        }
    }

    fn run(self, meter: &mut Meter, value: &mut Dynamic) -> RhaiResult<Dynamic> {
        match self {
            Self::Read => {
                meter.copy(value)?;
                Ok(value.clone())
            }
            Self::Scan => {
                meter.scan(value)?;
                Ok(Dynamic::UNIT)
            }
            Self::Created => {
                meter.copy(value)?;
                Ok(value.take())
            }
            Self::Closure => {
                if let Some(closure) = value.read_lock::<FnPtr>() {
                    meter.cells.extend(
                        closure
                            .iter_curry()
                            .filter(|captured| captured.is_shared())
                            .cloned(),
                    );
                }
                meter.copy(value)?;
                Ok(value.take())
            }
            Self::Append => {
                if let Ok(text) = value.as_immutable_string_ref() {
                    meter.note_append(text.len() as u64);
                } else if let Ok(character) = value.as_char() {
                    meter.note_append(character.len_utf8() as u64);
                }
                Ok(value.take())
            }
            Self::ReadIndex | Self::WriteIndex => {
                meter.copy(value)?;
                // A string index is a map key. Any other index may be into a string, which Rhai
                // reads quickly but rebuilds to change a character.
                if !value.is_string() {
                    let is_quick = matches!(self, Self::ReadIndex) && value.is_int();
                    let bytes_per_operation = if is_quick {
                        SKIPPED_BYTES_PER_OPERATION
                    } else {
                        REBUILT_BYTES_PER_OPERATION
                    };
                    meter.charge_indexing(bytes_per_operation)?;
                }
                Ok(value.clone())
            }
        }
    }
}

/// Variables that a rewritten script reads at the start of a function, before a loop, in each of
/// its iterations, and in a `catch`. They are variables rather than functions because only Rhai's
/// variable resolver can see the scope.
pub(crate) const ENTER: &str = "$enter";
pub(crate) const LOOP: &str = "$loop";
pub(crate) const ITERATION: &str = "$round";
pub(crate) const CATCH: &str = "$catch";

/// The variable that holds the error where [`CATCH`] is read.
pub(crate) const ERROR: &str = "$error";

/// The operations that catching an error costs.
const CATCH_OPERATIONS: u64 = 50;

/// Searching this many variables of a scope counts as one operation.
const VARIABLES_PER_OPERATION: u64 = 16;

/// A script's constants. Rhai functions cannot see the global scope, so each call receives the
/// constants as its tag, which is a value that Rhai carries through a run for the host.
pub(crate) type Constants = Arc<HashMap<String, (Dynamic, Size)>>;

pub(crate) fn register(engine: &mut Engine, shared: &SharedMeter) {
    for hook in Hook::ALL {
        let meter = shared.clone();
        engine.register_raw_fn(
            hook.name(),
            [TypeId::of::<Dynamic>()],
            move |_, arguments| hook.run(&mut meter.lock(), arguments[0]),
        );
    }
    let meter = shared.clone();
    engine.on_progress(move |_| meter.lock().tick().err().map(|_| Dynamic::UNIT));
    let meter = shared.clone();
    engine.on_var(move |name, index, context| resolve(&meter, name, index, &context));
    // Rhai calls this after any call that has failed, for which it may have copied the arguments.
    let meter = shared.clone();
    #[expect(
        deprecated,
        reason = "Rhai marks it so only because it may change, and the version is fixed"
    )]
    engine.on_missing_function(move |_, arguments, _, _| {
        for argument in arguments {
            meter.lock().scan(argument)?;
        }
        Ok(None)
    });
}

/// Rhai's variable resolver, which runs the probes and looks up constants. For a loop's probes,
/// `index` is the loop's number. For an ordinary name, an `index` of 0 means that the parser has
/// found no such local variable, so it may be a constant.
fn resolve(
    meter: &SharedMeter,
    name: &str,
    index: usize,
    context: &EvalContext,
) -> RhaiResult<Option<Dynamic>> {
    let loop_id = LoopId {
        number: index,
        call_level: context.call_level(),
    };
    let variables = || context.scope().iter_raw().map(|(_, _, value)| value);
    match name {
        ENTER => {
            // Built-in functions and `curry` copy arguments without reporting it, and each level of
            // a recursion may keep such a copy.
            let mut meter = meter.lock();
            for argument in variables().filter(|argument| !argument.is_shared()) {
                let size = meter.scan(argument)?;
                meter.check_capacity(size.bytes * context.call_level() as u64)?;
            }
            meter.spend(context.scope().len() as u64)?;
        }
        LOOP => meter.lock().begin_loop(loop_id),
        ITERATION => meter
            .lock()
            .begin_iteration(loop_id, variables().chain(context.this_ptr()))?,
        CATCH => {
            let is_data_race = context
                .scope()
                .iter_raw()
                .any(|(name, _, error)| name == ERROR && is_data_race(error));
            let base = if is_data_race {
                2 * LOCKED_CELL_OPERATIONS
            } else {
                CATCH_OPERATIONS
            };
            meter
                .lock()
                .spend(base + context.scope().len() as u64 / VARIABLES_PER_OPERATION)?;
        }
        _ if index == 0 => return constant(&mut meter.lock(), name, context),
        _ => return Ok(None),
    }
    Ok(Some(Dynamic::UNIT))
}

/// Whether a caught error says that a cell was in use. Rhai sleeps before it raises that error, so
/// it is expensive: see [`LOCKED_CELL_OPERATIONS`].
fn is_data_race(error: &Dynamic) -> bool {
    let Ok(fields) = error.as_map_ref() else {
        return false;
    };
    let message = fields
        .get("message")
        .and_then(|message| message.as_immutable_string_ref().ok());
    message.is_some_and(|message| message.contains("Data race detected"))
}

/// Returns the value of the script's constant of this name, unless a variable shadows it.
fn constant(meter: &mut Meter, name: &str, context: &EvalContext) -> RhaiResult<Option<Dynamic>> {
    meter.spend(context.scope().len() as u64 / VARIABLES_PER_OPERATION)?;
    let Some(constants) = context.tag().read_lock::<Constants>() else {
        return Ok(None);
    };
    match constants.get(name) {
        Some((value, size)) if !context.scope().contains(name) => {
            meter.scan_size(*size)?;
            meter.check_capacity(size.bytes * context.call_level() as u64)?;
            Ok(Some(value.clone()))
        }
        _ => Ok(None),
    }
}
