// Motion blur, after McGuire and others, "A Reconstruction Filter for Plausible Motion Blur"
// (2012). The centre pixel's weight grows with the number of taps, as in Guertin, McGuire and
// Nowrouzezahrai (2014).

#import common::noise::interleaved_gradient_noise

struct MotionBlur {
    // A tile has this many pixels a side.
    tile: u32,
}

@group(0) @binding(1) var<uniform> parameters: MotionBlur;
@group(0) @binding(2) var radiance: texture_2d<f32>;
@group(0) @binding(3) var velocities: texture_2d<f32>;
@group(0) @binding(4) var tiles: texture_2d<f32>;

// Depths are compared softly, over this difference of their base-2 logarithms.
const SOFT_DEPTH: f32 = 0.03;

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
    let center = textureLoad(radiance, vec2u(frag_coord.xy), 0);
    let tile_velocity = textureLoad(tiles, vec2u(frag_coord.xy) / parameters.tile, 0).xy;
    if length(tile_velocity) <= 0.5 {
        return center;
    }
    // XY is half of the pixel's motion, in pixels, and Z is the base-2 logarithm of its depth.
    let center_velocity = textureLoad(velocities, vec2u(frag_coord.xy), 0);
    let taps = clamp(2.0 * ceil(length(tile_velocity)), 8.0, 40.0);
    let jitter = interleaved_gradient_noise(frag_coord.xy).x;
    var sum = vec4f(center.rgb, 1.0) * taps / (8.0 * max(length(center_velocity.xy), 0.5));
    for (var tap = 0.0; tap < taps; tap += 1.0) {
        let offset = tile_velocity * ((tap + jitter) / taps * 2.0 - 1.0);
        let last_pixel = vec2f(textureDimensions(radiance)) - 0.5;
        let tap_pixel = vec2u(clamp(frag_coord.xy + offset, vec2f(0.5), last_pixel));
        let tap_velocity = textureLoad(velocities, tap_pixel, 0);
        let speeds = max(vec2f(length(tap_velocity.xy), length(center_velocity.xy)), vec2f(0.5));
        // The weight has three cases. The tap is in front and blurs over this pixel, this pixel is
        // in front and reveals the tap, or both blur together.
        let depth_differences = vec2f(
            center_velocity.z - tap_velocity.z,
            tap_velocity.z - center_velocity.z,
        );
        let in_front = saturate(1.0 + depth_differences / SOFT_DEPTH);
        let cylinders = 1.0 - smoothstep(0.95 * speeds, 1.05 * speeds, vec2f(length(offset)));
        let cones = saturate(1.0 - length(offset) / speeds);
        let weight = dot(in_front, cones) + 2.0 * cylinders.x * cylinders.y;
        sum += vec4f(textureLoad(radiance, tap_pixel, 0).rgb, 1.0) * weight;
    }
    return vec4f(sum.rgb / sum.a, center.a);
}
