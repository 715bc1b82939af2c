// Screen-space reflections, or with DIFFUSE screen-space bounce light at half size. Rays are
// marched through this frame's depth and read the previous frame's image. RGB is the exposed light
// that they find, and alpha is the fraction of the distant light that their hits hide.

#import common::color::luminance
#import common::math::{TAU, max_component, unit_circle}
#import common::noise::{bayer_noise, tangent_basis}
#import common::view::{pixel_footprint, relative_position, view, view_ray}
#import gbuffer::read::{load_depth, load_geometric_normal, load_surface, load_tags}
#import gbuffer::tags::{BUILDING_SHIFT, unpack_motion}
#import shading::brdf::clamped_sampler
#import shading::environment::{environment, prefiltered_radiance, sample_environment}
#import shading::lobe::sample_ggx_vndf
#import traced::march::{RaySource, march_hi_z}

struct Rays {
    // This many rays are traced from each pixel.
    count: u32,
    frame: u32,
    max_distance: f32,
    thickness: f32,
    // Reflections have faded out at this roughness.
    max_roughness: f32,
    // This is this frame's exposure divided by the previous frame's.
    exposure_ratio: f32,
    // This is 1 if the distant light comes from the environment.
    sees_environment: u32,
}

@group(0) @binding(1) var<uniform> parameters: Rays;
@group(0) @binding(2) var last_light: texture_2d<f32>;

// For a wide lobe, the exposed light from a hit is clamped to this. The image holds specular
// highlights that only the eye sees, which would otherwise bounce as fireflies.
const MAX_BOUNCE_LIGHT: f32 = 16.0;

// Returns the exposed light that a ray from `position` finds at the pixel that it hit.
fn light_at_hit(hit_pixel: vec2f, position: vec3f, roughness: f32) -> vec3f {
    let hit_position = relative_position(hit_pixel, load_depth(hit_pixel));
    let cone_width = 0.25 * roughness * roughness * distance(hit_position, position);
    let mip = clamp(log2(cone_width / pixel_footprint(hit_position) + 1e-6), 0.0, 3.0);
    let previous_uv = (hit_pixel + unpack_motion(load_tags(hit_pixel))) / view.size;
    let texel = textureSampleLevel(last_light, clamped_sampler, previous_uv, mip);
    // The background has no coverage, so dividing by alpha leaves it out of the mips.
    let light = texel.rgb * parameters.exposure_ratio / max(texel.a, 0.02);
    return light * min(MAX_BOUNCE_LIGHT / (roughness * max_component(light) + 1e-6), 1.0);
}

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
#ifdef DIFFUSE
    let pixel = floor(frag_coord.xy) * 2.0 + 0.5;
#else
    let pixel = frag_coord.xy;
#endif
    let depth = load_depth(pixel);
    let geometric_normal = load_geometric_normal(pixel);
    let to_eye = -view_ray(pixel);
#ifdef DIFFUSE
    let roughness = 1.0;
    let strength = 1.0;
    let distant = sample_environment(geometric_normal, environment.last_mip);
#else
    let surface = load_surface(pixel);
    let roughness = surface.roughness;
    let strength = saturate(5.0 - 5.0 * roughness / parameters.max_roughness);
    let distant = prefiltered_radiance(surface.normal, roughness, to_eye);
#endif
    if depth == 0.0 || strength == 0.0 {
        return vec4f(0.0);
    }
    let position = relative_position(pixel, depth);
    let is_outdoors = load_tags(pixel).y >> BUILDING_SHIFT == 0u;
    let sees_environment =
        parameters.sees_environment != 0u && luminance(distant) > 0.0 && is_outdoors;
    var sum = vec4f(0.0);
    for (var index = 0u; index < parameters.count; index++) {
        let noise = bayer_noise(frag_coord.xy, f32(parameters.frame * parameters.count + index));
#ifdef DIFFUSE
        let angle = TAU * noise.x;
        let tangential = tangent_basis(geometric_normal) * unit_circle(angle) * sqrt(noise.y);
        let ray = tangential + geometric_normal * sqrt(1.0 - noise.y);
#else
        let mirrored = sample_ggx_vndf(surface.normal, roughness, to_eye, noise * vec2f(1.0, 0.9));
        // Flip a ray that points into the surface.
        let ray = mirrored - 2.0 * geometric_normal * min(dot(mirrored, geometric_normal), 0.0);
#endif
        let thickness = parameters.thickness * (0.08 + roughness);
        let source = RaySource(position, geometric_normal);
        let hit = march_hi_z(source, ray * parameters.max_distance, thickness);
        if hit.z == 0.0 {
            continue;
        }
        var light = vec4f(light_at_hit(hit.xy, position, roughness), 1.0);
        if sees_environment {
            // An object in front of a bright part of the environment hides more light, and so casts
            // a shadow.
            let mip = 0.5 * environment.last_mip * roughness * (2.0 - roughness);
            let hidden = luminance(sample_environment(ray, mip));
            light.a = min(hidden / luminance(distant), 1.0 + 15.0 * roughness);
        }
        // Fade out hits near the edge of the screen.
        let margins = min(hit.xy, view.size - hit.xy) / view.size.y;
        sum += light * saturate(min(margins.x, margins.y) * 25.0 + roughness);
    }
    return sum * (strength / f32(parameters.count));
}
