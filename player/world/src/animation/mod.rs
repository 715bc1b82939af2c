//! Plays clips and moves characters. `docs/guides/animation.md` describes each stage.

mod blend_space;
pub(crate) mod character;
mod clip_set;
mod foot_ik;
pub(crate) mod graph;
pub(crate) mod ground;
mod inputs;
pub(crate) mod posed;
pub(crate) mod preview;
pub(crate) mod rigs;
mod route;
pub(crate) mod springs;
mod state_machine;

/// Durations and scales are clamped to at least this before anything is divided by them.
const MIN_DIVISOR: f64 = 1e-9;

/// The tolerance for comparing sums of time steps or weights, which do not add up exactly.
const EPSILON: f64 = 1e-9;

/// A foot counts as planted when the clips that have it down make up more than this fraction of the
/// pose.
const CONTACT_THRESHOLD: f64 = 0.5;

/// The fraction of the remaining distance that exponential smoothing covers in `seconds`.
fn smoothing_factor(seconds: f64, time_constant: f64) -> f64 {
    1.0 - (-seconds / time_constant).exp()
}
