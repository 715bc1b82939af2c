//! The modules that an emitter is built from. Scene files and packs use these same types, so the
//! keys have the same names in both.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use crate::check::{ensure, ensure_within};
use crate::lists::{exactly, rows, sides, two_colors};

/// The maximum number of particles in one emitter.
pub(super) const MAX_CAPACITY: u32 = 1_000_000;

/// The longest life, in seconds.
const MAX_LIFETIME: f32 = 60.0;

/// The maximum number of keys in a curve over a particle's life.
const MAX_KEYS: usize = 16;

/// A single number, or a range from which each particle draws a random value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(
    untagged,
    expecting = "expected a number, or a list of the least and the most"
)]
pub enum Spread {
    /// Every particle gets this value.
    Exactly(f32),
    /// Each particle gets a random value between this minimum and maximum.
    Between(#[serde(deserialize_with = "exactly")] [f32; 2]),
}

impl Spread {
    /// Returns the minimum and the maximum.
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

/// A module that controls when particles spawn. The counts of several modules add up.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Spawn {
    /// Spawns this many particles per second.
    Rate(f32),
    /// Spawns many particles at once.
    Burst {
        /// The number of particles in each burst.
        count: u32,
        /// The time until the first burst, in seconds.
        #[serde(default)]
        at: f32,
        /// The time between bursts, in seconds. If absent, there is only one.
        #[serde(default)]
        every: Option<f32>,
    },
}

/// A module that sets up each new particle, in the node's space. Positions and velocities from
/// several modules add up.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Initialise {
    /// Starts the particle at a random point in a sphere of this radius.
    Sphere(f32),
    /// Starts the particle at a random point in a box of this size.
    Box(
        #[serde(deserialize_with = "sides")]
        #[cfg_attr(feature = "schema", schemars(with = "crate::lists::Sides"))]
        [f32; 3],
    ),
    /// Starts the particle moving in a random direction within a cone.
    Velocity {
        /// The cone's axis.
        #[serde(deserialize_with = "exactly")]
        direction: [f32; 3],
        /// The angle from the cone's axis to its side, in degrees.
        #[serde(default)]
        spread: f32,
        /// The initial speed, in metres per second.
        speed: Spread,
    },
    /// Sets the particle's lifetime, in seconds. The default is 1.
    Lifetime(Spread),
    /// Sets the particle's width, in metres. The default is 0.1.
    Size(Spread),
    /// Gives the particle a random colour between two linear colours. The default is white.
    Color(
        #[serde(deserialize_with = "two_colors")]
        #[cfg_attr(feature = "schema", schemars(with = "crate::lists::TwoColors"))]
        [[f32; 3]; 2],
    ),
}

/// A particle's response to hitting a collider.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bounce {
    /// The fraction of the particle's speed into the surface that it keeps as it bounces.
    pub bounce: f32,
    /// The fraction of the particle's speed along the surface that it loses.
    pub friction: f32,
    /// Whether the particle dies when it hits.
    pub kill: bool,
}

/// Declares [`Update`], and adds the keys of a [`Bounce`] to each collider.
macro_rules! updates {
    ({ $($others:tt)+ } $($(#[$meta:meta])+ $collider:ident { $($fields:tt)* })+) => {
        /// A module that changes each particle in every step, in world space. The forces act in
        /// order, then the particle moves, and then the colliders act in order.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(rename_all = "snake_case", deny_unknown_fields)]
        #[non_exhaustive]
        pub enum Update {
            $($others)+
            $($(#[$meta])+ $collider {
                $($fields)*
                /// The fraction of the particle's speed into the surface that it keeps as it
                /// bounces.
                #[serde(default)]
                bounce: f32,
                /// The fraction of the particle's speed along the surface that it loses.
                #[serde(default)]
                friction: f32,
                /// Whether the particle dies when it hits.
                #[serde(default)]
                kill: bool,
            },)+
        }

        impl Update {
            /// Returns the module's collision response, if it is a collider.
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
        /// Accelerates the particle, in metres per second squared.
        Gravity(#[serde(deserialize_with = "exactly")] [f32; 3]),
        /// Slows the particle down at this rate per second.
        Drag(f32),
        /// Brings the particle's velocity towards the wind's at this rate per second.
        Wind(f32),
        /// Carries the particle along in swirling curl noise.
        Curl {
            /// The approximate speed of the flow, in metres per second.
            speed: f32,
            /// The width of an eddy, in metres.
            size: f32,
        },
        /// Multiplies the particle's size by a curve, whose keys are evenly spaced from birth to
        /// death.
        SizeOverLife(Vec<f32>),
        /// Multiplies the particle's colour and opacity by a curve, whose keys are evenly spaced
        /// from birth to death.
        ColorOverLife(#[serde(deserialize_with = "rows")] Vec<[f32; 4]>),
    }
    /// Keeps the particle on one side of a plane.
    Plane {
        /// Any point in the plane.
        #[serde(deserialize_with = "exactly")]
        point: [f64; 3],
        /// The plane's normal, which points to the side that particles stay on.
        #[serde(deserialize_with = "exactly")]
        normal: [f32; 3],
    }
    /// Keeps the particle out of a sphere.
    Sphere {
        /// The centre of the sphere.
        #[serde(deserialize_with = "exactly")]
        center: [f64; 3],
        /// The radius of the sphere, in metres.
        radius: f32,
    }
    /// Keeps the particle out of a box.
    Box {
        /// The box's minimum corner.
        #[serde(deserialize_with = "exactly")]
        min: [f64; 3],
        /// The box's maximum corner.
        #[serde(deserialize_with = "exactly")]
        max: [f64; 3],
    }
    /// Keeps the particle above the terrain.
    Terrain {
        /// The distance from the emitter's starting position within which particles collide, in
        /// metres.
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

    /// Returns how many particles the module has spawned by `time`, including any fraction of one.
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

/// The maximum of any length, speed or rate in a module.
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
