//! A character's state, as a saved game keeps it.

use cookhouse_formats::animation::Posture;
use serde::{Deserialize, Serialize};

use super::actor::Actor;
use crate::{NodeId, World};

/// All that a character carries from one frame to the next.
#[derive(Clone, Serialize, Deserialize)]
pub struct CharacterMemory {
    /// The names that the indices in it stand for.
    states: Vec<String>,
    actor: Actor,
    pose: Option<Posture>,
}

impl World {
    /// Absent unless the node is a character's.
    pub fn character_memory(&self, node: NodeId) -> Option<CharacterMemory> {
        let placed = &self.animation.players[*self.animation.characters.get(&node)?];
        let (part, actor) = placed.actor.as_ref()?;
        let states = part
            .cast
            .animator
            .states
            .iter()
            .map(|state| state.name.clone())
            .collect();
        Some(CharacterMemory {
            states,
            actor: actor.clone(),
            pose: placed.shown.clone(),
        })
    }

    /// Puts a character back as it was, or as it starts. If its animator or its rig has changed since, it keeps its
    /// parameters and starts the state of the same name.
    pub fn recall_character(&mut self, node: NodeId, memory: Option<&CharacterMemory>) {
        let (Some(&index), to_world) = (self.animation.characters.get(&node), self.to_world(node))
        else {
            return;
        };
        let placed = &mut self.animation.players[index];
        let Some((part, actor)) = &mut placed.actor else {
            return;
        };
        let names = || part.cast.animator.states.iter().map(|state| &state.name);
        let fits = |own: &&CharacterMemory| {
            names().eq(&own.states)
                && own.actor.fits(part)
                && own.pose.iter().all(|pose| placed.repertoire.fits(pose))
        };
        (*actor, placed.shown) = memory
            .filter(fits)
            .map(|own| (own.actor.clone(), own.pose.clone()))
            .unwrap_or_else(|| {
                let state = memory.and_then(|own| own.states.get(own.actor.machine.state()?));
                let mut actor = Actor::new(
                    part,
                    names().position(|name| Some(name) == state).unwrap_or(0),
                    &to_world,
                );
                actor.inputs.parameters.extend(
                    memory
                        .iter()
                        .flat_map(|own| own.actor.inputs.parameters.clone()),
                );
                (actor, None)
            });
        let first = placed.first;
        let pose = placed
            .shown
            .clone()
            .unwrap_or_else(|| placed.repertoire.rest.clone());
        self.set_posture(first, &pose, None);
    }
}
