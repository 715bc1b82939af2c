#define_import_path shading::skin

// Light that has been scattered below a surface, from a pyramid of the diffuse light that falls on such surfaces.

#import common::view::{pixel_span, view}
#import shading::brdf::clamped_sampler
#import shading::surface::Site

// Exposed light on white, times the coverage in alpha.
@group(0) @binding(119) var soaked_light: texture_2d<f32>;

// The share of Burley's profile that lies within a radius.
fn share_within(radius: f32, mean_way: vec3f) -> vec3f {
    let far = exp(-radius * 2.5 / (3.0 * max(mean_way, vec3f(1e-9))));
    return 1.0 - 0.25 * far * far * far - 0.75 * far;
}

// Each level stands for a ring of the profile. The rings' shares add up to 1, so no light is lost.
fn scattered_light(site: Site, metres: vec3f) -> vec3f {
    let pixels = metres / pixel_span(site.position);
    let levels = u32(log2(max(view.size.x, view.size.y)));
    var sum = vec3f(0.0);
    var weights = vec3f(1e-9);
    var inner = vec3f(0.0);
    for (var level = 0u; level < levels && any(inner < vec3f(0.995)); level++) {
        let side = f32(1u << level);
        let reach = vec2f(0.5 * side * f32(level > 0u)) * vec2f(1.0, -1.0);
        let light = textureSampleLevel(soaked_light, clamped_sampler, (site.pixel + reach.xx) / view.size, f32(level))
            + textureSampleLevel(soaked_light, clamped_sampler, (site.pixel + reach.xy) / view.size, f32(level))
            + textureSampleLevel(soaked_light, clamped_sampler, (site.pixel + reach.yx) / view.size, f32(level))
            + textureSampleLevel(soaked_light, clamped_sampler, (site.pixel + reach.yy) / view.size, f32(level));
        let outer = share_within(select(1.25 * side, 0.9, level == 0u), pixels);
        let weight = (outer - inner + 1e-6) * f32(light.a > 0.0);
        sum += light.rgb / max(light.a, 1e-6) * weight;
        weights += weight;
        inner = outer;
    }
    return sum / weights;
}
