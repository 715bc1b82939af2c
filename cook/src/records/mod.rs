//! What the cooker writes into a cache besides artefacts: each step's result, and each build's journal.

mod derivation;
mod journal;
mod root;

pub(crate) use derivation::StoredResult;
pub use derivation::{Derivation, Input};
pub(crate) use journal::{Journal, Shortcut, UsedStep};
pub(crate) use root::Root;
