//! An animator bound to one rig, with its names resolved to indices. An animator is the authored
//! description of a state machine, and a rig is a model's skeleton with its clips.
//!
//! A *phase* is a time in a clip as a fraction of the clip's length: 0 at its start, and 1 at its
//! end. In a looping clip, each whole number starts another repetition.

use std::sync::Arc;

use cookhouse_formats::animation::{Animator, Leg, Role, RootMotionMode, Skeleton};

use super::blend_space::BlendSpace;
use super::clip_set::ClipSet;
use super::springs::SpringBone;
use super::{EPSILON, MIN_DIVISOR};

/// A skeleton is upright if the unit vector from its hips to its head has a Y above this.
const MIN_UPRIGHT_SINE: f64 = 0.7;

/// The states that a transition connects.
pub(super) struct BoundTransition {
    /// The source states. An empty list means every state except the target.
    from: Vec<usize>,
    pub(super) to: usize,
}

impl BoundTransition {
    pub(super) fn can_leave(&self, state: usize) -> bool {
        self.from.contains(&state) || (self.from.is_empty() && self.to != state)
    }
}

/// A clip that overrides part of the pose.
pub(super) struct BoundLayer {
    pub(super) clip: usize,
    /// For each bone, whether the layer overrides it.
    pub(super) mask: Vec<bool>,
}

/// The point in a clip at which an event is sent.
struct BoundEvent {
    clip: usize,
    phase: f64,
}

/// The constant data of a state machine. Characters share it if they have the same clips and
/// animator, and either all or none of them follow a route of waypoints. A route changes how the
/// states move the character; see [`Self::new`].
///
/// `blend_spaces`, `transitions`, `layers` and `events` run parallel to the animator's states,
/// transitions, layers and events.
pub(crate) struct AnimationGraph {
    pub(crate) clip_set: Arc<ClipSet>,
    /// The animator, without the parts that this rig cannot play.
    pub(crate) animator: Animator,
    pub(super) blend_spaces: Vec<BlendSpace>,
    pub(super) transitions: Vec<BoundTransition>,
    pub(super) layers: Vec<BoundLayer>,
    events: Vec<BoundEvent>,
    pub(super) spring_bones: Vec<SpringBone>,
    /// The left and right leg, if the rig is an upright biped.
    pub(super) legs: Option<[Leg; 2]>,
    /// Whether any state moves the character.
    pub(super) has_locomotion: bool,
}

impl AnimationGraph {
    pub(super) fn new(clip_set: Arc<ClipSet>, animator: &Animator, has_route: bool) -> Self {
        let skeleton = &clip_set.skeleton;
        let mut animator = animator.bind(&clip_set.names(), skeleton).animator;
        if has_route {
            // A route sets the speed, so looping root motion is replaced by stride matching.
            for state in &mut animator.states {
                if state.repeat && state.motion == RootMotionMode::Root {
                    state.motion = RootMotionMode::Stride;
                }
            }
        }
        let states = &animator.states;
        Self {
            blend_spaces: states
                .iter()
                .map(|state| BlendSpace::from_state(state, &clip_set))
                .collect(),
            transitions: bind_transitions(&animator),
            layers: bind_layers(&animator, &clip_set),
            events: bind_events(&animator, &clip_set),
            spring_bones: SpringBone::collect(skeleton, &animator.springs),
            legs: if is_upright(skeleton) {
                Leg::both(skeleton)
            } else {
                None
            },
            has_locomotion: states
                .iter()
                .any(|state| state.motion != RootMotionMode::None),
            animator,
            clip_set,
        }
    }

    pub(crate) fn has_ragdoll_state(&self) -> bool {
        self.animator.states.iter().any(|state| state.ragdoll)
    }

    pub(super) fn is_ragdoll_state(&self, state: usize) -> bool {
        self.animator.states[state].ragdoll
    }

    /// The names of the events that a clip passes between two phases, in the order it passes them.
    pub(super) fn events_between(
        &self,
        clip: usize,
        from: f64,
        to: f64,
        loops: bool,
    ) -> Vec<String> {
        let mut passed = Vec::new();
        for (bound, event) in self.events.iter().zip(&self.animator.events) {
            // In a looping clip, the event that counts is its first repetition at or after `from`.
            let phase = if loops {
                bound.phase + (from - bound.phase).ceil()
            } else {
                bound.phase
            };
            if bound.clip == clip && (from..to).contains(&phase) {
                passed.push((phase, &event.name));
            }
        }
        passed.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        passed.into_iter().map(|(_, name)| name.clone()).collect()
    }

    /// The length of a leg in the model's units. A rig without legs uses a third of its size.
    pub(super) fn leg_length(&self) -> f64 {
        match self.legs {
            Some([left, _]) => left.length,
            None => self.clip_set.skeleton.size / 3.0,
        }
    }
}

/// Whether the head is more above the hips than beside them. A skeleton that lacks one of those
/// bones counts as upright.
fn is_upright(skeleton: &Skeleton) -> bool {
    let Some(hips) = skeleton.bone(Role::Hips) else {
        return true;
    };
    let Some(head) = skeleton.bone(Role::Head) else {
        return true;
    };
    let spine = skeleton.bind_position(head) - skeleton.bind_position(hips);
    spine.normalize_or_zero().y > MIN_UPRIGHT_SINE
}

fn bound_clip(clip_set: &ClipSet, name: &str) -> usize {
    clip_set
        .find(name)
        .expect("binding leaves only names that resolve")
}

fn bind_transitions(animator: &Animator) -> Vec<BoundTransition> {
    // Every name is found, because `Animator::bind` has removed the references to states that this
    // rig cannot play. So `filter_map` drops nothing, and the fallback to state 0 is never taken.
    let find_state = |name: &String| animator.states.iter().position(|state| state.name == *name);
    let mut transitions = Vec::new();
    for transition in &animator.transitions {
        transitions.push(BoundTransition {
            from: transition.from.iter().filter_map(find_state).collect(),
            to: find_state(&transition.to).unwrap_or(0),
        });
    }
    transitions
}

fn bind_layers(animator: &Animator, clip_set: &ClipSet) -> Vec<BoundLayer> {
    let skeleton = &clip_set.skeleton;
    let mut layers = Vec::new();
    for layer in &animator.layers {
        let mask_roots = layer.mask.iter().filter_map(|name| skeleton.find(name));
        layers.push(BoundLayer {
            clip: bound_clip(clip_set, &layer.clip),
            mask: skeleton.subtree_mask(mask_roots),
        });
    }
    layers
}

fn bind_events(animator: &Animator, clip_set: &ClipSet) -> Vec<BoundEvent> {
    let mut events = Vec::new();
    for event in &animator.events {
        let clip = bound_clip(clip_set, &event.clip);
        let duration = clip_set.clips[clip].seconds().max(MIN_DIVISOR);
        // An event at the very end of a clip is moved slightly earlier, because ranges of phases
        // exclude their end.
        let phase = (event.at / duration).min(1.0 - EPSILON);
        events.push(BoundEvent { clip, phase });
    }
    events
}
