#define_import_path clouds::low

// The low clouds along a ray from the eye: marched through their volume, or with DOME as one sheet.

#import air::phases::henyey_greenstein
#import clouds::field::{MAP_PERIOD, SHAPE_PERIOD, Sample, billowing, cloudscape, cover_of, crossings, detailed, extinction_of, frayed, map_at, noise_at, place_of, sample_clouds, top_of}
#import shading::brdf::PI
#import sky::atmosphere::{from_disc, point_along, sky_light}
#import sky::state::sky

// What a ray has met.
struct Veil {
    // The light that it gathers for each unit of the body's illuminance, the sky's radiance and the land's.
    gathered: vec3f,
    opacity: f32,
    // The mean of the distances, weighted by what is seen there.
    distance: f32,
}

// Water takes a little red from light that diffuses through a deck.
const WATER: vec3f = vec3f(0.92, 1.0, 1.12);

// A ray ends when no more than this share passes.
const OPAQUE: f32 = 0.01;

// Those three lights at a point, behind optical depths towards the body and straight up.
fn scattered(cosine: f32, to_body: f32, above: f32, inside: f32, share: f32) -> vec3f {
    // Droplets throw light forwards, and it spreads and goes deeper each time (Wrenninge, Kulla and Lundqvist, 2013).
    let once = mix(henyey_greenstein(cosine, 0.8), henyey_greenstein(cosine, -0.25), 0.35) * exp(-to_body);
    let few_times = 0.55 * henyey_greenstein(cosine, 0.45) * exp(-0.3 * to_body);
    // After that it diffuses: in from the lit side, and down through the layer as two streams do.
    let sine = saturate(cloudscape.body.y);
    let from_side = 0.8 * exp(-0.19 * to_body);
    let from_top = sine * mix(0.4, 1.0, cloudscape.closure) / (1.0 + 0.1125 * max(above, to_body * sine));
    // Thin edges have little cloud around them to diffuse light from.
    let diffused = max(from_side, from_top) * mix(1.0 - 0.35 * exp(-3.0 * inside), 1.0, cloudscape.closure) / PI;
    let open = mix(0.5, 0.0, cloudscape.closure);
    return vec3f(once + few_times + diffused, mix(1.0 / (1.0 + 0.1125 * above), 1.0, open), 0.4 * (1.0 - share));
}

// Each step is some times as long as the last, so that near billows and far banks both cast shadows.
fn depth_to_body(place: vec3f, noise: f32) -> f32 {
    let reach = min((cloudscape.thickness - place.y) / max(cloudscape.body.y, 0.01), 2500.0);
    let growth = pow(1.0 + reach / 25.0, 1.0 / f32(cloudscape.light_steps));
    var depth = 0.0;
    var start = 25.0;
    for (var step = 0u; step < cloudscape.light_steps; step++) {
        let stride = start * (growth - 1.0);
        let there = place + cloudscape.body.xyz * (start - 25.0 + stride * mix(0.35, 0.55, noise));
        var sample = sample_clouds(there);
        if step < 2u {
            sample = detailed(sample, there);
        }
        depth += extinction_of(sample) * stride;
        start *= growth;
    }
    return depth;
}

// Where a ray from the eye enters the layer and leaves it.
fn layer_span(ray: vec3f, limit: f32) -> vec2f {
    let top = crossings(cloudscape.eye, vec3f(0.0), ray, cloudscape.thickness);
    let base = crossings(cloudscape.eye, vec3f(0.0), ray, 0.0);
    let start = select(max(top.x, 0.0), base.y, cloudscape.eye.y < 0.0);
    let end = select(top.y, base.x, base.x > 0.0 && base.x < base.y);
    return vec2f(start, min(min(end, limit), 3.0 * start + 40000.0));
}

