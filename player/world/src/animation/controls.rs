//! What programs and the physics can ask of characters, and tell them.

use cookhouse_formats::animation::{SPEED, Skeleton};
use glam::{DAffine3, DVec3};

use super::actor::Actor;
use super::cast::Cast;
use crate::{NodeId, World};

/// The most triggers that can wait for a character's next step. Further ones are dropped.
const MAX_WAITING_TRIGGERS: usize = 256;

/// Something that a character's clips have sent.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AnimationEvent {
    /// The character's node.
    pub node: NodeId,
    /// From the animator's `events`, or `step.left` or `step.right`.
    pub name: String,
}

/// A character in a ragdoll state.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Fall<'a> {
    /// The character's node.
    pub node: NodeId,
    /// Tells this fall from its others.
    pub serial: u32,
    /// Its bones.
    pub skeleton: &'a Skeleton,
    /// From each of them to the world.
    pub bones: &'a [DAffine3],
    /// The same, `seconds` earlier.
    pub before: &'a [DAffine3],
    /// More than 0.
    pub seconds: f64,
}

/// A placed model that has clips.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClipList<'a> {
    /// The name that it is placed under.
    pub model: &'a str,
    /// Each clip's name, with its start and end on the source's timeline.
    pub clips: Vec<(&'a str, [f32; 2])>,
}

impl World {
    fn actor(&self, node: NodeId) -> Option<(&Cast, &Actor)> {
        let (part, actor) = self.animation.players[*self.animation.characters.get(&node)?]
            .actor
            .as_ref()?;
        Some((&part.cast, actor))
    }

    fn actor_mut(&mut self, node: NodeId) -> Option<(&Cast, &mut Actor)> {
        let (part, actor) = self.animation.players[*self.animation.characters.get(&node)?]
            .actor
            .as_mut()?;
        Some((&part.cast, actor))
    }

    fn is_acting(&self, node: NodeId) -> bool {
        self.actor(node)
            .is_some_and(|(_, actor)| actor.inputs.is_carried || !self.is_hidden(node))
    }

    /// The nodes of the models that an animator moves.
    pub fn characters(&self) -> impl Iterator<Item = NodeId> {
        self.animation.characters.keys().copied()
    }

    /// The node of a character's bone, by its name or its role.
    pub fn bone(&self, character: NodeId, name: &str) -> Option<NodeId> {
        let player = &self.animation.players[*self.animation.characters.get(&character)?];
        Some(NodeId(
            player.first + player.repertoire.skeleton.find(name)? as u32,
        ))
    }

    /// The state that a character is in, or is fading to.
    pub fn state_of(&self, character: NodeId) -> Option<&str> {
        let (cast, actor) = self.actor(character)?;
        Some(&cast.animator.states[actor.machine.state()?].name)
    }

    /// Whether a character's left and right toe are locked to the ground.
    pub fn locked_feet(&self, character: NodeId) -> [bool; 2] {
        self.actor(character)
            .map_or([false; 2], |(_, actor)| actor.feet.pins())
    }

    /// Sets a parameter of a character's animator. Returns whether it has that one, and the value is finite.
    pub fn set_parameter(&mut self, character: NodeId, name: &str, value: f64) -> bool {
        let known = self
            .actor_mut(character)
            .filter(|(cast, _)| cast.animator.check_parameter(name).is_ok() && value.is_finite());
        known
            .map(|(_, actor)| actor.inputs.parameters.insert(name.into(), value))
            .is_some()
    }

    /// Makes `on TRIGGER` hold for a character when time next passes. Returns whether the node is a character's.
    pub fn fire(&mut self, character: NodeId, trigger: &str) -> bool {
        let Some((_, actor)) = self.actor_mut(character) else {
            return false;
        };
        // A character that is paused or hidden does not use its triggers up.
        if actor.inputs.triggers.len() < MAX_WAITING_TRIGGERS {
            actor.inputs.triggers.insert(trigger.into());
        }
        true
    }

    /// Says that a controller moves a character's node from now on, at this `speed`.
    pub fn carry(&mut self, character: NodeId, speed: f64, is_grounded: bool) {
        let Some((_, actor)) = self.actor_mut(character) else {
            return;
        };
        actor.inputs.is_carried = true;
        actor.inputs.is_grounded = is_grounded;
        actor.inputs.parameters.insert(SPEED.into(), speed);
    }

    /// The velocity that such a character's root motion asks for, if it has any.
    pub fn root_velocity(&self, character: NodeId) -> Option<DVec3> {
        self.actor(character)?.1.drive
    }

    /// Whether a character is in a ragdoll state.
    pub fn is_limp(&self, character: NodeId) -> bool {
        self.actor(character)
            .is_some_and(|(cast, actor)| actor.machine.is_limp(cast))
    }

    /// Which way a character's model faces in its node's space. Any other node faces +Z, as glTF has it.
    pub fn front_of(&self, node: NodeId) -> DVec3 {
        self.actor(node).map_or(DVec3::Z, |(cast, _)| {
            cast.repertoire.skeleton.facing() * DVec3::Z
        })
    }

    /// What was sent in the last [`Self::animate`]. Every bone has its new place by the time that this can be read.
    pub fn animation_events(&self) -> &[AnimationEvent] {
        &self.animation.events
    }

    /// The clips of each placed model that has any.
    pub fn clip_lists(&self) -> impl Iterator<Item = ClipList<'_>> {
        self.animation
            .players
            .iter()
            .filter(|player| !player.repertoire.clips.is_empty())
            .map(|player| {
                let spans = player
                    .repertoire
                    .clips
                    .iter()
                    .map(|clip| [clip.start, clip.end]);
                ClipList {
                    model: self.placed_as(player),
                    clips: player.repertoire.names().into_iter().zip(spans).collect(),
                }
            })
    }

    /// The characters that have a ragdoll state.
    pub fn ragdoll_count(&self) -> usize {
        let actors = self
            .animation
            .players
            .iter()
            .flat_map(|player| &player.actor);
        actors
            .filter(|(part, _)| part.cast.animator.states.iter().any(|state| state.ragdoll))
            .count()
    }

    /// The characters that are in one.
    pub fn falls(&self) -> impl Iterator<Item = Fall<'_>> {
        self.characters().filter_map(|node| {
            let (cast, actor) = self
                .actor(node)
                .filter(|_| self.is_limp(node) && self.is_acting(node))?;
            let [bones, before] = &actor.history.bones;
            let seconds = actor.history.seconds.max(1e-6);
            let skeleton = &cast.repertoire.skeleton;
            let before = if before.is_empty() { bones } else { before };
            (!bones.is_empty()).then_some(Fall {
                node,
                serial: actor.machine.entered,
                skeleton,
                bones,
                before,
                seconds,
            })
        })
    }

    /// Says where a ragdoll has put some of a character's bones, each as its map to the world, and whether it has
    /// come to rest. The next [`Self::animate`] poses them so.
    pub fn set_fallen(
        &mut self,
        character: NodeId,
        mut bones: Vec<(usize, DAffine3)>,
        rests: bool,
    ) {
        if let Some((cast, actor)) = self.actor_mut(character) {
            bones.retain(|&(bone, _)| bone < cast.repertoire.skeleton.bones.len());
            bones.sort_by_key(|&(bone, _)| bone);
            actor.fallen = bones;
            actor.inputs.ragdoll_rests = rests;
        }
    }
}
