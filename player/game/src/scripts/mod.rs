//! A game's scripts: when they are called, and how their state is saved. `cookhouse-script` runs
//! them.
//!
//! A scene can be placed in another several times. Each of those placements runs a *copy* of the
//! scene's scripts, with its own state and its own scope, which decides what entity names refer to.
//! A spare is a pooled placement that scripts can spawn.

mod commands;
mod host;
mod script;
mod state;
mod values;

use std::any::Any;
use std::collections::{BTreeSet, HashMap};

use cookhouse_formats::{ContentHash, game};
use cookhouse_script::{Call, Fault, MAX_KEPT_BYTES, Program, Sandbox, Status, on_script_stack};
use cookhouse_world::NodeId;

pub(crate) use self::host::ScriptHost;
pub(crate) use self::script::ScriptState;
use self::script::{Script, section_name};
use crate::Event;
use crate::entities::Scopes;
use crate::saves::Sections;

/// The most faults that are reported in one run.
const MAX_FAULTS: usize = 200;

#[derive(Default)]
pub(crate) struct Scripts {
    /// This is `None` if the game has no scripts.
    sandbox: Option<Sandbox>,
    scripts: Vec<Script>,
    /// The indices of the scripts of each placed scene, by the node that places it.
    by_root: HashMap<NodeId, Vec<usize>>,
    /// The faults that have been reported, each with its script's first copy, so that none is
    /// reported twice.
    seen: BTreeSet<(usize, String)>,
    pub(crate) faults: Vec<String>,
}

impl Scripts {
    /// Compiles the scripts. One that does not compile is reported as a fault, and never runs. The
    /// cook refuses such a script, but an older pack may contain one.
    pub(crate) fn new(sources: &[game::Script], mut scopes: Scopes) -> Self {
        let mut scripts = Self::default();
        let mut bytes_left = MAX_KEPT_BYTES;
        let mut first_copies = HashMap::new();
        for (index, source) in sources.iter().enumerate() {
            let file_name = source.name.strip_prefix(&source.scope);
            let first_copy = *first_copies
                .entry((file_name, &source.text))
                .or_insert(index);
            let scope = scopes.get(&source.scope);
            if let Some(root) = scope.nearest_root() {
                scripts.by_root.entry(root).or_default().push(index);
            }
            scripts.scripts.push(Script {
                name: source.name.clone(),
                former_names: source.former_names.clone(),
                scope,
                first_copy,
                version: source.version,
                text_hash: ContentHash::of(source.text.as_bytes()).to_string(),
                program: scripts
                    .scripts
                    .get(first_copy)
                    .and_then(|first| first.program.clone()),
                runtime: ScriptState::default(),
            });
            if first_copy == index {
                scripts.compile(index, &source.text, bytes_left);
                bytes_left = bytes_left.saturating_sub(scripts.scripts[index].kept_bytes());
            }
        }
        scripts
    }

    fn compile(&mut self, index: usize, text: &str, byte_budget: u64) {
        let compiled = self
            .sandbox
            .get_or_insert_default()
            .compile(text, byte_budget);
        for fault in compiled
            .as_ref()
            .map_or_else(std::slice::from_ref, Program::warnings)
        {
            self.report(index, fault);
        }
        self.scripts[index].program = compiled.ok();
    }

