//! Lists, for `deserialize_with`. TOML's reader would drop any more than an array has room for.

use std::marker::PhantomData;

use serde::de::value::SeqAccessDeserializer;
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

fn fit<T, const N: usize, E: Error>(all: Vec<T>) -> Result<[T; N], E> {
    all.try_into()
        .map_err(|all: Vec<T>| E::custom(format!("expected {N} numbers, found {}", all.len())))
}

/// Exactly `N` numbers.
pub fn exactly<'de, D: Deserializer<'de>, T: Deserialize<'de>, const N: usize>(
    from: D,
) -> Result<[T; N], D::Error> {
    struct Whole<T, const N: usize>(PhantomData<T>);
    impl<'de, T: Deserialize<'de>, const N: usize> Visitor<'de> for Whole<T, N> {
        type Value = [T; N];

        fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
            write!(out, "a list of {N} numbers")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<[T; N], A::Error> {
            fit(Vec::deserialize(SeqAccessDeserializer::new(list))?)
        }
    }
    from.deserialize_tuple(N, Whole(PhantomData))
}

/// [`exactly`], for use inside another type.
struct Row<T, const N: usize>([T; N]);

impl<'de, T: Deserialize<'de>, const N: usize> Deserialize<'de> for Row<T, N> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        exactly(from).map(Self)
    }
}

/// Exactly two, if there are any.
pub(crate) fn pair<'de, D: Deserializer<'de>>(from: D) -> Result<Option<[f32; 2]>, D::Error> {
    Ok(Option::deserialize(from)?.map(|Row(pair)| pair))
}

pub(crate) fn triple<'de, D: Deserializer<'de>>(from: D) -> Result<glam::Vec3, D::Error> {
    exactly(from).map(glam::Vec3::from_array)
}

pub(crate) fn point<'de, D: Deserializer<'de>>(from: D) -> Result<glam::DVec2, D::Error> {
    exactly(from).map(glam::DVec2::from_array)
}

/// A list of texts, or one that stands for a list of itself.
pub(crate) fn one_or_more<
    'de,
    D: Deserializer<'de>,
    T: TryFrom<String, Error: std::fmt::Display>,
>(
    from: D,
) -> Result<Vec<T>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a text, or a list of texts")]
    enum Texts {
        One(String),
        More(Vec<String>),
    }
    let texts = match Texts::deserialize(from)? {
        Texts::One(text) => vec![text],
        Texts::More(texts) => texts,
    };
    texts
        .into_iter()
        .map(|text| T::try_from(text).map_err(D::Error::custom))
        .collect()
}

/// Any number of lists of exactly `N`.
pub(crate) fn rows<'de, D: Deserializer<'de>, const N: usize>(
    from: D,
) -> Result<Vec<[f32; N]>, D::Error> {
    Ok(Vec::deserialize(from)?
        .into_iter()
        .map(|Row(row)| row)
        .collect())
}

/// Two colours, or one that stands for both.
pub(crate) fn two_colors<'de, D: Deserializer<'de>>(from: D) -> Result<[[f32; 3]; 2], D::Error> {
    #[derive(Deserialize)]
    #[serde(
        untagged,
        expecting = "expected a colour of 3 numbers, or a list of two colours"
    )]
    enum Colors {
        One([f32; 3]),
        Two([[f32; 3]; 2]),
    }
    Colors::deserialize(from).map(|own| match own {
        Colors::One(color) => [color; 2],
        Colors::Two(colors) => colors,
    })
}

/// Three lengths, or one that stands for all.
pub(crate) fn sides<'de, D: Deserializer<'de>>(from: D) -> Result<[f32; 3], D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a number, or a list of 3")]
    enum Sides {
        One(f32),
        Three([f32; 3]),
    }
    Sides::deserialize(from).map(|own| match own {
        Sides::One(side) => [side; 3],
        Sides::Three(sides) => sides,
    })
}

pub(crate) fn place<'de, D: Deserializer<'de>>(from: D) -> Result<glam::DVec3, D::Error> {
    exactly(from).map(glam::DVec3::from_array)
}

pub(crate) fn maybe_place<'de, D: Deserializer<'de>>(
    from: D,
) -> Result<Option<glam::DVec3>, D::Error> {
    Ok(Option::deserialize(from)?.map(|Row(place)| glam::DVec3::from_array(place)))
}

pub(crate) fn places<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<glam::DVec3>, D::Error> {
    Ok(Vec::deserialize(from)?
        .into_iter()
        .map(|Row(place)| glam::DVec3::from_array(place))
        .collect())
}

/// Red, green, blue and, unless it is 1, opacity.
pub(crate) fn paint<'de, D: Deserializer<'de>>(from: D) -> Result<Option<[f32; 4]>, D::Error> {
    let color = |all: Vec<f32>| match all[..] {
        _ if !all.iter().all(|own| (0.0..=1.0).contains(own)) => {
            Err(Error::custom("a colour's numbers are from 0 to 1"))
        }
        [r, g, b] => Ok([r, g, b, 1.0]),
        _ => fit(all),
    };
    Option::deserialize(from)?.map(color).transpose()
}
