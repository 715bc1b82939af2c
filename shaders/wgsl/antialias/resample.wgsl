// Each pixel is the mean of the source over its own area, or over one texel's if that is larger.

struct Resample {
    size: vec2f,
}

@group(0) @binding(0) var<uniform> parameters: Resample;
@group(0) @binding(1) var source: texture_2d<f32>;

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let size = vec2f(textureDimensions(source));
    let ratio = size / parameters.size;
    let low = max(pixel.xy * ratio - 0.5 * max(ratio, vec2f(1.0)), vec2f(0.0));
    let high = min(pixel.xy * ratio + 0.5 * max(ratio, vec2f(1.0)), size);
    let first = vec2u(low);
    let span = vec2u(ceil(high)) - first;
    var sum = vec4f(0.0);
    for (var tap = 0u; tap < span.x * span.y; tap++) {
        let texel = first + vec2u(tap % span.x, tap / span.x);
        let overlap = (min(vec2f(texel) + 1.0, high) - max(vec2f(texel), low)) / (high - low);
        sum += textureLoad(source, texel, 0) * (overlap.x * overlap.y);
    }
    return sum;
}
