#define_import_path shading::lights

// Direct light: directional, point and spot lights as KHR_lights_punctual defines them, rectangular
// area lights, and measured (IES) profiles.

#import clouds::shade::cloud_shadow
#import common::color::{HALF_MAX, hue_to_rgb}
#import common::math::PI
#import common::view::{DEBUG_CASCADES, pixel_footprint, view}
#import lighting::grid::{froxel_address, froxels, grid}
#import lighting::interiors::buildings
#import ocean::light::{
    ambient_transmittance, caustic_intensity, depth_below_surface, direct_transmittance,
    local_light_transmittance,
}
#import shading::brdf::{BrdfTerms, evaluate_brdf}
#import shading::environment::evaluate_indirect
#import shading::hair::is_hair
#import shading::rectangle::evaluate_rectangle_light
#import shading::surface::{RECEIVES_SHADOWS, ShadingPoint, Surface}
#import shadow::contact::contact_shadow
#import shadow::filtering::{cascade_at, cube_face, shadow_tint, shadow_visibility}

struct Light {
    // The position relative to the eye.
    position: vec3f,
    // One over the range, or 0 if the range is unbounded.
    inverse_range: f32,
    // The light travels in this direction.
    direction: vec3f,
    is_directional: u32,
    // The intensity, in lux for a directional light, nits for a rectangle, and otherwise candela.
    intensity: vec3f,
    // The cone's fade is saturate(cosine * cone_scale + cone_offset) squared.
    cone_scale: f32,
    cone_offset: f32,
    // The radius in metres, or for a directional light the tangent of its angular radius.
    radius: f32,
    // The light affects the buildings numbered from x to y. 0 means outdoors.
    building_range: vec2u,
    // These locate its shadow maps: cascades, one map, or six cube faces.
    first_shadow_map: u32,
    shadow_map_count: u32,
    // X is where its profile starts, and Y is the number of half planes, or 0 if it has none.
    profile: vec2u,
    // These axes are a rectangle's half sides, and otherwise orient the profile.
    x_axis: vec3f,
    is_rectangle: u32,
    y_axis: vec3f,
    // This is 1 if clouds cast shadows in its light.
    has_cloud_shadows: u32,
}

@group(0) @binding(24) var<storage> lights: array<Light>;
@group(0) @binding(28) var<storage> profiles: array<f32>;

// See `IesProfile` in the formats crate.
const PROFILE_ANGLES: u32 = 361u;

// A light is treated as at least one millimetre away.
const MIN_DISTANCE_SQUARED: f32 = 1e-6;

// The light that one source sends to a point, before shadows.
struct IncidentLight {
    to_light: vec3f,
    // The factor on the light's intensity.
    attenuation: f32,
}

// Interpolates a light's profile bilinearly, and returns its relative intensity in a direction.
fn sample_profile(light: Light, direction: vec3f) -> f32 {
    let polar_angle = acos(clamp(dot(direction, light.direction), -1.0, 1.0));
    let row = min(polar_angle / PI, 0.99999) * f32(PROFILE_ANGLES - 1u);
    let azimuth = atan2(dot(direction, light.y_axis), dot(direction, light.x_axis) + 1e-20);
    let plane = (azimuth / (2.0 * PI) + 1.0) * f32(light.profile.y);
    let planes = (u32(plane) + vec2u(0u, 1u)) % light.profile.y;
    let indices = light.profile.x + planes * PROFILE_ANGLES + u32(row);
    let lower = vec2f(profiles[indices.x], profiles[indices.y]);
    let upper = vec2f(profiles[indices.x + 1u], profiles[indices.y + 1u]);
    let in_planes = mix(lower, upper, fract(row));
    return mix(in_planes.x, in_planes.y, fract(plane));
}

// Returns the fraction of each colour of a light that its shadow maps let through.
fn shadow_factor(light: Light, point: ShadingPoint, to_light: vec3f) -> vec3f {
    let is_sun = light.is_directional != 0u;
    // A light with six shadow maps has a cube map. The sun's maps are cascades.
    var map = select(0u, cube_face(-to_light), light.shadow_map_count == 6u);
    var tint = vec3f(1.0);
    if is_sun {
        map = cascade_at(light.first_shadow_map, light.shadow_map_count, point);
        if view.debug_view == DEBUG_CASCADES && map < light.shadow_map_count {
            tint = hue_to_rgb(select(f32(map) / 3.0, 1.0 / 6.0, map == 3u));
        }
    }
    if map == light.shadow_map_count || (point.flags & RECEIVES_SHADOWS) == 0u {
        return tint;
    }
#ifdef COLORED_SHADOWS
    tint *= shadow_tint(light.first_shadow_map + map, is_sun, point.position);
#endif
    return tint * shadow_visibility(
        light.first_shadow_map + map,
        is_sun,
        light.radius,
        point,
        to_light,
    );
}

