#define_import_path shading::brdf

// Lambert diffuse under GGX specular, under sheen, under a clear coat. `cook/bake/src/lighting` makes the table.

#import common::color::brightest
#import common::noise::plane_across
#import common::octahedral::unit_or
#import shading::film::film_reflectance
#import shading::hair::{is_hair, reflect_in_hair}
#import shading::surface::Surface

@group(0) @binding(22) var brdf_table: texture_2d<f32>;
@group(0) @binding(23) var clamped_sampler: sampler;
@group(0) @binding(120) var skin_table: texture_2d<f32>;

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
#ifdef SPECULAR
    return Reflectance(min(surface.layers.reflectance, vec3f(1.0)) * surface.specular, surface.specular);
#else
    return Reflectance(vec3f(DIELECTRIC_REFLECTANCE * surface.specular), surface.specular);
#endif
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

// Estevez and Kulla's "Charlie" distribution (2017) under Neubelt and Pettineo's visibility (2013).
fn sheen_lobe(roughness: f32, cos_view: f32, cos_light: f32, cos_half: f32) -> f32 {
    let power = 1.0 / max(roughness * roughness, 0.01);
    let distribution = (2.0 + power) * pow(max(1.0 - cos_half * cos_half, 1e-6), 0.5 * power) / (2.0 * PI);
    return distribution / (4.0 * (cos_light + cos_view - cos_light * cos_view));
}

// GGX's albedo as factors of `facing` and `grazing`, and the sheen's.
fn albedos(cos_view: f32, roughness: f32) -> vec3f {
    return textureSampleLevel(brdf_table, clamped_sampler, vec2f(cos_view, roughness), 0.0).rgb;
}

// The shares of light that the specular layer returns after one bounce and after several.
// Fdez-Agüera, "A Multiple-Scattering Microfacet Model for Real-Time Image-based Lighting" (2019).
fn bounces(reflectance: Reflectance, single: vec3f, table: vec3f) -> mat2x3f {
    let lost = 1.0 - table.x - table.y;
    // The cosine-weighted mean of Schlick's term.
    let mean = reflectance.facing + (reflectance.grazing - reflectance.facing) / 21.0;
    return mat2x3f(single, single * mean * lost / (1.0 - mean * lost));
}

// What a surface does with light from anywhere, for one direction of view.
struct Response {
    cos_view: f32,
    // The shares that it returns in the specular lobe at once, in it later, diffusely, and straight from behind.
    single: vec3f,
    multiple: vec3f,
    diffuse: vec3f,
    through: vec3f,
    // The share of the light on its far side that it gives off diffusely.
    scattered: vec3f,
    // Replaces Schlick's term by the film's strength.
    film: vec3f,
    sheen: vec3f,
    coat: f32,
    // The share that passes the coat, and that passes the sheen too.
    under_coat: f32,
    under_sheen: f32,
}

fn respond(surface: Surface, to_eye: vec3f) -> Response {
    var out: Response;
    let layers = surface.layers;
    out.cos_view = max(abs(dot(surface.normal, to_eye)), 1e-4);
    let table = albedos(out.cos_view, surface.roughness);
    let plain = dielectric_reflectance(surface);
    var singles = mat2x3f(plain.facing * table.x + plain.grazing * table.y, surface.albedo * table.x + table.y);
#ifdef FILM
    let on_dielectric = film_reflectance(plain.facing, max(layers.film_ior, 1.0), layers.film_nanometres, out.cos_view);
    let on_metal = film_reflectance(surface.albedo, max(layers.film_ior, 1.0), layers.film_nanometres, out.cos_view);
    out.film = mix(on_dielectric, on_metal, surface.metallic);
    singles = singles * (1.0 - layers.film) + mat2x3f(on_dielectric, on_metal) * (layers.film * (table.x + table.y));
#endif
    let dielectric = bounces(plain, singles[0], table);
    let metal = bounces(metal_reflectance(surface), singles[1], table);
    out.single = mix(dielectric[0], metal[0], surface.metallic);
    out.multiple = mix(dielectric[1], metal[1], surface.metallic);
    let entering = (1.0 - surface.metallic) * saturate(1.0 - brightest(dielectric[0] + dielectric[1]));
    out.diffuse = surface.albedo * entering;
#ifdef TRANSMISSION
    out.through = out.diffuse * layers.transmission;
    out.diffuse -= out.through;
#endif
    out.scattered = out.diffuse * surface.scattering;
    out.diffuse -= out.scattered;
#ifdef DIFFUSE_TRANSMISSION
    let far_side = layers.scattering_color.rgb * (entering * (1.0 - layers.transmission) * surface.scattering);
    out.scattered = mix(out.scattered, far_side, layers.scattering_color.a);
#endif
#ifdef CLEARCOAT
    let coat = albedos(abs(dot(layers.coat_normal, to_eye)), layers.coat_roughness);
    out.coat = layers.coat * (DIELECTRIC_REFLECTANCE * coat.x + coat.y);
#endif
#ifdef SHEEN
    out.sheen = layers.sheen * albedos(out.cos_view, layers.sheen_roughness).z;
#endif
    out.under_coat = 1.0 - out.coat;
    out.under_sheen = out.under_coat * saturate(1.0 - brightest(out.sheen));
    return out;
}

