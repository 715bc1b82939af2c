//! An entity's form in a saved game.

use cookhouse_formats::scene::Transform;
use cookhouse_world::SavedAnimationState;
use serde::{Deserialize, Serialize};

use crate::bodies::BodyState;
use crate::controllers::ControllerState;

/// One entity in a saved game, component by component.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct EntityRecord {
    pub(crate) transform: Transform,
    #[serde(rename = "recipe", default, skip_serializing_if = "Option::is_none")]
    pub(crate) prefab: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) absent: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) hidden: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) body: Option<BodyState>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) controller: Option<ControllerState>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) animator: Option<SavedAnimationState>,
    /// Whether the entity's sound is playing, and that sound's volume.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) audio: Option<(bool, f32)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) label: Option<String>,
    /// The names of the entities that are inside its trigger.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) trigger: Vec<String>,
}

impl EntityRecord {
    /// Whether a saved game would store the two alike.
    pub(crate) fn matches(&self, other: &Self) -> bool {
        serde_json::to_value(self).ok() == serde_json::to_value(other).ok()
    }
}
