// Displaces the vertices of the projected grid, for this frame and the previous one. With GERSTNER
// it sums the trochoids, and otherwise it reads the cascades' maps.

#import common::math::perpendicular
#import ocean::shore::shallows_at
#import ocean::state::{OFFSET_LAYER, cascade_mip, cascade_uv, sample_sea_map, sea, sea_sampler}
#import ocean::waves::{trochoid_offset, trochoids}

struct Projection {
    // Rows follow each other along this direction, and run to its right.
    ahead: vec2f,
    columns: u32,
    rows: u32,
    // These are the times on the waves' clock, in this frame and the previous one.
    clocks: vec2u,
    previous_surf_phase: f32,
    // This is the number of trochoids (Gerstner waves).
    waves: u32,
}

@group(0) @binding(1) var<uniform> parameters: Projection;
// Each row has its distance ahead, its two ends, and the size of its cells.
@group(0) @binding(2) var<storage> rows: array<vec4f>;
// The columns are a vertex's position and its previous position. Their W holds the rest position.
@group(0) @binding(3) var<storage, read_write> displaced_vertices: array<mat2x4f>;
@group(0) @binding(4) var last_maps: texture_2d_array<f32>;

@compute @workgroup_size(64)
fn displace(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= parameters.columns {
        return;
    }
    let row = rows[id.y];
    let cell_size = row.w;
    let across = mix(row.y, row.z, f32(id.x) / f32(parameters.columns - 1u));
    let rest = parameters.ahead * row.x + perpendicular(parameters.ahead) * across;
    let shallows = shallows_at(rest, sea.surf_phase, 2.0 * cell_size);
    var offset = vec3f(0.0);
    var last_offset = vec3f(0.0);
#ifdef GERSTNER
    for (var index = 0u; index < parameters.waves; index++) {
        let wave = trochoids[index];
        let cascade_gain = dot(shallows.gains, vec3f(vec3u(wave.cascade) == vec3u(0u, 1u, 2u)));
        // A wave fades out where the grid is too coarse for it.
        let resolved = saturate(2.0 - 4.0 * length(wave.turns) * cell_size);
        let gain = cascade_gain * resolved;
        if gain > 0.0 {
            offset += trochoid_offset(wave, rest + sea.origin, parameters.clocks.x) * gain;
#ifdef MOTION
            last_offset += trochoid_offset(wave, rest + sea.origin, parameters.clocks.y) * gain;
#endif
        }
    }
#else
    for (var cascade = 0u; cascade < 3u; cascade++) {
        let mip = cascade_mip(cascade, cell_size);
        let gain = shallows.gains[cascade] * saturate(6.0 - mip);
        if gain > 0.0 {
            let uv = cascade_uv(cascade, rest);
            offset += sample_sea_map(OFFSET_LAYER + cascade, uv, mip).xyz * gain;
#ifdef MOTION
            let last_texel = textureSampleLevel(
                last_maps,
                sea_sampler,
                uv,
                OFFSET_LAYER + cascade,
                mip,
            );
            last_offset += last_texel.xyz * gain;
#endif
        }
    }
#endif
    let rest_position = vec3f(rest.x, sea.level, rest.y);
    let scale = vec3f(sea.choppiness, 1.0, sea.choppiness);
    var last_position = rest_position + last_offset * scale;
#ifdef MOTION
    if shallows.height > 0.0 {
        last_position +=
            shallows_at(rest, parameters.previous_surf_phase, 2.0 * cell_size).displacement;
    }
#endif
    let position = rest_position + offset * scale + shallows.displacement;
    let slot = id.y * parameters.columns + id.x;
    displaced_vertices[slot] = mat2x4f(vec4f(position, rest.x), vec4f(last_position, rest.y));
}
