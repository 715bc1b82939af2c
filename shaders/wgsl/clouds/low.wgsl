#define_import_path clouds::low

// The low clouds along a ray from the eye. They are ray marched through their volume, or with DOME
// drawn as one sheet.

#import air::phases::henyey_greenstein
#import clouds::field::{
    SHAPE_PERIOD, WEATHER_MAP_PERIOD, add_detail, add_fine_detail, billow_strength, cloud_cover,
    cloud_extinction, cloud_layer, cloud_top, intersect_level, sample_cloud_noise, sample_clouds,
    sample_weather_map, to_cloud_space,
}
#import common::math::PI
#import sky::atmosphere::{disc_transmittance, point_along, sky_radiance}
#import sky::state::sky

// The clouds that a ray has passed through.
struct CloudRay {
    // The weights of the sun's or moon's illuminance, the sky's radiance and the ground's radiance.
    light_weights: vec3f,
    opacity: f32,
    // This is the mean distance, weighted by how much of each step is visible.
    distance: f32,
}

// Water absorbs a little red from light that diffuses through an overcast layer.
const WATER_TINT: vec3f = vec3f(0.92, 1.0, 1.12);

// A ray ends when its transmittance falls to this.
const MIN_TRANSMITTANCE: f32 = 0.01;

// Returns the weights of the three lights of `CloudRay` at one point, from the optical depths
// towards the sun or moon and straight up.
fn scattering_weights(
    cosine: f32,
    depth_to_light: f32,
    depth_above: f32,
    inside: f32,
    height_fraction: f32,
) -> vec3f {
    // Droplets scatter light forwards. With each order it spreads wider and goes deeper (Wrenninge,
    // Kulla and Lundqvist, 2013).
    let dual_lobe = mix(henyey_greenstein(cosine, 0.8), henyey_greenstein(cosine, -0.25), 0.35);
    let single_scatter = dual_lobe * exp(-depth_to_light);
    let low_order = 0.55 * henyey_greenstein(cosine, 0.45) * exp(-0.3 * depth_to_light);
    // After that the light diffuses: in from the lit side, and down through the layer as in the
    // two-stream approximation.
    let sine = saturate(cloud_layer.light.y);
    let from_side = 0.8 * exp(-0.19 * depth_to_light);
    // The factor 0.1125 is ¾ (1 - g), for droplets whose mean scattering cosine g is 0.85.
    let two_stream = 1.0 + 0.1125 * max(depth_above, depth_to_light * sine);
    let from_top = sine * mix(0.4, 1.0, cloud_layer.overcast) / two_stream;
    // Thin edges have little cloud around them to diffuse light from.
    let powder = mix(1.0 - 0.35 * exp(-3.0 * inside), 1.0, cloud_layer.overcast);
    let diffused = max(from_side, from_top) * powder / PI;
    let openness = mix(0.5, 0.0, cloud_layer.overcast);
    let sky_weight = mix(1.0 / (1.0 + 0.1125 * depth_above), 1.0, openness);
    let ground_weight = 0.4 * (1.0 - height_fraction);
    return vec3f(single_scatter + low_order + diffused, sky_weight, ground_weight);
}

// This is the scale, in metres, from which the steps towards the light grow.
const FIRST_LIGHT_STEP: f32 = 25.0;

// Marches towards the sun or moon. The steps grow geometrically, so that both near billows and far
// banks cast shadows.
fn optical_depth_to_light(position: vec3f, noise: f32) -> f32 {
    let to_top = (cloud_layer.thickness - position.y) / max(cloud_layer.light.y, 0.01);
    let max_distance = min(to_top, 2500.0);
    let growth = pow(1.0 + max_distance / FIRST_LIGHT_STEP, 1.0 / f32(cloud_layer.light_steps));
    var optical_depth = 0.0;
    var start = FIRST_LIGHT_STEP;
    for (var step = 0u; step < cloud_layer.light_steps; step++) {
        let stride = start * (growth - 1.0);
        let distance = start - FIRST_LIGHT_STEP + stride * mix(0.35, 0.55, noise);
        let sample_position = position + cloud_layer.light.xyz * distance;
        var sample = sample_clouds(sample_position);
        if step < 2u {
            sample = add_detail(sample, sample_position);
        }
        optical_depth += cloud_extinction(sample) * stride;
        start *= growth;
    }
    return optical_depth;
}

