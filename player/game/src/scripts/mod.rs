//! A game's scripts: when they are called, and how their state is saved. `cookhouse-script` runs
//! them.

mod commands;
mod host;
mod state;
mod values;

use std::any::Any;
use std::collections::BTreeSet;

use cookhouse_formats::{ContentHash, game};
use cookhouse_script::{Call, EntryPoint, MAX_KEPT_BYTES, Program, Sandbox, State, Status};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) use self::host::ScriptHost;
use crate::Event;
use crate::saves::{Section, Sections};

/// The most faults that are reported in one run.
const MAX_FAULTS: usize = 200;

/// A script's section of a saved game.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct SavedScript {
    /// The script's `this`.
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
pub(crate) struct ScriptState {
    state: State,
    has_started: bool,
}

struct Script {
    name: String,
    version: u32,
    text_hash: String,
    /// This is `None` if the script does not compile.
    program: Option<Program>,
    runtime: ScriptState,
}

impl Script {
    fn section(&self) -> String {
        format!("script {}", self.name)
    }

    /// The memory that the script keeps between steps. All scripts together may keep
    /// [`MAX_KEPT_BYTES`].
    fn kept_bytes(&self) -> u64 {
        self.program
            .as_ref()
            .map_or(0, |program| program.kept_bytes(&self.runtime.state))
    }

    fn save(&self, runtime: &ScriptState) -> Result<Section, String> {
        let state = &runtime.state;
        if state.status == Status::Discarded {
            return Err("`this` cannot be saved: it passed a limit, and was discarded".into());
        }
        let kept = SavedScript {
            state: state::to_json(state.this())?,
            has_started: runtime.has_started,
            stopped_as: (state.status == Status::Stopped).then(|| self.text_hash.clone()),
            debt: (state.debt > 0).then_some(state.debt),
        };
        Ok(Section {
            version: self.version,
            data: serde_json::to_value(kept).expect("it is plain data"),
        })
    }

    fn load(&self, sandbox: &mut Sandbox, section: Section) -> Result<ScriptState, String> {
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

#[derive(Default)]
pub(crate) struct Scripts {
    /// This is `None` if the game has no scripts.
    sandbox: Option<Sandbox>,
    scripts: Vec<Script>,
    /// The faults that have been reported, so that none is reported twice.
    seen: BTreeSet<String>,
    pub(crate) faults: Vec<String>,
}

impl Scripts {
    /// The cook refuses a script that does not compile, but an older pack may contain one.
    pub(crate) fn new(sources: &[game::Script]) -> Self {
        let mut scripts = Self::default();
        let mut bytes_left = MAX_KEPT_BYTES;
        for source in sources {
            let compiled = scripts
                .sandbox
                .get_or_insert_default()
                .compile(&source.text, bytes_left);
            let faults = compiled
                .as_ref()
                .map_or_else(std::slice::from_ref, Program::warnings);
            for fault in faults {
                scripts.report(format!("{}: {fault}", source.name));
            }
            let script = Script {
                name: source.name.clone(),
                version: source.version,
                text_hash: ContentHash::of(source.text.as_bytes()).to_string(),
                program: compiled.ok(),
                runtime: ScriptState::default(),
            };
            bytes_left = bytes_left.saturating_sub(script.kept_bytes());
            scripts.scripts.push(script);
        }
        scripts
    }

    fn report(&mut self, fault: String) {
        if self.seen.len() < MAX_FAULTS && self.seen.insert(fault.clone()) {
            self.faults.push(fault);
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.scripts.is_empty()
    }

    /// Gives each script the `events`, and then the step's seconds unless the game is paused.
    /// Returns the host.
    pub(crate) fn run(
        &mut self,
        host: ScriptHost,
        events: &[Event],
        seconds: Option<f64>,
    ) -> ScriptHost {
        let Some(sandbox) = &mut self.sandbox else {
            return host;
        };
        let mut calls = vec![Call {
            entry_point: EntryPoint::Start,
            argument: None,
        }];
        for event in events {
            let event = rhai::serde::to_dynamic(event).expect("it is plain data");
            calls.push(Call {
                entry_point: EntryPoint::Event,
                argument: Some(event),
            });
        }
        if let Some(seconds) = seconds {
            calls.push(Call {
                entry_point: EntryPoint::Step,
                argument: Some(seconds.into()),
            });
        }

        sandbox.replace_host(Some(Box::new(host)));
        let mut kept: u64 = self.scripts.iter().map(Script::kept_bytes).sum();
        let mut faults = Vec::new();
        for script in &mut self.scripts {
            let others = kept - script.kept_bytes();
            let has_started = std::mem::replace(&mut script.runtime.has_started, true);
            let Some(program) = &mut script.program else {
                continue;
            };
            // The first call is `start`, which each script gets only once.
            let calls = if has_started { &calls[1..] } else { &calls[..] };
            for fault in sandbox.run(
                program,
                &mut script.runtime.state,
                calls,
                MAX_KEPT_BYTES.saturating_sub(others),
            ) {
                faults.push(format!("{}: {fault}", script.name));
            }
            kept = others + script.kept_bytes();
        }
        let host: Box<dyn Any> = sandbox.replace_host(None).expect("it was just set");
        for fault in faults {
            self.report(fault);
        }
        *host.downcast().expect("it was just set")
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
            if script.program.is_some() {
                let section = script
                    .save(runtime)
                    .map_err(|error| format!("{}: {error}", script.name))?;
                sections.insert(script.section(), section);
            }
        }
        Ok(sections)
    }

    /// Removes the scripts' sections from `sections` and loads them, calling `migrate` for each
    /// version by which a section is out of date.
    pub(crate) fn take_states(
        &mut self,
        sections: &mut Sections,
    ) -> Result<Vec<ScriptState>, String> {
        let Some(sandbox) = &mut self.sandbox else {
            return Ok(Vec::new());
        };
        let mut states = Vec::new();
        for script in &self.scripts {
            let name = script.section();
            let section = if script.program.is_some() {
                sections.remove(&name)
            } else {
                None
            };
            let runtime = match section {
                Some(section) => script.load(sandbox, section),
                None => Ok(ScriptState::default()),
            };
            states.push(runtime.map_err(|error| format!("section `{name}`: {error}"))?);
        }
        Ok(states)
    }
}
