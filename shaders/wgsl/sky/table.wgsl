// Fills the sky table: the radiance in every direction from the eye. With SKYBOX it is a gradient.

#import air::phases::henyey_greenstein
#import common::color::{HALF_MAX, luminance}
#import sky::atmosphere::{
    PLANET_RADIUS, SKY_TABLE_SIZE, distance_to_ground, distance_to_top, integrate_ray,
    sky_table_direction, transmittance_to_space,
}
#import sky::state::{sky, space}

const STEPS: u32 = 32u;

// These are in nits: the airglow overhead, the zodiacal light at the ecliptic's pole, and the
// starlight at the galaxy's pole.
const AIRGLOW: vec3f = vec3f(0.95e-4, 1.25e-4, 1.05e-4);
const ZODIACAL: vec3f = vec3f(0.52e-4, 0.5e-4, 0.46e-4);
const STARLIGHT: vec3f = vec3f(0.38e-4, 0.45e-4, 0.7e-4);
// The height of the glowing shell, in kilometres.
const AIRGLOW_HEIGHT: f32 = 90.0;

// Returns the faint glows of the night sky, in nits.
fn night_glow(ray: vec3f) -> vec3f {
    // By van Rhijn's law, a slanting ray stays longer in a thin shell.
    let radius_ratio = PLANET_RADIUS / (PLANET_RADIUS + AIRGLOW_HEIGHT);
    let airglow = inverseSqrt(1.0 - radius_ratio * radius_ratio * (1.0 - ray.y * ray.y));
    let elongation = max(acos(clamp(dot(ray, sky.bodies[0].xyz), -1.0, 1.0)), 0.3);
    let ecliptic_falloff = exp(-abs(dot(ray, sky.ecliptic_pole)) / 0.22);
    let zodiacal = 1.0 + (1.2 + 7.0 * pow(elongation, -2.2)) * ecliptic_falloff;
    let stars = 1.0 + 1.5 * exp(-abs((space.galactic_from_world * ray).z) / 0.3);
    let direct = mat3x3f(AIRGLOW * airglow, ZODIACAL * zodiacal, STARLIGHT * stars);
    // The air replaces the light that it removes from these glows by scattering their mean over the
    // upper hemisphere.
    let mean = mat3x3f(AIRGLOW * 1.7, ZODIACAL * 2.0, STARLIGHT * 1.4);
    let transmittance = transmittance_to_space(sky.altitude, ray.y);
    return mix(0.5 * (mean * sky.night_glows), direct * sky.night_glows, transmittance);
}

const TWILIGHT_COLOR: vec3f = vec3f(3.4, 1.15, 0.25);

fn skybox_gradient(ray: vec3f) -> vec3f {
    let sun = sky.bodies[0].xyz;
    let near_horizon = exp(-4.0 * abs(ray.y));
    let twilight = exp(-sun.y * sun.y / 0.03) * near_horizon * saturate(0.55 + 0.6 * dot(ray, sun));
    let base = mix(sky.zenith, sky.horizon, near_horizon);
    let air = mix(base, TWILIGHT_COLOR * luminance(sky.horizon), twilight);
    let sun_halo = 0.6 * henyey_greenstein(dot(ray, sun), 0.65) * smoothstep(-0.3, 0.0, sun.y);
    let clear = air * (0.95 + sun_halo);
    return mix(
        clear,
        clear * sky.cloud_transmittance + sky.cloud_radiance,
        near_horizon * near_horizon,
    );
}

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
    let ray = sky_table_direction(frag_coord.xy);
    let hits_ground = frag_coord.y > SKY_TABLE_SIZE.y;
#ifdef SKYBOX
    let daylight = mix(skybox_gradient(ray), sky.ground_radiance, smoothstep(0.0, 0.12, -ray.y));
    let light = daylight + night_glow(ray) * (f32(!hits_ground) / sky.unit);
#else
    let to_top = distance_to_top(sky.altitude, ray.y);
    let ray_length = select(to_top, distance_to_ground(sky.altitude, ray.y), hits_ground);
    let air = integrate_ray(ray, ray_length, STEPS);
    let background =
        select(night_glow(ray) / sky.unit, air.transmittance * sky.ground_radiance, hits_ground);
    let light = air.light + background;
#endif
    return vec4f(min(light, vec3f(HALF_MAX)), 1.0);
}
