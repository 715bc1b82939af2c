#define_import_path gbuffer::read

// Reads the G-buffer, whose layout `store.wgsl` describes.

#import common::octahedral::unpack_unit_vector
#import shading::surface::Surface

@group(0) @binding(30) var gbuffer_albedo: texture_2d<f32>;
@group(0) @binding(31) var gbuffer_normals: texture_2d<u32>;
@group(0) @binding(32) var gbuffer_material: texture_2d<f32>;
@group(0) @binding(33) var gbuffer_emission: texture_2d<f32>;
// GLSL cannot load from a depth texture, so this is bound as a plain one.
@group(0) @binding(34) var gbuffer_depth: texture_2d<f32>;
@group(0) @binding(35) var gbuffer_tags: texture_2d<u32>;

// Returns the depth at a pixel, which is 0 where nothing was drawn.
fn load_depth(pixel: vec2f) -> f32 {
    return textureLoad(gbuffer_depth, vec2u(pixel), 0).r;
}

fn load_surface(pixel: vec2f) -> Surface {
    let texel = vec2u(pixel);
    let albedo = textureLoad(gbuffer_albedo, texel, 0);
    let normal = unpack_unit_vector(textureLoad(gbuffer_normals, texel, 0).y);
    let material = textureLoad(gbuffer_material, texel, 0);
    var surface: Surface;
    surface.albedo = albedo.rgb;
    surface.occlusion = albedo.a;
    surface.normal = normal;
    surface.roughness = material.r;
    surface.metallic = material.g;
    surface.specular = material.b;
    surface.scattering = material.a;
    surface.emission = textureLoad(gbuffer_emission, texel, 0).rgb;
    return surface;
}

// Returns the normal without the normal map.
fn load_geometric_normal(pixel: vec2f) -> vec3f {
    return unpack_unit_vector(textureLoad(gbuffer_normals, vec2u(pixel), 0).x);
}

fn load_tags(pixel: vec2f) -> vec4u {
    return textureLoad(gbuffer_tags, vec2u(pixel), 0);
}
