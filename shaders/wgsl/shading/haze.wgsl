#define_import_path shading::haze

// Exponential height fog, which scatters the environment's light towards the eye.

#import common::color::HALF_MAX
#import common::view::view
#import shading::environment::sample_environment

// Returns the exposed light that reaches the eye from a relative position.
fn apply_haze(light: vec3f, position: vec3f) -> vec3f {
    if view.haze.x == 0.0 {
        return light;
    }
    // This is the position's height above the eye, in scale heights of the haze.
    let rise = max(position.y * view.haze.y, -30.0);
    let mean_density = select((1.0 - exp(-rise)) / rise, 1.0, abs(rise) < 1e-3);
    let optical_depth = view.haze.x * length(position) * mean_density;
    // What lies below the horizon fades into the sky just above it.
    let direction = vec3f(position.x, max(position.y, 0.04 * length(position)), position.z);
    let haze_radiance = sample_environment(direction, 1.5);
    return mix(min(haze_radiance * view.exposure, vec3f(HALF_MAX)), light, exp(-optical_depth));
}