// Returns the distances at which a ray from the eye enters and leaves the cloud layer.
fn layer_span(ray: vec3f, max_distance: f32) -> vec2f {
    let top = intersect_level(cloud_layer.eye, vec3f(0.0), ray, cloud_layer.thickness);
    let base = intersect_level(cloud_layer.eye, vec3f(0.0), ray, 0.0);
    let start = select(max(top.x, 0.0), base.y, cloud_layer.eye.y < 0.0);
    let end = select(top.y, base.x, base.x > 0.0 && base.x < base.y);
    return vec2f(start, min(min(end, max_distance), 3.0 * start + 40000.0));
}

// Steps along a view ray are proportional to the distance plus this many metres.
const STEP_SCALE: f32 = 1500.0;

fn march_volume(ray: vec3f, max_distance: f32, noise: vec2f) -> CloudRay {
    let span = layer_span(ray, max_distance);
    // The steps grow with the distance, at the rate that brings the last one to the end.
    let ratio = (span.y + STEP_SCALE) / (span.x + STEP_SCALE);
    let growth = pow(ratio, 1.0 / f32(cloud_layer.steps)) - 1.0;
    let cosine = dot(ray, cloud_layer.light.xyz);
    var clouds = CloudRay(vec3f(0.0), 0.0, 0.0);
    var distance = span.x;
    for (
        var step = 0u;
        step < cloud_layer.steps && distance < span.y && clouds.opacity < 1.0 - MIN_TRANSMITTANCE;
        step++
    ) {
        let stride = min(max(growth * (distance + STEP_SCALE), 8.0), span.y - distance);
        let position = to_cloud_space(cloud_layer.eye, ray * (distance + stride * noise.x));
        let sample = add_fine_detail(add_detail(sample_clouds(position), position), position);
        // This `if` is written as a loop, because not every GPU skips a branch that no pixel takes.
        for (var is_inside = sample.inside > 0.0; is_inside; is_inside = false) {
            let step_opacity = 1.0 - exp(-cloud_extinction(sample) * stride);
            let weight = (1.0 - clouds.opacity) * step_opacity;
            let depth_above = 0.7 * sample.thickness_above * sample.extinction;
            let to_light = optical_depth_to_light(position, noise.y);
            let height_fraction = position.y / cloud_layer.thickness;
            let weights = scattering_weights(
                cosine,
                to_light,
                depth_above,
                sample.inside,
                height_fraction,
            );
            clouds.light_weights += weight * weights;
            clouds.distance += weight * distance;
            clouds.opacity += weight;
        }
        // Far from any cloud, skip whole steps.
        let empty_distance = max(-sample.inside - 0.8, 0.0) * 60.0;
        distance += stride * (1.0 + floor(empty_distance / stride));
    }
    let opacity = min(clouds.opacity / (1.0 - MIN_TRANSMITTANCE), 1.0);
    let total = max(clouds.opacity, 1e-6);
    return CloudRay(clouds.light_weights * (opacity / total), opacity, clouds.distance / total);
}

// Returns the sheet's optical depth from its base to its top.
fn sheet_optical_depth(horizontal: vec2f) -> f32 {
    let position = vec3f(horizontal.x, 0.0, horizontal.y);
    let shape_position = position / SHAPE_PERIOD;
    let detail = sample_cloud_noise(shape_position * 4.0).y;
    let noise = sample_cloud_noise(shape_position).x + 0.3 * detail;
    let map_cover = cloud_cover(sample_weather_map(horizontal / WEATHER_MAP_PERIOD).x);
    let cover = map_cover + 0.8 * billow_strength() * noise;
    return 0.7 * cloud_layer.extinction * cloud_layer.thickness * cloud_top(
        cover,
    ) * saturate(cover);
}

