//! Carries a game's state over to the game of a reloaded scene.
//!
//! The state goes through a snapshot, as in a saved game, so everything is matched by name. What the
//! author has edited is taken out of the snapshot first, so that the edit shows.

use cookhouse_formats::scene::Body;
use cookhouse_settings::PlayerSettings;
use cookhouse_world::{NodeId, World};
use glam::DAffine3;

use super::Game;
use crate::GameError;
use crate::game_state::GameState;
use crate::saves::Snapshot;

/// A pose that has been read back from Jolt is rounded to single precision, which moves it by less than
/// this many metres.
const POSE_TOLERANCE: f64 = 0.002;

/// Whether the entity at `node` starts as the old game's entity of the same name did.
fn has_same_initial_state(old: &GameState, new: &GameState, node: NodeId, world: &World) -> bool {
    let old_node = old.names.get(new.names.of(node));
    let old_entity = old_node.and_then(|old_node| old.entities.get(&old_node));
    let Some(old_initial) = old_entity.and_then(|entity| entity.initial.as_deref()) else {
        return false;
    };
    // A path has moved its node since the start, and will set its transform again.
    let initial = new
        .entities
        .get(&node)
        .and_then(|entity| entity.initial.as_deref());
    let transform = initial.map_or(world.node(node).transform, |initial| initial.transform);
    if world.node(node).flight.is_none() && old_initial.transform != transform {
        return false;
    }
    // Any other node got its entity in the middle of the game, when its parents may have moved.
    let Some(initial) = initial else {
        return true;
    };
    // A body's pose also shows an edit to its parents.
    let bodies_match = match (initial.body, old_initial.body) {
        (Some(new), Some(old)) => {
            new.position.distance(old.position) < POSE_TOLERANCE
                && new.velocity.distance(old.velocity) < POSE_TOLERANCE as f32
        }
        (new, old) => new.is_none() && old.is_none(),
    };
    bodies_match
        && initial.prefab == old_initial.prefab
        && initial.audio == old_initial.audio
        && initial.label == old_initial.label
}

/// Takes the entities, motors and cameras that the author has edited or removed out of a snapshot.
fn drop_edited(
    snapshot: &mut Snapshot,
    old: &GameState,
    new: &mut GameState,
    old_world: &World,
    world: &World,
) {
    for (name, mut record) in std::mem::take(&mut snapshot.entities) {
        if let Some(node) = new.names.get(&name)
            && has_same_initial_state(old, new, node, world)
        {
            // What a body was resting on may have moved.
            if let Some(body) = &mut record.body {
                body.awake = true;
            }
            if let Some(controller) = &mut record.controller {
                let renumber = |&index: &u32| {
                    let name = old.names.of(old_world.node_at(index)?);
                    Some(new.names.get(name)?.index())
                };
                controller.touching = controller.touching.iter().filter_map(renumber).collect();
            }
            snapshot.entities.insert(name, record);
        }
    }
    for joint in &old.physics.joints {
        if joint.config.motor == joint.initial_motor {
            snapshot.world.motors.remove(&joint.config.name);
        }
    }
    if old.cameras.active == old.cameras.initial {
        snapshot.cameras.active = None;
    }
    for (&old_node, old_rig) in &old.cameras.rigs {
        let name = old.names.of(old_node);
        let rig = new
            .names
            .get(name)
            .and_then(|node| new.cameras.rigs.get_mut(&node));
        if let Some(rig) = rig
            && rig.config != old_rig.config
        {
            snapshot.cameras.rigs.remove(name);
            rig.state.yaw = old_rig.state.yaw;
            rig.state.pitch = old_rig.state.pitch;
        }
    }
}

impl Game {
    /// Replaces the `old` game after a hot reload of the same scene, and goes on where that one is.
    /// An entity whose initial state the author has edited starts again, except that the player stays in place.
    /// `world` must have the instances of `old_world` already, and `settings` are the ones to go on with.
    pub fn take_over(
        &mut self,
        old: &mut Self,
        old_world: &mut World,
        world: &mut World,
        settings: &mut PlayerSettings,
    ) -> Result<(), GameError> {
        old_world.end_interpolation();
        let old_state = old.state();
        let mut snapshot = old_state.snapshot(old_world, settings)?;
        // The new game's devices know of no key that is down, and so would never release one.
        snapshot.session.actions = Default::default();

        let state = self.state_mut();
        drop_edited(&mut snapshot, old_state, state, old_world, world);
        state
            .original_settings
            .clone_from(&old_state.original_settings);
        state.restore(&snapshot, world, settings)?;
        state.interface.take_changes_of(&old_state.interface);
        if let (Some(old_player), Some(player)) = (old_state.player(), state.player())
            && !snapshot.entities.contains_key(state.names.of(player))
        {
            let old_to_world = old_world.to_world(old_player);
            let (rotation, _) = Body::split_rotation(&old_to_world);
            let (_, scale_shear) = Body::split_rotation(&world.to_world(player));
            let to_world = DAffine3::from_rotation_translation(rotation, old_to_world.translation)
                * DAffine3::from_mat3(scale_shear);
            state.teleport(player, to_world, world)?;
        }
        self.scripts.take_over(&old.scripts);
        self.take_user_state(old);
        Ok(())
    }

    /// Takes the user's bindings, folders, saved games and audio output.
    fn take_user_state(&mut self, old: &mut Self) {
        if let Some(preferences) = &old.preferences {
            for (name, bindings) in &preferences.actions {
                if let Some(known) = self.devices.actions.get_mut(name) {
                    known.clone_from(bindings);
                }
            }
        }
        self.folders = old.folders.take();
        self.preferences = old.preferences.take();
        self.slots = std::mem::take(&mut old.slots);
        self.unknown_sections = std::mem::take(&mut old.unknown_sections);
        if let Some(output) = old.mixer.take().map(|mixer| mixer.output())
            && let Err(error) = self.listen(output)
        {
            self.faults.push(error.to_string());
        }
    }
}
