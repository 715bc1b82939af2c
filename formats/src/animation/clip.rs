//! Clips: keyed values for nodes, interpolated as glTF 2.0 defines.

use serde::{Deserialize, Serialize};

use super::{Gait, ParameterTrack, Track, packing};
use crate::FormatError;
use crate::container::{Kind, Source, pod_table};
use crate::error::require;

const KIND: Kind = Kind {
    name: "clip",
    magic: *b"CKCL",
    version: 2,
};

/// A clip, which is a whole artefact.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Clip {
    /// When playback starts, in seconds on the source's timeline.
    pub start: f32,
    /// The time at which the clip ends.
    pub end: f32,
    /// The tracks. If two drive the same property, the later one takes precedence.
    pub tracks: Vec<Track>,
    /// The tracks that drive materials, lights and cameras.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parameter_tracks: Vec<ParameterTrack>,
    /// The maximum error that compression causes at the skinned vertices, in metres.
    #[serde(default)]
    pub error: f32,
    /// The clip's root motion and foot contacts.
    #[serde(default)]
    pub gait: Gait,
}

/// The stored form of a [`Clip`]. `times` and `stream` are its tracks, as `packing.rs` encodes
/// them.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Header {
    start: f32,
    end: f32,
    #[serde(with = "pod_table")]
    times: Vec<f32>,
    #[serde(with = "serde_bytes")]
    stream: Vec<u8>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    parameter_tracks: Vec<ParameterTrack>,
    error: f32,
    gait: Gait,
}

impl Clip {
    /// A clip that runs from its first key to its last.
    pub fn new(tracks: Vec<Track>) -> Self {
        Self::with_parameters(tracks, Vec::new())
    }

    /// Like [`Self::new`], for a clip that also drives materials, lights or cameras.
    pub fn with_parameters(tracks: Vec<Track>, parameter_tracks: Vec<ParameterTrack>) -> Self {
        let times = || {
            let of_nodes = tracks.iter().flat_map(|track| &track.times);
            let of_parameters = parameter_tracks.iter().flat_map(ParameterTrack::times);
            of_nodes.chain(of_parameters).copied()
        };
        let start = times().reduce(f32::min).unwrap_or(0.0);
        let end = times().reduce(f32::max).unwrap_or(0.0);
        Self {
            start,
            end,
            tracks,
            parameter_tracks,
            error: 0.0,
            gait: Gait::default(),
        }
    }

    /// Returns the clip's duration.
    pub fn seconds(&self) -> f64 {
        f64::from(self.end) - f64::from(self.start)
    }

    /// The time on the source's timeline at a phase, which runs from 0 to 1.
    pub fn time_at(&self, phase: f64) -> f64 {
        f64::from(self.start) + phase * self.seconds()
    }

    /// Encodes the clip as an artefact, without loss.
    pub fn write(&self) -> Vec<u8> {
        let (times, stream) = packing::pack(&self.tracks);
        let header = Header {
            start: self.start,
            end: self.end,
            times,
            stream,
            parameter_tracks: self.parameter_tracks.clone(),
            error: self.error,
            gait: self.gait.clone(),
        };
        KIND.write(&header, Vec::new())
    }

    /// Reads and checks a clip.
    pub fn open(source: &dyn Source) -> Result<Self, FormatError> {
        let (header, _) = KIND.open::<Header>(source)?;
        let tracks = packing::unpack(&header.times, &header.stream)
            .ok_or_else(|| FormatError::Damaged("a clip's tracks do not decode".into()))?;
        let has_valid_times = header.start <= header.end && (header.end - header.start).is_finite();
        require(
            has_valid_times && header.gait.is_valid(),
            "a clip's times or gait are impossible",
        )?;
        require(
            header.parameter_tracks.iter().all(ParameterTrack::is_valid),
            "a clip's parameter tracks are impossible",
        )?;
        Ok(Self {
            start: header.start,
            end: header.end,
            tracks,
            parameter_tracks: header.parameter_tracks,
            error: header.error,
            gait: header.gait,
        })
    }
}
