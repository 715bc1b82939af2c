//! The clock and the weather. The settings say what they should be, and the climate remembers how they got there.

mod astronomy;
mod daylight;
mod lightning;
mod weather;

pub use astronomy::Heavens;
pub use daylight::Daylight;
pub use lightning::{Strike, WeatherEvent};
pub use weather::Weather;

use cookhouse_formats::settings::{ClockSettings, PlayerSettings, WeatherKind};
use glam::{DVec2, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use lightning::Storm;
use weather::Forecast;

/// The wind at the clouds, over that at the ground.
const WIND_ALOFT: f32 = 2.5;

/// The sky and the weather at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outdoors {
    /// The weather, with the fields that the user has set in place of its own.
    pub weather: Weather,
    /// Where the sun, the moon and the stars are.
    pub heavens: Heavens,
    /// In metres a second.
    pub wind: Vec3,
    /// How far the clouds have drifted along X and Z, in metres.
    pub cloud_drift: DVec2,
    /// The strike that lights the sky now, and how brightly, from 0 to 1.
    pub flash: Option<(Strike, f32)>,
}

/// A setting that the climate moves on.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Driven<T> {
    /// What the user last set, and what that has become.
    values: Option<[T; 2]>,
}

impl<T> Default for Driven<T> {
    fn default() -> Self {
        Self { values: None }
    }
}

impl<T: Copy + PartialEq> Driven<T> {
    fn as_set(&self, now: T) -> T {
        self.values
            .filter(|[_, last]| *last == now)
            .map_or(now, |[set, _]| set)
    }

    fn note(&mut self, is_driven: bool, before: T, after: T) {
        self.values = is_driven.then(|| [self.as_set(before), after]);
    }
}

/// What the clock and the weather carry from one moment to the next.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Climate {
    seconds: f64,
    /// The clock's day and time, finer than the settings hold them.
    days: f64,
    cloud_drift: DVec2,
    forecast: Forecast,
    storm: Storm,
    clock: Driven<(u32, f32)>,
    kind: Driven<WeatherKind>,
}

fn day_and_time(days: f64) -> (u32, f32) {
    (days as u32, days.fract() as f32)
}

fn along(degrees: f32, length: f32) -> Vec2 {
    Vec2::from_angle(degrees.to_radians()) * length
}

impl Climate {
    fn days(&self, clock: &ClockSettings) -> f64 {
        let is_untouched = day_and_time(self.days) == (clock.day, clock.time);
        if is_untouched {
            self.days
        } else {
            f64::from(clock.day) + f64::from(clock.time)
        }
    }

    /// Goes on to `time`, and writes the clock's time and the cycle's weather into the settings.
    pub(crate) fn advance_to(&mut self, time: f64, settings: &mut PlayerSettings) {
        let seconds = (time - self.seconds).max(0.0);
        let clock = &mut settings.clock;
        let before = ((clock.day, clock.time), settings.weather.kind);
        if clock.auto_advance {
            self.days = (self.days(clock) + seconds / f64::from(clock.day_length)) % 1e6;
            (clock.day, clock.time) = day_and_time(self.days);
        }
        self.clock
            .note(clock.auto_advance, before.0, (clock.day, clock.time));
        self.forecast.advance(seconds, &mut settings.weather);
        self.kind
            .note(settings.weather.auto_cycle, before.1, settings.weather.kind);
        let weather = self.forecast.weather(settings);
        let clouds = &settings.clouds;
        let speed = clouds.wind_speed.unwrap_or(WIND_ALOFT * weather.wind_speed);
        self.cloud_drift += along(
            clouds.wind_direction.unwrap_or(settings.wind.direction),
            speed,
        )
        .as_dvec2()
            * seconds;
        self.storm
            .advance(self.seconds..time, weather.lightning, settings.weather.seed);
        self.seconds = time;
    }

    /// The settings with a running clock and a cycling weather put back to where they were last set.
    pub fn as_set(&self, mut settings: PlayerSettings) -> PlayerSettings {
        (settings.clock.day, settings.clock.time) =
            self.clock.as_set((settings.clock.day, settings.clock.time));
        settings.weather.kind = self.kind.as_set(settings.weather.kind);
        settings
    }

    /// The sky and the weather now, under these settings.
    pub fn outdoors(&self, settings: &PlayerSettings) -> Outdoors {
        let weather = self.forecast.weather(settings);
        let wind = along(settings.wind.direction, weather.wind_speed);
        Outdoors {
            weather,
            heavens: Heavens::new(self.days(&settings.clock), &settings.clock, &settings.moon),
            wind: Vec3::new(wind.x, 0.0, wind.y),
            cloud_drift: self.cloud_drift,
            flash: self.storm.flash(self.seconds),
        }
    }

    /// What happened in the last stretch of time that passed.
    pub fn events(&self) -> &[WeatherEvent] {
        &self.storm.events
    }
}
