// Composites depth of field from the sharp image and the two blurred half-size layers.

#import common::math::{block_2x2_cell, cross_offset}
#import depth_of_field::circle::circle_of_confusion

@group(0) @binding(2) var radiance: texture_2d<f32>;
@group(0) @binding(3) var near_layer: texture_2d<f32>;
@group(0) @binding(4) var far_layer: texture_2d<f32>;
@group(0) @binding(5) var clamped_sampler: sampler;

// Upsamples the far layer. A texel that is sharp does not spread to a pixel that is blurred.
fn upsample_far_layer(pixel: vec2f, coc: f32) -> vec3f {
    var sum = vec4f(0.0);
    for (var index = 0u; index < 4u; index++) {
        let texel = floor(pixel / 2.0 - 0.5) + block_2x2_cell(index);
        let clamped = min(vec2u(max(texel, vec2f(0.0))), textureDimensions(far_layer) - 1u);
        let sample = textureLoad(far_layer, clamped, 0);
        let bilinear = 1.0 - abs(texel + 0.5 - pixel / 2.0);
        let coc_difference = abs(min(abs(2.0 * sample.a), 3.0) - min(abs(coc), 3.0));
        sum += vec4f(sample.rgb, 1.0) * (bilinear.x * bilinear.y * exp2(-6.0 * coc_difference));
    }
    return sum.rgb / sum.a;
}

// Returns the smallest blur of a pixel and of its neighbours in front of it. An antialiased edge
// runs through pixels whose single depth belongs to the other side.
fn smallest_coc(pixel: vec2f, coc: f32) -> f32 {
    var smallest = abs(coc);
    for (var tap = 0; tap < 4; tap++) {
        let neighbour = circle_of_confusion(max(pixel + cross_offset(tap), vec2f(0.5)));
        smallest = select(smallest, min(smallest, abs(neighbour)), neighbour < coc - 1.0);
    }
    return smallest;
}

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
    let pixel = frag_coord.xy;
    let sharp = textureLoad(radiance, vec2u(pixel), 0);
    let coc = circle_of_confusion(pixel);
    let blurred = upsample_far_layer(pixel, coc);
    let far = mix(sharp.rgb, blurred, smoothstep(0.5, 2.0, smallest_coc(pixel, coc)));
    let uv = pixel / (2.0 * vec2f(textureDimensions(near_layer)));
    let near = textureSampleLevel(near_layer, clamped_sampler, uv, 0.0);
    return vec4f(near.rgb + far * (1.0 - near.a), sharp.a);
}
