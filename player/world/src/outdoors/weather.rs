//! The kinds of weather, and the transitions between them.

use cookhouse_math::curve::cubic_ease;
use cookhouse_settings::{CloudMode, PlayerSettings, WeatherKind, WeatherSettings};
use serde::{Deserialize, Serialize};

use crate::random::Rng;

/// Declares [`Weather`] from a table. Each row has a field, the setting that overrides it, and its
/// value in each kind of weather.
macro_rules! weather {
    ($($field:ident = $section:ident.$setting:ident $values:expr;)+) => {
        /// Everything that the weather drives.
        #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub struct Weather {
            $(#[doc = concat!("See the setting `", stringify!($section), ".", stringify!($setting), "`.")]
            pub $field: f32,)+
        }

        impl Weather {
            fn preset(kind: WeatherKind) -> Self {
                Self { $($field: $values[kind as usize],)+ }
            }

            fn lerp(self, other: Self, fraction: f32) -> Self {
                Self { $($field: self.$field * (1.0 - fraction) + other.$field * fraction,)+ }
            }

            fn with_overrides(self, settings: &PlayerSettings) -> Self {
                Self { $($field: settings.$section.$setting.unwrap_or(self.$field),)+ }
            }
        }
    };
}

weather! {
    //                                   clear   cloudy  overcast foggy  rain    storm   snow
    haze = sky.haze                     [0.03,   0.04,   0.1,    0.15,   0.15,   0.15,   0.15];
    coverage = clouds.coverage          [0.0,    0.22,   1.0,    0.9,    1.0,    1.0,    1.0];
    cloud_density = clouds.density      [1.0,    1.2,    0.9,    0.6,    1.0,    1.4,    0.7];
    fluffiness = clouds.fluffiness      [0.8,    0.8,    0.5,    0.2,    0.55,   0.9,    0.35];
    cloud_height = clouds.height        [1400.0, 1400.0, 1100.0, 700.0,  900.0,  800.0,  900.0];
    cloud_thickness = clouds.thickness  [1200.0, 1400.0, 1200.0, 700.0,  2000.0, 3200.0, 1500.0];
    cirrus = clouds.cirrus              [0.25,   0.3,    0.0,    0.0,    0.0,    0.0,    0.0];
    fog_density = fog.density           [0.0,    0.0,    5e-5,   0.012,  5e-4,   2.5e-4, 6e-4];
    fog_falloff = fog.falloff           [200.0,  200.0,  400.0,  80.0,   500.0,  400.0,  400.0];
    wind_speed = wind.speed             [4.0,    6.0,    6.0,    1.0,    7.0,    18.0,   3.0];
    rain = weather.rain                 [0.0,    0.0,    0.0,    0.0,    0.55,   1.0,    0.0];
    snow = weather.snow                 [0.0,    0.0,    0.0,    0.0,    0.0,    0.0,    1.0];
    wetness = weather.wetness           [0.0,    0.0,    0.0,    0.25,   0.85,   1.0,    0.0];
    snow_cover = weather.snow_cover     [0.0,    0.0,    0.0,    0.0,    0.0,    0.0,    1.0];
    lightning = weather.lightning       [0.0,    0.0,    0.0,    0.0,    0.0,    8.0,    0.0];
}

/// The kinds that the automatic cycle may pick next. A kind that is listed twice is twice as
/// likely.
fn successors(kind: WeatherKind) -> &'static [WeatherKind] {
    use WeatherKind::*;
    match kind {
        Clear => &[Cloudy, Cloudy, Cloudy, Foggy],
        Cloudy => &[Clear, Overcast],
        Overcast => &[Cloudy, Cloudy, Rain, Rain, Snow],
        Foggy => &[Clear, Cloudy],
        Rain => &[Storm, Overcast, Cloudy],
        Storm => &[Rain],
        _ => &[Overcast],
    }
}

/// A period with one kind of weather, including the transition into it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct WeatherPeriod {
    kind: WeatherKind,
    /// The weather that the transition starts from. The first period has no transition.
    from: Option<Weather>,
    /// The time since the period began.
    seconds: f64,
}

impl WeatherPeriod {
    fn weather(&self, settings: &WeatherSettings) -> Weather {
        let clear = Weather::preset(WeatherKind::Clear);
        let target = clear.lerp(Weather::preset(self.kind), settings.intensity);
        let progress = self.seconds as f32 / settings.transition;
        match self.from {
            Some(from) if progress < 1.0 => {
                let smoothstep = cubic_ease(progress);
                from.lerp(target, smoothstep)
            }
            _ => target,
        }
    }

    /// The time until the weather changes by itself.
    fn seconds_left(&self, settings: &WeatherSettings) -> f64 {
        if !settings.auto_cycle {
            return f64::INFINITY;
        }
        let transition = if self.from.is_some() {
            settings.transition
        } else {
            0.0
        };
        let duration = f64::from(settings.hold.max(1.0) + transition);
        (duration - self.seconds).max(0.0)
    }
}

/// Moves from one kind of weather to the next, as the settings or the automatic cycle ask.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct WeatherCycle {
    /// This is `None` until time has passed, so that a scene starts in the weather that it is
    /// given.
    #[serde(rename = "spell")]
    period: Option<WeatherPeriod>,
    /// How many times the cycle has picked a new kind. This seeds the next pick.
    changes: u32,
}

impl WeatherCycle {
    /// The period that is under way, or a new one if the settings ask for another kind of weather.
    fn current_period(&self, settings: &WeatherSettings) -> WeatherPeriod {
        match self.period {
            Some(period) if period.kind == settings.kind => period,
            previous => WeatherPeriod {
                kind: settings.kind,
                from: previous.map(|period| period.weather(settings)),
                seconds: 0.0,
            },
        }
    }

    /// Lets time pass. When the cycle picks a new kind of weather, it writes that to the settings.
    pub(super) fn advance(&mut self, mut seconds: f64, settings: &mut WeatherSettings) {
        while seconds > 0.0 {
            let mut period = self.current_period(settings);
            let seconds_left = period.seconds_left(settings);
            period.seconds += seconds.min(seconds_left);
            self.period = Some(period);
            if seconds >= seconds_left {
                let candidates = successors(period.kind);
                // The seed is inverted so that these numbers differ from the lightning's.
                let random = Rng::new(!settings.seed, self.changes).next();
                settings.kind = candidates[(random * candidates.len() as f32) as usize];
                self.changes = self.changes.wrapping_add(1);
            }
            seconds -= seconds_left;
        }
    }

    /// The weather now, with any fields that the settings override.
    pub(super) fn weather(&self, settings: &PlayerSettings) -> Weather {
        let period = self.current_period(&settings.weather);
        let mut weather = period.weather(&settings.weather).with_overrides(settings);
        if settings.clouds.mode == CloudMode::None {
            weather.coverage = 0.0;
            weather.cirrus = 0.0;
        }
        weather
    }
}
