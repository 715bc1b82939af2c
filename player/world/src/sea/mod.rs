//! The sea at one moment, and the query of its surface.

mod shore;
mod spectrum;
mod waves;

pub use waves::{Wave, Waves};

use std::f32::consts::TAU;
use std::sync::{Arc, LazyLock};

use cookhouse_formats::ocean::Bed;
use cookhouse_formats::settings::{OceanSurface, PlayerSettings};
use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};

use crate::World;
use waves::Conditions;

/// Rounds of the search for the water that has moved to a place.
const ROUNDS: u32 = 5;

/// Unit vectors by the first 12 bits of a phase.
static CIRCLE: LazyLock<[Vec2; 4096]> = LazyLock::new(|| {
    std::array::from_fn(|step| Vec2::from_angle(TAU * (step as f32 + 0.5) / 4096.0))
});

/// The sea at one moment.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sea {
    /// The height of still water.
    pub level: f64,
    /// In kilograms a cubic metre.
    pub density: f32,
    /// The same allocation for as long as the conditions last.
    pub waves: Arc<Waves>,
    /// What it shoals against.
    pub bed: Option<Arc<Bed>>,
    /// On the world's clock.
    pub time: f64,
    /// The surf's waves so far, within a [`Self::SET`]. It is summed over time, so a change of period moves no crest.
    pub turns: f64,
}

/// The sea's surface at a place.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SeaSample {
    /// In the world.
    pub height: f64,
    /// It points out of the water.
    pub normal: Vec3,
    /// Of the water there, in metres a second.
    pub velocity: Vec3,
}

/// How some water has moved from where it rests.
#[derive(Default)]
struct Motion {
    offset: Vec3,
    /// The offset's change for each metre along X and along Z.
    changes: [Vec3; 2],
    velocity: Vec3,
}

impl Sea {
    /// No crest rises this many metres above the level, and no water moves that far.
    pub fn reach(&self) -> f32 {
        1.3 * self.waves.significant_height() * self.waves.choppiness().max(1.0) + 0.02
    }

    fn motion(&self, rest: DVec2, time: f64, size: f32) -> Motion {
        const STEP: f32 = 0.05;
        let turns = (self.turns + (time - self.time) / f64::from(self.waves.period)) as f32;
        let waves = &self.waves;
        let shoal = self.shoal(rest, turns);
        let mut sum = Motion {
            offset: shoal.lift,
            ..Motion::default()
        };
        if shoal.lift != Vec3::ZERO {
            let reach = STEP.max(size / 2.0);
            let lift = |step: Vec2| self.shoal(rest + step.as_dvec2(), turns).lift;
            sum.changes =
                Vec2::AXES.map(|axis| (lift(axis * reach) - lift(-axis * reach)) / (2.0 * reach));
            let rising =
                (self.shoal(rest, turns + STEP / waves.period).lift.y - shoal.lift.y) / STEP;
            sum.velocity = Vec3::new(shoal.flow.x, rising, shoal.flow.y);
        }
        // Phases have 2³² to a turn, so they wrap by themselves.
        let tiles = Waves::TEXELS
            .map(|texel| f64::from((32.0 / texel).round()) / (32.0 * f64::from(waves.side)));
        let places = tiles.map(|own| ((rest * own).fract_gl() * 4_294_967_296.0).as_uvec2());
        let clock = Waves::clock(time);
        let circle = &*CIRCLE;
        for wave in waves.summed() {
            let cascade = wave.cascade as usize;
            let (direction, count) = wave.polar;
            let amplitude = wave.amplitude
                * shoal.gains[cascade]
                * (1.25 - 1.25 * count * size).clamp(0.0, 1.0);
            let along = wave.index.as_uvec2().wrapping_mul(places[cascade]);
            let timed = wave.harmonic.wrapping_mul(clock);
            let Vec2 { x: cos, y: sin } = circle[(wave
                .phase
                .wrapping_add(along.x)
                .wrapping_add(along.y)
                .wrapping_sub(timed)
                >> 20) as usize];
            let flat = Vec3::new(direction.x, 0.0, direction.y) * waves.choppiness();
            let change = (flat * cos + Vec3::Y * sin) * (-TAU * amplitude);
            sum.offset += (Vec3::Y * cos - flat * sin) * amplitude;
            sum.changes = [0, 1].map(|axis| sum.changes[axis] + change * wave.turns[axis]);
            sum.velocity -= change * (wave.harmonic as f32 / Waves::LOOP as f32);
        }
        sum
    }

    /// The surface at an X and a Z, at a time near [`Self::time`], as something of `size` metres feels it: shorter
    /// waves are left out. Of the spectral surface it knows only [`Waves::summed`].
    pub fn sample(&self, position: DVec2, time: f64, size: f32) -> SeaSample {
        let mut rest = position;
        let mut motion = self.motion(position, time, size);
        for _ in 0..ROUNDS {
            let miss = (position - rest).as_vec2() - motion.offset.xz();
            if miss.length() < 1e-3 + size / 20.0 {
                break;
            }
            // Newton's step along the miss, kept short where the surface is about to fold.
            let along = miss.normalize();
            let stretch = 1.0
                + (motion.changes[0] * along.x + motion.changes[1] * along.y)
                    .xz()
                    .dot(along);
            rest += (miss / stretch.max(0.6)).as_dvec2();
            motion = self.motion(rest, time, size);
        }
        let normal = (Vec3::Z + motion.changes[1]).cross(Vec3::X + motion.changes[0]);
        let normal = normal.with_y(normal.y.max(0.1)).normalize();
        SeaSample {
            height: self.level + f64::from(motion.offset.y),
            normal,
            velocity: motion.velocity,
        }
    }

    /// The surface's height at an X and a Z, now.
    pub fn height(&self, position: DVec2) -> f64 {
        self.sample(position, self.time, 0.0).height
    }
}

impl World {
    /// Gives the scene's sea its bed. Call it once, before [`Self::catch_up`].
    pub fn with_bed(mut self, bed: Bed) -> Self {
        self.bed = Some(bed.into());
        self
    }

    /// The sea as of the last [`Self::catch_up`], if there is one.
    pub fn sea(&self) -> Option<&Sea> {
        self.sea.as_ref()
    }

    /// The sea now, under these settings.
    pub fn sea_under(&self, settings: &PlayerSettings) -> Option<Sea> {
        let ocean = self
            .scene
            .ocean
            .filter(|_| settings.ocean.surface != OceanSurface::None)?;
        let conditions =
            Conditions::new(settings, self.climate.outdoors(settings).weather.wind_speed);
        let last = self.sea.as_ref();
        let kept = last.filter(|last| last.waves.conditions == conditions);
        let waves = kept.map_or_else(|| Waves::new(conditions).into(), |last| last.waves.clone());
        let (since, turns) = last.map_or((0.0, 0.0), |last| (last.time, last.turns));
        let turns = (turns + (self.time() - since) / f64::from(waves.period)).rem_euclid(Sea::SET);
        let bed = self.bed.clone();
        let density = settings.ocean.density;
        Some(Sea {
            level: ocean.level,
            density,
            waves,
            bed,
            time: self.time(),
            turns,
        })
    }
}

impl PartialEq for Waves {
    fn eq(&self, other: &Self) -> bool {
        self.conditions == other.conditions
    }
}
