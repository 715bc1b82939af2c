#define_import_path clouds::field

// Where the low clouds are. A map says where they stand and how high they reach, and noise carves billows from that.
// A place is in metres, in a field that drifts with the wind; its Y is the height over the clouds' base, which curves
// with the planet. `cook/bake/src/sky` makes both textures.

struct Clouds {
    // The eye's place, as the picture takes it and as the shadows do.
    eye: vec3f,
    thickness: f32,
    ground_eye: vec3f,
    // Cloud stands where the map is this many standard deviations above its mean.
    threshold: f32,
    tint: vec3f,
    // Per metre.
    extinction: f32,
    // The sun or the moon, and its illuminance above the air.
    body: vec4f,
    // Towards the light that the shadows are of.
    to_caster: vec3f,
    fluffiness: f32,
    // The place of a lightning strike along X and Z from the eye, and its radiance in the clouds.
    flash: vec3f,
    flash_seed: u32,
    // From separate clouds at 0 to a closed deck at 1.
    closure: f32,
    cirrus: f32,
    contrails: u32,
    seconds: f32,
    // The unit vector along which the high clouds are drawn out.
    streak: vec2f,
    steps: u32,
    light_steps: u32,
}

@group(0) @binding(76) var<uniform> cloudscape: Clouds;
@group(0) @binding(77) var cloud_map: texture_2d<f32>;
@group(0) @binding(78) var cloud_noise: texture_3d<f32>;
@group(0) @binding(79) var tiling_sampler: sampler;

const PLANET_METRES: f32 = 6360000.0;

// The metres after which the map, the shapes and their details repeat.
const MAP_PERIOD: f32 = 24000.0;
const SHAPE_PERIOD: f32 = 3000.0;
const DETAIL_PERIOD: f32 = 800.0;
const FRAY_PERIOD: f32 = 240.0;

// Both in standard deviations.
fn map_at(at: vec2f) -> vec2f {
    return textureSampleLevel(cloud_map, tiling_sampler, at, 0.0).rg * 6.0 - 3.0;
}

fn noise_at(at: vec3f) -> vec2f {
    return textureSampleLevel(cloud_noise, tiling_sampler, at, 0.0).rg * 6.0 - 3.0;
}

fn place_of(eye: vec3f, position: vec3f) -> vec3f {
    return eye + position + vec3f(0.0, dot(position.xz, position.xz) / (2.0 * PLANET_METRES), 0.0);
}

// The two distances along a line at which it is at a level. If it never is so low, both are where it is lowest.
fn crossings(eye: vec3f, start: vec3f, ray: vec3f, level: f32) -> vec2f {
    let bend = max(dot(ray.xz, ray.xz), 1e-6) / (2.0 * PLANET_METRES);
    let slope = ray.y + dot(start.xz, ray.xz) / PLANET_METRES;
    let over = place_of(eye, start).y - level;
    let discriminant = slope * slope - 4.0 * bend * over;
    let half = -0.5 * (slope + select(-1.0, 1.0, slope >= 0.0) * sqrt(max(discriminant, 0.0)));
    let both = vec2f(half / bend, select(half / bend, over / half, discriminant > 0.0));
    return vec2f(min(both.x, both.y), max(both.x, both.y));
}

struct Sample {
    // Above 0 within cloud. It changes by about 1 in 200 m.
    inside: f32,
    // Per metre, deep within.
    extinction: f32,
    // The metres of cloud above it, without the billows.
    overhead: f32,
}

// The share of the layer's thickness that clouds reach, where the map is this far above the threshold.
fn top_of(cover: f32) -> f32 {
    return (sqrt(0.49 + 11.2 * max(cover, 0.0)) - 0.7) / 5.6;
}

fn cover_of(map: f32) -> f32 {
    return min(map - cloudscape.threshold, 2.1 + 0.4 * map);
}

fn billowing() -> f32 {
    return 0.15 + 0.5 * cloudscape.fluffiness;
}

fn sample_clouds(place: vec3f) -> Sample {
    let map = map_at(place.xz / MAP_PERIOD);
    let cover = cover_of(map.x);
    let share = place.y / cloudscape.thickness;
    let top = cover - share * (0.7 + 2.8 * share);
    // Single clouds have flat bases, and a deck sags in pouches.
    let sag = mix(35.0, 0.085 * cloudscape.thickness, cloudscape.closure);
    let base = place.y / sag - 1.2 + cloudscape.closure * (0.35 * map.x + 0.3 * map.y - 0.6);
    // Billows stay near the cloud that they belong to.
    let body = min(top, base);
    let inside = body + min(body, 0.0) + billowing() * noise_at(place / SHAPE_PERIOD).x;
    let within_layer = min(place.y, cloudscape.thickness - place.y) / 40.0;
    let extinction = cloudscape.extinction * exp(0.3 * cloudscape.closure * (map.x + 0.6 * map.y));
    return Sample(min(inside, within_layer), extinction, max(top_of(cover) - share, 0.0) * cloudscape.thickness);
}

// With the small billows of its edge, which turn to wisps towards its base.
fn detailed(sample: Sample, place: vec3f) -> Sample {
    let noise = noise_at(place / DETAIL_PERIOD);
    let wisps = mix(-noise.y, noise.y, smoothstep(60.0, 260.0, place.y));
    return Sample(sample.inside + 0.36 * billowing() * (wisps - 0.3), sample.extinction, sample.overhead);
}

// With what only shows from near by.
fn frayed(sample: Sample, place: vec3f) -> Sample {
    let inside = sample.inside + 0.17 * billowing() * noise_at(place.zyx / FRAY_PERIOD).y;
    return Sample(inside, sample.extinction, sample.overhead);
}

fn extinction_of(sample: Sample) -> f32 {
    return sample.extinction * smoothstep(0.0, mix(1.2, 0.5, cloudscape.fluffiness), sample.inside);
}
