#define_import_path shading::haze

// Air that thins exponentially with height, and scatters the environment's light towards the eye.

#import common::color::HALF_MAX
#import common::view::view
#import shading::environment::sample_environment

// The exposed light that reaches the eye from a relative position.
fn through_haze(light: vec3f, position: vec3f) -> vec3f {
    if view.haze.x == 0.0 {
        return light;
    }
    let rise = max(position.y * view.haze.y, -30.0);
    let depth = view.haze.x * length(position) * select((1.0 - exp(-rise)) / rise, 1.0, abs(rise) < 1e-3);
    // What lies below the horizon fades into the sky just above it.
    let air = sample_environment(vec3f(position.x, max(position.y, 0.04 * length(position)), position.z), 1.5);
    return mix(min(air * view.exposure, vec3f(HALF_MAX)), light, exp(-depth));
}
