#define_import_path ocean::daylight

// The light that reaches a point of the sea's surface, from the sky and from the lights.

#import common::color::luminance
#import common::math::{PI, UP}
#import common::view::view
#import lighting::grid::{froxel_address, froxels, grid}
#import ocean::glitter::{glitter, glitter_below}
#import ocean::hit::WaterSurface
#import ocean::state::{WATER_IOR, water_fresnel}
#import shading::environment::{environment, sample_environment}
#import shading::lights::{incident_light, lights, shadow_factor}
#import shading::surface::{RECEIVES_SHADOWS, SHADOW_BIAS_SHIFT, ShadingPoint}

// All colours here are exposed.
struct SurfaceLight {
    // This is the glitter of the light sources.
    specular: vec3f,
    // The light that falls on the surface, and so on its foam.
    irradiance: vec3f,
    // The light that enters the water, from the sky and the brightest directional light.
    entering: vec3f,
    // The brightest directional light's illuminance, and the direction towards that light.
    direct: vec3f,
    to_light: vec3f,
}

fn light_at_surface(
    water: WaterSurface,
    pixel: vec2f,
    position: vec3f,
    ray: vec3f,
    is_from_below: bool,
) -> SurfaceLight {
    // The shadow bias is a factor in sixteenths, so 32 doubles it.
    let flags = RECEIVES_SHADOWS + (32u << SHADOW_BIAS_SHIFT);
    let point = ShadingPoint(pixel, position, -ray, UP, 0u, flags);
    let sky_irradiance = sample_environment(UP, environment.last_mip) * (PI * view.exposure);
    let normal = normalize(vec3f(-water.slope.x, 1.0, -water.slope.y));
    let ambient = sky_irradiance * (0.5 + 0.5 * normal.y);
    var out = SurfaceLight(vec3f(0.0), ambient, sky_irradiance, vec3f(0.0), UP);
#ifdef LIGHTS
    var max_brightness = 0.0;
    let first_word = froxel_address(point.pixel, point.position);
    for (var word = 0u; word < grid.light_words; word++) {
        for (var pending = froxels[first_word + word]; pending != 0u; pending &= pending - 1u) {
            let light = lights[word * 32u + firstTrailingBit(pending)];
            let incident = incident_light(light, point);
            var illuminance = light.intensity * (incident.attenuation * view.exposure);
            // This becomes the tangent of the light's angular radius.
            var radius = light.radius;
            if light.is_directional == 0u {
                let offset = light.position - point.position;
                let distance_squared = dot(offset, offset);
                let area = 4.0 * length(cross(light.x_axis, light.y_axis))
                    * f32(light.is_rectangle != 0u);
                radius = sqrt((radius * radius + area / PI) / distance_squared);
                let projected_area = area * saturate(-dot(light.direction, incident.to_light));
                let solid_angle = projected_area / (distance_squared + area / PI);
                illuminance *= select(1.0, solid_angle, light.is_rectangle != 0u);
            }
            var visibility = vec3f(f32(incident.to_light.y > -0.05));
#ifdef SHADOWS
            if light.shadow_map_count != 0u && incident.attenuation > 0.0 {
                visibility *= shadow_factor(light, point, incident.to_light);
            }
#endif
            let shadowed = illuminance * visibility;
            let to_light = incident.to_light;
            if is_from_below {
                out.specular += shadowed * glitter_below(water, -point.to_eye, to_light, radius);
            } else {
                out.specular += shadowed * glitter(water, point.to_eye, to_light, radius);
            }
            // Foam is a thick layer, into which light sinks from any side.
            let wrapped_cosine = saturate(
                mix(dot(normal, incident.to_light), incident.to_light.y, 0.2),
            );
            out.irradiance += shadowed * wrapped_cosine;
            let brightness = luminance(light.intensity) * incident.to_light.y;
            if light.is_directional != 0u && brightness > max_brightness {
                max_brightness = brightness;
                out.direct = shadowed;
                out.to_light = incident.to_light;
            }
        }
    }
    let transmitted = 1.0 - water_fresnel(out.to_light.y, WATER_IOR);
    out.entering += out.direct * (out.to_light.y * transmitted);
#endif
    return out;
}

// Returns the exposed sky in a direction, blurred by the slope variance of the unresolved waves.
fn blurred_sky(direction: vec3f, variance: f32) -> vec3f {
    let roughness = 0.8 * pow(variance, 0.25);
    // A ray that points down meets more water, and is reflected to the sky.
    let min_height = 0.02 + 0.5 * sqrt(variance);
    let lifted = vec3f(direction.x, max(abs(direction.y), min_height), direction.z);
    let mip = environment.last_mip * roughness * (2.0 - roughness);
    return sample_environment(lifted, mip) * view.exposure;
}
