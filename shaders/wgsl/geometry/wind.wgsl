#define_import_path geometry::wind

// Vertex animation that stays within a mesh's padded bounds: plants sway, cloth ripples, and
// distant props shrink away.

#import common::octahedral::normalize_or
#import common::view::view
#import geometry::tables::{ABSENT, Instance, linear_part, transform_point}

// A prop shrinks away over this fraction of its draw distance.
const SHRINK_RANGE: f32 = 0.15;

// This flag says that the cloth weights come from the vertex colours.
const CLOTH_BY_COLOR: u32 = 1u;

// A ripple's phase advances by this many radians over a length of `cloth_reach`.
const RIPPLE_PHASE: f32 = 1.5;

// Bends a point in mesh space with the wind. Every angular frequency is a multiple of 0.1, so that
// time can wrap after 20 π seconds.
fn apply_sway(instance: Instance, point: vec3f, wind: vec4f) -> vec3f {
    if instance.sway == 0.0 {
        return point;
    }
    let time = wind.z;
    let direction = normalize_or(vec3f(wind.x, 0.0, wind.y), vec3f(0.0));
    let downwind = normalize_or(direction * linear_part(instance), vec3f(0.0));
    let distance_downwind = dot(instance.position_high, direction);
    let instance_phase = dot(fract(instance.position_high), vec3f(17.0, 0.0, 29.0));
    let phase = instance_phase + dot(point, vec3f(1.3, 0.7, 1.9)) * length(instance.up);
    // The weights add up to 1, so no point moves by more than `sway`.
    let slow_gust = sin(time * 1.1 - distance_downwind * 0.11);
    let fast_gust = sin(time * 2.3 - distance_downwind * 0.47 + phase);
    let gust = 0.5 + 0.25 * slow_gust + 0.15 * fast_gust;
    let sideways = normalize_or(cross(downwind, instance.up), vec3f(0.0));
    let flutter = 0.1 * sin(time * 4.7 + phase * 3.0) * sideways;
    // A posed mesh has its origin in the middle of its box.
    let base_offset = select(0.0, 0.5, instance.posed != ABSENT);
    let height = saturate(dot(point, instance.up) + base_offset);
    let amplitude = instance.sway * length(wind.xy) * height * height;
    return point + (downwind * gust + flutter) * amplitude;
}

struct ClothRipple {
    offset: vec3f,
    normal: vec3f,
}

// Moves a point of cloth by at most `cloth_reach`, with two waves that run downwind and down the
// cloth. `offset` is the point relative to the instance's origin, along the world's axes.
fn ripple_cloth(
    instance: Instance,
    offset: vec3f,
    normal: vec3f,
    cloth_weight: f32,
    wind: vec4f,
) -> ClothRipple {
    if instance.cloth_reach == 0.0 {
        return ClothRipple(vec3f(0.0), normal);
    }
    let downwind = normalize_or(vec3f(wind.x, 0.0, wind.y), vec3f(0.0));
    let across = vec3f(downwind.z, 0.0, -downwind.x);
    let wavenumber = RIPPLE_PHASE / instance.cloth_reach;
    let long_wave = (downwind - vec3f(0.0, 0.35, 0.0)) * wavenumber;
    let short_wave = (downwind * 1.3 + across * 0.9 - vec3f(0.0, 1.1, 0.0)) * wavenumber;
    let phases = vec2f(dot(offset, long_wave), dot(offset, short_wave)) - wind.z * vec2f(6.3, 10.1);
    let long_swing = across * 0.5 + downwind * 0.05 + vec3f(0.0, 0.28, 0.0);
    let short_swing = across * 0.16 + downwind * 0.1 + vec3f(0.0, 0.12, 0.0);
    let billow = downwind * (0.3 + 0.15 * sin(wind.z * 1.1));
    let amplitude = instance.cloth_reach * cloth_weight * sqrt(length(wind.xy));
    let long_slope = long_wave * (dot(long_swing, normal) * cos(phases.x));
    let short_slope = short_wave * (dot(short_swing, normal) * cos(phases.y));
    let slope = long_slope + short_slope;
    let tilted = normal - (slope - normal * dot(slope, normal)) * amplitude;
    let swing = billow + long_swing * sin(phases.x) + short_swing * sin(phases.y);
    let displacement = swing * amplitude;
    return ClothRipple(displacement, normalize_or(tilted, normal));
}

// Transforms a mesh's point to relative space, with this frame's wind if `frame` is 0 and with the
// previous frame's if it is 1.
fn transform_animated_point(instance: Instance, point: vec3f, frame: u32) -> vec3f {
    var moved = apply_sway(instance, point, view.winds[frame]);
    if instance.shrinks != 0u && view.orthographic == 0u {
        let eye_distance = length(transform_point(instance, instance.lod_center));
        let remaining = 1.0 - eye_distance / instance.lod_far;
        moved = mix(instance.lod_center, moved, saturate(remaining / SHRINK_RANGE));
    }
    return transform_point(instance, moved);
}
