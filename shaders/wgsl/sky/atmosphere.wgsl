#define_import_path sky::atmosphere

// The atmosphere of Hillaire, "A Scalable and Production Ready Sky and Atmosphere Rendering
// Technique" (2020), with the Earth of that paper. Lengths are in kilometres, and the eye stands
// straight above the planet's centre. A variable named `sine` holds the sine of a ray's elevation
// above the horizontal.

#import air::phases::{cornette_shanks, rayleigh_phase}
#import common::math::PI
#import shading::brdf::clamped_sampler
#import sky::state::sky

const PLANET_RADIUS: f32 = 6360.0;
const TOP_HEIGHT: f32 = 100.0;
// This is the distance from the top of the atmosphere to the horizon.
const TOP_TO_HORIZON: f32 = 1132.2544;
// This is the angular radius of the sun and the moon.
const DISC_RADIUS: f32 = 0.00465;

// The coefficients are per kilometre. The Rayleigh coefficients are for 655, 555 and 450 nm, and
// the ozone coefficients for 620, 555 and 450 nm. The paper takes red at 680 nm, beyond the ozone's
// band, which turns twilight magenta.
const RAYLEIGH: vec3f = vec3f(6.74e-3, 13.08e-3, 30.26e-3);
const RAYLEIGH_HEIGHT: f32 = 8.0;
const MIE_HEIGHT: f32 = 1.2;
const MIE_ALBEDO: f32 = 0.9;
const MIE_ANISOTROPY: f32 = 0.8;
const OZONE: vec3f = vec3f(2.15e-3, 1.8e-3, 0.11e-3);

const DEPTH_TABLE_SIZE: vec2f = vec2f(256.0, 64.0);
const MULTIPLE_TABLE_SIZE: vec2f = vec2f(48.0, 16.0);
// These are the sky table's columns, its rows above the horizon, and its rows below.
const SKY_TABLE_SIZE: vec3f = vec3f(192.0, 104.0, 24.0);

// This holds optical depths to the top of the atmosphere, which interpolate better than
// transmittances.
@group(0) @binding(72) var optical_depth_table: texture_2d<f32>;
// This holds the base-2 logarithm of the radiance that has scattered twice or more, for each lux.
@group(0) @binding(73) var multi_scatter_table: texture_2d<f32>;
@group(0) @binding(74) var sky_table: texture_2d<f32>;

// The scattering and extinction coefficients at one height, per kilometre.
struct Medium {
    rayleigh: vec3f,
    mie: f32,
    extinction: vec3f,
}

fn medium_at(height: f32) -> Medium {
    let rayleigh = RAYLEIGH * exp(-height / RAYLEIGH_HEIGHT);
    let mie = sky.aerosol_depth / MIE_HEIGHT * exp(-height / MIE_HEIGHT);
    // The ozone layer peaks at 25 km.
    let ozone_density = max(1.0 - abs(height - 25.0) / 15.0, 0.0);
    return Medium(rayleigh, mie * MIE_ALBEDO, rayleigh + mie + OZONE * ozone_density);
}

fn horizon_distance(height: f32) -> f32 {
    return sqrt(height * (2.0 * PLANET_RADIUS + height));
}

// Returns the sine of the horizon's elevation.
fn horizon_sine(height: f32) -> f32 {
    return -horizon_distance(height) / (PLANET_RADIUS + height);
}

fn distance_to_top(height: f32, sine: f32) -> f32 {
    let along = (PLANET_RADIUS + height) * sine;
    let clearance = max(TOP_HEIGHT - height, 0.0) * (2.0 * PLANET_RADIUS + TOP_HEIGHT + height);
    return sqrt(along * along + clearance) - along;
}

// The ray must point below the horizon.
fn distance_to_ground(height: f32, sine: f32) -> f32 {
    let along = (PLANET_RADIUS + height) * sine;
    let horizon_squared = height * (2.0 * PLANET_RADIUS + height);
    return horizon_squared / max(sqrt(max(along * along - horizon_squared, 0.0)) - along, 1e-6);
}

