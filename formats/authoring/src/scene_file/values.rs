//! Numbers and colours as scene files spell them, with the checks that several tables share.

use std::ops::RangeInclusive;

use glam::{DQuat, DVec3, DVec4, EulerRot, Vec3};
use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

/// A number that is finite, as a single-precision float too.
#[derive(Clone, Copy, JsonSchema)]
#[schemars(transparent)]
pub(super) struct Number(pub(super) f64);

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = f64::deserialize(deserializer)?;
        if (number as f32).is_finite() {
            Ok(Self(number))
        } else {
            Err(D::Error::custom("the number is not finite"))
        }
    }
}

fn numbers<'de, D: Deserializer<'de>, const N: usize>(from: D) -> Result<[f64; N], D::Error> {
    cookhouse_formats::lists::exactly(from)
        .map(|numbers: [Number; N]| numbers.map(|number| number.0))
}

/// Exactly three numbers.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(transparent)]
pub(super) struct Triple(#[serde(deserialize_with = "numbers")] pub(super) [f64; 3]);

/// Exactly two numbers.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(transparent)]
pub(super) struct Pair(#[serde(deserialize_with = "numbers")] pub(super) [f64; 2]);

/// One factor for all axes, or one for each.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a finite number, or a list of 3")]
pub(super) enum Scale {
    Uniform(Number),
    Axes(Triple),
}

impl Triple {
    pub(super) fn vector(self) -> DVec3 {
        self.0.into()
    }
}

impl Scale {
    pub(super) fn vector(&self) -> DVec3 {
        match self {
            Self::Uniform(factor) => DVec3::splat(factor.0),
            Self::Axes(factors) => factors.vector(),
        }
    }
}

/// Converts a `rotation`, which is three angles in degrees or a quaternion.
pub(super) fn rotation(numbers: &[Number]) -> Result<DQuat, &'static str> {
    match *numbers {
        [pitch, yaw, roll] => Ok(DQuat::from_euler(
            EulerRot::YXZ,
            yaw.0.to_radians(),
            pitch.0.to_radians(),
            roll.0.to_radians(),
        )),
        [x, y, z, w] => {
            let unit = DVec4::new(x.0, y.0, z.0, w.0).try_normalize();
            Ok(DQuat::from_vec4(
                unit.ok_or("the quaternion has no length")?,
            ))
        }
        _ => Err("`rotation` must be 3 angles in degrees, or a quaternion of 4 numbers"),
    }
}

/// Returns the number that is written, or else `default`.
pub(super) fn number_or(number: Option<Number>, default: f64) -> f64 {
    number.map_or(default, |number| number.0)
}

/// Narrows `value` to single precision, or fails with `message` if it lies outside `range`.
pub(super) fn in_range(
    value: f64,
    range: RangeInclusive<f64>,
    message: &'static str,
) -> Result<f32, &'static str> {
    if range.contains(&value) {
        Ok(value as f32)
    } else {
        Err(message)
    }
}

/// Checks an intensity or a channel of a colour.
pub(super) fn non_negative(value: f64) -> Result<f32, &'static str> {
    in_range(
        value,
        0.0..=f64::INFINITY,
        "an intensity or a colour cannot be negative",
    )
}

/// Checks a linear colour, which is white if it is not written.
pub(super) fn color_or_white(color: Option<Triple>) -> Result<[f32; 3], &'static str> {
    let [red, green, blue] = color.map_or([1.0; 3], |color| color.0);
    Ok([
        non_negative(red)?,
        non_negative(green)?,
        non_negative(blue)?,
    ])
}

/// Checks the `opacity`, `roughness` or `metallic` of an overlay or a decal.
pub(super) fn material_factor(factor: Option<Number>) -> Result<Option<f32>, &'static str> {
    match factor.map(|factor| factor.0 as f32) {
        Some(factor) if !(0.0..=1.0).contains(&factor) => {
            Err("`opacity`, `roughness` and `metallic` must be from 0 to 1")
        }
        factor => Ok(factor),
    }
}

/// Checks how far the wind bends a model, which is 0 if it is not written.
pub(super) fn sway(sway: Option<f32>) -> Result<f32, &'static str> {
    in_range(
        sway.unwrap_or(0.0).into(),
        0.0..=1.0,
        "`sway` must be from 0 to 1",
    )
}

/// Checks the corners of a box.
pub(super) fn box_bounds(min: Triple, max: Triple) -> Result<[Vec3; 2], &'static str> {
    let min = min.vector().as_vec3();
    let max = max.vector().as_vec3();
    if min.cmplt(max).all() {
        Ok([min, max])
    } else {
        Err("`min` must be below `max` on every axis")
    }
}
