#define_import_path sky::atmosphere

// Hillaire, "A Scalable and Production Ready Sky and Atmosphere Rendering Technique" (2020), with the Earth of that
// paper. Lengths are in kilometres, and the eye stands above the planet's middle.

#import air::phases::{cornette_shanks, rayleigh_phase}
#import shading::brdf::{PI, clamped_sampler}
#import sky::state::sky

const PLANET: f32 = 6360.0;
const AIR_TOP: f32 = 100.0;
// From the top of the air to the horizon.
const TOP_HORIZON: f32 = 1132.2544;
const DISC_RADIUS: f32 = 0.00465;

// Per kilometre. Rayleigh's is at 655, 555 and 450 nm, and the ozone's at 620, 555 and 450. The paper takes red at
// 680, beyond the ozone's band, which turns twilight magenta.
const RAYLEIGH: vec3f = vec3f(6.74e-3, 13.08e-3, 30.26e-3);
const RAYLEIGH_HEIGHT: f32 = 8.0;
const MIE_HEIGHT: f32 = 1.2;
const MIE_ALBEDO: f32 = 0.9;
const MIE_COSINE: f32 = 0.8;
const OZONE: vec3f = vec3f(2.15e-3, 1.8e-3, 0.11e-3);

const DEPTH_SIZE: vec2f = vec2f(256.0, 64.0);
const MULTIPLE_SIZE: vec2f = vec2f(48.0, 16.0);
// The sky table's columns, and its rows above the horizon and below.
const TABLE_SIZE: vec3f = vec3f(192.0, 104.0, 24.0);

// Optical depths to the top of the air, which interpolate better than transmittances.
@group(0) @binding(72) var depth_table: texture_2d<f32>;
// The base-2 logarithm of the radiance that has scattered twice or more, for each lux.
@group(0) @binding(73) var multiple_table: texture_2d<f32>;
@group(0) @binding(74) var sky_table: texture_2d<f32>;

// Per kilometre.
struct Medium {
    rayleigh: vec3f,
    mie: f32,
    extinction: vec3f,
}

fn medium_at(height: f32) -> Medium {
    let rayleigh = RAYLEIGH * exp(-height / RAYLEIGH_HEIGHT);
    let mie = sky.haze / MIE_HEIGHT * exp(-height / MIE_HEIGHT);
    return Medium(rayleigh, mie * MIE_ALBEDO, rayleigh + mie + OZONE * max(1.0 - abs(height - 25.0) / 15.0, 0.0));
}

fn horizon_distance(height: f32) -> f32 {
    return sqrt(height * (2.0 * PLANET + height));
}

// The sine of the horizon's elevation.
fn horizon_sine(height: f32) -> f32 {
    return -horizon_distance(height) / (PLANET + height);
}

fn distance_to_top(height: f32, sine: f32) -> f32 {
    let along = (PLANET + height) * sine;
    return sqrt(along * along + max(AIR_TOP - height, 0.0) * (2.0 * PLANET + AIR_TOP + height)) - along;
}

// For a ray below the horizon.
fn distance_to_land(height: f32, sine: f32) -> f32 {
    let along = (PLANET + height) * sine;
    let squared = height * (2.0 * PLANET + height);
    return squared / max(sqrt(max(along * along - squared, 0.0)) - along, 1e-6);
}

// The direction that is up, and the height, some way along a ray that starts at a height.
fn point_along(height: f32, ray: vec3f, way: f32) -> vec4f {
    let radius = PLANET + height;
    let rise = way * (way + 2.0 * radius * ray.y);
    let there = sqrt(radius * radius + rise);
    return vec4f((ray * way + vec3f(0.0, radius, 0.0)) / there, max(height + rise / (there + radius), 0.0));
}

// A table's first and last texels lie at 0 and 1.
fn sample_table(table: texture_2d<f32>, size: vec2f, at: vec2f) -> vec3f {
    return textureSampleLevel(table, clamped_sampler, (at * (size - 1.0) + 0.5) / size, 0.0).rgb;
}

// The share of light from space that arrives from an elevation with this sine, as if the planet were not there. The
// table is laid out as in Bruneton's "Precomputed Atmospheric Scattering: a New Implementation" (2017).
fn through_to_space(height: f32, sine: f32) -> vec3f {
    let horizon = horizon_distance(height);
    let least = AIR_TOP - height;
    let share = (distance_to_top(height, sine) - least) / (horizon + TOP_HORIZON - least);
    return exp(-sample_table(depth_table, DEPTH_SIZE, vec2f(share, horizon / TOP_HORIZON)));
}

// The same of a disc, which the planet may hide.
fn from_disc(height: f32, sine: f32) -> vec3f {
    return through_to_space(height, sine) * saturate(0.5 + (sine - horizon_sine(height)) / (2.0 * DISC_RADIUS));
}

