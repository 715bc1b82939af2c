//! Compiles scripts, and runs them a step at a time under the meter.

use std::collections::{HashMap, HashSet};
use std::mem::take;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rhai::{AST, CallFnOptions, Dynamic, Engine, EvalAltResult, Map, OptimizationLevel, Scope};

use crate::hooks::{self, Constants};
use crate::host::{self, Host, HostSlot};
use crate::instrument::instrument;
use crate::library::{self, Signatures};
use crate::meter::{LOCKED_CELL_OPERATIONS, Limit, Meter, STEP_OPERATIONS, SharedMeter};
use crate::size::{CellId, Size, Survey};
use crate::{Fault, Outcome};

/// Parts of Rhai's parser take quadratic time.
const MAX_SOURCE_BYTES: usize = 1 << 20;

const MAX_CALL_DEPTH: usize = 24;
const MAX_EXPRESSION_DEPTH: usize = 64;

/// Scripts get a stack of their own that has room for the deepest expression at every level of calls, whatever thread
/// the game runs on. Only the pages that they reach take memory.
const STACK_BYTES: usize = 64 << 20;

/// A function of a script that the game calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryPoint {
    /// `fn start()`
    Start,
    /// `fn step(seconds)`
    Step,
    /// `fn event(event)`
    Event,
    /// `fn migrate(version)`
    Migrate,
}

impl EntryPoint {
    pub(crate) const ALL: [Self; 4] = [Self::Start, Self::Step, Self::Event, Self::Migrate];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Start => "start",
            Self::Step => "step",
            Self::Event => "event",
            Self::Migrate => "migrate",
        }
    }

    pub(crate) fn parameter(self) -> Option<&'static str> {
        match self {
            Self::Start => None,
            Self::Step => Some("seconds"),
            Self::Event => Some("event"),
            Self::Migrate => Some("version"),
        }
    }

    /// The line of this function in a script, if the script has it with the right number of parameters.
    pub(crate) fn line_in(self, tree: &AST) -> Option<usize> {
        let parameters = usize::from(self.parameter().is_some());
        let mut functions = tree.iter_fn_def();
        let function = functions
            .find(|function| function.name == self.name() && function.params.len() == parameters)?;
        function.body.start_position().line()
    }
}

/// A call for a script to take, if it has that function.
pub struct Call {
    /// The function.
    pub entry_point: EntryPoint,
    /// Its argument, if it has a parameter.
    pub argument: Option<Dynamic>,
}

/// A compiled script.
#[derive(Clone)]
pub struct Program {
    tree: AST,
    /// The entry points that it has, each with its line.
    entry_points: Vec<(EntryPoint, usize)>,
    constants: Constants,
    constant_bytes: u64,
    /// The constants that hold captured variables, and so can change.
    changing_constants: Vec<Dynamic>,
    /// The captured variables that have outlived the last step.
    cells: Vec<Dynamic>,
    warnings: Vec<Fault>,
}

impl Program {
    /// Whether it has a function for the game to call.
    pub fn has(&self, entry_point: EntryPoint) -> bool {
        self.line_of(entry_point).is_some()
    }

    /// The functions that have an entry point's name but not its parameters.
    pub fn warnings(&self) -> &[Fault] {
        &self.warnings
    }

    /// What it keeps between steps in this state, of [`MAX_KEPT_BYTES`](crate::MAX_KEPT_BYTES).
    pub fn kept_bytes(&self, state: &State) -> u64 {
        self.constant_bytes + state.size.bytes
    }

    fn line_of(&self, entry_point: EntryPoint) -> Option<usize> {
        self.entry_points
            .iter()
            .find(|(known, _)| *known == entry_point)
            .map(|&(_, line)| line)
    }
}

/// Whether a script is still called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It is.
    Running,
    /// It has run into a limit.
    Stopped,
    /// Its `this` has, and has been freed.
    Discarded,
}

/// What a script carries from step to step.
#[derive(Clone)]
pub struct State {
    this: Dynamic,
    size: Size,
    /// The operations that it has taken beyond its share of the steps so far.
    pub debt: u64,
    /// Whether it is still called.
    pub status: Status,
}

impl Default for State {
    fn default() -> Self {
        Self::new(Map::new().into()).expect("an empty map is within the limits")
    }
}

impl State {
    /// Of a running script with this `this`.
    pub fn new(this: Dynamic) -> Result<Self, Fault> {
        let mut survey = Survey::default();
        survey.add(&this).map_err(|limit| Fault::new(None, limit))?;
        Ok(Self {
            this,
            size: survey.size,
            debt: 0,
            status: Status::Running,
        })
    }

