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
    // Surfaces occlude a point from up to this many metres away.
    radius: f32,
}

@group(0) @binding(2) var<uniform> parameters: Search;

const HALF_PI: f32 = 1.5707963;

// An occluder must rise above the surface by this sine, because triangles deviate from their smooth
// normals.
const MIN_ELEVATION: f32 = 0.08;

// An occluder is assumed to be this fraction of the radius thick.
const THICKNESS: f32 = 0.5;

// The surface that a pixel shows, as seen from the point being shaded.
struct Occluder {
    offset: vec3f,
    packed_normal: u32,
}

fn occluder_at(pixel: vec2f, position: vec3f) -> Occluder {
    let texel = clamp_texel(vec2i(floor(pixel * 0.5 + 0.25)));
    let geometry = textureLoad(half_geometry, texel, 0);
    return Occluder(half_position(texel, geometry) - position, geometry.y);
}

fn is_above_surface(offset: vec3f, normal: vec3f) -> bool {
    return dot(offset, normal) > MIN_ELEVATION * length(offset);
}

fn occludes(offset: vec3f, normal: vec3f) -> bool {
    return length(offset) < parameters.radius && is_above_surface(offset, normal);
}

fn radius_in_pixels(position: vec3f) -> f32 {
    return min(parameters.radius / pixel_footprint(position), 0.4 * view.size.y);
}

// Returns the distance in pixels of step `step` of `steps`. The steps are denser near the start.
fn step_distance(step: u32, steps: u32, noise: f32, position: vec3f) -> f32 {
    let fraction = (f32(step) + noise) / f32(steps);
    return 2.0 + fraction * fraction * radius_in_pixels(position);
}

// Returns the unit vector that is perpendicular to the view ray and points along `direction` on
// screen. With the view ray, it spans a slice.
fn slice_tangent(pixel: vec2f, depth: f32, position: vec3f, direction: vec2f) -> vec3f {
    let to_eye = -view_ray(pixel);
    let along_slice = relative_position(pixel + direction * 64.0, depth) - position;
    return cross(to_eye, normalize(cross(along_slice, to_eye)));
}

// Returns the normal's components along a slice's tangent and towards the eye.
fn project_onto_slice(normal: vec3f, tangent: vec3f, to_eye: vec3f) -> vec2f {
    return vec2f(dot(normal, tangent), max(dot(normal, to_eye), 1e-3));
}

// Integrates the cosine lobe from the view direction to each of two angles, in a slice whose normal
// is at `normal_angle`.
fn arc_integral(angle: vec2f, normal_angle: f32) -> vec2f {
    let antiderivative = cos(normal_angle) - cos(2.0 * angle - normal_angle)
        + 2.0 * angle * sin(normal_angle);
    return sign(angle) * antiderivative;
}

const GTAO_SLICES: u32 = 2u;

// Each slice takes this many steps to either side, and then one more tap at the edge of the radius.
const GTAO_STEPS: u32 = 5u;

// Two taps that lie on either side of the edge of the radius. For each, X is its distance on screen
// in pixels, and Y is its distance in metres.
struct Bracket {
    inside: vec2f,
    // This is 0 until a tap beyond `inside` has left the radius.
    outside: vec2f,
}

fn update_bracket(bracket: Bracket, tap: vec2f) -> Bracket {
    if tap.y < parameters.radius {
        return Bracket(tap, vec2f(0.0));
    }
    return Bracket(bracket.inside, select(bracket.outside, tap, bracket.outside.x == 0.0));
}

// Returns the distance in pixels at which the surface leaves the radius, by the secant method. If
// no tap has left it, the secant starts at the point being shaded.
fn edge_of_radius(bracket: Bracket) -> f32 {
    let span = bracket.outside - bracket.inside;
    let pixels_per_metre = abs(span.x) / max(abs(span.y), 1e-9);
    return bracket.inside.x + (parameters.radius - bracket.inside.y) * pixels_per_metre;
}

