//! The events that a game reports to its scripts and to the program.

use serde::{Deserialize, Serialize};

/// Something that has happened in a game. Entities are named as scripts and saved games name them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Event {
    /// A body or a character has come into a trigger.
    Enter { trigger: String, entity: String },
    /// A body or a character has left a trigger.
    Exit { trigger: String, entity: String },
    /// Two entities have collided, at a closing speed in metres a second.
    Contact {
        entity: String,
        other: String,
        speed: f64,
    },
    /// A character's clip has sent an event.
    Animation { entity: String, name: String },
    /// A button of the interface has been pressed.
    Press { name: String },
    /// Lightning has struck, at a distance in metres.
    Lightning { distance: f64 },
    /// The sound of a strike at that distance has arrived.
    Thunder { distance: f64 },
}

impl Event {
    /// The fields that name entities.
    pub(crate) fn entity_names_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Enter { trigger, entity } | Self::Exit { trigger, entity } => {
                vec![trigger, entity]
            }
            Self::Contact { entity, other, .. } => vec![entity, other],
            Self::Animation { entity, .. } => vec![entity],
            Self::Press { .. } | Self::Lightning { .. } | Self::Thunder { .. } => Vec::new(),
        }
    }
}
