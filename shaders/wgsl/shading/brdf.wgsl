#define_import_path shading::brdf

// Lambert diffuse under GGX specular.

#import shading::surface::Surface

const PI: f32 = 3.14159265;

// The reflectance at normal incidence of a dielectric with an index of refraction of 1.5.
const DIELECTRIC_REFLECTANCE: f32 = 0.04;

// Below this, a point light's highlight is narrower than single precision resolves.
const MIN_ROUGHNESS: f32 = 0.045;

// Schlick's Fresnel term runs from `facing` to `grazing`.
struct Reflectance {
    facing: vec3f,
    grazing: f32,
}

fn dielectric_reflectance(surface: Surface) -> Reflectance {
    return Reflectance(vec3f(DIELECTRIC_REFLECTANCE * surface.specular), surface.specular);
}

fn metal_reflectance(surface: Surface) -> Reflectance {
    return Reflectance(surface.albedo, 1.0);
}

// Walter and others, 2007.
fn ggx_distribution(cos_half: f32, alpha: f32) -> f32 {
    let spread = cos_half * cos_half * (alpha * alpha - 1.0) + 1.0;
    return alpha * alpha / (PI * spread * spread);
}

// Height-correlated Smith masking (Heitz, 2014), over the BRDF's 4 cos cos.
fn smith_visibility(cos_view: f32, cos_light: f32, alpha: f32) -> f32 {
    let cosines = vec2f(cos_view, cos_light);
    let stretch = sqrt(cosines * cosines * (1.0 - alpha * alpha) + alpha * alpha);
    return 0.5 / max(dot(cosines.yx, stretch), 1e-7);
}

fn schlick_fresnel(reflectance: Reflectance, cosine: f32) -> vec3f {
    let rest = 1.0 - cosine;
    return mix(reflectance.facing, vec3f(reflectance.grazing), rest * rest * rest * rest * rest);
}

// The BRDF times the light's cosine: nits for each lux that falls square on.
fn reflect_light(surface: Surface, to_eye: vec3f, to_light: vec3f) -> vec3f {
    let cos_light = saturate(dot(surface.normal, to_light));
    let cos_view = max(abs(dot(surface.normal, to_eye)), 1e-4);
    let sum = to_eye + to_light;
    let halfway = sum * inverseSqrt(max(dot(sum, sum), 1e-12));
    let roughness = max(surface.roughness, MIN_ROUGHNESS);
    let alpha = roughness * roughness;
    let lobe = ggx_distribution(saturate(dot(surface.normal, halfway)), alpha) * smith_visibility(cos_view, cos_light, alpha);
    let cos_facet = saturate(dot(to_eye, halfway));
    let dielectric = mix(surface.albedo / PI, vec3f(lobe), schlick_fresnel(dielectric_reflectance(surface), cos_facet));
    let metal = lobe * schlick_fresnel(metal_reflectance(surface), cos_facet);
    return mix(dielectric, metal, surface.metallic) * cos_light;
}
