//! Binds an animator to one rig, by removing every row that references a clip or a bone that the
//! rig lacks.
//!
//! A row is one state, blend entry, transition, layer, event or spring. A rig is one placed model,
//! with its skeleton and its clips.

use super::{Animator, Layer, Leg, Skeleton, State};
use crate::text::unknown_name;

/// Returns the index of a clip among `names`. `name` may omit the prefix that Blender and FBX put
/// before a `|`.
pub fn find_clip(names: &[&str], name: &str) -> Option<usize> {
    if let Some(index) = names.iter().position(|&candidate| candidate == name) {
        return Some(index);
    }
    names.iter().position(|candidate| {
        candidate
            .rsplit_once('|')
            .is_some_and(|(_, short)| short == name)
    })
}

/// The rows of an animator that one rig can play.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BoundAnimator {
    /// The rows that are kept. All of their names resolve.
    pub animator: Animator,
    /// A message for each row that was left out.
    pub pruned: Vec<String>,
}

impl Animator {
    /// Removes each row that references a clip or a bone that the rig lacks, and the transitions of
    /// the removed states.
    pub fn bind(&self, clips: &[&str], skeleton: &Skeleton) -> BoundAnimator {
        let mut animator = self.clone();
        let mut binder = Binder {
            clips,
            skeleton,
            pruned: Vec::new(),
        };
        animator.states.retain_mut(|state| binder.keep_state(state));
        let is_kept = |name: &String| animator.states.iter().any(|state| state.name == *name);
        animator.transitions.retain_mut(|transition| {
            let from_any = transition.from.is_empty();
            transition.from.retain(is_kept);
            is_kept(&transition.to) && (from_any || !transition.from.is_empty())
        });
        animator
            .layers
            .retain(|layer| binder.keep("a layer", binder.check_layer(layer)));
        animator.events.retain(|event| {
            let subject = format!("event `{}`", event.name);
            binder.keep(&subject, binder.check_clip(&event.clip))
        });
        animator
            .springs
            .retain(|spring| binder.keep("a spring", binder.check_bone(&spring.bone)));
        BoundAnimator {
            animator,
            pruned: binder.pruned,
        }
    }
}

struct Binder<'a> {
    clips: &'a [&'a str],
    skeleton: &'a Skeleton,
    pruned: Vec<String>,
}

impl Binder<'_> {
    /// Returns whether `check` has passed. If not, notes that `subject` is left out.
    fn keep(&mut self, subject: &str, check: Result<(), String>) -> bool {
        if let Err(why) = &check {
            self.pruned.push(format!("{subject} is left out: {why}"));
        }
        check.is_ok()
    }

    fn keep_state(&mut self, state: &mut State) -> bool {
        let subject = format!("state `{}`", state.name);
        let is_blend_space = !state.blend.is_empty();
        state.blend.retain(|entry| {
            self.keep(
                &format!("an entry of {subject}"),
                self.check_clip(&entry.clip),
            )
        });
        let check = match &state.clip {
            Some(name) => self.check_clip(name),
            // A state with neither a clip nor a blend space is a ragdoll.
            None if !is_blend_space => self.check_ragdoll(),
            None if state.blend.is_empty() => Err("it has no clip left".into()),
            None => Ok(()),
        };
        self.keep(&subject, check)
    }

    fn check_clip(&self, name: &str) -> Result<(), String> {
        match find_clip(self.clips, name) {
            Some(_) => Ok(()),
            None => Err(unknown_name("clip", name, self.clips.iter().copied())),
        }
    }

    fn check_bone(&self, name: &str) -> Result<(), String> {
        let known = self.skeleton.bones.iter().map(|bone| bone.name.as_str());
        match self.skeleton.find(name) {
            Some(_) => Ok(()),
            None => Err(unknown_name("bone", name, known)),
        }
    }

    fn check_layer(&self, layer: &Layer) -> Result<(), String> {
        self.check_clip(&layer.clip)?;
        layer.mask.iter().try_for_each(|name| self.check_bone(name))
    }

    fn check_ragdoll(&self) -> Result<(), String> {
        if let Some(role) = self.skeleton.missing_for_ragdoll() {
            return Err(format!(
                "no bone is known as `{role}`; name one in `animation.bones`"
            ));
        }
        if Leg::both(self.skeleton).is_none() {
            return Err("the legs have no length".into());
        }
        Ok(())
    }
}
