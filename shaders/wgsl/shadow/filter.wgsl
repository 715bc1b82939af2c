#define_import_path shadow::filtering

// Looks up shadow maps, by percentage-closer filtering (Reeves and others, 1987) or with PCSS by
// percentage-closer soft shadows (Fernando, 2005). Taps lie in the receiver's plane, so a wide filter needs no more bias.
// With MOMENTS the maps are blurred already.

#import common::moments::shares_at
#import common::noise::{disc_point, pixel_noise, plane_across}
#import common::view::{pixel_span, view}
#import shading::brdf::clamped_sampler
#import shading::surface::{BIAS_SHIFT, Site}

struct ShadowMap {
    clip_from_relative: mat4x4f,
    // The metres that a texel spans; for a lamp, at each metre of depth.
    texel: f32,
    // A cascade ends at this depth from the eye.
    reach: f32,
    // A cascade's depth covers this many metres; a lamp's depth plus this falls as one over the distance.
    depth_scale: f32,
    layer: u32,
    // How many pixels the camera's cut may stray.
    error_px: f32,
    // Takes the depths of its receivers to -1 and 1: see `warped`.
    window: vec2f,
}

@group(0) @binding(44) var<storage> shadow_maps: array<ShadowMap>;
@group(0) @binding(45) var sun_maps: texture_depth_2d_array;
@group(0) @binding(46) var lamp_maps: texture_depth_2d_array;
@group(0) @binding(47) var shadow_sampler: sampler_comparison;
@group(0) @binding(110) var sun_moments: texture_2d_array<f32>;
@group(0) @binding(111) var lamp_moments: texture_2d_array<f32>;
// What the translucent casters before the first opaque one take away.
@group(0) @binding(112) var sun_tints: texture_2d_array<f32>;
@group(0) @binding(113) var lamp_tints: texture_2d_array<f32>;

const TAPS: u32 = 12u;

// In texels. A lamp's maps overlap by as much.
const WIDEST_PENUMBRA: f32 = 24.0;

fn texel_of(clip: vec4f) -> vec3f {
    return clip.xyz / clip.w * vec3f(0.5, -0.5, 1.0) + vec3f(0.5, 0.5, 0.0);
}

fn compare(is_sun: bool, layer: u32, at: vec3f) -> f32 {
    if is_sun {
        return textureSampleCompareLevel(sun_maps, shadow_sampler, at.xy, layer, max(at.z, 0.0));
    }
    return textureSampleCompareLevel(lamp_maps, shadow_sampler, at.xy, layer, at.z);
}

// From -1 to 1, evenly with the distance from the light.
fn warped(depth: f32, is_sun: bool, window: vec2f) -> f32 {
    return clamp(select(window.x / max(depth + window.y, 1e-12) - 1.0, depth * window.x + window.y, is_sun), -1.0, 1.0);
}

// Few GPUs filter full floats.
fn filtered(maps: texture_2d_array<f32>, layer: u32, at: vec2f) -> vec4f {
    let last = vec2f(textureDimensions(maps)) - 1.0;
    let place = clamp(at * (last + 1.0) - 0.5, vec2f(0.0), last - 0.001);
    let texel = vec2u(place);
    let top = mix(textureLoad(maps, texel, layer, 0), textureLoad(maps, texel + vec2u(1u, 0u), layer, 0), fract(place.x));
    let bottom = mix(textureLoad(maps, texel + vec2u(0u, 1u), layer, 0), textureLoad(maps, texel + 1u, layer, 0), fract(place.x));
    return mix(top, bottom, fract(place.y));
}

fn by_moments(map: ShadowMap, is_sun: bool, at: vec3f) -> f32 {
    var moments: vec4f;
    if is_sun {
        moments = filtered(sun_moments, map.layer, at.xy);
    } else {
        moments = filtered(lamp_moments, map.layer, at.xy);
    }
    // The bound lets a little light bleed where casters overlap, so its darkest part is cut off.
    return saturate(1.0 - 1.04 * shares_at(moments, warped(at.z, is_sun, map.window), 2e-6).x);
}

fn tint_at(index: u32, is_sun: bool, position: vec3f) -> vec3f {
    let map = shadow_maps[index];
    let at = texel_of(map.clip_from_relative * vec4f(position, 1.0)).xy;
    if is_sun {
        return 1.0 - textureSampleLevel(sun_tints, clamped_sampler, at, map.layer, 0.0).rgb;
    }
    return 1.0 - textureSampleLevel(lamp_tints, clamped_sampler, at, map.layer, 0.0).rgb;
}

