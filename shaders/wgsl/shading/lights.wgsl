#define_import_path shading::lights

// Directional, point and spot lights, as KHR_lights_punctual defines them; rectangles; and measured profiles.

#import clouds::shade::through_clouds
#import common::color::{HALF_MAX, rainbow}
#import common::view::{DEBUG_CASCADES, pixel_span, view}
#import lighting::grid::{froxel_at, froxels, grid}
#import lighting::interiors::buildings
#import ocean::light::{ambient_below, direct_below, focus, lamp_below, sunk_at}
#import shading::brdf::{PI, Response, reflect_light}
#import shading::environment::reflect_environment
#import shading::hair::is_hair
#import shading::rectangle::reflect_rectangle
#import shading::surface::{RECEIVES, Site, Surface}
#import shadow::contact::past_contacts
#import shadow::filtering::{cascade_at, cube_face, tint_at, visibility}

struct Light {
    // Relative to the eye.
    position: vec3f,
    // 0 if unbounded.
    inverse_range: f32,
    // Where the light travels.
    direction: vec3f,
    directional: u32,
    // Lux, candela or nits.
    intensity: vec3f,
    // The cone's fade is saturate(cosine * cone_scale + cone_offset) squared.
    cone_scale: f32,
    cone_offset: f32,
    // In metres, or as a tangent if it is directional.
    radius: f32,
    // It lights the buildings from the first of these to the last. 0 is the outside.
    scope: vec2u,
    first_map: u32,
    maps: u32,
    // Where its profile starts, and its number of half planes; 0 if it has none.
    profile: vec2u,
    // A rectangle's half sides, or else the lamp's X and Y axes.
    x_axis: vec3f,
    rectangle: u32,
    y_axis: vec3f,
    // Whether the clouds stand in its way.
    clouded: u32,
}

@group(0) @binding(24) var<storage> lights: array<Light>;
@group(0) @binding(28) var<storage> profiles: array<f32>;

// See `Profile` in the formats crate.
const PROFILE_ANGLES: u32 = 361u;

// A light is treated as this far away at least, squared: one millimetre.
const MIN_DISTANCE_SQUARED: f32 = 1e-6;

fn profile_share(light: Light, direction: vec3f) -> f32 {
    let row = min(acos(clamp(dot(direction, light.direction), -1.0, 1.0)) / PI, 0.99999) * f32(PROFILE_ANGLES - 1u);
    let turn = atan2(dot(direction, light.y_axis), dot(direction, light.x_axis) + 1e-20);
    let plane = (turn / (2.0 * PI) + 1.0) * f32(light.profile.y);
    let at = light.profile.x + (u32(plane) + vec2u(0u, 1u)) % light.profile.y * PROFILE_ANGLES + u32(row);
    let both = mix(vec2f(profiles[at.x], profiles[at.y]), vec2f(profiles[at.x + 1u], profiles[at.y + 1u]), fract(row));
    return mix(both.x, both.y, fract(plane));
}

fn shadow(light: Light, site: Site, to_light: vec3f) -> vec3f {
    let is_sun = light.directional != 0u;
    var map = select(0u, cube_face(-to_light), light.maps == 6u);
    var tint = vec3f(1.0);
    if is_sun {
        map = cascade_at(light.first_map, light.maps, site);
        if view.debug == DEBUG_CASCADES && map < light.maps {
            tint = rainbow(select(f32(map) / 3.0, 1.0 / 6.0, map == 3u));
        }
    }
    if map == light.maps || (site.marks & RECEIVES) == 0u {
        return tint;
    }
#ifdef TINTED
    tint *= tint_at(light.first_map + map, is_sun, site.position);
#endif
    return tint * visibility(light.first_map + map, is_sun, light.radius, site, to_light);
}

