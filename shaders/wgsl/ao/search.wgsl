// Ambient occlusion: the fraction of the sky that each texel of the half-size G-buffer sees. The
// default is GTAO (Jimenez and others, 2016) with a visibility bitmask (Therrien, Levesque and
// Gilet, 2023). HBAO follows Bavoil, Sainz and Dimitrov (2008), and SSAO follows Mittring (2007),
// in a hemisphere.

#import ao::half_size::{clamp_texel, half_geometry, half_position}
#import common::math::unit_circle
#import common::noise::{pixel_noise, tangent_basis, vogel_disc}
#import common::octahedral::unpack_unit_vector
#import common::view::{clip_to_pixel, pixel_footprint, relative_position, view, view_ray}

struct Search {
    radius: f32,
}

@group(0) @binding(2) var<uniform> parameters: Search;

const HALF_PI: f32 = 1.5707963;

// An occluder must rise above the surface by this sine, because triangles deviate from their smooth
// normals.
const MIN_ELEVATION: f32 = 0.08;

// An occluder is assumed to be this fraction of the radius thick.
const THICKNESS: f32 = 0.5;

// Returns the offset from a position to the surface that a pixel shows.
fn offset_to(pixel: vec2f, position: vec3f) -> vec3f {
    let texel = clamp_texel(vec2i(floor(pixel * 0.5 + 0.25)));
    return half_position(texel, textureLoad(half_geometry, texel, 0)) - position;
}

fn occludes(offset: vec3f, normal: vec3f) -> bool {
    return length(offset) < parameters.radius
        && dot(offset, normal) > MIN_ELEVATION * length(offset);
}

// Returns the distance in pixels of step `step` of `steps`. The steps are denser near the start.
fn step_distance(step: u32, steps: u32, noise: f32, position: vec3f) -> f32 {
    let fraction = (f32(step) + noise) / f32(steps);
    let radius_pixels = min(parameters.radius / pixel_footprint(position), 0.4 * view.size.y);
    return 2.0 + fraction * fraction * radius_pixels;
}

// Integrates the cosine lobe from the view direction to each of two angles, in a slice whose normal
// is at `normal_angle`.
fn arc_integral(angle: vec2f, normal_angle: f32) -> vec2f {
    let antiderivative = cos(normal_angle) - cos(2.0 * angle - normal_angle)
        + 2.0 * angle * sin(normal_angle);
    return sign(angle) * antiderivative;
}

const GTAO_SLICES: u32 = 2u;

// Each slice takes this many steps to either side.
const GTAO_STEPS: u32 = 6u;

fn gtao(pixel: vec2f, depth: f32, position: vec3f, normal: vec3f, noise: vec2f) -> f32 {
    let to_eye = -view_ray(pixel);
    var visible = 0.0;
    var total = 0.0;
    for (var slice = 0u; slice < GTAO_SLICES; slice++) {
        let slice_angle = (f32(slice) + noise.x) * HALF_PI;
        let direction = unit_circle(slice_angle);
        let along_slice = relative_position(pixel + direction * 64.0, depth) - position;
        let axis = normalize(cross(along_slice, to_eye));
        let tangent = cross(to_eye, axis);
        let projected_normal = vec2f(dot(normal, tangent), max(dot(normal, to_eye), 1e-3));
        let normal_angle = atan2(projected_normal.x, projected_normal.y);
        let horizons = normal_angle + vec2f(-HALF_PI, HALF_PI);
        let full_arc = arc_integral(horizons, normal_angle);
        let full_range = full_arc.y - full_arc.x;
        var occluded_bits = 0u;
        for (var tap = 0u; tap < 2u * GTAO_STEPS; tap++) {
            let side = f32(tap & 1u) * 2.0 - 1.0;
            let distance_pixels = step_distance(tap / 2u, GTAO_STEPS, noise.y, position);
            let front = offset_to(pixel + direction * side * distance_pixels, position);
            if occludes(front, normal) {
                let back = front - to_eye * (THICKNESS * parameters.radius);
                let front_cosine = dot(normalize(front), to_eye);
                let back_cosine = dot(normalize(back), to_eye);
                let cosines = clamp(vec2f(front_cosine, back_cosine), vec2f(-1.0), vec2f(1.0));
                let angles = clamp(side * acos(cosines), horizons.xx, horizons.yy);
                // The bitmask divides the slice into 32 sectors of equal cosine-weighted
                // visibility, one for each bit.
                let fractions = saturate(
                    (arc_integral(angles, normal_angle) - full_arc.x) / full_range,
                );
                let sectors = vec2u(round(fractions * 32.0));
                let first = min(sectors.x, sectors.y);
                let count = max(sectors.x, sectors.y) - first;
                occluded_bits = insertBits(occluded_bits, 0xffffffffu, first, count);
            }
        }
        let open = 1.0 - f32(countOneBits(occluded_bits)) / 32.0;
        visible += open * length(projected_normal) * full_range;
        total += length(projected_normal) * full_range;
    }
    return visible / total;
}

