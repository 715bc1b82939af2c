//! Clips: keyed values for nodes, interpolated as glTF 2.0 defines.

use cookhouse_math::curve::cubic_ease_f64;
use glam::{DQuat, DVec4, Vec4};
use serde::{Deserialize, Serialize};

use super::{Gait, packing};
use crate::FormatError;
use crate::container::{Kind, Source, pod_table};
use crate::error::require;

const KIND: Kind = Kind {
    name: "clip",
    magic: *b"CKCL",
    version: 2,
};

/// What a track drives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Property {
    /// Three values.
    Translation,
    /// A quaternion: x, y, z, w.
    Rotation,
    /// Three values.
    Scale,
    /// A run of the morph weights of the node's mesh.
    Weights {
        /// The first morph.
        first: u32,
        /// The number of morphs.
        count: u32,
    },
}

impl Property {
    /// The numbers in one value.
    pub fn width(self) -> usize {
        match self {
            Self::Translation | Self::Scale => 3,
            Self::Rotation => 4,
            Self::Weights { count, .. } => count as usize,
        }
    }
}

/// How a track moves from one key to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Interpolation {
    /// It holds each key until the next.
    Step,
    /// Along a line, or along the shorter arc for a rotation.
    Linear,
    /// A cubic Hermite spline. Each key is an incoming tangent, a value and an outgoing tangent.
    Cubic,
}

impl Interpolation {
    pub(super) fn values_in_key(self) -> usize {
        if self == Self::Cubic { 3 } else { 1 }
    }
}

/// One property of one node, over time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Track {
    /// Counted from the rig's first node.
    pub node: u32,
    /// What it drives.
    pub property: Property,
    /// How it moves between keys.
    pub interpolation: Interpolation,
    /// Each key's time in seconds, on the source's timeline.
    #[serde(with = "pod_table")]
    pub times: Vec<f32>,
    /// The keys, end to end.
    #[serde(with = "pod_table")]
    pub values: Vec<f32>,
}

impl Track {
    /// A track, or what is wrong with it.
    pub fn new(
        node: u32,
        property: Property,
        interpolation: Interpolation,
        times: Vec<f32>,
        values: Vec<f32>,
    ) -> Result<Self, &'static str> {
        let track = Self {
            node,
            property,
            interpolation,
            times,
            values,
        };
        track.check().map(|()| track)
    }

    /// The numbers in one key.
    pub fn row(&self) -> usize {
        self.property.width() * self.interpolation.values_in_key()
    }

    fn check(&self) -> Result<(), &'static str> {
        if self.times.is_empty() {
            Err("a track has no keys")
        } else if self.values.len() != self.times.len().saturating_mul(self.row()) {
            Err("a track's values do not match its times in number")
        } else if !self
            .times
            .iter()
            .chain(&self.values)
            .all(|number| number.is_finite())
        {
            Err("a key is not finite")
        } else if !self.times.is_sorted() {
            Err("a track's times run backwards")
        } else {
            Ok(())
        }
    }

    /// The value at `time`. Before the first key and after the last, that key holds.
    pub fn sample(&self, time: f64) -> Vec<f64> {
        let mut value = Vec::new();
        self.sample_into(time, &mut value);
        value
    }

    pub(super) fn sample_into(&self, time: f64, value: &mut Vec<f64>) {
        // Compared in the keys' precision, so that a step at 0.1 s has happened at 0.1 s.
        let passed = self.times.partition_point(|&key| key <= time as f32);
        let from = passed.saturating_sub(1);
        let to = passed.min(self.times.len() - 1);
        let span = f64::from(self.times[to]) - f64::from(self.times[from]);
        let t = if from == to {
            0.0
        } else {
            ((time - f64::from(self.times[from])) / span).clamp(0.0, 1.0)
        };

        let width = self.property.width();
        let row = |row: usize| &self.values[row * width..][..width];
        let mut blend = |terms: &[(usize, f64)]| {
            value.clear();
            value.extend((0..width).map(|lane| {
                terms
                    .iter()
                    .map(|&(at, w)| f64::from(row(at)[lane]) * w)
                    .sum::<f64>()
            }));
        };
        match (self.interpolation, self.property) {
            (Interpolation::Step, _) => blend(&[(from, 1.0)]),
            (Interpolation::Linear, Property::Rotation) => {
                let [from, to] = [from, to]
                    .map(|key| rotation(&Vec4::from_slice(row(key)).as_dvec4().to_array()));
                value.clear();
                value.extend(from.slerp(to, t).to_array());
            }
            (Interpolation::Linear, _) => blend(&[(from, 1.0 - t), (to, t)]),
            (Interpolation::Cubic, _) => {
                let ease = cubic_ease_f64(t);
                let leaving = span * t * (1.0 - t) * (1.0 - t);
                let arriving = span * t * t * (t - 1.0);
                blend(&[
                    (3 * from + 1, 1.0 - ease),
                    (3 * from + 2, leaving),
                    (3 * to, arriving),
                    (3 * to + 1, ease),
                ]);
            }
        }
    }
}

