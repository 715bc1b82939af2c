// Lens flare: images of what is bright, scaled about the middle of the picture, and a halo. Together they hold the
// light that they are made of, where they fall within the picture. With FIRST it takes what is above white, at quarter size.

#import common::color::brightest
#import common::noise::disc_point

struct Flare {
    size: vec2f,
}

@group(0) @binding(1) var<uniform> parameters: Flare;
@group(0) @binding(2) var source: texture_2d<f32>;
@group(0) @binding(3) var clamped_sampler: sampler;

// The colour that each one's coatings reflect, and its scale. The colours add up to 0.9, and the halo has the rest.
const GHOSTS: array<vec4f, 5> = array(
    vec4f(0.24, 0.3, 0.36, -1.0), vec4f(0.06, 0.14, 0.09, -0.55), vec4f(0.09, 0.04, 0.08, -0.25), vec4f(0.14, 0.1, 0.04, 0.45),
    vec4f(0.37, 0.32, 0.33, -1.5),
);

// In heights of the picture.
const HALO_RADIUS: f32 = 0.42;

const DISC_TAPS: u32 = 16u;

// `offset` is from the middle, in heights of the picture.
fn bright_at(offset: vec2f, radius: f32) -> vec3f {
    let uv = offset * vec2f(parameters.size.y / parameters.size.x, 1.0) + 0.5;
    return textureSampleLevel(source, clamped_sampler, uv, log2(0.6 * radius * parameters.size.y)).rgb * f32(all(uv == saturate(uv)));
}

@fragment
fn fragment(@builtin(position) texel: vec4f) -> @location(0) vec4f {
    var sum = vec3f(0.0);
#ifdef FIRST
    for (var part = 0u; part < 4u; part++) {
        let at = floor(texel.xy) + vec2f(f32(part & 1u), f32(part >> 1u)) * 0.5 + 0.25;
        let light = textureSampleLevel(source, clamped_sampler, at / parameters.size, 0.0).rgb;
        sum += light * saturate(1.0 - 1.0 / max(brightest(light), 1e-6)) / 4.0;
    }
#else
    let offset = (texel.xy - parameters.size / 2.0) / parameters.size.y;
    for (var tap = 0u; tap < 5u * DISC_TAPS; tap++) {
        let ghost = GHOSTS[tap / DISC_TAPS];
        // Each is out of focus, and so a disc.
        let radius = 0.035 + 0.02 / abs(ghost.w);
        let light = bright_at(offset / ghost.w + disc_point(tap % DISC_TAPS, DISC_TAPS, vec2f(0.0, 0.5)) * radius, radius);
        sum += light * ghost.rgb / (ghost.w * ghost.w * f32(DISC_TAPS));
    }
    // What lies off the middle is thrown across it, red furthest.
    let outwards = offset / max(length(offset), 1e-6);
    let ring = saturate(length(offset) / HALO_RADIUS);
    for (var channel = 0u; channel < 3u; channel++) {
        sum[channel] += 0.1 * ring * bright_at(offset - outwards * HALO_RADIUS * (1.04 - 0.04 * f32(channel)), 0.05)[channel];
    }
#endif
    return vec4f(sum, 0.0);
}