fn gtao(pixel: vec2f, depth: f32, position: vec3f, normal: vec3f, noise: vec2f) -> f32 {
    let to_eye = -view_ray(pixel);
    var visible = 0.0;
    var total = 0.0;
    for (var slice = 0u; slice < GTAO_SLICES; slice++) {
        let direction = unit_circle((f32(slice) + noise.x) * HALF_PI);
        let tangent = slice_tangent(pixel, depth, position, direction);
        let projected_normal = project_onto_slice(normal, tangent, to_eye);
        let normal_angle = atan2(projected_normal.x, projected_normal.y);
        let horizons = normal_angle + vec2f(-HALF_PI, HALF_PI);
        let full_arc = arc_integral(horizons, normal_angle);
        let full_range = full_arc.y - full_arc.x;
        var occluded_bits = 0u;
        var bracket: Bracket;
        for (var tap = 0u; tap < 2u * (GTAO_STEPS + 1u); tap++) {
            let side = select(-1.0, 1.0, tap > GTAO_STEPS);
            let step = tap % (GTAO_STEPS + 1u);
            var distance_pixels = step_distance(step, GTAO_STEPS, noise.y, position);
            if step == 0u {
                bracket = Bracket(vec2f(0.0), vec2f(0.0));
            } else if step == GTAO_STEPS {
                // A wall's horizon rises all the way to the edge of the radius, which the sparse
                // steps stop short of. This tap aims half a texel inside that edge.
                distance_pixels = min(edge_of_radius(bracket), radius_in_pixels(position)) - 1.0;
            }
            let front = occluder_at(pixel + direction * side * distance_pixels, position).offset;
            bracket = update_bracket(bracket, vec2f(distance_pixels, length(front)));
            if distance_pixels >= 2.0 && occludes(front, normal) {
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

// Returns HBAO's weight for a ray that an occluder blocks. The ray ends on the occluder's tangent
// plane, which in a crease is much nearer than the point that was sampled.
fn hbao_falloff(ray: vec3f, occluder: Occluder) -> f32 {
    let occluder_normal = unpack_unit_vector(occluder.packed_normal);
    let approach = max(-dot(ray, occluder_normal), 1e-4);
    let to_plane = abs(dot(occluder.offset, occluder_normal)) / approach;
    let fraction = min(to_plane, length(occluder.offset)) / parameters.radius;
    return 1.0 - fraction * fraction;
}

const HBAO_DIRECTIONS: u32 = 4u;
const HBAO_STEPS: u32 = 4u;

// The directions turn around the view ray, so elevations are measured towards the eye as well. Only
// then is a difference of their sines a solid angle.
fn hbao(pixel: vec2f, depth: f32, position: vec3f, normal: vec3f, noise: vec2f) -> f32 {
    let to_eye = -view_ray(pixel);
    var occlusion = 0.0;
    for (var index = 0u; index < HBAO_DIRECTIONS; index++) {
        let direction = unit_circle((f32(index) + noise.x) * HALF_PI);
        let tangent = slice_tangent(pixel, depth, position, direction);
        // This is the sine of the horizon's elevation. It starts in the surface's own plane.
        var horizon = -normalize(project_onto_slice(normal, tangent, to_eye)).x;
        for (var step = 0u; step < HBAO_STEPS; step++) {
            let distance_pixels = step_distance(step, HBAO_STEPS, noise.y, position);
            let occluder = occluder_at(pixel + direction * distance_pixels, position);
            let rise = dot(normalize(occluder.offset), to_eye) - horizon;
            if rise > 0.0 && occludes(occluder.offset, normal) {
                // The ray through the middle of the rise stands for all that it blocks.
                let sine = horizon + rise / 2.0;
                let ray = to_eye * sine + tangent * sqrt(saturate(1.0 - sine * sine));
                occlusion += rise * hbao_falloff(ray, occluder);
                horizon += rise;
            }
        }
    }
    return 1.0 - occlusion / f32(HBAO_DIRECTIONS);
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
        let sample_pixel = clip_to_pixel(vec4f(clip.xyz, max(clip.w, 1e-9)));
        let scene_offset = occluder_at(sample_pixel, position).offset;
        let is_buried = dot(scene_offset - sample_offset, view.forward) < 0.0;
        // The range check is on depth alone. The sample lies within the radius, even where the
        // surface in front of it does not.
        let is_in_range = abs(dot(scene_offset, view.forward)) < parameters.radius;
        occluded += f32(is_buried && is_in_range && is_above_surface(scene_offset, normal));
    }
    return 1.0 - occluded / f32(SSAO_TAPS);
}

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
    let geometry = textureLoad(half_geometry, vec2i(frag_coord.xy), 0);
    // A depth of 0 is the background.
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
    return vec4f(hbao(pixel, bitcast<f32>(geometry.x), position, normal, noise));
#else
    return vec4f(gtao(pixel, bitcast<f32>(geometry.x), position, normal, noise));
#endif
#endif
}
