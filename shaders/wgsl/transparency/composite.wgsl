// Composites the blended surfaces over the opaque image. Their sum is normalized to the coverage
// that the total absorbance implies.

#import transparency::moments::absorbances

@group(0) @binding(1) var source: texture_2d<f32>;

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
    let sum = textureLoad(source, vec2u(frag_coord.xy), 0);
    let absorbance = textureLoad(absorbances, vec2u(frag_coord.xy), 0).r;
    let coverage = 1.0 - exp(-absorbance);
    return sum * (coverage / max(sum.a, 1e-6));
}