// Takes four steps in each of four directions.
fn hbao(pixel: vec2f, position: vec3f, normal: vec3f, noise: vec2f) -> f32 {
    var occlusion = 0.0;
    var horizon = 0.0;
    for (var tap = 0u; tap < 16u; tap++) {
        let angle = (f32(tap / 4u) + noise.x) * HALF_PI;
        let distance_pixels = step_distance(tap % 4u, 4u, noise.y, position);
        let offset = offset_to(pixel + unit_circle(angle) * distance_pixels, position);
        // Each direction starts with a level horizon.
        horizon *= f32(tap % 4u != 0u);
        if occludes(offset, normal) {
            // Each rise of the horizon's sine adds occlusion, which falls off with distance.
            let rise = max(dot(normalize(offset), normal) - horizon, 0.0);
            let falloff = 1.0 - dot(offset, offset) / (parameters.radius * parameters.radius);
            occlusion += rise * falloff;
            horizon += rise;
        }
    }
    return 1.0 - occlusion / 4.0;
}

const SSAO_TAPS: u32 = 10u;

fn ssao(position: vec3f, normal: vec3f, noise: vec2f) -> f32 {
    var occluded = 0.0;
    for (var tap = 0u; tap < SSAO_TAPS; tap++) {
        let on_disc = vogel_disc(tap, SSAO_TAPS, noise);
        let radius = mix(0.1, 1.0, fract(f32(tap) * 0.618034 + noise.y)) * parameters.radius;
        let height = sqrt(saturate(1.0 - dot(on_disc, on_disc)));
        let sample_offset = (tangent_basis(normal) * on_disc + normal * height) * radius;
        let clip = view.clip_from_relative * vec4f(position + sample_offset, 1.0);
        let scene_offset = offset_to(clip_to_pixel(vec4f(clip.xyz, max(clip.w, 1e-9))), position);
        let is_buried = dot(scene_offset - sample_offset, view.forward) < 0.0;
        occluded += f32(is_buried && occludes(scene_offset, normal));
    }
    return 1.0 - occluded / f32(SSAO_TAPS);
}

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
    let geometry = textureLoad(half_geometry, vec2i(frag_coord.xy), 0);
    if geometry.x == 0u {
        return vec4f(1.0);
    }
    let pixel = floor(frag_coord.xy) * 2.0 + 0.5;
    let normal = unpack_unit_vector(geometry.y);
    let surface_position = half_position(vec2i(frag_coord.xy), geometry);
    // Simplified triangles deviate from the true surface by a fraction of a pixel.
    let position = surface_position + normal * (0.25 * pixel_footprint(surface_position));
    let noise = pixel_noise(frag_coord.xy);
#ifdef SSAO
    return vec4f(ssao(position, normal, noise));
#else
#ifdef HBAO
    return vec4f(hbao(pixel, position, normal, noise));
#else
    return vec4f(gtao(pixel, bitcast<f32>(geometry.x), position, normal, noise));
#endif
#endif
}
