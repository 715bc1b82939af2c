#define_import_path shading::environment

// Light from a prefiltered cube map, by the split sum. `cook/bake/src/lighting` makes it.

#import common::color::HALF_MAX
#import common::view::view
#import lighting::interiors::buildings
#import reflections::boxes::probed_light
#import shading::brdf::{Response, clamped_sampler, grain_of}
#import shading::surface::{Site, Surface}
#import volumes::gather::gather_probes

struct Environment {
    // Multiplies the map, into nits.
    scale: vec3f,
    last_mip: f32,
    // The background is this mip, times this factor.
    backdrop_mip: f32,
    backdrop_scale: f32,
}

@group(0) @binding(20) var<uniform> environment: Environment;
@group(0) @binding(21) var environment_map: texture_cube<f32>;
// Under the Charlie lobe, with a mip for each of three roughnesses.
@group(0) @binding(19) var sheen_cube: texture_cube<f32>;
@group(0) @binding(25) var ambient_visibility: texture_2d<f32>;
// See `traced/rays.wgsl`.
@group(0) @binding(121) var screen_bounce: texture_2d<f32>;
@group(0) @binding(122) var screen_reflections: texture_2d<f32>;

fn sample_environment(direction: vec3f, mip: f32) -> vec3f {
    return textureSampleLevel(environment_map, clamped_sampler, direction, mip).rgb * environment.scale;
}

// Exposed.
fn backdrop(direction: vec3f) -> vec3f {
    let nits = sample_environment(direction, environment.backdrop_mip) * environment.backdrop_scale;
    return min(nits * view.exposure, vec3f(HALF_MAX));
}

// A rough lobe leans from the mirror direction towards the normal.
fn lobe_axis(normal: vec3f, roughness: f32, to_eye: vec3f) -> vec3f {
    return mix(reflect(-to_eye, normal), normal, roughness * roughness);
}

// The light in a GGX lobe.
fn glossy_light(normal: vec3f, roughness: f32, to_eye: vec3f) -> vec3f {
    return sample_environment(lobe_axis(normal, roughness, to_eye), environment.last_mip * roughness * (2.0 - roughness));
}

// Lagarde and de Rousiers, "Moving Frostbite to Physically Based Rendering" (2014).
fn specular_visibility(open: f32, cos_view: f32, roughness: f32) -> f32 {
    return saturate(pow(cos_view + open, exp2(-16.0 * roughness * roughness - 1.0)) - 1.0 + open);
}

// What hides the sky is taken to be like the surface itself, so light returns from it in a geometric series.
fn with_bounces(open: f32, albedo: vec3f) -> vec3f {
    return open / max(1.0 - albedo * (1.0 - open), vec3f(1e-3));
}

// The nits that reach each of a surface's lobes from all around.
struct Ambient {
    glossy: vec3f,
    coat: vec3f,
    diffuse: vec3f,
    behind: vec3f,
    fibres: vec3f,
}

// The normal whose reflection the specular lobe shows.
fn glossy_normal(surface: Surface, to_eye: vec3f) -> vec3f {
    var normal = surface.normal;
#ifdef ANISOTROPY
    // The facets tilt along the grain, and those that face the eye are lit (McAuley, 2015).
    let axis = cross(surface.normal, grain_of(surface));
    let tilted = cross(cross(axis, to_eye), axis);
    normal = normalize(mix(normal, tilted, surface.layers.anisotropy * 0.6 * (1.0 - 0.5 * surface.roughness)));
#endif
#ifdef HAIR
    let strand = surface.layers.strand;
    normal = normalize(mix(normal, to_eye - strand * (dot(to_eye, strand) + surface.layers.tilt), 0.7 * dot(strand, strand)));
#endif
    return normal;
}

