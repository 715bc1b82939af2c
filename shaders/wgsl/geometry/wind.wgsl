#define_import_path geometry::wind

// What moves a mesh's points within its bounds.

#import common::octahedral::unit_or
#import common::view::view
#import geometry::tables::{ABSENT, Instance, linear_part, place}

// The share of its distance over which a prop shrinks away.
const SHRINK_SHARE: f32 = 0.15;

// The weights of cloth are in its vertex colours.
const CLOTH_BY_COLOR: u32 = 1u;

// The radians that a ripple turns through over one `reach` of cloth.
const RIPPLES: f32 = 1.5;

// Every rate is a multiple of 0.1, so that time can start again after 20 π seconds.
fn swayed(instance: Instance, point: vec3f, wind: vec4f) -> vec3f {
    if instance.sway == 0.0 {
        return point;
    }
    let direction = unit_or(vec3f(wind.x, 0.0, wind.y), vec3f(0.0));
    let downwind = unit_or(direction * linear_part(instance), vec3f(0.0));
    let metres = dot(instance.position_high, direction);
    let own = dot(fract(instance.position_high), vec3f(17.0, 0.0, 29.0)) + dot(point, vec3f(1.3, 0.7, 1.9)) * length(instance.up);
    // The weights add up to 1, so no point moves by more than `sway`.
    let gust = 0.5 + 0.25 * sin(wind.z * 1.1 - metres * 0.11) + 0.15 * sin(wind.z * 2.3 - metres * 0.47 + own);
    let flutter = 0.1 * sin(wind.z * 4.7 + own * 3.0) * unit_or(cross(downwind, instance.up), vec3f(0.0));
    let height = saturate(dot(point, instance.up) + select(0.0, 0.5, instance.posed != ABSENT));
    return point + (downwind * gust + flutter) * (instance.sway * length(wind.xy) * height * height);
}

// How far the wind moves a point of cloth, by `cloth_reach` at most, and the normal that this leaves it with. Two waves
// run down the wind and down the cloth. `offset` is from the instance's origin, along the world's axes.
fn ripple(instance: Instance, offset: vec3f, normal: vec3f, freedom: f32, wind: vec4f) -> mat2x3f {
    if instance.cloth_reach == 0.0 {
        return mat2x3f(vec3f(0.0), normal);
    }
    let downwind = unit_or(vec3f(wind.x, 0.0, wind.y), vec3f(0.0));
    let across = vec3f(downwind.z, 0.0, -downwind.x);
    let long_wave = (downwind - vec3f(0.0, 0.35, 0.0)) * (RIPPLES / instance.cloth_reach);
    let short_wave = (downwind * 1.3 + across * 0.9 - vec3f(0.0, 1.1, 0.0)) * (RIPPLES / instance.cloth_reach);
    let phases = vec2f(dot(offset, long_wave), dot(offset, short_wave)) - wind.z * vec2f(6.3, 10.1);
    let long_swing = across * 0.5 + downwind * 0.05 + vec3f(0.0, 0.28, 0.0);
    let short_swing = across * 0.16 + downwind * 0.1 + vec3f(0.0, 0.12, 0.0);
    let billow = downwind * (0.3 + 0.15 * sin(wind.z * 1.1));
    let size = instance.cloth_reach * freedom * sqrt(length(wind.xy));
    let slope = long_wave * (dot(long_swing, normal) * cos(phases.x)) + short_wave * (dot(short_swing, normal) * cos(phases.y));
    let tilted = normal - (slope - normal * dot(slope, normal)) * size;
    return mat2x3f((billow + long_swing * sin(phases.x) + short_swing * sin(phases.y)) * size, unit_or(tilted, normal));
}

// A point of a mesh in relative space: now if `frame` is 0, and in the last frame's wind if it is 1.
fn place_moving(instance: Instance, point: vec3f, frame: u32) -> vec3f {
    var moved = swayed(instance, point, view.winds[frame]);
    if instance.shrinks != 0u && view.orthographic == 0u {
        let left = 1.0 - length(place(instance, instance.lod_center)) / instance.lod_far;
        moved = mix(instance.lod_center, moved, saturate(left / SHRINK_SHARE));
    }
    return place(instance, moved);
}
