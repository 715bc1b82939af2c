#define_import_path shading::overlay

// Layers and decals from the scene's image array.

#import common::view::view
#import shading::surface::Surface

struct Overlay {
    color: vec4f,
    corner: vec2f,
    scale: vec2f,
    // Roughness and metal; below 0 to leave them as they are.
    finish: vec2f,
    // The map and the mask; below 0 if absent.
    images: vec2i,
    repeat: u32,
    uv_set: u32,
}

@group(1) @binding(15) var layer_sampler: sampler;
@group(1) @binding(29) var scene_images: texture_2d_array<f32>;

fn sample_image(index: i32, uv: vec2f, repeat: bool) -> vec4f {
    let edge = 0.5 / f32(textureDimensions(scene_images).x);
    let at = select(clamp(uv, vec2f(edge), vec2f(1.0 - edge)), uv, repeat);
    let scale = exp2(view.mip_bias);
    let texel = textureSampleGrad(scene_images, layer_sampler, at, max(index, 0), dpdx(uv) * scale, dpdy(uv) * scale);
    return select(texel, vec4f(1.0), index < 0);
}

fn paint(under: Surface, overlay: Overlay, uvs: vec4f) -> Surface {
    let own = select(uvs.xy, uvs.zw, overlay.uv_set == 1u);
    let uv = (own - overlay.corner) * overlay.scale;
    let color = overlay.color * sample_image(overlay.images.x, uv, overlay.repeat != 0u);
    let is_there = overlay.repeat != 0u || all(uv == saturate(uv));
    let share = color.a * sample_image(overlay.images.y, own, any(own != saturate(own))).a * f32(is_there);
    let finish = mix(vec2f(under.roughness, under.metallic), overlay.finish, share * step(vec2f(0.0), overlay.finish));
    var out = under;
    out.albedo = mix(under.albedo, color.rgb, share);
    out.roughness = finish.x;
    out.metallic = finish.y;
    out.emission *= 1.0 - share;
    return out;
}
