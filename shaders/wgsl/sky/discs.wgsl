#define_import_path sky::discs

// The radiance of the sun's and the moon's discs above the atmosphere. `pixel_angle` is the angle
// that a pixel spans.

#import common::math::PI
#import shading::brdf::clamped_sampler
#import sky::state::{sky, space}

// This maps the near side by longitude and latitude. R is half of the albedo divided by its mean,
// and G is the height in fiftieths of the radius.
@group(0) @binding(75) var moon_map: texture_2d<f32>;

const LIMB_DARKENING: f32 = 0.6;

// At new moon, the Earth lights the dark side by this fraction.
const EARTHSHINE: f32 = 2e-3;

// Returns the fraction of a pixel that a disc covers.
fn disc_coverage(ray: vec3f, center: vec3f, radius: f32, pixel_angle: f32) -> f32 {
    return saturate(0.5 + (radius - distance(ray, center)) / pixel_angle);
}

fn sun_disc(ray: vec3f, pixel_angle: f32) -> f32 {
    let sun = sky.bodies[0];
    // A disc smaller than a pixel is widened, and dimmed to keep its flux.
    let radius = max(space.radii.x, pixel_angle);
    let from_center = min(distance(ray, sun.xyz) / radius, 1.0);
    let mu = sqrt(1.0 - from_center * from_center);
    let limb = (1.0 - LIMB_DARKENING * (1.0 - mu)) / (1.0 - LIMB_DARKENING / 3.0);
    let dimming = pow(space.radii.x / radius, 2.0);
    return space.disc_radiances.x * dimming * limb * disc_coverage(
        ray,
        sun.xyz,
        radius,
        pixel_angle,
    );
}

// Returns the moon's radiance, and in alpha the fraction of the pixel in which it hides the stars.
fn moon_disc(ray: vec3f, pixel_angle: f32) -> vec4f {
    let to_moon = sky.bodies[1].xyz;
    let coverage = disc_coverage(ray, to_moon, space.radii.y, pixel_angle);
    if coverage == 0.0 {
        return vec4f(0.0);
    }
    let frame = mat3x3f(cross(to_moon, sky.ecliptic_pole), sky.ecliptic_pole, -to_moon);
    let on_disc = (ray * frame).xy / space.radii.y;
    let clamped = on_disc * min(1.0, 0.999 / length(on_disc));
    let on_sphere = vec3f(clamped, sqrt(1.0 - dot(clamped, clamped)));
    let uv = vec2f(atan2(on_sphere.x, on_sphere.z), -asin(on_sphere.y)) / PI + 0.5;
    // The slope comes from heights that are this angle apart on the moon.
    let sample_angle = max(pixel_angle / space.radii.y, PI / 256.0);
    let mip = log2(sample_angle / (PI / 256.0));
    let texel = textureSampleLevel(moon_map, clamped_sampler, uv, mip).rg;
    let east_uv = uv + vec2f(sample_angle / PI, 0.0);
    let eastwards = textureSampleLevel(moon_map, clamped_sampler, east_uv, mip).g;
    let north_uv = uv - vec2f(0.0, sample_angle / PI);
    let northwards = textureSampleLevel(moon_map, clamped_sampler, north_uv, mip).g;
    let east = normalize(vec3f(on_sphere.z, 0.0, -on_sphere.x));
    let rise = east * (eastwards - texel.g) + cross(on_sphere, east) * (northwards - texel.g);
    let normal = normalize(on_sphere - rise / (50.0 * sample_angle));
    let to_sun = sky.bodies[0].xyz * frame;
    // No slope catches the light far beyond the terminator.
    let cos_sun = saturate(dot(normal, to_sun)) * saturate(1.0 + 25.0 * dot(on_sphere, to_sun));
    let lommel_seeliger = 2.0 * cos_sun / (cos_sun + max(normal.z, 0.02));
    let lit = lommel_seeliger + EARTHSHINE * saturate(-to_sun.z);
    return vec4f(vec3f(space.disc_radiances.y * 2.0 * texel.r * lit), 1.0) * coverage;
}
