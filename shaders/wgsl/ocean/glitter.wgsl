#define_import_path ocean::glitter

// Sun glitter: the light that is reflected by waves too small for a pixel to resolve. Their slopes
// are Gaussian, and steeper along the wind (Cox and Munk, "Measurement of the Roughness of the Sea
// Surface from Photographs of the Sun's Glitter", 1954).

#import common::math::TAU
#import ocean::hit::WaterSurface
#import ocean::state::{WATER_IOR, to_wind_frame, water_fresnel}

const TWO_OVER_PI: f32 = 0.6366;

// X is the projected area of a square metre of sea towards a direction. Y is the projected area of
// only those facets that face that way.
fn projected_areas(water: WaterSurface, direction: vec3f) -> vec2f {
    let mean = direction.y - dot(water.slope, direction.xz);
    let horizontal = to_wind_frame(direction.xz);
    let variance = dot(horizontal * horizontal, water.variance);
    return vec2f(mean, 0.5 * (mean + sqrt(mean * mean + TWO_OVER_PI * variance)));
}

// Returns the mean normal of the facets that the eye sees. Towards the horizon they lean towards
// the eye.
fn mean_visible_normal(water: WaterSurface, to_eye: vec3f) -> vec3f {
    let mean = to_eye.y - dot(water.slope, to_eye.xz);
    let horizontal = to_wind_frame(to_eye.xz);
    let variance = dot(horizontal * horizontal, water.variance);
    let visibility_bias = variance / (max(mean, 0.0) + 0.8 * sqrt(variance) + 1e-6);
    let lean = (visibility_bias + max(-mean, 0.0)) / max(dot(horizontal, horizontal), 1e-6);
    let tilt = to_eye.xz * lean - water.slope;
    return normalize(vec3f(tilt.x, 1.0, tilt.y));
}

// Returns the density of facets with a normal. `light_radius` is the tangent of the light's angular
// radius.
fn facet_distribution(water: WaterSurface, normal: vec3f, light_radius: f32) -> f32 {
    let up = max(normal.y, 1e-3);
    let variance = water.variance + light_radius * light_radius / 8.0 + 1e-5;
    let slope = to_wind_frame(-normal.xz / up - water.slope);
    let gaussian = exp(-0.5 * dot(slope * slope, 1.0 / variance));
    return gaussian / (TAU * sqrt(variance.x * variance.y) * up * up * up * up);
}

// Returns the nits that are reflected for each lux of perpendicular illuminance. Facets mask and
// shadow each other as in Smith (1967).
fn glitter(water: WaterSurface, to_eye: vec3f, to_light: vec3f, light_radius: f32) -> f32 {
    let half_vector = normalize(to_eye + to_light + vec3f(0.0, 1e-6, 0.0));
    let light_areas = projected_areas(water, to_light);
    let fresnel = water_fresnel(saturate(dot(to_eye, half_vector)), WATER_IOR);
    let reflected = fresnel * facet_distribution(water, half_vector, light_radius);
    let shadowing = saturate(light_areas.x / max(light_areas.y, 1e-6));
    return reflected * shadowing / (4.0 * max(projected_areas(water, to_eye).y, 0.01));
}

// Like `glitter`, for light that is refracted to an eye under the surface (Walter and others,
// 2007).
fn glitter_below(water: WaterSurface, ray: vec3f, to_light: vec3f, light_radius: f32) -> f32 {
    let sum = ray * WATER_IOR - to_light;
    let normal = normalize(sum);
    let cosines = saturate(vec2f(dot(to_light, normal), dot(ray, normal)));
    let fresnel = water_fresnel(cosines.x, WATER_IOR);
    let transmitted = (1.0 - fresnel) * cosines.x * cosines.y / dot(sum, sum);
    let visible_area = max(projected_areas(water, ray).y, 0.05);
    return transmitted * facet_distribution(water, normal, light_radius) / visible_area;
}
