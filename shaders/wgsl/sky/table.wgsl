// Fills the sky table: the radiance in every direction from the eye. With SKYBOX it is a gradient.

#import air::phases::henyey_greenstein
#import common::color::{HALF_MAX, luminance}
#import sky::atmosphere::{PLANET, TABLE_SIZE, distance_to_land, distance_to_top, table_ray, through_to_space, through_way}
#import sky::state::{sky, space}

const STEPS: u32 = 32u;

// In nits: the airglow overhead, the zodiacal light at the ecliptic's pole, and the starlight at the galaxy's.
const AIRGLOW: vec3f = vec3f(0.95e-4, 1.25e-4, 1.05e-4);
const ZODIACAL: vec3f = vec3f(0.52e-4, 0.5e-4, 0.46e-4);
const STARLIGHT: vec3f = vec3f(0.38e-4, 0.45e-4, 0.7e-4);
const AIRGLOW_HEIGHT: f32 = 90.0;

// The glows of the night, in nits.
fn night_floor(ray: vec3f) -> vec3f {
    // Van Rhijn's law: a slanting ray stays longer in a thin shell.
    let reach = PLANET / (PLANET + AIRGLOW_HEIGHT);
    let airglow = inverseSqrt(1.0 - reach * reach * (1.0 - ray.y * ray.y));
    let elongation = max(acos(clamp(dot(ray, sky.bodies[0].xyz), -1.0, 1.0)), 0.3);
    let dust = 1.0 + (1.2 + 7.0 * pow(elongation, -2.2)) * exp(-abs(dot(ray, sky.ecliptic_pole)) / 0.22);
    let stars = 1.0 + 1.5 * exp(-abs((space.galactic_from_world * ray).z) / 0.3);
    let all = mat3x3f(AIRGLOW * airglow, ZODIACAL * dust, STARLIGHT * stars);
    // What the air takes from these it scatters, from their mean over the upper half of the sphere.
    let mean = mat3x3f(AIRGLOW * 1.7, ZODIACAL * 2.0, STARLIGHT * 1.4);
    return mix(0.5 * (mean * sky.night_glows), all * sky.night_glows, through_to_space(sky.altitude, ray.y));
}

fn gradient(ray: vec3f) -> vec3f {
    let sun = sky.bodies[0].xyz;
    let low = exp(-4.0 * abs(ray.y));
    let twilight = exp(-sun.y * sun.y / 0.03) * low * saturate(0.55 + 0.6 * dot(ray, sun));
    let air = mix(mix(sky.zenith, sky.horizon, low), vec3f(3.4, 1.15, 0.25) * luminance(sky.horizon), twilight);
    let clear = air * (0.95 + 0.6 * henyey_greenstein(dot(ray, sun), 0.65) * smoothstep(-0.3, 0.0, sun.y));
    return mix(clear, clear * sky.deck_shade + sky.deck, low * low);
}

@fragment
fn fragment(@builtin(position) texel: vec4f) -> @location(0) vec4f {
    let ray = table_ray(texel.xy);
    let is_land = texel.y > TABLE_SIZE.y;
#ifdef SKYBOX
    let light = mix(gradient(ray), sky.land, smoothstep(0.0, 0.12, -ray.y)) + night_floor(ray) * (f32(!is_land) / sky.unit);
#else
    let way = select(distance_to_top(sky.altitude, ray.y), distance_to_land(sky.altitude, ray.y), is_land);
    let air = through_way(ray, way, STEPS);
    let light = air.light + select(night_floor(ray) / sky.unit, air.passed * sky.land, is_land);
#endif
    return vec4f(min(light, vec3f(HALF_MAX)), 1.0);
}
