#define_import_path shading::environment

// Indirect light. It starts from image-based lighting by the split-sum approximation, and adds
// probe volumes, reflection probes, ambient occlusion and screen-space rays where those are on.
// `cook/bake/src/lighting` prefilters the cube map.

#import common::color::HALF_MAX
#import common::view::view
#import lighting::interiors::buildings
#import reflections::probes::blend_reflection_probes
#import shading::brdf::{BrdfTerms, anisotropy_tangent, clamped_sampler}
#import shading::surface::{ShadingPoint, Surface}
#import volumes::gather::gather_probes

struct Environment {
    // This converts the map's values to nits.
    scale: vec3f,
    last_mip: f32,
    // The background shows this mip, multiplied by `background_scale`.
    background_mip: f32,
    background_scale: f32,
}

@group(0) @binding(20) var<uniform> environment: Environment;
@group(0) @binding(21) var environment_map: texture_cube<f32>;
// This is prefiltered with the Charlie lobe, and has a mip for each of three roughnesses.
@group(0) @binding(19) var sheen_cube: texture_cube<f32>;
@group(0) @binding(25) var ambient_visibility: texture_2d<f32>;
// `traced/rays.wgsl` fills these two.
@group(0) @binding(121) var screen_bounce: texture_2d<f32>;
@group(0) @binding(122) var screen_reflections: texture_2d<f32>;

fn sample_environment(direction: vec3f, mip: f32) -> vec3f {
    let texel = textureSampleLevel(environment_map, clamped_sampler, direction, mip);
    return texel.rgb * environment.scale;
}

// Returns the exposed radiance of the background.
fn environment_background(direction: vec3f) -> vec3f {
    let texel_radiance = sample_environment(direction, environment.background_mip);
    let radiance = texel_radiance * environment.background_scale;
    return min(radiance * view.exposure, vec3f(HALF_MAX));
}

// Returns the axis of a specular lobe, which leans towards the normal as roughness grows.
fn dominant_direction(normal: vec3f, roughness: f32, to_eye: vec3f) -> vec3f {
    return mix(reflect(-to_eye, normal), normal, roughness * roughness);
}

// Returns the environment's radiance, convolved with the GGX lobe.
fn prefiltered_radiance(normal: vec3f, roughness: f32, to_eye: vec3f) -> vec3f {
    let mip = environment.last_mip * roughness * (2.0 - roughness);
    return sample_environment(dominant_direction(normal, roughness, to_eye), mip);
}

// Derives specular visibility from ambient visibility, after Lagarde and de Rousiers, "Moving
// Frostbite to Physically Based Rendering" (2014).
fn specular_occlusion(visibility: f32, n_dot_v: f32, roughness: f32) -> f32 {
    let exponent = exp2(-16.0 * roughness * roughness - 1.0);
    return saturate(pow(n_dot_v + visibility, exponent) - 1.0 + visibility);
}

// Adds interreflection to ambient visibility. The occluders are assumed to have the surface's
// albedo, so the bounces sum as a geometric series.
fn multi_bounce_visibility(visibility: f32, albedo: vec3f) -> vec3f {
    return visibility / max(1.0 - albedo * (1.0 - visibility), vec3f(1e-3));
}

// The indirect radiance that reaches each of a surface's lobes, in nits.
struct IndirectLight {
    specular: vec3f,
    coat: vec3f,
    diffuse: vec3f,
    // This falls on the far side, for diffuse transmission.
    behind: vec3f,
    sheen: vec3f,
}

// Returns the normal for the reflection vector, bent to imitate anisotropy and hair.
fn reflection_normal(surface: Surface, to_eye: vec3f) -> vec3f {
    var normal = surface.normal;
#ifdef ANISOTROPY
    // The microfacets tilt along the tangent, and those that face the eye are lit (McAuley, 2015).
    let axis = cross(surface.normal, anisotropy_tangent(surface));
    let tilted = cross(cross(axis, to_eye), axis);
    let bend = surface.layers.anisotropy * 0.6 * (1.0 - 0.5 * surface.roughness);
    normal = normalize(mix(normal, tilted, bend));
#endif
#ifdef HAIR
    let strand = surface.layers.strand;
    let strand_normal = to_eye - strand * (dot(to_eye, strand) + surface.layers.tilt);
    normal = normalize(mix(normal, strand_normal, 0.7 * dot(strand, strand)));
#endif
    return normal;
}

