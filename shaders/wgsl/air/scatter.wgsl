#define_import_path air::scatter

// The light that something small in the air scatters towards the eye: fog, a drop or a particle.

#import air::phases::henyey_greenstein
#import lighting::grid::{froxel_at, froxels, grid}
#import lighting::interiors::buildings
#import shading::environment::{environment, sample_environment}
#import shading::lights::{Light, incidence, lights}
#import shading::surface::Site
#import shadow::filtering::{cascade_at, compare, cube_face, shadow_maps, texel_of}

const UP: vec3f = vec3f(0.0, 1.0, 0.0);

// In nits, from the environment. What fills the air hides the dark ground from itself, so the sky counts for more.
fn ambient_outside(ray: vec3f, anisotropy: f32) -> vec3f {
    let even = mix(sample_environment(UP, environment.last_mip), sample_environment(-UP, environment.last_mip), 0.2);
    let ahead = ray * sign(anisotropy);
    return mix(even, sample_environment(vec3f(ahead.x, max(ahead.y, 0.0) + 0.5, ahead.z), environment.last_mip), abs(anisotropy));
}

fn in_shadow_map(light: Light, site: Site, to_light: vec3f) -> f32 {
    let is_sun = light.directional != 0u;
    var map = select(0u, cube_face(-to_light), light.maps == 6u);
    if is_sun {
        map = cascade_at(light.first_map, light.maps, site);
    }
    if map == light.maps {
        return 1.0;
    }
    let own = shadow_maps[light.first_map + map];
    return compare(is_sun, own.layer, texel_of(own.clip_from_relative * vec4f(site.position, 1.0)));
}

// In nits, if it scatters all that it meets. The site stands for this many metres of its ray, over which a lamp's
// peak is spread.
fn scattered_light(site: Site, outside: vec3f, anisotropy: f32, metres: f32) -> vec3f {
    var nits = outside;
#ifdef INTERIORS
    nits = select(buildings[site.building].ambient, outside, site.building == 0u);
#endif
#ifdef LIGHTS
    let first = froxel_at(site.pixel, site.position);
    for (var word = 0u; word < grid.light_words; word++) {
        for (var left = froxels[first + word]; left != 0u; left &= left - 1u) {
            let light = lights[word * 32u + firstTrailingBit(left)];
            let arriving = incidence(light, site);
            var share = arriving.w;
            let squared = dot(light.position - site.position, light.position - site.position);
            if light.rectangle != 0u {
                let area = 4.0 * length(cross(light.x_axis, light.y_axis));
                share *= area * saturate(-dot(light.direction, arriving.xyz)) / (squared + 0.3 * area + 0.1 * metres * metres);
            } else if light.directional == 0u {
                share *= squared / (squared + light.radius * light.radius + 0.1 * metres * metres);
            }
#ifdef SHADOWS
            if light.maps != 0u && share > 0.0 {
                share *= in_shadow_map(light, site, arriving.xyz);
            }
#endif
            nits += light.intensity * (share * henyey_greenstein(-dot(site.to_eye, arriving.xyz), anisotropy));
        }
    }
#endif
#ifdef INTERIORS
    nits *= buildings[site.building].color;
#endif
    return nits;
}
