//! A game's scripts: when they are called, and how their state is saved. `cookhouse-script` runs
//! them.
//!
//! A scene can be placed in another or spawned several times. Each of those instances runs a *copy* of the
//! scene's scripts, with its own state and its own scope, which decides what entity names refer to.
//! A spare is a pooled placement that scripts can spawn.

mod commands;
mod host;
pub(crate) mod saving;
mod script;
mod state;
mod values;

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use cookhouse_formats::{ContentHash, game};
use cookhouse_script::{Call, Fault, MAX_KEPT_BYTES, Program, Sandbox, Status, on_script_stack};
use cookhouse_world::{NodeId, ScenePart, Spawned, World};

pub(crate) use self::host::ScriptHost;
pub(crate) use self::script::ScriptSnapshot;
use self::script::{Script, ScriptKey, ScriptState};
use crate::Event;
use crate::entities::{GameNames, Scopes};
use crate::game_state::GameState;

/// The most faults that are reported in one run.
const MAX_FAULTS: usize = 200;

/// All the copies of one script. They share one budget of operations, so the time that a script can
/// take does not grow with the number of its copies. The first copy holds their debt, which is the
/// operations that they have used beyond that budget.
struct Family {
    /// This is `None` if the script does not compile.
    program: Option<Program>,
    copies: BTreeSet<ScriptKey>,
    /// Whether the copy that was despawned last had been stopped, so that the next is too.
    was_stopped: bool,
}

#[derive(Default)]
pub(crate) struct Scripts {
    /// This is `None` until the game has a script.
    sandbox: Option<Sandbox>,
    scripts: BTreeMap<ScriptKey, Script>,
    families: Vec<Family>,
    /// The index of each family, by the script's file and the hash of its text.
    family_indices: HashMap<(String, String), usize>,
    /// The scripts of each placed scene, with the node that places it.
    by_root: BTreeSet<(NodeId, ScriptKey)>,
    /// The faults that have been reported, each with its script's family, so that none is reported
    /// twice.
    seen: BTreeSet<(usize, String)>,
    pub(crate) faults: Vec<String>,
}

impl Scripts {
    /// Adds the scripts of the main scene, or of the instance `spawned`. One that does not compile is
    /// reported as a fault, and never runs. The cook refuses such a script, but an older pack may
    /// contain one.
    pub(crate) fn add_part(
        &mut self,
        part: &ScenePart,
        spawned: Option<&Arc<Spawned>>,
        game: GameNames,
    ) {
        let sources = part.game().map_or(&[][..], |game| &game.scripts);
        if sources.is_empty() {
            return;
        }
        let mut scopes = Scopes::new(part, spawned, game);
        let outer_scope = spawned.map_or("", |spawned| spawned.scope());
        for (index, source) in sources.iter().enumerate() {
            let key = (spawned.map(|spawned| spawned.root()), index);
            let full_name = |name: &String| format!("{outer_scope}{name}");
            let text_hash = ContentHash::of(source.text.as_bytes()).to_string();
            let family = self.family_of(source, &full_name(&source.name), &text_hash);
            let script = Script {
                name: full_name(&source.name),
                former_names: source.former_names.iter().map(full_name).collect(),
                scope: scopes.get(&source.scope),
                family,
                version: source.version,
                text_hash,
                program: self.families[family].program.clone(),
                runtime: ScriptState::default(),
            };
            self.insert(key, script);
        }
    }

    /// Returns the index of a script's family, and compiles the script if it is new.
    fn family_of(&mut self, source: &game::Script, full_name: &str, text_hash: &str) -> usize {
        let file_name = source.name.strip_prefix(&source.scope);
        let key = (
            file_name.unwrap_or_default().to_owned(),
            text_hash.to_owned(),
        );
        if let Some(&family) = self.family_indices.get(&key) {
            return family;
        }
        let family = self.families.len();
        let byte_budget = MAX_KEPT_BYTES.saturating_sub(self.kept_bytes());
        let sandbox = self.sandbox.get_or_insert_default();
        let compiled = sandbox.compile(&source.text, byte_budget);
        for fault in compiled
            .as_ref()
            .map_or_else(std::slice::from_ref, Program::warnings)
        {
            self.report(family, full_name, fault);
        }
        self.family_indices.insert(key, family);
        self.families.push(Family {
            program: compiled.ok(),
            copies: BTreeSet::new(),
            was_stopped: false,
        });
        family
    }

