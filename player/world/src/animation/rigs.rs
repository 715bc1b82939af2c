//! The animation state of a whole scene.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use cookhouse_formats::FileError;
use cookhouse_formats::animation::SkeletonPose;
use cookhouse_formats::pack::Pack;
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

/// A copy of a material, and the material that it was made from. Both index the scene's materials.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct MaterialCopy {
    pub(crate) original: u32,
    pub(crate) copy: u32,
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
    /// The rig's own copies of the materials that its clips animate.
    pub(crate) materials: Vec<MaterialCopy>,
}

/// The clips and the animator of one of a pack's rigs. Every instance of that rig shares them.
pub(crate) struct RigTemplate {
    first_node: u32,
    clip_set: Arc<ClipSet>,
    character: Option<CharacterSetup>,
}

impl RigTemplate {
    /// Reads the clips of every rig of a pack that has a skeleton.
    pub(crate) fn load_all(pack: &Pack) -> Result<Vec<Self>, FileError> {
        let scene = &pack.manifest().scene;
        let mut templates = Vec::new();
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
            let clip_set = &clip_sets[&clip_set_key];
            let character = rig.character.as_deref().map(|character| {
                let animator = &scene.animators[character.animator as usize];
                let has_route = !character.route.is_empty();
                let new_graph =
                    || AnimationGraph::new(clip_set.clone(), animator, has_route).into();
                let graph: &Arc<AnimationGraph> = graphs
                    .entry((clip_set_key, character.animator, has_route))
                    .or_insert_with(new_graph);
                CharacterSetup {
                    graph: graph.clone(),
                    character: character.clone(),
                }
            });
            templates.push(Self {
                first_node: rig.nodes.start,
                clip_set: clip_set.clone(),
                character,
            });
        }
        Ok(templates)
    }
}

/// Every rig and deforming mesh of a world.
#[derive(Default)]
pub(crate) struct Animation {
    /// The key is the rig's `first_node`.
    pub(crate) rigs: BTreeMap<u32, RigInstance>,
    /// For each character's node, its key in `rigs`.
    pub(crate) rig_of_character: BTreeMap<NodeId, u32>,
    /// The pose of each deforming mesh whose rig has moved, keyed by its index in
    /// `World::instances`.
    pub(crate) mesh_poses: BTreeMap<u32, MeshPose>,
    /// The copies that despawned rigs have left, for later rigs to use.
    pub(crate) spare_materials: BTreeSet<MaterialCopy>,
    /// The events of the last update.
    pub(crate) events: Vec<AnimationEvent>,
    /// The settings of the last update.
    pub(crate) last_settings: Option<AnimationSettings>,
}

impl Animation {
    /// Adds the rigs of a pack whose nodes start at `first_node`. `to_world` has each node's world
    /// transform.
    pub(crate) fn add_rigs(
        &mut self,
        rigs: &[RigTemplate],
        first_node: u32,
        to_world: &[DAffine3],
    ) {
        for template in rigs {
            let mut rig = RigInstance {
                first_node: first_node + template.first_node,
                clip_set: template.clip_set.clone(),
                character: None,
                preview_clock: None,
                pose: None,
                materials: Vec::new(),
            };
            if let Some(shared) = &template.character {
                let mut setup = CharacterSetup {
                    graph: shared.graph.clone(),
                    character: shared.character.clone(),
                };
                setup.character.node += first_node;
                let node = setup.character.node;
                let state = CharacterState::new(&setup, 0, &to_world[node as usize]);
                rig.character = Some(CharacterInstance { setup, state });
                self.rig_of_character.insert(NodeId(node), rig.first_node);
            }
            self.rigs.insert(rig.first_node, rig);
        }
    }

    /// Removes the rigs among these nodes, and their events.
    pub(crate) fn remove_rigs(&mut self, nodes: Range<u32>) {
        for (_, rig) in self.rigs.extract_if(nodes, |_, _| true) {
            self.spare_materials.extend(rig.materials);
            if let Some(character) = rig.character {
                let node = NodeId(character.setup.character.node);
                self.rig_of_character.remove(&node);
                self.events.retain(|event| event.node != node);
            }
        }
    }

    /// The rig of the character at a node.
    pub(crate) fn rig(&self, character: NodeId) -> Option<&RigInstance> {
        self.rigs.get(self.rig_of_character.get(&character)?)
    }

    pub(crate) fn rig_mut(&mut self, character: NodeId) -> Option<&mut RigInstance> {
        self.rigs.get_mut(self.rig_of_character.get(&character)?)
    }

    pub(crate) fn character(&self, node: NodeId) -> Option<&CharacterInstance> {
        self.rig(node)?.character.as_ref()
    }

    pub(crate) fn character_mut(&mut self, node: NodeId) -> Option<&mut CharacterInstance> {
        self.rig_mut(node)?.character.as_mut()
    }
}
