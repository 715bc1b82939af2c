//! The settings that shape the waves.

use cookhouse_settings::{OceanSurface, PlayerSettings};
use glam::Vec2;

use super::spectrum::WaveTrain;

/// Faster winds are clamped to this, in metres per second.
const MAX_WIND_SPEED: f32 = 40.0;

/// Everything that shapes the waves. The waves are computed again only when this changes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SeaConditions {
    /// The wind sea, which the local wind raises, and then the swell, which comes from far away.
    pub(super) trains: [WaveTrain; 2],
    /// The depth of the open sea, in metres.
    pub(super) depth: f32,
    pub(super) choppiness: f32,
    pub(super) seed: u32,
    /// Whether the surface comes from an FFT, rather than from a few Gerstner waves.
    pub(super) is_spectral: bool,
}

impl SeaConditions {
    /// The wind sea is driven by `weather_wind_speed`, unless the setting `wind_sea.speed`
    /// overrides it.
    pub(crate) fn new(settings: &PlayerSettings, weather_wind_speed: f32) -> Self {
        let PlayerSettings {
            ocean,
            wind_sea,
            swell,
            wind,
            ..
        } = settings;
        let wind_sea_direction = wind_sea.direction.unwrap_or(wind.direction);
        let wind_sea = WaveTrain {
            wind_speed: wind_sea
                .speed
                .unwrap_or(weather_wind_speed)
                .min(MAX_WIND_SPEED),
            // The settings give each fetch in kilometres.
            fetch: wind_sea.fetch * 1000.0,
            heading: Vec2::from_angle(wind_sea_direction.to_radians()),
            spread: wind_sea.spread.to_radians(),
            swell_strength: None,
        };
        let swell = WaveTrain {
            wind_speed: swell.speed.min(MAX_WIND_SPEED),
            fetch: swell.fetch * 1000.0,
            heading: Vec2::from_angle(swell.direction.to_radians()),
            spread: swell.spread.to_radians(),
            swell_strength: Some(swell.strength),
        };
        Self {
            trains: [wind_sea, swell],
            depth: ocean.depth,
            choppiness: ocean.choppiness,
            seed: ocean.seed,
            is_spectral: ocean.surface == OceanSurface::Spectral,
        }
    }
}
