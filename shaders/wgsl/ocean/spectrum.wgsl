// Fills each cascade's field: with its spectrum at a time, for the transform (Tessendorf, "Simulating Ocean Water",
// 2001), or directly with the sum of its trochoids. Either way a texel ends up as the offsets along X, Z and Y,
// and the height again without its ripples, for the caustics.

#import common::random::hash
#import ocean::state::{TAU, sea}
#import ocean::waves::{phase_at, trochoid_offset, trochoids}

// See `Waves` in the world crate.
struct Spectrum {
    headings: vec4f,
    bands: vec4f,
    seed: u32,
    // The length of the waves' clock, in seconds.
    cycle: f32,
    corrections: vec2f,
    // Where each cascade's trochoids start.
    starts: vec4u,
}

@group(0) @binding(1) var<uniform> spectrum: Spectrum;
@group(0) @binding(2) var<storage> table: array<vec4f>;
// Of the wave that travels along a texel's vector, and the conjugate of the one that travels against it.
@group(0) @binding(3) var<storage, read_write> amplitudes: array<vec4f>;
@group(0) @binding(4) var<storage, read_write> field: array<vec4f>;
// The time on the waves' clock.
@group(0) @binding(5) var<uniform> parameters: u32;

const SIDE: u32 = 256u;

// The rows of the cascades lie one below the other.
fn wave_vector(id: vec2u) -> vec2f {
    return vec2f(vec2i((id + SIDE / 2u) % SIDE) - i32(SIDE / 2u)) * (TAU / (f32(SIDE) * sea.texels[id.y / SIDE]));
}

fn turned(turns: f32) -> vec2f {
    let angle = TAU * (fract(turns + 0.5) - 0.5);
    return vec2f(cos(angle), sin(angle));
}

// Half of a wave's complex amplitude. Only its phase is random, so that every sea has the spectrum's variance.
fn half_amplitude(vector: vec2f, texel: vec2u, cascade: u32) -> vec2f {
    let last = arrayLength(&table) - 1u;
    let at = log(length(vector) / spectrum.bands.x) / log(spectrum.bands.w / spectrum.bands.x) * f32(last);
    let row = min(u32(at), last - 1u);
    let own = mix(table[row], table[row + 1u], at - f32(row));
    let cosines = normalize(vector) * mat2x2f(spectrum.headings.xy, spectrum.headings.zw);
    let density = dot(own.xz * select(vec2f(1.0), spectrum.corrections, cascade == 0u), pow(max(0.5 + 0.5 * cosines, vec2f(1e-9)), own.yw));
    let phase = hash(hash(spectrum.seed) + ((cascade << 16u) | (texel.y << 8u) | texel.x));
    return turned(phase_at(phase, 0u, 0u)) * (sqrt(density / 2.0) * TAU / (f32(SIDE) * sea.texels[cascade]));
}

@compute @workgroup_size(8, 8)
fn sow(@builtin(global_invocation_id) id: vec3u) {
    let cascade = id.y / SIDE;
    let vector = wave_vector(id.xy);
    var both = vec4f(0.0);
    if length(vector) >= spectrum.bands[cascade] && length(vector) < spectrum.bands[cascade + 1u] {
        let against = half_amplitude(-vector, (vec2u(3u * SIDE) - id.xy) % SIDE, cascade) * vec2f(1.0, -1.0);
        // Bilinear filtering will take this much away.
        let angles = abs(vector) * sea.texels[cascade] / 2.0;
        let sincs = 1.0 - angles * angles / 6.0 * (1.0 - angles * angles / 20.0);
        both = vec4f(half_amplitude(vector, id.xy % SIDE, cascade), against) / pow(sincs.x * sincs.y, 2.0);
    }
    amplitudes[id.y * SIDE + id.x] = both;
}

fn times(a: vec2f, b: vec2f) -> vec2f {
    return vec2f(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

// The share of a wave that the caustics take. Shorter ones have crossed their focus, and only blur them.
fn focused(wavenumber: f32) -> f32 {
    return exp(-wavenumber * wavenumber / 120.0);
}

// Two real fields share each complex number.
@compute @workgroup_size(8, 8)
fn evolve(@builtin(global_invocation_id) id: vec3u) {
    let both = amplitudes[id.y * SIDE + id.x];
    var out = vec4f(0.0);
    if any(both != vec4f(0.0)) {
        let vector = wave_vector(id.xy);
        let frequency = sqrt(9.81 * length(vector) * tanh(min(length(vector) * sea.depth, 10.0)));
        let turn = turned(phase_at(0u, u32(round(frequency / TAU * spectrum.cycle)), parameters));
        let height = times(both.xy, turn) + times(both.zw, turn * vec2f(1.0, -1.0));
        out = vec4f(times(vec2f(-height.y, height.x), normalize(vector)), times(height, vec2f(1.0, focused(length(vector)))));
    }
    field[id.y * SIDE + id.x] = out;
}

@compute @workgroup_size(8, 8)
fn sum(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3u) {
    let side = u32(sea.side);
    // From the group, so that compilers know its threads to read the same waves.
    let cascade = group.y * 8u / side;
    let place = vec2f(id.xy % side) * sea.texels[cascade];
    var total = vec4f(0.0);
    for (var index = spectrum.starts[cascade]; index < spectrum.starts[cascade + 1u]; index++) {
        let offset = trochoid_offset(trochoids[index], place, parameters);
        total += vec4f(offset.xzy, offset.y * focused(TAU * length(trochoids[index].turns)));
    }
    field[id.y * side + id.x] = total;
}
