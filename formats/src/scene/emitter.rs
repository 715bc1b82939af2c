//! Sources of particles, and the modules that they are built from. Scene files spell the modules as packs do.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use crate::lists::{exactly, rows, sides, two_colors};

/// Where an emitter's particles are moved. Both give the same particles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ParticleBackend {
    /// In a compute pass.
    #[default]
    Compute,
    /// In the world, where a program can read them.
    Cpu,
}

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

    fn is_within(self, least: f32, most: f32) -> bool {
        let [low, high] = self.ends();
        least <= low && low <= high && high <= most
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

/// Point lights that some of the particles carry. Each has its particle's colour, and fades with its opacity.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ParticleLight {
    /// The most at once.
    pub count: u32,
    /// In candela.
    pub intensity: f32,
    /// In metres.
    pub range: f32,
}

/// A source of particles.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Emitter {
    /// When they are born.
    pub spawn: Vec<Spawn>,
    /// How they start.
    pub initialise: Vec<Initialise>,
    /// How they change.
    pub update: Vec<Update>,
    /// Where they are moved.
    pub backend: ParticleBackend,
    /// The most at once. Beyond it, each new one replaces the oldest.
    pub capacity: u32,
    /// Picks their random numbers.
    pub seed: u32,
    /// The seconds for which it has run when the scene starts.
    pub prewarm: f32,
    /// Multiplies their colour.
    pub tint: Vec3,
    /// Above 0, they add this many nits times their colour, and are neither lit nor hide anything.
    pub glow: f32,
    /// They fade within this many metres in front of a surface.
    pub soft: f32,
    /// They are drawn as long as the way that they go in this many seconds.
    pub stretch: f32,
    /// From round spots at 0 to ragged puffs at 1.
    pub wisps: f32,
    /// The lights that they carry.
    pub light: Option<ParticleLight>,
}

impl Default for Emitter {
    fn default() -> Self {
        Self {
            spawn: Vec::new(),
            initialise: Vec::new(),
            update: Vec::new(),
            backend: ParticleBackend::Compute,
            capacity: 1,
            seed: 0,
            prewarm: 0.0,
            tint: Vec3::ONE,
            glow: 0.0,
            soft: 0.2,
            stretch: 0.0,
            wisps: 0.0,
            light: None,
        }
    }
}

/// No length, speed or rate of a module is larger.
const LARGE: f32 = 1e6;

fn all_within(values: &[f32], least: f32, most: f32) -> bool {
    values.iter().all(|value| (least..=most).contains(value))
}