// Applies a light's range, cone, profile and cloud shadows, but not its shadow maps.
fn incident_light(light: Light, point: ShadingPoint) -> IncidentLight {
    var to_light = -light.direction;
    var attenuation =
        f32(light.building_range.x <= point.building && point.building <= light.building_range.y);
    if light.is_directional == 0u {
        let offset = light.position - point.position;
        let distance_squared = max(dot(offset, offset), MIN_DISTANCE_SQUARED);
        to_light = offset * inverseSqrt(distance_squared);
        let range_ratio_squared = distance_squared * light.inverse_range * light.inverse_range;
        let cone = saturate(dot(light.direction, -to_light) * light.cone_scale + light.cone_offset);
        let window = saturate(1.0 - range_ratio_squared * range_ratio_squared);
        // A rectangle's falloff comes from its solid angle instead.
        let divisor = select(distance_squared, 1.0, light.is_rectangle != 0u);
        attenuation *= window * cone * cone / divisor;
#ifdef IES_PROFILES
        if light.profile.y != 0u {
            attenuation *= sample_profile(light, -to_light);
        }
#endif
    }
#ifdef SKY
    if light.has_cloud_shadows != 0u {
        attenuation *= cloud_shadow(point.position);
    }
#endif
    return IncidentLight(to_light, attenuation);
}

// Returns the light that a surface reflects from one source, in nits.
fn evaluate_light(light: Light, surface: Surface, terms: BrdfTerms, point: ShadingPoint) -> vec3f {
    let incident = incident_light(light, point);
    let to_light = incident.to_light;
    let attenuation = incident.attenuation;
    if attenuation == 0.0 {
        return vec3f(0.0);
    }
    var radiance = evaluate_brdf(surface, terms, point.to_eye, to_light);
#ifdef AREA_LIGHTS
    if light.is_rectangle != 0u {
        let offset = light.position - point.position;
        // Hair treats the rectangle as a point light with the same solid angle.
        let area = 4.0 * cross(light.x_axis, light.y_axis);
        let solid_angle = abs(dot(area, to_light)) / (dot(offset, offset) + length(area) / PI);
        let on_hair = radiance * solid_angle;
        let half_sides = mat2x3f(light.x_axis, light.y_axis);
        let on_surface = evaluate_rectangle_light(surface, terms, point.to_eye, offset, half_sides);
        radiance = select(on_surface, on_hair, is_hair(surface));
    }
#endif
    radiance *= light.intensity * attenuation;
#ifdef SHADOWS
    if light.shadow_map_count != 0u && any(radiance > vec3f(0.0)) {
        // Transmitted light looks up its shadow on the side that it falls on.
        var receiver = point;
        let is_translucent = surface.scattering > 0.0 || is_hair(surface);
        receiver.normal *= select(1.0, -1.0, is_translucent && dot(point.normal, to_light) < 0.0);
        radiance *= shadow_factor(light, receiver, to_light);
    }
#endif
#ifdef CONTACT_SHADOWS
    let is_sun = light.is_directional != 0u;
    let wants_contact =
        (is_sun || light.shadow_map_count == 0u) && (point.flags & RECEIVES_SHADOWS) != 0u;
    if wants_contact && any(radiance > vec3f(0.0)) && dot(point.normal, to_light) > 0.0 {
        let to_bulb = distance(light.position, point.position) - 2.5 * light.radius;
        radiance *= contact_shadow(point, to_light, select(to_bulb, 1e30, is_sun));
    }
#endif
    return radiance;
}

// Returns the fraction of a light that reaches a point `water_depth` metres under the sea.
fn underwater_attenuation(light: Light, point: ShadingPoint, water_depth: f32) -> vec3f {
    if light.is_directional == 0u {
        return local_light_transmittance(light.position - point.position, water_depth);
    }
    let filter_size = 1.5 * pixel_footprint(point.position);
    let caustics = caustic_intensity(point.position, -light.direction, water_depth, filter_size);
    return direct_transmittance(-light.direction, water_depth) * caustics;
}

// Returns the exposed light that a surface reflects and emits towards the eye.
fn shade(surface: Surface, terms: BrdfTerms, point: ShadingPoint) -> vec3f {
    var radiance = evaluate_indirect(surface, terms, point);
#ifdef SEA
    let water_depth = depth_below_surface(point.position) * f32(point.building == 0u);
    radiance *= ambient_transmittance(water_depth);
#endif
#ifdef LIGHTS
    let first_word = froxel_address(point.pixel, point.position);
    for (var word = 0u; word < grid.light_words; word++) {
        for (var pending = froxels[first_word + word]; pending != 0u; pending &= pending - 1u) {
            let light = lights[word * 32u + firstTrailingBit(pending)];
            var reflected = evaluate_light(light, surface, terms, point);
#ifdef SEA
            if water_depth > 0.0 && any(reflected > vec3f(0.0)) {
                reflected *= underwater_attenuation(light, point, water_depth);
            }
#endif
            radiance += reflected;
        }
    }
#endif
#ifdef INTERIORS
    radiance *= buildings[point.building].color;
#endif
    let emission = surface.emission * terms.coat_attenuation;
    return min(radiance * view.exposure + emission, vec3f(HALF_MAX));
}
