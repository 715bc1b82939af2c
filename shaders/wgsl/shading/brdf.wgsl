#define_import_path shading::brdf

// The BRDF: Lambert diffuse under GGX specular, under sheen, under a clear coat.
// `cook/bake/src/lighting` bakes the lookup tables.

#import common::math::{PI, max_component}
#import common::noise::tangent_basis
#import common::octahedral::normalize_or
#import shading::hair::{evaluate_hair_bsdf, is_hair}
#import shading::iridescence::thin_film_fresnel
#import shading::surface::Surface

@group(0) @binding(22) var brdf_table: texture_2d<f32>;
@group(0) @binding(23) var clamped_sampler: sampler;
@group(0) @binding(120) var skin_table: texture_2d<f32>;

// The reflectance at normal incidence of a dielectric with an index of refraction of 1.5.
const DIELECTRIC_F0: f32 = 0.04;

// Below this, a point light's highlight is narrower than single precision resolves.
const MIN_ROUGHNESS: f32 = 0.045;

// The two ends of Schlick's Fresnel term, which are also known as F0 and F90.
struct Fresnel {
    normal_incidence: vec3f,
    grazing: f32,
}

fn dielectric_fresnel(surface: Surface) -> Fresnel {
#ifdef SPECULAR
    let f0 = min(surface.layers.reflectance, vec3f(1.0)) * surface.specular;
    return Fresnel(f0, surface.specular);
#else
    return Fresnel(vec3f(DIELECTRIC_F0 * surface.specular), surface.specular);
#endif
}

fn metal_fresnel(surface: Surface) -> Fresnel {
    return Fresnel(surface.albedo, 1.0);
}

// Evaluates the GGX normal distribution function (Walter and others, 2007).
fn ggx_distribution(n_dot_h: f32, alpha: f32) -> f32 {
    let denominator = n_dot_h * n_dot_h * (alpha * alpha - 1.0) + 1.0;
    return alpha * alpha / (PI * denominator * denominator);
}

// Evaluates height-correlated Smith masking (Heitz, 2014), divided by 4 (n·v) (n·l).
fn smith_visibility(n_dot_v: f32, n_dot_l: f32, alpha: f32) -> f32 {
    let cosines = vec2f(n_dot_v, n_dot_l);
    let lambdas = sqrt(cosines * cosines * (1.0 - alpha * alpha) + alpha * alpha);
    return 0.5 / max(dot(cosines.yx, lambdas), 1e-7);
}

fn schlick_fresnel(fresnel: Fresnel, cosine: f32) -> vec3f {
    let m = 1.0 - cosine;
    let weight = m * m * m * m * m;
    return mix(fresnel.normal_incidence, vec3f(fresnel.grazing), weight);
}

// Evaluates Estevez and Kulla's "Charlie" distribution (2017) with Neubelt and Pettineo's
// visibility term (2013).
fn sheen_lobe(roughness: f32, n_dot_v: f32, n_dot_l: f32, n_dot_h: f32) -> f32 {
    let inverse_alpha = 1.0 / max(roughness * roughness, 0.01);
    let sine_squared = max(1.0 - n_dot_h * n_dot_h, 1e-6);
    let distribution = (2.0 + inverse_alpha) * pow(sine_squared, 0.5 * inverse_alpha) / (2.0 * PI);
    return distribution / (4.0 * (n_dot_l + n_dot_v - n_dot_l * n_dot_v));
}

// Reads the split-sum (DFG) table. X and Y are the factors of F0 and F90 in GGX's directional
// albedo, and Z is the sheen's directional albedo.
fn sample_dfg(n_dot_v: f32, roughness: f32) -> vec3f {
    return textureSampleLevel(brdf_table, clamped_sampler, vec2f(n_dot_v, roughness), 0.0).rgb;
}

// The fractions of light that the specular layer reflects after one bounce and after several.
struct SpecularAlbedo {
    single_scatter: vec3f,
    multi_scatter: vec3f,
}

// Adds the energy of multiple scattering, after Fdez-Agüera, "A Multiple-Scattering Microfacet
// Model for Real-Time Image-based Lighting" (2019).
fn specular_albedo(fresnel: Fresnel, single_scatter: vec3f, dfg: vec3f) -> SpecularAlbedo {
    let f0 = fresnel.normal_incidence;
    let lost_energy = 1.0 - dfg.x - dfg.y;
    // This is the cosine-weighted mean of Schlick's term.
    let average_fresnel = f0 + (fresnel.grazing - f0) / 21.0;
    let series_divisor = 1.0 - average_fresnel * lost_energy;
    let multi_scatter = single_scatter * average_fresnel * lost_energy / series_divisor;
    return SpecularAlbedo(single_scatter, multi_scatter);
}

