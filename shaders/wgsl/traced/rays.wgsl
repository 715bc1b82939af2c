// Finds the light that surfaces get from what is on screen, in the last frame's picture. The result is that light,
// exposed, and the share of the distant light that it hides. With DIFFUSE the lobe is the cosine, at half size.

#import common::color::{brightest, luminance}
#import common::noise::{plane_across, tiled_noise}
#import common::view::{pixel_span, relative_position, view, view_ray}
#import gbuffer::read::{load_depth, load_plain_normal, load_surface, load_tags}
#import gbuffer::tags::motion_of
#import shading::brdf::clamped_sampler
#import shading::environment::{environment, glossy_light, sample_environment}
#import shading::lobe::visible_ray
#import traced::march::march

struct Rays {
    count: u32,
    frame: u32,
    reach: f32,
    thickness: f32,
    max_roughness: f32,
    // This frame's exposure over the last one's.
    rescale: f32,
    // Whether the distant light is the environment's.
    is_open: u32,
}

@group(0) @binding(1) var<uniform> parameters: Rays;
@group(0) @binding(2) var last_light: texture_2d<f32>;

// A highlight that the eye sees is not sent everywhere, so a wide lobe takes no more exposed light than this.
const BRIGHTEST_BOUNCE: f32 = 16.0;

@fragment
fn fragment(@builtin(position) texel: vec4f) -> @location(0) vec4f {
#ifdef DIFFUSE
    let pixel = floor(texel.xy) * 2.0 + 0.5;
#else
    let pixel = texel.xy;
#endif
    let depth = load_depth(pixel);
    let plain = load_plain_normal(pixel);
    let to_eye = -view_ray(pixel);
#ifdef DIFFUSE
    let roughness = 1.0;
    let strength = 1.0;
    let distant = sample_environment(plain, environment.last_mip);
#else
    let surface = load_surface(pixel);
    let roughness = surface.roughness;
    let strength = saturate(5.0 - 5.0 * roughness / parameters.max_roughness);
    let distant = glossy_light(surface.normal, roughness, to_eye);
#endif
    if depth == 0.0 || strength == 0.0 {
        return vec4f(0.0);
    }
    let position = relative_position(pixel, depth);
    let is_open = parameters.is_open != 0u && luminance(distant) > 0.0 && load_tags(pixel).y >> 16u == 0u;
    var sum = vec4f(0.0);
    for (var index = 0u; index < parameters.count; index++) {
        let noise = tiled_noise(texel.xy, f32(parameters.frame * parameters.count + index));
#ifdef DIFFUSE
        let angle = 6.2831853 * noise.x;
        let ray = plane_across(plain) * vec2f(cos(angle), sin(angle)) * sqrt(noise.y) + plain * sqrt(1.0 - noise.y);
#else
        let mirrored = visible_ray(surface.normal, roughness, to_eye, noise * vec2f(1.0, 0.9));
        let ray = mirrored - 2.0 * plain * min(dot(mirrored, plain), 0.0);
#endif
        let hit = march(mat2x3f(position, plain), ray * parameters.reach, parameters.thickness * (0.08 + roughness));
        if hit.z == 0.0 {
            continue;
        }
        let seen = relative_position(hit.xy, load_depth(hit.xy));
        let blur = 0.25 * roughness * roughness * distance(seen, position) / pixel_span(seen);
        let then = (hit.xy + motion_of(load_tags(hit.xy))) / view.size;
        var light = textureSampleLevel(last_light, clamped_sampler, then, clamp(log2(blur + 1e-6), 0.0, 3.0));
        // The background has no coverage, and is left out of the mips.
        light = vec4f(light.rgb * parameters.rescale / max(light.a, 0.02), 1.0);
        light *= vec4f(vec3f(min(BRIGHTEST_BOUNCE / (roughness * brightest(light.rgb) + 1e-6), 1.0)), 1.0);
        if is_open {
            // What stands before a bright part of the environment hides more of its light, and so casts a shadow.
            let mip = 0.5 * environment.last_mip * roughness * (2.0 - roughness);
            light.a = min(luminance(sample_environment(ray, mip)) / luminance(distant), 1.0 + 15.0 * roughness);
        }
        let margins = min(hit.xy, view.size - hit.xy) / view.size.y;
        sum += light * saturate(min(margins.x, margins.y) * 25.0 + roughness);
    }
    return sum * (strength / f32(parameters.count));
}
