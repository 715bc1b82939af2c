//! The modules that an emitter is built from. Scene files spell them as packs do.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use crate::check::{ensure, ensure_within};
use crate::lists::{exactly, rows, sides, two_colors};

/// The most particles of one emitter.
pub(super) const MAX_CAPACITY: u32 = 1_000_000;

/// The longest life, in seconds.
const MAX_LIFETIME: f32 = 60.0;

/// The most keys of a curve over a particle's life.
const MAX_KEYS: usize = 16;

/// One number, or the ends of a range from which each particle draws its own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(
    untagged,
    expecting = "expected a number, or a list of the least and the most"
)]
pub enum Spread {
    /// The same for all.
    Exactly(f32),
    /// The least and the most.
    Between(#[serde(deserialize_with = "exactly")] [f32; 2]),
}

impl Spread {
    /// The least and the most.
    pub fn ends(self) -> [f32; 2] {
        match self {
            Self::Exactly(value) => [value; 2],
            Self::Between(ends) => ends,
        }
    }

    fn is_within(self, min: f32, max: f32) -> bool {
        let [low, high] = self.ends();
        min <= low && low <= high && high <= max
    }
}

/// Says when particles are born. Several add up.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Spawn {
    /// So many in each second.
    Rate(f32),
    /// Many at once.
    Burst {
        /// How many.
        count: u32,
        /// The seconds until the first burst.
        #[serde(default)]
        at: f32,
        /// The seconds from each to the next, if there are more.
        #[serde(default)]
        every: Option<f32>,
    },
}

/// Sets up a new particle, in the node's space. Places and velocities add up.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Initialise {
    /// Anywhere in a ball of this radius.
    Sphere(f32),
    /// Anywhere in a box of this size.
    Box(
        #[serde(deserialize_with = "sides")]
        #[cfg_attr(feature = "schema", schemars(with = "crate::lists::Sides"))]
        [f32; 3],
    ),
    /// Moving in any direction within a cone.
    Velocity {
        /// The cone's axis.
        #[serde(deserialize_with = "exactly")]
        direction: [f32; 3],
        /// The degrees from the axis to its side.
        #[serde(default)]
        spread: f32,
        /// In metres a second.
        speed: Spread,
    },
    /// In seconds; 1 without this.
    Lifetime(Spread),
    /// Its width in metres; 0.1 without this.
    Size(Spread),
    /// Anywhere between two linear colours; white without this.
    Color(
        #[serde(deserialize_with = "two_colors")]
        #[cfg_attr(feature = "schema", schemars(with = "crate::lists::TwoColors"))]
        [[f32; 3]; 2],
    ),
}

/// What a collider does to a particle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bounce {
    /// The share of its speed into the surface that returns.
    pub bounce: f32,
    /// The share of its speed along the surface that is lost.
    pub friction: f32,
    /// It ends there.
    pub kill: bool,
}

