//! The interface through which programs and the physics query and control characters.

use cookhouse_formats::animation::{SPEED, Skeleton};
use glam::{DAffine3, DVec3};

use super::World;
use crate::animation::rigs::{AnimationEvent, CharacterInstance};
use crate::node::NodeId;
use crate::spawned::ScenePart;

/// The most triggers that can wait for a character's next update. Further ones are dropped.
const MAX_PENDING_TRIGGERS: usize = 256;

/// A character in a ragdoll state, with the data that the physics needs to start simulating it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RagdollRequest<'a> {
    /// The character's node.
    pub node: NodeId,
    /// A number that changes each time the character enters a ragdoll state.
    pub serial: u32,
    /// The character's skeleton.
    pub skeleton: &'a Skeleton,
    /// Each bone's transform to world space.
    pub bones: &'a [DAffine3],
    /// The same transforms `seconds` earlier, which give the bones' velocities.
    pub previous_bones: &'a [DAffine3],
    /// The time between the two poses. It is always positive.
    pub seconds: f64,
}

impl World {
    /// The nodes of the models that an animator moves.
    pub fn characters(&self) -> impl Iterator<Item = NodeId> {
        self.animation.rig_of_character.keys().copied()
    }

    /// The [`Self::characters`] in a part of the world.
    pub fn characters_in(&self, part: &ScenePart) -> impl Iterator<Item = NodeId> {
        let in_part = self.animation.rig_of_character.range(part.node_ids());
        in_part.map(|(&node, _)| node)
    }

    /// The node of a character's bone, found by its name or its role.
    pub fn bone(&self, character: NodeId, name: &str) -> Option<NodeId> {
        let rig = self.animation.rig(character)?;
        let bone = rig.clip_set.skeleton.find(name)?;
        Some(NodeId(rig.first_node + bone as u32))
    }

    /// The name of the state that a character is in, or is fading to.
    pub fn state_of(&self, character: NodeId) -> Option<&str> {
        let CharacterInstance { setup, state } = self.animation.character(character)?;
        let current = state.machine.current_state()?;
        Some(&setup.graph.animator.states[current].name)
    }

    /// Whether a character's left and right toe are locked to the ground.
    pub fn locked_feet(&self, character: NodeId) -> [bool; 2] {
        match self.animation.character(character) {
            Some(instance) => instance.state.feet.locked_feet(),
            None => [false; 2],
        }
    }

    /// Sets a parameter of a character's animator. Returns false, and sets nothing, if there is no
    /// such parameter or the value is not finite.
    pub fn set_parameter(&mut self, character: NodeId, name: &str, value: f64) -> bool {
        let Some(CharacterInstance { setup, state }) = self.animation.character_mut(character)
        else {
            return false;
        };
        if setup.graph.animator.check_parameter(name).is_err() || !value.is_finite() {
            return false;
        }
        state.inputs.parameters.insert(name.into(), value);
        true
    }

    /// Makes the condition `on TRIGGER` true in a character's next update. Returns whether the node
    /// is a character.
    pub fn fire(&mut self, character: NodeId, trigger: &str) -> bool {
        let Some(instance) = self.animation.character_mut(character) else {
            return false;
        };
        // A character that is paused or hidden never consumes its triggers, so they need a limit.
        let triggers = &mut instance.state.inputs.triggers;
        if triggers.len() < MAX_PENDING_TRIGGERS {
            triggers.insert(trigger.into());
        }
        true
    }

    /// Reports how a character controller is moving a character. From the first call on, the
    /// animation no longer moves the character's node.
    pub fn set_controller_motion(&mut self, character: NodeId, speed: f64, is_grounded: bool) {
        if let Some(instance) = self.animation.character_mut(character) {
            let inputs = &mut instance.state.inputs;
            inputs.has_controller = true;
            inputs.is_grounded = is_grounded;
            inputs.parameters.insert(SPEED.into(), speed);
        }
    }

    /// The velocity that a character's root motion asks of its controller, if it asks for any.
    pub fn root_velocity(&self, character: NodeId) -> Option<DVec3> {
        self.animation.character(character)?.state.root_velocity
    }

    /// The direction that a character's model faces in its node's space. Any other node faces +Z,
    /// as in glTF.
    pub fn model_forward(&self, node: NodeId) -> DVec3 {
        match self.animation.rig(node) {
            Some(rig) => rig.clip_set.skeleton.facing() * DVec3::Z,
            None => DVec3::Z,
        }
    }

    /// The events that the last [`Self::animate`] sent. Every bone already has its new transform.
    pub fn animation_events(&self) -> &[AnimationEvent] {
        &self.animation.events
    }

    /// Whether a character is in a ragdoll state.
    pub fn is_ragdoll(&self, character: NodeId) -> bool {
        self.animation
            .character(character)
            .is_some_and(|instance| instance.state.machine.is_ragdoll(&instance.setup.graph))
    }

    /// The number of characters in a part of the world whose animator has a ragdoll state.
    pub fn ragdoll_count(&self, part: &ScenePart) -> usize {
        self.characters_in(part)
            .filter_map(|node| self.animation.character(node))
            .filter(|character| character.setup.graph.has_ragdoll_state())
            .count()
    }

    /// The characters that are in a ragdoll state now, and so need the physics to move them.
    pub fn ragdoll_requests(&self) -> impl Iterator<Item = RagdollRequest<'_>> {
        self.characters()
            .filter_map(|node| self.ragdoll_request(node))
    }

    fn ragdoll_request(&self, node: NodeId) -> Option<RagdollRequest<'_>> {
        let character = self.animation.character(node)?;
        let history = &character.state.history;
        let [bones, previous_bones] = &history.bones;
        if !self.is_ragdoll(node) || self.is_paused(character) || bones.is_empty() {
            return None;
        }
        Some(RagdollRequest {
            node,
            serial: character.state.machine.entered,
            skeleton: &character.setup.graph.clip_set.skeleton,
            bones,
            previous_bones: if previous_bones.is_empty() {
                bones
            } else {
                previous_bones
            },
            seconds: history.seconds.max(1e-6),
        })
    }

    /// Reports where a ragdoll has put some of a character's bones, each with its transform to
    /// world space, and whether it has come to rest. The next [`Self::animate`] applies that pose.
    pub fn set_ragdoll_pose(
        &mut self,
        character: NodeId,
        mut bones: Vec<(usize, DAffine3)>,
        is_at_rest: bool,
    ) {
        let Some(CharacterInstance { setup, state }) = self.animation.character_mut(character)
        else {
            return;
        };
        let bone_count = setup.graph.clip_set.skeleton.bones.len();
        bones.retain(|&(bone, _)| bone < bone_count);
        bones.sort_by_key(|&(bone, _)| bone);
        state.ragdoll_bones = bones;
        state.inputs.ragdoll_rests = is_at_rest;
    }
}