fn need(holds: bool, rule: &'static str) -> Result<(), &'static str> {
    holds.then_some(()).ok_or(rule)
}

fn is_direction(vector: [f32; 3]) -> bool {
    Vec3::from(vector).try_normalize().is_some()
}

impl Spawn {
    fn check(&self) -> Result<(), &'static str> {
        match *self {
            Self::Rate(rate) => need(
                all_within(&[rate], 0.0, LARGE),
                "`rate` must lie between 0 and 1000000",
            ),
            Self::Burst { count, at, every } => need(
                count <= Emitter::MAX_CAPACITY
                    && all_within(&[at], 0.0, LARGE)
                    && all_within(every.as_slice(), 0.02, LARGE),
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
    fn check(&self) -> Result<(), &'static str> {
        let sizes = "a size or a radius must lie between 0 and 1000000";
        match *self {
            Self::Sphere(radius) => need(all_within(&[radius], 0.0, LARGE), sizes),
            Self::Box(size) => need(all_within(&size, 0.0, LARGE), sizes),
            Self::Size(size) => need(
                size.is_within(0.0, LARGE),
                "`size` must lie between 0 and 1000000, least first",
            ),
            Self::Velocity {
                direction,
                spread,
                speed,
            } => need(
                is_direction(direction)
                    && all_within(&[spread], 0.0, 180.0)
                    && speed.is_within(0.0, LARGE),
                "a `velocity` has a `direction` with a length, a `spread` up to 180, and a `speed` from 0, least first",
            ),
            Self::Lifetime(seconds) => need(
                seconds.is_within(0.02, Emitter::MAX_LIFETIME),
                "`lifetime` must lie between 0.02 and 60, least first",
            ),
            Self::Color(ends) => need(
                all_within(ends.as_flattened(), 0.0, 1.0),
                "`color` must lie between 0 and 1",
            ),
        }
    }
}

impl Update {
    fn check(&self) -> Result<(), &'static str> {
        let shares = self
            .bounce()
            .map_or([0.0; 2], |own| [own.bounce, own.friction]);
        need(
            all_within(&shares, 0.0, 1.0),
            "`bounce` and `friction` must lie between 0 and 1",
        )?;
        let is_place = |point: [f64; 3]| DVec3::from(point).as_vec3().is_finite();
        let has_keys = |count| (1..=Emitter::MAX_KEYS).contains(&count);
        match *self {
            Self::Gravity(pull) => need(
                all_within(&pull, -LARGE, LARGE),
                "`gravity` must lie within 1000000 of 0",
            ),
            Self::Drag(rate) | Self::Wind(rate) => need(
                all_within(&[rate], 0.0, LARGE),
                "`drag` and `wind` must lie between 0 and 1000000",
            ),
            Self::Curl { speed, size } => need(
                all_within(&[speed], 0.0, LARGE) && all_within(&[size], 1e-3, LARGE),
                "a `curl` has a `speed` from 0 and a `size` from 0.001, both up to 1000000",
            ),
            Self::SizeOverLife(ref keys) => need(
                has_keys(keys.len()) && all_within(keys, 0.0, LARGE),
                "`size_over_life` has 1 to 16 keys, each between 0 and 1000000",
            ),
            Self::ColorOverLife(ref keys) => need(
                has_keys(keys.len()) && all_within(keys.as_flattened(), 0.0, 1.0),
                "`color_over_life` has 1 to 16 keys, each between 0 and 1",
            ),
            Self::Plane { point, normal, .. } => need(
                is_place(point) && is_direction(normal),
                "a `plane` has a finite `point`, and a `normal` with a length",
            ),
            Self::Sphere { center, radius, .. } => need(
                is_place(center) && all_within(&[radius], 1e-3, LARGE),
                "a `sphere` has a finite `center`, and a `radius` from 0.001 to 1000000",
            ),
            Self::Box { min, max, .. } => need(
                is_place(min) && is_place(max) && DVec3::from(min).cmplt(max.into()).all(),
                "a `box` has a finite `min` below its `max` on every axis",
            ),
            Self::Terrain { reach, .. } => need(
                all_within(&[reach], 1.0, 1e4),
                "`reach` must lie between 1 and 10000",
            ),
        }
    }
}

impl Emitter {
    /// The most particles of one emitter.
    pub const MAX_CAPACITY: u32 = 1_000_000;
    /// The longest life, in seconds.
    pub const MAX_LIFETIME: f32 = 60.0;
    /// The most modules in each of its lists.
    pub const MAX_MODULES: usize = 16;
    /// The most keys over a life.
    pub const MAX_KEYS: usize = 16;

    /// The longest that a particle lives, in seconds.
    pub fn lifetime(&self) -> f32 {
        let own = |module: &Initialise| {
            if let Initialise::Lifetime(own) = module {
                Some(own.ends()[1])
            } else {
                None
            }
        };
        self.initialise.iter().rev().find_map(own).unwrap_or(1.0)
    }

    /// The most particles that its modules can have alive at once.
    pub fn most_alive(&self) -> f64 {
        let first = |spawn: &Spawn| {
            if let Spawn::Burst { at, .. } = *spawn {
                f64::from(at)
            } else {
                0.0
            }
        };
        let span = f64::from(self.lifetime()) + 0.02;
        self.spawn
            .iter()
            .map(|spawn| spawn.count_by(first(spawn) + span).ceil())
            .sum()
    }

    /// Says what is wrong with one that cannot run.
    pub fn check(&self) -> Result<(), &'static str> {
        let longest = self
            .spawn
            .len()
            .max(self.initialise.len())
            .max(self.update.len());
        need(
            longest <= Self::MAX_MODULES,
            "each list has 16 modules at most",
        )?;
        self.spawn.iter().try_for_each(Spawn::check)?;
        self.initialise.iter().try_for_each(Initialise::check)?;
        self.update.iter().try_for_each(Update::check)?;
        let terrains = self
            .update
            .iter()
            .filter(|module| matches!(module, Update::Terrain { .. }));
        need(
            terrains.count() <= 1,
            "an emitter has one `terrain` collider at most",
        )?;
        need(
            (1..=Self::MAX_CAPACITY).contains(&self.capacity),
            "an emitter holds 1 to 1000000 particles; lower its rate or its lifetime, or give it a `capacity`",
        )?;
        need(
            all_within(&[self.prewarm], 0.0, 3600.0),
            "`prewarm` must lie between 0 and 3600",
        )?;
        need(
            all_within(&[self.soft, self.stretch], 0.0, 1e3),
            "`soft` and `stretch` must lie between 0 and 1000",
        )?;
        need(
            all_within(&[self.wisps], 0.0, 1.0),
            "`wisps` must lie between 0 and 1",
        )?;
        need(
            all_within(&self.tint.extend(self.glow).to_array(), 0.0, 1e9),
            "`tint` and `glow` lie between 0 and 1e9",
        )?;
        let is_fit = |light: ParticleLight| {
            light.count <= 256
                && all_within(&[light.intensity], 0.0, 1e9)
                && all_within(&[light.range], 1e-3, LARGE)
        };
        need(
            self.light.is_none_or(is_fit),
            "an emitter's `light` has a `count` up to 256, an `intensity` from 0, and a `range` above 0",
        )
    }
}