// The terms of the BRDF that depend on the view direction but not on the light. The colours are
// directional albedos: the fraction of uniform light that each lobe sends to the eye.
struct BrdfTerms {
    n_dot_v: f32,
    // The specular lobe's directional albedos after one bounce and after several.
    single_scatter: vec3f,
    multi_scatter: vec3f,
    diffuse: vec3f,
    // This is specular transmission from straight behind the surface.
    transmitted: vec3f,
    // This is diffuse transmission of the light that falls on the far side.
    diffuse_transmitted: vec3f,
    // This is the thin film's Fresnel term. It is blended over Schlick's term by the film's
    // strength.
    film: vec3f,
    sheen: vec3f,
    coat: f32,
    // This fraction of light passes the clear coat.
    coat_attenuation: f32,
    // This fraction passes both the clear coat and the sheen.
    base_attenuation: f32,
}

// Computes the terms that all lights share at one point.
fn prepare_brdf(surface: Surface, to_eye: vec3f) -> BrdfTerms {
    var out: BrdfTerms;
    let layers = surface.layers;
    out.n_dot_v = max(abs(dot(surface.normal, to_eye)), 1e-4);
    let dfg = sample_dfg(out.n_dot_v, surface.roughness);
    let fresnel = dielectric_fresnel(surface);
    let f0 = fresnel.normal_incidence;
    var dielectric_single = f0 * dfg.x + fresnel.grazing * dfg.y;
    var metal_single = surface.albedo * dfg.x + dfg.y;
#ifdef IRIDESCENCE
    let film_ior = max(layers.iridescence_ior, 1.0);
    let thickness = layers.iridescence_thickness;
    let on_dielectric = thin_film_fresnel(f0, film_ior, thickness, out.n_dot_v);
    let on_metal = thin_film_fresnel(surface.albedo, film_ior, thickness, out.n_dot_v);
    out.film = mix(on_dielectric, on_metal, surface.metallic);
    let film_weight = layers.iridescence * (dfg.x + dfg.y);
    dielectric_single =
        dielectric_single * (1.0 - layers.iridescence) + on_dielectric * film_weight;
    metal_single = metal_single * (1.0 - layers.iridescence) + on_metal * film_weight;
#endif
    let dielectric = specular_albedo(fresnel, dielectric_single, dfg);
    let metal = specular_albedo(metal_fresnel(surface), metal_single, dfg);
    out.single_scatter = mix(dielectric.single_scatter, metal.single_scatter, surface.metallic);
    out.multi_scatter = mix(dielectric.multi_scatter, metal.multi_scatter, surface.metallic);
    let reflected = max_component(dielectric.single_scatter + dielectric.multi_scatter);
    let entering = (1.0 - surface.metallic) * saturate(1.0 - reflected);
    out.diffuse = surface.albedo * entering;
#ifdef TRANSMISSION
    out.transmitted = out.diffuse * layers.transmission;
    out.diffuse -= out.transmitted;
#endif
    out.diffuse_transmitted = out.diffuse * surface.scattering;
    out.diffuse -= out.diffuse_transmitted;
#ifdef DIFFUSE_TRANSMISSION
    let transmitted = entering * (1.0 - layers.transmission) * surface.scattering;
    let far_side = layers.scattering_color.rgb * transmitted;
    out.diffuse_transmitted = mix(out.diffuse_transmitted, far_side, layers.scattering_color.a);
#endif
#ifdef CLEARCOAT
    let coat_dfg =
        sample_dfg(abs(dot(layers.clearcoat_normal, to_eye)), layers.clearcoat_roughness);
    out.coat = layers.clearcoat * (DIELECTRIC_F0 * coat_dfg.x + coat_dfg.y);
#endif
#ifdef SHEEN
    out.sheen = layers.sheen * sample_dfg(out.n_dot_v, layers.sheen_roughness).z;
#endif
    out.coat_attenuation = 1.0 - out.coat;
    out.base_attenuation = out.coat_attenuation * saturate(1.0 - max_component(out.sheen));
    return out;
}

// Returns the GGX distribution times the visibility term.
fn ggx_lobe(
    normal: vec3f,
    roughness: f32,
    to_eye: vec3f,
    to_light: vec3f,
    half_vector: vec3f,
) -> f32 {
    let clamped_roughness = max(roughness, MIN_ROUGHNESS);
    let alpha = clamped_roughness * clamped_roughness;
    let n_dot_v = max(abs(dot(normal, to_eye)), 1e-4);
    let n_dot_l = saturate(dot(normal, to_light));
    let n_dot_h = saturate(dot(normal, half_vector));
    return ggx_distribution(n_dot_h, alpha) * smith_visibility(n_dot_v, n_dot_l, alpha);
}

// Returns the unit tangent along which highlights stretch.
fn anisotropy_tangent(surface: Surface) -> vec3f {
    let direction = surface.layers.anisotropy_direction;
    let projected = direction - surface.normal * dot(direction, surface.normal);
    return normalize_or(projected, tangent_basis(surface.normal)[0]);
}