#ifdef PCSS
fn stored_depth(is_sun: bool, layer: u32, at: vec2f) -> f32 {
    let within = clamp(at, vec2f(0.0), vec2f(0.99999));
    if is_sun {
        return textureLoad(sun_maps, vec2u(within * vec2f(textureDimensions(sun_maps))), layer, 0);
    }
    return textureLoad(lamp_maps, vec2u(within * vec2f(textureDimensions(lamp_maps))), layer, 0);
}
#endif

// The share of a light that reaches a site. `radius` is the light's, as a tangent for the sun.
fn visibility(index: u32, is_sun: bool, radius: f32, site: Site, to_light: vec3f) -> f32 {
    let map = shadow_maps[index];
    let texel = map.texel * (map.clip_from_relative * vec4f(site.position, 1.0)).w;
    let cosine = dot(site.normal, to_light);
    let bias = f32((site.marks >> BIAS_SHIFT) & 255u) / 16.0 * (texel + 0.4 * map.error_px * pixel_span(site.position));
    let center = map.clip_from_relative * vec4f(site.position + (site.normal * 1.2 + to_light * 0.6) * bias, 1.0);
#ifdef MOMENTS
    return by_moments(map, is_sun, texel_of(center));
#else
    // A texel's step across the light, slid along the light into the surface.
    let across = plane_across(to_light);
    let slopes = clamp(site.normal * across / max(cosine, 0.05), vec2f(-4.0), vec2f(4.0));
    let steps = mat2x4f(
        map.clip_from_relative * vec4f((across[0] - to_light * slopes.x) * texel, 0.0),
        map.clip_from_relative * vec4f((across[1] - to_light * slopes.y) * texel, 0.0),
    );
    var lit = 0.0;
#ifdef PCSS
    let noise = pixel_noise(site.pixel);
    var blockers = vec2f(0.0);
    for (var tap = 0u; tap < TAPS; tap++) {
        // Denser towards the middle, where the casters of narrow penumbrae are.
        let point = disc_point(tap, TAPS, noise);
        let at = texel_of(center + steps * point * (length(point) * WIDEST_PENUMBRA));
        let depth = stored_depth(is_sun, map.layer, at.xy);
        let width = radius * select((depth - at.z) / (at.z + map.depth_scale), (depth - at.z) * map.depth_scale, is_sun) / texel;
        // Only a caster whose penumbra reaches this far counts.
        if depth > max(at.z, 0.0) && width + 2.0 >= dot(point, point) * WIDEST_PENUMBRA {
            blockers += vec2f(width, 1.0);
        }
    }
    let penumbra = clamp(blockers.x / max(blockers.y, 1.0), 1.0, WIDEST_PENUMBRA);
    for (var tap = 0u; tap < TAPS; tap++) {
        lit += compare(is_sun, map.layer, texel_of(center + steps * disc_point(tap, TAPS, noise) * penumbra));
    }
    return lit / f32(TAPS);
#else
    for (var tap = 0u; tap < 6u; tap++) {
        lit += compare(is_sun, map.layer, texel_of(center + steps * disc_point(tap, 6u, vec2f(0.0, 0.5)) * 1.3));
    }
    return lit / 6.0;
#endif
#endif
}

// Which of a sun's `count` cascades holds a site; `count` if none does.
fn cascade_at(first: u32, count: u32, site: Site) -> u32 {
    // Where frames are gathered, noise fades each cascade into the next.
    let fade = select(0.0, 0.1 * pixel_noise(site.pixel).y, view.sample > 0.0);
    let depth = dot(site.position, view.forward);
    var cascade = 0u;
    while cascade < count && depth > shadow_maps[first + cascade].reach * (1.0 - fade) {
        cascade++;
    }
    return cascade;
}

// Which of a lamp's six maps holds a direction from it: +X, -X, +Y, -Y, +Z, -Z.
fn cube_face(direction: vec3f) -> u32 {
    let size = abs(direction);
    let axis = select(select(2u, 1u, size.y >= size.z), 0u, size.x >= max(size.y, size.z));
    return axis * 2u + u32(direction[axis] < 0.0);
}
