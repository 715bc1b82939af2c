//! The animation state of a whole scene.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use cookhouse_formats::FileError;
use cookhouse_formats::animation::{Deformable, JointBoxes, SkeletonPose};
use cookhouse_formats::pack::Pack;
use cookhouse_formats::pack::Scene;
use cookhouse_settings::AnimationSettings;
use glam::DAffine3;

use super::blend_space::Clock;
use super::character::{CharacterSetup, CharacterState};
use super::clip_set::ClipSet;
use super::graph::AnimationGraph;
use super::posed::MeshPose;
use crate::node::NodeId;

/// An event that a character's clips have sent.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AnimationEvent {
    /// The character's node.
    pub node: NodeId,
    /// A name from the animator's `events`, or `step.left` or `step.right`.
    pub name: String,
}

/// A model that a state machine animates.
pub(crate) struct CharacterInstance {
    pub(crate) setup: CharacterSetup,
    pub(crate) state: CharacterState,
}

/// One copy, in the scene, of a model that has a skeleton.
pub(crate) struct RigInstance {
    /// The node of the first bone. The other bones' nodes follow it.
    pub(crate) first_node: u32,
    pub(crate) clip_set: Arc<ClipSet>,
    pub(crate) character: Option<CharacterInstance>,
    /// The clock of the clip that the setting `animation.clip` previews.
    pub(crate) preview_clock: Option<Clock>,
    /// The pose that the nodes were last given, or `None` while they have the rest pose.
    pub(crate) pose: Option<SkeletonPose>,
}

/// Every rig and deforming mesh of a scene.
#[derive(Default)]
pub(crate) struct Animation {
    pub(crate) meshes: Arc<[Deformable]>,
    /// For each of `meshes`, the boxes from which its posed bounds are computed.
    pub(crate) joint_boxes: Vec<JointBoxes>,
    pub(crate) rigs: Vec<RigInstance>,
    /// For each character's node, its index in `rigs`.
    pub(crate) rig_of_character: BTreeMap<NodeId, usize>,
    /// The pose of each deforming mesh whose rig has moved, keyed by its index in
    /// `World::instances`.
    pub(crate) mesh_poses: BTreeMap<u32, MeshPose>,
    /// The events of the last update.
    pub(crate) events: Vec<AnimationEvent>,
    /// The settings of the last update.
    pub(crate) last_settings: Option<AnimationSettings>,
}

impl Animation {
    /// Reads the clips and meshes that a scene uses. `to_world` has each node's world transform.
    pub(crate) fn load(
        pack: &Pack,
        scene: &Scene,
        to_world: &[DAffine3],
    ) -> Result<Self, FileError> {
        let meshes: Arc<[Deformable]> = pack.deformables()?.into();
        let mut animation = Self {
            joint_boxes: meshes.iter().map(JointBoxes::of).collect(),
            meshes,
            ..Self::default()
        };
        // Copies of the same model share their clips, and their graph if the animator is the same.
        let mut clip_sets = BTreeMap::new();
        let mut graphs = BTreeMap::new();
        for rig in &scene.rigs {
            let Some(skeleton) = rig.skeleton else {
                continue;
            };
            let clip_set_key = (skeleton, rig.clips.start, rig.clips.end);
            if let Entry::Vacant(entry) = clip_sets.entry(clip_set_key) {
                let skeleton = scene.skeletons[skeleton as usize].clone();
                entry.insert(Arc::new(ClipSet::load(pack, skeleton, rig.clips.clone())?));
            }
            let mut instance = RigInstance {
                first_node: rig.nodes.start,
                clip_set: clip_sets[&clip_set_key].clone(),
                character: None,
                preview_clock: None,
                pose: None,
            };
            if let Some(character) = rig.character.as_deref() {
                let animator = &scene.animators[character.animator as usize];
                let has_route = !character.route.is_empty();
                let graph = graphs
                    .entry((clip_set_key, character.animator, has_route))
                    .or_insert_with(|| {
                        Arc::new(AnimationGraph::new(
                            instance.clip_set.clone(),
                            animator,
                            has_route,
                        ))
                    });
                let setup = CharacterSetup {
                    graph: graph.clone(),
                    character: character.clone(),
                };
                let state = CharacterState::new(&setup, 0, &to_world[character.node as usize]);
                instance.character = Some(CharacterInstance { setup, state });
                animation
                    .rig_of_character
                    .insert(NodeId(character.node), animation.rigs.len());
            }
            animation.rigs.push(instance);
        }
        Ok(animation)
    }

    /// The rig of the character at a node.
    pub(crate) fn rig(&self, character: NodeId) -> Option<&RigInstance> {
        Some(&self.rigs[*self.rig_of_character.get(&character)?])
    }

    pub(crate) fn rig_mut(&mut self, character: NodeId) -> Option<&mut RigInstance> {
        Some(&mut self.rigs[*self.rig_of_character.get(&character)?])
    }

    pub(crate) fn character(&self, node: NodeId) -> Option<&CharacterInstance> {
        self.rig(node)?.character.as_ref()
    }

    pub(crate) fn character_mut(&mut self, node: NodeId) -> Option<&mut CharacterInstance> {
        self.rig_mut(node)?.character.as_mut()
    }
}