    /// The script's `this`.
    pub fn this(&self) -> &Dynamic {
        &self.this
    }
}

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
        // The optimiser would work constants out where no meter runs.
        engine.set_optimization_level(OptimizationLevel::None);
        let meter = SharedMeter::default();
        let host = HostSlot::default();
        // Wrapping calls each function, and Rhai's own `print` and `debug` write to the terminal.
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
    /// Lets scripts reach a game, or none, and returns the one that they could reach before.
    pub fn replace_host(&mut self, host: Option<Box<dyn Host>>) -> Option<Box<dyn Host>> {
        std::mem::replace(&mut self.host.lock(), host)
    }

    /// Compiles a script and works out its constants, which may take `room` bytes.
    pub fn compile(&mut self, text: &str, room: u64) -> Result<Program, Fault> {
        on_script_stack(|| self.prepare(&self.parse(text)?, room))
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

    pub(crate) fn prepare(&self, source: &AST, room: u64) -> Result<Program, Fault> {
        let lines =
            EntryPoint::ALL.map(|entry_point| Some((entry_point, entry_point.line_in(source)?)));
        let mut program = Program {
            tree: instrument(&self.engine, source, &self.built_ins),
            entry_points: lines.into_iter().flatten().collect(),
            constants: Constants::default(),
            constant_bytes: 0,
            changing_constants: Vec::new(),
            cells: Vec::new(),
            warnings: crate::check::misdeclared_entry_points(source),
        };
        let mut scope = Scope::new();
        *self.meter.lock() = Meter::default();
        let ran = self.guard(None, || {
            self.engine.run_ast_with_scope(&mut scope, &program.tree)
        });
        let adopted = ran.and_then(|()| adopt_constants(&mut program, &scope, room));
        let in_use = adopted.as_ref().cloned().unwrap_or_default();
        program.cells = sweep(take(&mut self.meter.lock().cells), in_use);
        adopted.map(|_| program)
    }

    /// Takes one step's calls. Afterwards the script may keep `room` bytes. Returns what has gone wrong.
    pub fn run(
        &mut self,
        program: &mut Program,
        state: &mut State,
        calls: &[Call],
        room: u64,
    ) -> Vec<Fault> {
        if state.status != Status::Running {
            return Vec::new();
        }
        if !calls.iter().any(|call| program.has(call.entry_point)) {
            state.debt = state.debt.saturating_sub(STEP_OPERATIONS);
            return Vec::new();
        }
        on_script_stack(|| {
            *self.meter.lock() = Meter::new(state.debt, state.size, take(&mut program.cells));
            let mut faults = Vec::new();
            for call in calls {
                let Some(line) = program.line_of(call.entry_point) else {
                    continue;
                };
                let called = self.guard(Some(line), || self.call(program, &mut state.this, call));
                faults.extend(called.err());
                if self.meter.lock().passed.is_some() {
                    state.status = Status::Stopped;
                    break;
                }
            }
            let meter = take(&mut *self.meter.lock());
            if let Err(limit) = settle(program, state, meter, room) {
                faults.push(Fault::new(
                    None,
                    format!("{limit}, so it is stopped and its `this` is discarded"),
                ));
            }
            faults
        })
    }

    fn call(&self, program: &Program, this: &mut Dynamic, call: &Call) -> Outcome<()> {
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

    /// Runs some of a script. Rhai panics on a few misuses of captured variables, which must not end the game.
    fn guard(&self, line: Option<usize>, run: impl FnOnce() -> Outcome<()>) -> Result<(), Fault> {
        let outcome = catch_unwind(AssertUnwindSafe(run));
        let mut meter = self.meter.lock();
        let outcome = outcome.unwrap_or_else(|_| Err(meter.stop(Limit::Panic)));
        if outcome
            .as_ref()
            .is_err_and(|error| matches!(error.unwrap_inner(), EvalAltResult::ErrorDataRace(..)))
        {
            _ = meter.spend(LOCKED_CELL_OPERATIONS);
        }
        let outcome = outcome.map_err(|error| Fault::of(*error, line));
        match meter.passed {
            Some(limit) => {
                let line = outcome.err().map_or(line, |fault| fault.line);
                Err(Fault::new(line, format!("{limit}, so it is stopped")))
            }
            None => outcome,
        }
    }
}

pub(crate) fn on_script_stack<T>(run: impl FnOnce() -> T) -> T {
    stacker::grow(STACK_BYTES, run)
}

/// Gives a program the constants that its top level has left in `scope`. Returns the cells that they hold.
fn adopt_constants(
    program: &mut Program,
    scope: &Scope,
    room: u64,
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
        let mut survey = Survey::default();
        survey
            .add(&value)
            .map_err(|limit| Fault::new(None, limit))?;
        program.constant_bytes += survey.size.bytes;
        if program.constant_bytes > room {
            return Err(Fault::new(None, Limit::Kept));
        }
        if !survey.cells.is_empty() {
            program.changing_constants.push(value.clone());
        }
        cells.extend(survey.cells);
        constants.insert(name.to_owned(), (value, survey.size));
    }
    program.constants = constants.into();
    Ok(cells)
}

/// Ends a step: measures what the script keeps, and frees the rest. If that is too much, it frees everything.
fn settle(
    program: &mut Program,
    state: &mut State,
    mut meter: Meter,
    room: u64,
) -> Result<(), Limit> {
    let mut survey = Survey::default();
    let mut kept = program
        .changing_constants
        .iter()
        .chain([&state.this])
        .try_for_each(|value| survey.add(value));
    if kept == Err(Limit::Value) || program.constant_bytes + survey.size.bytes > room {
        kept = Err(Limit::Kept);
    }
    if kept.is_err() {
        *state = State {
            status: Status::Discarded,
            ..State::default()
        };
        sweep(meter.cells, HashSet::new());
        return kept;
    }
    // A debt that this makes too large stops the script at its next operation.
    _ = meter.scan_size(survey.size);
    state.size = survey.size;
    state.debt = if state.status == Status::Running {
        meter.operations.saturating_sub(STEP_OPERATIONS)
    } else {
        0
    };
    program.cells = sweep(meter.cells, survey.cells);
    Ok(())
}

/// Empties the cells that are not in use, and returns the others. Cells are counted by reference, so a closure that is
/// kept in a variable which it has captured would otherwise never be freed.
fn sweep(cells: Vec<Dynamic>, in_use: HashSet<CellId>) -> Vec<Dynamic> {
    let mut kept = HashMap::new();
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
