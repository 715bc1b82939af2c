#define_import_path shading::overlay

// Overlays: layers and UV-space decals that are blended over a material, from the scene's image
// array.

#import common::view::view
#import shading::surface::Surface

struct Overlay {
    color: vec4f,
    corner: vec2f,
    scale: vec2f,
    // X is the roughness and Y the metalness. A negative value keeps the surface's value.
    roughness_metallic: vec2f,
    // X is the colour map and Y the mask. A negative index means that there is none.
    images: vec2i,
    repeat: u32,
    uv_set: u32,
}

@group(1) @binding(15) var layer_sampler: sampler;
@group(1) @binding(29) var scene_images: texture_2d_array<f32>;

// Samples one of the scene's images, or returns white for a negative index.
fn sample_scene_image(index: i32, uv: vec2f, repeat: bool) -> vec4f {
    let edge = 0.5 / f32(textureDimensions(scene_images).x);
    let wrapped = select(clamp(uv, vec2f(edge), vec2f(1.0 - edge)), uv, repeat);
    let gradient_scale = exp2(view.mip_bias);
    let uv_dx = dpdx(uv) * gradient_scale;
    let uv_dy = dpdy(uv) * gradient_scale;
    let texel = textureSampleGrad(
        scene_images,
        layer_sampler,
        wrapped,
        max(index, 0),
        uv_dx,
        uv_dy,
    );
    return select(texel, vec4f(1.0), index < 0);
}

fn apply_overlay(base: Surface, overlay: Overlay, uvs: vec4f) -> Surface {
    let mesh_uv = select(uvs.xy, uvs.zw, overlay.uv_set == 1u);
    let uv = (mesh_uv - overlay.corner) * overlay.scale;
    let color = overlay.color * sample_scene_image(overlay.images.x, uv, overlay.repeat != 0u);
    let is_inside = overlay.repeat != 0u || all(uv == saturate(uv));
    let mask = sample_scene_image(overlay.images.y, mesh_uv, any(mesh_uv != saturate(mesh_uv))).a;
    let coverage = color.a * mask * f32(is_inside);
    let weights = coverage * step(vec2f(0.0), overlay.roughness_metallic);
    let roughness_metallic =
        mix(vec2f(base.roughness, base.metallic), overlay.roughness_metallic, weights);
    var out = base;
    out.albedo = mix(base.albedo, color.rgb, coverage);
    out.roughness = roughness_metallic.x;
    out.metallic = roughness_metallic.y;
    out.emission *= 1.0 - coverage;
    return out;
}
