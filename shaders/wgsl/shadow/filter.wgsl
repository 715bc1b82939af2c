#define_import_path shadow::filtering

// Looks up shadow maps by percentage-closer filtering (Reeves and others, 1987), or with PCSS by
// percentage-closer soft shadows (Fernando, 2005). Taps lie in the receiver's plane, so a wide
// filter needs no extra bias. With MOMENT_SHADOWS the maps are moment shadow maps, which are
// blurred already.

#import common::moments::reconstruct_from_moments
#import common::noise::{pixel_noise, tangent_basis, vogel_disc}
#import common::view::{pixel_footprint, view}
#import shading::brdf::clamped_sampler
#import shading::surface::{SHADOW_BIAS_SHIFT, ShadingPoint}

struct ShadowMap {
    clip_from_relative: mat4x4f,
    // A texel spans this many metres. For a local light, that is for each metre of depth.
    texel_size: f32,
    // A cascade ends at this depth from the eye.
    cascade_end: f32,
    // A cascade's depth range covers this many metres. For a local light, the depth plus this value
    // is proportional to one over the distance.
    depth_scale: f32,
    layer: u32,
    // This is the error of the camera's level of detail, in pixels.
    error_px: f32,
    // This maps the receivers' depths to the range from -1 to 1. See `warp_depth`.
    depth_warp: vec2f,
}

@group(0) @binding(44) var<storage> shadow_maps: array<ShadowMap>;
@group(0) @binding(45) var sun_maps: texture_depth_2d_array;
@group(0) @binding(46) var local_light_maps: texture_depth_2d_array;
@group(0) @binding(47) var shadow_sampler: sampler_comparison;
@group(0) @binding(110) var sun_moments: texture_2d_array<f32>;
@group(0) @binding(111) var local_light_moments: texture_2d_array<f32>;
// These hold the colour that translucent casters absorb in front of the first opaque one.
@group(0) @binding(112) var sun_tints: texture_2d_array<f32>;
@group(0) @binding(113) var local_light_tints: texture_2d_array<f32>;

const PCF_TAPS: u32 = 6u;

// The radius of the plain filter, in texels.
const PCF_RADIUS: f32 = 1.3;

const PCSS_TAPS: u32 = 12u;

// The maximum penumbra width, in texels. The cube faces of a local light overlap by the same
// amount.
const WIDEST_PENUMBRA: f32 = 24.0;

// Converts clip space to a shadow map's UV and depth.
fn shadow_coordinates(clip: vec4f) -> vec3f {
    return clip.xyz / clip.w * vec3f(0.5, -0.5, 1.0) + vec3f(0.5, 0.5, 0.0);
}

fn sample_shadow_compare(is_sun: bool, layer: u32, coords: vec3f) -> f32 {
    if is_sun {
        return textureSampleCompareLevel(
            sun_maps,
            shadow_sampler,
            coords.xy,
            layer,
            max(coords.z, 0.0),
        );
    }
    return textureSampleCompareLevel(local_light_maps, shadow_sampler, coords.xy, layer, coords.z);
}

// Maps a shadow map's depth to the range from -1 to 1, linearly in the distance from the light.
fn warp_depth(depth: f32, is_sun: bool, window: vec2f) -> f32 {
    let perspective = window.x / max(depth + window.y, 1e-12) - 1.0;
    let orthographic = depth * window.x + window.y;
    return clamp(select(perspective, orthographic, is_sun), -1.0, 1.0);
}

// Filters by hand, because few GPUs can filter 32-bit floats.
fn sample_bilinear(maps: texture_2d_array<f32>, layer: u32, uv: vec2f) -> vec4f {
    let last_texel = vec2f(textureDimensions(maps)) - 1.0;
    let position = clamp(uv * (last_texel + 1.0) - 0.5, vec2f(0.0), last_texel - 0.001);
    let texel = vec2u(position);
    let top_left = textureLoad(maps, texel, layer, 0);
    let top_right = textureLoad(maps, texel + vec2u(1u, 0u), layer, 0);
    let top = mix(top_left, top_right, fract(position.x));
    let bottom_left = textureLoad(maps, texel + vec2u(0u, 1u), layer, 0);
    let bottom_right = textureLoad(maps, texel + 1u, layer, 0);
    let bottom = mix(bottom_left, bottom_right, fract(position.x));
    return mix(top, bottom, fract(position.y));
}

const MOMENT_BIAS: f32 = 2e-6;

// Light bleeds a little where casters overlap, so the shadow is scaled up by this factor.
const BLEED_REDUCTION: f32 = 1.04;

fn moment_visibility(map: ShadowMap, is_sun: bool, coords: vec3f) -> f32 {
    var moments: vec4f;
    if is_sun {
        moments = sample_bilinear(sun_moments, map.layer, coords.xy);
    } else {
        moments = sample_bilinear(local_light_moments, map.layer, coords.xy);
    }
    let depth = warp_depth(coords.z, is_sun, map.depth_warp);
    let occlusion = reconstruct_from_moments(moments, depth, MOMENT_BIAS).in_front;
    return saturate(1.0 - BLEED_REDUCTION * occlusion);
}

// Returns the fraction of each colour that translucent casters let through.
fn shadow_tint(index: u32, is_sun: bool, position: vec3f) -> vec3f {
    let map = shadow_maps[index];
    let uv = shadow_coordinates(map.clip_from_relative * vec4f(position, 1.0)).xy;
    if is_sun {
        return 1.0 - textureSampleLevel(sun_tints, clamped_sampler, uv, map.layer, 0.0).rgb;
    }
    return 1.0 - textureSampleLevel(local_light_tints, clamped_sampler, uv, map.layer, 0.0).rgb;
}

