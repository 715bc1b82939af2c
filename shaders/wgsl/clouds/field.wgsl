#define_import_path clouds::field

// The density of the low clouds. A weather map says where they lie and how high they reach, and 3D
// noise carves billows from that. `cook/bake/src/sky` makes both textures.
//
// "Cloud space" is in metres and drifts with the wind. Its Y is the height above the clouds' base,
// which curves with the planet.

struct Clouds {
    // This is the eye in cloud space for drawing the clouds, and `shadow_eye` is the same for their
    // shadows.
    eye: vec3f,
    thickness: f32,
    shadow_eye: vec3f,
    // Cloud forms where the weather map is this many standard deviations above its mean.
    threshold: f32,
    tint: vec3f,
    // The extinction coefficient, per metre.
    extinction: f32,
    // This is the direction to the sun or the moon, and in W its illuminance above the atmosphere.
    light: vec4f,
    // This points to the light whose shadows the clouds cast.
    to_shadow_light: vec3f,
    fluffiness: f32,
    // XY is a lightning strike's offset from the eye along X and Z, and Z is its radiance in the
    // clouds.
    lightning: vec3f,
    flash_seed: u32,
    // This runs from separate clouds at 0 to a "deck", an unbroken overcast layer, at 1.
    overcast: f32,
    cirrus: f32,
    contrails: u32,
    seconds: f32,
    // The high clouds are stretched along this unit vector.
    cirrus_direction: vec2f,
    // These are the numbers of steps along a view ray, and from each of those towards the light.
    steps: u32,
    light_steps: u32,
}

@group(0) @binding(76) var<uniform> cloud_layer: Clouds;
@group(0) @binding(77) var weather_map: texture_2d<f32>;
@group(0) @binding(78) var cloud_noise: texture_3d<f32>;
@group(0) @binding(79) var tiling_sampler: sampler;

const PLANET_METRES: f32 = 6360000.0;

// The weather map, the shapes and their details repeat after these distances, in metres.
const WEATHER_MAP_PERIOD: f32 = 24000.0;
const SHAPE_PERIOD: f32 = 3000.0;
const DETAIL_PERIOD: f32 = 800.0;
const FINE_DETAIL_PERIOD: f32 = 240.0;

// Returns two channels of noise, each in standard deviations from its mean.
fn sample_weather_map(uv: vec2f) -> vec2f {
    return textureSampleLevel(weather_map, tiling_sampler, uv, 0.0).rg * 6.0 - 3.0;
}

// Returns two channels of noise, each in standard deviations from its mean.
fn sample_cloud_noise(uvw: vec3f) -> vec2f {
    return textureSampleLevel(cloud_noise, tiling_sampler, uvw, 0.0).rg * 6.0 - 3.0;
}

// Converts a relative position to cloud space, in which the eye is at `eye`.
fn to_cloud_space(eye: vec3f, position: vec3f) -> vec3f {
    return eye + position + vec3f(0.0, dot(position.xz, position.xz) / (2.0 * PLANET_METRES), 0.0);
}

// Returns the two distances along a line at which its height in cloud space is `level`. If the line
// never gets that low, both distances are those of its lowest point.
fn intersect_level(eye: vec3f, start: vec3f, ray: vec3f, level: f32) -> vec2f {
    // The height along the line is the parabola a t² + b t + c.
    let a = max(dot(ray.xz, ray.xz), 1e-6) / (2.0 * PLANET_METRES);
    let b = ray.y + dot(start.xz, ray.xz) / PLANET_METRES;
    let c = to_cloud_space(eye, start).y - level;
    let discriminant = b * b - 4.0 * a * c;
    let root_sign = select(-1.0, 1.0, b >= 0.0);
    let q = -0.5 * (b + root_sign * sqrt(max(discriminant, 0.0)));
    let roots = vec2f(q / a, select(q / a, c / q, discriminant > 0.0));
    return vec2f(min(roots.x, roots.y), max(roots.x, roots.y));
}

struct CloudSample {
    // This is positive within cloud, and changes by about 1 in 200 m.
    inside: f32,
    // This is the extinction per metre deep within the cloud.
    extinction: f32,
    // This many metres of cloud lie above the point, ignoring the billows.
    thickness_above: f32,
}

// Returns the fraction of the layer's thickness that clouds reach, for a value of `cloud_cover`. It
// is the root of the quadratic `top` in `sample_clouds`.
fn cloud_top(cover: f32) -> f32 {
    return (sqrt(0.49 + 11.2 * max(cover, 0.0)) - 0.7) / 5.6;
}

// Returns how far a value of the weather map is above the threshold, with a soft limit.
fn cloud_cover(map: f32) -> f32 {
    return min(map - cloud_layer.threshold, 2.1 + 0.4 * map);
}

fn billow_strength() -> f32 {
    return 0.15 + 0.5 * cloud_layer.fluffiness;
}

fn sample_clouds(position: vec3f) -> CloudSample {
    let map = sample_weather_map(position.xz / WEATHER_MAP_PERIOD);
    let cover = cloud_cover(map.x);
    let height_fraction = position.y / cloud_layer.thickness;
    let top = cover - height_fraction * (0.7 + 2.8 * height_fraction);
    // Single clouds have flat bases, and the base of an overcast layer hangs down in bulges.
    let sag = mix(35.0, 0.085 * cloud_layer.thickness, cloud_layer.overcast);
    let base_offset = cloud_layer.overcast * (0.35 * map.x + 0.3 * map.y - 0.6);
    let base = position.y / sag - 1.2 + base_offset;
    // Billows stay near the cloud that they belong to.
    let body = min(top, base);
    let billows = billow_strength() * sample_cloud_noise(position / SHAPE_PERIOD).x;
    let inside = body + min(body, 0.0) + billows;
    let within_layer = min(position.y, cloud_layer.thickness - position.y) / 40.0;
    let density_variation = exp(0.3 * cloud_layer.overcast * (map.x + 0.6 * map.y));
    let extinction = cloud_layer.extinction * density_variation;
    let thickness_above = max(cloud_top(cover) - height_fraction, 0.0) * cloud_layer.thickness;
    return CloudSample(min(inside, within_layer), extinction, thickness_above);
}

// Adds the small billows of a cloud's edge, which turn to wisps towards its base.
fn add_detail(sample: CloudSample, position: vec3f) -> CloudSample {
    let noise = sample_cloud_noise(position / DETAIL_PERIOD);
    let wisps = mix(-noise.y, noise.y, smoothstep(60.0, 260.0, position.y));
    let inside = sample.inside + 0.36 * billow_strength() * (wisps - 0.3);
    return CloudSample(inside, sample.extinction, sample.thickness_above);
}

// Adds the detail that shows only from nearby.
fn add_fine_detail(sample: CloudSample, position: vec3f) -> CloudSample {
    let noise = sample_cloud_noise(position.zyx / FINE_DETAIL_PERIOD).y;
    let inside = sample.inside + 0.17 * billow_strength() * noise;
    return CloudSample(inside, sample.extinction, sample.thickness_above);
}

fn cloud_extinction(sample: CloudSample) -> f32 {
    let edge_width = mix(1.2, 0.5, cloud_layer.fluffiness);
    return sample.extinction * smoothstep(0.0, edge_width, sample.inside);
}
