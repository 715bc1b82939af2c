// Fills a froxel table with the light that the water scatters towards an eye within it. It has the
// layout of the air's table. One thread integrates each column, and lights each step with the
// shadows and caustics there.

#import air::phases::{ISOTROPIC_PHASE, henyey_greenstein}
#import air::scatter::hard_shadow
#import air::table::{Slicing, ray_start, slice_to_distance}
#import common::color::{HALF_MAX, luminance}
#import common::math::{PI, UP}
#import common::noise::interleaved_gradient_noise
#import common::view::{pixel_footprint, view, view_ray}
#import lighting::grid::{froxel_address, froxels, grid}
#import lighting::interiors::distance_indoors
#import ocean::light::{
    AMBIENT_SLANT, ambient_transmittance, direct_transmittance, local_light_transmittance,
    refract_into_water,
}
#import ocean::state::{CAUSTICS_LAYER, cascade_mip, cascade_uv, sample_sea_map, sea, smooth_ramp}
#import shading::environment::{environment, sample_environment}
#import shading::lights::{incident_light, lights}
#import shading::surface::ShadingPoint

@group(0) @binding(1) var<uniform> parameters: Slicing;
@group(0) @binding(2) var output_table: texture_storage_2d_array<rgba16float, write>;

// Returns the phase function divided by the isotropic one. The backward part makes the sea's
// colour, and a forward lobe is added to it.
fn relative_phase(cosine: f32) -> f32 {
    return 0.92 + henyey_greenstein(cosine, 0.75) / ISOTROPIC_PHASE * 0.8;
}

// Returns the caustics within the water's volume, which come from longer waves than those on the
// sea bed.
fn light_shafts(position: vec3f, to_light: vec3f, water_depth: f32, footprint: f32) -> f32 {
    let uv = cascade_uv(2u, position.xz + to_light.xz * (water_depth / to_light.y)) / 3.0;
    let caustics = sample_sea_map(CAUSTICS_LAYER, uv, cascade_mip(2u, footprint / 3.0)).x;
    return mix(1.0, caustics, sea.caustics * smooth_ramp(0.0, 1.5, water_depth));
}

// Returns the light at a point in lux, weighted by the phase function.
fn illuminance_at(point: ShadingPoint, sky_irradiance: vec3f, step_length: f32) -> vec3f {
    let water_depth = max(sea.level - point.position.y, 1e-3);
    var illuminance = sky_irradiance * ambient_transmittance(water_depth);
#ifdef LIGHTS
    let first_word = froxel_address(point.pixel, point.position);
    for (var word = 0u; word < grid.light_words; word++) {
        for (var pending = froxels[first_word + word]; pending != 0u; pending &= pending - 1u) {
            let light = lights[word * 32u + firstTrailingBit(pending)];
            let incident = incident_light(light, point);
            var to_light = incident.to_light;
            var attenuation = vec3f(incident.attenuation);
            if light.is_directional != 0u {
                to_light = refract_into_water(to_light);
                let footprint = 0.3 * step_length + 4.0 * pixel_footprint(point.position);
                let transmittance = direct_transmittance(incident.to_light, water_depth);
                let caustics = light_shafts(point.position, to_light, water_depth, footprint);
                attenuation *= saturate(incident.to_light.y) * transmittance * caustics;
            } else {
                let offset = light.position - point.position;
                let area = 4.0 * length(cross(light.x_axis, light.y_axis));
                let distance_squared = dot(offset, offset);
                let projected_area = area * saturate(-dot(light.direction, to_light));
                let numerator = select(distance_squared, projected_area, light.is_rectangle != 0u);
                let softened = distance_squared + light.radius * light.radius
                    + 0.1 * step_length * step_length;
                attenuation *= local_light_transmittance(offset, water_depth) * numerator
                    / softened;
            }
#ifdef SHADOWS
            if light.shadow_map_count != 0u && incident.attenuation > 0.0 {
                attenuation *= hard_shadow(light, point, incident.to_light);
            }
#endif
            let phase = relative_phase(-dot(point.to_eye, to_light));
            illuminance += light.intensity * attenuation * phase;
        }
    }
#endif
    return illuminance;
}

@compute @workgroup_size(8, 8)
fn fill(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(output_table);
    if any(id.xy >= size) {
        return;
    }
    let pixel = (vec2f(id.xy) + 0.5) / vec2f(size) * view.size;
    let start = ray_start(pixel);
    let ray = view_ray(pixel);
    let upward_gain = 1.0 + smooth_ramp(-0.3, 1.0, ray.y) * 2.0;
    let sky_irradiance = sample_environment(UP, environment.last_mip) * (PI * upward_gain);
    // With this scale, deep water seen from straight above has the albedo `sea.color`.
    let source = sea.color * ((1.0 + AMBIENT_SLANT) / PI * view.exposure);
    let jitter =
        select(0.5, interleaved_gradient_noise(vec2f(id.xy)).x, view.accumulated_frames > 0.0);
    let slices = u32(parameters.slices);
    var sum = vec3f(0.0);
    // The water starts at this distance.
    var dry = 0.0;
#ifdef INTERIORS
    dry = distance_indoors(pixel, start, ray);
#endif
    // Both ends of a slice are measured from where the water starts.
    var far = 0.0;
    // The two extra layers serve the background, as in `air/table.wgsl`.
    for (var slice = 0u; slice < slices + 2u; slice++) {
        if slice < slices {
            let near = far;
            far = max(slice_to_distance(parameters, f32(slice + 1u)) - dry, 0.0);
            let position = start + ray * (dry + mix(near, far, jitter));
            let point = ShadingPoint(pixel, position, -ray, vec3f(0.0), 0u, 0u);
            let absorbed = exp(-sea.absorption * near) - exp(-sea.absorption * far);
            sum += source * illuminance_at(point, sky_irradiance, far - near) * absorbed;
        }
        let optical_depth = luminance(sea.absorption) * far;
        textureStore(output_table, id.xy, slice, vec4f(min(sum, vec3f(HALF_MAX)), optical_depth));
    }
}