#ifdef PCSS
fn load_shadow_depth(is_sun: bool, layer: u32, uv: vec2f) -> f32 {
    let clamped = clamp(uv, vec2f(0.0), vec2f(0.99999));
    if is_sun {
        let sun_texel = vec2u(clamped * vec2f(textureDimensions(sun_maps)));
        return textureLoad(sun_maps, sun_texel, layer, 0);
    }
    let lamp_texel = vec2u(clamped * vec2f(textureDimensions(local_light_maps)));
    return textureLoad(local_light_maps, lamp_texel, layer, 0);
}
#endif

// Where a point lies in a shadow map's clip space, and how that changes from texel to texel.
struct ShadowReceiver {
    center: vec4f,
    // Each column is a step of one texel along the receiver's plane.
    steps: mat2x4f,
    // This is the width of a texel there, in metres.
    texel_size: f32,
}

// Steps one texel across the light, and slides that step along the light into the surface's plane.
fn receiver_plane_steps(
    map: ShadowMap,
    normal: vec3f,
    to_light: vec3f,
    texel_size: f32,
) -> mat2x4f {
    let across = tangent_basis(to_light);
    let n_dot_l = max(dot(normal, to_light), 0.05);
    let slopes = clamp(normal * across / n_dot_l, vec2f(-4.0), vec2f(4.0));
    return mat2x4f(
        map.clip_from_relative * vec4f((across[0] - to_light * slopes.x) * texel_size, 0.0),
        map.clip_from_relative * vec4f((across[1] - to_light * slopes.y) * texel_size, 0.0),
    );
}

#ifdef PCSS
// Searches for blockers, and returns the mean width of their penumbrae in texels.
fn penumbra_width(
    map: ShadowMap,
    is_sun: bool,
    light_radius: f32,
    receiver: ShadowReceiver,
    noise: vec2f,
) -> f32 {
    var width_sum = 0.0;
    var blockers = 0.0;
    for (var tap = 0u; tap < PCSS_TAPS; tap++) {
        // The taps are denser towards the middle, where the casters of narrow penumbrae are.
        let offset = vogel_disc(tap, PCSS_TAPS, noise);
        let radius = length(offset) * WIDEST_PENUMBRA;
        let coords = shadow_coordinates(receiver.center + receiver.steps * offset * radius);
        let depth = load_shadow_depth(is_sun, map.layer, coords.xy);
        let gap = depth - coords.z;
        let spread = select(gap / (coords.z + map.depth_scale), gap * map.depth_scale, is_sun);
        let width = light_radius * spread / receiver.texel_size;
        // A caster counts only if its penumbra reaches this far.
        if depth > max(coords.z, 0.0) && width + 2.0 >= dot(offset, offset) * WIDEST_PENUMBRA {
            width_sum += width;
            blockers += 1.0;
        }
    }
    return clamp(width_sum / max(blockers, 1.0), 1.0, WIDEST_PENUMBRA);
}
#endif

// Returns the fraction of a light that reaches a point. For the sun, `light_radius` is the tangent
// of its angular radius.
fn shadow_visibility(
    index: u32,
    is_sun: bool,
    light_radius: f32,
    point: ShadingPoint,
    to_light: vec3f,
) -> f32 {
    let map = shadow_maps[index];
    let texel_size = map.texel_size * (map.clip_from_relative * vec4f(point.position, 1.0)).w;
    let bias_scale = f32((point.flags >> SHADOW_BIAS_SHIFT) & 255u) / 16.0;
    let bias = bias_scale * (texel_size + 0.4 * map.error_px * pixel_footprint(point.position));
    let biased_position = point.position + (point.normal * 1.2 + to_light * 0.6) * bias;
    let center = map.clip_from_relative * vec4f(biased_position, 1.0);
#ifdef MOMENT_SHADOWS
    return moment_visibility(map, is_sun, shadow_coordinates(center));
#else
    let steps = receiver_plane_steps(map, point.normal, to_light, texel_size);
    var lit = 0.0;
#ifdef PCSS
    let noise = pixel_noise(point.pixel);
    let receiver = ShadowReceiver(center, steps, texel_size);
    let penumbra = penumbra_width(map, is_sun, light_radius, receiver, noise);
    for (var tap = 0u; tap < PCSS_TAPS; tap++) {
        let offset = steps * vogel_disc(tap, PCSS_TAPS, noise) * penumbra;
        lit += sample_shadow_compare(is_sun, map.layer, shadow_coordinates(center + offset));
    }
    return lit / f32(PCSS_TAPS);
#else
    for (var tap = 0u; tap < PCF_TAPS; tap++) {
        let offset = steps * vogel_disc(tap, PCF_TAPS, vec2f(0.0, 0.5)) * PCF_RADIUS;
        lit += sample_shadow_compare(is_sun, map.layer, shadow_coordinates(center + offset));
    }
    return lit / f32(PCF_TAPS);
#endif
#endif
}

// Returns which of a sun's `count` cascades holds a point, or `count` if none does.
fn cascade_at(first: u32, count: u32, point: ShadingPoint) -> u32 {
    // With temporal accumulation, dithering fades each cascade into the next.
    let fade = select(0.0, 0.1 * pixel_noise(point.pixel).y, view.accumulated_frames > 0.0);
    let depth = dot(point.position, view.forward);
    var cascade = 0u;
    while cascade < count && depth > shadow_maps[first + cascade].cascade_end * (1.0 - fade) {
        cascade++;
    }
    return cascade;
}

// Returns the cube face that holds a direction, in the order +X, -X, +Y, -Y, +Z, -Z.
fn cube_face(direction: vec3f) -> u32 {
    let size = abs(direction);
    let axis = select(select(2u, 1u, size.y >= size.z), 0u, size.x >= max(size.y, size.z));
    return axis * 2u + u32(direction[axis] < 0.0);
}
