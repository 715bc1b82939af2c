// Builds two levels of the depth pyramid from the one below them.

#import occlusion::levels::{Pyramid, level_size}

struct Storey {
    pixels: vec2u,
    // The level that is read.
    shift: u32,
}

@group(0) @binding(0) var<uniform> storey: Storey;
@group(0) @binding(1) var depth: texture_2d<f32>;
@group(0) @binding(2) var<storage, read_write> pyramid: Pyramid;

fn load(texel: vec2u) -> f32 {
    let size = level_size(storey.pixels, storey.shift);
    let at = min(texel, size - 1u);
    if storey.shift == 0u {
        return textureLoad(depth, at, 0).r;
    }
    return pyramid.depths[pyramid.starts[storey.shift] + at.y * size.x + at.x];
}

// Writes the farthest of four depths, and returns it.
fn store(shift: u32, texel: vec2u, depths: vec4f) -> f32 {
    let size = level_size(storey.pixels, shift);
    let farthest = min(min(depths.x, depths.y), min(depths.z, depths.w));
    if all(texel < size) {
        pyramid.depths[pyramid.starts[shift] + texel.y * size.x + texel.x] = farthest;
    }
    return farthest;
}

fn reduce(texel: vec2u) -> f32 {
    let at = texel * 2u;
    return store(storey.shift + 1u, texel, vec4f(load(at), load(at + vec2u(1u, 0u)), load(at + vec2u(0u, 1u)), load(at + 1u)));
}

@compute @workgroup_size(8, 8)
fn build(@builtin(global_invocation_id) id: vec3u) {
    let at = id.xy * 2u;
    store(storey.shift + 2u, id.xy, vec4f(reduce(at), reduce(at + vec2u(1u, 0u)), reduce(at + vec2u(0u, 1u)), reduce(at + 1u)));
}
