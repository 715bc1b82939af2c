// McGuire and others, "A Reconstruction Filter for Plausible Motion Blur" (2012). The pixel's own weight grows with
// the taps, as in Guertin, McGuire and Nowrouzezahrai (2014).

#import common::noise::gradient_noise

struct Streaks {
    tile: u32,
}

@group(0) @binding(1) var<uniform> parameters: Streaks;
@group(0) @binding(2) var radiance: texture_2d<f32>;
@group(0) @binding(3) var velocities: texture_2d<f32>;
@group(0) @binding(4) var tiles: texture_2d<f32>;

// In stops of depth.
const SOFT_DEPTH: f32 = 0.03;

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let center = textureLoad(radiance, vec2u(pixel.xy), 0);
    let fastest = textureLoad(tiles, vec2u(pixel.xy) / parameters.tile, 0).xy;
    if length(fastest) <= 0.5 {
        return center;
    }
    let own = textureLoad(velocities, vec2u(pixel.xy), 0);
    let taps = clamp(2.0 * ceil(length(fastest)), 8.0, 40.0);
    let jitter = gradient_noise(pixel.xy).x;
    var sum = vec4f(center.rgb, 1.0) * taps / (8.0 * max(length(own.xy), 0.5));
    for (var tap = 0.0; tap < taps; tap += 1.0) {
        let offset = fastest * ((tap + jitter) / taps * 2.0 - 1.0);
        let at = vec2u(clamp(pixel.xy + offset, vec2f(0.5), vec2f(textureDimensions(radiance)) - 0.5));
        let other = textureLoad(velocities, at, 0);
        let speeds = max(vec2f(length(other.xy), length(own.xy)), vec2f(0.5));
        // It is in front and blurs over this pixel; this pixel is in front and shows it; both blur together.
        let in_front = saturate(1.0 + vec2f(own.z - other.z, other.z - own.z) / SOFT_DEPTH);
        let cylinders = 1.0 - smoothstep(0.95 * speeds, 1.05 * speeds, vec2f(length(offset)));
        let weight = dot(in_front, saturate(1.0 - length(offset) / speeds)) + 2.0 * cylinders.x * cylinders.y;
        sum += vec4f(textureLoad(radiance, at, 0).rgb, 1.0) * weight;
    }
    return vec4f(sum.rgb / sum.a, center.a);
}
