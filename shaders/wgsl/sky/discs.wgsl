#define_import_path sky::discs

// The sun's and the moon's radiance above the air. `pixel` is the angle that a pixel spans.

#import shading::brdf::{PI, clamped_sampler}
#import sky::state::{sky, space}

// The near side by longitude and latitude: half the albedo over its mean, and the height in 1/50 of the radius.
@group(0) @binding(75) var moon_map: texture_2d<f32>;

const LIMB_DARKENING: f32 = 0.6;

// The Earth lights the dark side by this share, when the moon is new.
const EARTHSHINE: f32 = 2e-3;

// The share of a pixel that a disc covers.
fn covered(ray: vec3f, center: vec3f, radius: f32, pixel: f32) -> f32 {
    return saturate(0.5 + (radius - distance(ray, center)) / pixel);
}

fn sun_disc(ray: vec3f, pixel: f32) -> f32 {
    let sun = sky.bodies[0];
    let radius = max(space.radii.x, pixel);
    let across = min(distance(ray, sun.xyz) / radius, 1.0);
    let limb = (1.0 - LIMB_DARKENING * (1.0 - sqrt(1.0 - across * across))) / (1.0 - LIMB_DARKENING / 3.0);
    return space.faces.x * pow(space.radii.x / radius, 2.0) * limb * covered(ray, sun.xyz, radius, pixel);
}

// Its radiance, and the share of the pixel in which it hides the stars.
fn moon_disc(ray: vec3f, pixel: f32) -> vec4f {
    let to_moon = sky.bodies[1].xyz;
    let share = covered(ray, to_moon, space.radii.y, pixel);
    if share == 0.0 {
        return vec4f(0.0);
    }
    let frame = mat3x3f(cross(to_moon, sky.ecliptic_pole), sky.ecliptic_pole, -to_moon);
    let flat = (ray * frame).xy / space.radii.y;
    let within = flat * min(1.0, 0.999 / length(flat));
    let ball = vec3f(within, sqrt(1.0 - dot(within, within)));
    let at = vec2f(atan2(ball.x, ball.z), -asin(ball.y)) / PI + 0.5;
    // The angle on the moon between the heights that give its slope.
    let step = max(pixel / space.radii.y, PI / 256.0);
    let mip = log2(step / (PI / 256.0));
    let here = textureSampleLevel(moon_map, clamped_sampler, at, mip).rg;
    let eastwards = textureSampleLevel(moon_map, clamped_sampler, at + vec2f(step / PI, 0.0), mip).g;
    let northwards = textureSampleLevel(moon_map, clamped_sampler, at - vec2f(0.0, step / PI), mip).g;
    let east = normalize(vec3f(ball.z, 0.0, -ball.x));
    let normal = normalize(ball - (east * (eastwards - here.g) + cross(ball, east) * (northwards - here.g)) / (50.0 * step));
    let to_sun = sky.bodies[0].xyz * frame;
    // No slope catches the light far beyond the terminator.
    let cos_sun = saturate(dot(normal, to_sun)) * saturate(1.0 + 25.0 * dot(ball, to_sun));
    let lommel_seeliger = 2.0 * cos_sun / (cos_sun + max(normal.z, 0.02));
    let lit = lommel_seeliger + EARTHSHINE * saturate(-to_sun.z);
    return vec4f(vec3f(space.faces.y * 2.0 * here.r * lit), 1.0) * share;
}
