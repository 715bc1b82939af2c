#define_import_path common::random

// Random numbers, the same as the world crate's, and noise made of them.

// The output function of O'Neill's PCG.
fn hash(value: u32) -> u32 {
    let state = value * 747796405u + 2891336453u;
    let word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
    return (word >> 22u) ^ word;
}

fn hash_cell(cell: vec3i) -> u32 {
    return hash(u32(cell.x) + hash(u32(cell.y) + hash(u32(cell.z))));
}

// The state of stream `index` of those that `seed` has.
fn start_draws(seed: u32, index: u32) -> u32 {
    return hash(seed) + index;
}

// From 0 to 1.
fn draw(state: ptr<function, u32>) -> f32 {
    *state = hash(*state);
    return f32(*state >> 8u) / 16777216.0;
}

fn draw_between(state: ptr<function, u32>, ends: vec2f) -> f32 {
    return ends.x + (ends.y - ends.x) * draw(state);
}

// A unit vector, evenly among those whose cosine to the unit vector `axis` is at least `least`.
fn draw_in_cone(state: ptr<function, u32>, axis: vec3f, least: f32) -> vec3f {
    let across = normalize(cross(axis, select(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 1.0, 0.0), abs(axis.x) > 0.7)));
    let cosine = draw_between(state, vec2f(least, 1.0));
    let angle = 6.2831853 * draw(state);
    return axis * cosine + (across * cos(angle) + cross(axis, across) * sin(angle)) * sqrt(max(1.0 - cosine * cosine, 0.0));
}

fn four_values(keys: vec4u) -> vec4f {
    let once = (keys ^ (keys >> vec4u(15u))) * 0x2c1b3c6du;
    return vec4f(((once ^ (once >> vec4u(13u))) * 0x297a2d39u) >> vec4u(8u)) / 16777216.0;
}

// From 0 to 1, with features of size 1. It repeats after 256.
fn value_noise(point: vec3f) -> f32 {
    let first = vec3u(vec3i(floor(point))) & vec3u(255u);
    let low = first * vec3u(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu);
    let high = ((first + 1u) & vec3u(255u)) * vec3u(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu);
    let square = vec4u(low.x, high.x, low.x, high.x) + vec4u(low.y, low.y, high.y, high.y);
    let fade = smoothstep(vec3f(0.0), vec3f(1.0), fract(point));
    let face = mix(four_values(square + low.z), four_values(square + high.z), fade.z);
    let edge = mix(face.xy, face.zw, fade.y);
    return mix(edge.x, edge.y, fade.x);
}

// Octaves of it, each turned against the last and `gain` times as strong.
fn fractal_noise(point: vec3f, octaves: u32, gain: f32) -> f32 {
    var at = point;
    var sum = vec2f(0.0);
    var weight = 1.0;
    for (var octave = 0u; octave < octaves; octave++) {
        sum += vec2f(value_noise(at), 1.0) * weight;
        at = mat3x3f(2.0, -1.0, 2.0, 2.0, 2.0, -1.0, -1.0, 2.0, 2.0) * at * 0.7 + 17.3;
        weight *= gain;
    }
    return sum.x / sum.y;
}
