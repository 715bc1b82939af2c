//! The values that a state machine's conditions and blend spaces read.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// The time constant, in seconds, with which blends and strides follow a jump in a parameter.
const SMOOTHING_SECONDS: f64 = 0.15;

/// A smoothed parameter snaps to its target once it is this close.
const SNAP_DISTANCE: f64 = 1e-4;

/// A character's parameters, triggers and contact with the ground.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Inputs {
    pub(crate) parameters: BTreeMap<String, f64>,
    /// Smoothed copies of the parameters and of `speed`, which blends and strides read.
    #[serde(rename = "eased")]
    pub(super) smoothed: BTreeMap<String, f64>,
    pub(crate) triggers: BTreeSet<String>,
    /// How fast the character really moved. It is the value of `speed` while that parameter is
    /// unset.
    pub(super) measured_speed: f64,
    pub(crate) is_grounded: bool,
    /// Whether a character controller moves the node and sets `is_grounded`.
    #[serde(rename = "is_carried")]
    pub(crate) has_controller: bool,
    /// Whether the ragdoll has come to rest.
    pub(crate) ragdoll_rests: bool,
    /// The metres in one of the model's units.
    pub(super) scale: f64,
}

impl Inputs {
    /// A parameter's value. Only `speed` can be unset, and then the measured speed is returned.
    pub(super) fn value(&self, name: &str) -> f64 {
        self.parameters
            .get(name)
            .copied()
            .unwrap_or(self.measured_speed)
    }

    pub(super) fn smoothed_value(&self, name: &str) -> f64 {
        self.smoothed.get(name).copied().unwrap_or(0.0)
    }

    /// Moves each smoothed value towards its parameter.
    pub(super) fn smooth(&mut self, seconds: f64) {
        for (name, smoothed) in &mut self.smoothed {
            let target = self
                .parameters
                .get(name)
                .copied()
                .unwrap_or(self.measured_speed);
            let remaining = (*smoothed - target) * (-seconds / SMOOTHING_SECONDS).exp();
            *smoothed = if remaining.abs() < SNAP_DISTANCE {
                target
            } else {
                target + remaining
            };
        }
    }
}
