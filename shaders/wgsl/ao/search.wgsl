// The share of the sky that each texel of the half-size G-buffer sees. By default it is GTAO (Jimenez and others,
// 2016) on a visibility bitmask (Therrien, Levesque and Gilet, 2023). HBAO is after Bavoil, Sainz and Dimitrov
// (2008), and SSAO after Mittring (2007), in a hemisphere.

#import ao::half_size::{clamp_texel, half_geometry, half_position}
#import common::noise::{disc_point, pixel_noise, plane_across}
#import common::octahedral::unpack_unit
#import common::view::{pixel_of, pixel_span, relative_position, view, view_ray}

struct Search {
    radius: f32,
}

@group(0) @binding(2) var<uniform> parameters: Search;

const HALF_PI: f32 = 1.5707963;

// What lies less than this sine above a surface does not occlude it, as facets stray from smooth normals.
const LEAST_RISE: f32 = 0.08;

// A thing is taken to be this share of the radius thick.
const THICKNESS: f32 = 0.5;

// From a point to what is seen at a pixel.
fn offset_to(pixel: vec2f, position: vec3f) -> vec3f {
    let texel = clamp_texel(vec2i(floor(pixel * 0.5 + 0.25)));
    return half_position(texel, textureLoad(half_geometry, texel, 0)) - position;
}

fn occludes(offset: vec3f, normal: vec3f) -> bool {
    return length(offset) < parameters.radius && dot(offset, normal) > LEAST_RISE * length(offset);
}

// The pixels to step `step` of `steps`, which crowd near the start.
fn march(step: u32, steps: u32, noise: f32, position: vec3f) -> f32 {
    let share = (f32(step) + noise) / f32(steps);
    return 2.0 + share * share * min(parameters.radius / pixel_span(position), 0.4 * view.size.y);
}

// The integral of the cosine from the view's direction to `angle`, in a slice whose normal is at `normal_angle`.
fn arc(angle: vec2f, normal_angle: f32) -> vec2f {
    return sign(angle) * (cos(normal_angle) - cos(2.0 * angle - normal_angle) + 2.0 * angle * sin(normal_angle));
}

fn by_sectors(pixel: vec2f, depth: f32, position: vec3f, normal: vec3f, noise: vec2f) -> f32 {
    let to_eye = -view_ray(pixel);
    var sums = vec2f(0.0);
    for (var slice = 0u; slice < 2u; slice++) {
        let turn = (f32(slice) + noise.x) * HALF_PI;
        let direction = vec2f(cos(turn), sin(turn));
        let axis = normalize(cross(relative_position(pixel + direction * 64.0, depth) - position, to_eye));
        let sideways = cross(to_eye, axis);
        let within = vec2f(dot(normal, sideways), max(dot(normal, to_eye), 1e-3));
        let normal_angle = atan2(within.x, within.y);
        let ends = normal_angle + vec2f(-HALF_PI, HALF_PI);
        let whole = arc(ends, normal_angle);
        var hidden = 0u;
        for (var tap = 0u; tap < 12u; tap++) {
            let side = f32(tap & 1u) * 2.0 - 1.0;
            let front = offset_to(pixel + direction * side * march(tap / 2u, 6u, noise.y, position), position);
            if occludes(front, normal) {
                let back = front - to_eye * (THICKNESS * parameters.radius);
                let cosines = clamp(vec2f(dot(normalize(front), to_eye), dot(normalize(back), to_eye)), vec2f(-1.0), vec2f(1.0));
                let angles = clamp(side * acos(cosines), ends.xx, ends.yy);
                // Each of the 32 sectors lets in the same light.
                let sectors = vec2u(round(saturate((arc(angles, normal_angle) - whole.x) / (whole.y - whole.x)) * 32.0));
                let first = min(sectors.x, sectors.y);
                hidden = insertBits(hidden, 0xffffffffu, first, max(sectors.x, sectors.y) - first);
            }
        }
        sums += vec2f(1.0 - f32(countOneBits(hidden)) / 32.0, 1.0) * length(within) * (whole.y - whole.x);
    }
    return sums.x / sums.y;
}

fn by_horizons(pixel: vec2f, position: vec3f, normal: vec3f, noise: vec2f) -> f32 {
    var hidden = 0.0;
    var horizon = 0.0;
    for (var tap = 0u; tap < 16u; tap++) {
        let turn = (f32(tap / 4u) + noise.x) * HALF_PI;
        let offset = offset_to(pixel + vec2f(cos(turn), sin(turn)) * march(tap % 4u, 4u, noise.y, position), position);
        horizon *= f32(tap % 4u != 0u);
        if occludes(offset, normal) {
            // Each rise of the horizon's sine counts, and less from further away.
            let rise = max(dot(normalize(offset), normal) - horizon, 0.0);
            hidden += rise * (1.0 - dot(offset, offset) / (parameters.radius * parameters.radius));
            horizon += rise;
        }
    }
    return 1.0 - hidden / 4.0;
}

fn by_points(position: vec3f, normal: vec3f, noise: vec2f) -> f32 {
    var hidden = 0.0;
    for (var tap = 0u; tap < 10u; tap++) {
        let point = disc_point(tap, 10u, noise);
        let reach = mix(0.1, 1.0, fract(f32(tap) * 0.618034 + noise.y)) * parameters.radius;
        let probe = (plane_across(normal) * point + normal * sqrt(saturate(1.0 - dot(point, point)))) * reach;
        let clip = view.clip_from_relative * vec4f(position + probe, 1.0);
        let seen = offset_to(pixel_of(vec4f(clip.xyz, max(clip.w, 1e-9))), position);
        hidden += f32(dot(seen - probe, view.forward) < 0.0 && occludes(seen, normal));
    }
    return 1.0 - hidden / 10.0;
}

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let geometry = textureLoad(half_geometry, vec2i(at.xy), 0);
    if geometry.x == 0u {
        return vec4f(1.0);
    }
    let pixel = floor(at.xy) * 2.0 + 0.5;
    let normal = unpack_unit(geometry.y);
    let surface = half_position(vec2i(at.xy), geometry);
    // A cut's facets stray from the surface by a share of a pixel.
    let position = surface + normal * (0.25 * pixel_span(surface));
#ifdef SSAO
    return vec4f(by_points(position, normal, pixel_noise(at.xy)));
#else
#ifdef HBAO
    return vec4f(by_horizons(pixel, position, normal, pixel_noise(at.xy)));
#else
    return vec4f(by_sectors(pixel, bitcast<f32>(geometry.x), position, normal, pixel_noise(at.xy)));
#endif
#endif
}