/// Declares [`Update`]. Each collider has the keys of a [`Bounce`] beside its own.
macro_rules! updates {
    ({ $($others:tt)+ } $($(#[$meta:meta])+ $collider:ident { $($fields:tt)* })+) => {
        /// Changes each particle in each step, in the world's space. Forces act in order, then it moves, and then
        /// colliders act in order.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(rename_all = "snake_case", deny_unknown_fields)]
        #[non_exhaustive]
        pub enum Update {
            $($others)+
            $($(#[$meta])+ $collider {
                $($fields)*
                /// See [`Bounce`].
                #[serde(default)]
                bounce: f32,
                /// See [`Bounce`].
                #[serde(default)]
                friction: f32,
                /// See [`Bounce`].
                #[serde(default)]
                kill: bool,
            },)+
        }

        impl Update {
            /// What it does to a particle, if it is a collider.
            pub fn bounce(&self) -> Option<Bounce> {
                match *self {
                    $(Self::$collider { bounce, friction, kill, .. })|+ => Some(Bounce { bounce, friction, kill }),
                    _ => None,
                }
            }
        }
    };
}

updates! {
    {
        /// An acceleration, in metres a second squared.
        Gravity(#[serde(deserialize_with = "exactly")] [f32; 3]),
        /// Its velocity fades at this rate, per second.
        Drag(f32),
        /// Its velocity nears the wind's at this rate.
        Wind(f32),
        /// It is carried by a flow that has no sources or sinks.
        Curl {
            /// About the flow's speed, in metres a second.
            speed: f32,
            /// The width of an eddy, in metres.
            size: f32,
        },
        /// Multiplies its size, with keys evenly spaced from birth to death.
        SizeOverLife(Vec<f32>),
        /// Multiplies its colour and opacity in the same way.
        ColorOverLife(#[serde(deserialize_with = "rows")] Vec<[f32; 4]>),
    }
    /// Keeps it on one side of a plane.
    Plane {
        /// Any point in the plane.
        #[serde(deserialize_with = "exactly")]
        point: [f64; 3],
        /// Towards that side.
        #[serde(deserialize_with = "exactly")]
        normal: [f32; 3],
    }
    /// Keeps it out of a ball.
    Sphere {
        /// The ball's middle.
        #[serde(deserialize_with = "exactly")]
        center: [f64; 3],
        /// In metres.
        radius: f32,
    }
    /// Keeps it out of a box.
    Box {
        /// The least corner.
        #[serde(deserialize_with = "exactly")]
        min: [f64; 3],
        /// The greatest.
        #[serde(deserialize_with = "exactly")]
        max: [f64; 3],
    }
    /// Keeps it above the terrain.
    Terrain {
        /// The metres from the emitter's first place within which the terrain is known.
        reach: f32,
    }
}

impl Spawn {
    pub(super) fn check(&self) -> Result<(), &'static str> {
        match *self {
            Self::Rate(rate) => ensure_within(
                rate,
                0.0..=MAX_VALUE,
                "`rate` must lie between 0 and 1000000",
            ),
            Self::Burst { count, at, every } => ensure(
                count <= MAX_CAPACITY
                    && all_within(&[at], 0.0, MAX_VALUE)
                    && all_within(every.as_slice(), 0.02, MAX_VALUE),
                "a `burst` has a `count` up to 1000000, an `at` from 0, and an `every` from 0.02",
            ),
        }
    }

    /// How many it has made by `time`, a fraction included.
    pub fn count_by(&self, time: f64) -> f64 {
        match *self {
            Self::Rate(rate) => f64::from(rate) * time.max(0.0),
            Self::Burst { at, .. } if time <= f64::from(at) => 0.0,
            Self::Burst { count, at, every } => {
                f64::from(count)
                    * every.map_or(1.0, |every| {
                        ((time - f64::from(at)) / f64::from(every)).ceil()
                    })
            }
        }
    }
}

impl Initialise {
    pub(super) fn check(&self) -> Result<(), &'static str> {
        let size_message = "a size or a radius must lie between 0 and 1000000";
        match *self {
            Self::Sphere(radius) => ensure_within(radius, 0.0..=MAX_VALUE, size_message),
            Self::Box(size) => ensure(all_within(&size, 0.0, MAX_VALUE), size_message),
            Self::Size(size) => ensure(
                size.is_within(0.0, MAX_VALUE),
                "`size` must lie between 0 and 1000000, least first",
            ),
            Self::Velocity {
                direction,
                spread,
                speed,
            } => ensure(
                is_direction(direction)
                    && all_within(&[spread], 0.0, 180.0)
                    && speed.is_within(0.0, MAX_VALUE),
                "a `velocity` has a `direction` with a length, a `spread` up to 180, and a `speed` from 0, least first",
            ),
            Self::Lifetime(seconds) => ensure(
                seconds.is_within(0.02, MAX_LIFETIME),
                "`lifetime` must lie between 0.02 and 60, least first",
            ),
            Self::Color(ends) => ensure(
                all_within(ends.as_flattened(), 0.0, 1.0),
                "`color` must lie between 0 and 1",
            ),
        }
    }
}

/// No length, speed or rate of a module is larger.
pub(super) const MAX_VALUE: f32 = 1e6;

pub(super) fn all_within(values: &[f32], min: f32, max: f32) -> bool {
    values.iter().all(|value| (min..=max).contains(value))
}

fn is_direction(vector: [f32; 3]) -> bool {
    Vec3::from(vector).try_normalize().is_some()
}

impl Update {
    pub(super) fn check(&self) -> Result<(), &'static str> {
        let factors = self
            .bounce()
            .map_or([0.0; 2], |response| [response.bounce, response.friction]);
        ensure(
            all_within(&factors, 0.0, 1.0),
            "`bounce` and `friction` must lie between 0 and 1",
        )?;
        let is_finite_point = |point: [f64; 3]| DVec3::from(point).as_vec3().is_finite();
        let has_keys = |count| (1..=MAX_KEYS).contains(&count);
        match *self {
            Self::Gravity(acceleration) => ensure(
                all_within(&acceleration, -MAX_VALUE, MAX_VALUE),
                "`gravity` must lie within 1000000 of 0",
            ),
            Self::Drag(rate) | Self::Wind(rate) => ensure_within(
                rate,
                0.0..=MAX_VALUE,
                "`drag` and `wind` must lie between 0 and 1000000",
            ),
            Self::Curl { speed, size } => ensure(
                all_within(&[speed], 0.0, MAX_VALUE) && all_within(&[size], 1e-3, MAX_VALUE),
                "a `curl` has a `speed` from 0 and a `size` from 0.001, both up to 1000000",
            ),
            Self::SizeOverLife(ref keys) => ensure(
                has_keys(keys.len()) && all_within(keys, 0.0, MAX_VALUE),
                "`size_over_life` has 1 to 16 keys, each between 0 and 1000000",
            ),
            Self::ColorOverLife(ref keys) => ensure(
                has_keys(keys.len()) && all_within(keys.as_flattened(), 0.0, 1.0),
                "`color_over_life` has 1 to 16 keys, each between 0 and 1",
            ),
            Self::Plane { point, normal, .. } => ensure(
                is_finite_point(point) && is_direction(normal),
                "a `plane` has a finite `point`, and a `normal` with a length",
            ),
            Self::Sphere { center, radius, .. } => ensure(
                is_finite_point(center) && all_within(&[radius], 1e-3, MAX_VALUE),
                "a `sphere` has a finite `center`, and a `radius` from 0.001 to 1000000",
            ),
            Self::Box { min, max, .. } => ensure(
                is_finite_point(min)
                    && is_finite_point(max)
                    && DVec3::from(min).cmplt(max.into()).all(),
                "a `box` has a finite `min` below its `max` on every axis",
            ),
            Self::Terrain { reach, .. } => {
                ensure_within(reach, 1.0..=1e4, "`reach` must lie between 1 and 10000")
            }
        }
    }
}
