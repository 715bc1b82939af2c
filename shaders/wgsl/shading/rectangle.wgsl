#define_import_path shading::rectangle

// Rectangular lights, by linearly transformed cosines. `cook/bake/src/lighting/ltc.rs` fits the table.

#import common::noise::plane_across
#import common::octahedral::unit_or
#import shading::brdf::{PI, Response, clamped_sampler}
#import shading::surface::Surface

@group(0) @binding(27) var ltc_table: texture_2d<f32>;

// Lambert's formula for one edge of a polygon.
fn edge_integral(start: vec3f, end: vec3f) -> f32 {
    let normal = cross(start, end);
    return atan2(length(normal), dot(start, end)) * normal.z / max(length(normal), 1e-20);
}

// The share of a cosine lobe around Z that a polygon covers, once it is clipped to the horizon.
fn cosine_share(corners: mat4x3f) -> f32 {
    var sum = 0.0;
    var leaves = vec3f(1.0, 0.0, 0.0);
    var returns = leaves;
    for (var edge = 0u; edge < 4u; edge++) {
        var start = corners[edge];
        var end = corners[(edge + 1u) % 4u];
        if start.z > 0.0 && end.z <= 0.0 {
            end = mix(start, end, start.z / (start.z - end.z));
            leaves = end;
        } else if start.z <= 0.0 && end.z > 0.0 {
            start = mix(start, end, start.z / (start.z - end.z));
            returns = start;
        }
        if corners[edge].z > 0.0 || end.z > 0.0 {
            sum += edge_integral(start, end);
        }
    }
    return abs(sum + edge_integral(leaves, returns)) / (2.0 * PI);
}

// The corners with the normal along Z and the eye towards +X.
fn in_frame(corners: mat4x3f, normal: vec3f, to_eye: vec3f) -> mat4x3f {
    let sideways = unit_or(cross(normal, to_eye), plane_across(normal)[0]);
    return transpose(mat3x3f(cross(sideways, normal), sideways, normal)) * corners;
}

fn lobe_share(corners: mat4x3f, normal: vec3f, roughness: f32, to_eye: vec3f) -> f32 {
    let at = vec2f(sqrt(saturate(1.0 - abs(dot(normal, to_eye)))), roughness);
    let fit = textureSampleLevel(ltc_table, clamped_sampler, at, 0.0);
    return cosine_share(mat3x3f(fit.x, 0.0, fit.z, 0.0, 1.0, 0.0, fit.y, 0.0, fit.w) * in_frame(corners, normal, to_eye));
}

fn corners_of(offset: vec3f, sides: mat2x3f) -> mat4x3f {
    return mat4x3f(offset - sides[0] - sides[1], offset + sides[0] - sides[1], offset + sides[0] + sides[1], offset - sides[0] + sides[1]);
}

// The nits that a surface reflects for each nit of a rectangle at `offset` from it, with these half sides.
fn reflect_rectangle(surface: Surface, response: Response, to_eye: vec3f, offset: vec3f, sides: mat2x3f) -> vec3f {
    let corners = corners_of(offset, sides);
    let scattered = (response.diffuse + response.multiple) * response.under_sheen + response.sheen * response.under_coat;
    var share = scattered * cosine_share(in_frame(corners, surface.normal, to_eye));
    if surface.scattering > 0.0 {
        share += response.scattered * (response.under_sheen * cosine_share(in_frame(corners, -surface.normal, to_eye)));
    }
    share += response.single * (response.under_sheen * lobe_share(corners, surface.normal, surface.roughness, to_eye));
#ifdef CLEARCOAT
    share += response.coat * lobe_share(corners, surface.layers.coat_normal, surface.layers.coat_roughness, to_eye);
#endif
    return share;
}
