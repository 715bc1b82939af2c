#define_import_path ocean::daylight

// The light that reaches a point of the sea's surface, from the sky and from the lights.

#import common::color::luminance
#import common::view::view
#import lighting::grid::{froxel_at, froxels, grid}
#import ocean::glitter::{glitter, glitter_below}
#import ocean::hit::Water
#import ocean::state::{WATER_INDEX, water_fresnel}
#import shading::brdf::PI
#import shading::environment::{environment, sample_environment}
#import shading::lights::{incidence, lights, shadow}
#import shading::surface::{BIAS_SHIFT, RECEIVES, Site}

const UP: vec3f = vec3f(0.0, 1.0, 0.0);

// Exposed.
struct Daylight {
    mirrored: vec3f,
    // What falls on the surface, and what enters the water from the sky and the brightest distant light.
    falling: vec3f,
    entering: vec3f,
    // That light, and the way to it.
    direct: vec3f,
    to_light: vec3f,
}

fn light_on(water: Water, pixel: vec2f, position: vec3f, ray: vec3f, is_from_below: bool) -> Daylight {
    let site = Site(pixel, position, -ray, UP, 0u, RECEIVES + (32u << BIAS_SHIFT));
    let sky = sample_environment(UP, environment.last_mip) * (PI * view.exposure);
    let normal = normalize(vec3f(-water.slope.x, 1.0, -water.slope.y));
    var out = Daylight(vec3f(0.0), sky * (0.5 + 0.5 * normal.y), sky, vec3f(0.0), UP);
#ifdef LIGHTS
    var brightest = 0.0;
    let first = froxel_at(site.pixel, site.position);
    for (var word = 0u; word < grid.light_words; word++) {
        for (var left = froxels[first + word]; left != 0u; left &= left - 1u) {
            let light = lights[word * 32u + firstTrailingBit(left)];
            let arriving = incidence(light, site);
            var lux = light.intensity * (arriving.w * view.exposure);
            var radius = light.radius;
            if light.directional == 0u {
                let squared = dot(light.position - site.position, light.position - site.position);
                let area = 4.0 * length(cross(light.x_axis, light.y_axis)) * f32(light.rectangle != 0u);
                radius = sqrt((radius * radius + area / PI) / squared);
                lux *= select(1.0, area * saturate(-dot(light.direction, arriving.xyz)) / (squared + area / PI), light.rectangle != 0u);
            }
            var lit = vec3f(f32(arriving.y > -0.05));
#ifdef SHADOWS
            if light.maps != 0u && arriving.w > 0.0 {
                lit *= shadow(light, site, arriving.xyz);
            }
#endif
            if is_from_below {
                out.mirrored += lux * lit * glitter_below(water, -site.to_eye, arriving.xyz, radius);
            } else {
                out.mirrored += lux * lit * glitter(water, site.to_eye, arriving.xyz, radius);
            }
            // Foam is a thick layer, into which light sinks from any side.
            out.falling += lux * lit * saturate(mix(dot(normal, arriving.xyz), arriving.y, 0.2));
            if light.directional != 0u && luminance(light.intensity) * arriving.y > brightest {
                brightest = luminance(light.intensity) * arriving.y;
                out.direct = lux * lit;
                out.to_light = arriving.xyz;
            }
        }
    }
    out.entering += out.direct * (out.to_light.y * (1.0 - water_fresnel(out.to_light.y, WATER_INDEX)));
#endif
    return out;
}

// Exposed. The waves that are too small to see blur it.
fn sky_along(direction: vec3f, variance: f32) -> vec3f {
    let roughness = 0.8 * pow(variance, 0.25);
    // What points down meets more water, and then the sky.
    let lifted = vec3f(direction.x, max(abs(direction.y), 0.02 + 0.5 * sqrt(variance)), direction.z);
    return sample_environment(lifted, environment.last_mip * roughness * (2.0 - roughness)) * view.exposure;
}
