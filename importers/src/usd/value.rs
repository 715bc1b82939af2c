//! The values of attributes and metadata. USD's many types are reduced to numbers and text.

use std::rc::Rc;

use glam::DQuat;

use super::path::Token;

/// How numbers change between two time samples.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum NumberKind {
    /// Integers and truth values keep their value until the next sample.
    Integer,
    Real,
    /// Each element has four numbers, with the real part first.
    Quaternion,
}

/// A single value is an array of one element. Copies share their data.
#[derive(Clone)]
pub(super) enum Value {
    /// `None`, which hides the opinions of weaker layers.
    Blocked,
    /// Elements of `width` numbers each, such as 3 for a point and 16 for a matrix.
    Numbers {
        numbers: Rc<Vec<f64>>,
        width: usize,
        kind: NumberKind,
    },
    /// Strings, tokens or asset paths.
    Texts(Rc<Vec<Token>>),
    /// A value of a type that the importer has no use for, such as a dictionary.
    Unread,
}

impl Value {
    pub(super) fn from_numbers(numbers: Vec<f64>, width: usize, kind: NumberKind) -> Self {
        Self::Numbers {
            numbers: Rc::new(numbers),
            width,
            kind,
        }
    }

    /// All the numbers, of which there are none if the value is of another type.
    pub(super) fn numbers(&self) -> &[f64] {
        match self {
            Self::Numbers { numbers, .. } => numbers,
            _ => &[],
        }
    }

    /// The numbers of one element, of which there are none if there is no such element.
    pub(super) fn element(&self, index: usize) -> &[f64] {
        match self {
            Self::Numbers { numbers, width, .. } if *width > 0 => {
                numbers.chunks_exact(*width).nth(index).unwrap_or_default()
            }
            _ => &[],
        }
    }

    /// All the texts, of which there are none if the value is of another type.
    pub(super) fn texts(&self) -> &[Token] {
        match self {
            Self::Texts(texts) => texts,
            _ => &[],
        }
    }

    pub(super) fn number(&self) -> Option<f64> {
        self.numbers().first().copied()
    }

    pub(super) fn text(&self) -> Option<&str> {
        self.texts().first().map(|text| &**text)
    }
}

/// An attribute's value at one time.
#[derive(Clone)]
pub(super) struct Sample {
    pub(super) time: f64,
    pub(super) value: Value,
}

/// The value of `samples`, which are in order, at `time`. Without a time, it is the first sample.
pub(super) fn evaluate(samples: &[Sample], time: Option<f64>) -> Option<Value> {
    let first = samples.first()?;
    let time = time.unwrap_or(first.time);
    let passed = samples.partition_point(|sample| sample.time <= time);
    let before = &samples[passed.saturating_sub(1)];
    if before.time < time
        && let Some(after) = samples.get(passed)
    {
        let fraction = (time - before.time) / (after.time - before.time);
        return Some(interpolate(&before.value, &after.value, fraction));
    }
    Some(before.value.clone())
}

fn interpolate(before: &Value, after: &Value, fraction: f64) -> Value {
    let &Value::Numbers { width, kind, .. } = before else {
        return before.clone();
    };
    let from = before.numbers();
    let to = after.numbers();
    if kind == NumberKind::Integer || from.len() != to.len() {
        return before.clone();
    }
    let mut numbers = Vec::with_capacity(from.len());
    if kind == NumberKind::Quaternion {
        for (&start, &end) in from.as_chunks().0.iter().zip(to.as_chunks().0) {
            let rotation = to_rotation(start).slerp(to_rotation(end), fraction);
            numbers.extend([rotation.w, rotation.x, rotation.y, rotation.z]);
        }
    } else {
        for (start, end) in from.iter().zip(to) {
            numbers.push(start + (end - start) * fraction);
        }
    }
    Value::from_numbers(numbers, width, kind)
}

/// Converts a quaternion that has its real part first. Files round their quaternions, and a few
/// write all zeros for no rotation.
pub(super) fn to_rotation([w, x, y, z]: [f64; 4]) -> DQuat {
    let rotation = DQuat::from_xyzw(x, y, z, w);
    if rotation.length_squared() == 0.0 {
        DQuat::IDENTITY
    } else {
        rotation.normalize()
    }
}
