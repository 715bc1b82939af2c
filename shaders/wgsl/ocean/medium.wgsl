// Fills a table of froxels with the light that the water scatters towards an eye within it. It is laid out as the
// air's. A thread walks down each column, and lights each step with the shadows and the caustics there.

#import air::phases::{EVEN_PHASE, henyey_greenstein}
#import air::scatter::in_shadow_map
#import air::table::{Slicing, ray_start, slices_end}
#import common::color::{HALF_MAX, luminance}
#import common::noise::gradient_noise
#import common::view::{pixel_span, view, view_ray}
#import lighting::grid::{froxel_at, froxels, grid}
#import ocean::light::{SLANT, ambient_below, bent, direct_below, lamp_below}
#import ocean::state::{CAUSTICS, mip_for, ramp, read_map, sea, tile_place}
#import shading::brdf::PI
#import shading::environment::{environment, sample_environment}
#import shading::lights::{incidence, lights}
#import shading::surface::Site

@group(0) @binding(1) var<uniform> parameters: Slicing;
@group(0) @binding(2) var filled: texture_storage_2d_array<rgba16float, write>;

// Over that of even scattering. What goes backwards is the sea's colour, and a forward lobe comes on top.
fn phase(cosine: f32) -> f32 {
    return 0.92 + henyey_greenstein(cosine, 0.75) / EVEN_PHASE * 0.8;
}

// The caustics as they stand in the water, which are those of longer waves than on the bed.
fn shafts(position: vec3f, way: vec3f, sunk: f32, size: f32) -> f32 {
    let at = tile_place(2u, position.xz + way.xz * (sunk / way.y)) / 3.0;
    return mix(1.0, read_map(CAUSTICS, at, mip_for(2u, size / 3.0)).x, sea.caustics * ramp(0.0, 1.5, sunk));
}

// In lux, weighted by the phase function.
fn light_at(site: Site, sky: vec3f, metres: f32) -> vec3f {
    let sunk = max(sea.level - site.position.y, 1e-3);
    var lux = sky * ambient_below(sunk);
#ifdef LIGHTS
    let first = froxel_at(site.pixel, site.position);
    for (var word = 0u; word < grid.light_words; word++) {
        for (var left = froxels[first + word]; left != 0u; left &= left - 1u) {
            let light = lights[word * 32u + firstTrailingBit(left)];
            let arriving = incidence(light, site);
            var way = arriving.xyz;
            var share = vec3f(arriving.w);
            if light.directional != 0u {
                way = bent(way);
                share *= saturate(arriving.y) * direct_below(arriving.xyz, sunk) * shafts(site.position, way, sunk, 0.3 * metres + 4.0 * pixel_span(site.position));
            } else {
                let offset = light.position - site.position;
                let area = 4.0 * length(cross(light.x_axis, light.y_axis));
                let spread = select(dot(offset, offset), area * saturate(-dot(light.direction, way)), light.rectangle != 0u);
                share *= lamp_below(offset, sunk) * spread / (dot(offset, offset) + light.radius * light.radius + 0.1 * metres * metres);
            }
#ifdef SHADOWS
            if light.maps != 0u && arriving.w > 0.0 {
                share *= in_shadow_map(light, site, arriving.xyz);
            }
#endif
            lux += light.intensity * share * phase(-dot(site.to_eye, way));
        }
    }
#endif
    return lux;
}

@compute @workgroup_size(8, 8)
fn fill(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(filled);
    if any(id.xy >= size) {
        return;
    }
    let pixel = (vec2f(id.xy) + 0.5) / vec2f(size) * view.size;
    let start = ray_start(pixel);
    let ray = view_ray(pixel);
    let sky = sample_environment(vec3f(0.0, 1.0, 0.0), environment.last_mip) * (PI * (1.0 + ramp(-0.3, 1.0, ray.y) * 2.0));
    // So that deep water, seen from straight above, returns the share that is its colour.
    let source = sea.color * ((1.0 + SLANT) / PI * view.exposure);
    let within = select(0.5, gradient_noise(vec2f(id.xy)).x, view.sample > 0.0);
    let slices = u32(parameters.slices);
    var sum = vec3f(0.0);
    var ends = vec2f(0.0);
    for (var slice = 0u; slice < slices + 2u; slice++) {
        if slice < slices {
            ends = vec2f(ends.y, slices_end(parameters, f32(slice + 1u)));
            let site = Site(pixel, start + ray * mix(ends.x, ends.y, within), -ray, vec3f(0.0), 0u, 0u);
            sum += source * light_at(site, sky, ends.y - ends.x) * (exp(-sea.absorption * ends.x) - exp(-sea.absorption * ends.y));
        }
        textureStore(filled, id.xy, slice, vec4f(min(sum, vec3f(HALF_MAX)), luminance(sea.absorption) * ends.y));
    }
}
