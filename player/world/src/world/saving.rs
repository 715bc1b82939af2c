//! The parts of the world that a saved game stores: its clocks, its weather and its characters.

use cookhouse_formats::animation::SkeletonPose;
use cookhouse_settings::PlayerSettings;
use glam::DAffine3;
use serde::{Deserialize, Serialize};

use super::World;
use crate::animation::character::{CharacterSetup, CharacterState};
use crate::node::NodeId;
use crate::outdoors::Climate;

/// The world's clocks and its weather, as a saved game stores them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedEnvironment {
    time: f64,
    #[serde(rename = "lead")]
    path_time_offset: f64,
    climate: Climate,
    #[serde(rename = "turns")]
    surf_phase: f64,
}

/// A character's animation state, as a saved game stores it.
#[derive(Clone, Serialize, Deserialize)]
pub struct SavedAnimationState {
    /// The names of the animator's states, which the indices in `state` refer to.
    #[serde(rename = "states")]
    state_names: Vec<String>,
    #[serde(rename = "actor")]
    state: CharacterState,
    pose: Option<SkeletonPose>,
}

fn state_names(setup: &CharacterSetup) -> Vec<String> {
    setup
        .graph
        .animator
        .states
        .iter()
        .map(|state| state.name.clone())
        .collect()
}

impl SavedAnimationState {
    /// Whether the character's animator and rig still match what was saved.
    fn is_valid_for(&self, setup: &CharacterSetup) -> bool {
        self.state_names == state_names(setup)
            && self.state.is_valid_for(setup)
            && self
                .pose
                .as_ref()
                .is_none_or(|pose| setup.graph.clip_set.accepts_pose(pose))
    }

    /// Makes a new state for a character whose animator or rig has changed since it was saved. It
    /// keeps the saved parameters, and starts in the animator's state that has the saved state's
    /// name.
    fn migrate(&self, setup: &CharacterSetup, to_world: &DAffine3) -> CharacterState {
        let saved_name = self
            .state
            .machine
            .current_state()
            .and_then(|state| self.state_names.get(state));
        let states = &setup.graph.animator.states;
        let first_state = states
            .iter()
            .position(|state| Some(&state.name) == saved_name);
        let mut state = CharacterState::new(setup, first_state.unwrap_or(0), to_world);
        state
            .inputs
            .parameters
            .extend(self.state.inputs.parameters.clone());
        state
    }
}

impl World {
    /// Saves the world's clocks and its weather.
    pub fn save_environment(&self) -> SavedEnvironment {
        SavedEnvironment {
            time: self.time,
            path_time_offset: self.path_time_offset,
            climate: self.climate.clone(),
            surf_phase: self.sea.as_ref().map_or(0.0, |sea| sea.surf_phase),
        }
    }

    /// Restores the world's clocks and its weather. `settings` are the ones saved along with them.
    pub fn restore_environment(&mut self, saved: &SavedEnvironment, settings: &PlayerSettings) {
        self.end_interpolation();
        self.time = saved.time;
        self.path_time_offset = saved.path_time_offset;
        self.climate = saved.climate.clone();
        self.update_path_nodes();
        self.sea = self.current_sea(settings);
        if let Some(sea) = &mut self.sea {
            sea.surf_phase = saved.surf_phase;
        }
        // Particles are not saved, so they carry on from where they are.
        for system in &mut self.particles {
            system.resume_at(self.time);
        }
    }

    /// Saves a character's animation state. Returns `None` if the node is not a character.
    pub fn save_animation_state(&self, node: NodeId) -> Option<SavedAnimationState> {
        let rig = self.animation.rig(node)?;
        let character = rig.character.as_ref()?;
        Some(SavedAnimationState {
            state_names: state_names(&character.setup),
            state: character.state.clone(),
            pose: rig.pose.clone(),
        })
    }

    /// Restores a character's animation state, or resets it if `saved` is `None`. If its animator
    /// or its rig has changed since, it keeps its parameters and starts the state of the same name.
    pub fn restore_animation_state(&mut self, node: NodeId, saved: Option<&SavedAnimationState>) {
        let to_world = self.to_world(node);
        let Some(rig) = self.animation.rig_mut(node) else {
            return;
        };
        let Some(character) = &mut rig.character else {
            return;
        };
        rig.pose = None;
        match saved {
            Some(saved) if saved.is_valid_for(&character.setup) => {
                character.state = saved.state.clone();
                rig.pose = saved.pose.clone();
            }
            Some(saved) => character.state = saved.migrate(&character.setup, &to_world),
            None => character.state = CharacterState::new(&character.setup, 0, &to_world),
        }
        let first_node = rig.first_node;
        let pose = rig.pose.as_ref().unwrap_or(&rig.clip_set.rest_pose).clone();
        self.apply_pose(first_node, &pose, None);
        let rigs = std::mem::take(&mut self.animation.rigs);
        self.apply_parameters(&rigs[&first_node], &pose);
        self.animation.rigs = rigs;
    }
}
