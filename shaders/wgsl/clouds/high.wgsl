#define_import_path clouds::high

// Cirrus and contrails: sheets of ice, far above the low clouds. Lengths are in metres.

#import air::phases::henyey_greenstein
#import clouds::field::{MAP_PERIOD, cloudscape, map_at, noise_at}
#import common::random::{draw, start_draws}
#import sky::atmosphere::{PLANET, horizon_sine}
#import sky::state::sky

// Above the sea, in kilometres.
const CIRRUS_HEIGHT: f32 = 8.0;
const CONTRAIL_HEIGHT: f32 = 10.0;

// Each aircraft crosses the sky at this speed, in this many seconds, and then another comes.
const AIRSPEED: f32 = 240.0;
const CROSSING: f32 = 450.0;

// The way to a sheet from below it, and how many times its thickness the ray spends in it.
fn reach_sheet(ray: vec3f, height: f32) -> vec2f {
    let along = (PLANET + sky.altitude) * ray.y;
    let upwards = sqrt(along * along + max(height - sky.altitude, 0.0) * (2.0 * PLANET + height + sky.altitude));
    let is_seen = height > sky.altitude && ray.y > horizon_sine(sky.altitude);
    return vec2f(1000.0 * (upwards - along), min((PLANET + height) / max(upwards, 1.0), 4.0) * f32(is_seen));
}

// Banks of fibres, which the wind draws out and bends.
fn cirrus_depth(offset: vec2f) -> f32 {
    let at = (cloudscape.eye.xz + offset) / MAP_PERIOD;
    let bend = vec2f(map_at(at * 0.25).y, map_at(at * 0.25 + 0.4).y);
    let along = vec2f(dot(at, cloudscape.streak), dot(at, vec2f(-cloudscape.streak.y, cloudscape.streak.x))) + 0.022 * bend;
    let banks = map_at(along * vec2f(0.11, 0.24) + 0.2).y;
    let fibres = 0.6 * map_at(along * vec2f(0.3, 1.7)).y + 0.35 * map_at(along.yx * vec2f(4.5, 0.8) + along * 0.5).y;
    let amount = max(0.8 * banks + 0.55 * fibres + 3.6 * cloudscape.cirrus - 1.6, 0.0);
    return 0.11 * amount * amount / (1.0 + 0.6 * amount) * saturate(10.0 * cloudscape.cirrus);
}

// `blur` is the metres that a pixel covers.
fn contrail_depth(offset: vec2f, blur: f32) -> f32 {
    let noise = noise_at(vec3f(offset.x, 0.0, offset.y) / 2500.0);
    var depth = 0.0;
    for (var index = 0u; index < cloudscape.contrails; index++) {
        let flights = cloudscape.seconds / CROSSING + 0.55 + 0.382 * f32(index);
        var state = start_draws(index, u32(flights) % 8u);
        let angle = 6.2831853 * draw(&state);
        let heading = vec2f(cos(angle), sin(angle));
        let age = (fract(flights) - 0.4) * CROSSING - dot(offset, heading) / AIRSPEED;
        // It spreads, frays and fades.
        let width = 18.0 + 1.1 * max(age, 0.0);
        let aside = dot(offset, vec2f(-heading.y, heading.x)) - 24000.0 * (draw(&state) - 0.5) + 0.2 * width * noise.x;
        let seen = length(vec2f(width, 0.5 * blur));
        let fade = smoothstep(0.0, 3.0, age) * exp(-max(age, 0.0) / 170.0) * smoothstep(0.0, 0.15, min(fract(flights), 1.0 - fract(flights)));
        depth += 0.8 * fade * exp(0.25 * noise.y - aside * aside / (seen * seen)) * width / seen;
    }
    return depth;
}

// The opacity of both, and the distance to them.
fn high_clouds(ray: vec3f, pixel: f32) -> vec2f {
    let cirrus = reach_sheet(ray, CIRRUS_HEIGHT);
    let trails = reach_sheet(ray, CONTRAIL_HEIGHT);
    // Far off, the fibres are finer than pixels.
    let depth = cirrus_depth(ray.xz * cirrus.x) * cirrus.y * exp(-cirrus.x / 1.2e5) + contrail_depth(ray.xz * trails.x, pixel * trails.x * trails.y) * sqrt(trails.y);
    return vec2f(1.0 - exp(-depth), cirrus.x);
}

// Of ice crystals, with what they scatter several times.
fn ice_phase(cosine: f32) -> f32 {
    return 0.35 * henyey_greenstein(cosine, 0.8) + 0.5 * henyey_greenstein(cosine, 0.3) + 0.09;
}
