//! Decides how much foam the open sea has, and how much each time step makes.
//!
//! The wind sets the cover, and the waves set where it lies. Each step makes as much foam as fades
//! from that cover in the same time, on the steepest crests. `ocean/maps.wgsl` finds those crests.

use cookhouse_settings::OceanSettings;
use cookhouse_world::Waves;
use glam::Vec2;

/// The seconds in which a breaking crest turns the water white.
const WHITENING_SECONDS: f32 = 0.15;

/// The share of the cover that lies in streaks along the wind, away from the crests.
const STREAK_SHARE: f32 = 0.25;

/// `ocean/hit.wgsl` skips streaks that cover less than this, so the crests then get their share.
const MIN_STREAK_COVER: f32 = 0.002;

/// The standard deviation of a cascade's slope in a moderate wind. Gentler waves, such as swell,
/// are measured against this instead of their own, so that they do not break.
const WIND_SEA_SLOPE: f32 = 0.085;

shared_struct! {
    pub(super) struct Step in sea_maps as step_matches_its_shader {
        typical_compressions: Vec2,
        foam_decay: f32,
        foam_growth: f32,
        pub(super) new_foam: f32,
        _end: u32,
    }
}

/// The fractions of the sea that foam covers in a steady wind.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct FoamCover {
    /// The foam that breaking crests have left.
    pub(super) crests: f32,
    pub(super) streaks: f32,
}

impl FoamCover {
    /// The total follows Monahan and Ó Muircheartaigh (1980). No foam forms in a light breeze.
    pub(super) fn new(waves: &Waves, settings: &OceanSettings) -> Self {
        let wind = waves.wind();
        let onset = ((wind - 4.0) / 2.0).clamp(0.0, 1.0);
        let total = (3.84e-6 * wind.powf(3.41) * onset * settings.foam).min(0.6);
        let streaks = if total * STREAK_SHARE > MIN_STREAK_COVER {
            total * STREAK_SHARE
        } else {
            0.0
        };
        Self {
            crests: total - streaks,
            streaks,
        }
    }
}

impl Step {
    /// Returns a step of `seconds`, which brings the crests' foam towards the fraction `cover` of
    /// the sea.
    pub(super) fn new(waves: &Waves, cover: f32, seconds: f32, half_life: f32) -> Self {
        let foam_decay = (-seconds / half_life).exp2();
        // To first order, a trochoid compresses the surface by as much as it slopes.
        let slopes = Vec2::from_slice(&waves.slopes);
        Self {
            typical_compressions: slopes.max(Vec2::splat(WIND_SEA_SLOPE)),
            foam_decay,
            foam_growth: 1.0 - (-seconds / WHITENING_SECONDS).exp(),
            new_foam: cover * (1.0 - foam_decay),
            _end: 0,
        }
    }

    /// Makes the step start from a sea without foam.
    pub(super) fn clear_old_foam(&mut self) {
        self.foam_decay = 0.0;
    }
}
