//! Quantises one track's values and drops the keys that interpolation can reproduce.

use cookhouse_formats::animation::{Interpolation, Property, Track};
use glam::{DQuat, DVec4};

/// The coarsest quantisation step for a quaternion's components.
const MAX_ROTATION_STEP: f64 = 0.05;

/// A span of more keys than this is never split within an eighth of its length of either end, which
/// bounds the work.
const LONG_SPAN: usize = 64;

/// Returns the Euclidean distance between two vectors of any length.
pub(super) fn distance(a: impl IntoIterator<Item = f64>, b: impl IntoIterator<Item = f64>) -> f64 {
    let squares = a.into_iter().zip(b).map(|(a, b)| (a - b) * (a - b));
    squares.sum::<f64>().sqrt()
}

/// Returns the quantised track, with only the keys that keep it within `tolerance` of its values.
pub(super) fn reduce_track(track: &Track, tolerance: f64) -> Track {
    let keys = Keys::new(track, tolerance);
    let mut reduced = track.clone();
    reduced.times.clear();
    reduced.values.clear();
    for (key, is_kept) in keys.select(tolerance).into_iter().enumerate() {
        if is_kept {
            reduced.times.push(track.times[key]);
            reduced
                .values
                .extend(keys.quantized(key).iter().map(|&value| value as f32));
        }
    }
    if reduced.values.iter().all(|value| value.is_finite()) {
        reduced
    } else {
        track.clone()
    }
}

/// A track's values before and after quantisation.
struct Keys<'a> {
    track: &'a Track,
    values_per_key: usize,
    /// Whether the values are unit quaternions, which cubic tangents are not.
    is_quaternion: bool,
    exact: Vec<f64>,
    quantized: Vec<f64>,
}

impl<'a> Keys<'a> {
    fn new(track: &'a Track, tolerance: f64) -> Self {
        let is_quaternion =
            track.property == Property::Rotation && track.interpolation != Interpolation::Cubic;
        let mut exact: Vec<f64> = track.values.iter().map(|&value| value.into()).collect();
        if is_quaternion {
            align_quaternions(exact.as_chunks_mut().0);
        }
        let step = quantization_step(track, tolerance, is_quaternion);
        let quantize = |value: &f64| f64::from(((value / step).round() * step) as f32);
        let quantized = exact.iter().map(quantize).collect();
        Self {
            track,
            values_per_key: track.numbers_per_key(),
            is_quaternion,
            exact,
            quantized,
        }
    }

    fn exact(&self, key: usize) -> &[f64] {
        &self.exact[key * self.values_per_key..][..self.values_per_key]
    }

    fn quantized(&self, key: usize) -> &[f64] {
        &self.quantized[key * self.values_per_key..][..self.values_per_key]
    }

    /// Returns the error at `key` if it is interpolated between the keys `from` and `to`.
    fn interpolation_error(&self, from: usize, to: usize, key: usize) -> f64 {
        let time = |key: usize| f64::from(self.track.times[key]);
        let start = time(from);
        let end = time(to);
        let t = if end > start {
            (time(key) - start) / (end - start)
        } else {
            0.0
        };
        let expected = self.exact(key).iter().copied();
        if self.is_quaternion {
            let rotation = |key| DQuat::from_slice(self.quantized(key)).normalize();
            distance(expected, rotation(from).slerp(rotation(to), t).to_array())
        } else {
            let ends = self.quantized(from).iter().zip(self.quantized(to));
            distance(expected, ends.map(|(a, b)| a + (b - a) * t))
        }
    }

    /// Returns whether to keep each key. A cubic track keeps them all.
    fn select(&self, tolerance: f64) -> Vec<bool> {
        let count = self.track.times.len();
        let mut is_kept = vec![self.track.interpolation == Interpolation::Cubic; count];
        is_kept[0] = true;
        let differs_from_first = |key| self.interpolation_error(0, 0, key) > tolerance;
        match self.track.interpolation {
            Interpolation::Step => {
                for (key, is_kept) in is_kept.iter_mut().enumerate().skip(1) {
                    *is_kept = self.quantized(key) != self.quantized(key - 1);
                }
            }
            Interpolation::Linear if (0..count).any(differs_from_first) => {
                self.douglas_peucker(tolerance, &mut is_kept);
            }
            _ => {}
        }
        is_kept
    }

    /// Splits each span at its worst key until every span is within `tolerance`.
    fn douglas_peucker(&self, tolerance: f64, is_kept: &mut [bool]) {
        let mut spans = vec![(0, is_kept.len() - 1)];
        while let Some((from, to)) = spans.pop() {
            is_kept[to] = true;
            let errors = (from + 1..to).map(|key| (self.interpolation_error(from, to, key), key));
            if let Some((error, key)) = errors.max_by(|a, b| a.0.total_cmp(&b.0))
                && error > tolerance
            {
                let margin = if to - from > LONG_SPAN {
                    (to - from) / 8
                } else {
                    0
                };
                let split = key.clamp(from + margin, to - margin);
                spans.extend([(from, split), (split, to)]);
            }
        }
    }
}

/// Normalises each quaternion and puts it in the same hemisphere as the one before.
fn align_quaternions(quaternions: &mut [[f64; 4]]) {
    let mut previous = DVec4::W;
    for quaternion in quaternions {
        let unit = DVec4::from_array(*quaternion).normalize_or(DVec4::W);
        previous = unit * unit.dot(previous).signum();
        *quaternion = previous.to_array();
    }
}

/// Returns the largest power of two to which the values can be rounded.
fn quantization_step(track: &Track, tolerance: f64, is_quaternion: bool) -> f64 {
    let mut step = tolerance / (track.property.width() as f64).sqrt();
    if track.interpolation == Interpolation::Cubic {
        // An error in a tangent grows with the time between keys.
        let intervals = track
            .times
            .array_windows()
            .map(|[from, to]| f64::from(to - from));
        step /= 1.0 + intervals.fold(0.0, f64::max);
    }
    let max_step = if is_quaternion {
        MAX_ROTATION_STEP
    } else {
        1e30
    };
    // Keeping only the exponent's bits rounds down to a power of two.
    let exponent_mask = f64::INFINITY.to_bits();
    f64::from_bits(step.clamp(1e-30, max_step).to_bits() & exponent_mask)
}
