//! Joints between bodies.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Motions, Names, need};
use crate::lists::{exactly, maybe_place, pair, place, rows};
use crate::scene::Motion;

/// What a constraint leaves free.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ConstraintKind {
    /// Nothing.
    Fixed,
    /// All but the distance between two points.
    Distance,
    /// Turning about its axis.
    Hinge,
    /// Moving along its axis.
    Slider,
    /// What its `travel` and `turn` allow.
    SixDegree,
}

/// Drives a hinge in degrees, a slider in metres, or a six-degree constraint in both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Motor {
    /// What a hinge or a slider moves by in a second.
    pub speed: f32,
    /// Or where a stiff spring holds it.
    pub target: Option<f32>,
    /// A six-degree constraint's metres a second along each axis that has `travel`.
    #[serde(deserialize_with = "exactly")]
    pub linear: [f32; 3],
    /// Its degrees a second about each that has `turn`.
    #[serde(deserialize_with = "exactly")]
    pub angular: [f32; 3],
    /// The most newtons, or newton metres; unbounded if absent.
    pub force: Option<f32>,
}

/// Joins a body to another, or to the world. Points and axes are in the world, as the scene starts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Constraint {
    /// By which scripts drive its motor.
    #[serde(default)]
    pub name: String,
    /// What it leaves free.
    pub kind: ConstraintKind,
    /// A dynamic body's entry.
    pub body: String,
    /// Another body's; the world if absent.
    pub to: Option<String>,
    /// Where they are joined; the body's `position` if absent.
    #[serde(default, deserialize_with = "maybe_place")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<[f64; 3]>"))]
    pub point: Option<DVec3>,
    /// Where a distance constraint holds the body, at its other end from `point`; the body's `position` if absent.
    #[serde(default, deserialize_with = "maybe_place")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<[f64; 3]>"))]
    pub end: Option<DVec3>,
    /// A hinge's or a slider's, and the first of a six-degree constraint's.
    #[serde(default = "along_x", deserialize_with = "place")]
    #[cfg_attr(feature = "schema", schemars(with = "[f64; 3]"))]
    pub axis: DVec3,
    /// The least and the most of a hinge's degrees, a slider's metres, or a distance.
    #[serde(default, deserialize_with = "pair")]
    pub limits: Option<[f32; 2]>,
    /// The same along each axis of a six-degree constraint. All are fixed if there are none.
    #[serde(default, deserialize_with = "rows")]
    pub travel: Vec<[f32; 2]>,
    /// The same about each, in degrees.
    #[serde(default, deserialize_with = "rows")]
    pub turn: Vec<[f32; 2]>,
    /// The newtons, or newton metres, that resist a hinge or a slider.
    #[serde(default)]
    pub friction: f32,
    /// What drives it.
    pub motor: Option<Motor>,
}

fn along_x() -> DVec3 {
    DVec3::X
}

impl Constraint {
    /// Says what is wrong with the constraint.
    pub fn check(&self, names: Names, motion: Motions) -> Result<(), String> {
        use ConstraintKind::*;
        need(
            motion(names.node(&self.body)?) == Some(Motion::Dynamic),
            "a constraint's `body` is a dynamic body",
        )?;
        if let Some(to) = &self.to {
            need(
                motion(names.node(to)?).is_some() && *to != self.body,
                "a constraint's `to` is another body",
            )?;
        }
        let is = |kinds: &[ConstraintKind]| kinds.contains(&self.kind);
        let mut points = self.point.iter().chain(&self.end);
        need(
            points.all(|point| point.as_vec3().is_finite()) && self.axis.try_normalize().is_some(),
            "a point is not finite, or the `axis` has no length",
        )?;
        need(
            self.end.is_none() || is(&[Distance]),
            "only a distance constraint has an `end`",
        )?;
        need(
            self.point.is_some() || !is(&[Distance]),
            "a distance constraint needs a `point`",
        )?;
        need(
            self.limits.is_none() || is(&[Distance, Hinge, Slider]),
            "this kind of constraint has no `limits`",
        )?;
        need(
            self.friction == 0.0 || is(&[Hinge, Slider]),
            "only a hinge or a slider has `friction`",
        )?;
        need(
            (0.0..=1e6).contains(&self.friction),
            "`friction` is from 0 to 1,000,000",
        )?;
        let spans = |[least, most]: [f32; 2], reach: f32| {
            [-reach, least, 0.0, most, reach].is_sorted() && least < most
        };
        match (self.kind, self.limits) {
            (Distance, Some([least, most])) => need(
                [0.0, least, most, 1000.0].is_sorted(),
                "a distance's `limits` rise from 0 to 1,000",
            )?,
            (Hinge, Some(limits)) => need(
                spans(limits, 180.0),
                "a hinge's `limits` lie on either side of 0, within ±180",
            )?,
            (_, Some(limits)) => need(
                spans(limits, 1000.0),
                "a slider's `limits` lie on either side of 0, within ±1,000",
            )?,
            _ => {}
        }
        for (ranges, reach) in [(&self.travel, 1000.0), (&self.turn, 180.0)] {
            need(
                ranges.is_empty() || is(&[SixDegree]),
                "only a six-degree constraint has `travel` and `turn`",
            )?;
            let is_sound = [0, 3].contains(&ranges.len())
                && ranges
                    .iter()
                    .all(|&own| own == [0.0; 2] || spans(own, reach));
            need(
                is_sound,
                "`travel` and `turn` are 3 ranges that hold 0, within ±1,000 metres and ±180 degrees",
            )?;
        }
        let Some(Motor {
            speed,
            target,
            linear,
            angular,
            force,
        }) = self.motor
        else {
            return Ok(());
        };
        need(
            is(&[Hinge, Slider, SixDegree]),
            "this kind of constraint has no `motor`",
        )?;
        let suits = if is(&[SixDegree]) {
            speed == 0.0 && target.is_none()
        } else {
            [linear, angular] == [[0.0; 3]; 2]
        };
        need(
            suits,
            "a six-degree motor has `linear` and `angular`, and any other has `speed` or `target`",
        )?;
        let (fastest, furthest) = if is(&[Slider]) {
            (250.0, 1000.0)
        } else {
            (1500.0, 180.0)
        };
        need(
            [speed]
                .iter()
                .chain(&angular)
                .all(|own| own.abs() <= fastest)
                && linear.iter().all(|own| own.abs() <= 250.0),
            "a motor moves at 250 metres or 1,500 degrees a second at most",
        )?;
        need(
            target.is_none_or(|target| target.abs() <= furthest && speed == 0.0),
            "a motor's `target` is within ±180 degrees or ±1,000 metres, and stands in place of `speed`",
        )?;
        need(
            force.is_none_or(|force| (0.0..=1e9).contains(&force)),
            "a motor's `force` is from 0 to 1,000,000,000",
        )
    }
}
