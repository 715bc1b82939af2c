//! One running copy of a script, and its section of a saved game.

use std::sync::Arc;

use cookhouse_script::{Call, EntryPoint, MAX_KEPT_BYTES, Program, Sandbox, State, Status};
use cookhouse_world::NodeId;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::host::ScriptHost;
use super::state;
use crate::Event;
use crate::entities::Scope;
use crate::saves::Section;

/// A script's section of a saved game.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct SavedScript {
    /// The script's `this`, which is the value that it keeps its own data in between steps.
    state: Value,
    has_started: bool,
    /// The hash of the script's text, if it has been stopped by a limit. It stays stopped until it
    /// is edited.
    stopped_as: Option<String>,
    /// See [`State::debt`].
    #[serde(skip_serializing_if = "Option::is_none")]
    debt: Option<u64>,
}

/// The state of a running script that persists between steps.
#[derive(Clone, Default)]
pub(super) struct ScriptState {
    pub(super) state: State,
    has_started: bool,
}

/// Identifies a script by the root of its spawned instance, or `None` in the main scene, and by its
/// index there. Scripts run in the order of their keys.
pub(super) type ScriptKey = (Option<NodeId>, usize);

/// A script's state at one moment. It can be saved even after the script has been despawned.
#[derive(Clone)]
pub(crate) struct ScriptSnapshot {
    pub(super) key: ScriptKey,
    pub(super) name: String,
    version: u32,
    text_hash: String,
    /// Whether it needs a section.
    pub(super) is_saved: bool,
    pub(super) runtime: ScriptState,
}

impl ScriptSnapshot {
    pub(super) fn save(&self) -> Result<Section, String> {
        let state = &self.runtime.state;
        if state.status == Status::Discarded {
            return Err("`this` cannot be saved: it passed a limit, and was discarded".into());
        }
        let kept = SavedScript {
            state: state::to_json(state.this())?,
            has_started: self.runtime.has_started,
            stopped_as: (state.status == Status::Stopped).then(|| self.text_hash.clone()),
            debt: (state.debt > 0).then_some(state.debt),
        };
        Ok(Section {
            version: self.version,
            data: serde_json::to_value(kept).expect("it is plain data"),
        })
    }
}

pub(super) struct Script {
    /// Its scope's prefix, and then its file's name.
    pub(super) name: String,
    pub(super) former_names: Vec<String>,
    pub(super) scope: Arc<Scope>,
    /// The index of the family of all the copies of the same script.
    pub(super) family: usize,
    pub(super) version: u32,
    pub(super) text_hash: String,
    /// This is `None` if the script does not compile.
    pub(super) program: Option<Program>,
    pub(super) runtime: ScriptState,
}

/// The name of a script's section in a saved game.
pub(super) fn section_name(script_name: &str) -> String {
    format!("script {script_name}")
}

impl Script {
    /// This step's calls. A script whose scene is out of the game gets none.
    pub(super) fn calls(
        &mut self,
        host: &ScriptHost,
        events: &[Event],
        seconds: Option<f64>,
    ) -> Vec<Call> {
        let mut calls = Vec::new();
        if self
            .scope
            .nearest_root()
            .is_some_and(|root| host.state.is_out_of_game(root))
        {
            self.forget_state();
            return calls;
        }
        let mut add = |entry_point, argument| {
            calls.push(Call {
                entry_point,
                argument,
            })
        };
        if !std::mem::replace(&mut self.runtime.has_started, true) {
            add(EntryPoint::Start, None);
        }
        if self.runtime.state.status == Status::Running
            && self
                .program
                .as_ref()
                .is_some_and(|program| program.has(EntryPoint::Event))
        {
            for mut event in events.iter().cloned() {
                for name in event.entity_names_mut() {
                    self.scope.localise(name, host.game_names());
                }
                let event = rhai::serde::to_dynamic(event).expect("it is plain data");
                add(EntryPoint::Event, Some(event));
            }
        }
        if let Some(seconds) = seconds {
            add(EntryPoint::Step, Some(seconds.into()));
        }
        calls
    }

    /// Makes the script start again with an empty `this`. Its debt and its status stay, so that
    /// spawning it again is no way round a limit.
    pub(super) fn forget_state(&mut self) {
        if std::mem::take(&mut self.runtime.has_started) {
            let old = std::mem::take(&mut self.runtime.state);
            self.runtime.state.debt = old.debt;
            self.runtime.state.status = old.status;
        }
    }

    /// Whether a state needs a section. A copy in a placed scene that has not started, such as one
    /// that is waiting to be spawned, has nothing to save.
    fn is_saved(&self, runtime: &ScriptState) -> bool {
        let is_fresh = !runtime.has_started
            && runtime.state.debt == 0
            && runtime.state.status == Status::Running;
        self.program.is_some() && !(is_fresh && self.scope.nearest_root().is_some())
    }

    /// The memory of the script's constants, which its copies share.
    pub(super) fn constant_bytes(&self) -> u64 {
        self.program.as_ref().map_or(0, Program::constant_bytes)
    }

    /// The memory that the script keeps between steps. All scripts together may keep
    /// [`MAX_KEPT_BYTES`].
    pub(super) fn kept_bytes(&self) -> u64 {
        self.program
            .as_ref()
            .map_or(0, |program| program.kept_bytes(&self.runtime.state))
    }

    pub(super) fn snapshot(&self, key: ScriptKey, runtime: ScriptState) -> ScriptSnapshot {
        ScriptSnapshot {
            key,
            name: self.name.clone(),
            version: self.version,
            text_hash: self.text_hash.clone(),
            is_saved: self.is_saved(&runtime),
            runtime,
        }
    }

    pub(super) fn load(
        &self,
        sandbox: &mut Sandbox,
        section: Section,
    ) -> Result<ScriptState, String> {
        let data = section.migrated(self.version, |version, data| {
            self.migrate(sandbox, version, data)
        })?;
        let kept: SavedScript = serde_json::from_value(data).map_err(|error| error.to_string())?;
        let mut state = state::from_json(&kept.state)?;
        state.debt = kept.debt.unwrap_or(0);
        if kept.stopped_as.as_ref() == Some(&self.text_hash) {
            state.status = Status::Stopped;
        }
        Ok(ScriptState {
            state,
            has_started: kept.has_started,
        })
    }

    /// Migrates a section's data from `version` to the next.
    fn migrate(
        &self,
        sandbox: &mut Sandbox,
        version: u32,
        mut data: Value,
    ) -> Result<Value, String> {
        let Some(mut program) = self
            .program
            .clone()
            .filter(|program| program.has(EntryPoint::Migrate))
        else {
            return Err(format!(
                "it is version {version}, and the script has no `fn migrate(version)`"
            ));
        };
        let this = data.get_mut("state").ok_or("it has no state")?;
        let mut state = state::from_json(this)?;
        let call = Call {
            entry_point: EntryPoint::Migrate,
            argument: Some(i64::from(version).into()),
        };
        if let Some(fault) = sandbox
            .run(&mut program, &mut state, &[call], MAX_KEPT_BYTES)
            .first()
        {
            return Err(format!("{}: {fault}", self.name));
        }
        *this = state::to_json(state.this())?;
        Ok(data)
    }
}
