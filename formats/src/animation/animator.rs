//! What a scene says of how a model moves: tables that name clips and bones, and their binding to one rig.
//!
//! `docs/animation.md` is the reference. Scene files and packs hold these very types.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Condition, Leg, Skeleton};
use crate::lists::one_or_more;
use crate::text::unknown;

/// The parameter that every animator has: metres a second over the ground.
pub const SPEED: &str = "speed";

/// The most rows in each of an animator's tables.
const MAX_ROWS: usize = 1000;

/// One clip of a blend space.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct BlendEntry {
    /// The clip.
    pub clip: String,
    /// The parameter's value at which it plays alone; if absent, the speed that its feet imply.
    pub at: Option<f64>,
}

/// What moves a character while it is in a state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Travel {
    /// Nothing: the clip plays as it was made.
    #[default]
    None,
    /// The clip's root.
    Root,
    /// Its speed, which the clip's rate follows.
    Stride,
}

/// A clip, a blend space or a ragdoll.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct State {
    /// Unique in its animator.
    pub name: String,
    /// The one clip that it plays.
    pub clip: Option<String>,
    /// Or the clips that it blends.
    pub blend: Vec<BlendEntry>,
    /// The parameter that blends them.
    pub by: String,
    /// Or it falls.
    pub ragdoll: bool,
    /// If not, it holds its last pose.
    pub repeat: bool,
    /// Multiplies the rate of its clock.
    pub rate: f64,
    /// What moves the character.
    pub motion: Travel,
}

impl Default for State {
    fn default() -> Self {
        let (name, clip, blend, motion) = Default::default();
        Self {
            name,
            clip,
            blend,
            by: SPEED.into(),
            ragdoll: false,
            repeat: true,
            rate: 1.0,
            motion,
        }
    }
}

impl State {
    /// Its clips, each with its place in the blend space.
    pub fn entries(&self) -> impl Iterator<Item = (&str, Option<f64>)> {
        let blended = self
            .blend
            .iter()
            .map(|entry| (entry.clip.as_str(), entry.at));
        self.clip
            .iter()
            .map(|clip| (clip.as_str(), None))
            .chain(blended)
    }
}

fn default_fade() -> f64 {
    0.2
}

/// A way from some states to another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Transition {
    /// Any other state, if there is none.
    #[serde(default, deserialize_with = "one_or_more")]
    #[cfg_attr(feature = "schema", schemars(with = "crate::lists::OneOrMore"))]
    pub from: Vec<String>,
    /// The state that it enters.
    pub to: String,
    /// All must hold.
    #[serde(deserialize_with = "one_or_more")]
    #[cfg_attr(feature = "schema", schemars(with = "crate::lists::OneOrMore"))]
    pub when: Vec<Condition>,
    /// In seconds.
    #[serde(default = "default_fade")]
    pub fade: f64,
}

/// A clip that overrides some bones once, and lets go of them as it ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Layer {
    /// The clip.
    pub clip: String,
    /// Bones or roles. It takes these, and those below them.
    #[serde(deserialize_with = "one_or_more")]
    #[cfg_attr(feature = "schema", schemars(with = "crate::lists::OneOrMore"))]
    pub mask: Vec<String>,
    /// It starts when all hold.
    #[serde(deserialize_with = "one_or_more")]
    #[cfg_attr(feature = "schema", schemars(with = "crate::lists::OneOrMore"))]
    pub when: Vec<Condition>,
    /// The seconds in which it comes and goes.
    #[serde(default = "default_fade")]
    pub fade: f64,
}

/// A name that is sent whenever a clip passes a moment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ClipEvent {
    /// What is sent.
    pub name: String,
    /// The clip.
    pub clip: String,
    /// Seconds from the clip's start.
    pub at: f64,
}

/// A bone that trails behind its animation, with all that is below it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Spring {
    /// A bone or a role.
    pub bone: String,
    /// The swings a second with which each bone returns to its animated direction.
    pub frequency: f64,
    /// The damping ratio: 1 returns without overshooting.
    pub damping: f64,
    /// The share of gravity that it feels.
    pub gravity: f64,
    /// How soon it takes on the air's speed, in 1/s.
    pub drag: f64,
    /// The most degrees between a bone and its animated direction.
    pub limit: f64,
}

