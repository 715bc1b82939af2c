//! The player's settings for the sky and what shines in it.

choice! {
    /// What makes the sky.
    SkyModel {
        /// Nothing: the scene's environment is the background.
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
        /// The least.
        Low = "low",
        /// The default.
        Medium = "medium",
        /// The most.
        High = "high",
    }
}

impl Quality {
    /// The one of three values, from low to high, that goes with it.
    pub fn pick<T: Copy>(self, values: [T; 3]) -> T {
        values[self as usize]
    }
}

choice! {
    /// The moon's place. Each is an eighth of a turn further east of the sun than the one before.
    MoonPhase {
        /// In front of the sun.
        New = "new",
        /// It sets three hours after the sun.
        WaxingCrescent = "waxing_crescent",
        /// It is highest at sunset.
        FirstQuarter = "first_quarter",
        /// It is highest in the late evening.
        WaxingGibbous = "waxing_gibbous",
        /// Opposite the sun.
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
        /// `atmosphere` scatters light in the air, with aerial perspective. `skybox` is a cheaper gradient.
        model: SkyModel = SkyModel::None => Choice;
        /// The optical depth of the dust and droplets overhead: 0.02 is alpine air and 0.4 is murk. `auto` follows
        /// the weather.
        haze: Option<f32> = None => NumberOrAuto(0.0..=1.0);
        /// Multiplies distances in the aerial perspective. 0 is none.
        aerial: f32 = 1.0 => Number(0.0..=20.0);
        /// How far above the sea a height of 0 lies, in metres.
        altitude: f32 = 0.0 => Number(0.0..=10_000.0);
        /// The albedo of the land beyond the scene.
        ground: [f32; 3] = [0.15, 0.15, 0.13] => Color;
        /// Multiplies the sun's width. Its light stays the same.
        sun_size: f32 = 1.0 => Number(0.1..=20.0);
        /// Its disc is dimmed to this exposed level, where 1 is white, which bounds its glare. 0 never dims it.
        sun_limit: f32 = 2000.0 => Number(0.0..=65_000.0);
        /// The skybox's colour overhead.
        zenith: [f32; 3] = [0.13, 0.27, 0.62] => Color;
        /// Its colour at the horizon.
        horizon: [f32; 3] = [0.72, 0.84, 1.0] => Color;
        /// The frames over which the image light is baked anew, while the last one fades in.
        bake_frames: u32 = 12 => Count(1..=24);
    }
    /// The time and the place, which set the sun, the moon and the stars.
    clock: ClockSettings {
        /// The time of day: 0.5 is noon, and at an equinox 0.25 is sunrise and 0.75 is sunset.
        time: f32 = 0.42 => Number(0.0..=1.0);
        /// The days since the northern spring equinox.
        day: u32 = 0 => Count(0..=1_000_000);
        /// Moves `time` and `day` on as the scene plays.
        auto_advance: bool = false => Flag;
        /// The seconds that a whole day then takes.
        day_length: f32 = 1200.0 => Number(1.0..=86_400.0);
        /// In degrees north.
        latitude: f32 = 35.0 => Number(-90.0..=90.0);
        /// Where north lies, in degrees from -Z towards +X.
        north: f32 = 0.0 => Number(-360.0..=360.0);
    }
    /// The moon.
    moon: MoonSettings {
        /// Its place among the stars, from which the sun lights it in that phase.
        phase: MoonPhase = MoonPhase::Full => Choice;
        /// Above 0, it goes through its phases in this many days, from `phase` at the start of day 0. The real
        /// one takes 29.53.
        cycle_days: f32 = 0.0 => Number(0.0..=1000.0);
        /// Multiplies its width. Its light stays the same.
        size: f32 = 1.0 => Number(0.1..=20.0);
        /// Multiplies its light.
        brightness: f32 = 1.0 => Number(0.0..=100.0);
        /// Its face is dimmed to this exposed level, where 1 is white, so that it shows at night. 0 never dims it.
        face_limit: f32 = 1.3 => Number(0.0..=1000.0);
    }
    /// The stars, and the faint light of the night.
    stars: StarSettings {
        /// Multiplies their light. 1 is as measured, which few pictures show.
        brightness: f32 = 3.0 => Number(0.0..=100.0);
        /// How strongly their temperatures colour them. 0 is white.
        color: f32 = 1.0 => Number(0.0..=3.0);
        /// Multiplies their number.
        density: f32 = 1.0 => Number(0.0..=2.5);
        /// Multiplies their width, which is about a pixel.
        size: f32 = 1.0 => Number(0.7..=3.0);
        /// The share of their light that lies in a halo.
        glow: f32 = 0.15 => Number(0.0..=1.0);
        /// How much they flicker, most of all near the horizon.
        twinkle: f32 = 0.3 => Number(0.0..=1.0);
        /// Multiplies the Milky Way's light.
        milky_way: f32 = 1.0 => Number(0.0..=100.0);
        /// Shooting stars in a minute, over the whole sky.
        shooting: f32 = 4.0 => Number(0.0..=240.0);
        /// Multiplies the glow of the upper air.
        airglow: f32 = 1.0 => Number(0.0..=100.0);
        /// Multiplies the sunlight from the dust along the ecliptic.
        zodiacal: f32 = 1.0 => Number(0.0..=100.0);
        /// Multiplies the light of all the stars that are too faint to see.
        starlight: f32 = 1.0 => Number(0.0..=100.0);
    }
    /// Glowing gas among the stars.
    nebula: NebulaSettings {
        /// 1 is about as bright as the Milky Way, and 0 is none.
        intensity: f32 = 0.0 => Number(0.0..=100.0);
        /// Picks its shapes.
        seed: u32 = 1 => Count(0..=1_000_000);
        /// 3, 5 or 7 octaves of detail.
        quality: Quality = Quality::Medium => Choice;
        /// The colour of its thin outskirts.
        outer_color: [f32; 3] = [0.12, 0.2, 0.9] => Color;
        /// The colour of its body.
        middle_color: [f32; 3] = [0.9, 0.14, 0.4] => Color;
        /// The colour of its knots.
        core_color: [f32; 3] = [1.0, 0.7, 0.4] => Color;
    }
    /// Curtains of light towards the nearer pole.
    aurora: AuroraSettings {
        /// 1 is a strong display, which shows under a full moon. 0 is none.
        intensity: f32 = 0.0 => Number(0.0..=10.0);
        /// From the curtains' hem to their top, in kilometres.
        height: f32 = 180.0 => Number(20.0..=500.0);
        /// The colour of the hem.
        base_color: [f32; 3] = [0.1, 1.0, 0.25] => Color;
        /// The colour of the top.
        top_color: [f32; 3] = [0.75, 0.1, 0.55] => Color;
        /// From unbroken arcs at 0 to separate rays at 1.
        fragmentation: f32 = 0.5 => Number(0.0..=1.0);
    }
}
