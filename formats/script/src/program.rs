//! A compiled script, the functions in it that the game calls, and the state that it keeps between
//! steps.

use rhai::{AST, Dynamic, Map};

use crate::Fault;
use crate::hooks::Constants;
use crate::limits::STEP_OPERATIONS;
use crate::size::{Size, SizeCounter};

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

    /// The line of this function in a script, if the script has it with the right number of
    /// parameters.
    pub(crate) fn line_in(self, tree: &AST) -> Option<usize> {
        let parameters = usize::from(self.parameter().is_some());
        let mut functions = tree.iter_fn_def();
        let function = functions
            .find(|function| function.name == self.name() && function.params.len() == parameters)?;
        function.body.start_position().line()
    }
}

/// A call for the game to make, if the script has that function.
pub struct Call {
    /// The function.
    pub entry_point: EntryPoint,
    /// Its argument, if it has a parameter.
    pub argument: Option<Dynamic>,
}

/// A compiled script.
#[derive(Clone)]
pub struct Program {
    /// The instrumented syntax tree.
    pub(crate) tree: AST,
    /// The entry points that the script defines, each with its line number.
    pub(crate) entry_points: Vec<(EntryPoint, usize)>,
    pub(crate) constants: Constants,
    pub(crate) constant_bytes: u64,
    /// The constants that contain captured variables, and so can change.
    pub(crate) changing_constants: Vec<Dynamic>,
    /// The captured variables that have outlived the last step.
    pub(crate) cells: Vec<Dynamic>,
    pub(crate) warnings: Vec<Fault>,
}

impl Program {
    /// Whether the script defines this entry point.
    pub fn has(&self, entry_point: EntryPoint) -> bool {
        self.line_of(entry_point).is_some()
    }

    /// The functions that have an entry point's name but not its parameters.
    pub fn warnings(&self) -> &[Fault] {
        &self.warnings
    }

    /// Returns the size of the script's constants and `state`, which counts towards
    /// [`MAX_KEPT_BYTES`](crate::MAX_KEPT_BYTES).
    pub fn kept_bytes(&self, state: &State) -> u64 {
        self.constant_bytes + state.size.bytes
    }

    /// The size of the script's constants, which clones of the program share.
    pub fn constant_bytes(&self) -> u64 {
        self.constant_bytes
    }

    pub(crate) fn line_of(&self, entry_point: EntryPoint) -> Option<usize> {
        self.entry_points
            .iter()
            .find(|(known, _)| *known == entry_point)
            .map(|&(_, line)| line)
    }
}

/// Whether a script is still called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The script is called in every step.
    Running,
    /// The script has exceeded a limit, and is no longer called.
    Stopped,
    /// The script's `this` has exceeded a limit, and has been freed.
    Discarded,
}

/// The state that a script keeps between steps.
#[derive(Clone)]
pub struct State {
    pub(crate) this: Dynamic,
    pub(crate) size: Size,
    /// The operations that the script has used beyond its budget for the steps that have ended.
    pub debt: u64,
    /// Whether the script is still called.
    pub status: Status,
}

impl Default for State {
    fn default() -> Self {
        Self::new(Map::new().into()).expect("an empty map is within the limits")
    }
}

impl State {
    /// Makes the state of a running script whose `this` is the given value.
    pub fn new(this: Dynamic) -> Result<Self, Fault> {
        let mut counter = SizeCounter::default();
        counter
            .add(&this)
            .map_err(|limit| Fault::new(None, limit))?;
        Ok(Self {
            this,
            size: counter.size,
            debt: 0,
            status: Status::Running,
        })
    }

    /// Pays off one step's budget of operations from the debt.
    pub fn end_step(&mut self) {
        self.debt = self.debt.saturating_sub(STEP_OPERATIONS);
    }

    /// The script's `this`: the value that its entry points share, which is saved with the game.
    pub fn this(&self) -> &Dynamic {
        &self.this
    }
}

/// Warns of each entry point that the script declares only with the wrong number of parameters.
pub(crate) fn misdeclared_entry_points(tree: &AST) -> Vec<Fault> {
    let mut faults = Vec::new();
    for entry_point in EntryPoint::ALL {
        let name = entry_point.name();
        let lines = tree.iter_fn_def().filter(|function| function.name == name);
        let line = lines
            .map(|function| function.body.start_position().line())
            .min();
        if let Some(line) = line
            && entry_point.line_in(tree).is_none()
        {
            let parameter = entry_point.parameter().unwrap_or_default();
            faults.push(Fault::new(
                line,
                format!("`{name}` is never called, as its form is `fn {name}({parameter})`"),
            ));
        }
    }
    faults
}
