//! The settings of indirect light, of the lens and of the film.

sections! {
    /// The scene's probe volumes.
    probes: ProbeSettings {
        /// Whether they light what lies within them.
        enabled: bool = true => Flag;
        /// The rays of a probe each time that its turn comes.
        rays: u32 = 96 => Count(16..=512);
        /// The probes whose turn comes in one frame.
        per_frame: u32 = 256 => Count(1..=32_768);
        /// The share of its light that a probe keeps at its turn, while the light is steady.
        hysteresis: f32 = 0.95 => Number(0.0..=0.999);
        /// The turns of every probe before a screenshot, each of which adds a bounce. The first frame takes a quarter.
        settle: u32 = 24 => Count(1..=1024);
        /// Multiplies the light that probes pass on to each other. 0 leaves one bounce.
        bounce: f32 = 1.0 => Number(0.0..=1.0);
    }
    /// Reflections of the scene.
    reflections: ReflectionSettings {
        /// Traces them through what is on screen, where the probes or the sky would show.
        screen: bool = false => Flag;
        /// Those fade out towards this roughness.
        max_roughness: f32 = 0.6 => Number(0.05..=1.0);
        /// Whether the scene's reflection probes are used.
        probes: bool = true => Flag;
        /// The side of each of a probe's six pictures, in pixels. It is rounded up to a power of two.
        probe_size: u32 = 128 => Count(32..=1024);
        /// The probes are taken again after this many seconds, one picture a frame. 0 is never.
        refresh: f32 = 10.0 => Number(0.0..=3600.0);
    }
    /// Light that bounces among what is on screen.
    gi: GiSettings {
        /// Traces it, and with it the occlusion that `ao` would estimate.
        screen: bool = false => Flag;
        /// The rays for each four pixels in a frame.
        rays: u32 = 2 => Count(1..=16);
        /// How far they go, in metres. `auto` is the scene's radius, and 4 at most.
        radius: Option<f32> = None => NumberOrAuto(0.001..=1000.0);
    }
    /// The lens and the shutter. Neither changes the exposure.
    lens: LensSettings {
        /// The f-number, from which depth of field follows. 0 is a pinhole.
        aperture: f32 = 0.0 => Number(0.0..=64.0);
        /// The metres to what is sharp. `auto` is what lies in the middle of the picture.
        focus: Option<f32> = None => NumberOrAuto(0.01..=100_000.0);
        /// The sensor's height in millimetres, from which and the field of view the focal length follows.
        sensor: f32 = 24.0 => Number(1.0..=1000.0);
        /// The sides of the aperture. Below 3 it is round.
        blades: u32 = 0 => Count(0..=16);
        /// The widest blur circle, as a share of the picture's height.
        max_blur: f32 = 0.05 => Number(0.0..=0.25);
        /// The seconds for which the shutter is open. What moves in them is blurred.
        shutter: f32 = 0.0 => Number(0.0..=1.0);
        /// The share of what is brighter than white that returns as ghosts and a halo.
        flare: f32 = 0.0 => Number(0.0..=1.0);
        /// How much of the fall-off by the fourth power of the cosine applies, for a lens that sees 45 degrees to its corners.
        vignette: f32 = 0.0 => Number(0.0..=1.0);
        /// The share by which the red picture is larger than the green, and the blue smaller.
        aberration: f32 = 0.0 => Number(0.0..=0.05);
    }
    /// The film and its grade, which come before the tone curve.
    film: FilmSettings {
        /// The grain's standard deviation at middle grey, as a share of the light.
        grain: f32 = 0.0 => Number(0.0..=0.5);
        /// The strength of an unsharp mask.
        sharpen: f32 = 0.0 => Number(0.0..=2.0);
        /// Light of this many kelvin is shown as white, so higher values make the picture warmer.
        temperature: f32 = 6500.0 => Number(2000.0..=20_000.0);
        /// The stops by which green is taken out.
        tint: f32 = 0.0 => Number(-1.0..=1.0);
        /// Multiplies the stops from middle grey.
        contrast: f32 = 1.0 => Number(0.1..=4.0);
        /// 0 is grey.
        saturation: f32 = 1.0 => Number(0.0..=4.0);
        /// Multiplies what is darker than middle grey.
        shadows: [f32; 3] = [1.0; 3] => Color;
        /// Multiplies what is brighter.
        highlights: [f32; 3] = [1.0; 3] => Color;
    }
}
