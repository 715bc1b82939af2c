//! Joints between bodies.

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::{Motions, Names};
use crate::check::{ensure, ensure_within};
use crate::lists::{exactly, maybe_place, pair, place, rows};
use crate::scene::Motion;

/// The kind of a joint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ConstraintKind {
    /// The bodies cannot move against each other.
    Fixed,
    /// Only the distance between two points is held.
    Distance,
    /// The body can turn about the axis.
    Hinge,
    /// The body can slide along the axis.
    Slider,
    /// The body can move and turn within the ranges in `travel` and `turn`.
    SixDegree,
}

/// A motor that drives a joint. Hinges use degrees, sliders use metres, and six-degree constraints
/// use both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Motor {
    /// The speed of a hinge in degrees per second, or of a slider in metres per second.
    pub speed: f32,
    /// In place of a speed, the position at which a stiff spring holds the joint.
    pub target: Option<f32>,
    /// The speed of a six-degree constraint along each axis that has `travel`, in metres per
    /// second.
    #[serde(deserialize_with = "exactly")]
    pub linear: [f32; 3],
    /// The speed of a six-degree constraint about each axis that has `turn`, in degrees per second.
    #[serde(deserialize_with = "exactly")]
    pub angular: [f32; 3],
    /// The motor's maximum force in newtons, or torque in newton metres. If absent, it is
    /// unlimited.
    pub force: Option<f32>,
}

/// Joins a body to another, or to the world. Points and axes are in the world, as the scene starts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Constraint {
    /// The name by which scripts drive its motor.
    #[serde(default)]
    pub name: String,
    /// The kind of joint.
    pub kind: ConstraintKind,
    /// The name of an entry with a dynamic body.
    pub body: String,
    /// The name of the other body's entry. If absent, the body is joined to the world.
    pub to: Option<String>,
    /// The point at which the bodies are joined. The default is the body's `position`.
    #[serde(default, deserialize_with = "maybe_place")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<[f64; 3]>"))]
    pub point: Option<DVec3>,
    /// The point at which a distance constraint holds the body, with `point` as its other end. The
    /// default is the body's `position`.
    #[serde(default, deserialize_with = "maybe_place")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<[f64; 3]>"))]
    pub end: Option<DVec3>,
    /// The axis of a hinge or a slider, or the first axis of a six-degree constraint.
    #[serde(default = "along_x", deserialize_with = "place")]
    #[cfg_attr(feature = "schema", schemars(with = "[f64; 3]"))]
    pub axis: DVec3,
    /// The minimum and maximum of a hinge's angle in degrees, or of a slider's travel or a distance
    /// in metres.
    #[serde(default, deserialize_with = "pair")]
    pub limits: Option<[f32; 2]>,
    /// The range in metres along each axis of a six-degree constraint. If empty, all are fixed.
    #[serde(default, deserialize_with = "rows")]
    pub travel: Vec<[f32; 2]>,
    /// The range in degrees about each axis of a six-degree constraint.
    #[serde(default, deserialize_with = "rows")]
    pub turn: Vec<[f32; 2]>,
    /// The friction of a slider in newtons, or of a hinge in newton metres.
    #[serde(default)]
    pub friction: f32,
    /// The motor that drives the joint.
    pub motor: Option<Motor>,
    /// The angle in radians by which a placed scene turns the joint's other axes about `axis`.
    /// Linking fills it in.
    #[serde(skip)]
    pub roll: f64,
}

fn along_x() -> DVec3 {
    DVec3::X
}

impl Constraint {
    /// The rotation from the joint's frame, whose X is `axis`, to the world.
    pub fn frame(&self) -> DQuat {
        DQuat::from_rotation_arc(DVec3::X, self.axis.normalize())
            * DQuat::from_rotation_x(self.roll)
    }

