//! The sounds that the game asks the mixer to play.

use std::collections::BTreeMap;

use cookhouse_formats::game::Source;
use cookhouse_world::{NodeId, Strike, Viewpoint};
use glam::DVec3;

/// A sound and its position in the world, which counts only if the source is spatial.
pub(crate) struct PlacedSource {
    pub(crate) source: Source,
    pub(crate) position: DVec3,
}

impl PlacedSource {
    /// The gain falls as one over the distance, and fades to nothing at the source's range as
    /// lights do.
    pub(super) fn gain(&self, listener_view: &Viewpoint) -> f32 {
        let source = &self.source;
        let distance = if source.spatial {
            self.position.distance(listener_view.position) as f32
        } else {
            0.0
        };
        let window = (1.0 - (distance / source.range).powi(4)).max(0.0);
        source.volume * source.near / distance.max(source.near) * window
    }
}

/// A sound that plays once, and is not part of a saved game.
pub(crate) enum Cue {
    Play(PlacedSource),
    Thunder(Strike),
}

/// Identifies a persistent sound from one frame to the next. Each variant includes a count. When
/// that changes, the mixer sees a new sound, and plays it from the beginning.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum VoiceOwner {
    /// An entity's sound, and how often it has been started.
    Node(NodeId, u64),
    /// The music, and how often it has changed.
    Music(u32),
}

pub(crate) struct Wind {
    pub(crate) volume: f32,
    /// The speed in metres a second.
    pub(crate) speed: f32,
}

/// All the sounds that should be playing at one moment.
pub(crate) struct Soundscape {
    pub(crate) persistent: BTreeMap<VoiceOwner, PlacedSource>,
    /// The seconds over which music fades in and out.
    pub(crate) music_fade: f32,
    pub(crate) cues: Vec<Cue>,
    /// This is `None` until the game's first input, and in a scene whose wind has no volume.
    pub(crate) wind: Option<Wind>,
    pub(crate) is_paused: bool,
}

impl Soundscape {
    /// The seconds over which a persistent sound fades in and out.
    pub(super) fn fade_of(&self, owner: VoiceOwner) -> f32 {
        match owner {
            VoiceOwner::Music(_) => self.music_fade,
            VoiceOwner::Node(..) => 0.0,
        }
    }
}
