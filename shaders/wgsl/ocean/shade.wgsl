// Shades the sea over the "opaque" image, which also has the transparent surfaces that lie beyond
// the sea's surface. With UNDERWATER the eye may be in the water. With MSAA the result is
// drawn to a multisampled target and its depth.

#import air::table::{Slicing, apply_air, distance_to_slice, ray_start, remove_air}
#import common::color::{HALF_MAX, luminance}
#import common::math::PI
#import common::view::{clip_to_pixel, relative_position, view, view_ray}
#import gbuffer::read::load_depth
#import lighting::interiors::{building_at, distance_indoors}
#import ocean::daylight::{blurred_sky, light_at_surface}
#import ocean::glitter::mean_visible_normal
#import ocean::hit::{WaterHit, evaluate_water, load_water_hit}
#import ocean::light::{
    AMBIENT_SLANT, ambient_transmittance, depth_below_surface, refract_into_water,
}
#import ocean::state::{WATER_IOR, sea, smooth_ramp, water_fresnel}
#import shading::brdf::clamped_sampler

// This is 1 if every ray starts under water, and 0 if each pixel must be tested.
@group(0) @binding(1) var<uniform> parameters: u32;
@group(0) @binding(2) var opaque: texture_2d<f32>;
@group(0) @binding(3) var water_table: texture_2d_array<f32>;
@group(0) @binding(4) var<uniform> water_slicing: Slicing;

const FOAM_ALBEDO: f32 = 0.7;

// Returns the exposed light of the opaque image at a position, with the air in front of it removed.
fn opaque_at(pixel: vec2f, position: vec3f) -> vec3f {
    let light = textureSampleLevel(opaque, clamped_sampler, pixel / view.size, 0.0).rgb;
    return remove_air(light, pixel, position);
}

// Returns the light that a refracted ray finds, and in W how far that lies below the surface. The
// image is read where the ray would reach the depth of the surface straight behind the pixel. If
// something above the water is in the way there, the unrefracted pixel is used.
fn trace_refraction(
    pixel: vec2f,
    hit: WaterHit,
    direction: vec3f,
    behind: vec3f,
    max_depth: f32,
) -> vec4f {
    let drop = min(hit.position.y - behind.y, max_depth);
    let end = hit.position + direction * (drop / -direction.y);
    let clip = view.clip_from_relative * vec4f(end, 1.0);
    // Towards the image's edge the shift fades out.
    let shift = clip_to_pixel(vec4f(clip.xyz, max(clip.w, 1e-6))) - pixel;
    let to_edge = select(pixel, view.size - pixel, shift > vec2f(0.0));
    let margin = max(to_edge - 0.5, vec2f(1e-3)) * 0.5;
    let squares = shift * shift / (margin * margin);
    let refracted_pixel = pixel + shift * inverseSqrt(sqrt(1.0 + squares * squares));
    let depth = load_depth(refracted_pixel);
    let refracted_position = relative_position(floor(refracted_pixel) + 0.5, max(depth, 1e-20));
    let is_underwater = depth > 0.0 && depth < load_water_hit(refracted_pixel).depth;
    let position = select(behind, refracted_position, is_underwater);
    let light = opaque_at(select(pixel, refracted_pixel, is_underwater), position);
    let depth_below = clamp(hit.position.y - position.y, 0.0, max(max_depth, drop));
    return vec4f(light, depth_below);
}

