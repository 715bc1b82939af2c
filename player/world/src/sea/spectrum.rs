//! A wave train's spectrum: JONSWAP (Hasselmann and others, 1973) in water of finite depth (TMA; Bouws and others,
//! 1985), spread over directions as by Longuet-Higgins and others (1963).

use std::f32::consts::PI;

use cookhouse_formats::ocean::GRAVITY;
use glam::Vec2;

/// The fetch, over the wind's speed squared by gravity, at which the peak is Pierson and Moskowitz's.
const FULL_SEA: f32 = 17_000.0;

const PEAK_ENHANCEMENT: f32 = 3.3;

/// The share of the variance that swell's loss of short waves would leave. It is made up for.
const LONG_SHARE: f32 = 0.847;

/// Short waves spread as widely as this exponent says, which gives their slopes Cox and Munk's anisotropy.
const WIDEST: f32 = 2.0;

/// The dispersion relation, in radians a second.
pub(super) fn frequency(wavenumber: f32, depth: f32) -> f32 {
    (GRAVITY * wavenumber * (wavenumber * depth).tanh()).sqrt()
}

/// The group's speed over the crests'.
fn group_share(relative_depth: f32) -> f32 {
    0.5 + relative_depth / (2.0 * relative_depth.min(20.0)).sinh()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Train {
    /// In metres a second.
    pub(super) wind: f32,
    /// In metres.
    pub(super) fetch: f32,
    pub(super) heading: Vec2,
    /// In radians.
    pub(super) spread: f32,
    /// If it is swell: the share of its height that arrives.
    pub(super) arrives: Option<f32>,
}

impl Train {
    fn age(&self) -> f32 {
        (GRAVITY * self.fetch / (self.wind * self.wind)).min(FULL_SEA)
    }

    /// In radians a second.
    pub(super) fn peak(&self) -> f32 {
        22.0 * GRAVITY / (self.wind.max(0.01) * self.age().cbrt())
    }

    /// The height's variance for each unit of wavenumber.
    pub(super) fn density(&self, wavenumber: f32, depth: f32) -> f32 {
        let own = frequency(wavenumber, depth);
        let peak = self.peak();
        let group = group_share(wavenumber * depth);
        let ratio = own / peak;
        let width = if own < peak { 0.07 } else { 0.09 };
        let jonswap = 0.076 * self.age().powf(-0.22) * GRAVITY * GRAVITY / own.powi(5)
            * (-1.25 / ratio.powi(4)).exp()
            * PEAK_ENHANCEMENT.powf((-0.5 * ((ratio - 1.0) / width).powi(2)).exp());
        let kitaigorodskii = (wavenumber * depth).tanh().powi(2) / (2.0 * group);
        let left = self.arrives.map_or(1.0, |share| {
            share * share * (-(ratio / 2.0).powi(4)).exp() / LONG_SHARE
        });
        jonswap * kitaigorodskii * left * group * own / wavenumber
    }

    /// The `s` of the spread, which is the half angle's cosine to the power of `2s`.
    pub(super) fn exponent(&self, wavenumber: f32, depth: f32) -> f32 {
        let at_peak = 2.0 / (self.spread * self.spread) - 1.0;
        (at_peak
            * (frequency(wavenumber, depth) / self.peak())
                .max(1.0)
                .powf(-1.6))
        .max(at_peak.min(WIDEST))
    }
}

/// What makes a spread's integral 1. It is Γ(s + 1) / 2√π Γ(s + ½), to a part in a thousand.
pub(super) fn spread_scale(exponent: f32) -> f32 {
    ((exponent + 0.25 + 0.0683 / (1.0 + 1.9 * exponent)) / (4.0 * PI)).sqrt()
}
