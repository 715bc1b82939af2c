#define_import_path sky::stars

// Stars, in nits above the air. Each cell of a lattice on the octahedral map holds one star or none, so a pixel looks
// at one star of each lattice. `pixel` is the angle that it spans.

#import common::color::luminance
#import common::octahedral::{fold, unit_from_octahedral}
#import common::random::{draw, draw_in_cone, hash_cell, start_draws, value_noise}
#import shading::brdf::PI
#import sky::state::space

// From a star of magnitude 0.
const STAR_LUX: f32 = 2.54e-6;

// Planck's law at the wavelengths of red, green and blue, against a star of 6,500 K.
fn star_hue(kelvin: f32) -> vec3f {
    let energies = 14388.0 / vec3f(0.61, 0.55, 0.465);
    let hue = pow((exp(energies / 6500.0) - 1.0) / (exp(energies / kelvin) - 1.0), vec3f(space.star_color));
    return hue / luminance(hue);
}

fn gaussian(squared: f32, width: f32) -> f32 {
    return exp(-0.5 * squared / (width * width)) / (2.0 * PI * width * width);
}

// A lattice with `cells` along each side, which holds about `count` stars between two magnitudes.
fn lattice(ray: vec3f, sine: f32, pixel: f32, cells: f32, count: f32, magnitudes: vec2f) -> vec3f {
    let norm = abs(ray.x) + abs(ray.y) + abs(ray.z);
    let place = (select(fold(ray.xy / norm), ray.xy / norm, ray.z >= 0.0) * 0.5 + 0.5) * cells;
    var state = hash_cell(vec3i(vec2i(place), i32(cells)));
    let own = floor(place) + 0.3 + 0.4 * vec2f(draw(&state), draw(&state));
    let star = unit_from_octahedral(own / cells * 2.0 - 1.0);
    // A cell's solid angle grows with the cube of this.
    let own_norm = abs(star.x) + abs(star.y) + abs(star.z);
    let chance = space.star_density * count * own_norm * own_norm * own_norm / (PI * cells * cells);
    let exists = draw(&state) < chance;
    // Each magnitude has about three times the stars of the one before.
    let magnitude = magnitudes.y + log(mix(pow(3.0, magnitudes.x - magnitudes.y), 1.0, draw(&state))) / log(3.0);
    let hue = star_hue(3400.0 * pow(4.0, draw(&state)));
    let flicker = 2.0 * value_noise(vec3f(space.seconds * 6.4, 200.0 * draw(&state), 0.0)) - 1.0;
    let lux = STAR_LUX * exp2(-1.3288 * magnitude) * (1.0 + flicker * space.star_twinkle * (1.0 - 0.6 * sine));
    let width = 0.55 * pixel * space.star_size;
    let squared = dot(ray - star, ray - star);
    let spread = mix(gaussian(squared, width), gaussian(squared, 3.5 * width), 0.8 * space.star_glow);
    let edge = min(fract(place), 1.0 - fract(place));
    return hue * (lux * spread * f32(exists) * smoothstep(0.0, 0.12, min(edge.x, edge.y)));
}

// The seconds for which a shooting star burns, and between the moments at which one may start.
const BURN: f32 = 0.75;
const CHANCES: f32 = 0.25;

fn shooting_stars(ray: vec3f, pixel: f32) -> f32 {
    var nits = 0.0;
    for (var back = 0u; f32(back) < BURN / CHANCES; back++) {
        let moment = floor(space.seconds / CHANCES) - f32(back);
        var state = start_draws(77u, u32(moment + 16.0));
        let exists = draw(&state) < space.shooting_stars * CHANCES;
        let start = draw_in_cone(&state, vec3f(0.0, 1.0, 0.0), 0.3);
        let pole = normalize(cross(start, draw_in_cone(&state, vec3f(0.0, -1.0, 0.0), 0.5)));
        let share = (space.seconds - moment * CHANCES) / BURN;
        let behind = share * 0.3 - atan2(dot(ray, cross(pole, start)), dot(ray, start));
        let width = 0.6 * pixel;
        let trail = exp(-max(behind, 0.0) / 0.035) * saturate(1.0 + behind / width) * saturate((share * 0.3 - behind) / 0.03);
        let across = exp(-0.5 * pow(abs(dot(ray, pole)) / width, 2.0)) / (2.5 * width);
        // As bright in all as a star of magnitude -4.
        nits += 40.0 * STAR_LUX / 0.035 * trail * across * sin(PI * share) * f32(exists);
    }
    return nits;
}

fn starlight(ray: vec3f, pixel: f32) -> vec3f {
    let fixed = space.galactic_from_world * ray;
    // The second lattice is turned, so that no fold of the two lines up. Its faint stars crowd along the Milky Way.
    let turned = mat3x3f(2.0, -1.0, 2.0, 2.0, 2.0, -1.0, -1.0, 2.0, 2.0) * fixed / 3.0;
    let bright = lattice(fixed, ray.y, pixel, 64.0, 950.0, vec2f(-1.0, 4.5));
    let faint = lattice(turned, ray.y, pixel, 300.0, 14000.0 + 16000.0 * exp(-abs(fixed.z) / 0.2), vec2f(4.5, 7.3));
    return (bright + faint + shooting_stars(ray, pixel)) * space.star_brightness;
}