    /// Validates the constraint and the bodies that it references.
    pub fn check(&self, names: Names, motion: Motions) -> Result<(), String> {
        use ConstraintKind::*;
        ensure(
            motion(names.node(&self.body)?) == Some(Motion::Dynamic),
            "a constraint's `body` must be a dynamic body",
        )?;
        if let Some(to) = &self.to {
            ensure(
                motion(names.node(to)?).is_some() && *to != self.body,
                "a constraint's `to` must be another body",
            )?;
        }
        let mut points = self.point.iter().chain(&self.end);
        ensure(
            points.all(|point| point.as_vec3().is_finite()) && self.axis.try_normalize().is_some(),
            "a point is not finite, or the `axis` has no length",
        )?;
        ensure(
            self.end.is_none() || self.kind == Distance,
            "only a distance constraint has an `end`",
        )?;
        ensure(
            self.point.is_some() || self.kind != Distance,
            "a distance constraint needs a `point`",
        )?;
        ensure(
            self.limits.is_none() || matches!(self.kind, Distance | Hinge | Slider),
            "this kind of constraint has no `limits`",
        )?;
        ensure(
            self.friction == 0.0 || matches!(self.kind, Hinge | Slider),
            "only a hinge or a slider has `friction`",
        )?;
        ensure_within(
            self.friction,
            0.0..=1e6,
            "`friction` must be from 0 to 1,000,000",
        )?;
        self.check_limits()?;
        if let Some(motor) = self.motor {
            self.check_motor(motor)?;
        }
        Ok(())
    }

    fn check_limits(&self) -> Result<(), &'static str> {
        use ConstraintKind::*;
        match (self.kind, self.limits) {
            (Distance, Some([min, max])) => ensure(
                [0.0, min, max, 1000.0].is_sorted(),
                "a distance's `limits` rise from 0 to 1,000",
            )?,
            (Hinge, Some(limits)) => ensure(
                spans_zero(limits, 180.0),
                "a hinge's `limits` must lie on either side of 0, within ±180",
            )?,
            (_, Some(limits)) => ensure(
                spans_zero(limits, 1000.0),
                "a slider's `limits` must lie on either side of 0, within ±1,000",
            )?,
            _ => {}
        }
        for (ranges, limit) in [(&self.travel, 1000.0), (&self.turn, 180.0)] {
            ensure(
                ranges.is_empty() || self.kind == SixDegree,
                "only a six-degree constraint has `travel` and `turn`",
            )?;
            let is_valid = [0, 3].contains(&ranges.len())
                && ranges
                    .iter()
                    .all(|&range| range == [0.0; 2] || spans_zero(range, limit));
            ensure(
                is_valid,
                "`travel` and `turn` must be 3 ranges that hold 0, within ±1,000 metres and ±180 degrees",
            )?;
        }
        Ok(())
    }

    fn check_motor(&self, motor: Motor) -> Result<(), &'static str> {
        use ConstraintKind::*;
        let Motor {
            speed,
            target,
            linear,
            angular,
            force,
        } = motor;
        ensure(
            matches!(self.kind, Hinge | Slider | SixDegree),
            "this kind of constraint has no `motor`",
        )?;
        let keys_suit_kind = if self.kind == SixDegree {
            speed == 0.0 && target.is_none()
        } else {
            linear == [0.0; 3] && angular == [0.0; 3]
        };
        ensure(
            keys_suit_kind,
            "a six-degree motor has `linear` and `angular`, and any other has `speed` or `target`",
        )?;
        let (max_speed, max_target) = if self.kind == Slider {
            (250.0, 1000.0)
        } else {
            (1500.0, 180.0)
        };
        ensure(
            speed.abs() <= max_speed
                && angular.iter().all(|rate| rate.abs() <= max_speed)
                && linear.iter().all(|rate| rate.abs() <= 250.0),
            "a motor moves at 250 metres or 1,500 degrees a second at most",
        )?;
        ensure(
            target.is_none_or(|target| target.abs() <= max_target && speed == 0.0),
            "a motor's `target` is within ±180 degrees or ±1,000 metres, and stands in place of `speed`",
        )?;
        ensure(
            force.is_none_or(|force| (0.0..=1e9).contains(&force)),
            "a motor's `force` must be from 0 to 1,000,000,000",
        )
    }
}

/// Whether a range is not empty, contains 0, and stays within `limit` of 0.
fn spans_zero([min, max]: [f32; 2], limit: f32) -> bool {
    [-limit, min, 0.0, max, limit].is_sorted() && min < max
}