// The distribution times the masking.
fn ggx_lobe(normal: vec3f, roughness: f32, to_eye: vec3f, to_light: vec3f, halfway: vec3f) -> f32 {
    let least = max(roughness, MIN_ROUGHNESS);
    let cosines = vec2f(max(abs(dot(normal, to_eye)), 1e-4), saturate(dot(normal, to_light)));
    return ggx_distribution(saturate(dot(normal, halfway)), least * least) * smith_visibility(cosines.x, cosines.y, least * least);
}

// The unit direction in the surface along which highlights stretch.
fn grain_of(surface: Surface) -> vec3f {
    let grain = surface.layers.grain;
    return unit_or(grain - surface.normal * dot(grain, surface.normal), plane_across(surface.normal)[0]);
}

// With the two roughnesses of KHR_materials_anisotropy.
fn stretched_lobe(surface: Surface, to_eye: vec3f, to_light: vec3f, halfway: vec3f) -> f32 {
    let least = max(surface.roughness, MIN_ROUGHNESS);
    let alphas = vec3f(mix(least * least, 1.0, surface.layers.anisotropy * surface.layers.anisotropy), least * least, 1.0);
    let grain = grain_of(surface);
    let frame = mat3x3f(grain, cross(surface.normal, grain), surface.normal);
    let facet = halfway * frame / alphas;
    let eye = to_eye * frame * alphas;
    let light = to_light * frame * alphas;
    let masking = 0.5 / max(saturate(light.z) * length(eye) + abs(eye.z) * length(light), 1e-7);
    return masking / max(PI * alphas.x * alphas.y * dot(facet, facet) * dot(facet, facet), 1e-12);
}

// What scattering below a curved surface adds to the cosine. The pyramid spreads the light again, so this takes half
// of the variance.
fn wrapped_cosine(surface: Surface, cosine: f32) -> vec3f {
    let way = surface.layers.subsurface * (surface.layers.curvature * 0.7071);
    let across = (cosine * 15.5 + 16.0) / 32.0;
    let down = way / (1.0 + way) + 0.5 / 32.0;
    return vec3f(
        textureSampleLevel(skin_table, clamped_sampler, vec2f(across, down.r), 0.0).r,
        textureSampleLevel(skin_table, clamped_sampler, vec2f(across, down.g), 0.0).r,
        textureSampleLevel(skin_table, clamped_sampler, vec2f(across, down.b), 0.0).r,
    );
}

// The BRDF times the light's cosine: nits for each lux that falls square on.
fn reflect_light(surface: Surface, response: Response, to_eye: vec3f, to_light: vec3f) -> vec3f {
#ifdef HAIR
    if is_hair(surface) {
        return reflect_in_hair(surface, to_eye, to_light);
    }
#endif
    let cos_light = saturate(dot(surface.normal, to_light));
    let sum = to_eye + to_light;
    let halfway = sum * inverseSqrt(max(dot(sum, sum), 1e-12));
    let cos_facet = saturate(dot(to_eye, halfway));
    let dielectric = schlick_fresnel(dielectric_reflectance(surface), cos_facet);
    var fresnel = mix(dielectric, schlick_fresnel(metal_reflectance(surface), cos_facet), surface.metallic);
#ifdef FILM
    fresnel = mix(fresnel, response.film, surface.layers.film);
#endif
#ifdef ANISOTROPY
    let lobe = stretched_lobe(surface, to_eye, to_light, halfway);
#else
    let lobe = ggx_lobe(surface.normal, surface.roughness, to_eye, to_light, halfway);
#endif
    // Light that has bounced among the facets leaves in all directions.
    var nits = (fresnel * lobe + (response.diffuse + response.multiple) / PI) * (response.under_sheen * cos_light);
    nits += response.scattered * (response.under_sheen * saturate(-dot(surface.normal, to_light)) / PI);
#ifdef SUBSURFACE
    nits = max(nits + response.diffuse * wrapped_cosine(surface, dot(surface.normal, to_light)) * (response.under_sheen / PI), vec3f(0.0));
#endif
#ifdef SHEEN
    let fibres = sheen_lobe(surface.layers.sheen_roughness, response.cos_view, cos_light, dot(surface.normal, halfway));
    nits += surface.layers.sheen * (fibres * response.under_coat * cos_light);
#endif
#ifdef CLEARCOAT
    let normal = surface.layers.coat_normal;
    let varnish = surface.layers.coat * schlick_fresnel(Reflectance(vec3f(DIELECTRIC_REFLECTANCE), 1.0), cos_facet);
    nits += varnish * ggx_lobe(normal, surface.layers.coat_roughness, to_eye, to_light, halfway) * saturate(dot(normal, to_light));
#endif
    return nits;
}
