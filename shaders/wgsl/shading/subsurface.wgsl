#define_import_path shading::subsurface

// Screen-space subsurface scattering. It reads a mip pyramid of the diffuse light that falls on
// subsurface materials.

#import common::math::{block_3x3_cell, max_component}
#import common::view::{pixel_footprint, view}
#import shading::subsurface_texel::{depth_falloff, unpack_skin_texel}
#import shading::surface::ShadingPoint

@group(0) @binding(119) var subsurface_diffuse: texture_2d<u32>;

// Skin at any depth keeps this much weight. With MSAA, the centre of an edge's pixel may lie off
// the skin being shaded, and that skin must still get some light.
const MIN_DEPTH_WEIGHT: f32 = 1e-6;

// Returns the fraction of Burley's diffusion profile that lies within a radius.
fn burley_cdf(radius: f32, mean_free_path: vec3f) -> vec3f {
    let falloff = exp(-radius * 2.5 / (3.0 * max(mean_free_path, vec3f(1e-9))));
    return 1.0 - 0.25 * falloff * falloff * falloff - 0.75 * falloff;
}

// Returns the mean light on the skin around a point, in one mip. It is premultiplied by alpha,
// which is the share of that skin whose depth is near enough to the point's.
fn gather_diffuse(point: ShadingPoint, level: u32, mean_free_path: f32) -> vec4f {
    let texel_size = f32(1u << level);
    let position = point.pixel / texel_size;
    let last_texel = max(floor(view.size / texel_size) - 1.0, vec2f(0.0));
    let depth = dot(point.position, view.forward);
    let width = texel_size * pixel_footprint(point.position);
    // The filter is a box of one texel in the first mip, and of two texels in the others.
    let half_box = select(1.0, 0.5, level == 0u);
    var sum = vec4f(0.0);
    var total_coverage = 1e-20;
    for (var tap = 0; tap < 9; tap++) {
        let texel = floor(position) + block_3x3_cell(tap) - 1.0;
        let overlap = saturate(half_box + 0.5 - abs(texel + 0.5 - position));
        let clamped = vec2u(clamp(texel, vec2f(0.0), last_texel));
        let skin = unpack_skin_texel(textureLoad(subsurface_diffuse, clamped, i32(level)));
        let coverage = skin.coverage * overlap.x * overlap.y;
        let falloff = depth_falloff(skin.depth - depth, width, mean_free_path);
        sum += vec4f(skin.light, 1.0) * (coverage * max(falloff, MIN_DEPTH_WEIGHT));
        total_coverage += coverage;
    }
    return sum / total_coverage;
}

// Returns the diffuse light after it has scattered under the skin. Each mip stands for a ring of
// the diffusion profile. The rings' weights add up to 1, so no light is lost.
fn subsurface_light(point: ShadingPoint, mean_free_path: vec3f) -> vec3f {
    let path_pixels = mean_free_path / pixel_footprint(point.position);
    let levels = u32(log2(max(view.size.x, view.size.y)));
    var sum = vec3f(0.0);
    var total_weight = vec3f(1e-20);
    var inner_cdf = vec3f(0.0);
    for (var level = 0u; level < levels && any(inner_cdf < vec3f(0.995)); level++) {
        let texel_size = f32(1u << level);
        let light = gather_diffuse(point, level, max_component(mean_free_path));
        let outer_cdf = burley_cdf(select(1.25 * texel_size, 0.9, level == 0u), path_pixels);
        let weight = outer_cdf - inner_cdf + 1e-6;
        sum += light.rgb * weight;
        total_weight += light.a * weight;
        inner_cdf = outer_cdf;
    }
    return sum / total_weight;
}
