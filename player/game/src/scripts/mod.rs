//! Rhai scripts. They reach nothing but the functions in [`api`], and each call has a limit of operations.

mod api;
mod host;
mod state;

use std::collections::BTreeSet;
use std::sync::Arc;

use cookhouse_formats::{ContentHash, game};
use rhai::{AST, CallFnOptions, Dynamic, Engine, EvalAltResult, FuncArgs, Map, Scope};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) use self::host::{Host, Lent};
use crate::saves::{Section, Sections};
use crate::stage::Event;

/// What one call may do, and the most that a value may hold.
const OPERATIONS: u64 = 200_000;
const DEPTH: usize = 24;
const ITEMS: usize = 100_000;

/// The most faults that are reported in one run.
const MOST_FAULTS: usize = 200;

/// What a script carries from step to step.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Kept {
    /// Its `this`.
    state: Value,
    has_started: bool,
    /// The hash of its text, if that has run into its limit. It is then called no more, until it is edited.
    stopped_as: Option<String>,
}

/// The same, as it is in play.
#[derive(Clone)]
pub(crate) struct Progress {
    state: Dynamic,
    has_started: bool,
    is_stopped: bool,
}

impl Default for Progress {
    fn default() -> Self {
        Self { state: Map::new().into(), has_started: false, is_stopped: false }
    }
}

/// Rhai's functions see nothing outside them, so these are handed to each call.
type Constants = Arc<Map>;

struct Script {
    name: String,
    version: u32,
    text: String,
    /// Absent if it does not compile.
    program: Option<(AST, Constants)>,
    progress: Progress,
}

pub(crate) struct Scripts {
    engine: Engine,
    pub(crate) host: Host,
    all: Vec<Script>,
    /// Each is reported once.
    seen: BTreeSet<String>,
    pub(crate) faults: Vec<String>,
}

/// An error as its script, its line and its cause. Rhai has no line for a limit that is passed, so `line` serves then.
fn explain(script: &str, mut error: EvalAltResult, mut line: Option<usize>) -> String {
    loop {
        line = error.take_position().line().or(line);
        match error {
            EvalAltResult::ErrorInFunctionCall(.., inner, _) => error = *inner,
            _ => break,
        }
    }
    let cause = match error {
        EvalAltResult::ErrorRuntime(value, _) => value.to_string(),
        EvalAltResult::ErrorTooManyOperations(_) => {
            format!("it took over {OPERATIONS} operations in one call, and is stopped")
        }
        other => other.to_string(),
    };
    format!("{script}: {}{cause}", line.map_or(String::new(), |line| format!("line {line}: ")))
}

/// Runs a script's top level for its constants.
fn compile(engine: &Engine, text: &str) -> Result<(AST, Constants), Box<EvalAltResult>> {
    let (mut scope, program) = (Scope::new(), engine.compile(text)?);
    engine.run_ast_with_scope(&mut scope, &program)?;
    if let Some((name, ..)) = scope.iter_raw().find(|&(_, is_constant, _)| !is_constant) {
        return Err(format!("`{name}` is a variable outside any function; keep state in `this`, which is saved").into());
    }
    Ok((program, Arc::new(scope.iter().map(|(name, _, value)| (name.into(), value)).collect())))
}

impl Script {
    fn functions(&self) -> impl Iterator<Item = rhai::ScriptFnMetadata<'_>> {
        self.program.iter().flat_map(|(program, _)| program.iter_functions())
    }

    fn has(&self, function: &str, parameters: usize) -> bool {
        self.functions().any(|own| own.name == function && own.params.len() == parameters)
    }

    fn line_of(&self, function: &str) -> Option<usize> {
        self.text.lines().position(|line| line.contains(&format!("fn {function}("))).map(|before| before + 1)
    }

    fn hash(&self) -> String {
        ContentHash::of(self.text.as_bytes()).to_string()
    }

    fn section(&self) -> String {
        format!("script {}", self.name)
    }

    fn call(
        &self,
        engine: &Engine,
        state: &mut Dynamic,
        function: &str,
        arguments: impl FuncArgs,
    ) -> Result<(), Box<EvalAltResult>> {
        let Some((program, constants)) = &self.program else { return Ok(()) };
        let options = CallFnOptions::new().eval_ast(false).bind_this_ptr(state).with_tag(constants.clone());
        engine.call_fn_with_options::<Dynamic>(options, &mut Scope::new(), program, function, arguments).map(drop)
    }
}

