//! Animation state machines, whose tables refer to clips and bones by name.
//!
//! `docs/guides/animation.md` is the reference. Scene files and packs store these same types.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Condition;
use crate::check::{ensure, ensure_all_within, ensure_within};
use crate::lists::one_or_more;
use crate::text::unknown_name;

/// The name of the parameter that every animator has: the ground speed, in metres per second.
pub const SPEED: &str = "speed";

/// The maximum number of rows in each of an animator's tables.
const MAX_ROWS: usize = 1000;

/// One clip of a blend space.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct BlendEntry {
    /// The name of the clip.
    pub clip: String,
    /// The parameter value at which this clip plays alone. If absent, it is the speed that the
    /// clip's feet imply.
    pub at: Option<f64>,
}

/// How a character moves while it is in a state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum RootMotionMode {
    /// Nothing moves the character, and the clip plays as it was made.
    #[default]
    None,
    /// The clip's root motion moves the character.
    Root,
    /// The character moves at its speed, and the clip's rate adapts to that.
    Stride,
}

/// A state of an animator, which plays a clip, a blend space or a ragdoll.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct State {
    /// The state's name, which is unique in its animator.
    pub name: String,
    /// The clip that the state plays, if it plays a single one.
    pub clip: Option<String>,
    /// The clips of its blend space, if it is one.
    pub blend: Vec<BlendEntry>,
    /// The name of the parameter that blends the clips of the blend space.
    pub by: String,
    /// Whether physics takes over the body in this state.
    pub ragdoll: bool,
    /// Whether the clip loops. If not, the state holds its last pose.
    pub repeat: bool,
    /// Multiplies the playback speed.
    pub rate: f64,
    /// What moves the character.
    pub motion: RootMotionMode,
}

impl Default for State {
    fn default() -> Self {
        Self {
            name: String::new(),
            clip: None,
            blend: Vec::new(),
            by: SPEED.into(),
            ragdoll: false,
            repeat: true,
            rate: 1.0,
            motion: RootMotionMode::None,
        }
    }
}

impl State {
    /// Returns the state's clips, each with its position in the blend space.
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

/// A crossfade from some states to another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Transition {
    /// The states that the transition leaves. If the list is empty, it leaves any other state.
    #[serde(default, deserialize_with = "one_or_more")]
    #[cfg_attr(feature = "schema", schemars(with = "crate::lists::OneOrMore"))]
    pub from: Vec<String>,
    /// The state that the transition enters.
    pub to: String,
    /// The conditions, all of which must hold.
    #[serde(deserialize_with = "one_or_more")]
    #[cfg_attr(feature = "schema", schemars(with = "crate::lists::OneOrMore"))]
    pub when: Vec<Condition>,
    /// The length of the crossfade, in seconds.
    #[serde(default = "default_fade")]
    pub fade: f64,
}

/// A clip that plays once on some bones, on top of the current state, and fades out as it ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Layer {
    /// The name of the clip.
    pub clip: String,
    /// The bones or roles that the layer overrides, each with its descendants.
    #[serde(deserialize_with = "one_or_more")]
    #[cfg_attr(feature = "schema", schemars(with = "crate::lists::OneOrMore"))]
    pub mask: Vec<String>,
    /// The layer starts when all of these conditions hold.
    #[serde(deserialize_with = "one_or_more")]
    #[cfg_attr(feature = "schema", schemars(with = "crate::lists::OneOrMore"))]
    pub when: Vec<Condition>,
    /// The seconds in which the layer fades in and out.
    #[serde(default = "default_fade")]
    pub fade: f64,
}

/// An event that is sent whenever a clip passes a given time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ClipEvent {
    /// The name of the event.
    pub name: String,
    /// The name of the clip that sends it.
    pub clip: String,
    /// The time of the event, in seconds from the clip's start.
    pub at: f64,
}

/// A bone that trails behind its animation, together with its descendants.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Spring {
    /// The name or the role of the bone.
    pub bone: String,
    /// The frequency in hertz with which each bone returns to its animated direction.
    pub frequency: f64,
    /// The damping ratio: 1 returns without overshooting.
    pub damping: f64,
    /// The fraction of gravity that acts on the bones.
    pub gravity: f64,
    /// The rate per second at which the bones take on the speed of the air.
    pub drag: f64,
    /// The maximum angle between a bone and its animated direction, in degrees.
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

impl Spring {
    fn check(&self) -> Result<(), &'static str> {
        ensure(!self.bone.is_empty(), "a spring needs a `bone`")?;
        ensure_within(
            self.frequency,
            0.0..=10.0,
            "a spring's `frequency` must be from 0 to 10",
        )?;
        ensure_all_within(
            &[self.damping, self.gravity],
            0.0..=2.0,
            "`damping` and `gravity` must be from 0 to 2",
        )?;
        ensure_within(
            self.drag,
            0.0..=50.0,
            "a spring's `drag` must be from 0 to 50",
        )?;
        ensure_within(
            self.limit,
            0.0..=180.0,
            "a spring's `limit` must be from 0 to 180 degrees",
        )
    }
}

