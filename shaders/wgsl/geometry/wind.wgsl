#define_import_path geometry::wind

// What moves a mesh's points within its bounds.

#import common::octahedral::unit_or
#import common::view::view
#import geometry::tables::{Instance, linear_part, place}

// The share of its distance over which a prop shrinks away.
const SHRINK_SHARE: f32 = 0.15;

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
    let height = saturate(dot(point, instance.up));
    return point + (downwind * gust + flutter) * (instance.sway * length(wind.xy) * height * height);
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
