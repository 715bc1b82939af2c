#define_import_path shading::subsurface

// Screen-space subsurface scattering. It reads a mip pyramid of the diffuse light that falls on
// subsurface materials.

#import common::view::{pixel_footprint, view}
#import shading::brdf::clamped_sampler
#import shading::surface::ShadingPoint

// This holds the exposed light on a white surface, premultiplied by the coverage in alpha.
@group(0) @binding(119) var subsurface_diffuse: texture_2d<f32>;

// Returns the fraction of Burley's diffusion profile that lies within a radius.
fn burley_cdf(radius: f32, mean_free_path: vec3f) -> vec3f {
    let falloff = exp(-radius * 2.5 / (3.0 * max(mean_free_path, vec3f(1e-9))));
    return 1.0 - 0.25 * falloff * falloff * falloff - 0.75 * falloff;
}

fn sample_diffuse_pyramid(pixel: vec2f, level: u32) -> vec4f {
    return textureSampleLevel(subsurface_diffuse, clamped_sampler, pixel / view.size, f32(level));
}

// Each mip stands for a ring of the profile. The rings' weights add up to 1, so no light is lost.
fn subsurface_light(point: ShadingPoint, mean_free_path: vec3f) -> vec3f {
    let path_pixels = mean_free_path / pixel_footprint(point.position);
    let levels = u32(log2(max(view.size.x, view.size.y)));
    var sum = vec3f(0.0);
    var total_weight = vec3f(1e-9);
    var inner_cdf = vec3f(0.0);
    for (var level = 0u; level < levels && any(inner_cdf < vec3f(0.995)); level++) {
        let texel_size = f32(1u << level);
        let offset = vec2f(0.5 * texel_size * f32(level > 0u)) * vec2f(1.0, -1.0);
        let light = sample_diffuse_pyramid(point.pixel + offset.xx, level)
            + sample_diffuse_pyramid(point.pixel + offset.xy, level)
            + sample_diffuse_pyramid(point.pixel + offset.yx, level)
            + sample_diffuse_pyramid(point.pixel + offset.yy, level);
        let outer_cdf = burley_cdf(select(1.25 * texel_size, 0.9, level == 0u), path_pixels);
        let weight = (outer_cdf - inner_cdf + 1e-6) * f32(light.a > 0.0);
        sum += light.rgb / max(light.a, 1e-6) * weight;
        total_weight += weight;
        inner_cdf = outer_cdf;
    }
    return sum / total_weight;
}
