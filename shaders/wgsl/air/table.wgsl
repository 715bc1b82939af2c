#define_import_path air::table

// Reads the froxel table of fog and aerial perspective. The view is cut into slices by distance,
// and each slice has a layer of the texture array. That layer holds the exposed light that the air
// adds up to the slice's far end, and the optical depth. Two more layers serve the background and
// hold the fog alone: all of it, and the part before the low clouds.
//
// The fog's table then has one more layer for each slice, its "profile", which says where in the
// slice the fog lies. X is the optical depth of the fog that fills only a part of the slice. Y and
// Z are that depth's first and second moments, over positions from -0.5 to 0.5. W is the optical
// depth of the air that fills all of it. Unlike a start and an end, these can be interpolated.

#import common::color::{HALF_MAX, luminance}
#import common::view::{relative_position, view}
#import lighting::interiors::{building_at, distance_indoors}
#import ocean::state::sea
#import shading::brdf::clamped_sampler
#import shading::haze::apply_haze

// Describes where the slices end, in metres. The first `slices` of them grow exponentially from a
// scale of `near` and end at `far`. Another `tail` slices go on from there to `AIR_END`.
struct Slicing {
    near: f32,
    far: f32,
    slices: f32,
    tail: f32,
}

const AIR_END: f32 = 200000.0;

// The largest optical depth that is stored. It is in effect opaque, yet small enough to stay
// precise as a half float.
const MAX_OPTICAL_DEPTH: f32 = 30.0;

@group(0) @binding(82) var<uniform> air_slicing: Slicing;
@group(0) @binding(83) var air_table: texture_2d_array<f32>;

// Returns the distance in metres at which `count` slices end.
fn slice_to_distance(slicing: Slicing, count: f32) -> f32 {
    let fine = slicing.near * (pow(1.0 + slicing.far / slicing.near, count / slicing.slices) - 1.0);
    let in_tail = slicing.far * pow(AIR_END / slicing.far, (count - slicing.slices) / slicing.tail);
    return select(in_tail, fine, count <= slicing.slices);
}

// Inverts `slice_to_distance`.
fn distance_to_slice(slicing: Slicing, distance: f32) -> f32 {
    let log_range = log(1.0 + slicing.far / slicing.near);
    let fine = slicing.slices * log(1.0 + distance / slicing.near) / log_range;
    let tail_slices = slicing.tail * log(distance / slicing.far) / log(AIR_END / slicing.far);
    return select(slicing.slices + tail_slices, fine, distance <= slicing.far);
}

// Returns where the ray through a pixel crosses the eye's plane.
fn ray_start(pixel: vec2f) -> vec3f {
    let near = relative_position(pixel, 1.0);
    let on_plane = near - view.forward * dot(near, view.forward);
    return select(vec3f(0.0), on_plane, view.orthographic != 0u);
}

// Samples one layer. A negative layer is the eye itself, where there is no air yet.
fn sample_air_layer(pixel: vec2f, layer: f32) -> vec4f {
    let uv = pixel / view.size;
    let texel = textureSampleLevel(air_table, clamped_sampler, uv, i32(max(layer, 0.0)), 0.0);
    return texel * f32(layer >= 0.0);
}

// Returns the fraction of a slice's optical depth that lies in the first `fraction` of its length.
// Local fog is treated as the uniform slab that has the same moments.
fn fraction_of_optical_depth(pixel: vec2f, slice: f32, fraction: f32) -> f32 {
    let first_profile = air_slicing.slices + air_slicing.tail + 2.0;
    let has_profiles = f32(textureNumLayers(air_table)) >= 2.0 * first_profile - 2.0;
    if !has_profiles {
        return fraction;
    }
    let profile = sample_air_layer(pixel, first_profile + slice);
    let moments = profile.yz / max(profile.x, 1e-9);
    // A uniform slab is √12 standard deviations thick.
    let half_thickness = sqrt(3.0 * max(moments.y - moments.x * moments.x, 0.0));
    let slab = saturate(0.5 + moments.x + vec2f(-half_thickness, half_thickness));
    let in_slab = saturate((fraction - slab.x) / max(slab.y - slab.x, 1e-4));
    return mix(fraction, in_slab, profile.x / max(profile.x + profile.w, 1e-9));
}

// Returns the light that the air adds up to a distance, with the transmittance in alpha.
fn air_up_to(pixel: vec2f, distance: f32) -> vec4f {
#ifdef AIR
    let last_slice = air_slicing.slices + air_slicing.tail - 1.0;
    let slice = min(floor(distance_to_slice(air_slicing, distance)), last_slice);
    let start = slice_to_distance(air_slicing, slice);
    let end = slice_to_distance(air_slicing, slice + 1.0);
    let into_slice = saturate((distance - start) / (end - start));
    let fraction = fraction_of_optical_depth(pixel, slice, into_slice);
    let near = sample_air_layer(pixel, slice - 1.0);
    let far = sample_air_layer(pixel, slice);
    let optical_depth = far.a - near.a;
    let exact = (1.0 - exp(-optical_depth * fraction)) / (1.0 - exp(-optical_depth));
    let light_fraction = select(exact, fraction, optical_depth < 1e-2);
    return vec4f(mix(near.rgb, far.rgb, light_fraction), exp(-near.a - optical_depth * fraction));
#else
    return vec4f(0.0, 0.0, 0.0, 1.0);
#endif
}

