//! Runs the clock and the weather. The settings give the target values, and the [`Climate`] stores
//! the state that moves smoothly towards them.

use cookhouse_settings::{ClockSettings, PlayerSettings, WeatherKind};
use glam::{DVec2, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::astronomy::CelestialBodies;
use super::lightning::{Strike, Thunderstorm, WeatherEvent};
use super::weather::{Weather, WeatherCycle};

/// The ratio of the wind's speed at the clouds to its speed at the ground.
const CLOUD_WIND_RATIO: f32 = 2.5;

/// The count of days wraps around at this number.
const MAX_DAYS: f64 = 1e6;

/// The sky and the weather at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outdoors {
    /// The weather, with any fields that the settings override.
    pub weather: Weather,
    /// Where the sun, the moon and the stars are.
    pub celestial: CelestialBodies,
    /// The wind's velocity, in metres per second.
    pub wind: Vec3,
    /// How far the clouds have drifted along X and Z, in metres.
    pub cloud_drift: DVec2,
    /// The lightning strike that lights the sky now, and its brightness from 0 to 1.
    pub flash: Option<(Strike, f32)>,
}

/// Remembers the user's last value for a setting that the climate changes automatically.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct DrivenSetting<T> {
    /// The value that the user set, and the value that the climate last wrote in its place.
    values: Option<[T; 2]>,
}

impl<T> Default for DrivenSetting<T> {
    fn default() -> Self {
        Self { values: None }
    }
}

impl<T: Copy + PartialEq> DrivenSetting<T> {
    /// The value that the user last set, given the setting's current value.
    fn user_value(&self, current: T) -> T {
        match self.values {
            Some([user_value, written]) if written == current => user_value,
            _ => current,
        }
    }

    /// Records the setting's value before and after an update of the climate.
    fn record(&mut self, is_driven: bool, before: T, after: T) {
        self.values = if is_driven {
            Some([self.user_value(before), after])
        } else {
            None
        };
    }
}

/// The state that the clock and the weather carry from one moment to the next.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Climate {
    /// The world's time at the last update.
    seconds: f64,
    /// The clock's day and time of day, with more precision than the settings have.
    days: f64,
    cloud_drift: DVec2,
    #[serde(rename = "forecast")]
    weather_cycle: WeatherCycle,
    storm: Thunderstorm,
    /// This tracks the settings `clock.day` and `clock.time`.
    clock: DrivenSetting<(u32, f32)>,
    /// This tracks the setting `weather.kind`.
    kind: DrivenSetting<WeatherKind>,
}

fn day_and_time(days: f64) -> (u32, f32) {
    (days as u32, days.fract() as f32)
}

fn wind_velocity(direction_degrees: f32, speed: f32) -> Vec2 {
    Vec2::from_angle(direction_degrees.to_radians()) * speed
}

impl Climate {
    /// The clock's reading in days. That is the precise `self.days`, unless the user has changed
    /// `clock.day` or `clock.time` since it was written to them.
    fn days(&self, clock: &ClockSettings) -> f64 {
        if day_and_time(self.days) == (clock.day, clock.time) {
            self.days
        } else {
            f64::from(clock.day) + f64::from(clock.time)
        }
    }

    /// Advances to the world's `time`, and writes the time of day and the weather into the
    /// settings.
    pub(crate) fn advance_to(&mut self, time: f64, settings: &mut PlayerSettings) {
        let seconds = (time - self.seconds).max(0.0);
        self.advance_clock(seconds, &mut settings.clock);

        let previous_kind = settings.weather.kind;
        self.weather_cycle.advance(seconds, &mut settings.weather);
        self.kind.record(
            settings.weather.auto_cycle,
            previous_kind,
            settings.weather.kind,
        );
        let weather = self.weather_cycle.weather(settings);

        let clouds = &settings.clouds;
        let cloud_speed = clouds
            .wind_speed
            .unwrap_or(CLOUD_WIND_RATIO * weather.wind_speed);
        let cloud_direction = clouds.wind_direction.unwrap_or(settings.wind.direction);
        self.cloud_drift += wind_velocity(cloud_direction, cloud_speed).as_dvec2() * seconds;

        self.storm
            .advance(self.seconds..time, weather.lightning, settings.weather.seed);
        self.seconds = time;
    }

    fn advance_clock(&mut self, seconds: f64, clock: &mut ClockSettings) {
        let before = (clock.day, clock.time);
        if clock.auto_advance {
            self.days = (self.days(clock) + seconds / f64::from(clock.day_length)) % MAX_DAYS;
            (clock.day, clock.time) = day_and_time(self.days);
        }
        self.clock
            .record(clock.auto_advance, before, (clock.day, clock.time));
    }

    /// Returns `settings` with `clock.day`, `clock.time` and `weather.kind` put back to the values
    /// that the user last gave them, if the climate has changed them since.
    pub fn user_settings(&self, mut settings: PlayerSettings) -> PlayerSettings {
        let clock = &mut settings.clock;
        (clock.day, clock.time) = self.clock.user_value((clock.day, clock.time));
        settings.weather.kind = self.kind.user_value(settings.weather.kind);
        settings
    }

    /// The sky and the weather now, with these settings.
    pub fn outdoors(&self, settings: &PlayerSettings) -> Outdoors {
        let weather = self.weather_cycle.weather(settings);
        let wind = wind_velocity(settings.wind.direction, weather.wind_speed);
        Outdoors {
            weather,
            celestial: CelestialBodies::new(
                self.days(&settings.clock),
                &settings.clock,
                &settings.moon,
            ),
            wind: Vec3::new(wind.x, 0.0, wind.y),
            cloud_drift: self.cloud_drift,
            flash: self.storm.flash(self.seconds),
        }
    }

    /// The lightning and thunder of the last update.
    pub fn events(&self) -> &[WeatherEvent] {
        &self.storm.events
    }
}
