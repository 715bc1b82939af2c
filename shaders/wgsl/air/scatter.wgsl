#define_import_path air::scatter

// The light that something small in the air scatters towards the eye: fog, a drop or a particle.

#import air::phases::henyey_greenstein
#import common::math::UP
#import lighting::grid::{froxel_address, froxels, grid}
#import lighting::interiors::buildings
#import ocean::light::{ambient_transmittance, depth_below_surface}
#import shading::environment::{environment, sample_environment}
#import shading::lights::{Light, incident_light, lights, underwater_attenuation}
#import shading::surface::ShadingPoint
#import shadow::filtering::{
    cascade_at, cube_face, sample_shadow_compare, shadow_coordinates, shadow_maps,
}

// Returns the light that is scattered from the environment, in nits. Within fog, the fog below
// hides the dark ground, so the sky gets the larger weight.
fn outdoor_ambient(ray: vec3f, anisotropy: f32) -> vec3f {
    let above = sample_environment(UP, environment.last_mip);
    let below = sample_environment(-UP, environment.last_mip);
    let isotropic = mix(above, below, 0.2);
    let ahead = ray * sign(anisotropy);
    let lifted = vec3f(ahead.x, max(ahead.y, 0.0) + 0.5, ahead.z);
    let forward = sample_environment(lifted, environment.last_mip);
    return mix(isotropic, forward, abs(anisotropy));
}

// Looks up a light's shadow map with a single tap.
fn hard_shadow(light: Light, point: ShadingPoint, to_light: vec3f) -> f32 {
    let is_sun = light.is_directional != 0u;
    // A light with six shadow maps has a cube map. The sun's maps are cascades.
    var map = select(0u, cube_face(-to_light), light.shadow_map_count == 6u);
    if is_sun {
        map = cascade_at(light.first_shadow_map, light.shadow_map_count, point);
    }
    // The point lies beyond the last cascade.
    if map == light.shadow_map_count {
        return 1.0;
    }
    let shadow_map = shadow_maps[light.first_shadow_map + map];
    let coords = shadow_coordinates(shadow_map.clip_from_relative * vec4f(point.position, 1.0));
    return sample_shadow_compare(is_sun, shadow_map.layer, coords);
}

// Returns the radiance in nits of a medium with an albedo of 1. The sample represents `step_length`
// metres of its ray, and the sharp peak of brightness near a light is averaged over that length.
fn in_scattered_light(
    point: ShadingPoint,
    ambient: vec3f,
    anisotropy: f32,
    step_length: f32,
) -> vec3f {
    var radiance = ambient;
#ifdef INTERIORS
    radiance = select(buildings[point.building].ambient, ambient, point.building == 0u);
#endif
#ifdef SEA
    let water_depth = depth_below_surface(point.position) * f32(point.building == 0u);
    radiance *= ambient_transmittance(water_depth);
#endif
#ifdef LIGHTS
    let first_word = froxel_address(point.pixel, point.position);
    for (var word = 0u; word < grid.light_words; word++) {
        for (var pending = froxels[first_word + word]; pending != 0u; pending &= pending - 1u) {
            let light = lights[word * 32u + firstTrailingBit(pending)];
            let incident = incident_light(light, point);
            var attenuation = incident.attenuation;
            let offset = light.position - point.position;
            let distance_squared = dot(offset, offset);
            let softening = 0.1 * step_length * step_length;
            if light.is_rectangle != 0u {
                let area = 4.0 * length(cross(light.x_axis, light.y_axis));
                let projected_area = area * saturate(-dot(light.direction, incident.to_light));
                attenuation *= projected_area / (distance_squared + 0.3 * area + softening);
            } else if light.is_directional == 0u {
                let softened = distance_squared + light.radius * light.radius + softening;
                attenuation *= distance_squared / softened;
            }
#ifdef SHADOWS
            if light.shadow_map_count != 0u && attenuation > 0.0 {
                attenuation *= hard_shadow(light, point, incident.to_light);
            }
#endif
            let phase = henyey_greenstein(-dot(point.to_eye, incident.to_light), anisotropy);
            var scattered = light.intensity * (attenuation * phase);
#ifdef SEA
            if water_depth > 0.0 {
                scattered *= underwater_attenuation(light, point, water_depth);
            }
#endif
            radiance += scattered;
        }
    }
#endif
#ifdef INTERIORS
    radiance *= buildings[point.building].color;
#endif
    return radiance;
}
