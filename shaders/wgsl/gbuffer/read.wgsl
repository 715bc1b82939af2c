#define_import_path gbuffer::read

// Reads what `write.wgsl` stores.

#import shading::surface::Surface

@group(0) @binding(30) var gbuffer_albedo: texture_2d<f32>;
@group(0) @binding(31) var gbuffer_normal: texture_2d<f32>;
@group(0) @binding(32) var gbuffer_finish: texture_2d<f32>;
@group(0) @binding(33) var gbuffer_emission: texture_2d<f32>;
@group(0) @binding(34) var gbuffer_depth: texture_depth_2d;

// 0 where nothing was drawn.
fn load_depth(pixel: vec2f) -> f32 {
    return textureLoad(gbuffer_depth, vec2u(pixel), 0);
}

fn load_surface(pixel: vec2f) -> Surface {
    let at = vec2u(pixel);
    let albedo = textureLoad(gbuffer_albedo, at, 0);
    let normal = normalize(textureLoad(gbuffer_normal, at, 0).xyz);
    let finish = textureLoad(gbuffer_finish, at, 0);
    return Surface(albedo.rgb, normal, finish.r, finish.g, finish.b, albedo.a, textureLoad(gbuffer_emission, at, 0).rgb);
}