// Gathers the indirect light. Probe volumes and reflection probes override the environment, or a
// building's ambient light, where they apply.
fn indirect_light(surface: Surface, point: ShadingPoint) -> IndirectLight {
    let normal = reflection_normal(surface, point.to_eye);
    let axis = dominant_direction(normal, surface.roughness, point.to_eye);
    var distant: IndirectLight;
    distant.specular = prefiltered_radiance(normal, surface.roughness, point.to_eye);
    distant.diffuse = sample_environment(surface.normal, environment.last_mip);
    if surface.scattering > 0.0 {
        distant.behind = sample_environment(-surface.normal, environment.last_mip);
    }
#ifdef SHEEN
    // At any view angle the sheen lobe is a ring near the horizon, so it is centred on the normal.
    let mip = surface.layers.sheen_roughness * 3.0 - 1.0;
    let sheen = textureSampleLevel(sheen_cube, clamped_sampler, surface.normal, mip).rgb;
    distant.sheen = sheen * environment.scale;
#endif
#ifdef CLEARCOAT
    let coat_normal = surface.layers.clearcoat_normal;
    distant.coat =
        prefiltered_radiance(coat_normal, surface.layers.clearcoat_roughness, point.to_eye);
#endif
    var out = distant;
#ifdef INTERIORS
    if point.building != 0u {
        let ambient = buildings[point.building].ambient;
        out = IndirectLight(ambient, ambient, ambient, ambient, ambient);
    }
#endif
#ifdef PROBE_VOLUMES
    let eye_offset = point.to_eye * length(point.position);
    let probe_light = gather_probes(point.position, point.normal, eye_offset, surface.normal, axis);
    let remaining = 1.0 - probe_light.weight;
    // Probes hold only a blurred environment. Subtract that, and add the sharp one back.
    let sky_visibility = probe_light.specular.a;
    let blurred_sky = sample_environment(axis, environment.last_mip);
    let local_light = max(probe_light.specular.rgb - blurred_sky * sky_visibility, vec3f(0.0));
    out.specular = out.specular * remaining + local_light + distant.specular * sky_visibility;
    out.coat = out.coat * remaining + local_light + distant.coat * sky_visibility;
    out.diffuse = out.diffuse * remaining + probe_light.diffuse.rgb;
    out.behind = out.behind * remaining + probe_light.diffuse.rgb;
    out.sheen = out.sheen * remaining + probe_light.diffuse.rgb;
#endif
#ifdef REFLECTION_PROBES
    out.specular = blend_reflection_probes(point, axis, surface.roughness, out.specular);
#ifdef CLEARCOAT
    let coat_axis =
        dominant_direction(coat_normal, surface.layers.clearcoat_roughness, point.to_eye);
    out.coat =
        blend_reflection_probes(point, coat_axis, surface.layers.clearcoat_roughness, out.coat);
#endif
#endif
    return out;
}

// Returns the indirect light that a surface reflects towards the eye, in nits.
fn evaluate_indirect(surface: Surface, terms: BrdfTerms, point: ShadingPoint) -> vec3f {
    let indirect = indirect_light(surface, point);
    var diffuse_visibility = vec3f(surface.occlusion);
    var glossy_visibility = diffuse_visibility;
#ifdef AO
    let ao = textureLoad(ambient_visibility, vec2u(point.pixel), 0).r;
    let reflected_albedo = terms.single_scatter + terms.multi_scatter + terms.diffuse;
    let albedo = reflected_albedo + terms.diffuse_transmitted;
    diffuse_visibility = min(diffuse_visibility, multi_bounce_visibility(ao, albedo));
    let specular_ao = specular_occlusion(ao, terms.n_dot_v, surface.roughness);
    glossy_visibility = min(glossy_visibility, multi_bounce_visibility(specular_ao, albedo));
#endif
    // Screen-space rays bring the light of the surfaces that they hit, in place of the distant
    // light that those surfaces hide.
    var diffuse_bounce = vec3f(0.0);
    var specular_bounce = vec3f(0.0);
#ifdef SSGI
    let bounce = textureLoad(screen_bounce, vec2u(point.pixel), 0);
    let unoccluded = saturate(1.0 - bounce.a);
    let unoccluded_specular = specular_occlusion(unoccluded, terms.n_dot_v, surface.roughness);
    diffuse_bounce = bounce.rgb / view.exposure * surface.occlusion;
    let bounce_ratio = (1.0 - unoccluded_specular) / max(1.0 - unoccluded, 1e-3);
    specular_bounce = diffuse_bounce * min(bounce_ratio, 1.0);
    diffuse_visibility = min(diffuse_visibility, vec3f(unoccluded));
    glossy_visibility = min(glossy_visibility, vec3f(unoccluded_specular));
#endif
    var specular = indirect.specular * glossy_visibility + specular_bounce;
    var coat = indirect.coat * glossy_visibility + specular_bounce;
#ifdef SSR
    // If the surface has a clear coat, the reflections were traced for the coat.
    let reflection = textureLoad(screen_reflections, vec2u(point.pixel), 0);
    let hit_fraction = saturate(reflection.a);
    let miss_visibility = min(glossy_visibility, vec3f(1.0 - hit_fraction));
    let traced = reflection.rgb / view.exposure + specular_bounce * (1.0 - hit_fraction);
    let with_reflections = indirect.specular * miss_visibility + traced;
    specular = select(with_reflections, specular, surface.layers.clearcoat > 0.0);
    coat = indirect.coat * miss_visibility + traced;
#endif
    let irradiance = indirect.diffuse * diffuse_visibility + diffuse_bounce;
    let from_behind = terms.diffuse_transmitted * indirect.behind * diffuse_visibility;
    let diffuse = (terms.diffuse + terms.multi_scatter) * irradiance + from_behind;
    let sheen_light = indirect.sheen * diffuse_visibility + diffuse_bounce;
    let sheen = terms.sheen * terms.coat_attenuation * sheen_light;
    let base = (terms.single_scatter * specular + diffuse) * terms.base_attenuation;
    return base + terms.coat * coat + sheen;
}