struct AtmospherePoint {
    // This is the unit vector away from the planet's centre.
    up: vec3f,
    height: f32,
}

// Moves along a ray that starts at a height.
fn point_along(height: f32, ray: vec3f, distance: f32) -> AtmospherePoint {
    let radius = PLANET_RADIUS + height;
    let radius_squared_change = distance * (distance + 2.0 * radius * ray.y);
    let new_radius = sqrt(radius * radius + radius_squared_change);
    let up = (ray * distance + vec3f(0.0, radius, 0.0)) / new_radius;
    let new_height = max(height + radius_squared_change / (new_radius + radius), 0.0);
    return AtmospherePoint(up, new_height);
}

// Samples a table whose first and last texels lie at the coordinates 0 and 1.
fn sample_table(table: texture_2d<f32>, size: vec2f, coords: vec2f) -> vec3f {
    let uv = (coords * (size - 1.0) + 0.5) / size;
    return textureSampleLevel(table, clamped_sampler, uv, 0.0).rgb;
}

// Returns the fraction of light from space that arrives from an elevation, ignoring the planet. The
// table is laid out as in Bruneton's "Precomputed Atmospheric Scattering: a New Implementation"
// (2017).
fn transmittance_to_space(height: f32, sine: f32) -> vec3f {
    let horizon = horizon_distance(height);
    let min_distance = TOP_HEIGHT - height;
    let distance_range = horizon + TOP_TO_HORIZON - min_distance;
    let u = (distance_to_top(height, sine) - min_distance) / distance_range;
    let coords = vec2f(u, horizon / TOP_TO_HORIZON);
    return exp(-sample_table(optical_depth_table, DEPTH_TABLE_SIZE, coords));
}

// Returns the transmittance towards the sun or the moon, whose disc the planet may partly hide.
fn disc_transmittance(height: f32, sine: f32) -> vec3f {
    // This approximates the fraction of the disc that is above the horizon.
    let visible = saturate(0.5 + (sine - horizon_sine(height)) / (2.0 * DISC_RADIUS));
    return transmittance_to_space(height, sine) * visible;
}

fn multiple_scattering(height: f32, sine: f32) -> vec3f {
    let coords = vec2f(0.5 + 0.5 * sign(sine) * sqrt(abs(sine)), sqrt(height / TOP_HEIGHT));
    return exp2(sample_table(multi_scatter_table, MULTIPLE_TABLE_SIZE, coords));
}

// The light that a segment of a ray scatters towards the eye, and the segment's transmittance.
struct Scattering {
    light: vec3f,
    transmittance: vec3f,
}

// Extends a ray's integral by the air between two distances from the eye. Below the low clouds, the
// direct light is multiplied by `cloud_transmittance`.
fn integrate_step(
    accumulated: Scattering,
    ray: vec3f,
    start: f32,
    end: f32,
    cloud_transmittance: f32,
) -> Scattering {
    let point = point_along(sky.altitude, ray, (start + end) / 2.0);
    let medium = medium_at(point.height);
    let scattering = medium.rayleigh + medium.mie;
    let below_clouds = saturate((sky.cloud_altitude - point.height) / 0.3 + 0.5);
    // Below the clouds, the cloud layer fills half of the sphere of directions and the ground fills
    // the other half.
    let ambient = sky.cloud_radiance + sky.ground_radiance * (1.0 - sky.cloud_transmittance);
    var source = scattering * ambient * (0.5 * below_clouds);
    for (var index = 0; index < 2; index++) {
        let body = sky.bodies[index];
        let sine = dot(point.up, body.xyz);
        let cosine = dot(ray, body.xyz);
        let mie = medium.mie * cornette_shanks(cosine, MIE_ANISOTROPY);
        let single_scattering = medium.rayleigh * rayleigh_phase(cosine) + mie;
        let direct_shadow = mix(1.0, cloud_transmittance, below_clouds);
        let transmittance = disc_transmittance(point.height, sine);
        source += body.w * single_scattering * transmittance * direct_shadow;
        let mean_shadow = mix(1.0, sky.cloud_transmittance, below_clouds);
        let multiple = multiple_scattering(point.height, sine);
        source += body.w * scattering * multiple * mean_shadow;
    }
    let step_length = end - start;
    let optical_depth = medium.extinction * step_length;
    let exact_mean = (1.0 - exp(-optical_depth)) / optical_depth;
    let mean_transmittance = select(exact_mean, vec3f(1.0), optical_depth < vec3f(1e-3));
    let added = accumulated.transmittance * source * mean_transmittance * step_length;
    return Scattering(accumulated.light + added, accumulated.transmittance * exp(-optical_depth));
}

