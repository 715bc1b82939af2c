// Fills each cascade's field. A cascade is a tiling patch of waves in one band of wavelengths, and
// a trochoid is a Gerstner wave. The field holds either the spectrum at a time, for the FFT
// (Tessendorf, "Simulating Ocean Water", 2001), or directly the sum of the trochoids. Either way a
// texel ends up with the offsets along X, Z and Y, and the height without its ripples, for the
// caustics.

#import common::math::{TAU, perpendicular, unit_circle}
#import common::random::pcg_hash
#import ocean::state::sea
#import ocean::waves::{phase_at, trochoid_offset, trochoids}

// See `Waves` in the world crate.
struct Spectrum {
    // XY is the direction in which the wind sea travels, and ZW is that of the swell.
    headings: vec4f,
    // Cascade n has the wavenumbers from element n up to element n + 1.
    bands: vec4f,
    seed: u32,
    // The waves' clock wraps after this many seconds.
    cycle: f32,
    // These scale the variance of the wind sea and of the swell in cascade 0.
    corrections: vec2f,
    // Each cascade's trochoids start at these indices.
    starts: vec4u,
}

@group(0) @binding(1) var<uniform> spectrum: Spectrum;
// The rows are at logarithmically spaced wavenumbers. XY is the wind sea's density and its exponent
// of directional spreading, and ZW is the same for the swell.
@group(0) @binding(2) var<storage> table: array<vec4f>;
// XY is the amplitude of the wave that travels along a texel's wave vector. ZW is the conjugate of
// the one that travels against it.
@group(0) @binding(3) var<storage, read_write> amplitudes: array<vec4f>;
@group(0) @binding(4) var<storage, read_write> field: array<vec4f>;
// This is the time as a fraction of `spectrum.cycle`, in fixed point, where 2³² is the whole cycle.
@group(0) @binding(5) var<uniform> parameters: u32;

const SIDE: u32 = 256u;

// Returns a texel's wave vector. The cascades' rows lie one below the other.
fn wave_vector(id: vec2u) -> vec2f {
    let frequency_index = vec2i((id + SIDE / 2u) % SIDE);
    let patch_size = f32(SIDE) * sea.texel_sizes[id.y / SIDE];
    return vec2f(frequency_index - i32(SIDE / 2u)) * (TAU / patch_size);
}

fn complex_from_turns(turns: f32) -> vec2f {
    let angle = TAU * (fract(turns + 0.5) - 0.5);
    return unit_circle(angle);
}

// Returns half of a wave's complex amplitude. Only its phase is random, so that every sea has
// exactly the spectrum's variance.
fn half_amplitude(vector: vec2f, texel: vec2u, cascade: u32) -> vec2f {
    let last = arrayLength(&table) - 1u;
    let log_range = log(spectrum.bands.w / spectrum.bands.x);
    let position = log(length(vector) / spectrum.bands.x) / log_range * f32(last);
    let row = min(u32(position), last - 1u);
    let entry = mix(table[row], table[row + 1u], position - f32(row));
    let cosines = normalize(vector) * mat2x2f(spectrum.headings.xy, spectrum.headings.zw);
    let corrections = select(vec2f(1.0), spectrum.corrections, cascade == 0u);
    // Each of the two wave trains has a density and an exponent of directional spreading.
    let spreading = pow(max(0.5 + 0.5 * cosines, vec2f(1e-9)), entry.yw);
    let density = dot(entry.xz * corrections, spreading);
    let phase = pcg_hash(pcg_hash(spectrum.seed) + ((cascade << 16u) | (texel.y << 8u) | texel.x));
    let magnitude = sqrt(density / 2.0) * TAU / (f32(SIDE) * sea.texel_sizes[cascade]);
    return complex_from_turns(phase_at(phase, 0u, 0u)) * magnitude;
}

// Computes the initial amplitudes.
@compute @workgroup_size(8, 8)
fn initial_spectrum(@builtin(global_invocation_id) id: vec3u) {
    let cascade = id.y / SIDE;
    let vector = wave_vector(id.xy);
    var pair = vec4f(0.0);
    let wavenumber = length(vector);
    if wavenumber >= spectrum.bands[cascade] && wavenumber < spectrum.bands[cascade + 1u] {
        let opposite_texel = (vec2u(3u * SIDE) - id.xy) % SIDE;
        let against = half_amplitude(-vector, opposite_texel, cascade) * vec2f(1.0, -1.0);
        // Compensate for the amplitude that bilinear filtering will lose.
        let angles = abs(vector) * sea.texel_sizes[cascade] / 2.0;
        let sincs = 1.0 - angles * angles / 6.0 * (1.0 - angles * angles / 20.0);
        let along = half_amplitude(vector, id.xy % SIDE, cascade);
        pair = vec4f(along, against) / pow(sincs.x * sincs.y, 2.0);
    }
    amplitudes[id.y * SIDE + id.x] = pair;
}

fn complex_multiply(a: vec2f, b: vec2f) -> vec2f {
    return vec2f(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

// Returns the weight of a wave in the caustics. Short waves focus their light above the depth that
// the caustics are computed for (`FOCAL_DEPTH` in `maps.wgsl`), so they would only blur them.
fn caustic_weight(wavenumber: f32) -> f32 {
    return exp(-wavenumber * wavenumber / 120.0);
}

// Advances the amplitudes to the current time. Two real fields share each complex number.
@compute @workgroup_size(8, 8)
fn evolve(@builtin(global_invocation_id) id: vec3u) {
    let pair = amplitudes[id.y * SIDE + id.x];
    var out = vec4f(0.0);
    if any(pair != vec4f(0.0)) {
        let vector = wave_vector(id.xy);
        let wavenumber = length(vector);
        let frequency = sqrt(9.81 * wavenumber * tanh(min(wavenumber * sea.depth, 10.0)));
        // The frequency is rounded, so that the waves repeat when the clock wraps.
        let harmonic = u32(round(frequency / TAU * spectrum.cycle));
        let rotation = complex_from_turns(phase_at(0u, harmonic, parameters));
        let backward = complex_multiply(pair.zw, rotation * vec2f(1.0, -1.0));
        let height = complex_multiply(pair.xy, rotation) + backward;
        let horizontal = complex_multiply(perpendicular(height), normalize(vector));
        let vertical = complex_multiply(height, vec2f(1.0, caustic_weight(wavenumber)));
        out = vec4f(horizontal, vertical);
    }
    field[id.y * SIDE + id.x] = out;
}

// Sums the trochoids directly.
@compute @workgroup_size(8, 8)
fn sum_trochoids(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3u) {
    let side = u32(sea.side);
    // The cascade is derived from the workgroup ID, so that compilers know that all its threads
    // read the same waves.
    let cascade = group.y * 8u / side;
    let position = vec2f(id.xy % side) * sea.texel_sizes[cascade];
    var total = vec4f(0.0);
    for (var index = spectrum.starts[cascade]; index < spectrum.starts[cascade + 1u]; index++) {
        let offset = trochoid_offset(trochoids[index], position, parameters);
        total += vec4f(offset.xzy, offset.y * caustic_weight(TAU * length(trochoids[index].turns)));
    }
    field[id.y * side + id.x] = total;
}
