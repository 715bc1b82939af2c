//! The player's settings for the sky, the sun, the moon, the stars and the aurora.

choice! {
    /// How the sky is drawn.
    SkyModel {
        /// There is no sky, and the scene's environment is the background.
        None = "none",
        /// Light scattered by the air.
        Atmosphere = "atmosphere",
        /// A gradient that follows the sun.
        Skybox = "skybox",
    }
}

choice! {
    /// How much work an effect does.
    Quality {
        /// The fastest level.
        Low = "low",
        /// The default level.
        Medium = "medium",
        /// The most detailed level.
        High = "high",
    }
}

impl Quality {
    /// Returns the value for this level, from three that run from low to high.
    pub fn pick<T: Copy>(self, values: [T; 3]) -> T {
        values[self as usize]
    }
}

choice! {
    /// The moon's phase. Each phase places the moon 45 degrees further east of the sun than the one
    /// before.
    MoonPhase {
        /// The moon is in front of the sun.
        New = "new",
        /// It sets three hours after the sun.
        WaxingCrescent = "waxing_crescent",
        /// It is highest at sunset.
        FirstQuarter = "first_quarter",
        /// It is highest in the late evening.
        WaxingGibbous = "waxing_gibbous",
        /// The moon is opposite the sun.
        Full = "full",
        /// It rises in the late evening.
        WaningGibbous = "waning_gibbous",
        /// It rises at midnight.
        LastQuarter = "last_quarter",
        /// It rises three hours before the sun.
        WaningCrescent = "waning_crescent",
    }
}

