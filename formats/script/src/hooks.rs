//! What a rewritten script calls to report to the meter. No script can spell these names.

use std::any::TypeId;
use std::collections::HashMap;
use std::sync::Arc;

use rhai::{Dynamic, Engine, EvalContext, FnPtr};

use crate::Outcome;
use crate::meter::{BYTES_PER_OPERATION, LOCKED_CELL_OPERATIONS, LoopId, Meter, SharedMeter};
use crate::size::Size;

/// A function that an expression is passed through. Rhai passes a plain variable to it by reference.
#[derive(Clone, Copy)]
pub(crate) enum Hook {
    /// Copies a variable.
    Read,
    /// Looks at a variable that the next call may copy unseen.
    Scan,
    /// Passes on a value that has just been made.
    Made,
    /// The same for a closure that has captured variables.
    Closure,
    /// The same for the right side of `+=`.
    Append,
    /// Copies an index that is read at.
    ReadIndex,
    /// Copies an index that may be written at.
    WriteIndex,
}

impl Hook {
    const ALL: [Self; 7] = [
        Self::Read,
        Self::Scan,
        Self::Made,
        Self::Closure,
        Self::Append,
        Self::ReadIndex,
        Self::WriteIndex,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Read => "$read",
            Self::Scan => "$scan",
            Self::Made => "$made",
            Self::Closure => "$closure",
            Self::Append => "$append",
            Self::ReadIndex => "$read_index",
            Self::WriteIndex => "$write_index",
        }
    }

    fn run(self, meter: &mut Meter, value: &mut Dynamic) -> Outcome<Dynamic> {
        match self {
            Self::Read => {
                meter.copy(value)?;
                Ok(value.clone())
            }
            Self::Scan => {
                meter.scan(value)?;
                Ok(Dynamic::UNIT)
            }
            Self::Made => {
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
                // A text is a key of a map. Rhai skips to a text's character quickly, but rebuilds it to change one.
                if !value.is_string() {
                    let is_quick = matches!(self, Self::ReadIndex) && value.is_int();
                    meter.index(if is_quick {
                        4 * BYTES_PER_OPERATION
                    } else {
                        BYTES_PER_OPERATION / 4
                    })?;
                }
                Ok(value.clone())
            }
        }
    }
}

/// Variables that a rewritten script reads at the start of a function, before a loop, in each of its rounds, and in a
/// `catch`. Unlike a function, the resolver of variables sees the scope.
pub(crate) const ENTER: &str = "$enter";
pub(crate) const LOOP: &str = "$loop";
pub(crate) const ROUND: &str = "$round";
pub(crate) const CATCH: &str = "$catch";

/// The variable that holds the error where [`CATCH`] is read.
pub(crate) const ERROR: &str = "$error";

/// A script's constants. Rhai's functions see nothing outside them, so each call has these as its tag.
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

/// `index` is a loop's number, or else 0 unless the parser has found the variable in its function.
fn resolve(
    meter: &SharedMeter,
    name: &str,
    index: usize,
    context: &EvalContext,
) -> Outcome<Option<Dynamic>> {
    let loop_id = LoopId {
        number: index,
        call_level: context.call_level(),
    };
    let variables = || context.scope().iter_raw().map(|(_, _, value)| value);
    match name {
        ENTER => {
            // Built-in functions and `curry` copy arguments unseen, and each level of a recursion may hold such a copy.
            let mut meter = meter.lock();
            for argument in variables().filter(|argument| !argument.is_shared()) {
                let size = meter.scan(argument)?;
                meter.need_room(size.bytes * context.call_level() as u64)?;
            }
            meter.spend(context.scope().len() as u64)?;
        }
        LOOP => meter.lock().begin_loop(loop_id),
        ROUND => meter
            .lock()
            .begin_round(loop_id, variables().chain(context.this_ptr()))?,
        CATCH => {
            let is_data_race = context
                .scope()
                .iter_raw()
                .any(|(name, _, error)| name == ERROR && is_data_race(error));
            let base = if is_data_race {
                2 * LOCKED_CELL_OPERATIONS
            } else {
                50
            };
            meter
                .lock()
                .spend(base + context.scope().len() as u64 / 16)?;
        }
        _ if index == 0 => return constant(&mut meter.lock(), name, context),
        _ => return Ok(None),
    }
    Ok(Some(Dynamic::UNIT))
}

/// Whether a caught error is one that Rhai has slept before.
fn is_data_race(error: &Dynamic) -> bool {
    let Ok(fields) = error.as_map_ref() else {
        return false;
    };
    let message = fields
        .get("message")
        .and_then(|message| message.as_immutable_string_ref().ok());
    message.is_some_and(|message| message.contains("Data race detected"))
}

fn constant(meter: &mut Meter, name: &str, context: &EvalContext) -> Outcome<Option<Dynamic>> {
    meter.spend(context.scope().len() as u64 / 16)?;
    let Some(constants) = context.tag().read_lock::<Constants>() else {
        return Ok(None);
    };
    match constants.get(name) {
        Some((value, size)) if !context.scope().contains(name) => {
            meter.scan_size(*size)?;
            meter.need_room(size.bytes * context.call_level() as u64)?;
            Ok(Some(value.clone()))
        }
        _ => Ok(None),
    }
}
