//! The player's settings for the weather. Those that are `auto` follow it, and those that are set do not.

use super::Quality;

choice! {
    /// A state of the weather.
    WeatherKind {
        /// A little cirrus.
        Clear = "clear",
        /// Broken cumulus.
        Cloudy = "cloudy",
        /// A closed deck.
        Overcast = "overcast",
        /// Thick fog under thin stratus.
        Foggy = "foggy",
        /// Steady rain.
        Rain = "rain",
        /// Heavy rain, a gale and lightning.
        Storm = "storm",
        /// Falling and lying snow.
        Snow = "snow",
    }
}

choice! {
    /// How the low clouds are drawn.
    CloudMode {
        /// There are no clouds, low or high.
        None = "none",
        /// On a dome that moves with the camera.
        Dome = "dome",
        /// As a volume in the world.
        Volume = "volume",
    }
}

sections! {
    /// The weather.
    weather: WeatherSettings {
        /// It drives each setting of the sky, the wind, the clouds, the fog and its own that is `auto`.
        kind: WeatherKind = WeatherKind::Clear => Choice;
        /// How far it departs from `clear`.
        intensity: f32 = 1.0 => Number(0.0..=1.0);
        /// The seconds that a change of `kind` takes.
        transition: f32 = 20.0 => Number(0.0..=3600.0);
        /// Wanders from each `kind` to a related one.
        auto_cycle: bool = false => Flag;
        /// The seconds for which each then lasts, after its transition.
        hold: f32 = 90.0 => Number(1.0..=86_400.0);
        /// Picks that course, the clouds' shapes and the lightning.
        seed: u32 = 1 => Count(0..=1_000_000);
        /// The share of `max_drops` that falls.
        rain: Option<f32> = None => NumberOrAuto(0.0..=1.0);
        /// The share of `max_flakes` that falls.
        snow: Option<f32> = None => NumberOrAuto(0.0..=1.0);
        /// The most raindrops around the camera, of 16 bytes each.
        max_drops: u32 = 24_000 => Count(0..=1_000_000);
        /// The most snowflakes.
        max_flakes: u32 = 32_000 => Count(0..=1_000_000);
        /// How dark and glossy what lies under the open sky is.
        wetness: Option<f32> = None => NumberOrAuto(0.0..=1.0);
        /// How much of it snow covers.
        snow_cover: Option<f32> = None => NumberOrAuto(0.0..=1.0);
        /// Strikes in a minute.
        lightning: Option<f32> = None => NumberOrAuto(0.0..=120.0);
    }
    /// The wind, which moves clouds, rain, particles and what has a `sway`.
    wind: WindSettings {
        /// In metres a second. 10 bends things by half of their `sway`. `auto` is 4 in clear weather.
        speed: Option<f32> = None => NumberOrAuto(0.0..=100.0);
        /// Where it blows to, in degrees from +X towards +Z.
        direction: f32 = 0.0 => Number(-360.0..=360.0);
    }
    /// The clouds, which need a sky.
    clouds: CloudSettings {
        /// A `volume` is anchored in the world, so that one can fly through it. A `dome` is flat and cheaper.
        mode: CloudMode = CloudMode::Volume => Choice;
        /// The share of the sky, seen from straight below, that the low clouds cover.
        coverage: Option<f32> = None => NumberOrAuto(0.0..=1.0);
        /// How opaque they are. At 1, light goes 25 m into them.
        density: Option<f32> = None => NumberOrAuto(0.01..=4.0);
        /// From smooth sheets at 0 to billows at 1.
        fluffiness: Option<f32> = None => NumberOrAuto(0.0..=1.0);
        /// Multiplies the light of every cloud.
        tint: [f32; 3] = [1.0; 3] => Color;
        /// The height of their base, in metres.
        height: Option<f32> = None => NumberOrAuto(0.0..=6000.0);
        /// From their base to the highest tops, in metres.
        thickness: Option<f32> = None => NumberOrAuto(100.0..=4000.0);
        /// How fast they drift, in metres a second. `auto` is 2.5 times the wind's speed.
        wind_speed: Option<f32> = None => NumberOrAuto(0.0..=1000.0);
        /// Where they drift to, in degrees. `auto` is the wind's direction.
        wind_direction: Option<f32> = None => NumberOrAuto(-360.0..=360.0);
        /// The steps along each ray of a `volume`, and towards the light.
        quality: Quality = Quality::Medium => Choice;
        /// Draws them with a quarter of the pixels.
        quarter_size: bool = true => Flag;
        /// How much cirrus there is, 8 km up.
        cirrus: Option<f32> = None => NumberOrAuto(0.0..=1.0);
        /// The trails of aircraft, 10 km up.
        contrails: u32 = 0 => Count(0..=8);
        /// Whether each low cloud casts its own shadow. If not, they dim the light evenly.
        shadows: bool = true => Flag;
    }
    /// Fog that thins with height, and takes the scene's lights and shadows.
    fog: FogSettings {
        /// The share of light that each metre takes, at `base` and below. One sees about 3 / `density` metres.
        density: Option<f32> = None => NumberOrAuto(0.0..=10.0);
        /// The height from which it thins, in metres.
        base: f32 = 0.0 => Number(-100_000.0..=100_000.0);
        /// The metres over which it thins to 37%.
        falloff: Option<f32> = None => NumberOrAuto(0.1..=100_000.0);
        /// The share of that light that it scatters, where the rest is absorbed.
        color: [f32; 3] = [0.95; 3] => Color;
        /// How much all fog scatters forwards: the mean cosine of Henyey and Greenstein's phase function.
        anisotropy: f32 = 0.55 => Number(-0.9..=0.9);
        /// Whether it fills the interiors too.
        indoors: bool = false => Flag;
        /// The metres from the eye within which its slices are fine. `auto` reaches as far as there is fog.
        distance: Option<f32> = None => NumberOrAuto(1.0..=50_000.0);
        /// Froxels in 34, 68 or 135 rows, and 40, 64 or 96 slices.
        quality: Quality = Quality::Medium => Choice;
    }
}
