//! The kinds of weather, and the way from one to the next.

use cookhouse_formats::settings::{CloudMode, PlayerSettings, WeatherKind, WeatherSettings};
use serde::{Deserialize, Serialize};

use crate::random::Draws;

/// Declares [`Weather`]. Each field has the setting that takes its place, and its value in each kind of weather.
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
            fn of(kind: WeatherKind) -> Self {
                Self { $($field: $values[kind as usize],)+ }
            }

            fn towards(self, other: Self, share: f32) -> Self {
                Self { $($field: self.$field * (1.0 - share) + other.$field * share,)+ }
            }

            fn under(self, settings: &PlayerSettings) -> Self {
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

/// What the cycle may go on to.
fn neighbours(kind: WeatherKind) -> &'static [WeatherKind] {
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

/// The weather that is under way.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Spell {
    kind: WeatherKind,
    /// Absent for the first, which needs no transition.
    from: Option<Weather>,
    seconds: f64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Forecast {
    /// Absent until time has passed, so that a scene starts in the weather that it is given.
    spell: Option<Spell>,
    changes: u32,
}

impl Spell {
    fn weather(&self, settings: &WeatherSettings) -> Weather {
        let goal =
            Weather::of(WeatherKind::Clear).towards(Weather::of(self.kind), settings.intensity);
        let share = self.seconds as f32 / settings.transition;
        self.from.filter(|_| share < 1.0).map_or(goal, |from| {
            from.towards(goal, share * share * (3.0 - 2.0 * share))
        })
    }
}

impl Forecast {
    /// The spell that is under way, or a new one from there if the settings ask for other weather.
    fn spell(&self, settings: &WeatherSettings) -> Spell {
        let next = || Spell {
            kind: settings.kind,
            from: self.spell.map(|own| own.weather(settings)),
            seconds: 0.0,
        };
        self.spell
            .filter(|own| own.kind == settings.kind)
            .unwrap_or_else(next)
    }

    pub(super) fn advance(&mut self, mut seconds: f64, settings: &mut WeatherSettings) {
        while seconds > 0.0 {
            let spell = self.spell(settings);
            let lasts =
                f64::from(settings.hold.max(1.0) + spell.from.map_or(0.0, |_| settings.transition));
            let left = if settings.auto_cycle {
                (lasts - spell.seconds).max(0.0)
            } else {
                f64::INFINITY
            };
            self.spell = Some(Spell {
                seconds: spell.seconds + seconds.min(left),
                ..spell
            });
            if seconds >= left {
                let next = neighbours(spell.kind);
                let draw = Draws::new(!settings.seed, self.changes).next();
                settings.kind = next[(draw * next.len() as f32) as usize];
                self.changes = self.changes.wrapping_add(1);
            }
            seconds -= left;
        }
    }

    pub(super) fn weather(&self, settings: &PlayerSettings) -> Weather {
        let weather = self
            .spell(&settings.weather)
            .weather(&settings.weather)
            .under(settings);
        if settings.clouds.mode == CloudMode::None {
            Weather {
                coverage: 0.0,
                cirrus: 0.0,
                ..weather
            }
        } else {
            weather
        }
    }
}