// Shades the surface from above. `depth` is that of the opaque surface behind it, or 0 if there is
// none.
fn shade_from_above(pixel: vec2f, ray: vec3f, hit: WaterHit, depth: f32) -> vec3f {
    let behind = relative_position(pixel, max(depth, 1e-20));
    let grazing_thickness = 0.1 * distance(hit.position, behind) * f32(ray.y > -0.02);
    let thickness = select(1e4, max(hit.position.y - behind.y, grazing_thickness), depth > 0.0);
    let water = evaluate_water(hit, ray, thickness);
    let light = light_at_surface(water, pixel, hit.position, ray, false);
    let normal = mean_visible_normal(water, -ray);
    let refracted = refract(ray, normal, 1.0 / WATER_IOR);
    let down = vec3f(refracted.x, min(refracted.y, -0.2), refracted.z);
    let rise = hit.position.y - sea.level;

    // A crest is thin, so light from behind it passes through. Bubbles return light from near the
    // surface.
    let crest_height = smooth_ramp(-0.1 * sea.height, 0.6 * sea.height + 0.3, rise);
    let thinness = crest_height * saturate(2.0 * dot(water.slope, ray.xz));
    let light_travel = refract_into_water(light.to_light) * vec3f(1.0, -1.0, 1.0);
    let forward_lobe = pow(saturate(dot(refracted, light_travel)), 6.0);
    let backlight = light.entering * 0.5 + light.direct * forward_lobe * 0.6;
    let crest_light = backlight * thinness * 4.0 * luminance(sea.color);
    let bubble_light = light.entering * water.bubbles * 0.16;
    let scattered = (crest_light + bubble_light) * ambient_transmittance(3.0);
    var below = (sea.color * light.entering + scattered) / PI;
    if depth > 0.0 {
        let straight_behind = vec3f(behind.x, hit.position.y - thickness, behind.z);
        let max_depth = 1.15 * max(water.depth + rise, 0.0) + 0.3;
        let bed = trace_refraction(pixel, hit, down, straight_behind, max_depth);
        let transmittance = exp(-(sea.absorption + 2.0 * water.bubbles) * (bed.w / -down.y));
        let reaches_bed = transmittance * ambient_transmittance(bed.w);
        below = bed.rgb * transmittance + below * (1.0 - reaches_bed);
    }
    let fresnel = water_fresnel(saturate(dot(normal, -ray)), WATER_IOR);
    let reflection = blurred_sky(reflect(ray, normal), dot(water.variance, vec2f(1.0)));
    let without_foam = mix(below, reflection, fresnel) + light.specular;
    let lump_shading = 1.0 + dot(water.lumps, vec2f(0.45, 0.2));
    let foam_light = light.irradiance * (FOAM_ALBEDO / PI * lump_shading);
    let with_foam = mix(without_foam, foam_light, water.foam);
    let unshaded = textureLoad(opaque, vec2u(pixel), 0).rgb;
    return mix(unshaded, apply_air(with_foam, pixel, hit.position), water.presence);
}

// Shades the surface from below. The world above shows inside Snell's window, and outside it the
// deep water is reflected.
fn shade_from_below(pixel: vec2f, ray: vec3f, hit: WaterHit) -> vec3f {
    let water = evaluate_water(hit, ray, 1e4);
    let light = light_at_surface(water, pixel, hit.position, ray, true);
    let normal = normalize(vec3f(-water.slope.x, 1.0, -water.slope.y));
    let cosine = clamp(dot(ray, normal), 0.0, 1.0);
    // Unresolved waves tilt the surface both ways, which softens the window's rim.
    let sine_squared = 1.0 - cosine * cosine;
    let tilt = sqrt(dot(water.variance, vec2f(0.5)) * sine_squared);
    let tilted_away = water_fresnel(saturate(cosine - tilt), 1.0 / WATER_IOR);
    let tilted_towards = water_fresnel(saturate(cosine + tilt), 1.0 / WATER_IOR);
    let fresnel = (tilted_away + tilted_towards) / 2.0;
    let refracted_cosine = sqrt(max(1.0 - WATER_IOR * WATER_IOR * sine_squared, 0.0));
    let refracted = (ray - normal * cosine) * WATER_IOR + normal * refracted_cosine;
    var above = blurred_sky(refracted, 0.1 * dot(water.variance, vec2f(1.0)));
    let distortion = water.slope * (0.05 * view.size.y);
    let distorted_pixel = clamp(pixel + distortion, vec2f(0.5), view.size - 0.5);
    let scene_depth = load_depth(distorted_pixel);
    if scene_depth > 0.0 && scene_depth < load_water_hit(distorted_pixel).depth {
        above = opaque_at(distorted_pixel, relative_position(distorted_pixel, scene_depth));
    }
    let downwards = saturate(-reflect(ray, normal).y);
    let deep_scale = (1.0 + AMBIENT_SLANT) / (PI * (1.0 + AMBIENT_SLANT * downwards));
    let deep_water = sea.color * light.entering * deep_scale;
    let foam_light = light.irradiance * ((1.0 - FOAM_ALBEDO) / PI);
    return mix(mix(above, deep_water, fresnel) + light.specular, foam_light, water.foam);
}

