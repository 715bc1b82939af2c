//! The state that running scripts work on, and the look-ups that their functions share.

mod costs;
mod functions;

use std::sync::Arc;

use cookhouse_formats::game::Label;
use cookhouse_formats::text::unknown_name;
use cookhouse_script::HostResult;
use cookhouse_settings::PlayerSettings;
use cookhouse_world::{NodeId, Spawned, World};
use rhai::Dynamic;

use self::costs::{
    ITEMS_SEARCHED_PER_OPERATION, JOINTS_CHECKED_PER_OPERATION, MAX_SUGGESTIONS,
    MOVED_NODE_OPERATIONS, PREFAB_OPERATIONS, SAVE_OPERATIONS, UNKNOWN_PREFAB_OPERATIONS,
    path_operations, suggestion_operations,
};
use super::values::{list, map, vector};
use crate::controllers::ControllerState;
use crate::entities::{AudioEmitter, GameNames, Scope};
use crate::game_state::{GameState, Request};

/// The limit on the text of all labels and interface elements together, in bytes. Beyond it, a
/// script can set only a text of up to `SHORT_TEXT_BYTES`, or one no longer than the text it
/// replaces.
const MAX_SHOWN_BYTES: usize = 1 << 20;
const SHORT_TEXT_BYTES: usize = 256;

/// The state that scripts can access. It is moved into the sandbox while they run.
pub(crate) struct ScriptHost {
    pub(crate) state: Box<GameState>,
    pub(crate) world: Box<World>,
    pub(crate) settings: PlayerSettings,
    /// The scope of the script that is running.
    pub(super) scope: Arc<Scope>,
    /// The operations that the current function has cost so far.
    operations: u64,
    /// The number of lines that have been printed in this step.
    lines: usize,
}

impl ScriptHost {
    pub(crate) fn new(state: Box<GameState>, world: Box<World>, settings: PlayerSettings) -> Self {
        Self {
            scope: Scope::whole_game(),
            state,
            world,
            settings,
            operations: 0,
            lines: 0,
        }
    }

