// Halves the picture. Alpha is the blur circle in texels, of the nearest of the four pixels and of those at their
// corners, which a smoothed edge may have coloured them from.

#import lens::circle::{circle_at, parameters}

@group(0) @binding(2) var radiance: texture_2d<f32>;

@fragment
fn fragment(@builtin(position) texel: vec4f) -> @location(0) vec4f {
    var out = vec4f(0.0, 0.0, 0.0, 1e4);
    for (var part = 0u; part < 4u; part++) {
        let pixel = min(floor(texel.xy) * 2.0 + vec2f(f32(part & 1u), f32(part >> 1u)) + 0.5, parameters.size - 0.5);
        let beyond = max(pixel + vec2f(f32(part & 1u), f32(part >> 1u)) * 2.0 - 1.0, vec2f(0.5));
        out = vec4f(out.rgb + textureLoad(radiance, vec2u(pixel), 0).rgb / 4.0, min(out.a, min(circle_at(pixel), circle_at(beyond)) / 2.0));
    }
    return out;
}
