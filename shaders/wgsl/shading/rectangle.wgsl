#define_import_path shading::rectangle

// Rectangular area lights, by linearly transformed cosines (LTC). `cook/bake/src/lighting/ltc.rs`
// fits the table.

#import common::math::PI
#import common::noise::tangent_basis
#import common::octahedral::normalize_or
#import shading::brdf::{BrdfTerms, clamped_sampler}
#import shading::surface::Surface

@group(0) @binding(27) var ltc_table: texture_2d<f32>;

// Evaluates Lambert's formula for one edge of a polygon.
fn edge_integral(start: vec3f, end: vec3f) -> f32 {
    let normal = cross(start, end);
    return atan2(length(normal), dot(start, end)) * normal.z / max(length(normal), 1e-20);
}

// Integrates a cosine lobe around Z over a quadrilateral, which it clips to the horizon.
fn integrate_cosine(corners: mat4x3f) -> f32 {
    var sum = 0.0;
    var horizon_exit = vec3f(1.0, 0.0, 0.0);
    var horizon_entry = horizon_exit;
    for (var edge = 0u; edge < 4u; edge++) {
        var start = corners[edge];
        var end = corners[(edge + 1u) % 4u];
        if start.z > 0.0 && end.z <= 0.0 {
            end = mix(start, end, start.z / (start.z - end.z));
            horizon_exit = end;
        } else if start.z <= 0.0 && end.z > 0.0 {
            start = mix(start, end, start.z / (start.z - end.z));
            horizon_entry = start;
        }
        if corners[edge].z > 0.0 || end.z > 0.0 {
            sum += edge_integral(start, end);
        }
    }
    return abs(sum + edge_integral(horizon_exit, horizon_entry)) / (2.0 * PI);
}

// Transforms the corners to a frame with the normal along Z and the eye towards +X.
fn to_shading_frame(corners: mat4x3f, normal: vec3f, to_eye: vec3f) -> mat4x3f {
    let bitangent = normalize_or(cross(normal, to_eye), tangent_basis(normal)[0]);
    return transpose(mat3x3f(cross(bitangent, normal), bitangent, normal)) * corners;
}

// Integrates the GGX lobe over a quadrilateral, by transforming it to a cosine lobe.
fn integrate_ggx(corners: mat4x3f, normal: vec3f, roughness: f32, to_eye: vec3f) -> f32 {
    let uv = vec2f(sqrt(saturate(1.0 - abs(dot(normal, to_eye)))), roughness);
    let fit = textureSampleLevel(ltc_table, clamped_sampler, uv, 0.0);
    let inverse_transform = mat3x3f(fit.x, 0.0, fit.z, 0.0, 1.0, 0.0, fit.y, 0.0, fit.w);
    return integrate_cosine(inverse_transform * to_shading_frame(corners, normal, to_eye));
}

fn rectangle_corners(offset: vec3f, half_sides: mat2x3f) -> mat4x3f {
    return mat4x3f(
        offset - half_sides[0] - half_sides[1],
        offset + half_sides[0] - half_sides[1],
        offset + half_sides[0] + half_sides[1],
        offset - half_sides[0] + half_sides[1],
    );
}

// Returns the nits that a surface reflects for each nit of a rectangle that is centred at `offset`
// from it.
fn evaluate_rectangle_light(
    surface: Surface,
    terms: BrdfTerms,
    to_eye: vec3f,
    offset: vec3f,
    half_sides: mat2x3f,
) -> vec3f {
    let corners = rectangle_corners(offset, half_sides);
    let sheen_albedo = terms.sheen * terms.coat_attenuation;
    let base_albedo = (terms.diffuse + terms.multi_scatter) * terms.base_attenuation;
    let diffuse_albedo = base_albedo + sheen_albedo;
    let irradiance = integrate_cosine(to_shading_frame(corners, surface.normal, to_eye));
    var reflected = diffuse_albedo * irradiance;
    if surface.scattering > 0.0 {
        let back_irradiance = integrate_cosine(to_shading_frame(corners, -surface.normal, to_eye));
        reflected += terms.diffuse_transmitted * (terms.base_attenuation * back_irradiance);
    }
    let specular = integrate_ggx(corners, surface.normal, surface.roughness, to_eye);
    reflected += terms.single_scatter * (terms.base_attenuation * specular);
#ifdef CLEARCOAT
    let layers = surface.layers;
    let coat_specular =
        integrate_ggx(corners, layers.clearcoat_normal, layers.clearcoat_roughness, to_eye);
    reflected += terms.coat * coat_specular;
#endif
    return reflected;
}