impl Default for Spring {
    fn default() -> Self {
        Self {
            bone: String::new(),
            frequency: 2.0,
            damping: 0.3,
            gravity: 0.5,
            drag: 1.0,
            limit: 70.0,
        }
    }
}

/// What is done for the feet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Feet {
    /// Nothing.
    None,
    /// They stand on the ground.
    Plant,
    /// They also stay where they are put down.
    #[default]
    Lock,
}

/// The tables that any number of models can share. It starts in its first state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[allow(missing_docs)]
pub struct Animator {
    pub name: String,
    /// With their first values.
    pub parameters: BTreeMap<String, f64>,
    pub states: Vec<State>,
    /// The first that holds is taken.
    pub transitions: Vec<Transition>,
    pub layers: Vec<Layer>,
    pub events: Vec<ClipEvent>,
    pub springs: Vec<Spring>,
    pub feet: Feet,
}

/// The place of a clip among `names`. A name need not give what Blender and FBX put before a `|`.
pub fn find_clip(names: &[&str], name: &str) -> Option<usize> {
    let short = || {
        names
            .iter()
            .position(|own| own.rsplit_once('|').is_some_and(|(_, own)| own == name))
    };
    names.iter().position(|&own| own == name).or_else(short)
}

/// The rows of an animator that one rig can play.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Binding {
    /// The animator without the rest. Its names all resolve.
    pub animator: Animator,
    /// What was left out, and why.
    pub pruned: Vec<String>,
}

impl Animator {
    /// One that repeats one clip as it was made.
    pub fn looping(clip: &str) -> Self {
        let state = State {
            name: clip.into(),
            clip: Some(clip.into()),
            ..State::default()
        };
        Self {
            states: vec![state],
            feet: Feet::None,
            ..Self::default()
        }
    }

    /// Says what is wrong with tables that no rig could play.
    pub fn check(&self) -> Result<(), String> {
        let Self {
            parameters,
            states,
            transitions,
            layers,
            events,
            springs,
            ..
        } = self;
        let rows = [
            parameters.len(),
            states.len(),
            transitions.len(),
            layers.len(),
            events.len(),
            springs.len(),
        ];
        let blends = states.iter().map(|state| state.blend.len());
        need(
            rows.into_iter().chain(blends).all(|rows| rows <= MAX_ROWS),
            "a table has 1,000 rows at most",
        )?;
        need(
            parameters.values().all(|value| value.abs() <= 1e6),
            "a parameter is within ±1,000,000",
        )?;
        let names: BTreeSet<&str> = states.iter().map(|state| state.name.as_str()).collect();
        need(
            names.len() == states.len() && !names.contains(""),
            "each state needs a `name` of its own",
        )?;
        for state in states {
            self.check_state(state)
                .map_err(|why| format!("state `{}`: {why}", state.name))?;
        }
        for name in transitions
            .iter()
            .flat_map(|own| own.from.iter().chain([&own.to]))
        {
            names
                .contains(name.as_str())
                .then_some(())
                .ok_or_else(|| unknown("state", name, names.iter().copied()))?;
        }
        let rules = transitions.iter().map(|own| (&own.when, own.fade));
        for (when, fade) in rules.chain(layers.iter().map(|own| (&own.when, own.fade))) {
            need(!when.is_empty(), "`when` needs a condition")?;
            need(
                (0.0..=60.0).contains(&fade),
                "`fade` is from 0 to 60 seconds",
            )?;
            for name in when.iter().filter_map(Condition::parameter) {
                self.check_parameter(name)?;
            }
        }
        need(
            events.iter().all(|event| (0.0..=1e6).contains(&event.at)),
            "an event's `at` is from 0 to 1,000,000",
        )?;
        springs.iter().try_for_each(
            |&Spring {
                 ref bone,
                 frequency,
                 damping,
                 gravity,
                 drag,
                 limit,
             }| {
                need(!bone.is_empty(), "a spring needs a `bone`")?;
                need(
                    (0.0..=10.0).contains(&frequency),
                    "a spring's `frequency` is from 0 to 10",
                )?;
                need(
                    [damping, gravity]
                        .iter()
                        .all(|own| (0.0..=2.0).contains(own)),
                    "`damping` and `gravity` are from 0 to 2",
                )?;
                need(
                    (0.0..=50.0).contains(&drag),
                    "a spring's `drag` is from 0 to 50",
                )?;
                need(
                    (0.0..=180.0).contains(&limit),
                    "a spring's `limit` is from 0 to 180 degrees",
                )
            },
        )
    }

