//! One animated instance of a model, with its route and its timed cues.

use std::collections::BTreeMap;

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::Animator;
use crate::check::{ensure, ensure_within};
use crate::lists::one_or_more;

/// A place on a route.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Waypoint {
    /// The waypoint's X and Z, in the same space as the model's `position`.
    #[serde(deserialize_with = "crate::lists::point")]
    #[cfg_attr(feature = "schema", schemars(with = "[f64; 2]"))]
    pub to: DVec2,
    /// The speed on the way to the waypoint, in metres per second.
    pub speed: f64,
    /// How long the character waits at the waypoint, in seconds.
    #[serde(default)]
    pub wait: f64,
    /// The triggers that are fired when the character arrives.
    #[serde(default, deserialize_with = "one_or_more")]
    #[cfg_attr(feature = "schema", schemars(with = "crate::lists::OneOrMore"))]
    pub fire: Vec<String>,
}

/// A timed change to a character's animator.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Cue {
    /// The time of the cue, in seconds from the start.
    pub at: f64,
    /// The parameters to set, with their new values.
    #[serde(default)]
    pub set: BTreeMap<String, f64>,
    /// The triggers that the cue fires.
    #[serde(default, deserialize_with = "one_or_more")]
    #[cfg_attr(feature = "schema", schemars(with = "crate::lists::OneOrMore"))]
    pub fire: Vec<String>,
}

/// A placed model that an animator moves.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Character {
    /// The parent node of the character's rig. The character moves this node when it walks.
    pub node: u32,
    /// Index into the scene's animators.
    pub animator: u32,
    /// How far through its clip the first state starts, from 0 to 1.
    pub phase: f64,
    /// Initial values that override the animator's.
    pub parameters: BTreeMap<String, f64>,
    /// The waypoints that it walks through, in a loop.
    pub route: Vec<Waypoint>,
    /// The cues, in the order of their times.
    pub cues: Vec<Cue>,
}

impl Character {
    /// Validates the character against its animator.
    pub fn check(&self, animator: &Animator) -> Result<(), String> {
        let assignments = || {
            self.parameters
                .iter()
                .chain(self.cues.iter().flat_map(|cue| &cue.set))
        };
        for (name, _) in assignments() {
            animator.check_parameter(name)?;
        }
        ensure(
            assignments().all(|(_, value)| value.abs() <= 1e6),
            "a parameter must be within ±1,000,000",
        )?;
        ensure_within(self.phase, 0.0..=1.0, "`phase` must be from 0 to 1")?;
        for waypoint in &self.route {
            ensure(
                waypoint.to.as_vec2().is_finite() && waypoint.wait >= 0.0,
                "a waypoint's `to` is finite, and its `wait` is not negative",
            )?;
        }
        for waypoint in &self.route {
            ensure_within(
                waypoint.speed,
                0.01..=100.0,
                "a waypoint's `speed` must be from 0.01 to 100",
            )?;
        }
        for cue in &self.cues {
            ensure(cue.at >= 0.0, "a cue's `at` cannot be negative")?;
        }
        Ok(())
    }
}
