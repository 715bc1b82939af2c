#define_import_path sky::stars

// Stars, in nits above the atmosphere. Each cell of a lattice on the octahedral map holds one star
// or none, so a pixel looks at one star of each lattice. `pixel_angle` is the angle that a pixel
// spans.

#import common::color::luminance
#import common::math::{PI, UP}
#import common::octahedral::{octahedral_decode, octahedral_fold}
#import common::random::{hash_cell, random_float, random_in_cone, random_seed, value_noise}
#import sky::state::space

// This is the illuminance from a star of magnitude 0.
const STAR_LUX: f32 = 2.54e-6;

// Evaluates Planck's law at the wavelengths of red, green and blue, relative to a star of 6,500 K.
fn star_color_at(kelvin: f32) -> vec3f {
    // 14,388 is the second radiation constant in micrometre kelvins, and the wavelengths are in
    // micrometres.
    let energies = 14388.0 / vec3f(0.61, 0.55, 0.465);
    let planck_ratio = (exp(energies / 6500.0) - 1.0) / (exp(energies / kelvin) - 1.0);
    let hue = pow(planck_ratio, vec3f(space.star_color));
    return hue / luminance(hue);
}

fn gaussian(distance_squared: f32, width: f32) -> f32 {
    return exp(-0.5 * distance_squared / (width * width)) / (2.0 * PI * width * width);
}

// Five magnitudes are a factor of 100 in brightness.
const STOPS_PER_MAGNITUDE: f32 = 1.3288;

// Returns the light of a lattice with `cells` along each side, which holds about `count` stars
// between two magnitudes.
fn lattice_stars(
    ray: vec3f,
    elevation_sine: f32,
    pixel_angle: f32,
    cells: f32,
    count: f32,
    magnitudes: vec2f,
) -> vec3f {
    let norm = abs(ray.x) + abs(ray.y) + abs(ray.z);
    let projected = ray.xy / norm;
    let octahedral = select(octahedral_fold(projected), projected, ray.z >= 0.0);
    let position = (octahedral * 0.5 + 0.5) * cells;
    var rng = hash_cell(vec3i(vec2i(position), i32(cells)));
    let star_position = floor(position) + 0.3 + 0.4 * vec2f(random_float(&rng), random_float(&rng));
    let star = octahedral_decode(star_position / cells * 2.0 - 1.0);
    // A cell's solid angle grows with the cube of this norm.
    let star_norm = abs(star.x) + abs(star.y) + abs(star.z);
    let expected_stars = space.star_density * count * star_norm * star_norm * star_norm;
    let chance = expected_stars / (PI * cells * cells);
    let exists = random_float(&rng) < chance;
    // Each magnitude has about three times the stars of the one before.
    let min_ratio = pow(3.0, magnitudes.x - magnitudes.y);
    let magnitude = magnitudes.y + log(mix(min_ratio, 1.0, random_float(&rng))) / log(3.0);
    // The temperatures run from 3,400 K to 13,600 K.
    let hue = star_color_at(3400.0 * pow(4.0, random_float(&rng)));
    let twinkle_seed = 200.0 * random_float(&rng);
    let flicker = 2.0 * value_noise(vec3f(space.seconds * 6.4, twinkle_seed, 0.0)) - 1.0;
    let twinkle = 1.0 + flicker * space.star_twinkle * (1.0 - 0.6 * elevation_sine);
    let illuminance = STAR_LUX * exp2(-STOPS_PER_MAGNITUDE * magnitude) * twinkle;
    let width = 0.55 * pixel_angle * space.star_size;
    let distance_squared = dot(ray - star, ray - star);
    let halo = gaussian(distance_squared, 3.5 * width);
    let point_spread = mix(gaussian(distance_squared, width), halo, 0.8 * space.star_glow);
    let edge = min(fract(position), 1.0 - fract(position));
    let edge_fade = smoothstep(0.0, 0.12, min(edge.x, edge.y));
    return hue * (illuminance * point_spread * f32(exists) * edge_fade);
}

// A shooting star burns for this long, and one may start at every `METEOR_INTERVAL` seconds.
const METEOR_SECONDS: f32 = 0.75;
const METEOR_INTERVAL: f32 = 0.25;

fn shooting_stars(ray: vec3f, pixel_angle: f32) -> f32 {
    var radiance = 0.0;
    for (var age = 0u; f32(age) < METEOR_SECONDS / METEOR_INTERVAL; age++) {
        let interval = floor(space.seconds / METEOR_INTERVAL) - f32(age);
        var rng = random_seed(77u, u32(interval + 16.0));
        let exists = random_float(&rng) < space.shooting_stars * METEOR_INTERVAL;
        let start = random_in_cone(&rng, UP, 0.3);
        let pole = normalize(cross(start, random_in_cone(&rng, vec3f(0.0, -1.0, 0.0), 0.5)));
        let progress = (space.seconds - interval * METEOR_INTERVAL) / METEOR_SECONDS;
        let head_angle = progress * 0.3;
        let ray_angle = atan2(dot(ray, cross(pole, start)), dot(ray, start));
        let behind = head_angle - ray_angle;
        let width = 0.6 * pixel_angle;
        let tail_fade = exp(-max(behind, 0.0) / 0.035);
        let head_fade = saturate(1.0 + behind / width);
        let start_fade = saturate((head_angle - behind) / 0.03);
        let trail = tail_fade * head_fade * start_fade;
        let across = exp(-0.5 * pow(abs(dot(ray, pole)) / width, 2.0)) / (2.5 * width);
        // In total it is as bright as a star of magnitude -4.
        radiance += 40.0 * STAR_LUX / 0.035 * trail * across * sin(PI * progress) * f32(exists);
    }
    return radiance;
}

fn starlight(ray: vec3f, pixel_angle: f32) -> vec3f {
    let galactic = space.galactic_from_world * ray;
    // The second lattice is rotated, so that the folds of the two do not line up. Its faint stars
    // crowd along the Milky Way.
    let rotated = mat3x3f(2.0, -1.0, 2.0, 2.0, 2.0, -1.0, -1.0, 2.0, 2.0) * galactic / 3.0;
    let bright = lattice_stars(galactic, ray.y, pixel_angle, 64.0, 950.0, vec2f(-1.0, 4.5));
    let faint_count = 14000.0 + 16000.0 * exp(-abs(galactic.z) / 0.2);
    let faint = lattice_stars(rotated, ray.y, pixel_angle, 300.0, faint_count, vec2f(4.5, 7.3));
    return (bright + faint + shooting_stars(ray, pixel_angle)) * space.star_brightness;
}
