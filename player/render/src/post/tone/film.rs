//! Grain, the vignette, colour fringes, sharpening and the grade. See `film/camera_effects.wgsl`.

use cookhouse_math::color::luminance;
use cookhouse_settings::{FilmSettings, LensSettings, PlayerSettings};
use glam::Vec3;

/// The wavelengths of red, green and blue, in metres.
const WAVELENGTHS: Vec3 = Vec3::new(612e-9, 549e-9, 464e-9);

/// The second constant of Planck's law, in metres times kelvin.
const SECOND_RADIATION_CONSTANT: f32 = 0.014_387_77;

/// The grain changes this often in a second, as a film's frames do.
const GRAIN_RATE: f64 = 24.0;

shared_struct! {
    pub(crate) struct Film in tone as film_matches_its_shader {
        balance: Vec3,
        contrast: f32,
        shadows: Vec3,
        saturation: f32,
        highlights: Vec3,
        vignette: f32,
        aberration: f32,
        sharpen: f32,
        grain: f32,
        frame: i32,
    }
}

impl Film {
    /// Returns `None` if the settings would change nothing.
    pub(crate) fn of(settings: &PlayerSettings, time: f64) -> Option<Self> {
        let FilmSettings {
            grain,
            sharpen,
            temperature,
            tint,
            contrast,
            saturation,
            shadows,
            highlights,
            ..
        } = settings.film;
        let &LensSettings {
            vignette,
            aberration,
            ..
        } = &settings.lens;
        let neutral = FilmSettings::default();
        let planck_denominator =
            |kelvin: f32| (SECOND_RADIATION_CONSTANT / (WAVELENGTHS * kelvin)).exp() - 1.0;
        // The white balance is the ratio of two black bodies' spectra, with the tint on green.
        let gains = planck_denominator(temperature) / planck_denominator(neutral.temperature)
            * Vec3::new(1.0, (-tint).exp2(), 1.0);
        let balance = gains / luminance(gains);
        let frame = (time * GRAIN_RATE).rem_euclid(65_536.0) as i32;
        let shadows = shadows.into();
        let highlights = highlights.into();
        let film = Self {
            balance,
            contrast,
            shadows,
            saturation,
            highlights,
            vignette,
            aberration,
            sharpen,
            grain,
            frame,
        };
        (settings.film != neutral || vignette > 0.0 || aberration > 0.0).then_some(film)
    }
}
