//! The records in a cache: each step's result, each build's journal, and the garbage collection
//! roots.

mod derivation;
mod journal;
mod root;

pub(crate) use derivation::StoredResult;
pub use derivation::{Derivation, Input};
pub(crate) use journal::{Journal, Shortcut, UsedStep};
pub(crate) use root::Root;
