#define_import_path ocean::glitter

// Light that the unresolved waves mirror. Their slopes are Gaussian and steeper along the wind (Cox and Munk,
// "Measurement of the Roughness of the Sea Surface from Photographs of the Sun's Glitter", 1954).

#import ocean::hit::Water
#import ocean::state::{TAU, WATER_INDEX, in_wind, water_fresnel}

// The area that a square metre of sea turns towards a direction, and the same of its facets that face that way.
fn facing_areas(water: Water, direction: vec3f) -> vec2f {
    let mean = direction.y - dot(water.slope, direction.xz);
    let flat = in_wind(direction.xz);
    return vec2f(mean, 0.5 * (mean + sqrt(mean * mean + 0.6366 * dot(flat * flat, water.variance))));
}

// The mean normal of the facets that the eye sees. Towards the horizon they lean its way.
fn seen_normal(water: Water, to_eye: vec3f) -> vec3f {
    let mean = to_eye.y - dot(water.slope, to_eye.xz);
    let flat = in_wind(to_eye.xz);
    let variance = dot(flat * flat, water.variance);
    let lean = (variance / (max(mean, 0.0) + 0.8 * sqrt(variance) + 1e-6) + max(-mean, 0.0)) / max(dot(flat, flat), 1e-6);
    let tilt = to_eye.xz * lean - water.slope;
    return normalize(vec3f(tilt.x, 1.0, tilt.y));
}

// The density of facets with this normal. `radius` is the light's, as a tangent.
fn facets(water: Water, normal: vec3f, radius: f32) -> f32 {
    let up = max(normal.y, 1e-3);
    let variance = water.variance + radius * radius / 8.0 + 1e-5;
    let slope = in_wind(-normal.xz / up - water.slope);
    return exp(-0.5 * dot(slope * slope, 1.0 / variance)) / (TAU * sqrt(variance.x * variance.y) * up * up * up * up);
}

// Nits for each lux that falls square on. Facets hide each other from the eye and from the light, as by Smith (1967).
fn glitter(water: Water, to_eye: vec3f, to_light: vec3f, radius: f32) -> f32 {
    let halfway = normalize(to_eye + to_light + vec3f(0.0, 1e-6, 0.0));
    let lit = facing_areas(water, to_light);
    let reflected = water_fresnel(saturate(dot(to_eye, halfway)), WATER_INDEX) * facets(water, halfway, radius);
    return reflected * saturate(lit.x / max(lit.y, 1e-6)) / (4.0 * max(facing_areas(water, to_eye).y, 0.01));
}

// The same of light that passes the facets to an eye below them (Walter and others, 2007).
fn glitter_below(water: Water, ray: vec3f, to_light: vec3f, radius: f32) -> f32 {
    let sum = ray * WATER_INDEX - to_light;
    let normal = normalize(sum);
    let cosines = saturate(vec2f(dot(to_light, normal), dot(ray, normal)));
    let passed = (1.0 - water_fresnel(cosines.x, WATER_INDEX)) * cosines.x * cosines.y / dot(sum, sum);
    return passed * facets(water, normal, radius) / max(facing_areas(water, ray).y, 0.05);
}
