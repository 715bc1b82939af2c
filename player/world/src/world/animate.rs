//! Updates every rig, writes its pose into the scene's nodes, and poses the meshes that deform.

use cookhouse_formats::animation::{BoneTransform, Rig, SkeletonPose};
use cookhouse_settings::{AnimationSettings, PlayerSettings};

use super::World;
use crate::animation::character::CharacterContext;
use crate::animation::ground::{GroundProbe, GroundQuery};
use crate::animation::posed::MeshPose;
use crate::animation::preview::preview_pose;
use crate::animation::rigs::{AnimationEvent, CharacterInstance, RigInstance};
use crate::animation::springs::SpringForces;
use crate::node::NodeId;

/// The clips of one placed model.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClipList<'a> {
    /// The name that the model is placed under.
    pub model: &'a str,
    /// Each clip's name, with its start and end on the source's timeline, in seconds.
    pub clips: Vec<(&'a str, [f32; 2])>,
}

/// The inputs and events that all rigs share during one update.
struct AnimationUpdate<'a> {
    seconds: f64,
    settings: &'a AnimationSettings,
    forces: SpringForces,
    physics: Option<&'a dyn GroundQuery>,
    /// The events that have been sent so far.
    events: Vec<AnimationEvent>,
}

/// A character's node, and the transform that the character has moved it to.
pub(super) struct RootMove {
    node: NodeId,
    transform: BoneTransform,
}

impl World {
    /// Whether any model has a skeleton.
    pub fn has_rigs(&self) -> bool {
        !self.animation.rigs.is_empty()
    }

    /// The name that a rig's model is placed under.
    fn model_name(&self, rig: &RigInstance) -> &str {
        match self.node(NodeId(rig.first_node)).parent {
            Some(parent) => &self.node(NodeId(parent)).name,
            None => "",
        }
    }

