//! The player's settings for the sea, which exists if the scene has an `[ocean]` table.

choice! {
    /// How the sea's waves are made.
    OceanSurface {
        /// There is no sea.
        None = "none",
        /// The waves are a sum of a few dozen trochoids.
        Gerstner = "gerstner",
        /// The waves come from a whole spectrum, by Fourier transforms.
        Spectral = "spectral",
    }
}

sections! {
    /// The sea's waves and water.
    ocean: OceanSettings {
        /// Chooses how the waves are simulated. `spectral` runs Fourier transforms on three
        /// cascades of 256 by 256 waves. `gerstner` sums at most 72 waves, and is cheaper.
        surface: OceanSurface = OceanSurface::Spectral => Choice;
        /// Sets the depth of the open sea, in metres. Shallow water slows the waves and limits
        /// their height.
        depth: f32 = 200.0 => Number(0.2..=10_000.0);
        /// Sets how far the water moves sideways towards the crests, which sharpens them. At 1 the
        /// waves are trochoids.
        choppiness: f32 = 1.0 => Number(0.0..=1.5);
        /// Seeds the phases of the waves. Change it to get different waves in the same conditions.
        seed: u32 = 1 => Count(0..=1_000_000);
        /// Sets the spacing of the sea's vertices on screen, in pixels. Smaller values show finer
        /// waves and draw more triangles.
        grid_px: f32 = 5.0 => Number(1.0..=64.0);
        /// Multiplies the amount of foam. At 1, whitecaps cover about as much of the sea as they
        /// would in a real wind of the same speed.
        foam: f32 = 1.0 => Number(0.0..=4.0);
        /// Sets the time in which half of the foam fades, in seconds.
        foam_half_life: f32 = 2.5 => Number(0.1..=20.0);
        /// Sets how strongly the water absorbs red, green and blue light, as optical depth per
        /// metre. Values below 0.007 are raised to 0.007.
        absorption: [f32; 3] = [0.42, 0.1, 0.075] => Color;
        /// Sets the colour of deep water, as the fraction of incoming light that it scatters back
        /// up.
        color: [f32; 3] = [0.003, 0.02, 0.038] => Color;
        /// Sets how strongly the waves focus light on surfaces under the water.
        caustics: f32 = 1.0 => Number(0.0..=1.0);
        /// Sets the density of the water, in kilograms per cubic metre. A body that is denser than
        /// this sinks.
        density: f32 = 1025.0 => Number(0.0..=20_000.0);
    }
    /// The waves that the local wind raises.
    wind_sea: WindSeaSettings {
        /// Sets the speed of the wind that raises the local waves, in metres per second at 10 m
        /// above the sea. `auto` uses the scene's wind speed.
        speed: Option<f32> = None => NumberOrAuto(0.0..=40.0);
        /// Sets the direction in which the local waves travel, in degrees from +X towards +Z.
        /// `auto` uses the scene's wind direction.
        direction: Option<f32> = None => NumberOrAuto(-360.0..=360.0);
        /// Sets how much open water the wind has crossed, in kilometres. A longer fetch raises
        /// larger waves, until the sea is fully developed.
        fetch: f32 = 100.0 => Number(0.01..=5000.0);
        /// Sets how widely the largest local waves fan out, as the standard deviation of their
        /// directions in degrees.
        spread: f32 = 25.0 => Number(5.0..=80.0);
    }
    /// The long, smooth waves that a distant wind has raised.
    swell: SwellSettings {
        /// Sets the speed of the distant wind that raised the swell, in metres per second.
        speed: f32 = 14.0 => Number(0.0..=40.0);
        /// Sets the direction in which the swell travels, in degrees from +X towards +Z.
        direction: f32 = 30.0 => Number(-360.0..=360.0);
        /// Sets how much open water the distant wind crossed, in kilometres. A longer fetch raises
        /// a larger swell.
        fetch: f32 = 300.0 => Number(0.01..=5000.0);
        /// Sets how widely the swell fans out, as the standard deviation of its directions in
        /// degrees.
        spread: f32 = 12.0 => Number(5.0..=80.0);
        /// Sets the fraction of the swell's original height that reaches the scene.
        strength: f32 = 0.15 => Number(0.0..=1.0);
    }
}
