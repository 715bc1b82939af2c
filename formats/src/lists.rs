//! Lists of a fixed length, for `deserialize_with`. TOML's reader would drop any more than an array has room for.

use serde::de::Error;
use serde::{Deserialize, Deserializer};

fn fit<T, const N: usize, E: Error>(all: Vec<T>, what: &str) -> Result<[T; N], E> {
    all.try_into().map_err(|all: Vec<T>| E::custom(format!("expected {N} {what}, found {}", all.len())))
}

/// Exactly `N` numbers.
pub(crate) fn exactly<'de, D: Deserializer<'de>, T: Deserialize<'de>, const N: usize>(
    from: D,
) -> Result<[T; N], D::Error> {
    fit(Vec::deserialize(from)?, "numbers")
}

/// Exactly two, if there are any.
pub(crate) fn pair<'de, D: Deserializer<'de>>(from: D) -> Result<Option<[f32; 2]>, D::Error> {
    Option::deserialize(from)?.map(|numbers| fit(numbers, "numbers")).transpose()
}

pub(crate) fn triple<'de, D: Deserializer<'de>>(from: D) -> Result<glam::Vec3, D::Error> {
    exactly(from).map(glam::Vec3::from_array)
}

/// Any number of lists of exactly `N`.
pub(crate) fn rows<'de, D: Deserializer<'de>, const N: usize>(from: D) -> Result<Vec<[f32; N]>, D::Error> {
    Vec::<Vec<f32>>::deserialize(from)?.into_iter().map(|row| fit(row, "numbers")).collect()
}

pub(crate) fn two_colors<'de, D: Deserializer<'de>>(from: D) -> Result<[[f32; 3]; 2], D::Error> {
    fit(rows(from)?, "colours")
}
