#define_import_path sky::galaxy

// The Milky Way and the nebula, above the air.

#import common::random::{draw, fractal_noise, start_draws, value_noise}
#import sky::state::space

// A disc of star clouds with a bulge, behind lanes of dust that redden what they dim.
fn milky_light(ray: vec3f) -> vec3f {
    let at = space.galactic_from_world * ray;
    let inwards = 0.5 + 0.5 * at.x;
    let clumps = fractal_noise(at * 7.0 + 40.0, 5u, 0.68);
    let disc = exp(-pow(abs(at.z) / (0.11 + 0.05 * inwards), 1.5)) * (0.35 + 0.75 * inwards * inwards) * exp(4.0 * clumps - 2.0);
    let bulge = exp(-length(vec2f(distance(at.xy, vec2f(1.0, 0.0)) / 0.2, at.z / 0.12))) * (1.0 + 2.5 * clumps);
    let lanes = fractal_noise(at * vec3f(9.0, 9.0, 16.0) + 90.0, 5u, 0.65);
    let off_lane = (at.z - 0.01 - 0.16 * (lanes - 0.5)) / 0.05;
    let dust = exp(-abs(off_lane)) * smoothstep(0.35, 0.65, lanes) * (0.8 + 2.4 * inwards * inwards);
    return (vec3f(0.88, 0.98, 1.25) * disc + vec3f(1.25, 0.97, 0.7) * bulge) * exp(-dust * vec3f(0.8, 1.0, 1.25)) * space.milky_way;
}

// Warped fractal noise, which passes through the three colours as it thickens.
fn nebula_light(ray: vec3f) -> vec3f {
    var state = start_draws(space.nebula_seed, 0u);
    let at = space.galactic_from_world * ray * 2.2 + 100.0 * vec3f(draw(&state), draw(&state), draw(&state));
    let warp = vec3f(value_noise(at * 1.7), value_noise(at * 1.7 + 31.0), value_noise(at * 1.7 + 63.0));
    let gas = smoothstep(0.3, 0.75, value_noise(at * 0.7 + 9.0)) * fractal_noise(at * 1.6 + 1.1 * warp, space.nebula_octaves, 0.62);
    let shares = smoothstep(vec3f(0.08, 0.3, 0.5), vec3f(0.45, 0.62, 0.85), vec3f(gas));
    return space.nebula_colors * (shares * vec3f(1.0 - 0.7 * shares.y, 1.0 - 0.4 * shares.z, 1.5));
}
