//! Decides how much foam the open sea has, and how much each time step makes.
//!
//! The "cover" is the fraction of the sea that is white, and the wind's speed decides it. Foam
//! fades with a half-life, so each time step replaces the amount that would fade from the full
//! cover during that step. `ocean/maps.wgsl` puts the new foam on the steepest crests.
//!
//! A "cascade" is a tiling patch of waves in one band of wavelengths. See `cascades.rs`.

use cookhouse_settings::OceanSettings;
use cookhouse_world::Waves;
use glam::Vec2;

/// The time constant, in seconds, with which a breaking crest turns the water white.
const WHITENING_SECONDS: f32 = 0.15;

/// The share of the cover that lies in streaks along the wind, away from the crests.
const STREAK_SHARE: f32 = 0.25;

/// `ocean/hit.wgsl` skips streaks that cover less than this fraction of the sea. The foam of such
/// streaks is put on the crests instead, so that the total cover stays the same.
const MIN_STREAK_COVER: f32 = 0.002;

/// The standard deviation of a cascade's slope in a moderate wind. A crest can break only where it
/// compresses the surface by more than its cascade's standard deviation. For gentler waves, such as
/// swell, this value replaces that deviation, or else their steepest crests would break too.
const WIND_SEA_SLOPE: f32 = 0.085;

shared_struct! {
    /// The parameters of one time step. `Step` in `ocean/maps.wgsl`, which is the shader
    /// `sea_maps`, describes the fields. The name after `as` is that of a generated test, which
    /// checks that the two layouts agree (see `shared_struct.rs`).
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
    /// The total cover is a power of the wind's speed, after Monahan and Ó Muircheartaigh (1980).
    pub(super) fn new(waves: &Waves, settings: &OceanSettings) -> Self {
        let wind = waves.wind();
        // There is no foam below a wind of 4 m/s, and the law applies in full from 6 m/s.
        let onset = ((wind - 4.0) / 2.0).clamp(0.0, 1.0);
        // Foam never covers more than 60% of the sea.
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
        // To first order, a Gerstner wave compresses the surface by as much as it slopes. Only the
        // two cascades with the longest waves break, so only their slopes are taken.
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
