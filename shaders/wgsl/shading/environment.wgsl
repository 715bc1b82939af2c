#define_import_path shading::environment

// Light from a prefiltered cube map, by the split sum. `cook/bake/src/lighting` makes it.

#import common::color::HALF_MAX
#import common::view::view
#import lighting::interiors::buildings
#import shading::brdf::{Response, clamped_sampler, grain_of}
#import shading::surface::{Site, Surface}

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

fn sample_environment(direction: vec3f, mip: f32) -> vec3f {
    return textureSampleLevel(environment_map, clamped_sampler, direction, mip).rgb * environment.scale;
}

// Exposed.
fn backdrop(direction: vec3f) -> vec3f {
    let nits = sample_environment(direction, environment.backdrop_mip) * environment.backdrop_scale;
    return min(nits * view.exposure, vec3f(HALF_MAX));
}

// The light in a GGX lobe.
fn glossy_light(normal: vec3f, roughness: f32, to_eye: vec3f) -> vec3f {
    // A rough lobe leans from the mirror direction towards the normal.
    let axis = mix(reflect(-to_eye, normal), normal, roughness * roughness);
    return sample_environment(axis, environment.last_mip * roughness * (2.0 - roughness));
}

// Lagarde and de Rousiers, "Moving Frostbite to Physically Based Rendering" (2014).
fn specular_visibility(open: f32, cos_view: f32, roughness: f32) -> f32 {
    return saturate(pow(cos_view + open, exp2(-16.0 * roughness * roughness - 1.0)) - 1.0 + open);
}

// What hides the sky is taken to be like the surface itself, so light returns from it in a geometric series.
fn with_bounces(open: f32, albedo: vec3f) -> vec3f {
    return open / max(1.0 - albedo * (1.0 - open), vec3f(1e-3));
}

fn reflect_environment(surface: Surface, response: Response, site: Site) -> vec3f {
    var normal = surface.normal;
#ifdef ANISOTROPY
    // The facets tilt along the grain, and those that face the eye are lit (McAuley, 2015).
    let axis = cross(surface.normal, grain_of(surface));
    let tilted = cross(cross(axis, site.to_eye), axis);
    normal = normalize(mix(normal, tilted, surface.layers.anisotropy * 0.6 * (1.0 - 0.5 * surface.roughness)));
#endif
    var glossy = glossy_light(normal, surface.roughness, site.to_eye);
    var diffuse = sample_environment(surface.normal, environment.last_mip);
    var behind = diffuse;
    if surface.scattering > 0.0 {
        behind = sample_environment(-surface.normal, environment.last_mip);
    }
    var fibres = vec3f(0.0);
#ifdef SHEEN
    // At any angle of view the lobe is a ring near the horizon, so it lies around the normal.
    let mip = surface.layers.sheen_roughness * 3.0 - 1.0;
    fibres = textureSampleLevel(sheen_cube, clamped_sampler, surface.normal, mip).rgb * environment.scale;
#endif
    var coat = vec3f(0.0);
#ifdef CLEARCOAT
    coat = glossy_light(surface.layers.coat_normal, surface.layers.coat_roughness, site.to_eye);
#endif
#ifdef INTERIORS
    if site.building != 0u {
        diffuse = buildings[site.building].ambient;
        glossy = diffuse;
        coat = diffuse;
        behind = diffuse;
        fibres = diffuse;
    }
#endif
    var diffuse_share = vec3f(surface.occlusion);
    var glossy_share = diffuse_share;
#ifdef AO
    let open = textureLoad(ambient_visibility, vec2u(site.pixel), 0).r;
    let albedo = response.single + response.multiple + response.diffuse + response.scattered;
    diffuse_share = min(diffuse_share, with_bounces(open, albedo));
    glossy_share = min(glossy_share, with_bounces(specular_visibility(open, response.cos_view, surface.roughness), albedo));
#endif
    let soft = ((response.diffuse + response.multiple) * diffuse + response.scattered * behind) * response.under_sheen + response.sheen * response.under_coat * fibres;
    return (response.single * response.under_sheen * glossy + response.coat * coat) * glossy_share + soft * diffuse_share;
}
