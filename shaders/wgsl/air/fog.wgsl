// Fills the air's froxel table with fog, in front of any aerial perspective. It follows Wronski,
// "Volumetric Fog" (2014), and Hillaire, "Physically Based and Unified Volumetric Rendering in
// Frostbite" (2015). One thread integrates each column. Optical depths are exact, except in soft
// volumes, where they are sampled more finely than the light.

#import air::scatter::{in_scattered_light, outdoor_ambient}
#import air::table::{MAX_OPTICAL_DEPTH, Slicing, air_up_to, ray_start, slice_to_distance}
#import clouds::shade::distance_to_clouds
#import common::color::HALF_MAX
#import common::math::{max_component, min_component}
#import common::view::{view, view_ray}
#import lighting::interiors::{building_at, distance_indoors}
#import shading::surface::ShadingPoint

struct Fog {
    slicing: Slicing,
    color: vec3f,
    // The density per metre, up to the height `base` above the eye. Above that it thins by a factor
    // of e every `falloff` metres.
    density: f32,
    base: f32,
    falloff: f32,
    anisotropy: f32,
    // This is 1 if the height fog fills buildings too.
    indoors: u32,
    // The light is sampled this many times in each slice.
    samples: u32,
    // This is the number of local fog volumes.
    volumes: u32,
}

struct Volume {
    // This maps a relative point to the box, whose inside runs from -1 to 1.
    to_box: mat3x4f,
    color: vec3f,
    density: f32,
    // The density fades in over this distance from the volume's edge, in the box's units.
    softness: f32,
    is_sphere: u32,
    // No ray meets the volume before this distance. The list of volumes is sorted by it.
    nearest: f32,
}

@group(0) @binding(1) var<uniform> parameters: Fog;
@group(0) @binding(2) var output_table: texture_storage_2d_array<rgba16float, write>;
@group(0) @binding(3) var<storage> volumes: array<Volume>;

// A column keeps its intersections with this many volumes. It finds any others anew in each step.
const MAX_COLUMN_VOLUMES: u32 = 16u;

// A soft volume's density is sampled this many times in each step.
const SOFT_SAMPLES: u32 = 6u;

// Returns the mean density of the height fog between two heights above the eye.
fn layer_density(heights: vec2f) -> f32 {
    let low = (min(heights.x, heights.y) - parameters.base) / parameters.falloff;
    let high = (max(heights.x, heights.y) - parameters.base) / parameters.falloff;
    let integral = min(high, 0.0) - min(low, 0.0) + exp(-max(low, 0.0)) - exp(-max(high, 0.0));
    let at_middle = exp(-max((low + high) / 2.0, 0.0));
    return parameters.density * select(integral / (high - low), at_middle, high - low < 1e-2);
}

// Returns the distances at which a ray enters and leaves a volume.
fn intersect_volume(volume: Volume, start: vec3f, ray: vec3f) -> vec2f {
    let origin = vec4f(start, 1.0) * volume.to_box;
    let direction = vec4f(ray, 0.0) * volume.to_box;
    if volume.is_sphere != 0u {
        let speed_squared = dot(direction, direction);
        let closest = -dot(origin, direction) / speed_squared;
        let closest_point = origin + direction * closest;
        let half_chord = sqrt(max(1.0 - dot(closest_point, closest_point), 0.0) / speed_squared);
        return closest + vec2f(-1.0, 1.0) * half_chord;
    }
    let inverse = 1.0 / select(direction, vec3f(1e-20), abs(direction) < vec3f(1e-20));
    let enters = (-sign(inverse) - origin) * inverse;
    let leaves = (sign(inverse) - origin) * inverse;
    return vec2f(max_component(enters), min_component(leaves));
}

fn volume_density(volume: Volume, position: vec3f) -> f32 {
    let from_center = abs(vec4f(position, 1.0) * volume.to_box);
    let shape = select(from_center, vec3f(length(from_center), 0.0, 0.0), volume.is_sphere != 0u);
    let inside = 1.0 - shape;
    let edge_fade = smoothstep(vec3f(0.0), vec3f(max(volume.softness, 1e-6)), inside);
    let softening = select(1.0, edge_fade.x * edge_fade.y * edge_fade.z, volume.softness > 0.0);
    return volume.density * softening;
}

// Returns what a uniform segment adds to a slice's profile, as local fog. `span` holds the
// distances at which the segment starts and ends, and `slice_span` holds those of the slice.
fn segment_profile(optical_depth: f32, span: vec2f, slice_span: vec2f) -> vec4f {
    let ends = (span - slice_span.x) / (slice_span.y - slice_span.x) - 0.5;
    let mean = (ends.x + ends.y) / 2.0;
    let mean_square = (ends.x * ends.x + ends.x * ends.y + ends.y * ends.y) / 3.0;
    return vec4f(1.0, mean, mean_square, 0.0) * optical_depth;
}

// The fog along a part of a ray.
struct Medium {
    // RGB is the optical depth of scattering, and alpha is that of extinction.
    optical_depths: vec4f,
    // See `air/table.wgsl`.
    profile: vec4f,
}

// Integrates a volume along the part of a ray between two distances.
fn integrate_volume(
    volume: Volume,
    start: vec3f,
    ray: vec3f,
    span: vec2f,
    slice_span: vec2f,
) -> Medium {
    var medium = Medium(vec4f(0.0), vec4f(0.0));
    let samples = select(1u, SOFT_SAMPLES, volume.softness > 0.0) * u32(span.y > span.x);
    for (var sample = 0u; sample < samples; sample++) {
        let stride = (span.y - span.x) / f32(samples);
        let segment = span.x + (f32(sample) + vec2f(0.0, 1.0)) * stride;
        let middle = start + ray * (segment.x + segment.y) / 2.0;
        let optical_depth = volume_density(volume, middle) * stride;
        medium.optical_depths += vec4f(volume.color, 1.0) * optical_depth;
        medium.profile += segment_profile(optical_depth, segment, slice_span);
    }
    return medium;
}

