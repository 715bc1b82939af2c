#define_import_path sky::galaxy

// The radiance of the Milky Way and of the nebula, above the atmosphere.

#import common::random::{fractal_noise, random_float, random_seed, value_noise}
#import sky::state::space

const DISC_COLOR: vec3f = vec3f(0.88, 0.98, 1.25);

const BULGE_COLOR: vec3f = vec3f(1.25, 0.97, 0.7);

const DUST_EXTINCTION: vec3f = vec3f(0.8, 1.0, 1.25);

// Models a disc of star clouds with a bulge, behind lanes of dust that redden what they dim.
fn milky_way_light(ray: vec3f) -> vec3f {
    let galactic = space.galactic_from_world * ray;
    let towards_center = 0.5 + 0.5 * galactic.x;
    let clumps = fractal_noise(galactic * 7.0 + 40.0, 5u, 0.68);
    let disc_profile = exp(-pow(abs(galactic.z) / (0.11 + 0.05 * towards_center), 1.5));
    let center_gain = 0.35 + 0.75 * towards_center * towards_center;
    let disc = disc_profile * center_gain * exp(4.0 * clumps - 2.0);
    let from_center = distance(galactic.xy, vec2f(1.0, 0.0));
    let bulge_distance = length(vec2f(from_center / 0.2, galactic.z / 0.12));
    let bulge = exp(-bulge_distance) * (1.0 + 2.5 * clumps);
    let lanes = fractal_noise(galactic * vec3f(9.0, 9.0, 16.0) + 90.0, 5u, 0.65);
    let off_lane = (galactic.z - 0.01 - 0.16 * (lanes - 0.5)) / 0.05;
    let dust_density = 0.8 + 2.4 * towards_center * towards_center;
    let dust = exp(-abs(off_lane)) * smoothstep(0.35, 0.65, lanes) * dust_density;
    let starlight = DISC_COLOR * disc + BULGE_COLOR * bulge;
    return starlight * exp(-dust * DUST_EXTINCTION) * space.milky_way;
}

// Models the nebula as domain-warped fractal noise, which passes through three colours as it
// thickens.
fn nebula_light(ray: vec3f) -> vec3f {
    var rng = random_seed(space.nebula_seed, 0u);
    let random_offset = vec3f(random_float(&rng), random_float(&rng), random_float(&rng));
    let position = space.galactic_from_world * ray * 2.2 + 100.0 * random_offset;
    let warp_position = position * 1.7;
    let warp = vec3f(
        value_noise(warp_position),
        value_noise(warp_position + 31.0),
        value_noise(warp_position + 63.0),
    );
    let mask = smoothstep(0.3, 0.75, value_noise(position * 0.7 + 9.0));
    let gas = mask * fractal_noise(position * 1.6 + 1.1 * warp, space.nebula_octaves, 0.62);
    let bands = smoothstep(vec3f(0.08, 0.3, 0.5), vec3f(0.45, 0.62, 0.85), vec3f(gas));
    let weights = bands * vec3f(1.0 - 0.7 * bands.y, 1.0 - 0.4 * bands.z, 1.5);
    return space.nebula_colors * weights;
}
