//! The settings of indirect lighting, lens effects and film effects.

sections! {
    /// The scene's probe volumes.
    probes: ProbeSettings {
        /// Lets the scene's probe volumes light the surfaces inside them.
        enabled: bool = true => Flag;
        /// Sets the number of rays that a probe traces in each update. More rays give less noise
        /// and take more time.
        rays: u32 = 96 => Count(16..=512);
        /// Sets the number of probes that are updated in each frame. With more, indirect light
        /// reacts sooner and each frame takes longer.
        per_frame: u32 = 256 => Count(1..=32_768);
        /// Sets the fraction of its previous value that a probe keeps in each update while the
        /// lighting is steady. Higher values flicker less and converge more slowly.
        hysteresis: f32 = 0.95 => Number(0.0..=0.999);
        /// Sets how many times every probe is updated before a screenshot. Each update adds a
        /// bounce of light. A quarter as many updates run before the first frame.
        settle: u32 = 24 => Count(1..=1024);
        /// Multiplies the light that probes pass on to each other. At 0, light bounces only once.
        bounce: f32 = 1.0 => Number(0.0..=1.0);
    }
    /// Reflections of the scene.
    reflections: ReflectionSettings {
        /// Turns on screen-space reflections. Where they find a surface, they replace the
        /// reflection from the probes or the sky.
        screen: bool = false => Flag;
        /// Sets the roughness at which screen-space reflections have faded out.
        max_roughness: f32 = 0.6 => Number(0.05..=1.0);
        /// Turns on the scene's reflection probes.
        probes: bool = true => Flag;
        /// Sets the width and height of each of a reflection probe's six faces, in pixels. It is
        /// rounded up to a power of two. Larger faces give sharper reflections and use more memory.
        probe_size: u32 = 128 => Count(32..=1024);
        /// Sets the time after which the reflection probes are captured again, in seconds. One face
        /// is captured in each frame. At 0 they are never refreshed.
        refresh: f32 = 10.0 => Number(0.0..=3600.0);
    }
    /// Screen-space global illumination.
    gi: GiSettings {
        /// Turns on screen-space global illumination, which bounces light between visible surfaces.
        /// It also computes ambient occlusion, in place of the `ao` method.
        screen: bool = false => Flag;
        /// Sets the number of rays that are traced for every four pixels in each frame. More rays
        /// give less noise and take more time.
        rays: u32 = 2 => Count(1..=16);
        /// Sets the length of the screen-space rays, in metres. `auto` is the scene's radius, up to
        /// 4 m.
        radius: Option<f32> = None => NumberOrAuto(0.001..=1000.0);
    }
    /// The lens and the shutter. Neither changes the exposure.
    lens: LensSettings {
        /// Sets the f-number, which controls depth of field but not exposure. Lower f-numbers blur
        /// more, and 0 is a pinhole that keeps everything sharp.
        aperture: f32 = 0.0 => Number(0.0..=64.0);
        /// Sets the focus distance, in metres. `auto` focuses on the surface in the middle of the
        /// picture.
        focus: Option<f32> = None => NumberOrAuto(0.01..=100_000.0);
        /// Sets the height of the sensor, in millimetres. Together with the field of view it gives
        /// the focal length, so a larger sensor has a shallower depth of field.
        sensor: f32 = 24.0 => Number(1.0..=1000.0);
        /// Sets the number of aperture blades, which shapes out-of-focus highlights. With fewer
        /// than 3, the aperture is round.
        blades: u32 = 0 => Count(0..=16);
        /// Limits the size of the depth-of-field blur circle, as a fraction of the picture's
        /// height.
        max_blur: f32 = 0.05 => Number(0.0..=0.25);
        /// Sets how long the shutter is open, in seconds. Longer times give more motion blur, and
        /// do not change the exposure.
        shutter: f32 = 0.0 => Number(0.0..=1.0);
        /// Sets the strength of lens flare, as the fraction of light brighter than white that
        /// reappears as ghosts and a halo.
        flare: f32 = 0.0 => Number(0.0..=1.0);
        /// Darkens the corners of the picture. At 1 it applies the full `cos^4` fall-off of a lens
        /// whose corners are 45 degrees off its axis.
        vignette: f32 = 0.0 => Number(0.0..=1.0);
        /// Sets the strength of chromatic aberration. The red image is larger than the green one by
        /// this fraction, and the blue image is smaller.
        aberration: f32 = 0.0 => Number(0.0..=0.05);
    }
    /// Film effects and colour grading, which are applied before the tone curve.
    film: FilmSettings {
        /// Sets the strength of film grain, as its standard deviation relative to middle grey.
        grain: f32 = 0.0 => Number(0.0..=0.5);
        /// Sets the strength of an unsharp mask, which sharpens the picture.
        sharpen: f32 = 0.0 => Number(0.0..=2.0);
        /// Sets the white balance, in kelvin. Light of this temperature is shown as white, so
        /// higher values make the picture warmer.
        temperature: f32 = 6500.0 => Number(2000.0..=20_000.0);
        /// Shifts the white balance by removing this many stops of green. Positive values tend to
        /// magenta, and negative ones to green.
        tint: f32 = 0.0 => Number(-1.0..=1.0);
        /// Multiplies each pixel's distance from middle grey, measured in stops. 1 leaves the
        /// picture unchanged.
        contrast: f32 = 1.0 => Number(0.1..=4.0);
        /// Multiplies the saturation of colours. 0 makes the picture grey, and 1 leaves it
        /// unchanged.
        saturation: f32 = 1.0 => Number(0.0..=4.0);
        /// Tints the parts of the picture that are darker than middle grey, by multiplying them
        /// with this colour.
        shadows: [f32; 3] = [1.0; 3] => Color;
        /// Tints the parts of the picture that are brighter than middle grey, by multiplying them
        /// with this colour.
        highlights: [f32; 3] = [1.0; 3] => Color;
    }
}
