// Lays the blended surfaces over the picture. Their sum is scaled to cover exactly what they hide.

#import transparency::depths::absorbances

@group(0) @binding(1) var source: texture_2d<f32>;

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let sum = textureLoad(source, vec2u(pixel.xy), 0);
    return sum * ((1.0 - exp(-textureLoad(absorbances, vec2u(pixel.xy), 0).r)) / max(sum.a, 1e-6));
}
