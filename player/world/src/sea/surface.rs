//! The sea at one moment, and queries of its surface.

use std::f32::consts::TAU;
use std::sync::{Arc, LazyLock};

use cookhouse_formats::ocean::Seabed;
use glam::{DVec2, UVec2, Vec2, Vec3, Vec3Swizzles};

use super::shore::{self, ShoreEffect, shore_effect};
use super::waves::{FULL_TURN, Waves};

/// Waves move water sideways, so a query searches for the rest position of the water that has moved
/// to the queried position. The search takes at most this many steps.
const MAX_SEARCH_ITERATIONS: u32 = 5;

/// The steps of the finite differences that give the surf's slope and velocity.
const DIFFERENCE_METRES: f32 = 0.05;
const DIFFERENCE_SECONDS: f32 = 0.05;

/// The table [`UNIT_CIRCLE`] is indexed by this many of the top bits of a 32-bit phase.
const CIRCLE_BITS: u32 = 12;
const CIRCLE_ENTRIES: usize = 1 << CIRCLE_BITS;

/// A table of cosines and sines.
static UNIT_CIRCLE: LazyLock<[Vec2; CIRCLE_ENTRIES]> = LazyLock::new(|| {
    std::array::from_fn(|step| Vec2::from_angle(TAU * (step as f32 + 0.5) / CIRCLE_ENTRIES as f32))
});

/// The sea at one moment.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sea {
    /// The height of still water, in metres.
    pub level: f64,
    /// The water's density, in kilograms per cubic metre.
    pub density: f32,
    /// The waves of the open sea. The pointer stays the same for as long as the conditions do.
    pub waves: Arc<Waves>,
    /// The sea bed that the waves shoal against.
    pub bed: Option<Arc<Seabed>>,
    /// The moment, on the world's clock.
    pub time: f64,
    /// How many surf waves of the current set of [`Self::WAVES_PER_SET`] have passed. It is
    /// accumulated over time, so that a change in the waves' period moves no crest.
    pub surf_phase: f64,
}

/// The sea's surface at one position.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SeaSample {
    /// The Y coordinate in world space.
    pub height: f64,
    /// The unit normal, which points out of the water.
    pub normal: Vec3,
    /// The water's velocity, in metres per second.
    pub velocity: Vec3,
}

/// How some water has moved from its rest position.
#[derive(Default)]
struct Displacement {
    offset: Vec3,
    /// The derivatives of the offset along X and along Z.
    along_x: Vec3,
    along_z: Vec3,
    velocity: Vec3,
}

impl Sea {
    /// The surf comes in sets, which repeat after this many waves.
    pub const WAVES_PER_SET: f64 = shore::WAVES_PER_SET;

    /// A bound, in metres, on how high a crest rises and how far any water moves.
    pub fn max_displacement(&self) -> f32 {
        1.3 * self.waves.significant_height() * self.waves.choppiness().max(1.0) + 0.02
    }

    /// The height of the surf before it shoals, in metres.
    pub fn surf_height(&self) -> f32 {
        shore::surf_height(&self.waves)
    }

    fn shore_effect(&self, rest_position: DVec2, surf_phase: f32) -> ShoreEffect {
        shore_effect(&self.waves, self.bed.as_deref(), rest_position, surf_phase)
    }

    /// The displacement by the surf and all the waves that are longer than `size`.
    fn displacement(&self, rest_position: DVec2, time: f64, size: f32) -> Displacement {
        let surf_phase =
            (self.surf_phase + (time - self.time) / f64::from(self.waves.period)) as f32;
        let shore = self.shore_effect(rest_position, surf_phase);
        let mut total = Displacement {
            offset: shore.displacement,
            ..Displacement::default()
        };
        if shore.displacement != Vec3::ZERO {
            let step = DIFFERENCE_METRES.max(size / 2.0);
            let surf_at = |offset: Vec2| {
                self.shore_effect(rest_position + offset.as_dvec2(), surf_phase)
                    .displacement
            };
            let derivative =
                |axis: Vec2| (surf_at(axis * step) - surf_at(-axis * step)) / (2.0 * step);
            total.along_x = derivative(Vec2::X);
            total.along_z = derivative(Vec2::Y);

            let later_phase = surf_phase + DIFFERENCE_SECONDS / self.waves.period;
            let later = self.shore_effect(rest_position, later_phase);
            let vertical_speed = (later.displacement.y - shore.displacement.y) / DIFFERENCE_SECONDS;
            total.velocity = Vec3::new(shore.current.x, vertical_speed, shore.current.y);
        }
        self.add_waves(&mut total, rest_position, time, size, shore.cascade_gains);
        total
    }

