// Lays the sea over the opaque picture. With UNDER the eye may be in the water, and with SAMPLES the result is drawn
// onto a multisampled picture and its depth.

#import air::table::{Slicing, aired, behind_air, ray_start, slices_within, through_air}
#import common::color::{HALF_MAX, luminance}
#import common::view::{pixel_of, relative_position, view, view_ray}
#import gbuffer::read::load_depth
#import ocean::daylight::{light_on, sky_along}
#import ocean::glitter::seen_normal
#import ocean::hit::{Hit, hit_at, water_at}
#import ocean::light::{SLANT, ambient_below, bent, sunk_at}
#import ocean::state::{WATER_INDEX, ramp, sea, water_fresnel}
#import shading::brdf::{PI, clamped_sampler}
#import shading::haze::through_haze

// 1 if all of the picture starts under water, and 0 if each pixel must be asked.
@group(0) @binding(1) var<uniform> parameters: u32;
@group(0) @binding(2) var opaque: texture_2d<f32>;
@group(0) @binding(3) var water_table: texture_2d_array<f32>;
@group(0) @binding(4) var<uniform> water_slicing: Slicing;

const FOAM_ALBEDO: f32 = 0.7;

// The exposed light of the opaque picture at a position, without the air before it.
fn opaque_at(pixel: vec2f, position: vec3f) -> vec3f {
    let hazy = behind_air(textureSampleLevel(opaque, clamped_sampler, pixel / view.size, 0.0).rgb, pixel, position);
    let veil = through_haze(vec3f(0.0), aired(pixel, position));
    return max(hazy - veil, vec3f(0.0)) / max(through_haze(vec3f(1.0), aired(pixel, position)) - veil, vec3f(1e-3));
}

// What a refracted ray meets, and the metres by which that is deeper than the hit. The picture is looked up where the
// ray would reach the depth of what lies straight behind, and that is kept if something else is in the way.
fn refracted_onto(pixel: vec2f, hit: Hit, way: vec3f, behind: vec3f, bed: f32) -> vec4f {
    let lower = min(hit.position.y - behind.y, bed);
    let clip = view.clip_from_relative * vec4f(hit.position + way * (lower / -way.y), 1.0);
    // Towards the picture's edge the shift dies away.
    let shift = pixel_of(vec4f(clip.xyz, max(clip.w, 1e-6))) - pixel;
    let room = max(select(pixel, view.size - pixel, shift > vec2f(0.0)) - 0.5, vec2f(1e-3)) * 0.5;
    let squares = shift * shift / (room * room);
    let there = pixel + shift * inverseSqrt(sqrt(1.0 + squares * squares));
    let depth = load_depth(there);
    let found = relative_position(floor(there) + 0.5, max(depth, 1e-20));
    let is_sunk = depth > 0.0 && depth < hit_at(there).depth;
    let point = select(behind, found, is_sunk);
    return vec4f(opaque_at(select(pixel, there, is_sunk), point), clamp(hit.position.y - point.y, 0.0, max(bed, lower)));
}

fn from_above(pixel: vec2f, ray: vec3f, hit: Hit, depth: f32) -> vec3f {
    let behind = relative_position(pixel, max(depth, 1e-20));
    let gap = select(1e4, max(hit.position.y - behind.y, 0.1 * distance(hit.position, behind) * f32(ray.y > -0.02)), depth > 0.0);
    let water = water_at(hit, ray, gap);
    let light = light_on(water, pixel, hit.position, ray, false);
    let normal = seen_normal(water, -ray);
    let way = refract(ray, normal, 1.0 / WATER_INDEX);
    let down = vec3f(way.x, min(way.y, -0.2), way.z);
    let rise = hit.position.y - sea.level;

    // A crest is thin, so light from behind it passes through. Bubbles return light from near the surface.
    let thin = ramp(-0.1 * sea.height, 0.6 * sea.height + 0.3, rise) * saturate(2.0 * dot(water.slope, ray.xz));
    let through = light.entering * 0.5 + light.direct * pow(saturate(dot(way, bent(light.to_light) * vec3f(1.0, -1.0, 1.0))), 6.0) * 0.6;
    let glow = (through * thin * 4.0 * luminance(sea.color) + light.entering * water.bubbles * 0.16) * ambient_below(3.0);
    var below = (sea.color * light.entering + glow) / PI;
    if depth > 0.0 {
        let met = refracted_onto(pixel, hit, down, vec3f(behind.x, hit.position.y - gap, behind.z), 1.15 * max(water.depth + rise, 0.0) + 0.3);
        let passed = exp(-(sea.absorption + 2.0 * water.bubbles) * (met.w / -down.y));
        below = met.rgb * passed + below * (1.0 - passed * ambient_below(met.w));
    }
    let mirrored = water_fresnel(saturate(dot(normal, -ray)), WATER_INDEX);
    let clear = mix(below, sky_along(reflect(ray, normal), dot(water.variance, vec2f(1.0))), mirrored) + light.mirrored;
    let whole = mix(clear, light.falling * (FOAM_ALBEDO / PI * (1.0 + dot(water.lumps, vec2f(0.45, 0.2)))), water.foam);
    return mix(textureLoad(opaque, vec2u(pixel), 0).rgb, through_air(whole, pixel, hit.position), water.presence);
}