// Returns the exposed light that reaches the eye from a distance within the water. The first `dry`
// metres of the path are indoors.
fn apply_water(light: vec3f, pixel: vec2f, distance: f32, dry: f32) -> vec3f {
    let slice = min(distance_to_slice(water_slicing, distance), water_slicing.slices);
    let uv = pixel / view.size;
    let near_layer = max(i32(slice) - 1, 0);
    let near_light = textureSampleLevel(water_table, clamped_sampler, uv, near_layer, 0.0).rgb;
    let before = near_light * f32(slice >= 1.0);
    let after = textureSampleLevel(water_table, clamped_sampler, uv, i32(slice), 0.0).rgb;
    return light * exp(-sea.absorption * max(distance - dry, 0.0)) + mix(before, after, fract(slice));
}

struct Targets {
    @location(0) radiance: vec4f,
#ifdef MSAA
    @builtin(frag_depth) depth: f32,
#endif
}

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> Targets {
    let pixel = frag_coord.xy;
    let ray = view_ray(pixel);
    let hit = load_water_hit(pixel);
    let depth = load_depth(pixel);
    var is_surface_visible = hit.depth > depth;
    var is_underwater = false;
    var light = textureLoad(opaque, vec2u(pixel), 0);
    var out: Targets;
#ifdef UNDERWATER
    let start = ray_start(pixel);
    // A ray that never meets the surface stays on its side. With an infinite far plane, that is
    // under water if the ray descends.
    let is_infinite = abs(view.relative_from_clip[3].w) < 1e-12;
    let near_plane_depth = depth_below_surface(relative_position(pixel, 1.0));
    let starts_under = select(near_plane_depth > 0.0, ray.y < 0.0, is_infinite);
    is_underwater = parameters != 0u || select(starts_under, hit.is_from_below, hit.depth > 0.0);
    let opaque_position = relative_position(pixel, max(depth, 1e-20));
    var dry = 0.0;
#ifdef INTERIORS
    dry = distance_indoors(pixel, start, ray);
    if dry > 0.0 {
        let leaves_under = depth_below_surface(start + ray * dry) > 0.0;
        let ends_indoors = depth > hit.depth && building_at(pixel, opaque_position, -ray) != 0u;
        is_underwater = !ends_indoors && select(leaves_under, hit.is_from_below, hit.depth > 0.0);
    }
#endif
    if is_underwater {
        let end = select(opaque_position, hit.position, is_surface_visible);
        var far_light = vec3f(0.0);
        if is_surface_visible {
            far_light = shade_from_below(pixel, ray, hit);
        } else if depth > 0.0 {
            far_light = opaque_at(pixel, end);
        }
        let path_length = select(1e4, distance(end, start), is_surface_visible || depth > 0.0);
        light = vec4f(apply_water(far_light, pixel, path_length, dry), 1.0);
    }
#endif
#ifdef MSAA
    // Some samples of an edge may show the sea, though the pixel's centre does not.
    for (var side = 0; side < 4; side++) {
        let diagonal = vec2f(vec2i(side % 2, side / 2) * 2 - 1);
        let beside = clamp(pixel + diagonal, vec2f(0.5), view.size - 0.5);
        is_surface_visible = is_surface_visible || hit.depth > load_depth(beside);
    }
    out.depth = select(hit.depth, 1.0, is_underwater);
    if !is_surface_visible && !is_underwater {
        discard;
    }
#endif
    if is_surface_visible && !is_underwater {
        let depth_behind = select(0.0, depth, hit.depth > depth);
        light = vec4f(shade_from_above(pixel, ray, hit, depth_behind), 1.0);
    }
    out.radiance = vec4f(clamp(light.rgb, vec3f(0.0), vec3f(HALF_MAX)), light.a);
    return out;
}