// Returns where the path through the air to a position ends. That is the sea's level if the
// position lies below it, outdoors.
fn air_path_end(pixel: vec2f, position: vec3f) -> vec3f {
    var end = position;
#ifdef SEA
    let start = ray_start(pixel);
    var is_underwater = position.y < sea.level;
#ifdef AIR
    // Under water the table describes the water. That table has no tail slices and covers the whole
    // path.
    is_underwater = is_underwater && air_slicing.tail > 0.0;
#endif
#ifdef INTERIORS
    if is_underwater {
        is_underwater = building_at(pixel, position, normalize(start - position)) == 0u;
    }
#endif
    let to_surface = max(start.y - sea.level, 1e-6) / max(start.y - end.y, 1e-3);
    end = select(end, mix(start, end, to_surface), is_underwater);
#endif
    return end;
}

// Whether the table describes the water around a submerged eye instead of the air.
fn is_water_table() -> bool {
    var is_water = false;
#ifdef UNDERWATER
#ifdef AIR
    is_water = air_slicing.tail == 0.0;
#endif
#endif
    return is_water;
}

// Returns the transmittance of each colour over a distance, given what `air_up_to` has returned for
// it. The table holds only one optical depth, but water absorbs red much sooner than blue.
fn color_transmittance(air: vec4f, distance: f32) -> vec3f {
#ifdef UNDERWATER
    return select(vec3f(air.a), exp(-sea.absorption * distance), is_water_table());
#else
    return vec3f(air.a);
#endif
}

// Returns the factor for a premultiplied colour that lies in the sea, outside the window of a dry
// interior. The picture behind it already has the water's colour, so it fades into that picture.
fn fade_beyond_window(pixel: vec2f, position: vec3f) -> vec4f {
    var transmittance = vec3f(1.0);
#ifdef SEA
#ifdef INTERIORS
    if position.y < sea.level && !is_water_table() {
        let start = ray_start(pixel);
        let ray = normalize(position - start);
        let dry = distance_indoors(pixel, start, ray);
        let leaves_under_water = dry > 0.0 && start.y + ray.y * dry < sea.level;
        if leaves_under_water && building_at(pixel, position, -ray) == 0u {
            transmittance = exp(-sea.absorption * max(distance(start, position) - dry, 0.0));
        }
    }
#endif
#endif
    return vec4f(transmittance, luminance(transmittance));
}

// Applies haze, fog and aerial perspective to the exposed light from a relative position.
fn apply_air(light: vec3f, pixel: vec2f, position: vec3f) -> vec3f {
    let end = air_path_end(pixel, position);
#ifdef AIR
    let path_length = distance(end, ray_start(pixel));
    let air = air_up_to(pixel, path_length);
    let hazy = select(apply_haze(light, end), light, is_water_table());
    return min(hazy * color_transmittance(air, path_length) + air.rgb, vec3f(HALF_MAX));
#else
    return apply_haze(light, end);
#endif
}

// Inverts `apply_air`, for light that has already passed through the air in front of a position.
fn remove_air(light: vec3f, pixel: vec2f, position: vec3f) -> vec3f {
    let end = air_path_end(pixel, position);
    let path_length = distance(end, ray_start(pixel));
    let air = air_up_to(pixel, path_length);
    let transmittance = color_transmittance(air, path_length);
    let hazy = max(light - air.rgb, vec3f(0.0)) / max(transmittance, vec3f(1e-3));
    if view.haze.x == 0.0 || is_water_table() {
        return hazy;
    }
    let haze_light = apply_haze(vec3f(0.0), end);
    let haze_transmittance = apply_haze(vec3f(1.0), end) - haze_light;
    return max(hazy - haze_light, vec3f(0.0)) / max(haze_transmittance, vec3f(1e-3));
}

// Applies fog to the exposed light of the background.
fn apply_air_to_background(light: vec3f, cloud_opacity: f32, pixel: vec2f) -> vec3f {
#ifdef AIR
    let all_fog = sample_air_layer(pixel, air_slicing.slices + air_slicing.tail);
    let before_clouds = sample_air_layer(pixel, air_slicing.slices + air_slicing.tail + 1.0);
    let transmittance = mix(exp(-all_fog.a), exp(-before_clouds.a), cloud_opacity);
    let fog_light = mix(all_fog.rgb, before_clouds.rgb, cloud_opacity);
    return min(light * transmittance + fog_light, vec3f(HALF_MAX));
#else
    return light;
#endif
}
