//! Sources of particles.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::particle_modules::{Initialise, MAX_CAPACITY, MAX_VALUE, Spawn, Update, all_within};
use crate::check::{ensure, ensure_within};

/// Where an emitter's particles are simulated. Both backends give the same particles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ParticleBackend {
    /// The particles are simulated on the GPU, in a compute pass.
    #[default]
    Compute,
    /// The particles are simulated on the CPU, where a program can read them.
    Cpu,
}

/// Point lights that some of the particles carry. Each has its particle's colour, and fades with its opacity.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ParticleLight {
    /// The maximum number of particles that carry a light at once.
    pub count: u32,
    /// The intensity of each light, in candela.
    pub intensity: f32,
    /// The range of each light, in metres.
    pub range: f32,
}

/// A source of particles. Its behaviour is made of modules, each of which is one rule, such as a
/// spawn rate or gravity.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Emitter {
    /// The modules that control when particles spawn.
    pub spawn: Vec<Spawn>,
    /// The modules that set up each new particle.
    pub initialise: Vec<Initialise>,
    /// The modules that change each particle in every step.
    pub update: Vec<Update>,
    /// Where particles are simulated.
    pub backend: ParticleBackend,
    /// The maximum number of live particles. Once it is reached, each new particle replaces the
    /// oldest.
    pub capacity: u32,
    /// Seeds the particles' random numbers.
    pub seed: u32,
    /// How long the emitter has already run when the scene starts, in seconds.
    pub prewarm: f32,
    /// Multiplies the particles' colour.
    pub tint: Vec3,
    /// Above 0, the particles are additive and unlit, and emit their colour times this many nits.
    pub glow: f32,
    /// Particles fade within this many metres in front of a surface.
    pub soft: f32,
    /// Each particle is stretched over the distance that it covers in this many seconds.
    pub stretch: f32,
    /// The shape of the particles, from round spots at 0 to ragged puffs at 1.
    pub wisps: f32,
    /// The lights that the particles carry.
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

impl Emitter {
    /// The maximum number of modules in each of an emitter's lists.
    pub const MAX_MODULES: usize = 16;

    /// The longest that a particle lives, in seconds.
    pub fn lifetime(&self) -> f32 {
        // The last `lifetime` module applies. Without one, a particle lives for 1 second.
        for module in self.initialise.iter().rev() {
            if let Initialise::Lifetime(seconds) = module {
                return seconds.ends()[1];
            }
        }
        1.0
    }

    /// Returns the maximum number of particles that the modules can have alive at once.
    pub fn max_alive(&self) -> f64 {
        // This counts what is spawned within one lifetime, with a margin of 0.02 seconds.
        let window = f64::from(self.lifetime()) + 0.02;
        let peak_count = |spawn: &Spawn| {
            let start = match *spawn {
                Spawn::Burst { at, .. } => f64::from(at),
                Spawn::Rate(_) => 0.0,
            };
            spawn.count_by(start + window).ceil()
        };
        self.spawn.iter().map(peak_count).sum()
    }

    /// Validates the emitter and its modules.
    pub fn check(&self) -> Result<(), &'static str> {
        let longest = self
            .spawn
            .len()
            .max(self.initialise.len())
            .max(self.update.len());
        ensure(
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
        ensure(
            terrains.count() <= 1,
            "an emitter has one `terrain` collider at most",
        )?;
        ensure_within(
            self.capacity,
            1..=MAX_CAPACITY,
            "an emitter holds 1 to 1000000 particles; lower its rate or its lifetime, or give it a `capacity`",
        )?;
        ensure_within(
            self.prewarm,
            0.0..=3600.0,
            "`prewarm` must lie between 0 and 3600",
        )?;
        ensure(
            all_within(&[self.soft, self.stretch], 0.0, 1e3),
            "`soft` and `stretch` must lie between 0 and 1000",
        )?;
        ensure_within(self.wisps, 0.0..=1.0, "`wisps` must lie between 0 and 1")?;
        ensure(
            all_within(&self.tint.extend(self.glow).to_array(), 0.0, 1e9),
            "`tint` and `glow` must lie between 0 and 1e9",
        )?;
        let light_is_valid = |light: ParticleLight| {
            light.count <= 256
                && all_within(&[light.intensity], 0.0, 1e9)
                && all_within(&[light.range], 1e-3, MAX_VALUE)
        };
        ensure(
            self.light.is_none_or(light_is_valid),
            "an emitter's `light` has a `count` up to 256, an `intensity` from 0, and a `range` above 0",
        )
    }
}
