#define_import_path air::table

// The air in front of the eye, in froxels. Each layer holds the exposed light that the air adds up to its distance,
// and the optical depth. Two more hold the fog alone: all of it, and what lies before the low clouds.

#import common::color::HALF_MAX
#import common::view::{relative_position, view}
#import ocean::state::sea
#import shading::brdf::clamped_sampler
#import shading::haze::through_haze

// The first `slices` grow from a scale of `near` and end at `far`. The `tail` goes on from there to `AIR_END`.
struct Slicing {
    near: f32,
    far: f32,
    slices: f32,
    tail: f32,
}

const AIR_END: f32 = 200000.0;

// No light passes this optical depth, and half floats still resolve it.
const DEEPEST: f32 = 30.0;

@group(0) @binding(82) var<uniform> air_slicing: Slicing;
@group(0) @binding(83) var air_table: texture_2d_array<f32>;

// The metres at which this many slices end.
fn slices_end(own: Slicing, count: f32) -> f32 {
    let fine = own.near * (pow(1.0 + own.far / own.near, count / own.slices) - 1.0);
    return select(own.far * pow(AIR_END / own.far, (count - own.slices) / own.tail), fine, count <= own.slices);
}

fn slices_within(own: Slicing, way: f32) -> f32 {
    let fine = own.slices * log(1.0 + way / own.near) / log(1.0 + own.far / own.near);
    return select(own.slices + own.tail * log(way / own.far) / log(AIR_END / own.far), fine, way <= own.far);
}

// Where the ray through a pixel crosses the eye's plane.
fn ray_start(pixel: vec2f) -> vec3f {
    let near = relative_position(pixel, 1.0);
    return select(vec3f(0.0), near - view.forward * dot(near, view.forward), view.orthographic != 0u);
}

fn layer_at(pixel: vec2f, layer: f32) -> vec4f {
    return textureSampleLevel(air_table, clamped_sampler, pixel / view.size, i32(max(layer, 0.0)), 0.0) * f32(layer >= 0.0);
}

// What the first metres of a ray add, and the share that passes them. Within a slice the air is taken to be even.
fn air_between(pixel: vec2f, way: f32) -> vec4f {
#ifdef AIR
    let slice = min(floor(slices_within(air_slicing, way)), air_slicing.slices + air_slicing.tail - 1.0);
    let start = slices_end(air_slicing, slice);
    let share = saturate((way - start) / (slices_end(air_slicing, slice + 1.0) - start));
    let before = layer_at(pixel, slice - 1.0);
    let after = layer_at(pixel, slice);
    let depth = after.a - before.a;
    let gathered = select((1.0 - exp(-depth * share)) / (1.0 - exp(-depth)), share, depth < 1e-2);
    return vec4f(mix(before.rgb, after.rgb, gathered), exp(-before.a - depth * share));
#else
    return vec4f(0.0, 0.0, 0.0, 1.0);
#endif
}

// Where the air on the way to a relative position ends: at the sea's level, if it lies below that.
fn aired(pixel: vec2f, position: vec3f) -> vec3f {
    var end = position;
#ifdef SEA
    let start = ray_start(pixel);
    var is_sunk = position.y < sea.level;
#ifdef AIR
    // The water's table has no tail, and reaches it all.
    is_sunk = is_sunk && air_slicing.tail > 0.0;
#endif
    end = select(end, mix(start, end, max(start.y - sea.level, 1e-6) / max(start.y - end.y, 1e-3)), is_sunk);
#endif
    return end;
}

// The exposed light that reaches the eye from a relative position.
fn through_air(light: vec3f, pixel: vec2f, position: vec3f) -> vec3f {
    let end = aired(pixel, position);
#ifdef AIR
    let air = air_between(pixel, distance(end, ray_start(pixel)));
    return min(through_haze(light, end) * air.a + air.rgb, vec3f(HALF_MAX));
#else
    return through_haze(light, end);
#endif
}

// Takes the air before a position out of light that has already passed through it.
fn behind_air(light: vec3f, pixel: vec2f, position: vec3f) -> vec3f {
    let air = air_between(pixel, distance(aired(pixel, position), ray_start(pixel)));
    return max(light - air.rgb, vec3f(0.0)) / max(air.a, 1e-3);
}

// The exposed light that reaches the eye from the background, of which clouds are this share.
fn from_background(light: vec3f, clouded: f32, pixel: vec2f) -> vec3f {
#ifdef AIR
    let whole = layer_at(pixel, air_slicing.slices + air_slicing.tail);
    let near = layer_at(pixel, air_slicing.slices + air_slicing.tail + 1.0);
    let passed = mix(exp(-whole.a), exp(-near.a), clouded);
    return min(light * passed + mix(whole.rgb, near.rgb, clouded), vec3f(HALF_MAX));
#else
    return light;
#endif
}
