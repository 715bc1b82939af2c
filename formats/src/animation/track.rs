//! Tracks: the keys of one property of one node, and their interpolation.

use cookhouse_math::curve::cubic_ease_f64;
use glam::{DQuat, DVec4, Vec4};
use serde::{Deserialize, Serialize};

use crate::container::pod_table;

/// What a track drives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Property {
    /// The translation, with three values in each key.
    Translation,
    /// A quaternion: x, y, z, w.
    Rotation,
    /// The scale, with three values in each key.
    Scale,
    /// A contiguous range of the morph weights of the node's mesh.
    Weights {
        /// The first morph.
        first: u32,
        /// The number of morphs.
        count: u32,
    },
}

impl Property {
    /// Returns the number of components in one value.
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
    /// Each key's value is held until the next key.
    Step,
    /// Values are interpolated linearly, and rotations along the shorter arc.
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
    /// The node's index, counted from the rig's first node.
    pub node: u32,
    /// The property that the track animates.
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
    /// Makes a track, or returns an error if its keys are invalid.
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
        track.check()?;
        Ok(track)
    }

    /// Returns the number of floats in one key.
    pub fn numbers_per_key(&self) -> usize {
        self.property.width() * self.interpolation.values_in_key()
    }

    fn check(&self) -> Result<(), &'static str> {
        if self.times.is_empty() {
            Err("a track has no keys")
        } else if self.values.len() != self.times.len().saturating_mul(self.numbers_per_key()) {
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

    /// Returns the value at `time`, which is clamped to the range of the keys.
    pub fn sample(&self, time: f64) -> Vec<f64> {
        let mut value = Vec::new();
        self.sample_into(time, &mut value);
        value
    }

    pub(super) fn sample_into(&self, time: f64, value: &mut Vec<f64>) {
        // The time is rounded to `f32`, as the keys are. Otherwise a key at 0.1 s, which rounds up,
        // would not yet have been reached at 0.1 s.
        let keys_passed = self.times.partition_point(|&key| key <= time as f32);
        let from = keys_passed.saturating_sub(1);
        let to = keys_passed.min(self.times.len() - 1);
        let duration = f64::from(self.times[to]) - f64::from(self.times[from]);
        let t = if from == to {
            0.0
        } else {
            ((time - f64::from(self.times[from])) / duration).clamp(0.0, 1.0)
        };

        let width = self.property.width();
        let row = |row: usize| &self.values[row * width..][..width];
        let mut blend = |terms: &[(usize, f64)]| {
            value.clear();
            value.extend((0..width).map(|lane| {
                terms
                    .iter()
                    .map(|&(index, weight)| f64::from(row(index)[lane]) * weight)
                    .sum::<f64>()
            }));
        };
        match (self.interpolation, self.property) {
            (Interpolation::Step, _) => blend(&[(from, 1.0)]),
            (Interpolation::Linear, Property::Rotation) => {
                let [from, to] = [from, to]
                    .map(|key| unit_quaternion(&Vec4::from_slice(row(key)).as_dvec4().to_array()));
                value.clear();
                value.extend(from.slerp(to, t).to_array());
            }
            (Interpolation::Linear, _) => blend(&[(from, 1.0 - t), (to, t)]),
            (Interpolation::Cubic, _) => {
                // These are the Hermite basis functions. Key `k` has its incoming tangent in row
                // `3k`, its value in row `3k + 1` and its outgoing tangent in row `3k + 2`.
                let ease = cubic_ease_f64(t);
                let out_tangent_weight = duration * t * (1.0 - t) * (1.0 - t);
                let in_tangent_weight = duration * t * t * (t - 1.0);
                blend(&[
                    (3 * from + 1, 1.0 - ease),
                    (3 * from + 2, out_tangent_weight),
                    (3 * to, in_tangent_weight),
                    (3 * to + 1, ease),
                ]);
            }
        }
    }
}

/// One of a skeleton's [parameters](super::Skeleton::parameters), over time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ParameterTrack {
    /// The parameter's index.
    pub parameter: u32,
    /// The components are interpolated one by one, as morph weights are.
    keys: Track,
}

impl ParameterTrack {
    /// Makes a track whose values have `width` components, or returns an error if its keys are
    /// invalid.
    pub fn new(
        parameter: u32,
        width: u32,
        interpolation: Interpolation,
        times: Vec<f32>,
        values: Vec<f32>,
    ) -> Result<Self, &'static str> {
        let property = Property::Weights {
            first: 0,
            count: width,
        };
        let keys = Track::new(0, property, interpolation, times, values)?;
        Ok(Self { parameter, keys })
    }

    /// Each key's time in seconds.
    pub fn times(&self) -> &[f32] {
        &self.keys.times
    }

    /// Returns the value at `time`, which is clamped to the range of the keys.
    pub fn sample(&self, time: f64) -> Vec4 {
        let mut value = [0.0; 4];
        for (component, sampled) in value.iter_mut().zip(self.keys.sample(time)) {
            *component = sampled as f32;
        }
        value.into()
    }

    pub(super) fn is_valid(&self) -> bool {
        self.keys.check().is_ok()
    }
}

/// The unit quaternion nearest to four values, or the identity if they have no length.
pub(super) fn unit_quaternion(values: &[f64]) -> DQuat {
    DQuat::from_vec4(DVec4::from_slice(values).normalize_or(DVec4::W))
}