    /// A new copy joins its family's debt, and is stopped if the family is.
    fn insert(&mut self, key: ScriptKey, mut script: Script) {
        let family = &mut self.families[script.family];
        if family.copies.is_empty() && family.was_stopped {
            script.runtime.state.status = Status::Stopped;
        }
        let copies = &mut family.copies;
        if let Some(first_key) = copies.first()
            && let Some(first) = self.scripts.get_mut(first_key)
        {
            if first.runtime.state.status != Status::Running {
                script.runtime.state.status = Status::Stopped;
            }
            if key < *first_key {
                script.runtime.state.debt = std::mem::take(&mut first.runtime.state.debt);
            }
        }
        copies.insert(key);
        if let Some(root) = script.scope.nearest_root() {
            self.by_root.insert((root, key));
        }
        self.scripts.insert(key, script);
    }

    /// Removes the scripts of the spawned instance whose root is `root`.
    pub(crate) fn remove_part(&mut self, root: NodeId) {
        let keys = (Some(root), 0)..=(Some(root), usize::MAX);
        for (key, script) in Vec::from_iter(self.scripts.extract_if(keys, |_, _| true)) {
            if let Some(root) = script.scope.nearest_root() {
                self.by_root.remove(&(root, key));
            }
            let family = &mut self.families[script.family];
            family.was_stopped = script.runtime.state.status != Status::Running;
            let copies = &mut family.copies;
            copies.remove(&key);
            if let Some(first) = copies.first().and_then(|key| self.scripts.get_mut(key)) {
                first.runtime.state.debt += script.runtime.state.debt;
            }
        }
    }

    fn report(&mut self, family: usize, name: &str, fault: &Fault) {
        if self.seen.len() < MAX_FAULTS && self.seen.insert((family, fault.to_string())) {
            self.faults.push(format!("{name}: {fault}"));
        }
    }

    fn script_mut(&mut self, key: ScriptKey) -> &mut Script {
        self.scripts.get_mut(&key).expect("the key is current")
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.scripts.is_empty()
    }

    /// The memory that all the scripts keep between steps.
    fn kept_bytes(&self) -> u64 {
        let mut bytes = 0;
        for script in self.scripts.values() {
            bytes += script.kept_bytes() - script.constant_bytes();
        }
        // The copies of a script share its constants.
        for family in self
            .families
            .iter()
            .filter(|family| !family.copies.is_empty())
        {
            bytes += family.program.as_ref().map_or(0, Program::constant_bytes);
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
            for key in Vec::from_iter(self.scripts.keys().copied()) {
                let others = kept - self.scripts[&key].kept_bytes();
                let calls = self.script_mut(key).calls(&host, events, seconds);
                host = self.run_one(key, host, &calls, MAX_KEPT_BYTES.saturating_sub(others));
                kept = others + self.scripts[&key].kept_bytes();
                kept -= self.restart_spares(&mut host.state, &host.world);
            }
            host
        });
        for script in self.scripts.values_mut() {
            script.runtime.state.end_step();
        }
        *host
    }

    /// Makes one script's `calls`, within the budget of its [`Family`].
    fn run_one(
        &mut self,
        key: ScriptKey,
        mut host: Box<ScriptHost>,
        calls: &[Call],
        byte_budget: u64,
    ) -> Box<ScriptHost> {
        let family = self.scripts[&key].family;
        let first_copy = *self.families[family].copies.first().unwrap_or(&key);
        let debt = std::mem::take(&mut self.script_mut(first_copy).runtime.state.debt);
        let script = self.scripts.get_mut(&key).expect("the key is current");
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
        self.script_mut(first_copy).runtime.state.debt = debt;
        if has_stopped {
            self.stop_copies(family);
        }
        for fault in &faults {
            let name = self.scripts[&key].name.clone();
            self.report(family, &name, fault);
        }
        host.downcast().expect("it was just set")
    }

    fn stop_copies(&mut self, family: usize) {
        for script in self.scripts.values_mut() {
            let status = &mut script.runtime.state.status;
            if script.family == family && *status == Status::Running {
                *status = Status::Stopped;
            }
        }
    }

    /// Makes the scripts in the spares that have just been spawned start again, as a spare may have
    /// been destroyed earlier in the same step. Returns the memory that this frees.
    pub(crate) fn restart_spares(&mut self, state: &mut GameState, world: &World) -> u64 {
        let mut freed_bytes = 0;
        for spare in std::mem::take(&mut state.fresh_spares) {
            for node in world.subtree(spare) {
                let from_node = self.by_root.range((node, (None, 0))..);
                for (_, key) in from_node.take_while(|&&(root, _)| root == node) {
                    let script = self.scripts.get_mut(key).expect("the key is current");
                    let kept_bytes = script.kept_bytes();
                    script.forget_state();
                    freed_bytes += kept_bytes.saturating_sub(script.kept_bytes());
                }
            }
        }
        freed_bytes
    }
}