    /// The clips of each placed model that has any.
    pub fn clip_lists(&self) -> impl Iterator<Item = ClipList<'_>> {
        let rigs_with_clips = self
            .animation
            .rigs
            .values()
            .filter(|rig| !rig.clip_set.clips.is_empty());
        rigs_with_clips.map(|rig| {
            let names = rig.clip_set.names();
            let time_ranges = rig.clip_set.clips.iter().map(|clip| [clip.start, clip.end]);
            ClipList {
                model: self.model_name(rig),
                clips: names.into_iter().zip(time_ranges).collect(),
            }
        })
    }

    /// Advances and poses the characters, and any model whose clip the settings preview.
    ///
    /// Call it after the physics has stepped. Without `physics`, characters find only the terrain
    /// to stand on. With zero `seconds`, it only applies a change in the settings.
    pub fn animate(
        &mut self,
        seconds: f64,
        settings: &PlayerSettings,
        physics: Option<&dyn GroundQuery>,
    ) {
        if seconds <= 0.0 && self.animation.last_settings.as_ref() == Some(&settings.animation) {
            return;
        }
        let mut update = AnimationUpdate {
            seconds: seconds.max(0.0) * f64::from(settings.animation.rate),
            settings: &settings.animation,
            forces: SpringForces {
                wind: self.climate.outdoors(settings).wind.as_dvec3(),
                gravity: settings.physics.gravity.into(),
            },
            physics,
            events: Vec::new(),
        };
        // The rigs are moved out for the loop, so that each can borrow the rest of the world.
        let mut rigs = std::mem::take(&mut self.animation.rigs);
        for rig in rigs.values_mut() {
            self.animate_rig(rig, &mut update);
        }
        self.animation.rigs = rigs;
        self.animation.events = update.events;
        self.animation.last_settings = Some(settings.animation.clone());
    }

    fn animate_rig(&mut self, rig: &mut RigInstance, update: &mut AnimationUpdate) {
        let settings = update.settings;
        let mut pose = None;
        let mut root_move = None;
        let is_previewed = !settings.clip.is_empty()
            && (settings.model.is_empty() || settings.model == self.model_name(rig));
        if is_previewed {
            pose = preview_pose(
                &rig.clip_set,
                settings,
                &mut rig.preview_clock,
                update.seconds,
            );
        }
        if pose.is_none()
            && let Some(character) = &mut rig.character
        {
            if self.is_paused(character) {
                return;
            }
            let (character_pose, character_move) = self.update_character(character, update);
            pose = Some(character_pose);
            root_move = character_move;
        }
        if pose != rig.pose || root_move.is_some() {
            let shown = pose.as_ref().unwrap_or(&rig.clip_set.rest_pose);
            self.apply_pose(rig.first_node, shown, root_move);
            self.apply_parameters(rig, shown);
            rig.pose = pose;
        }
    }

    /// A hidden character is not updated, unless a controller moves it.
    pub(super) fn is_paused(&self, character: &CharacterInstance) -> bool {
        self.is_hidden(NodeId(character.setup.character.node))
            && !character.state.inputs.has_controller
    }

    /// Returns the character's pose, and where its node goes if it has moved.
    fn update_character(
        &self,
        character: &mut CharacterInstance,
        update: &mut AnimationUpdate,
    ) -> (SkeletonPose, Option<RootMove>) {
        let node = NodeId(character.setup.character.node);
        let start = BoneTransform::from(self.node(node).transform);
        let mut context = CharacterContext {
            setup: &character.setup,
            parent_to_world: self.parent_to_world(node),
            transform: start,
            ground: GroundProbe {
                physics: update.physics,
                terrain: self.terrain_surface.as_deref(),
                character: node,
            },
            forces: update.forces,
        };
        let mut event_names = Vec::new();
        let pose = character
            .state
            .update(&mut context, update.seconds, &mut event_names);
        for name in event_names {
            update.events.push(AnimationEvent { node, name });
        }
        let transform = context.transform;
        let root_move = (transform != start).then_some(RootMove { node, transform });
        (pose, root_move)
    }

    /// Writes a pose into the rig's nodes, which start at `first_node`.
    pub(super) fn apply_pose(
        &mut self,
        first_node: u32,
        pose: &SkeletonPose,
        root_move: Option<RootMove>,
    ) {
        self.capture_initial_bounds();
        let bone_nodes = first_node..first_node + pose.locals.len() as u32;
        let mut changed_roots = Vec::new();
        for (index, (local, weights)) in bone_nodes
            .clone()
            .zip(pose.locals.iter().zip(&pose.weights))
        {
            self.record_step_start(NodeId(index));
            let node = self.node_mut(NodeId(index));
            node.transform = (*local).into();
            if let Some(mesh_use) = &mut node.mesh
                && let Some(deform) = &mut mesh_use.deform
            {
                deform.weights.clone_from(weights);
            }
            if node.parent.is_none_or(|parent| parent < first_node) {
                changed_roots.push(NodeId(index));
            }
        }
        if let Some(RootMove { node, transform }) = root_move {
            self.record_step_start(node);
            self.node_mut(node).transform = transform.into();
            // All the bones are below the character's node.
            changed_roots = vec![node];
        }
        self.propagate(changed_roots, Some(bone_nodes));
    }

    /// The pose of one of [`Self::instances`], if it deforms and its rig has moved. Until then, it
    /// is drawn like any rigid mesh.
    pub fn mesh_pose(&self, instance: u32) -> Option<&MeshPose> {
        self.animation.mesh_poses.get(&instance)
    }

    /// Every instance that has a pose, in ascending order.
    pub fn mesh_poses(&self) -> impl Iterator<Item = (u32, &MeshPose)> {
        self.animation
            .mesh_poses
            .iter()
            .map(|(&instance, pose)| (instance, pose))
    }

    /// Recomputes the pose of a node's mesh from its rig's nodes, if it has a mesh that deforms.
    pub(super) fn update_mesh_pose(&mut self, node: NodeId) {
        if let Some(instance) = self.instance_at(node)
            && let Some(pose) = self.compute_mesh_pose(node)
        {
            self.animation.mesh_poses.insert(instance, pose);
            self.mark_moved(instance);
            self.cached_bounds.take();
        }
    }

    fn compute_mesh_pose(&self, node: NodeId) -> Option<MeshPose> {
        let deform = self.node(node).mesh.as_ref()?.deform.as_ref()?;
        let deformation = &self
            .assets
            .deformables
            .get(deform.mesh as usize)?
            .deformation;
        let (scene, first_node) = self.linked_scene_of(node);
        let joints_to_world = if let Some(skin) = deform.skin
            && let Some(rig) = Rig::containing(&scene.rigs, node.0 - first_node)
            && !deformation.influences.is_empty()
        {
            let bones_to_world = &self.to_world[(first_node + rig.nodes.start) as usize..];
            scene.skins[skin as usize].matrices(bones_to_world)
        } else {
            vec![self.to_world(node)]
        };
        let boxes = &self.assets.joint_boxes[deform.mesh as usize];
        MeshPose::new(
            deform.mesh,
            boxes,
            joints_to_world,
            deformation.shape_weights(&deform.weights),
        )
    }
}
