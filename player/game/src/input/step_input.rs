//! What a step of the game receives, and what a recording stores of it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A command that the interface sends to the game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Command {
    Press(String),
    /// A setting's key and value.
    Set(String, String),
}

/// Everything that one step receives from outside the game.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct StepInput {
    /// The actions whose values have changed.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) actions: BTreeMap<String, f32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) commands: Vec<Command>,
}
