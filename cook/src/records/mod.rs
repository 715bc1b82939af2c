//! What the cooker writes into a cache besides artefacts: each step's result, and each build's journal.

mod derivation;
mod journal;
mod root;

pub(crate) use derivation::Stored;
pub use derivation::{Derivation, Input};
pub(crate) use journal::{Journal, Shortcut, Used};
pub(crate) use root::Root;
