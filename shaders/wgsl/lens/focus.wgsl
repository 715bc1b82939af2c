// Joins the sharp picture with the blurred one.

#import lens::circle::{circle_at, parameters}

@group(0) @binding(2) var radiance: texture_2d<f32>;
@group(0) @binding(3) var front: texture_2d<f32>;
@group(0) @binding(4) var under: texture_2d<f32>;
@group(0) @binding(5) var clamped_sampler: sampler;

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let sharp = textureLoad(radiance, vec2u(pixel.xy), 0);
    let at = pixel.xy / (2.0 * vec2f(textureDimensions(front)));
    // Of the four texels around it, one that is sharp does not spread to a pixel that is not.
    let circle = circle_at(pixel.xy);
    var blurred = vec4f(0.0);
    for (var part = 0u; part < 4u; part++) {
        let texel = floor(pixel.xy / 2.0 - 0.5) + vec2f(f32(part & 1u), f32(part >> 1u));
        let found = textureLoad(under, min(vec2u(max(texel, vec2f(0.0))), textureDimensions(under) - 1u), 0);
        let nearness = 1.0 - abs(texel + 0.5 - pixel.xy / 2.0);
        blurred += vec4f(found.rgb, 1.0) * (nearness.x * nearness.y * exp2(-6.0 * abs(min(abs(2.0 * found.a), 3.0) - min(abs(circle), 3.0))));
    }
    // The depth has one sample in a pixel that a smoothed edge runs through, so a sharp neighbour in front counts too.
    var least = abs(circle);
    for (var tap = 0; tap < 4; tap++) {
        let other = circle_at(max(pixel.xy + select(vec2f(1.0, 0.0), vec2f(0.0, 1.0), tap >= 2) * f32(tap % 2 * 2 - 1), vec2f(0.5)));
        least = select(least, min(least, abs(other)), other < circle - 1.0);
    }
    let own = mix(sharp.rgb, blurred.rgb / blurred.a, smoothstep(0.5, 2.0, least));
    let over = textureSampleLevel(front, clamped_sampler, at, 0.0);
    return vec4f(over.rgb + own * (1.0 - over.a), sharp.a);
}