    pub(super) fn game_names(&self) -> GameNames<'_> {
        GameNames {
            names: &self.state.names,
            world: &self.world,
        }
    }

    fn find(&mut self, name: &str) -> Option<NodeId> {
        self.operations += path_operations(name, self.world.scene().nodes.len());
        self.scope.find(name, self.game_names())
    }

    fn node(&mut self, name: &str) -> HostResult<NodeId> {
        self.find(name).ok_or_else(|| {
            let names = self.scope.names(self.game_names());
            let suggestions: Vec<&str> = names.take(MAX_SUGGESTIONS).collect();
            let operations = suggestion_operations(name, suggestions.len() as u64);
            let error = unknown_name("entity", name, suggestions);
            self.operations += operations;
            error.into()
        })
    }

    /// The name by which the running script knows a node.
    fn name_of(&self, node: NodeId) -> Dynamic {
        self.scope.name_of(node, self.game_names()).into()
    }

    /// If a name of the whole game lies in the running script's spawned instance, returns the instance
    /// and the rest of the name.
    fn within_instance<'n>(&self, full_name: &'n str) -> Option<(&Spawned, &'n str)> {
        let spawned = self.scope.spawned.as_deref()?;
        Some((spawned, full_name.strip_prefix(spawned.scope())?))
    }

    fn full_sound_name(&self, name: &str) -> String {
        // The instances of a prefab share its sounds.
        let shared_name = |full_name: &str| match self.within_instance(full_name) {
            Some((spawned, rest)) => format!("{}{rest}", spawned.asset_prefix()),
            None => full_name.to_owned(),
        };
        let sounds = &self.world.assets().sounds;
        let is_known = |full_name: &str| sounds.contains_key(&shared_name(full_name));
        shared_name(&self.scope.qualify(name, is_known))
    }

    /// Returns the name of a pool of spares, or else the library's name for a prefab.
    fn full_prefab_name(&mut self, name: &str) -> HostResult<String> {
        let pools = &self.state.pools;
        let entry_of_instance = |full_name: &str| {
            let (spawned, rest) = self.within_instance(full_name)?;
            let entries = &spawned.pack().manifest().prefabs;
            let entry = entries.iter().find(|entry| entry.name == rest)?;
            Some(entry.source.clone())
        };
        let full_name = self.scope.qualify(name, |full_name| {
            pools.contains_key(full_name)
                || self.world.is_prefab_entry(full_name)
                || entry_of_instance(full_name).is_some()
        });
        if pools.contains_key(&full_name) {
            return Ok(full_name);
        }
        if let Some(source) = entry_of_instance(&full_name) {
            return Ok(source);
        }
        let resolved = self.state.resolve_prefab(&full_name, &self.world);
        self.operations += match resolved {
            Ok(_) => PREFAB_OPERATIONS,
            Err(_) => UNKNOWN_PREFAB_OPERATIONS,
        };
        Ok(resolved?)
    }

    fn full_constraint_name(&mut self, name: &str) -> String {
        let joints = &self.state.physics.joints;
        self.operations += joints.len() as u64 / ITEMS_SEARCHED_PER_OPERATION;
        self.scope.qualify(name, |full_name| {
            joints.iter().any(|joint| joint.config.name == full_name)
        })
    }

    /// Casts a ray or a sphere, and returns the hit as a script's map, or `()`.
    fn cast(
        &self,
        from: &Dynamic,
        to: &Dynamic,
        radius: f64,
        ignored: Option<NodeId>,
    ) -> HostResult<Dynamic> {
        let from = vector(from)?;
        let to = vector(to)?;
        let Some(hit) = self.state.physics.sweep(from, to, radius, ignored)? else {
            return Ok(Dynamic::UNIT);
        };
        let point = from + (to - from).normalize_or_zero() * hit.distance;
        Ok(map([
            ("entity", self.name_of(hit.node)),
            ("distance", hit.distance.into()),
            ("normal", list(hit.normal)),
            ("point", list(point)),
        ]))
    }

    /// Finds a node that is about to be moved, hidden or removed, and charges for it and its
    /// descendants.
    fn charged_subtree(&mut self, name: &str) -> HostResult<NodeId> {
        let node = self.node(name)?;
        self.charge_subtree(node);
        Ok(node)
    }

    fn charge_subtree(&mut self, node: NodeId) {
        let nodes = self.world.subtree(node).len() as u64;
        self.operations += nodes
            * (MOVED_NODE_OPERATIONS
                + self.state.physics.joints.len() as u64 / JOINTS_CHECKED_PER_OPERATION);
    }

    fn element(&mut self, name: &str) -> HostResult<usize> {
        let found = self.state.interface.find(name);
        if found.is_err() {
            self.operations += suggestion_operations(name, self.state.interface.len() as u64);
        }
        Ok(found?)
    }

    fn controller_state(&mut self, name: &str) -> HostResult<&mut ControllerState> {
        let node = self.node(name)?;
        let controller = self
            .state
            .physics
            .controllers
            .get_mut(&node)
            .ok_or_else(|| missing_component(name, "controller"))?;
        Ok(&mut controller.state)
    }

    fn audio(&mut self, name: &str) -> HostResult<&mut AudioEmitter> {
        let node = self.node(name)?;
        let audio = self
            .state
            .entities
            .get_mut(&node)
            .and_then(|entity| entity.audio.as_mut());
        Ok(audio.ok_or_else(|| missing_component(name, "`audio`"))?)
    }

    fn label(&mut self, node: NodeId, name: &str) -> HostResult<&mut Label> {
        let entity = self.state.entities.get_mut(&node);
        let label = entity.and_then(|entity| entity.label.as_mut());
        Ok(label.ok_or_else(|| missing_component(name, "label"))?)
    }

    /// Queues a save or a load, unless it repeats the last request.
    fn request_slot(&mut self, request: Request) {
        if self.state.requests.last() != Some(&request) {
            self.operations += SAVE_OPERATIONS;
            self.state.requests.push(request);
        }
    }

    /// Converts a value to the text that replaces a text of length `old_bytes`. Texts are limited,
    /// as each frame draws them all.
    fn shown_text(&mut self, value: &Dynamic, old_bytes: usize) -> HostResult<String> {
        let text = value.to_string();
        if text.len() > SHORT_TEXT_BYTES.max(old_bytes) {
            self.operations += (self.state.entities.len() + self.state.interface.len()) as u64
                / ITEMS_SEARCHED_PER_OPERATION;
            let labels = self
                .state
                .entities
                .values()
                .filter_map(|entity| entity.label.as_ref());
            let shown = self.state.interface.text_bytes()
                + labels.map(|label| label.text.len()).sum::<usize>();
            if shown - old_bytes + text.len() > MAX_SHOWN_BYTES {
                return Err(
                    "the texts of all labels and elements together would be over 1 MiB".into(),
                );
            }
        }
        Ok(text)
    }
}

fn missing_component(name: &str, what: &str) -> String {
    format!("`{name}` has no {what}")
}