    fn check_state(&self, state: &State) -> Result<(), String> {
        let kinds = [state.clip.is_some(), !state.blend.is_empty(), state.ragdoll];
        need(
            kinds.iter().filter(|&&given| given).count() == 1,
            "it has one of `clip`, `blend` and `ragdoll`",
        )?;
        need(
            (0.0..=100.0).contains(&state.rate),
            "`rate` is from 0 to 100",
        )?;
        need(
            state
                .blend
                .iter()
                .flat_map(|entry| entry.at)
                .all(f64::is_finite),
            "`at` is not finite",
        )?;
        let placed = state.by == SPEED || state.blend.iter().all(|entry| entry.at.is_some());
        need(
            placed,
            "each clip needs an `at`, unless they are blended by `speed`",
        )?;
        self.check_parameter(&state.by)
    }

    /// Says so if it has no parameter of this name.
    pub fn check_parameter(&self, name: &str) -> Result<(), String> {
        let known = || self.parameters.keys().map(String::as_str).chain([SPEED]);
        known()
            .any(|own| own == name)
            .then_some(())
            .ok_or_else(|| unknown("parameter", name, known()))
    }

    /// Leaves out each row that names a clip or a bone that the rig lacks, and the transitions of such states.
    pub fn bind(&self, clips: &[&str], skeleton: &Skeleton) -> Binding {
        let mut own = self.clone();
        let mut pruned = Vec::new();
        let mut keep = |what: String, lacks: Option<String>| {
            lacks
                .map(|why| pruned.push(format!("{what} is left out: {why}")))
                .is_none()
        };
        let clip = |name: &str| {
            find_clip(clips, name)
                .is_none()
                .then(|| unknown("clip", name, clips.iter().copied()))
        };
        let bones = || skeleton.bones.iter().map(|bone| bone.name.as_str());
        let bone = |name: &str| {
            skeleton
                .find(name)
                .is_none()
                .then(|| unknown("bone", name, bones()))
        };
        own.states.retain_mut(|state| {
            let what = format!("state `{}`", state.name);
            let blends = !state.blend.is_empty();
            state
                .blend
                .retain(|entry| keep(format!("an entry of {what}"), clip(&entry.clip)));
            let limp = Leg::both(skeleton).is_some() && skeleton.missing_for_ragdoll().is_none();
            let why = match &state.clip {
                Some(name) => clip(name),
                None if blends => state.blend.is_empty().then(|| "it has no clip left".into()),
                None => (!limp).then(|| match skeleton.missing_for_ragdoll() {
                    Some(role) => {
                        format!("no bone is known as `{role}`; name one in `animation.bones`")
                    }
                    None => "the legs have no length".into(),
                }),
            };
            keep(what, why)
        });
        let is_kept = |name: &String| own.states.iter().any(|state| state.name == *name);
        own.transitions.retain_mut(|transition| {
            let from_any = transition.from.is_empty();
            transition.from.retain(is_kept);
            is_kept(&transition.to) && (from_any || !transition.from.is_empty())
        });
        own.layers.retain(|layer| {
            keep(
                "a layer".into(),
                clip(&layer.clip).or_else(|| layer.mask.iter().find_map(|name| bone(name))),
            )
        });
        own.events
            .retain(|event| keep(format!("event `{}`", event.name), clip(&event.clip)));
        own.springs
            .retain(|spring| keep("a spring".into(), bone(&spring.bone)));
        Binding {
            animator: own,
            pruned,
        }
    }
}

fn need(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}
