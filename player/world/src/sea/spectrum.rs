//! The spectrum of one wave train.
//!
//! It is JONSWAP (Hasselmann and others, 1973) in water of finite depth (TMA; Bouws and others,
//! 1985), spread over directions as by Longuet-Higgins and others (1963).

use std::f32::consts::PI;

use cookhouse_formats::ocean::GRAVITY;
use glam::Vec2;

/// The dimensionless fetch of a fully developed sea, whose peak is Pierson and Moskowitz's.
const FULLY_DEVELOPED_FETCH: f32 = 17_000.0;

/// JONSWAP's γ.
const PEAK_ENHANCEMENT: f32 = 3.3;

/// The fraction of the variance that is left once swell has lost its short waves. The swell's
/// spectrum is divided by it, to keep its total variance.
const SWELL_VARIANCE_FRACTION: f32 = 0.847;

/// The spreading exponent of short waves, which gives their slopes Cox and Munk's anisotropy.
const MIN_SPREAD_EXPONENT: f32 = 2.0;

/// The dispersion relation. The result is in radians per second.
pub(super) fn angular_frequency(wavenumber: f32, depth: f32) -> f32 {
    (GRAVITY * wavenumber * (wavenumber * depth).tanh()).sqrt()
}

/// The group velocity divided by the phase velocity. `relative_depth` is wavenumber times depth.
fn group_velocity_ratio(relative_depth: f32) -> f32 {
    0.5 + relative_depth / (2.0 * relative_depth.min(20.0)).sinh()
}

/// The waves that one wind raises: either the local wind sea, or swell from far away.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct WaveTrain {
    /// The wind's speed, in metres per second.
    pub(super) wind_speed: f32,
    /// The distance over which the wind has blown, in metres.
    pub(super) fetch: f32,
    /// The direction of travel, as a unit vector in X and Z.
    pub(super) heading: Vec2,
    /// The standard deviation of the direction, in radians.
    pub(super) spread: f32,
    /// For swell, the fraction of its height that arrives.
    pub(super) swell_strength: Option<f32>,
}

impl WaveTrain {
    fn dimensionless_fetch(&self) -> f32 {
        (GRAVITY * self.fetch / (self.wind_speed * self.wind_speed)).min(FULLY_DEVELOPED_FETCH)
    }

    /// The angular frequency at which the spectrum peaks, in radians per second.
    pub(super) fn peak_frequency(&self) -> f32 {
        22.0 * GRAVITY / (self.wind_speed.max(0.01) * self.dimensionless_fetch().cbrt())
    }

    /// The variance of the height per unit of wavenumber.
    pub(super) fn density(&self, wavenumber: f32, depth: f32) -> f32 {
        let frequency = angular_frequency(wavenumber, depth);
        let peak = self.peak_frequency();
        let ratio = frequency / peak;

        // These constants, like the 22 in the peak frequency, are JONSWAP's published fits.
        let alpha = 0.076 * self.dimensionless_fetch().powf(-0.22);
        let sigma = if frequency < peak { 0.07 } else { 0.09 };
        let pierson_moskowitz =
            alpha * GRAVITY * GRAVITY / frequency.powi(5) * (-1.25 / ratio.powi(4)).exp();
        let peak_shape = (-0.5 * ((ratio - 1.0) / sigma).powi(2)).exp();
        let jonswap = pierson_moskowitz * PEAK_ENHANCEMENT.powf(peak_shape);

        let group_ratio = group_velocity_ratio(wavenumber * depth);
        let kitaigorodskii_depth_factor = (wavenumber * depth).tanh().powi(2) / (2.0 * group_ratio);
        let swell_factor = match self.swell_strength {
            Some(strength) => {
                strength * strength * (-(ratio / 2.0).powi(4)).exp() / SWELL_VARIANCE_FRACTION
            }
            None => 1.0,
        };
        let per_frequency = jonswap * kitaigorodskii_depth_factor * swell_factor;
        // Multiplying by the group velocity converts from frequency to wavenumber.
        per_frequency * group_ratio * frequency / wavenumber
    }

    /// The exponent `s` of the spreading function, `cos(θ / 2)^(2s)`.
    pub(super) fn spread_exponent(&self, wavenumber: f32, depth: f32) -> f32 {
        let at_peak = 2.0 / (self.spread * self.spread) - 1.0;
        let above_peak = (angular_frequency(wavenumber, depth) / self.peak_frequency()).max(1.0);
        let exponent = at_peak * above_peak.powf(-1.6);
        exponent.max(at_peak.min(MIN_SPREAD_EXPONENT))
    }
}

/// The factor that makes the spreading function integrate to 1. It approximates
/// Γ(s + 1) / (2√π Γ(s + ½)) to a part in a thousand.
pub(super) fn spread_normalization(exponent: f32) -> f32 {
    ((exponent + 0.25 + 0.0683 / (1.0 + 1.9 * exponent)) / (4.0 * PI)).sqrt()
}
