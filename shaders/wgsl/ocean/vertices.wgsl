// Moves the vertices of the projected grid, now and as in the last frame. With GERSTNER it sums the trochoids.

#import ocean::shore::shoal_at
#import ocean::state::{OFFSETS, mip_for, read_map, sea, sea_sampler, tile_place}
#import ocean::waves::{trochoid_offset, trochoids}

struct Projection {
    // Rows follow each other along this, and run to its right.
    ahead: vec2f,
    columns: u32,
    rows: u32,
    // On the waves' clock, now and in the last frame.
    clocks: vec2u,
    last_turns: f32,
    waves: u32,
}

@group(0) @binding(1) var<uniform> parameters: Projection;
// How far ahead each lies, its two ends, and the size of its cells.
@group(0) @binding(2) var<storage> rows: array<vec4f>;
// The position and the last one, with the place of rest in their fourth numbers.
@group(0) @binding(3) var<storage, read_write> moved: array<mat2x4f>;
@group(0) @binding(4) var last_maps: texture_2d_array<f32>;

@compute @workgroup_size(64)
fn displace(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= parameters.columns {
        return;
    }
    let row = rows[id.y];
    let across = mix(row.y, row.z, f32(id.x) / f32(parameters.columns - 1u));
    let rest = parameters.ahead * row.x + vec2f(-parameters.ahead.y, parameters.ahead.x) * across;
    let shoal = shoal_at(rest, sea.turns, 2.0 * row.w);
    var offsets: mat2x3f;
#ifdef GERSTNER
    for (var index = 0u; index < parameters.waves; index++) {
        let wave = trochoids[index];
        let gain = dot(shoal.gains, vec3f(vec3u(wave.cascade) == vec3u(0u, 1u, 2u))) * saturate(2.0 - 4.0 * length(wave.turns) * row.w);
        if gain > 0.0 {
            offsets[0] += trochoid_offset(wave, rest + sea.origin, parameters.clocks.x) * gain;
#ifdef MOTION
            offsets[1] += trochoid_offset(wave, rest + sea.origin, parameters.clocks.y) * gain;
#endif
        }
    }
#else
    for (var cascade = 0u; cascade < 3u; cascade++) {
        let mip = mip_for(cascade, row.w);
        let gain = shoal.gains[cascade] * saturate(6.0 - mip);
        if gain > 0.0 {
            offsets[0] += read_map(OFFSETS + cascade, tile_place(cascade, rest), mip).xyz * gain;
#ifdef MOTION
            offsets[1] += textureSampleLevel(last_maps, sea_sampler, tile_place(cascade, rest), OFFSETS + cascade, mip).xyz * gain;
#endif
        }
    }
#endif
    let still = vec3f(rest.x, sea.level, rest.y);
    let scale = vec3f(sea.choppiness, 1.0, sea.choppiness);
    var last = still + offsets[1] * scale;
#ifdef MOTION
    if shoal.height > 0.0 {
        last += shoal_at(rest, parameters.last_turns, 2.0 * row.w).lift;
    }
#endif
    moved[id.y * parameters.columns + id.x] = mat2x4f(vec4f(still + offsets[0] * scale + shoal.lift, rest.x), vec4f(last, rest.y));
}
