//! Compiles scripts, and runs them a step at a time under the meter.
//!
//! A step is one fixed update of the game. A cell is the shared storage of a variable that a
//! closure has captured.

use std::collections::{HashMap, HashSet};
use std::mem::take;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rhai::{AST, CallFnOptions, Dynamic, Engine, EvalAltResult, OptimizationLevel, Scope};

use crate::Fault;
use crate::fault::RhaiResult;
use crate::hooks::{self, Constants};
use crate::host::{self, Host, HostSlot};
use crate::instrument::instrument;
use crate::library::{self, Signatures};
use crate::limits::{LOCKED_CELL_OPERATIONS, Limit};
use crate::meter::{Meter, SharedMeter};
use crate::program::{Call, EntryPoint, Program, State, Status, misdeclared_entry_points};
use crate::size::{CellId, SizeCounter};

/// Scripts are limited in length because parts of Rhai's parser take quadratic time.
const MAX_SOURCE_BYTES: usize = 1 << 20;

const MAX_CALL_DEPTH: usize = 24;
const MAX_EXPRESSION_DEPTH: usize = 64;

/// Scripts get a stack of their own that has room for the deepest expression at every level of
/// calls, whatever thread the game runs on. Only the pages that they reach take memory.
const STACK_BYTES: usize = 64 << 20;

/// A new stack has this much more room, for the callers of scripts.
const CALLER_STACK_BYTES: usize = 1 << 20;

/// An engine for scripts, which reach nothing outside it but a [`Host`].
pub struct Sandbox {
    engine: Engine,
    meter: SharedMeter,
    host: HostSlot,
    pub(crate) built_ins: Signatures,
    pub(crate) host_functions: Signatures,
}

impl Default for Sandbox {
    fn default() -> Self {
        let mut engine = Engine::new();
        engine.set_max_call_levels(MAX_CALL_DEPTH);
        engine.set_max_expr_depths(MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_DEPTH);
        engine.disable_symbol("eval");
        // The optimiser would evaluate constants outside the meter.
        engine.set_optimization_level(OptimizationLevel::None);
        let meter = SharedMeter::default();
        let host = HostSlot::default();
        // `wrap_built_ins` calls every built-in function, and Rhai's own `print` and `debug` write
        // to the terminal.
        engine.on_print(|_| {});
        engine.on_debug(|_, _, _| {});
        let built_ins = library::wrap_built_ins(&mut engine, &meter);
        let host_functions = host::register(&mut engine, &host, &meter);
        hooks::register(&mut engine, &meter);
        Self {
            engine,
            meter,
            host,
            built_ins,
            host_functions,
        }
    }
}

impl Sandbox {
    /// Sets or clears the host that scripts can call, and returns the previous host.
    pub fn replace_host(&mut self, host: Option<Box<dyn Host>>) -> Option<Box<dyn Host>> {
        std::mem::replace(&mut self.host.lock(), host)
    }

    /// Compiles a script and evaluates its constants, which may take `byte_budget` bytes.
    pub fn compile(&mut self, text: &str, byte_budget: u64) -> Result<Program, Fault> {
        on_script_stack(|| self.prepare(&self.parse(text)?, byte_budget))
    }

    pub(crate) fn parse(&self, text: &str) -> Result<AST, Fault> {
        if text.len() > MAX_SOURCE_BYTES {
            return Err(Fault::new(
                None,
                format!(
                    "a script has {} MiB of text at most",
                    MAX_SOURCE_BYTES >> 20
                ),
            ));
        }
        self.engine
            .compile(text)
            .map_err(|error| Fault::of(error.into(), None))
    }

    /// Instruments a parsed script, and runs its top level to evaluate its constants.
    pub(crate) fn prepare(&self, source: &AST, byte_budget: u64) -> Result<Program, Fault> {
        let mut entry_points = Vec::new();
        for entry_point in EntryPoint::ALL {
            if let Some(line) = entry_point.line_in(source) {
                entry_points.push((entry_point, line));
            }
        }
        let mut program = Program {
            tree: instrument(&self.engine, source, &self.built_ins),
            entry_points,
            constants: Constants::default(),
            constant_bytes: 0,
            changing_constants: Vec::new(),
            cells: Vec::new(),
            warnings: misdeclared_entry_points(source),
        };
        let mut scope = Scope::new();
        *self.meter.lock() = Meter::default();
        let result = self.guard(None, || {
            self.engine.run_ast_with_scope(&mut scope, &program.tree)
        });
        let cells_in_use = result.and_then(|()| store_constants(&mut program, &scope, byte_budget));
        // Cells are swept after a failure too, or those in a cycle would leak.
        let cells = take(&mut self.meter.lock().cells);
        program.cells = sweep(cells, cells_in_use.clone().unwrap_or_default());
        cells_in_use?;
        Ok(program)
    }

    /// Makes one step's calls, and returns their errors. If the script's constants and `this` then
    /// take more than `byte_budget` bytes, it is stopped and its `this` is discarded.
    pub fn run(
        &mut self,
        program: &mut Program,
        state: &mut State,
        calls: &[Call],
        byte_budget: u64,
    ) -> Vec<Fault> {
        let faults = self.run_within_step(program, state, calls, byte_budget);
        state.end_step();
        faults
    }

