#define_import_path common::random

// Random numbers and value noise. The world crate generates the same numbers on the CPU.

#import common::math::{TAU, UP}

// Hashes with the output function of O'Neill's PCG.
fn pcg_hash(value: u32) -> u32 {
    let advanced = value * 747796405u + 2891336453u;
    let word = ((advanced >> ((advanced >> 28u) + 4u)) ^ advanced) * 277803737u;
    return (word >> 22u) ^ word;
}

fn hash_cell(cell: vec3i) -> u32 {
    return pcg_hash(u32(cell.x) + pcg_hash(u32(cell.y) + pcg_hash(u32(cell.z))));
}

// Returns the initial generator state for stream `index` of `seed`.
fn random_seed(seed: u32, index: u32) -> u32 {
    return pcg_hash(seed) + index;
}

// A float holds 24 random bits exactly.
const TWO_TO_THE_24: f32 = 16777216.0;

// Advances the generator and returns a uniform number from 0 to 1.
fn random_float(rng: ptr<function, u32>) -> f32 {
    *rng = pcg_hash(*rng);
    return f32(*rng >> 8u) / TWO_TO_THE_24;
}

fn random_in_range(rng: ptr<function, u32>, range: vec2f) -> f32 {
    return range.x + (range.y - range.x) * random_float(rng);
}

// Returns a unit vector, uniform over the cone around the unit vector `axis`.
fn random_in_cone(rng: ptr<function, u32>, axis: vec3f, min_cosine: f32) -> vec3f {
    let reference = select(vec3f(1.0, 0.0, 0.0), UP, abs(axis.x) > 0.7);
    let tangent = normalize(cross(axis, reference));
    let cosine = random_in_range(rng, vec2f(min_cosine, 1.0));
    let angle = TAU * random_float(rng);
    let radial = tangent * cos(angle) + cross(axis, tangent) * sin(angle);
    let sine = sqrt(max(1.0 - cosine * cosine, 0.0));
    return axis * cosine + radial * sine;
}

// Hashes four keys to numbers from 0 to 1.
fn hash_to_floats(keys: vec4u) -> vec4f {
    let mixed = (keys ^ (keys >> vec4u(15u))) * 0x2c1b3c6du;
    let bits = (mixed ^ (mixed >> vec4u(13u))) * 0x297a2d39u;
    return vec4f(bits >> vec4u(8u)) / TWO_TO_THE_24;
}

const AXIS_MULTIPLIERS: vec3u = vec3u(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu);

// Returns value noise from 0 to 1, with features of size 1. It repeats every 256 units.
fn value_noise(point: vec3f) -> f32 {
    let cell = vec3u(vec3i(floor(point))) & vec3u(255u);
    let low = cell * AXIS_MULTIPLIERS;
    let high = ((cell + 1u) & vec3u(255u)) * AXIS_MULTIPLIERS;
    let corners = vec4u(low.x, high.x, low.x, high.x) + vec4u(low.y, low.y, high.y, high.y);
    let fade = smoothstep(vec3f(0.0), vec3f(1.0), fract(point));
    let face = mix(hash_to_floats(corners + low.z), hash_to_floats(corners + high.z), fade.z);
    let edge = mix(face.xy, face.zw, fade.y);
    return mix(edge.x, edge.y, fade.x);
}

// This is a rotation, scaled by 3.
const OCTAVE_TRANSFORM: mat3x3f = mat3x3f(2.0, -1.0, 2.0, 2.0, 2.0, -1.0, -1.0, 2.0, 2.0);

// Sums octaves of value noise. Each is rotated against the last and is `gain` times as strong.
fn fractal_noise(point: vec3f, octaves: u32, gain: f32) -> f32 {
    var position = point;
    var sum = 0.0;
    var total_weight = 0.0;
    var weight = 1.0;
    for (var octave = 0u; octave < octaves; octave++) {
        sum += value_noise(position) * weight;
        total_weight += weight;
        position = OCTAVE_TRANSFORM * position * 0.7 + 17.3;
        weight *= gain;
    }
    return sum / total_weight;
}
