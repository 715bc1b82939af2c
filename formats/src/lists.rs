//! Functions for `deserialize_with` that read lists as people write them in scene files.
//!
//! TOML's own reader would silently drop the items that an array has no room for.

use std::fmt;
use std::marker::PhantomData;

use glam::{DVec2, DVec3, Vec3};
use serde::de::value::SeqAccessDeserializer;
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

fn into_array<T, const N: usize, E: Error>(items: Vec<T>) -> Result<[T; N], E> {
    let count = items.len();
    items
        .try_into()
        .map_err(|_| E::custom(format!("expected {N} numbers, found {count}")))
}

/// Reads exactly `N` numbers.
pub fn exactly<'de, D: Deserializer<'de>, T: Deserialize<'de>, const N: usize>(
    deserializer: D,
) -> Result<[T; N], D::Error> {
    struct ArrayVisitor<T, const N: usize>(PhantomData<T>);
    impl<'de, T: Deserialize<'de>, const N: usize> Visitor<'de> for ArrayVisitor<T, N> {
        type Value = [T; N];

        fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
            write!(out, "a list of {N} numbers")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<[T; N], A::Error> {
            into_array(Vec::deserialize(SeqAccessDeserializer::new(list))?)
        }
    }
    deserializer.deserialize_tuple(N, ArrayVisitor(PhantomData))
}

/// An array that is read with [`exactly`], for use inside an `Option` or a `Vec`.
struct ExactArray<T, const N: usize>([T; N]);

impl<'de, T: Deserialize<'de>, const N: usize> Deserialize<'de> for ExactArray<T, N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        exactly(deserializer).map(Self)
    }
}

/// Reads two numbers, if the key is there.
pub(crate) fn pair<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<[f32; 2]>, D::Error> {
    Ok(Option::deserialize(deserializer)?.map(|ExactArray(pair)| pair))
}

/// Reads three numbers.
pub(crate) fn triple<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec3, D::Error> {
    exactly(deserializer).map(Vec3::from_array)
}

/// Reads a point in the plane.
pub(crate) fn point<'de, D: Deserializer<'de>>(deserializer: D) -> Result<DVec2, D::Error> {
    exactly(deserializer).map(DVec2::from_array)
}

/// Reads a point in space.
pub(crate) fn place<'de, D: Deserializer<'de>>(deserializer: D) -> Result<DVec3, D::Error> {
    exactly(deserializer).map(DVec3::from_array)
}

/// Reads a point in space, if the key is there.
pub(crate) fn maybe_place<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<DVec3>, D::Error> {
    Ok(Option::deserialize(deserializer)?.map(|ExactArray(point)| DVec3::from_array(point)))
}

/// Reads a list of points in space.
pub(crate) fn places<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<DVec3>, D::Error> {
    let points = Vec::deserialize(deserializer)?;
    Ok(points
        .into_iter()
        .map(|ExactArray(point)| DVec3::from_array(point))
        .collect())
}

/// Reads any number of lists that each have `N` numbers.
pub(crate) fn rows<'de, D: Deserializer<'de>, const N: usize>(
    deserializer: D,
) -> Result<Vec<[f32; N]>, D::Error> {
    let rows = Vec::deserialize(deserializer)?;
    Ok(rows.into_iter().map(|ExactArray(row)| row).collect())
}

/// A list of strings, or a single string.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a text, or a list of texts")]
pub(crate) enum OneOrMore {
    One(String),
    More(Vec<String>),
}

/// Reads [`OneOrMore`] strings and parses each.
pub(crate) fn one_or_more<'de, D: Deserializer<'de>, T: TryFrom<String, Error: fmt::Display>>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    let texts = match OneOrMore::deserialize(deserializer)? {
        OneOrMore::One(text) => vec![text],
        OneOrMore::More(texts) => texts,
    };
    texts
        .into_iter()
        .map(|text| T::try_from(text).map_err(D::Error::custom))
        .collect()
}

/// Two colours, or one that is used for both.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(
    untagged,
    expecting = "expected a colour of 3 numbers, or a list of two colours"
)]
pub(crate) enum TwoColors {
    One([f32; 3]),
    Two([[f32; 3]; 2]),
}

/// Reads [`TwoColors`].
pub(crate) fn two_colors<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<[[f32; 3]; 2], D::Error> {
    match TwoColors::deserialize(deserializer)? {
        TwoColors::One(color) => Ok([color; 2]),
        TwoColors::Two(colors) => Ok(colors),
    }
}

/// Three lengths, or one that is used for all three.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a number, or a list of 3")]
pub(crate) enum Sides {
    One(f32),
    Three([f32; 3]),
}

/// Reads the [`Sides`] of a box.
pub(crate) fn sides<'de, D: Deserializer<'de>>(deserializer: D) -> Result<[f32; 3], D::Error> {
    match Sides::deserialize(deserializer)? {
        Sides::One(side) => Ok([side; 3]),
        Sides::Three(sides) => Ok(sides),
    }
}

/// Red, green, blue and an optional opacity, each from 0 to 1.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub(crate) struct Rgba(
    #[cfg_attr(
        feature = "schema",
        schemars(length(min = 3, max = 4), inner(range(min = 0, max = 1)))
    )]
    Vec<f32>,
);

/// Reads an [`Rgba`] colour, if the key is there. The opacity is 1 unless it is given.
pub(crate) fn paint<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<[f32; 4]>, D::Error> {
    let Some(Rgba(channels)) = Option::deserialize(deserializer)? else {
        return Ok(None);
    };
    if !channels.iter().all(|channel| (0.0..=1.0).contains(channel)) {
        return Err(Error::custom("a colour's numbers must be from 0 to 1"));
    }
    match channels[..] {
        [red, green, blue] => Ok(Some([red, green, blue, 1.0])),
        _ => into_array(channels).map(Some),
    }
}
