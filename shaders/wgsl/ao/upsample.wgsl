// Averages the 4 by 4 texels around a pixel, over which the noise cancels, as far as they lie on its surface.

#import ao::half_size::{clamp_texel, half_geometry, half_position}
#import common::octahedral::unpack_unit
#import common::view::{pixel_span, relative_position}
#import gbuffer::read::{load_depth, load_plain_normal}

struct Upsample {
    intensity: f32,
}

@group(0) @binding(2) var<uniform> parameters: Upsample;
@group(0) @binding(3) var half_visibility: texture_2d<f32>;

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let depth = load_depth(pixel.xy);
    if depth == 0.0 {
        return vec4f(1.0);
    }
    let position = relative_position(pixel.xy, depth);
    let normal = load_plain_normal(pixel.xy);
    let tolerance = 3.0 * pixel_span(position);
    var sums = vec2f(1e-3);
    for (var tap = 0; tap < 16; tap++) {
        let texel = clamp_texel(vec2i(pixel.xy) / 2 + vec2i(tap & 3, tap >> 2u) - 1);
        let geometry = textureLoad(half_geometry, texel, 0);
        let off_plane = abs(dot(half_position(texel, geometry) - position, normal)) / tolerance;
        let weight = saturate(1.0 - off_plane) * saturate(dot(unpack_unit(geometry.y), normal) * 2.0 - 0.8) * f32(geometry.x != 0u);
        sums += vec2f(textureLoad(half_visibility, texel, 0).r, 1.0) * weight;
    }
    return vec4f(pow(max(sums.x / sums.y, 1e-4), parameters.intensity));
}
