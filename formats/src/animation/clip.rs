//! Clips: keyed values for nodes, interpolated as glTF 2.0 defines.

use glam::{DQuat, DVec4};
use serde::{Deserialize, Serialize};

use crate::FormatError;
use crate::container::{Kind, Source, pod_table};

const KIND: Kind = Kind { name: "clip", magic: *b"CKCL", version: 1 };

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
        let track = Self { node, property, interpolation, times, values };
        track.check().map(|()| track)
    }

    fn values_in_key(&self) -> usize {
        if self.interpolation == Interpolation::Cubic { 3 } else { 1 }
    }

    fn check(&self) -> Result<(), &'static str> {
        if self.times.is_empty() {
            Err("a track has no keys")
        } else if self.values.len() != self.times.len().saturating_mul(self.property.width() * self.values_in_key()) {
            Err("a track's values do not match its times in number")
        } else if !self.times.iter().chain(&self.values).all(|number| number.is_finite()) {
            Err("a key is not finite")
        } else if !self.times.is_sorted() {
            Err("a track's times run backwards")
        } else {
            Ok(())
        }
    }

    /// The value at `time`. Before the first key and after the last, that key holds.
    pub fn sample(&self, time: f64) -> Vec<f64> {
        // Compared in the keys' precision, so that a step at 0.1 s has happened at 0.1 s.
        let passed = self.times.partition_point(|&key| key <= time as f32);
        let (from, to) = (passed.saturating_sub(1), passed.min(self.times.len() - 1));
        let span = f64::from(self.times[to]) - f64::from(self.times[from]);
        let t = if from == to { 0.0 } else { ((time - f64::from(self.times[from])) / span).clamp(0.0, 1.0) };

        let width = self.property.width();
        let row = |row: usize| self.values[row * width..][..width].iter().map(|&value| f64::from(value));
        let blend = |terms: &[(usize, f64)]| {
            let mut sum = vec![0.0; width];
            for &(at, weight) in terms {
                sum.iter_mut().zip(row(at)).for_each(|(sum, value)| *sum += value * weight);
            }
            sum
        };
        match (self.interpolation, self.property) {
            (Interpolation::Step, _) => row(from).collect(),
            (Interpolation::Linear, Property::Rotation) => {
                let [from, to] = [from, to].map(|key| rotation(&row(key).collect::<Vec<_>>()));
                from.slerp(to, t).to_array().into()
            }
            (Interpolation::Linear, _) => blend(&[(from, 1.0 - t), (to, t)]),
            (Interpolation::Cubic, _) => {
                let ease = t * t * (3.0 - 2.0 * t);
                let (leaving, arriving) = (span * t * (1.0 - t) * (1.0 - t), span * t * t * (t - 1.0));
                blend(&[(3 * from + 1, 1.0 - ease), (3 * from + 2, leaving), (3 * to, arriving), (3 * to + 1, ease)])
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
}

impl Clip {
    /// A clip that runs from its first key to its last.
    pub fn new(tracks: Vec<Track>) -> Self {
        let times = || tracks.iter().flat_map(|track| track.times.iter().copied());
        Self { start: times().reduce(f32::min).unwrap_or(0.0), end: times().reduce(f32::max).unwrap_or(0.0), tracks }
    }

    /// The artefact.
    pub fn write(&self) -> Vec<u8> {
        KIND.write(self, Vec::new())
    }

    /// Reads and checks a clip.
    pub fn open(source: &dyn Source) -> Result<Self, FormatError> {
        let (clip, _): (Self, _) = KIND.open(source)?;
        clip.tracks.iter().try_for_each(Track::check).map_err(|why| FormatError::Damaged(why.into()))?;
        Ok(clip)
    }
}
