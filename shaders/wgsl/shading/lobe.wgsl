#define_import_path shading::lobe

// Importance sampling of the GGX lobe.

#import common::math::{GOLDEN_ANGLE, TAU, unit_circle}
#import common::noise::tangent_basis
#import shading::brdf::ggx_distribution

// Returns direction `index` of `count` for an eye along the normal. W is the solid angle that the
// sample represents.
fn sample_ggx_lobe(normal: vec3f, roughness: f32, index: u32, count: u32) -> vec4f {
    let alpha = max(roughness * roughness, 1e-3);
    let u = (f32(index) + 0.5) / f32(count);
    let cosine = sqrt((1.0 - u) / (1.0 + (alpha * alpha - 1.0) * u));
    let angle = f32(index) * GOLDEN_ANGLE;
    let sine = sqrt(max(1.0 - cosine * cosine, 0.0));
    let half_vector = normal * cosine + tangent_basis(normal) * unit_circle(angle) * sine;
    let solid_angle = 4.0 / (f32(count) * ggx_distribution(cosine, alpha));
    return vec4f(reflect(-normal, half_vector), solid_angle);
}

// Reflects the view in a visible microfacet normal (Dupuy and Benyoub, "Sampling Visible GGX
// Normals with Spherical Caps", 2023).
fn sample_ggx_vndf(normal: vec3f, roughness: f32, to_eye: vec3f, noise: vec2f) -> vec3f {
    let tangents = tangent_basis(normal);
    let frame = mat3x3f(tangents[0], tangents[1], normal);
    let alpha = vec3f(vec2f(roughness * roughness), 1.0);
    let local_eye = to_eye * frame;
    let stretched_eye = normalize(vec3f(local_eye.xy, max(local_eye.z, 1e-3)) * alpha);
    let height = (1.0 - noise.y) * (1.0 + stretched_eye.z) - stretched_eye.z;
    let azimuth = TAU * noise.x;
    let cap = vec3f(unit_circle(azimuth) * sqrt(saturate(1.0 - height * height)), height);
    let half_vector = normalize((cap + stretched_eye) * alpha + vec3f(0.0, 0.0, 1e-6));
    return reflect(-to_eye, frame * half_vector);
}
