#define_import_path gbuffer::read

// Reads what `write.wgsl` stores.

#import common::octahedral::unpack_unit
#import shading::surface::{Layers, Surface}

@group(0) @binding(30) var gbuffer_albedo: texture_2d<f32>;
@group(0) @binding(31) var gbuffer_normals: texture_2d<u32>;
@group(0) @binding(32) var gbuffer_finish: texture_2d<f32>;
@group(0) @binding(33) var gbuffer_glow: texture_2d<f32>;
// GLSL cannot load from a depth texture, so this is bound as a plain one.
@group(0) @binding(34) var gbuffer_depth: texture_2d<f32>;
@group(0) @binding(35) var gbuffer_tags: texture_2d<u32>;

// 0 where nothing was drawn.
fn load_depth(pixel: vec2f) -> f32 {
    return textureLoad(gbuffer_depth, vec2u(pixel), 0).r;
}

fn load_surface(pixel: vec2f) -> Surface {
    let at = vec2u(pixel);
    let albedo = textureLoad(gbuffer_albedo, at, 0);
    let normal = unpack_unit(textureLoad(gbuffer_normals, at, 0).y);
    let finish = textureLoad(gbuffer_finish, at, 0);
    return Surface(albedo.rgb, normal, finish.r, finish.g, finish.b, finish.a, albedo.a, textureLoad(gbuffer_glow, at, 0).rgb, Layers());
}

// Without the normal map.
fn load_plain_normal(pixel: vec2f) -> vec3f {
    return unpack_unit(textureLoad(gbuffer_normals, vec2u(pixel), 0).x);
}

fn load_tags(pixel: vec2f) -> vec4u {
    return textureLoad(gbuffer_tags, vec2u(pixel), 0);
}