// Returns the mean transmittance from the start of a uniform segment to the points within it.
fn mean_transmittance(optical_depth: f32) -> f32 {
    return select((1.0 - exp(-optical_depth)) / optical_depth, 1.0, optical_depth < 1e-3);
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
    // For each volume that the ray crosses, this holds the entry, the exit and the volume's index.
    var crossed: array<vec3f, MAX_COLUMN_VOLUMES>;
    var count = 0u;
    // The volumes from this index on are not in `crossed`, and the ray may still meet them.
    var rest = 0u;
    for (; rest < parameters.volumes && count < MAX_COLUMN_VOLUMES; rest++) {
        crossed[count] = vec3f(intersect_volume(volumes[rest], start, ray), f32(rest));
        count += u32(crossed[count].y > max(crossed[count].x, 0.0));
    }

    let ambient = outdoor_ambient(ray, parameters.anisotropy);
    let slices = u32(parameters.slicing.slices + parameters.slicing.tail);
    let to_clouds = distance_to_clouds(ray);
    // RGB is the scattered light, and alpha is the optical depth.
    var sum = vec4f(0.0);
    var before_clouds = vec4f(0.0);
    // The height fog starts at this distance.
    var sheltered = 0.0;
#ifdef INTERIORS
    sheltered = distance_indoors(pixel, start, ray) * f32(parameters.indoors == 0u);
#endif
    var slice_span = vec2f(0.0, slice_to_distance(parameters.slicing, 1.0));
    var profile = vec4f(0.0);
    var last_air_depth = 0.0;
    var far = 0.0;
    for (var step = 1u; step <= slices * parameters.samples; step++) {
        let near = far;
        far = slice_to_distance(parameters.slicing, f32(step) / f32(parameters.samples));
        let step_length = far - near;
        let span = vec2f(select(near, sheltered, near < sheltered && sheltered < far), far);
        let middle = start + ray * (span.x + span.y) / 2.0;
        var point = ShadingPoint(pixel, middle, -ray, vec3f(0.0), 0u, 0u);
#ifdef INTERIORS
        point.building = building_at(pixel, point.position, point.normal);
#endif
        let has_height_fog = point.building == 0u || parameters.indoors != 0u;
        let height_density = layer_density(start.y + ray.y * span) * f32(has_height_fog);
        let height_depth = height_density * (span.y - span.x);
        if slice_span.x < sheltered {
            profile += segment_profile(height_depth, span, slice_span);
        } else {
            profile.w += height_depth;
        }
        // RGB is the optical depth of scattering, and alpha is that of extinction.
        var optical_depths = vec4f(parameters.color, 1.0) * height_depth;
        let first_of_rest = rest;
        for (var slot = 0u; slot < count + parameters.volumes - first_of_rest; slot++) {
            var crossing = crossed[min(slot, MAX_COLUMN_VOLUMES - 1u)];
            if slot >= count {
                let index = first_of_rest + slot - count;
                if volumes[index].nearest > far {
                    break;
                }
                crossing = vec3f(intersect_volume(volumes[index], start, ray), f32(index));
                let is_finished = crossing.y <= max(crossing.x, far);
                rest += u32(index == rest && is_finished);
            }
            let overlap = clamp(crossing.xy, vec2f(near), vec2f(far));
            let volume = volumes[u32(crossing.z)];
            let medium = integrate_volume(volume, start, ray, overlap, slice_span);
            optical_depths += medium.optical_depths;
            profile += medium.profile;
        }
        if optical_depths.a > 0.0 && sum.a < MAX_OPTICAL_DEPTH {
            let visibility = exp(-sum.a) * mean_transmittance(optical_depths.a);
            let radiance = in_scattered_light(point, ambient, parameters.anisotropy, step_length);
            let scattered = radiance * view.exposure * optical_depths.rgb * visibility;
            sum += vec4f(scattered, optical_depths.a);
        }
        before_clouds = mix(before_clouds, sum, saturate((to_clouds - near) / step_length));
        if step % parameters.samples == 0u {
            let air = air_up_to(pixel, far);
            let air_depth = -log(max(air.a, 1e-13));
            let combined = vec4f(sum.rgb + air.rgb * exp(-sum.a), sum.a + air_depth);
            let slice = step / parameters.samples - 1u;
            textureStore(output_table, id.xy, slice, min(combined, vec4f(HALF_MAX)));

            profile.w += max(air_depth - last_air_depth, 0.0);
            // Only the profile's proportions matter, so it can be scaled to fit half floats.
            let scale = 1.0 / max((profile.x + profile.w) / HALF_MAX, 1.0);
            textureStore(output_table, id.xy, slices + 2u + slice, profile * scale);
            profile = vec4f(0.0);
            last_air_depth = air_depth;
            slice_span = vec2f(far, slice_to_distance(parameters.slicing, f32(slice + 2u)));
        }
    }
    // These two layers serve the background. See `air/table.wgsl`.
    textureStore(output_table, id.xy, slices, min(sum, vec4f(HALF_MAX)));
    textureStore(output_table, id.xy, slices + 1u, min(before_clouds, vec4f(HALF_MAX)));
}