// Returns the anisotropic GGX distribution times its visibility term, with the two roughnesses of
// KHR_materials_anisotropy.
fn anisotropic_ggx_lobe(
    surface: Surface,
    to_eye: vec3f,
    to_light: vec3f,
    half_vector: vec3f,
) -> f32 {
    let clamped_roughness = max(surface.roughness, MIN_ROUGHNESS);
    let alpha = clamped_roughness * clamped_roughness;
    let anisotropy = surface.layers.anisotropy;
    let alphas = vec3f(mix(alpha, 1.0, anisotropy * anisotropy), alpha, 1.0);
    let tangent = anisotropy_tangent(surface);
    let frame = mat3x3f(tangent, cross(surface.normal, tangent), surface.normal);
    let h = half_vector * frame / alphas;
    let v = to_eye * frame * alphas;
    let l = to_light * frame * alphas;
    let visibility = 0.5 / max(saturate(l.z) * length(v) + abs(v.z) * length(l), 1e-7);
    return visibility / max(PI * alphas.x * alphas.y * dot(h, h) * dot(h, h), 1e-12);
}

// Returns the term that subsurface scattering in a curved surface adds to n·l (pre-integrated skin
// shading). The screen-space blur spreads the light again, so this uses half of the variance.
fn preintegrated_skin(surface: Surface, n_dot_l: f32) -> vec3f {
    // Half of the variance is 1 / √2, or 0.7071, of the distance.
    let scatter_distance = surface.layers.subsurface * (surface.layers.curvature * 0.7071);
    // This maps n·l from -1 to 1 onto the centres of the table's 32 columns.
    let u = (n_dot_l * 15.5 + 16.0) / 32.0;
    let v = scatter_distance / (1.0 + scatter_distance) + 0.5 / 32.0;
    return vec3f(
        textureSampleLevel(skin_table, clamped_sampler, vec2f(u, v.r), 0.0).r,
        textureSampleLevel(skin_table, clamped_sampler, vec2f(u, v.g), 0.0).r,
        textureSampleLevel(skin_table, clamped_sampler, vec2f(u, v.b), 0.0).r,
    );
}

// Returns the BRDF times n·l: the nits that are reflected for each lux of perpendicular
// illuminance.
fn evaluate_brdf(surface: Surface, terms: BrdfTerms, to_eye: vec3f, to_light: vec3f) -> vec3f {
#ifdef HAIR
    if is_hair(surface) {
        return evaluate_hair_bsdf(surface, to_eye, to_light);
    }
#endif
    let n_dot_l = saturate(dot(surface.normal, to_light));
    let sum = to_eye + to_light;
    let half_vector = sum * inverseSqrt(max(dot(sum, sum), 1e-12));
    let v_dot_h = saturate(dot(to_eye, half_vector));
    let dielectric = schlick_fresnel(dielectric_fresnel(surface), v_dot_h);
    let metal = schlick_fresnel(metal_fresnel(surface), v_dot_h);
    var fresnel = mix(dielectric, metal, surface.metallic);
#ifdef IRIDESCENCE
    fresnel = mix(fresnel, terms.film, surface.layers.iridescence);
#endif
#ifdef ANISOTROPY
    let lobe = anisotropic_ggx_lobe(surface, to_eye, to_light, half_vector);
#else
    let lobe = ggx_lobe(surface.normal, surface.roughness, to_eye, to_light, half_vector);
#endif
    // Multiply scattered light leaves in all directions, like diffuse light.
    let diffuse = (terms.diffuse + terms.multi_scatter) / PI;
    var radiance = (fresnel * lobe + diffuse) * (terms.base_attenuation * n_dot_l);
    let back_n_dot_l = saturate(-dot(surface.normal, to_light));
    radiance += terms.diffuse_transmitted * (terms.base_attenuation * back_n_dot_l / PI);
#ifdef SUBSURFACE
    let wrap = preintegrated_skin(surface, dot(surface.normal, to_light));
    let subsurface = terms.diffuse * wrap * (terms.base_attenuation / PI);
    radiance = max(radiance + subsurface, vec3f(0.0));
#endif
#ifdef SHEEN
    let n_dot_h = dot(surface.normal, half_vector);
    let sheen = sheen_lobe(surface.layers.sheen_roughness, terms.n_dot_v, n_dot_l, n_dot_h);
    radiance += surface.layers.sheen * (sheen * terms.coat_attenuation * n_dot_l);
#endif
#ifdef CLEARCOAT
    let coat_normal = surface.layers.clearcoat_normal;
    let coat_ends = Fresnel(vec3f(DIELECTRIC_F0), 1.0);
    let coat_fresnel = surface.layers.clearcoat * schlick_fresnel(coat_ends, v_dot_h);
    let coat_roughness = surface.layers.clearcoat_roughness;
    let coat_lobe = ggx_lobe(coat_normal, coat_roughness, to_eye, to_light, half_vector);
    radiance += coat_fresnel * coat_lobe * saturate(dot(coat_normal, to_light));
#endif
    return radiance;
}
