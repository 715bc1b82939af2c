// Builds two levels of the depth pyramid from the one below them.

#import occlusion::levels::{Pyramid, level_size}

struct PyramidLevel {
    // This is the size of the depth buffer.
    depth_size: vec2u,
    // This is the level that is read.
    source_level: u32,
}

@group(0) @binding(0) var<uniform> parameters: PyramidLevel;
@group(0) @binding(1) var depth: texture_2d<f32>;
@group(0) @binding(2) var<storage, read_write> pyramid: Pyramid;

fn load_source(texel: vec2u) -> f32 {
    let size = level_size(parameters.depth_size, parameters.source_level);
    let clamped = min(texel, size - 1u);
    if parameters.source_level == 0u {
        return textureLoad(depth, clamped, 0).r;
    }
    return pyramid.depths[pyramid.starts[parameters.source_level] + clamped.y * size.x + clamped.x];
}

// Writes the farthest of four depths, and returns it.
fn store_farthest(level: u32, texel: vec2u, depths: vec4f) -> f32 {
    let size = level_size(parameters.depth_size, level);
    let farthest = min(min(depths.x, depths.y), min(depths.z, depths.w));
    if all(texel < size) {
        pyramid.depths[pyramid.starts[level] + texel.y * size.x + texel.x] = farthest;
    }
    return farthest;
}

// Writes one texel of the first new level, and returns its depth.
fn reduce(texel: vec2u) -> f32 {
    let corner = texel * 2u;
    let depths = vec4f(
        load_source(corner),
        load_source(corner + vec2u(1u, 0u)),
        load_source(corner + vec2u(0u, 1u)),
        load_source(corner + 1u),
    );
    return store_farthest(parameters.source_level + 1u, texel, depths);
}

@compute @workgroup_size(8, 8)
fn build(@builtin(global_invocation_id) id: vec3u) {
    let corner = id.xy * 2u;
    let depths = vec4f(
        reduce(corner),
        reduce(corner + vec2u(1u, 0u)),
        reduce(corner + vec2u(0u, 1u)),
        reduce(corner + 1u),
    );
    store_farthest(parameters.source_level + 2u, id.xy, depths);
}
