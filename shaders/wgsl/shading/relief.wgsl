#define_import_path shading::relief

// Parallax occlusion mapping (Tatarchuk, 2006), and the frame on a surface that it shares with hair.

#import common::view::view
#import shading::material::{material, slot_coordinates}
#import shading::overlay::{layer_sampler, scene_images}

// The gradient along a surface of a value is this times its derivatives across and down the picture.
fn gradients_of(position: vec3f) -> mat2x3f {
    let normal = cross(dpdx(position), dpdy(position));
    return mat2x3f(cross(dpdy(position), normal), cross(normal, dpdx(position))) * (1.0 / max(dot(normal, normal), 1e-36));
}

#ifdef TEXTURED
struct Sunk {
    uvs: vec4f,
    normal: vec3f,
}

fn relief_coordinates(uvs: vec4f) -> vec2f {
    return select(uvs.xy, slot_coordinates(material.slots[0], uvs), material.slots[0].present != 0u);
}

// From 0 at the surface to 1.
fn hollow_at(uv: vec2f, mip: f32) -> f32 {
    return 1.0 - textureSampleLevel(scene_images, layer_sampler, uv, material.relief_map, mip).a;
}

// Where a ray meets the relief under a surface. Without a normal map, its slopes bend the normal.
fn sink(uvs: vec4f, normal: vec3f, ray: vec3f, gradients: mat2x3f) -> Sunk {
    let cosine = abs(dot(ray, normal));
    let shift = mat2x4f(dpdx(uvs), dpdy(uvs)) * (ray * gradients) * (material.relief_depth / max(cosine, 0.15));
    let start = relief_coordinates(uvs);
    let way = relief_coordinates(uvs + shift) - start;
    let slopes = mat2x2f(dpdx(start), dpdy(start));
    let side = f32(textureDimensions(scene_images).x);
    let mip = max(0.5 * log2(length(slopes[0]) * length(slopes[1]) * side * side + 1e-9) + view.mip_bias, 0.0);
    // A step for each texel on the way.
    let stride = 1.0 / clamp(ceil(length(way) * side * exp2(-mip)), 2.0, 48.0);
    var sunk = 0.0;
    // How far the relief lies below the ray, at this step and the one before.
    var gaps = vec2f(hollow_at(start, mip));
    while gaps.x > 0.0 && sunk < 1.0 {
        sunk += stride;
        gaps = vec2f(hollow_at(start + way * sunk, mip) - sunk, gaps.x);
    }
    sunk += stride * gaps.x / max(gaps.y - gaps.x, 1e-6);
    var bent = normal;
    if material.slots[1].present == 0u {
        let at = start + way * sunk;
        let texel = vec2f(exp2(mip) / side, 0.0);
        let fall = vec2f(hollow_at(at + texel, mip) - hollow_at(at - texel, mip), hollow_at(at + texel.yx, mip) - hollow_at(at - texel.yx, mip));
        bent += gradients * (fall * slopes) * (material.relief_depth / (2.0 * texel.x));
    }
    return Sunk(uvs + shift * sunk, bent);
}
#endif
