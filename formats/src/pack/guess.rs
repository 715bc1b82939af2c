//! The decisions that the cook makes when a source file is ambiguous.

use serde::{Deserialize, Serialize};

/// One decision that a source left to the cook, and the setting that overrides it.
///
/// These strings are stored in packs, so they must contain no absolute path.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Guess {
    /// The subject of the guess, such as a texture's name or `tree.fbx: leaves`.
    pub subject: String,
    /// The key of the cook setting, such as `material.alpha`.
    pub setting: String,
    /// The value of that setting which gives the same result.
    pub value: String,
    /// The evidence, in words.
    pub reason: String,
}