/// How inverse kinematics adjusts the feet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FootIk {
    /// The feet follow the clip.
    None,
    /// The feet are placed on the ground.
    Plant,
    /// The feet are placed on the ground, and do not slide while they are planted.
    #[default]
    Lock,
}

/// A state machine that any number of models can share. It starts in its first state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[allow(missing_docs)]
pub struct Animator {
    pub name: String,
    /// Each parameter's name and initial value.
    pub parameters: BTreeMap<String, f64>,
    pub states: Vec<State>,
    /// The first transition whose conditions hold is taken.
    pub transitions: Vec<Transition>,
    pub layers: Vec<Layer>,
    pub events: Vec<ClipEvent>,
    pub springs: Vec<Spring>,
    pub feet: FootIk,
}

impl Animator {
    /// Whether any state moves the node that the character stands at.
    pub fn moves_node(&self) -> bool {
        let moves = |state: &State| state.ragdoll || state.motion != RootMotionMode::None;
        self.states.iter().any(moves)
    }

    /// Returns an animator that repeats one clip unchanged.
    pub fn looping(clip: &str) -> Self {
        let state = State {
            name: clip.into(),
            clip: Some(clip.into()),
            ..State::default()
        };
        Self {
            states: vec![state],
            feet: FootIk::None,
            ..Self::default()
        }
    }

    /// Validates the animator's tables, independently of any rig.
    pub fn check(&self) -> Result<(), String> {
        let table_sizes = [
            self.parameters.len(),
            self.states.len(),
            self.transitions.len(),
            self.layers.len(),
            self.events.len(),
            self.springs.len(),
        ];
        let blend_sizes = self.states.iter().map(|state| state.blend.len());
        ensure(
            table_sizes
                .into_iter()
                .chain(blend_sizes)
                .all(|size| size <= MAX_ROWS),
            "a table has 1,000 rows at most",
        )?;
        ensure(
            self.parameters.values().all(|value| value.abs() <= 1e6),
            "a parameter must be within ±1,000,000",
        )?;
        self.check_states()?;
        for transition in &self.transitions {
            self.check_trigger(&transition.when, transition.fade)?;
        }
        for layer in &self.layers {
            self.check_trigger(&layer.when, layer.fade)?;
        }
        for event in &self.events {
            ensure_within(
                event.at,
                0.0..=1e6,
                "an event's `at` must be from 0 to 1,000,000",
            )?;
        }
        for spring in &self.springs {
            spring.check()?;
        }
        Ok(())
    }

    /// Checks each state, and each state name that a transition references.
    fn check_states(&self) -> Result<(), String> {
        let names: BTreeSet<&str> = self
            .states
            .iter()
            .map(|state| state.name.as_str())
            .collect();
        ensure(
            names.len() == self.states.len() && !names.contains(""),
            "each state needs a `name` of its own",
        )?;
        for state in &self.states {
            self.check_state(state)
                .map_err(|why| format!("state `{}`: {why}", state.name))?;
        }
        for transition in &self.transitions {
            for name in transition.from.iter().chain([&transition.to]) {
                if !names.contains(name.as_str()) {
                    return Err(unknown_name("state", name, names));
                }
            }
        }
        Ok(())
    }

    /// Checks the conditions and the fade time of a transition or a layer.
    fn check_trigger(&self, conditions: &[Condition], fade: f64) -> Result<(), String> {
        ensure(!conditions.is_empty(), "`when` needs a condition")?;
        ensure_within(fade, 0.0..=60.0, "`fade` must be from 0 to 60 seconds")?;
        conditions
            .iter()
            .filter_map(Condition::parameter)
            .try_for_each(|name| self.check_parameter(name))
    }

    fn check_state(&self, state: &State) -> Result<(), String> {
        let kinds = [state.clip.is_some(), !state.blend.is_empty(), state.ragdoll];
        ensure(
            kinds.iter().filter(|&&given| given).count() == 1,
            "it has one of `clip`, `blend` and `ragdoll`",
        )?;
        ensure_within(state.rate, 0.0..=100.0, "`rate` must be from 0 to 100")?;
        ensure(
            state
                .blend
                .iter()
                .flat_map(|entry| entry.at)
                .all(f64::is_finite),
            "`at` is not finite",
        )?;
        let placed = state.by == SPEED || state.blend.iter().all(|entry| entry.at.is_some());
        ensure(
            placed,
            "each clip needs an `at`, unless they are blended by `speed`",
        )?;
        self.check_parameter(&state.by)
    }

    /// Fails unless the animator has a parameter of this name.
    pub fn check_parameter(&self, name: &str) -> Result<(), String> {
        if name == SPEED || self.parameters.contains_key(name) {
            return Ok(());
        }
        let known = self.parameters.keys().map(String::as_str).chain([SPEED]);
        Err(unknown_name("parameter", name, known))
    }
}
