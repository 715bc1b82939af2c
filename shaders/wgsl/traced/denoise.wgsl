// One step of an edge-avoiding à-trous filter (Dammertz and others, 2010). With DIFFUSE its source has half size, and
// so may its target. Otherwise it blurs by the roughness, and leaves a mirror as it is.

#import common::view::{pixel_span, relative_position, view}
#import gbuffer::read::{load_depth, load_plain_normal, load_surface}

struct Denoise {
    // The pixels along a texel of the target, and the source's texels between taps.
    step: f32,
    spacing: f32,
}

@group(0) @binding(1) var<uniform> parameters: Denoise;
@group(0) @binding(2) var source: texture_2d<f32>;

// The normal and the roughness.
fn lobe_at(pixel: vec2f) -> vec4f {
#ifdef DIFFUSE
    return vec4f(load_plain_normal(pixel), 1.0);
#else
    let surface = load_surface(pixel);
    return vec4f(surface.normal, surface.roughness);
#endif
}

@fragment
fn fragment(@builtin(position) texel: vec4f) -> @location(0) vec4f {
#ifdef DIFFUSE
    let source_step = 2.0;
#else
    let source_step = 1.0;
#endif
    let pixel = floor(texel.xy) * parameters.step + 0.5;
    let place = floor(pixel) / source_step;
    let depth = load_depth(pixel);
    let lobe = lobe_at(pixel);
    let strength = saturate(lobe.w * lobe.w * 0.4 * view.size.y / parameters.spacing - 0.05);
    var sum = textureLoad(source, vec2u(place), 0) * 1e-4;
    var weights = 1e-4;
    if depth > 0.0 && strength > 0.0 {
        let position = relative_position(pixel, depth);
        let plain = load_plain_normal(pixel);
        let tolerance = (1.0 + 0.5 * source_step * parameters.spacing) * pixel_span(position);
        for (var tap = 0; tap < 9; tap++) {
            let offset = vec2f(f32(tap % 3), f32(tap / 3)) - 1.0;
            let at = clamp(floor(place) + offset * parameters.spacing, vec2f(0.0), vec2f(textureDimensions(source)) - 1.0);
            let there = at * source_step + 0.5;
            let off_plane = abs(dot(relative_position(there, max(load_depth(there), 1e-12)) - position, plain));
            let other = lobe_at(there);
            let alike = saturate(1.0 - (1.0 - dot(other.xyz, lobe.xyz)) / (0.02 + 0.3 * lobe.w)) * saturate(1.0 - 4.0 * abs(other.w - lobe.w));
            let tent = max(2.0 - abs(offset - fract(place)), vec2f(0.0));
            let weight = tent.x * tent.y * alike * saturate(1.0 - off_plane / tolerance) * select(strength, 1.0, tap == 4);
            sum += textureLoad(source, vec2u(at), 0) * weight;
            weights += weight;
        }
    }
    return sum / weights;
}