fn march_volume(ray: vec3f, limit: f32, noise: vec2f) -> Veil {
    let span = layer_span(ray, limit);
    // Steps grow with the distance, at the rate that brings the last to the end.
    let growth = pow((span.y + 1500.0) / (span.x + 1500.0), 1.0 / f32(cloudscape.steps)) - 1.0;
    let cosine = dot(ray, cloudscape.body.xyz);
    var veil = Veil(vec3f(0.0), 0.0, 0.0);
    var way = span.x;
    for (var step = 0u; step < cloudscape.steps && way < span.y && veil.opacity < 1.0 - OPAQUE; step++) {
        let stride = min(max(growth * (way + 1500.0), 8.0), span.y - way);
        let place = place_of(cloudscape.eye, ray * (way + stride * noise.x));
        let sample = frayed(detailed(sample_clouds(place), place), place);
        // A loop, as not every GPU skips a branch that no pixel takes.
        for (var is_due = sample.inside > 0.0; is_due; is_due = false) {
            let seen = (1.0 - veil.opacity) * (1.0 - exp(-extinction_of(sample) * stride));
            let above = 0.7 * sample.overhead * sample.extinction;
            veil.gathered += seen * scattered(cosine, depth_to_body(place, noise.y), above, sample.inside, place.y / cloudscape.thickness);
            veil.distance += seen * way;
            veil.opacity += seen;
        }
        // Far from any cloud, whole steps are skipped.
        way += stride * (1.0 + floor(max(-sample.inside - 0.8, 0.0) * 60.0 / stride));
    }
    let opacity = min(veil.opacity / (1.0 - OPAQUE), 1.0);
    let total = max(veil.opacity, 1e-6);
    return Veil(veil.gathered * (opacity / total), opacity, veil.distance / total);
}

// The sheet's optical depth from its base to its top.
fn sheet_depth(at: vec2f) -> f32 {
    let place = vec3f(at.x, 0.0, at.y);
    let noise = noise_at(place / SHAPE_PERIOD).x + 0.3 * noise_at(place / SHAPE_PERIOD * 4.0).y;
    let cover = cover_of(map_at(at / MAP_PERIOD).x) + 0.8 * billowing() * noise;
    return 0.7 * cloudscape.extinction * cloudscape.thickness * top_of(cover) * saturate(cover);
}

fn look_at_sheet(ray: vec3f) -> Veil {
    let way = crossings(cloudscape.eye, vec3f(0.0), ray, 0.0).y;
    let at = cloudscape.eye.xz + ray.xz * way;
    let own = sheet_depth(at);
    let opacity = min((1.0 - exp(-own / max(ray.y, 0.2))) / (1.0 - OPAQUE), 1.0);
    // The side that faces the eye shows as the sheet thickens along the ray.
    let side = sheet_depth(at - ray.xz * (0.05 * way) + cloudscape.body.xz * 160.0);
    let to_body = 0.25 * min(own, side) + 0.3 * side;
    return Veil(opacity * scattered(dot(ray, cloudscape.body.xyz), to_body, 0.6 * own, own / 8.0, 0.2), opacity, way);
}

fn low_clouds(ray: vec3f, limit: f32, noise: vec2f) -> Veil {
#ifdef DOME
    return look_at_sheet(ray);
#else
    return march_volume(ray, limit, noise);
#endif
}

// The body's light through the air, some metres along a ray and this many above that.
fn body_light(ray: vec3f, way: f32, rise: f32) -> vec3f {
    let point = point_along(sky.altitude, ray, way / 1000.0);
    return cloudscape.body.w * from_disc(point.w + rise / 1000.0, dot(point.xyz, cloudscape.body.xyz));
}

// About the mean of the sky above.
fn mean_sky() -> vec3f {
    let side = normalize(cloudscape.body.xz + vec2f(1e-6, 0.0)) * 0.94;
    let low = sky_light(vec3f(-side.x, 0.34, -side.y)) + sky_light(vec3f(side.y, 0.34, -side.x)) + sky_light(vec3f(side.x, 0.34, side.y));
    return 0.45 * sky_light(vec3f(side.y * 0.6, 0.826, -side.x * 0.6)) + 0.55 / 3.0 * low;
}

// The radiance that leaves the clouds.
fn veil_light(ray: vec3f, veil: Veil) -> vec3f {
    let lit = body_light(ray, veil.distance, cloudscape.thickness * mix(0.1, 0.7, cloudscape.closure));
    let struck = exp(-distance(ray.xz * veil.distance, cloudscape.flash.xy) / 900.0) + 0.03;
    let lumps = exp(-0.4 * noise_at(place_of(cloudscape.eye, ray * veil.distance) / SHAPE_PERIOD).x);
    let lightning = vec3f(0.85, 0.88, 1.3) * (cloudscape.flash.z * struck * lumps * veil.opacity);
    let diffused = mix(vec3f(1.0), WATER, cloudscape.closure);
    return (mat3x3f(lit, mean_sky(), sky.land) * veil.gathered * diffused + lightning) * cloudscape.tint;
}