fn multiple_scattering(height: f32, sine: f32) -> vec3f {
    let at = vec2f(0.5 + 0.5 * sign(sine) * sqrt(abs(sine)), sqrt(height / AIR_TOP));
    return exp2(sample_table(multiple_table, MULTIPLE_SIZE, at));
}

// What a stretch of a ray adds, and the share of what lies behind it that passes.
struct Stretch {
    light: vec3f,
    passed: vec3f,
}

// Lengthens a stretch of a ray from the eye by the air between two distances. Below the low clouds, this share of
// the direct light arrives.
fn through_step(so_far: Stretch, ray: vec3f, start: f32, end: f32, direct_share: f32) -> Stretch {
    let point = point_along(sky.altitude, ray, (start + end) / 2.0);
    let medium = medium_at(point.w);
    let scattering = medium.rayleigh + medium.mie;
    let under = saturate((sky.deck_altitude - point.w) / 0.3 + 0.5);
    // The clouds fill half of the sphere.
    var source = scattering * (sky.deck + sky.land * (1.0 - sky.deck_shade)) * (0.5 * under);
    for (var index = 0; index < 2; index++) {
        let body = sky.bodies[index];
        let sine = dot(point.xyz, body.xyz);
        let cosine = dot(ray, body.xyz);
        let once = medium.rayleigh * rayleigh_phase(cosine) + medium.mie * cornette_shanks(cosine, MIE_COSINE);
        source += body.w * once * from_disc(point.w, sine) * mix(1.0, direct_share, under);
        source += body.w * scattering * multiple_scattering(point.w, sine) * mix(1.0, sky.deck_shade, under);
    }
    let depth = medium.extinction * (end - start);
    let mean_passed = select((1.0 - exp(-depth)) / depth, vec3f(1.0), depth < vec3f(1e-3));
    return Stretch(so_far.light + so_far.passed * source * mean_passed * (end - start), so_far.passed * exp(-depth));
}

// The air from the eye to a distance. Steps are shortest where it is densest: near the eye, or looking down at the far end.
fn through_way(ray: vec3f, way: f32, steps: u32) -> Stretch {
    var stretch = Stretch(vec3f(0.0), vec3f(1.0));
    let falls = point_along(sky.altitude, ray, way).w < sky.altitude;
    for (var step = 0u; step < steps; step++) {
        let shares = vec2f(f32(step), f32(step + 1u)) / f32(steps);
        let ends = way * shares * select(shares, 2.0 - shares, falls);
        stretch = through_step(stretch, ray, ends.x, ends.y, sky.deck_shade);
    }
    return stretch;
}

// The sky table runs once round the compass, and its rows crowd towards the horizon from both sides.
fn table_ray(texel: vec2f) -> vec3f {
    let horizon = asin(horizon_sine(sky.altitude));
    let above = 1.0 - (texel.y - 0.5) / (TABLE_SIZE.y - 1.0);
    let below = (texel.y - 0.5 - TABLE_SIZE.y) / (TABLE_SIZE.z - 1.0);
    let from_horizon = select(-below * below * (PI / 2.0 + horizon), above * above * (PI / 2.0 - horizon), texel.y < TABLE_SIZE.y);
    let azimuth = ((texel.x - 0.5) / (TABLE_SIZE.x - 1.0) - 0.5) * 2.0 * PI;
    return vec3f(cos(azimuth), 0.0, sin(azimuth)) * cos(horizon + from_horizon) + vec3f(0.0, sin(horizon + from_horizon), 0.0);
}

// The radiance of the sky without its clouds and discs, and of the land below it.
fn sky_light(ray: vec3f) -> vec3f {
    let horizon = asin(horizon_sine(sky.altitude));
    let angle = asin(clamp(ray.y, -1.0, 1.0)) - horizon;
    let share = sqrt(abs(angle) / (PI / 2.0 - sign(angle) * horizon));
    let row = select(TABLE_SIZE.y + share * (TABLE_SIZE.z - 1.0), (1.0 - share) * (TABLE_SIZE.y - 1.0), angle >= 0.0);
    let column = (atan2(ray.z, ray.x + 1e-12) / (2.0 * PI) + 0.5) * (TABLE_SIZE.x - 1.0);
    let at = (vec2f(column, row) + 0.5) / vec2f(TABLE_SIZE.x, TABLE_SIZE.y + TABLE_SIZE.z);
    return textureSampleLevel(sky_table, clamped_sampler, at, 0.0).rgb;
}

// The share of the light from space that reaches the eye along a ray.
fn seen_of_space(ray: vec3f) -> vec3f {
    return through_to_space(sky.altitude, ray.y) * f32(ray.y > horizon_sine(sky.altitude));
}