    fn report(&mut self, index: usize, fault: &Fault) {
        let script = &self.scripts[index];
        if self.seen.len() < MAX_FAULTS && self.seen.insert((script.first_copy, fault.to_string()))
        {
            self.faults.push(format!("{}: {fault}", script.name));
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.scripts.is_empty()
    }

    /// The memory that all the scripts keep between steps.
    fn kept_bytes(&self) -> u64 {
        let mut bytes = 0;
        for (index, script) in self.scripts.iter().enumerate() {
            bytes += script.kept_bytes();
            if script.first_copy != index {
                bytes -= script.constant_bytes();
            }
        }
        bytes
    }

    /// Gives each script the `events`, and then the step's seconds unless the game is paused.
    /// Returns the host.
    pub(crate) fn run(
        &mut self,
        host: ScriptHost,
        events: &[Event],
        seconds: Option<f64>,
    ) -> ScriptHost {
        let mut kept = self.kept_bytes();
        // Switching stacks once is much faster than letting each script do it.
        let host = on_script_stack(|| {
            let mut host = Box::new(host);
            for index in 0..self.scripts.len() {
                let others = kept - self.scripts[index].kept_bytes();
                let calls = self.scripts[index].calls(&host, events, seconds);
                host = self.run_one(index, host, &calls, MAX_KEPT_BYTES.saturating_sub(others));
                kept = others + self.scripts[index].kept_bytes();
                self.restart_spawned(&mut host, &mut kept);
            }
            host
        });
        for script in &mut self.scripts {
            script.runtime.state.end_step();
        }
        *host
    }

    /// Makes one script's `calls`. The copies of a script share one budget of operations. The first
    /// copy holds their debt, which is the operations that they have used beyond that budget. So
    /// the time that a script can take does not grow with the number of its copies.
    fn run_one(
        &mut self,
        index: usize,
        mut host: Box<ScriptHost>,
        calls: &[Call],
        byte_budget: u64,
    ) -> Box<ScriptHost> {
        let first_copy = self.scripts[index].first_copy;
        let debt = std::mem::take(&mut self.scripts[first_copy].runtime.state.debt);
        let script = &mut self.scripts[index];
        let (Some(sandbox), Some(program)) = (&mut self.sandbox, &mut script.program) else {
            return host;
        };
        let state = &mut script.runtime.state;
        let was_running = state.status == Status::Running;
        state.debt = debt;
        host.scope = script.scope.clone();
        sandbox.replace_host(Some(host));
        let faults = sandbox.run_within_step(program, state, calls, byte_budget);
        let host: Box<dyn Any> = sandbox.replace_host(None).expect("it was just set");

        let has_stopped = was_running && state.status != Status::Running;
        let debt = std::mem::take(&mut state.debt);
        self.scripts[first_copy].runtime.state.debt = debt;
        if has_stopped {
            self.stop_copies(first_copy);
        }
        for fault in &faults {
            self.report(index, fault);
        }
        host.downcast().expect("it was just set")
    }

    fn stop_copies(&mut self, first_copy: usize) {
        for script in &mut self.scripts {
            let status = &mut script.runtime.state.status;
            if script.first_copy == first_copy && *status == Status::Running {
                *status = Status::Stopped;
            }
        }
    }

    /// Makes the scripts in the spares that have just been spawned start again, as a spare may have
    /// been destroyed earlier in the same step. `kept` is the memory that all the scripts keep.
    fn restart_spawned(&mut self, host: &mut ScriptHost, kept: &mut u64) {
        for spare in std::mem::take(&mut host.state.spawned) {
            for node in host.world.subtree(spare) {
                for &index in self.by_root.get(&node).into_iter().flatten() {
                    let script = &mut self.scripts[index];
                    *kept -= script.kept_bytes();
                    script.forget_state();
                    *kept += script.kept_bytes();
                }
            }
        }
    }

    pub(crate) fn states(&self) -> Vec<ScriptState> {
        self.scripts
            .iter()
            .map(|script| script.runtime.clone())
            .collect()
    }

    pub(crate) fn restore(&mut self, states: Vec<ScriptState>) {
        for (script, runtime) in self.scripts.iter_mut().zip(states) {
            script.runtime = runtime;
        }
    }

    /// Returns each script's section. A script that does not compile writes none, so that its
    /// previously saved state is kept.
    pub(crate) fn sections(&self, states: &[ScriptState]) -> Result<Sections, String> {
        let mut sections = Sections::new();
        for (script, runtime) in self.scripts.iter().zip(states) {
            if script.is_saved(runtime) {
                let section = script
                    .save(runtime)
                    .map_err(|error| format!("{}: {error}", script.name))?;
                sections.insert(section_name(&script.name), section);
            }
        }
        Ok(sections)
    }

    /// Removes the scripts' sections from `sections` and loads them, calling `migrate` for each
    /// version by which a section is out of date. A script that has no section takes that of a former
    /// name, unless another script has that name now.
    pub(crate) fn take_states(
        &mut self,
        sections: &mut Sections,
    ) -> Result<Vec<ScriptState>, String> {
        let Some(sandbox) = &mut self.sandbox else {
            return Ok(Vec::new());
        };
        let names: BTreeSet<&String> = self.scripts.iter().map(|script| &script.name).collect();
        let mut states = Vec::new();
        for script in &self.scripts {
            let name = section_name(&script.name);
            let mut section = None;
            if script.program.is_some() {
                let former_names = script.former_names.iter();
                let mut unclaimed = former_names.filter(|former| !names.contains(former));
                section = sections.remove(&name).or_else(|| {
                    unclaimed.find_map(|former| sections.remove(&section_name(former)))
                });
            }
            let runtime = match section {
                Some(section) => script.load(sandbox, section),
                None => Ok(ScriptState::default()),
            };
            states.push(runtime.map_err(|error| format!("section `{name}`: {error}"))?);
        }
        Ok(states)
    }
}
