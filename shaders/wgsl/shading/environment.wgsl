#define_import_path shading::environment

// Light from a prefiltered cube map, by the split sum. `cook/bake/src/lighting` makes both tables.

#import shading::brdf::{Reflectance, dielectric_reflectance, metal_reflectance}
#import shading::surface::Surface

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
@group(0) @binding(22) var brdf_table: texture_2d<f32>;
@group(0) @binding(23) var clamped_sampler: sampler;

fn sample_environment(direction: vec3f, mip: f32) -> vec3f {
    return textureSampleLevel(environment_map, clamped_sampler, direction, mip).rgb * environment.scale;
}

fn backdrop(direction: vec3f) -> vec3f {
    return sample_environment(direction, environment.backdrop_mip) * environment.backdrop_scale;
}

// The shares of light that the specular layer returns after one bounce and after several.
// Fdez-Agüera, "A Multiple-Scattering Microfacet Model for Real-Time Image-based Lighting" (2019).
struct Bounces {
    single: vec3f,
    multiple: vec3f,
}

fn bounces(reflectance: Reflectance, table: vec2f) -> Bounces {
    let single = reflectance.facing * table.x + reflectance.grazing * table.y;
    let lost = 1.0 - table.x - table.y;
    // The cosine-weighted mean of Schlick's term.
    let mean = reflectance.facing + (reflectance.grazing - reflectance.facing) / 21.0;
    return Bounces(single, single * mean * lost / (1.0 - mean * lost));
}

fn reflect_environment(surface: Surface, to_eye: vec3f) -> vec3f {
    let cos_view = abs(dot(surface.normal, to_eye));
    let table = textureSampleLevel(brdf_table, clamped_sampler, vec2f(cos_view, surface.roughness), 0.0).rg;
    // A rough lobe leans from the mirror direction towards the normal.
    let alpha = surface.roughness * surface.roughness;
    let lobe_axis = mix(reflect(-to_eye, surface.normal), surface.normal, alpha);
    let glossy = sample_environment(lobe_axis, environment.last_mip * surface.roughness * (2.0 - surface.roughness));
    let diffuse = sample_environment(surface.normal, environment.last_mip);

    let coat = bounces(dielectric_reflectance(surface), table);
    let dielectric = coat.single * glossy + (coat.multiple + (1.0 - coat.single - coat.multiple) * surface.albedo) * diffuse;
    let metal = bounces(metal_reflectance(surface), table);
    return mix(dielectric, metal.single * glossy + metal.multiple * diffuse, surface.metallic) * surface.occlusion;
}