impl Scripts {
    pub(crate) fn new(scripts: &[game::Script]) -> Self {
        let (mut engine, host) = (if scripts.is_empty() { Engine::new_raw() } else { Engine::new() }, Host::default());
        engine
            .set_max_operations(OPERATIONS)
            .set_max_call_levels(DEPTH)
            .set_max_expr_depths(64, 64)
            .disable_symbol("eval");
        engine.set_max_string_size(10 * ITEMS).set_max_array_size(ITEMS).set_max_map_size(ITEMS);
        engine.on_var(|name, place, context| {
            let constants =
                context.tag().read_lock::<Constants>().filter(|_| place == 0 && !context.scope().contains(name));
            Ok(constants.and_then(|all| all.get(name).cloned()))
        });
        api::register(&mut engine, &host);
        let mut own = Self { engine, host, all: Vec::new(), seen: BTreeSet::new(), faults: Vec::new() };
        for game::Script { name, version, text, .. } in scripts {
            let program = compile(&own.engine, text).map_err(|error| own.report(explain(name, *error, None))).ok();
            let script = Script {
                name: name.clone(),
                version: *version,
                text: text.clone(),
                program,
                progress: Progress::default(),
            };
            for (function, form) in [
                ("start", "start()"),
                ("step", "step(seconds)"),
                ("event", "event(event)"),
                ("migrate", "migrate(version)"),
            ] {
                let is_named = script.functions().any(|own| own.name == function);
                if is_named && !script.has(function, usize::from(function != "start")) {
                    own.report(format!("{name}: `{function}` is never called, as its form is `fn {form}`"));
                }
            }
            own.all.push(script);
        }
        own
    }

    fn report(&mut self, fault: String) {
        if self.seen.len() < MOST_FAULTS && self.seen.insert(fault.clone()) {
            self.faults.push(fault);
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Tells each script of `events`, and then of a step's seconds unless the game is paused. The host must be lent.
    pub(crate) fn run(&mut self, events: &[Event], seconds: Option<f64>) {
        for index in 0..self.all.len() {
            let is_first = !std::mem::replace(&mut self.all[index].progress.has_started, true);
            let events = events.iter().filter_map(|event| Some(("event", vec![rhai::serde::to_dynamic(event).ok()?])));
            let calls = is_first.then(|| ("start", Vec::new())).into_iter().chain(events);
            for (function, arguments) in calls.chain(seconds.map(|seconds| ("step", vec![seconds.into()]))) {
                let script = &mut self.all[index];
                if script.progress.is_stopped || !script.has(function, arguments.len()) {
                    continue;
                }
                let mut state = std::mem::take(&mut script.progress.state);
                let called = script.call(&self.engine, &mut state, function, arguments);
                script.progress.state = state;
                if let Err(error) = called {
                    script.progress.is_stopped =
                        matches!(error.unwrap_inner(), EvalAltResult::ErrorTooManyOperations(_));
                    let fault = explain(&script.name, *error, script.line_of(function));
                    self.report(fault);
                }
            }
        }
    }

    pub(crate) fn progress(&self) -> Vec<Progress> {
        self.all.iter().map(|script| script.progress.clone()).collect()
    }

    pub(crate) fn restore(&mut self, progress: Vec<Progress>) {
        self.all.iter_mut().zip(progress).for_each(|(script, progress)| script.progress = progress);
    }

    /// A script that does not compile has none, so that what it saved before is kept.
    pub(crate) fn sections(&self, progress: &[Progress]) -> Result<Sections, String> {
        let section = |(script, own): (&Script, &Progress)| {
            let state = state::to_json(&own.state).map_err(|why| format!("{}: {why}", script.name))?;
            let stopped_as = own.is_stopped.then(|| script.hash());
            let data = serde_json::to_value(Kept { state, has_started: own.has_started, stopped_as })
                .expect("it is plain data");
            Ok((script.section(), Section { version: script.version, data }))
        };
        self.all.iter().zip(progress).filter(|(script, _)| script.program.is_some()).map(section).collect()
    }

    /// Takes their sections out of `all`, through each one's `migrate` for every version that it is behind.
    pub(crate) fn take(&self, all: &mut Sections) -> Result<Vec<Progress>, String> {
        let mut take = |script: &Script| {
            let Some(section) = script.program.as_ref().and_then(|_| all.remove(&script.section())) else {
                return Ok(Progress::default());
            };
            let migrate = |version: u32, mut data: Value| {
                if !script.has("migrate", 1) {
                    return Err(format!("it is version {version}, and the script has no `fn migrate(version)`"));
                }
                let own = data.get_mut("state").ok_or("it has no state")?;
                let mut state = rhai::serde::to_dynamic(&*own).map_err(|why| why.to_string())?;
                script
                    .call(&self.engine, &mut state, "migrate", (i64::from(version),))
                    .map_err(|error| explain(&script.name, *error, script.line_of("migrate")))?;
                *own = state::to_json(&state)?;
                Ok(data)
            };
            let Kept { state, has_started, stopped_as } =
                serde_json::from_value(section.migrated(script.version, migrate)?).map_err(|why| why.to_string())?;
            Ok(Progress {
                state: rhai::serde::to_dynamic(state).map_err(|why| why.to_string())?,
                has_started,
                is_stopped: stopped_as.is_some_and(|hash| hash == script.hash()),
            })
        };
        self.all
            .iter()
            .map(|script| take(script).map_err(|why: String| format!("section `{}`: {why}", script.section())))
            .collect()
    }
}
