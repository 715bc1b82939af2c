// Builds one level of the pyramid of the diffuse light on skin. With FIRST it combines that light
// with the depth buffer.

#import common::view::{linear_depth, pixel_footprint, view}
#import gbuffer::read::load_depth
#import shading::subsurface_texel::{SkinTexel, depth_falloff, pack_skin_texel, unpack_skin_texel}

#ifdef FIRST
// Alpha is the longest mean free path, and is 0 where there is no skin.
@group(0) @binding(1) var source: texture_2d<f32>;

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4u {
    let light = textureLoad(source, vec2u(frag_coord.xy), 0);
    let depth = linear_depth(load_depth(frag_coord.xy));
    return pack_skin_texel(SkinTexel(light.rgb, f32(light.a > 0.0), depth, light.a));
}
#else
@group(0) @binding(1) var source: texture_2d<u32>;

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4u {
    let size = textureDimensions(source);
    var children: array<SkinTexel, 4>;
    var nearest = SkinTexel(vec3f(0.0), 0.0, 0.0, 0.0);
    for (var index = 0u; index < 4u; index++) {
        let texel = min(vec2u(frag_coord.xy) * 2u + vec2u(index & 1u, index >> 1u), size - 1u);
        let child = unpack_skin_texel(textureLoad(source, texel, 0));
        children[index] = child;
        if child.coverage > 0.0 && (nearest.coverage == 0.0 || child.depth < nearest.depth) {
            nearest = child;
        }
    }
    if nearest.coverage == 0.0 {
        return vec4u(0u);
    }
    let child_pixels = view.size.x / f32(size.x);
    let child_width = child_pixels * pixel_footprint(view.forward * nearest.depth);
    var light = vec3f(0.0);
    var gap = 0.0;
    var total_weight = 0.0;
    for (var index = 0u; index < 4u; index++) {
        let child = children[index];
        let child_gap = child.depth - nearest.depth;
        let weight = child.coverage * depth_falloff(child_gap, child_width, nearest.mean_free_path);
        light += child.light * weight;
        gap += child_gap * weight;
        total_weight += weight;
    }
    let depth = nearest.depth + gap / total_weight;
    let merged = SkinTexel(light / total_weight, total_weight / 4.0, depth, nearest.mean_free_path);
    return pack_skin_texel(merged);
}
#endif