// Inside Snell's window lies the world above, and outside it the depths are mirrored.
fn from_below(pixel: vec2f, ray: vec3f, hit: Hit) -> vec3f {
    let water = water_at(hit, ray, 1e4);
    let light = light_on(water, pixel, hit.position, ray, true);
    let normal = normalize(vec3f(-water.slope.x, 1.0, -water.slope.y));
    let cosine = clamp(dot(ray, normal), 0.0, 1.0);
    // Unresolved waves tilt the surface both ways, which softens the window's rim.
    let tilt = sqrt(dot(water.variance, vec2f(0.5)) * (1.0 - cosine * cosine));
    let mirrored = (water_fresnel(saturate(cosine - tilt), 1.0 / WATER_INDEX) + water_fresnel(saturate(cosine + tilt), 1.0 / WATER_INDEX)) / 2.0;
    let way = (ray - normal * cosine) * WATER_INDEX + normal * sqrt(max(1.0 - WATER_INDEX * WATER_INDEX * (1.0 - cosine * cosine), 0.0));
    var above = sky_along(way, 0.1 * dot(water.variance, vec2f(1.0)));
    let there = clamp(pixel + water.slope * (0.05 * view.size.y), vec2f(0.5), view.size - 0.5);
    let other = load_depth(there);
    if other > 0.0 && other < hit_at(there).depth {
        above = opaque_at(there, relative_position(there, other));
    }
    let depths = sea.color * light.entering * ((1.0 + SLANT) / (PI * (1.0 + SLANT * saturate(-reflect(ray, normal).y))));
    return mix(mix(above, depths, mirrored) + light.mirrored, light.falling * ((1.0 - FOAM_ALBEDO) / PI), water.foam);
}

// The exposed light that reaches the eye from so many metres away in the water.
fn through_water(light: vec3f, pixel: vec2f, metres: f32) -> vec3f {
    let slice = min(slices_within(water_slicing, metres), water_slicing.slices);
    let before = textureSampleLevel(water_table, clamped_sampler, pixel / view.size, max(i32(slice) - 1, 0), 0.0).rgb * f32(slice >= 1.0);
    let after = textureSampleLevel(water_table, clamped_sampler, pixel / view.size, i32(slice), 0.0).rgb;
    return light * exp(-sea.absorption * metres) + mix(before, after, fract(slice));
}

struct Targets {
    @location(0) radiance: vec4f,
#ifdef SAMPLES
    @builtin(frag_depth) depth: f32,
#endif
}

@fragment
fn fragment(@builtin(position) at: vec4f) -> Targets {
    let pixel = at.xy;
    let ray = view_ray(pixel);
    let hit = hit_at(pixel);
    let depth = load_depth(pixel);
    var is_seen = hit.depth > depth;
    var is_under = false;
    var light = textureLoad(opaque, vec2u(pixel), 0);
    var out: Targets;
#ifdef UNDER
    let start = ray_start(pixel);
    // A ray that never meets the surface stays on its side. One without end is under water if it sinks.
    let is_endless = abs(view.relative_from_clip[3].w) < 1e-12;
    let stays_under = select(sunk_at(relative_position(pixel, 1.0)) > 0.0, ray.y < 0.0, is_endless);
    is_under = parameters != 0u || select(stays_under, hit.is_from_below, hit.depth > 0.0);
    if is_under {
        let end = select(relative_position(pixel, max(depth, 1e-20)), hit.position, is_seen);
        var far = vec3f(0.0);
        if is_seen {
            far = from_below(pixel, ray, hit);
        } else if depth > 0.0 {
            far = opaque_at(pixel, end);
        }
        light = vec4f(through_water(far, pixel, select(1e4, distance(end, start), is_seen || depth > 0.0)), 1.0);
    }
#endif
#ifdef SAMPLES
    // Some samples of an edge may show the sea, though the pixel's middle does not.
    for (var side = 0; side < 4; side++) {
        let beside = clamp(pixel + vec2f(vec2i(side % 2, side / 2) * 2 - 1), vec2f(0.5), view.size - 0.5);
        is_seen = is_seen || hit.depth > load_depth(beside);
    }
    out.depth = select(hit.depth, 1.0, is_under);
    if !is_seen && !is_under {
        discard;
    }
#endif
    if is_seen && !is_under {
        light = vec4f(from_above(pixel, ray, hit, select(0.0, depth, hit.depth > depth)), 1.0);
    }
    out.radiance = vec4f(clamp(light.rgb, vec3f(0.0), vec3f(HALF_MAX)), light.a);
    return out;
}