// Integrates the air from the eye to a distance. Steps are shortest where the air is densest: near
// the eye, or at the far end when looking down.
fn integrate_ray(ray: vec3f, distance: f32, steps: u32) -> Scattering {
    var result = Scattering(vec3f(0.0), vec3f(1.0));
    let descends = point_along(sky.altitude, ray, distance).height < sky.altitude;
    for (var step = 0u; step < steps; step++) {
        let fractions = vec2f(f32(step), f32(step + 1u)) / f32(steps);
        let ends = distance * fractions * select(fractions, 2.0 - fractions, descends);
        result = integrate_step(result, ray, ends.x, ends.y, sky.cloud_transmittance);
    }
    return result;
}

// Returns the direction of a texel of the sky table. The table runs once round the compass, and its
// rows crowd towards the horizon from both sides.
fn sky_table_direction(texel: vec2f) -> vec3f {
    let horizon = asin(horizon_sine(sky.altitude));
    let above = 1.0 - (texel.y - 0.5) / (SKY_TABLE_SIZE.y - 1.0);
    let below = (texel.y - 0.5 - SKY_TABLE_SIZE.y) / (SKY_TABLE_SIZE.z - 1.0);
    let angle_below = -below * below * (PI / 2.0 + horizon);
    let angle_above = above * above * (PI / 2.0 - horizon);
    let from_horizon = select(angle_below, angle_above, texel.y < SKY_TABLE_SIZE.y);
    let azimuth = ((texel.x - 0.5) / (SKY_TABLE_SIZE.x - 1.0) - 0.5) * 2.0 * PI;
    let elevation = horizon + from_horizon;
    let horizontal = vec3f(cos(azimuth), 0.0, sin(azimuth));
    return horizontal * cos(elevation) + vec3f(0.0, sin(elevation), 0.0);
}

// Returns the radiance of the sky without clouds, sun or moon, or of the ground below the horizon.
fn sky_radiance(ray: vec3f) -> vec3f {
    let horizon = asin(horizon_sine(sky.altitude));
    let angle = asin(clamp(ray.y, -1.0, 1.0)) - horizon;
    let fraction = sqrt(abs(angle) / (PI / 2.0 - sign(angle) * horizon));
    let row_below = SKY_TABLE_SIZE.y + fraction * (SKY_TABLE_SIZE.z - 1.0);
    let row_above = (1.0 - fraction) * (SKY_TABLE_SIZE.y - 1.0);
    let row = select(row_below, row_above, angle >= 0.0);
    let column = (atan2(ray.z, ray.x + 1e-12) / (2.0 * PI) + 0.5) * (SKY_TABLE_SIZE.x - 1.0);
    let size = vec2f(SKY_TABLE_SIZE.x, SKY_TABLE_SIZE.y + SKY_TABLE_SIZE.z);
    let uv = (vec2f(column, row) + 0.5) / size;
    return textureSampleLevel(sky_table, clamped_sampler, uv, 0.0).rgb;
}

// Returns the fraction of the light from space that reaches the eye along a ray.
fn space_visibility(ray: vec3f) -> vec3f {
    return transmittance_to_space(sky.altitude, ray.y) * f32(ray.y > horizon_sine(sky.altitude));
}
