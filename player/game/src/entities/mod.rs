//! The components of entities, their names, and their form in a saved game.

mod names;
mod records;
mod scope;

use std::collections::BTreeSet;

use cookhouse_formats::game::{Label, Source};
use cookhouse_world::NodeId;
use glam::DVec3;

pub(crate) use self::names::EntityNames;
pub(crate) use self::records::EntityRecord;
pub(crate) use self::scope::{GameNames, Scope, Scopes};

/// The largest volume that a script or a saved game can give a sound.
pub(crate) const MAX_VOLUME: f32 = 10.0;

/// An entity's sound.
pub(crate) struct AudioEmitter {
    pub(crate) source: Source,
    /// How often it has been started. A new count makes the mixer play it from the beginning.
    /// The high half tells it from the sounds that despawned instances had at the same node.
    pub(crate) start_count: u64,
}

/// A box that reports what enters and leaves it.
pub(crate) struct Trigger {
    pub(crate) size: DVec3,
    pub(crate) occupants: BTreeSet<NodeId>,
}

/// The components of a node that neither the physics nor the world stores.
#[derive(Default)]
pub(crate) struct Entity {
    pub(crate) audio: Option<AudioEmitter>,
    pub(crate) label: Option<Label>,
    pub(crate) trigger: Option<Trigger>,
    /// The name of the model, if this entity is one of the pooled copies (the scene's `spares`)
    /// that scripts can spawn.
    pub(crate) prefab: Option<String>,
    /// Whether the entity has been destroyed, or is a pooled copy that has not been spawned.
    pub(crate) is_absent: bool,
    pub(crate) is_hidden: bool,
    /// The entity's initial state, as the scene declares it. `GameState::ensure_entity` fills this in.
    pub(crate) initial: Option<Box<EntityRecord>>,
}
