//! An animator's tables, bound to one rig. Every placement of the same model and animator shares them.

use std::sync::Arc;

use cookhouse_formats::animation::{
    Animator, Clip, Leg, Posture, Role, Skeleton, Travel, find_clip,
};

use super::playback::Space;
use super::springs::Strand;

/// A skeleton, and the clips that it can play.
pub(super) struct Repertoire {
    pub(super) skeleton: Skeleton,
    pub(super) rest: Posture,
    pub(super) names: Vec<String>,
    pub(super) clips: Vec<Arc<Clip>>,
}

impl Repertoire {
    pub(super) fn names(&self) -> Vec<&str> {
        self.names.iter().map(String::as_str).collect()
    }

    pub(super) fn find(&self, name: &str) -> Option<usize> {
        find_clip(&self.names(), name)
    }

    pub(super) fn fits(&self, posture: &Posture) -> bool {
        posture.locals.len() == self.rest.locals.len()
            && posture
                .weights
                .iter()
                .map(Vec::len)
                .eq(self.rest.weights.iter().map(Vec::len))
    }

    /// The rest pose, with what a clip drives at a time on its source's timeline.
    pub(super) fn sample(&self, clip: usize, time: f64) -> Posture {
        let mut posture = self.rest.clone();
        posture.sample(&self.clips[clip], time);
        posture
    }
}

pub(super) struct Cast {
    pub(super) repertoire: Arc<Repertoire>,
    /// Without the rows that the rig cannot play.
    pub(super) animator: Animator,
    /// One for each state.
    pub(super) spaces: Vec<Space>,
    /// For each transition, the states that it leaves and the one that it enters.
    pub(super) ways: Vec<(Vec<usize>, usize)>,
    /// For each layer, its clip and which bones it takes.
    pub(super) layers: Vec<(usize, Vec<bool>)>,
    /// For each event, its clip and its phase.
    events: Vec<(usize, f64)>,
    pub(super) strands: Vec<Strand>,
    /// Only a biped's.
    pub(super) legs: Option<[Leg; 2]>,
    /// Whether any state moves the character.
    pub(super) travels: bool,
}

/// Whether its head is more above its hips than beside them.
fn is_upright(skeleton: &Skeleton) -> bool {
    let [hips, head] =
        [Role::Hips, Role::Head].map(|role| skeleton.bone(role).map(|bone| skeleton.place(bone)));
    hips.zip(head)
        .is_none_or(|(hips, head)| (head - hips).normalize_or_zero().y > 0.7)
}

impl Cast {
    pub(super) fn new(repertoire: Arc<Repertoire>, animator: &Animator, has_route: bool) -> Self {
        let names = repertoire.names();
        let skeleton = &repertoire.skeleton;
        let mut animator = animator.bind(&names, skeleton).animator;
        // A route sets the speed, so a walk with root motion keeps to that too.
        let walks = animator
            .states
            .iter_mut()
            .filter(|state| has_route && state.repeat && state.motion == Travel::Root);
        walks.for_each(|state| state.motion = Travel::Stride);
        let travels = animator
            .states
            .iter()
            .any(|state| state.motion != Travel::None);
        let clip =
            |name: &str| find_clip(&names, name).expect("binding leaves only names that resolve");
        let state = |name: &String| animator.states.iter().position(|state| state.name == *name);
        let ways = animator.transitions.iter();
        let ways = ways.map(|way| {
            (
                way.from.iter().filter_map(state).collect(),
                state(&way.to).unwrap_or(0),
            )
        });
        let mask =
            |bones: &[String]| skeleton.below(bones.iter().filter_map(|name| skeleton.find(name)));
        let events = animator.events.iter().map(|event| {
            let clip = clip(&event.clip);
            (
                clip,
                (event.at / repertoire.clips[clip].seconds().max(1e-9)).min(1.0 - 1e-9),
            )
        });
        Self {
            spaces: animator
                .states
                .iter()
                .map(|state| Space::new(state, &repertoire))
                .collect(),
            ways: ways.collect(),
            layers: animator
                .layers
                .iter()
                .map(|layer| (clip(&layer.clip), mask(&layer.mask)))
                .collect(),
            events: events.collect(),
            strands: Strand::all(skeleton, &animator.springs),
            legs: Leg::both(skeleton).filter(|_| is_upright(skeleton)),
            travels,
            animator,
            repertoire,
        }
    }

    /// The events that a clip passes from one phase up to another, in the order that it passes them.
    pub(super) fn passed(
        &self,
        clip: usize,
        [from, to]: [f64; 2],
        repeats: bool,
    ) -> impl Iterator<Item = &str> {
        let own = self
            .events
            .iter()
            .zip(&self.animator.events)
            .filter(|((own, _), _)| *own == clip);
        let next = own
            .map(|(&(_, at), event)| (if repeats { at + (from - at).ceil() } else { at }, event));
        let mut passed: Vec<_> = next.filter(|(at, _)| (from..to).contains(at)).collect();
        passed.sort_by(|a, b| a.0.total_cmp(&b.0));
        passed.into_iter().map(|(_, event)| event.name.as_str())
    }

    /// The length of a leg in the model's units, or what stands in for it.
    pub(super) fn leg(&self) -> f64 {
        self.legs
            .map_or(self.repertoire.skeleton.size / 3.0, |[left, _]| left.length)
    }
}
