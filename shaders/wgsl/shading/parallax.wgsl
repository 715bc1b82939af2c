#define_import_path shading::parallax

// Parallax occlusion mapping (Tatarchuk, 2006), and the surface gradient basis that hair and graphs
// also use.

#import common::view::view
#import shading::material::{SLOT_BASE_COLOR, SLOT_NORMAL, material, slot_uv}
#import shading::overlay::{layer_sampler, scene_images}

// Returns a matrix that turns a value's screen-space derivatives into its gradient along the
// surface.
fn surface_gradient_basis(position: vec3f) -> mat2x3f {
    let normal = cross(dpdx(position), dpdy(position));
    let basis = mat2x3f(cross(dpdy(position), normal), cross(normal, dpdx(position)));
    return basis * (1.0 / max(dot(normal, normal), 1e-36));
}

#ifdef TEXTURED
struct ParallaxHit {
    uvs: vec4f,
    normal: vec3f,
}

fn relief_uv(uvs: vec4f) -> vec2f {
    let slot = material.slots[SLOT_BASE_COLOR];
    return select(uvs.xy, slot_uv(slot, uvs), slot.flags != 0u);
}

// Returns the relief's depth, from 0 at the surface to 1 at its deepest.
fn relief_depth_at(uv: vec2f, mip: f32) -> f32 {
    return 1.0 - textureSampleLevel(scene_images, layer_sampler, uv, material.relief_map, mip).a;
}

// Finds where a view ray meets the relief under a surface. Without a normal map, the relief's
// slopes bend the normal.
// `gradients` comes from `surface_gradient_basis`. It turns the screen-space derivatives of a value
// into that value's gradient along the surface, in world space.
fn trace_parallax(uvs: vec4f, normal: vec3f, ray: vec3f, gradients: mat2x3f) -> ParallaxHit {
    let cosine = abs(dot(ray, normal));
    let path_length = material.relief_depth / max(cosine, 0.15);
    let uv_shift = mat2x4f(dpdx(uvs), dpdy(uvs)) * (ray * gradients) * path_length;
    let start_uv = relief_uv(uvs);
    let uv_path = relief_uv(uvs + uv_shift) - start_uv;
    let uv_derivatives = mat2x2f(dpdx(start_uv), dpdy(start_uv));
    let side = f32(textureDimensions(scene_images).x);
    let texel_area = length(uv_derivatives[0]) * length(uv_derivatives[1]) * side * side;
    let mip = max(0.5 * log2(texel_area + 1e-9) + view.mip_bias, 0.0);
    // Take one step for each texel on the path.
    let step_size = 1.0 / clamp(ceil(length(uv_path) * side * exp2(-mip)), 2.0, 48.0);
    var ray_depth = 0.0;
    // This is how far the relief lies below the ray, at this step and at the previous one.
    var gap = relief_depth_at(start_uv, mip);
    var previous_gap = gap;
    while gap > 0.0 && ray_depth < 1.0 {
        ray_depth += step_size;
        previous_gap = gap;
        gap = relief_depth_at(start_uv + uv_path * ray_depth, mip) - ray_depth;
    }
    // Interpolate between the last two steps.
    ray_depth += step_size * gap / max(previous_gap - gap, 1e-6);
    var hit_normal = normal;
    if material.slots[SLOT_NORMAL].flags == 0u {
        let hit_uv = start_uv + uv_path * ray_depth;
        let texel = vec2f(exp2(mip) / side, 0.0);
        let change_u = relief_depth_at(hit_uv + texel, mip) - relief_depth_at(hit_uv - texel, mip);
        let change_v = relief_depth_at(hit_uv + texel.yx, mip)
            - relief_depth_at(hit_uv - texel.yx, mip);
        let depth_change = vec2f(change_u, change_v);
        let slope_scale = material.relief_depth / (2.0 * texel.x);
        hit_normal += gradients * (depth_change * uv_derivatives) * slope_scale;
    }
    return ParallaxHit(uvs + uv_shift * ray_depth, hit_normal);
}
#endif