    /// Sums the Gerstner waves, each scaled by the gain of its cascade (its band of wavelengths;
    /// see `waves.rs`). Phases are 32-bit fractions of a turn, so they wrap by themselves.
    fn add_waves(
        &self,
        total: &mut Displacement,
        rest_position: DVec2,
        time: f64,
        size: f32,
        cascade_gains: [f32; 3],
    ) {
        let waves = &self.waves;
        let tile_positions: [UVec2; 3] = Waves::TEXEL_SIZES.map(|texel_size| {
            // A texel's size is `32 / n` metres for an integer `n`. Recovering `n` keeps the phase
            // exact far from the origin.
            let texels_in_32_metres = f64::from((32.0 / texel_size).round());
            let tiles_per_metre = texels_in_32_metres / (32.0 * f64::from(waves.resolution));
            ((rest_position * tiles_per_metre).fract_gl() * FULL_TURN).as_uvec2()
        });
        let loop_phase = Waves::loop_phase(time);
        let circle = &*UNIT_CIRCLE;
        for wave in waves.gerstner_waves() {
            let cascade = wave.cascade as usize;
            // A wave counts fully if it is at least five times as long as `size`, and not at all if
            // it is shorter than `size`.
            let size_fade = (1.25 - 1.25 * wave.cycles_per_metre * size).clamp(0.0, 1.0);
            let amplitude = wave.amplitude * cascade_gains[cascade] * size_fade;

            let spatial_phase = wave.index.as_uvec2().wrapping_mul(tile_positions[cascade]);
            let temporal_phase = wave.harmonic.wrapping_mul(loop_phase);
            let phase = wave
                .phase
                .wrapping_add(spatial_phase.x)
                .wrapping_add(spatial_phase.y)
                .wrapping_sub(temporal_phase);
            let Vec2 { x: cos, y: sin } = circle[(phase >> (32 - CIRCLE_BITS)) as usize];

            let horizontal =
                Vec3::new(wave.direction.x, 0.0, wave.direction.y) * waves.choppiness();
            let change_per_cycle = (horizontal * cos + Vec3::Y * sin) * (-TAU * amplitude);
            total.offset += (Vec3::Y * cos - horizontal * sin) * amplitude;
            total.along_x += change_per_cycle * wave.spatial_frequency.x;
            total.along_z += change_per_cycle * wave.spatial_frequency.y;
            total.velocity -=
                change_per_cycle * (wave.harmonic as f32 / Waves::LOOP_SECONDS as f32);
        }
    }

    /// Samples the surface at an X and Z, at a time near [`Self::time`].
    ///
    /// Waves shorter than `size` metres are left out, because a floating object of that size does
    /// not feel them. Of the spectral surface, only [`Waves::gerstner_waves`] are included.
    pub fn sample(&self, position: DVec2, time: f64, size: f32) -> SeaSample {
        let tolerance = 1e-3 + size / 20.0;
        let mut rest_position = position;
        let mut displacement = self.displacement(rest_position, time, size);
        for _ in 0..MAX_SEARCH_ITERATIONS {
            let error = (position - rest_position).as_vec2() - displacement.offset.xz();
            if error.length() < tolerance {
                break;
            }
            // This is Newton's step along the error, kept short where the surface is about to fold.
            let direction = error.normalize();
            let along_error =
                displacement.along_x * direction.x + displacement.along_z * direction.y;
            let derivative = 1.0 + along_error.xz().dot(direction);
            rest_position += (error / derivative.max(0.6)).as_dvec2();
            displacement = self.displacement(rest_position, time, size);
        }
        let mut normal = (Vec3::Z + displacement.along_z).cross(Vec3::X + displacement.along_x);
        // The normal keeps pointing up where the surface folds over.
        normal.y = normal.y.max(0.1);
        SeaSample {
            height: self.level + f64::from(displacement.offset.y),
            normal: normal.normalize(),
            velocity: displacement.velocity,
        }
    }

    /// The surface's current height at an X and Z.
    pub fn height(&self, position: DVec2) -> f64 {
        self.sample(position, self.time, 0.0).height
    }
}