/// The unit quaternion nearest to four values.
pub(super) fn rotation(values: &[f64]) -> DQuat {
    DQuat::from_vec4(DVec4::from_slice(values).normalize_or(DVec4::W))
}

/// A clip, which is a whole artefact.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Clip {
    /// When playback starts, in seconds on the source's timeline.
    pub start: f32,
    /// When it ends.
    pub end: f32,
    /// Where two tracks drive one property, the later wins.
    pub tracks: Vec<Track>,
    /// The most metres by which its compression moves the skin.
    #[serde(default)]
    pub error: f32,
    /// How it moves over the ground.
    #[serde(default)]
    pub gait: Gait,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Header {
    start: f32,
    end: f32,
    #[serde(with = "pod_table")]
    times: Vec<f32>,
    #[serde(with = "serde_bytes")]
    stream: Vec<u8>,
    error: f32,
    gait: Gait,
}

impl Clip {
    /// A clip that runs from its first key to its last.
    pub fn new(tracks: Vec<Track>) -> Self {
        let times = || tracks.iter().flat_map(|track| track.times.iter().copied());
        let start = times().reduce(f32::min).unwrap_or(0.0);
        let end = times().reduce(f32::max).unwrap_or(0.0);
        Self {
            start,
            end,
            tracks,
            error: 0.0,
            gait: Gait::default(),
        }
    }

    /// Its length.
    pub fn seconds(&self) -> f64 {
        f64::from(self.end) - f64::from(self.start)
    }

    /// The time on the source's timeline at a phase, which runs from 0 to 1.
    pub fn time_at(&self, phase: f64) -> f64 {
        f64::from(self.start) + phase * self.seconds()
    }

    /// The artefact. It loses nothing.
    pub fn write(&self) -> Vec<u8> {
        let (times, stream) = packing::pack(&self.tracks);
        let &Self {
            start, end, error, ..
        } = self;
        KIND.write(
            &Header {
                start,
                end,
                times,
                stream,
                error,
                gait: self.gait.clone(),
            },
            Vec::new(),
        )
    }

    /// Reads and checks a clip.
    pub fn open(source: &dyn Source) -> Result<Self, FormatError> {
        let (header, _): (Header, _) = KIND.open(source)?;
        let tracks = packing::unpack(&header.times, &header.stream)
            .ok_or_else(|| FormatError::Damaged("a clip's tracks do not decode".into()))?;
        let has_valid_times = header.start <= header.end && (header.end - header.start).is_finite();
        require(
            has_valid_times && header.gait.is_sound(),
            "a clip's times or gait are impossible",
        )?;
        Ok(Self {
            start: header.start,
            end: header.end,
            tracks,
            error: header.error,
            gait: header.gait,
        })
    }
}