sections! {
    /// The sky, which takes the place of the scene's environment and adds the light of the sun or the moon.
    sky: SkySettings {
        /// Chooses how the sky is drawn. `atmosphere` simulates light scattering in the air, with
        /// aerial perspective, and `skybox` is a cheaper gradient. `none` shows the scene's
        /// environment instead.
        model: SkyModel = SkyModel::None => Choice;
        /// Sets the optical depth of the dust and droplets overhead. 0.02 is clear alpine air, and
        /// 0.4 is murky. `auto` follows the weather.
        haze: Option<f32> = None => NumberOrAuto(0.0..=1.0);
        /// Multiplies distances in the aerial perspective, so higher values make objects look
        /// farther away. 0 turns it off.
        aerial: f32 = 1.0 => Number(0.0..=20.0);
        /// Sets the altitude above sea level of the scene's height 0, in metres.
        altitude: f32 = 0.0 => Number(0.0..=10_000.0);
        /// Sets the albedo of the land beyond the scene.
        ground: [f32; 3] = [0.15, 0.15, 0.13] => Color;
        /// Multiplies the width of the sun's disc, without changing how much light it gives.
        sun_size: f32 = 1.0 => Number(0.1..=20.0);
        /// Limits the brightness of the sun's disc after exposure, where 1 is white, which keeps
        /// its glare in check. 0 removes the limit.
        sun_limit: f32 = 2000.0 => Number(0.0..=65_000.0);
        /// Sets the colour of the `skybox` model straight overhead.
        zenith: [f32; 3] = [0.13, 0.27, 0.62] => Color;
        /// Sets the colour of the `skybox` model at the horizon.
        horizon: [f32; 3] = [0.72, 0.84, 1.0] => Color;
        /// Sets the number of frames over which the sky's image-based lighting is baked again,
        /// while the previous bake fades in. More frames spread the cost, but the lighting follows
        /// the sky later.
        bake_frames: u32 = 12 => Count(1..=24);
    }
    /// The time and the place, which set the sun, the moon and the stars.
    clock: ClockSettings {
        /// Sets the time of day as a fraction of the day, where 0.5 is noon. At an equinox, 0.25 is
        /// sunrise and 0.75 is sunset.
        time: f32 = 0.42 => Number(0.0..=1.0);
        /// Sets the date, as the number of days since the northern spring equinox.
        day: u32 = 0 => Count(0..=1_000_000);
        /// Advances `clock.time` and `clock.day` while the scene plays.
        auto_advance: bool = false => Flag;
        /// Sets how long a whole day takes when `clock.auto_advance` is on, in seconds.
        day_length: f32 = 1200.0 => Number(1.0..=86_400.0);
        /// Sets the scene's latitude, in degrees north of the equator.
        latitude: f32 = 35.0 => Number(-90.0..=90.0);
        /// Sets the direction of north, in degrees from -Z towards +X.
        north: f32 = 0.0 => Number(-360.0..=360.0);
    }
    /// The moon.
    moon: MoonSettings {
        /// Chooses the moon's phase. The moon is placed where the sun lights it that way, so the
        /// phase also decides when it rises and sets.
        phase: MoonPhase = MoonPhase::Full => Choice;
        /// Sets the number of days in which the moon goes through all its phases, starting from
        /// `moon.phase` on day 0. The real moon takes 29.53 days, and 0 keeps the phase fixed.
        cycle_days: f32 = 0.0 => Number(0.0..=1000.0);
        /// Multiplies the width of the moon's disc, without changing how much light it gives.
        size: f32 = 1.0 => Number(0.1..=20.0);
        /// Multiplies the moon's light.
        brightness: f32 = 1.0 => Number(0.0..=100.0);
        /// Limits the brightness of the moon's disc after exposure, where 1 is white, so that its
        /// features show at night. 0 removes the limit.
        face_limit: f32 = 1.3 => Number(0.0..=1000.0);
    }
    /// The stars, and the faint light of the night.
    stars: StarSettings {
        /// Multiplies the light of the stars. 1 is their measured brightness, which is too faint to
        /// show in most pictures.
        brightness: f32 = 3.0 => Number(0.0..=100.0);
        /// Sets how strongly stars are coloured by their temperatures. At 0 they are all white.
        color: f32 = 1.0 => Number(0.0..=3.0);
        /// Multiplies the number of stars.
        density: f32 = 1.0 => Number(0.0..=2.5);
        /// Multiplies the width of each star, which is about one pixel at 1.
        size: f32 = 1.0 => Number(0.7..=3.0);
        /// Sets the fraction of each star's light that is spread into a halo.
        glow: f32 = 0.15 => Number(0.0..=1.0);
        /// Sets how much the stars flicker. The effect is strongest near the horizon.
        twinkle: f32 = 0.3 => Number(0.0..=1.0);
        /// Multiplies the light of the Milky Way.
        milky_way: f32 = 1.0 => Number(0.0..=100.0);
        /// Sets the number of shooting stars per minute, over the whole sky.
        shooting: f32 = 4.0 => Number(0.0..=240.0);
        /// Multiplies the faint glow of the upper atmosphere at night.
        airglow: f32 = 1.0 => Number(0.0..=100.0);
        /// Multiplies the zodiacal light, which is sunlight scattered by dust along the ecliptic.
        zodiacal: f32 = 1.0 => Number(0.0..=100.0);
        /// Multiplies the combined light of the stars that are too faint to see individually.
        starlight: f32 = 1.0 => Number(0.0..=100.0);
    }
    /// Glowing gas among the stars.
    nebula: NebulaSettings {
        /// Sets the brightness of the nebula. 1 is about as bright as the Milky Way, and 0 turns it
        /// off.
        intensity: f32 = 0.0 => Number(0.0..=100.0);
        /// Seeds the shapes of the nebula.
        seed: u32 = 1 => Count(0..=1_000_000);
        /// Trades speed for detail in the nebula. The three levels use 3, 5 and 7 octaves of noise.
        quality: Quality = Quality::Medium => Choice;
        /// Sets the colour of the nebula's thin outskirts.
        outer_color: [f32; 3] = [0.12, 0.2, 0.9] => Color;
        /// Sets the colour of the nebula's main body.
        middle_color: [f32; 3] = [0.9, 0.14, 0.4] => Color;
        /// Sets the colour of the nebula's dense knots.
        core_color: [f32; 3] = [1.0, 0.7, 0.4] => Color;
    }
    /// Curtains of light towards the nearer pole.
    aurora: AuroraSettings {
        /// Sets the brightness of the aurora. 1 is a strong display that shows under a full moon,
        /// and 0 turns it off.
        intensity: f32 = 0.0 => Number(0.0..=10.0);
        /// Sets the height of the aurora's curtains from their lower edge to their top, in
        /// kilometres.
        height: f32 = 180.0 => Number(20.0..=500.0);
        /// Sets the colour at the lower edge of the aurora's curtains.
        base_color: [f32; 3] = [0.1, 1.0, 0.25] => Color;
        /// Sets the colour at the top of the aurora's curtains.
        top_color: [f32; 3] = [0.75, 0.1, 0.55] => Color;
        /// Sets how broken up the aurora is, from unbroken arcs at 0 to separate rays at 1.
        fragmentation: f32 = 0.5 => Number(0.0..=1.0);
    }
}
