#define_import_path clouds::high

// Cirrus and contrails, as thin sheets of ice far above the low clouds. Lengths are in metres.

#import air::phases::henyey_greenstein
#import clouds::field::{WEATHER_MAP_PERIOD, cloud_layer, sample_cloud_noise, sample_weather_map}
#import common::math::{TAU, perpendicular, unit_circle}
#import common::random::{random_float, random_seed}
#import sky::atmosphere::{PLANET_RADIUS, horizon_sine}
#import sky::state::sky

// These two heights are above the sea, in kilometres.
const CIRRUS_HEIGHT: f32 = 8.0;
const CONTRAIL_HEIGHT: f32 = 10.0;

// Each aircraft crosses the sky at this speed for `CROSSING_SECONDS`, and then another one comes.
const AIRCRAFT_SPEED: f32 = 240.0;
const CROSSING_SECONDS: f32 = 450.0;

struct SheetHit {
    distance: f32,
    // The ray's path through the sheet is this many times the sheet's thickness. It is 0 for a
    // miss.
    slant: f32,
}

struct HighClouds {
    opacity: f32,
    distance: f32,
}

// Intersects a ray with a sheet from below.
fn intersect_sheet(ray: vec3f, height: f32) -> SheetHit {
    let along = (PLANET_RADIUS + sky.altitude) * ray.y;
    let clearance = max(height - sky.altitude, 0.0) * (2.0 * PLANET_RADIUS + height + sky.altitude);
    let half_chord = sqrt(along * along + clearance);
    let is_visible = height > sky.altitude && ray.y > horizon_sine(sky.altitude);
    let slant = min((PLANET_RADIUS + height) / max(half_chord, 1.0), 4.0) * f32(is_visible);
    return SheetHit(1000.0 * (half_chord - along), slant);
}

// Models cirrus as banks of fibres, which the wind stretches and bends.
fn cirrus_optical_depth(offset: vec2f) -> f32 {
    let uv = (cloud_layer.eye.xz + offset) / WEATHER_MAP_PERIOD;
    let bend = vec2f(sample_weather_map(uv * 0.25).y, sample_weather_map(uv * 0.25 + 0.4).y);
    let across_streak = perpendicular(cloud_layer.cirrus_direction);
    let in_wind =
        vec2f(dot(uv, cloud_layer.cirrus_direction), dot(uv, across_streak)) + 0.022 * bend;
    let banks = sample_weather_map(in_wind * vec2f(0.11, 0.24) + 0.2).y;
    let coarse_fibres = sample_weather_map(in_wind * vec2f(0.3, 1.7)).y;
    let fine_fibres = sample_weather_map(in_wind.yx * vec2f(4.5, 0.8) + in_wind * 0.5).y;
    let fibres = 0.6 * coarse_fibres + 0.35 * fine_fibres;
    let amount = max(0.8 * banks + 0.55 * fibres + 3.6 * cloud_layer.cirrus - 1.6, 0.0);
    return 0.11 * amount * amount / (1.0 + 0.6 * amount) * saturate(10.0 * cloud_layer.cirrus);
}

// A pixel covers `footprint` metres of the sheet.
fn contrail_optical_depth(offset: vec2f, footprint: f32) -> f32 {
    let noise = sample_cloud_noise(vec3f(offset.x, 0.0, offset.y) / 2500.0);
    var depth = 0.0;
    for (var index = 0u; index < cloud_layer.contrails; index++) {
        let flights = cloud_layer.seconds / CROSSING_SECONDS + 0.55 + 0.382 * f32(index);
        var rng = random_seed(index, u32(flights) % 8u);
        let angle = TAU * random_float(&rng);
        let heading = unit_circle(angle);
        let progress = fract(flights);
        let age = (progress - 0.4) * CROSSING_SECONDS - dot(offset, heading) / AIRCRAFT_SPEED;
        // A trail spreads, frays and fades as it ages.
        let width = 18.0 + 1.1 * max(age, 0.0);
        let track = 24000.0 * (random_float(&rng) - 0.5);
        let sideways = dot(offset, perpendicular(heading)) - track + 0.2 * width * noise.x;
        let blurred_width = length(vec2f(width, 0.5 * footprint));
        let end_fade = smoothstep(0.0, 0.15, min(progress, 1.0 - progress));
        let fade = smoothstep(0.0, 3.0, age) * exp(-max(age, 0.0) / 170.0) * end_fade;
        let profile = exp(0.25 * noise.y - sideways * sideways / (blurred_width * blurred_width));
        depth += 0.8 * fade * profile * width / blurred_width;
    }
    return depth;
}

// Returns the combined opacity of cirrus and contrails, and the distance to the cirrus.
fn high_clouds(ray: vec3f, pixel_angle: f32) -> HighClouds {
    let cirrus = intersect_sheet(ray, CIRRUS_HEIGHT);
    let trails = intersect_sheet(ray, CONTRAIL_HEIGHT);
    // Far off, the fibres are finer than pixels.
    let distance_fade = exp(-cirrus.distance / 1.2e5);
    let of_cirrus = cirrus_optical_depth(ray.xz * cirrus.distance) * cirrus.slant * distance_fade;
    let footprint = pixel_angle * trails.distance * trails.slant;
    let of_trails = contrail_optical_depth(ray.xz * trails.distance, footprint)
        * sqrt(trails.slant);
    let optical_depth = of_cirrus + of_trails;
    return HighClouds(1.0 - exp(-optical_depth), cirrus.distance);
}

// Approximates the phase function of ice crystals, with their multiple scattering.
fn ice_phase(cosine: f32) -> f32 {
    return 0.35 * henyey_greenstein(cosine, 0.8) + 0.5 * henyey_greenstein(cosine, 0.3) + 0.09;
}