// The direction towards a light, and what multiplies its intensity, apart from its shadow map.
fn incidence(light: Light, site: Site) -> vec4f {
    var to_light = -light.direction;
    var falloff = f32(light.scope.x <= site.building && site.building <= light.scope.y);
    if light.directional == 0u {
        let offset = light.position - site.position;
        let squared = max(dot(offset, offset), MIN_DISTANCE_SQUARED);
        to_light = offset * inverseSqrt(squared);
        let reach = squared * light.inverse_range * light.inverse_range;
        let cone = saturate(dot(light.direction, -to_light) * light.cone_scale + light.cone_offset);
        falloff *= saturate(1.0 - reach * reach) * cone * cone / select(squared, 1.0, light.rectangle != 0u);
#ifdef PROFILES
        if light.profile.y != 0u {
            falloff *= profile_share(light, -to_light);
        }
#endif
    }
#ifdef SKY
    if light.clouded != 0u {
        falloff *= through_clouds(site.position);
    }
#endif
    return vec4f(to_light, falloff);
}

fn reflect_one_light(light: Light, surface: Surface, response: Response, site: Site) -> vec3f {
    let arriving = incidence(light, site);
    let to_light = arriving.xyz;
    let falloff = arriving.w;
    if falloff == 0.0 {
        return vec3f(0.0);
    }
    var nits = reflect_light(surface, response, site.to_eye, to_light);
#ifdef RECTANGLES
    if light.rectangle != 0u {
        let offset = light.position - site.position;
        // Hair takes it as a point with its solid angle.
        let area = 4.0 * cross(light.x_axis, light.y_axis);
        let on_hair = nits * (abs(dot(area, to_light)) / (dot(offset, offset) + length(area) / PI));
        nits = select(reflect_rectangle(surface, response, site.to_eye, offset, mat2x3f(light.x_axis, light.y_axis)), on_hair, is_hair(surface));
    }
#endif
    nits *= light.intensity * falloff;
#ifdef SHADOWS
    if light.maps != 0u && any(nits > vec3f(0.0)) {
        // Light that passes through is looked up on the side that it falls on.
        var facing = site;
        facing.normal *= select(1.0, -1.0, (surface.scattering > 0.0 || is_hair(surface)) && dot(site.normal, to_light) < 0.0);
        nits *= shadow(light, facing, to_light);
    }
#endif
#ifdef CONTACT
    let is_sun = light.directional != 0u;
    if (is_sun || light.maps == 0u) && (site.marks & RECEIVES) != 0u && any(nits > vec3f(0.0)) && dot(site.normal, to_light) > 0.0 {
        nits *= past_contacts(site, to_light, select(distance(light.position, site.position) - 2.5 * light.radius, 1e30, is_sun));
    }
#endif
    return nits;
}

// The share of a light that gets to a site under so many metres of the sea.
fn under_water(light: Light, site: Site, sunk: f32) -> vec3f {
    if light.directional == 0u {
        return lamp_below(light.position - site.position, sunk);
    }
    return direct_below(-light.direction, sunk) * focus(site.position, -light.direction, sunk, 1.5 * pixel_span(site.position));
}

// The exposed light that a surface reflects and emits towards the eye.
fn shade(surface: Surface, response: Response, site: Site) -> vec3f {
    var nits = reflect_environment(surface, response, site);
#ifdef SEA
    let sunk = sunk_at(site.position) * f32(site.building == 0u);
    nits *= ambient_below(sunk);
#endif
#ifdef LIGHTS
    let first = froxel_at(site.pixel, site.position);
    for (var word = 0u; word < grid.light_words; word++) {
        for (var left = froxels[first + word]; left != 0u; left &= left - 1u) {
            let light = lights[word * 32u + firstTrailingBit(left)];
            var own = reflect_one_light(light, surface, response, site);
#ifdef SEA
            if sunk > 0.0 && any(own > vec3f(0.0)) {
                own *= under_water(light, site, sunk);
            }
#endif
            nits += own;
        }
    }
#endif
#ifdef INTERIORS
    nits *= buildings[site.building].color;
#endif
    return min(nits * view.exposure + surface.emission * response.under_coat, vec3f(HALF_MAX));
}