    /// Like [`Self::run`], but all the operations stay in the state's debt until
    /// [`State::end_step`]. Several runs can then share one step's budget.
    pub fn run_within_step(
        &mut self,
        program: &mut Program,
        state: &mut State,
        calls: &[Call],
        byte_budget: u64,
    ) -> Vec<Fault> {
        if state.status != Status::Running {
            return Vec::new();
        }
        if !calls.iter().any(|call| program.has(call.entry_point)) {
            return Vec::new();
        }
        on_script_stack(|| {
            *self.meter.lock() = Meter::new(state.debt, state.size, take(&mut program.cells));
            let mut faults = Vec::new();
            for call in calls {
                let Some(line) = program.line_of(call.entry_point) else {
                    continue;
                };
                if let Err(fault) =
                    self.guard(Some(line), || self.call(program, &mut state.this, call))
                {
                    faults.push(fault);
                }
                if self.meter.lock().exceeded.is_some() {
                    state.status = Status::Stopped;
                    break;
                }
            }
            let meter = take(&mut *self.meter.lock());
            if let Err(limit) = finish_step(program, state, meter, byte_budget) {
                faults.push(Fault::new(
                    None,
                    format!("{limit}, so it is stopped and its `this` is discarded"),
                ));
            }
            faults
        })
    }

    fn call(&self, program: &Program, this: &mut Dynamic, call: &Call) -> RhaiResult<()> {
        let options = CallFnOptions::new()
            .eval_ast(false)
            .bind_this_ptr(this)
            .with_tag(program.constants.clone());
        let arguments = Vec::from_iter(call.argument.clone());
        let name = call.entry_point.name();
        self.engine
            .call_fn_with_options::<Dynamic>(
                options,
                &mut Scope::new(),
                &program.tree,
                name,
                arguments,
            )
            .map(drop)
    }

    /// Runs some of a script. Rhai panics on a few misuses of captured variables, which must not
    /// end the game.
    fn guard(
        &self,
        line: Option<usize>,
        run: impl FnOnce() -> RhaiResult<()>,
    ) -> Result<(), Fault> {
        let outcome = catch_unwind(AssertUnwindSafe(run));
        let mut meter = self.meter.lock();
        let outcome = outcome.unwrap_or_else(|_| Err(meter.stop(Limit::Panic)));
        if outcome
            .as_ref()
            .is_err_and(|error| matches!(error.unwrap_inner(), EvalAltResult::ErrorDataRace(..)))
        {
            // The result can be dropped, because an exceeded limit is recorded in `meter.exceeded`,
            // which is read below.
            _ = meter.spend(LOCKED_CELL_OPERATIONS);
        }
        let outcome = outcome.map_err(|error| Fault::of(*error, line));
        match meter.exceeded {
            Some(limit) => {
                let line = outcome.err().map_or(line, |fault| fault.line);
                Err(Fault::new(line, format!("{limit}, so it is stopped")))
            }
            None => outcome,
        }
    }
}

/// Runs a function on a stack that has room for any script, unless it is on such a stack already.
pub fn on_script_stack<T>(run: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_BYTES, STACK_BYTES + CALLER_STACK_BYTES, run)
}

/// Stores the constants that the script's top level has left in `scope`. Returns the cells that
/// they reference.
fn store_constants(
    program: &mut Program,
    scope: &Scope,
    byte_budget: u64,
) -> Result<HashSet<CellId>, Fault> {
    let mut constants = HashMap::new();
    let mut cells = HashSet::new();
    for (name, is_constant, value) in scope.iter() {
        if !is_constant {
            let cause = format!(
                "`{name}` is a variable outside any function; keep state in `this`, which is saved"
            );
            return Err(Fault::new(None, cause));
        }
        let mut counter = SizeCounter::default();
        counter
            .add(&value)
            .map_err(|limit| Fault::new(None, limit))?;
        program.constant_bytes += counter.size.bytes;
        if program.constant_bytes > byte_budget {
            return Err(Fault::new(None, Limit::Kept));
        }
        if !counter.cells.is_empty() {
            program.changing_constants.push(value.clone());
        }
        cells.extend(counter.cells);
        constants.insert(name.to_owned(), (value, counter.size));
    }
    program.constants = constants.into();
    Ok(cells)
}

/// Ends a step: measures the script's persistent state, and frees the rest. If the state exceeds
/// `byte_budget`, it is discarded too.
fn finish_step(
    program: &mut Program,
    state: &mut State,
    mut meter: Meter,
    byte_budget: u64,
) -> Result<(), Limit> {
    let mut counter = SizeCounter::default();
    let mut result = program
        .changing_constants
        .iter()
        .chain([&state.this])
        .try_for_each(|value| counter.add(value));
    if result == Err(Limit::Value) || program.constant_bytes + counter.size.bytes > byte_budget {
        result = Err(Limit::Kept);
    }
    if result.is_err() {
        *state = State {
            status: Status::Discarded,
            ..State::default()
        };
        sweep(meter.cells, HashSet::new());
        return result;
    }
    // The error is dropped: if this scan exceeds the budget, the resulting debt stops the script at
    // its next operation.
    _ = meter.scan_size(counter.size);
    state.size = counter.size;
    state.debt = if state.status == Status::Running {
        meter.operations
    } else {
        0
    };
    program.cells = sweep(meter.cells, counter.cells);
    Ok(())
}

/// Empties the cells that are not in use, and returns the others. Cells are counted by reference,
/// so a closure that is kept in a variable which it has captured would otherwise never be freed.
fn sweep(cells: Vec<Dynamic>, in_use: HashSet<CellId>) -> Vec<Dynamic> {
    let mut kept = HashMap::new();
    // The emptied cells are dropped only at the end, so that freeing one never frees a long chain
    // of others.
    let mut emptied = Vec::new();
    for mut cell in cells {
        let id = cell
            .read_lock::<Dynamic>()
            .map(|content| CellId::of(&content));
        if let Some(id) = id.filter(|id| in_use.contains(id)) {
            kept.insert(id, cell);
            continue;
        }
        if let Some(mut content) = cell.write_lock::<Dynamic>() {
            *content = Dynamic::UNIT;
        }
        emptied.push(cell);
    }
    kept.into_values().collect()
}
