#define_import_path shading::lobe

// Directions in GGX's lobe.

#import common::noise::plane_across
#import shading::brdf::ggx_distribution

// Direction `index` of `count` for an eye along the normal, and the solid angle that it stands for.
fn lobe_ray(normal: vec3f, roughness: f32, index: u32, count: u32) -> vec4f {
    let alpha = max(roughness * roughness, 1e-3);
    let share = (f32(index) + 0.5) / f32(count);
    let cosine = sqrt((1.0 - share) / (1.0 + (alpha * alpha - 1.0) * share));
    let angle = f32(index) * 2.3999632;
    let facet = normal * cosine + plane_across(normal) * vec2f(cos(angle), sin(angle)) * sqrt(max(1.0 - cosine * cosine, 0.0));
    return vec4f(reflect(-normal, facet), 4.0 / (f32(count) * ggx_distribution(cosine, alpha)));
}

// A reflection in one of the facets that the eye sees (Dupuy and Benyoub, "Sampling Visible GGX Normals with
// Spherical Caps", 2023).
fn visible_ray(normal: vec3f, roughness: f32, to_eye: vec3f, noise: vec2f) -> vec3f {
    let across = plane_across(normal);
    let frame = mat3x3f(across[0], across[1], normal);
    let stretch = vec3f(vec2f(roughness * roughness), 1.0);
    let seen = to_eye * frame;
    let eye = normalize(vec3f(seen.xy, max(seen.z, 1e-3)) * stretch);
    let height = (1.0 - noise.y) * (1.0 + eye.z) - eye.z;
    let cap = vec3f(vec2f(cos(6.2831853 * noise.x), sin(6.2831853 * noise.x)) * sqrt(saturate(1.0 - height * height)), height);
    return reflect(-to_eye, frame * normalize((cap + eye) * stretch + vec3f(0.0, 0.0, 1e-6)));
}