// From the environment or an interior, where neither probe volumes nor reflection probes know better.
fn ambient_at(surface: Surface, site: Site) -> Ambient {
    let normal = glossy_normal(surface, site.to_eye);
    let axis = lobe_axis(normal, surface.roughness, site.to_eye);
    var open: Ambient;
    open.glossy = glossy_light(normal, surface.roughness, site.to_eye);
    open.diffuse = sample_environment(surface.normal, environment.last_mip);
    if surface.scattering > 0.0 {
        open.behind = sample_environment(-surface.normal, environment.last_mip);
    }
#ifdef SHEEN
    // At any angle of view the lobe is a ring near the horizon, so it lies around the normal.
    let mip = surface.layers.sheen_roughness * 3.0 - 1.0;
    open.fibres = textureSampleLevel(sheen_cube, clamped_sampler, surface.normal, mip).rgb * environment.scale;
#endif
#ifdef CLEARCOAT
    open.coat = glossy_light(surface.layers.coat_normal, surface.layers.coat_roughness, site.to_eye);
#endif
    var out = open;
#ifdef INTERIORS
    if site.building != 0u {
        let even = buildings[site.building].ambient;
        out = Ambient(even, even, even, even, even);
    }
#endif
#ifdef VOLUMES
    let found = gather_probes(site.position, site.normal, site.to_eye * length(site.position), mat2x3f(surface.normal, axis));
    let rest = 1.0 - found.share;
    // Probes know the environment only blurred, so its detail is put back as far as they see it.
    let blurred = found.glossy.rgb - sample_environment(axis, environment.last_mip) * found.glossy.a;
    out.glossy = out.glossy * rest + max(blurred, vec3f(0.0)) + open.glossy * found.glossy.a;
    out.coat = out.coat * rest + max(blurred, vec3f(0.0)) + open.coat * found.glossy.a;
    out.diffuse = out.diffuse * rest + found.diffuse.rgb;
    out.behind = out.behind * rest + found.diffuse.rgb;
    out.fibres = out.fibres * rest + found.diffuse.rgb;
#endif
#ifdef PROBES
    out.glossy = probed_light(site, axis, surface.roughness, out.glossy);
#ifdef CLEARCOAT
    let coat_axis = lobe_axis(surface.layers.coat_normal, surface.layers.coat_roughness, site.to_eye);
    out.coat = probed_light(site, coat_axis, surface.layers.coat_roughness, out.coat);
#endif
#endif
    return out;
}

fn reflect_environment(surface: Surface, response: Response, site: Site) -> vec3f {
    let ambient = ambient_at(surface, site);
    var diffuse_share = vec3f(surface.occlusion);
    var glossy_share = diffuse_share;
#ifdef AO
    let open = textureLoad(ambient_visibility, vec2u(site.pixel), 0).r;
    let albedo = response.single + response.multiple + response.diffuse + response.scattered;
    diffuse_share = min(diffuse_share, with_bounces(open, albedo));
    glossy_share = min(glossy_share, with_bounces(specular_visibility(open, response.cos_view, surface.roughness), albedo));
#endif
    // What is on screen: its light, in place of the share that it hides.
    var bounced = vec3f(0.0);
    var mirrored = vec3f(0.0);
#ifdef BOUNCE
    let near = textureLoad(screen_bounce, vec2u(site.pixel), 0);
    let unhidden = saturate(1.0 - near.a);
    let unhidden_gloss = specular_visibility(unhidden, response.cos_view, surface.roughness);
    bounced = near.rgb / view.exposure * surface.occlusion;
    mirrored = bounced * min((1.0 - unhidden_gloss) / max(1.0 - unhidden, 1e-3), 1.0);
    diffuse_share = min(diffuse_share, vec3f(unhidden));
    glossy_share = min(glossy_share, vec3f(unhidden_gloss));
#endif
    var glossy = ambient.glossy * glossy_share + mirrored;
    var coat = ambient.coat * glossy_share + mirrored;
#ifdef REFLECTIONS
    // They were traced for the coat, if there is one.
    let seen = textureLoad(screen_reflections, vec2u(site.pixel), 0);
    let hidden = saturate(seen.a);
    let share = min(glossy_share, vec3f(1.0 - hidden));
    let traced = seen.rgb / view.exposure + mirrored * (1.0 - hidden);
    glossy = select(ambient.glossy * share + traced, glossy, surface.layers.coat > 0.0);
    coat = ambient.coat * share + traced;
#endif
    let soft = (response.diffuse + response.multiple) * (ambient.diffuse * diffuse_share + bounced) + response.scattered * ambient.behind * diffuse_share;
    let fibres = response.sheen * response.under_coat * (ambient.fibres * diffuse_share + bounced);
    return (response.single * glossy + soft) * response.under_sheen + response.coat * coat + fibres;
}
