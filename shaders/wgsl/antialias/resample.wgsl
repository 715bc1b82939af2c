// Resizes a texture with a box filter. Each pixel is the mean of the source over the pixel's area,
// or over one texel's area if that is larger.

struct Resample {
    // This is the target's size.
    size: vec2f,
}

@group(0) @binding(0) var<uniform> parameters: Resample;
@group(0) @binding(1) var source: texture_2d<f32>;

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
    let size = vec2f(textureDimensions(source));
    let ratio = size / parameters.size;
    let half_width = 0.5 * max(ratio, vec2f(1.0));
    let low = max(frag_coord.xy * ratio - half_width, vec2f(0.0));
    let high = min(frag_coord.xy * ratio + half_width, size);
    let first = vec2u(low);
    let span = vec2u(ceil(high)) - first;
    var sum = vec4f(0.0);
    for (var tap = 0u; tap < span.x * span.y; tap++) {
        let texel = first + vec2u(tap % span.x, tap / span.x);
        let covered = min(vec2f(texel) + 1.0, high) - max(vec2f(texel), low);
        let overlap = covered / (high - low);
        sum += textureLoad(source, texel, 0) * (overlap.x * overlap.y);
    }
    return sum;
}
