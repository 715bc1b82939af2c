// Fills the air's table with fog, in front of any aerial perspective. After Wronski, "Volumetric Fog" (2014), and
// Hillaire, "Physically Based and Unified Volumetric Rendering in Frostbite" (2015). A thread walks down each column.
// Optical depths are integrated exactly, but for those of soft volumes, which are sampled finer than the light.

#import air::scatter::{ambient_outside, scattered_light}
#import air::table::{DEEPEST, Slicing, air_between, ray_start, slices_end}
#import clouds::shade::way_to_clouds
#import common::color::HALF_MAX
#import common::view::{view, view_ray}
#import lighting::interiors::building_at
#import shading::surface::Site

struct Fog {
    slicing: Slicing,
    color: vec3f,
    // Per metre, up to `base` above the eye. From there it thins by e in each `falloff`.
    density: f32,
    base: f32,
    falloff: f32,
    anisotropy: f32,
    indoors: u32,
    // Of the light in each slice.
    samples: u32,
    volumes: u32,
}

struct Volume {
    // A relative point times this lies from -1 to 1 if it is within the box.
    to_box: mat3x4f,
    color: vec3f,
    density: f32,
    softness: f32,
    is_ball: u32,
}

@group(0) @binding(1) var<uniform> parameters: Fog;
@group(0) @binding(2) var filled: texture_storage_2d_array<rgba16float, write>;
@group(0) @binding(3) var<storage> volumes: array<Volume>;

// A column takes the nearest volumes that it meets, up to this many.
const MOST_MET: u32 = 16u;

// Of a soft volume's density, in each step.
const SOFT_SAMPLES: u32 = 6u;

// The mean density between two heights over the eye.
fn layer_density(heights: vec2f) -> f32 {
    let low = (min(heights.x, heights.y) - parameters.base) / parameters.falloff;
    let high = (max(heights.x, heights.y) - parameters.base) / parameters.falloff;
    let integral = min(high, 0.0) - min(low, 0.0) + exp(-max(low, 0.0)) - exp(-max(high, 0.0));
    return parameters.density * select(integral / (high - low), exp(-max((low + high) / 2.0, 0.0)), high - low < 1e-2);
}

// Where a ray enters a volume and leaves it.
fn chord(volume: Volume, start: vec3f, ray: vec3f) -> vec2f {
    let origin = vec4f(start, 1.0) * volume.to_box;
    let heading = vec4f(ray, 0.0) * volume.to_box;
    if volume.is_ball != 0u {
        let middle = -dot(origin, heading) / dot(heading, heading);
        let nearest = origin + heading * middle;
        return middle + vec2f(-1.0, 1.0) * sqrt(max(1.0 - dot(nearest, nearest), 0.0) / dot(heading, heading));
    }
    let inverse = 1.0 / select(heading, vec3f(1e-20), abs(heading) < vec3f(1e-20));
    let enters = (-sign(inverse) - origin) * inverse;
    let leaves = (sign(inverse) - origin) * inverse;
    return vec2f(max(enters.x, max(enters.y, enters.z)), min(leaves.x, min(leaves.y, leaves.z)));
}

fn volume_density(volume: Volume, position: vec3f) -> f32 {
    let at = abs(vec4f(position, 1.0) * volume.to_box);
    let within = 1.0 - select(at, vec3f(length(at), 0.0, 0.0), volume.is_ball != 0u);
    let rise = smoothstep(vec3f(0.0), vec3f(max(volume.softness, 1e-6)), within);
    return volume.density * select(1.0, rise.x * rise.y * rise.z, volume.softness > 0.0);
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
    // Each as its chord and its index.
    var met: array<vec3f, MOST_MET>;
    var count = 0u;
    for (var index = 0u; index < parameters.volumes && count < MOST_MET; index++) {
        met[count] = vec3f(chord(volumes[index], start, ray), f32(index));
        count += u32(met[count].y > max(met[count].x, 0.0));
    }

    let outside = ambient_outside(ray, parameters.anisotropy);
    let slices = u32(parameters.slicing.slices + parameters.slicing.tail);
    let to_clouds = way_to_clouds(ray);
    var sum = vec4f(0.0);
    var before_clouds = vec4f(0.0);
    var ends = vec2f(0.0);
    for (var step = 1u; step <= slices * parameters.samples; step++) {
        ends = vec2f(ends.y, slices_end(parameters.slicing, f32(step) / f32(parameters.samples)));
        var site = Site(pixel, start + ray * (ends.x + ends.y) / 2.0, -ray, vec3f(0.0), 0u, 0u);
#ifdef INTERIORS
        site.building = building_at(pixel, site.position, site.normal);
#endif
        // The optical depths of scattering, and of all that is taken.
        let layer = layer_density(start.y + ray.y * ends) * f32(site.building == 0u || parameters.indoors != 0u);
        var depths = vec4f(parameters.color, 1.0) * (layer * (ends.y - ends.x));
        for (var index = 0u; index < count; index++) {
            let within = clamp(met[index].xy, ends.xx, ends.yy);
            let volume = volumes[u32(met[index].z)];
            let samples = select(1u, SOFT_SAMPLES, volume.softness > 0.0) * u32(within.y > within.x);
            for (var sample = 0u; sample < samples; sample++) {
                let stride = (within.y - within.x) / f32(samples);
                let density = volume_density(volume, start + ray * (within.x + (f32(sample) + 0.5) * stride));
                depths += vec4f(volume.color, 1.0) * (density * stride);
            }
        }
        if depths.a > 0.0 && sum.a < DEEPEST {
            let seen = exp(-sum.a) * select((1.0 - exp(-depths.a)) / depths.a, 1.0, depths.a < 1e-3);
            let nits = scattered_light(site, outside, parameters.anisotropy, ends.y - ends.x);
            sum += vec4f(nits * view.exposure * depths.rgb * seen, depths.a);
        }
        before_clouds = mix(before_clouds, sum, saturate((to_clouds - ends.x) / (ends.y - ends.x)));
        if step % parameters.samples == 0u {
            let air = air_between(pixel, ends.y);
            let both = vec4f(sum.rgb + air.rgb * exp(-sum.a), sum.a - log(max(air.a, 1e-13)));
            textureStore(filled, id.xy, step / parameters.samples - 1u, min(both, vec4f(HALF_MAX)));
        }
    }
    textureStore(filled, id.xy, slices, min(sum, vec4f(HALF_MAX)));
    textureStore(filled, id.xy, slices + 1u, min(before_clouds, vec4f(HALF_MAX)));
}
