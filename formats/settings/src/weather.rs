//! The player's settings for the weather. A setting that is left at `auto` follows the weather.

use super::Quality;

choice! {
    /// A state of the weather.
    WeatherKind {
        /// A little cirrus.
        Clear = "clear",
        /// Broken cumulus.
        Cloudy = "cloudy",
        /// A closed layer of cloud.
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
        /// The clouds are drawn on a dome that moves with the camera.
        Dome = "dome",
        /// The clouds are drawn as a volume in the world.
        Volume = "volume",
    }
}

sections! {
    /// The weather.
    weather: WeatherSettings {
        /// Chooses the weather. It drives every sky, wind, cloud, fog and weather setting that is
        /// left at `auto`.
        kind: WeatherKind = WeatherKind::Clear => Choice;
        /// Blends between `clear` weather at 0 and the chosen kind at 1.
        intensity: f32 = 1.0 => Number(0.0..=1.0);
        /// Sets how long a change of `weather.kind` takes, in seconds.
        transition: f32 = 20.0 => Number(0.0..=3600.0);
        /// Makes the weather change by itself, from each kind to a related one.
        auto_cycle: bool = false => Flag;
        /// Sets how long each kind of weather lasts after its transition when `weather.auto_cycle`
        /// is on, in seconds.
        hold: f32 = 90.0 => Number(1.0..=86_400.0);
        /// Seeds the automatic weather cycle, the shapes of the clouds and the lightning.
        seed: u32 = 1 => Count(0..=1_000_000);
        /// Sets how hard it rains, as a fraction of `weather.max_drops`. `auto` follows the
        /// weather.
        rain: Option<f32> = None => NumberOrAuto(0.0..=1.0);
        /// Sets how hard it snows, as a fraction of `weather.max_flakes`. `auto` follows the
        /// weather.
        snow: Option<f32> = None => NumberOrAuto(0.0..=1.0);
        /// Sets the maximum number of raindrops around the camera. Each takes 16 bytes.
        max_drops: u32 = 24_000 => Count(0..=1_000_000);
        /// Sets the maximum number of snowflakes around the camera.
        max_flakes: u32 = 32_000 => Count(0..=1_000_000);
        /// Sets how wet surfaces under the open sky are, which makes them darker and glossier.
        /// `auto` follows the weather.
        wetness: Option<f32> = None => NumberOrAuto(0.0..=1.0);
        /// Sets how much snow covers surfaces under the open sky. `auto` follows the weather.
        snow_cover: Option<f32> = None => NumberOrAuto(0.0..=1.0);
        /// Sets the number of lightning strikes per minute. `auto` follows the weather.
        lightning: Option<f32> = None => NumberOrAuto(0.0..=120.0);
    }
    /// The wind, which moves clouds, rain, particles and models that have a `sway`.
    wind: WindSettings {
        /// Sets the wind speed, in metres per second. At 10, models bend by half of their `sway`.
        /// `auto` follows the weather, and is 4 when it is clear.
        speed: Option<f32> = None => NumberOrAuto(0.0..=100.0);
        /// Sets the direction that the wind blows towards, in degrees from +X towards +Z.
        direction: f32 = 0.0 => Number(-360.0..=360.0);
    }
    /// The clouds, which need a sky.
    clouds: CloudSettings {
        /// Chooses how the low clouds are drawn. A `volume` is anchored in the world, so the camera
        /// can fly through it. A `dome` is flat and cheaper.
        mode: CloudMode = CloudMode::Volume => Choice;
        /// Sets the fraction of the sky that the low clouds cover, as seen from straight below.
        /// `auto` follows the weather.
        coverage: Option<f32> = None => NumberOrAuto(0.0..=1.0);
        /// Sets how opaque the low clouds are. At 1, light travels about 25 m into them. `auto`
        /// follows the weather.
        density: Option<f32> = None => NumberOrAuto(0.01..=4.0);
        /// Sets the shape of the low clouds, from smooth sheets at 0 to billows at 1. `auto`
        /// follows the weather.
        fluffiness: Option<f32> = None => NumberOrAuto(0.0..=1.0);
        /// Multiplies the light of every cloud by this colour.
        tint: [f32; 3] = [1.0; 3] => Color;
        /// Sets the height of the cloud base, in metres. `auto` follows the weather.
        height: Option<f32> = None => NumberOrAuto(0.0..=6000.0);
        /// Sets the distance from the cloud base to the highest tops, in metres. `auto` follows the
        /// weather.
        thickness: Option<f32> = None => NumberOrAuto(100.0..=4000.0);
        /// Sets how fast the clouds drift, in metres per second. `auto` is 2.5 times the wind
        /// speed.
        wind_speed: Option<f32> = None => NumberOrAuto(0.0..=1000.0);
        /// Sets the direction that the clouds drift towards, in degrees. `auto` uses the wind
        /// direction.
        wind_direction: Option<f32> = None => NumberOrAuto(-360.0..=360.0);
        /// Trades speed for quality in `volume` clouds, by setting the number of steps along each
        /// view ray and towards the light.
        quality: Quality = Quality::Medium => Choice;
        /// Draws the clouds with a quarter of the pixels, which is faster but softer.
        quarter_size: bool = true => Flag;
        /// Sets the amount of cirrus, which lies 8 km up. `auto` follows the weather.
        cirrus: Option<f32> = None => NumberOrAuto(0.0..=1.0);
        /// Sets the number of aircraft trails, which lie 10 km up.
        contrails: u32 = 0 => Count(0..=8);
        /// Makes the low clouds cast shadows in their shapes. When it is off, they dim the light
        /// evenly.
        shadows: bool = true => Flag;
    }
    /// Volumetric height fog, which receives the scene's lights and shadows.
    fog: FogSettings {
        /// Sets the fraction of light that each metre of fog removes, at `fog.base` and below.
        /// Visibility is about 3 / `density` metres. `auto` follows the weather.
        density: Option<f32> = None => NumberOrAuto(0.0..=10.0);
        /// Sets the height above which the fog starts to thin, in metres.
        base: f32 = 0.0 => Number(-100_000.0..=100_000.0);
        /// Sets the height over which the fog thins to 37% (`1/e`) of its density, in metres.
        /// `auto` follows the weather.
        falloff: Option<f32> = None => NumberOrAuto(0.1..=100_000.0);
        /// Sets the fog's albedo, which is the fraction of the removed light that is scattered
        /// rather than absorbed.
        color: [f32; 3] = [0.95; 3] => Color;
        /// Sets how much all fog scatters light forwards, as the mean cosine of the
        /// Henyey-Greenstein phase function. Higher values make fog brighter when you look towards
        /// a light.
        anisotropy: f32 = 0.55 => Number(-0.9..=0.9);
        /// Lets the fog fill the scene's interiors too.
        indoors: bool = false => Flag;
        /// Sets the distance from the camera within which the fog is sliced finely, in metres.
        /// `auto` reaches as far as there is fog.
        distance: Option<f32> = None => NumberOrAuto(1.0..=50_000.0);
        /// Trades speed for detail in the fog. The three levels use a froxel grid with 34, 68 or
        /// 135 rows, and 40, 64 or 96 slices.
        quality: Quality = Quality::Medium => Choice;
    }
}
