//! The player's settings for the sea, which a scene's `[ocean]` table brings.

choice! {
    /// How the sea's waves are made.
    OceanSurface {
        /// There is no sea.
        None = "none",
        /// From a few dozen trochoids.
        Gerstner = "gerstner",
        /// From a whole spectrum, by Fourier transforms.
        Spectral = "spectral",
    }
}

sections! {
    /// The sea.
    ocean: OceanSettings {
        /// `spectral` transforms three cascades of 256 by 256 waves. `gerstner` sums 72 waves at most, and is cheaper.
        surface: OceanSurface = OceanSurface::Spectral => Choice;
        /// The metres of water in the open sea. Shallows slow and limit waves.
        depth: f32 = 200.0 => Number(0.2..=10_000.0);
        /// How far water moves towards the crests, which sharpens them. 1 is a trochoid.
        choppiness: f32 = 1.0 => Number(0.0..=1.5);
        /// Picks the waves' phases.
        seed: u32 = 1 => Count(0..=1_000_000);
        /// The pixels between the vertices of the projected grid.
        grid_px: f32 = 5.0 => Number(1.0..=64.0);
        /// Multiplies the foam. At 1, whitecaps cover about as much of the sea as they do in such a wind.
        foam: f32 = 1.0 => Number(0.0..=4.0);
        /// The seconds in which half of the foam goes.
        foam_half_life: f32 = 2.5 => Number(0.1..=20.0);
        /// The optical depth of a metre of water. Less than 0.007 counts as that.
        absorption: [f32; 3] = [0.42, 0.1, 0.075] => Color;
        /// The share of the light on deep water that it scatters back up.
        color: [f32; 3] = [0.003, 0.02, 0.038] => Color;
        /// How strongly waves focus light on what lies below.
        caustics: f32 = 1.0 => Number(0.0..=1.0);
        /// In kilograms a cubic metre. A body that is denser sinks.
        density: f32 = 1025.0 => Number(0.0..=20_000.0);
    }
    /// The waves that the present wind raises.
    wind_sea: WindSeaSettings {
        /// In metres a second, 10 m up. `auto` is the wind's.
        speed: Option<f32> = None => NumberOrAuto(0.0..=40.0);
        /// Where they travel to, in degrees from +X towards +Z. `auto` is the wind's direction.
        direction: Option<f32> = None => NumberOrAuto(-360.0..=360.0);
        /// The kilometres of open water that the wind has crossed. Waves grow with it until the sea is full.
        fetch: f32 = 100.0 => Number(0.01..=5000.0);
        /// How widely the largest waves fan out: the deviation of their directions, in degrees.
        spread: f32 = 25.0 => Number(5.0..=80.0);
    }
    /// The waves of a distant wind, which have lost their ripples on the way.
    swell: SwellSettings {
        /// That wind, in metres a second.
        speed: f32 = 14.0 => Number(0.0..=40.0);
        /// Where they travel to, in degrees from +X towards +Z.
        direction: f32 = 30.0 => Number(-360.0..=360.0);
        /// The kilometres of open water that it crossed.
        fetch: f32 = 300.0 => Number(0.01..=5000.0);
        /// The deviation of their directions, in degrees.
        spread: f32 = 12.0 => Number(5.0..=80.0);
        /// The share of their height that arrives.
        strength: f32 = 0.15 => Number(0.0..=1.0);
    }
}