fn sample_sheet(ray: vec3f) -> CloudRay {
    let distance = intersect_level(cloud_layer.eye, vec3f(0.0), ray, 0.0).y;
    let horizontal = cloud_layer.eye.xz + ray.xz * distance;
    let optical_depth = sheet_optical_depth(horizontal);
    let exponent = -optical_depth / max(ray.y, 0.2);
    let opacity = min((1.0 - exp(exponent)) / (1.0 - MIN_TRANSMITTANCE), 1.0);
    // The side that faces the eye shows as the sheet thickens along the ray.
    let side_position = horizontal - ray.xz * (0.05 * distance) + cloud_layer.light.xz * 160.0;
    let side_depth = sheet_optical_depth(side_position);
    let depth_to_light = 0.25 * min(optical_depth, side_depth) + 0.3 * side_depth;
    let cosine = dot(ray, cloud_layer.light.xyz);
    let inside = optical_depth / 8.0;
    let weights = scattering_weights(cosine, depth_to_light, 0.6 * optical_depth, inside, 0.2);
    return CloudRay(opacity * weights, opacity, distance);
}

fn low_clouds(ray: vec3f, max_distance: f32, noise: vec2f) -> CloudRay {
#ifdef DOME
    return sample_sheet(ray);
#else
    return march_volume(ray, max_distance, noise);
#endif
}

// Returns the sun's or moon's light, after the atmosphere, at `distance` metres along a ray and
// `rise` metres above that.
fn celestial_light(ray: vec3f, distance: f32, rise: f32) -> vec3f {
    let point = point_along(sky.altitude, ray, distance / 1000.0);
    let sine = dot(point.up, cloud_layer.light.xyz);
    return cloud_layer.light.w * disc_transmittance(point.height + rise / 1000.0, sine);
}

// Estimates the mean radiance of the sky from three low directions and one high one.
fn mean_sky_radiance() -> vec3f {
    let side = normalize(cloud_layer.light.xz + vec2f(1e-6, 0.0)) * 0.94;
    let away_from_light = sky_radiance(vec3f(-side.x, 0.34, -side.y));
    let beside_light = sky_radiance(vec3f(side.y, 0.34, -side.x));
    let towards_light = sky_radiance(vec3f(side.x, 0.34, side.y));
    let low = away_from_light + beside_light + towards_light;
    let high = sky_radiance(vec3f(side.y * 0.6, 0.826, -side.x * 0.6));
    return 0.45 * high + 0.55 / 3.0 * low;
}

const LIGHTNING_COLOR: vec3f = vec3f(0.85, 0.88, 1.3);

// Returns the radiance that leaves the clouds, with any lightning.
fn cloud_radiance(ray: vec3f, clouds: CloudRay) -> vec3f {
    let rise = cloud_layer.thickness * mix(0.1, 0.7, cloud_layer.overcast);
    let direct = celestial_light(ray, clouds.distance, rise);
    let to_strike = distance(ray.xz * clouds.distance, cloud_layer.lightning.xy);
    let strike_falloff = exp(-to_strike / 900.0) + 0.03;
    let position = to_cloud_space(cloud_layer.eye, ray * clouds.distance);
    let lumps = exp(-0.4 * sample_cloud_noise(position / SHAPE_PERIOD).x);
    let flash = cloud_layer.lightning.z * strike_falloff * lumps * clouds.opacity;
    let lightning = LIGHTNING_COLOR * flash;
    let water_tint = mix(vec3f(1.0), WATER_TINT, cloud_layer.overcast);
    let sources = mat3x3f(direct, mean_sky_radiance(), sky.ground_radiance);
    return (sources * clouds.light_weights * water_tint + lightning) * cloud_layer.tint;
}
