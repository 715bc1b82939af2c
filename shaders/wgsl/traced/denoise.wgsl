// One step of an edge-avoiding à-trous filter (Dammertz and others, 2010). With DIFFUSE its source
// has half size, and its target has half or full size. Otherwise it blurs by the roughness, and
// leaves a mirror as it is.

#import common::math::block_3x3_cell
#import common::view::{pixel_footprint, relative_position, view}
#import gbuffer::read::{load_depth, load_geometric_normal, load_surface}

struct Denoise {
    // One texel of the target spans this many pixels.
    step: f32,
    // Taps are this many source texels apart.
    spacing: f32,
}

@group(0) @binding(1) var<uniform> parameters: Denoise;
@group(0) @binding(2) var source: texture_2d<f32>;

// Returns the normal, with the roughness in W.
fn load_normal_and_roughness(pixel: vec2f) -> vec4f {
#ifdef DIFFUSE
    return vec4f(load_geometric_normal(pixel), 1.0);
#else
    let surface = load_surface(pixel);
    return vec4f(surface.normal, surface.roughness);
#endif
}

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> @location(0) vec4f {
#ifdef DIFFUSE
    let source_step = 2.0;
#else
    let source_step = 1.0;
#endif
    let pixel = floor(frag_coord.xy) * parameters.step + 0.5;
    let source_position = floor(pixel) / source_step;
    let depth = load_depth(pixel);
    let lobe = load_normal_and_roughness(pixel);
    let strength = saturate(lobe.w * lobe.w * 0.4 * view.size.y / parameters.spacing - 0.05);
    // The pixel's own texel starts with a tiny weight, so that it is the result if no tap counts.
    var sum = textureLoad(source, vec2u(source_position), 0) * 1e-4;
    var total_weight = 1e-4;
    if depth > 0.0 && strength > 0.0 {
        let position = relative_position(pixel, depth);
        let geometric_normal = load_geometric_normal(pixel);
        let tolerance = (1.0 + 0.5 * source_step * parameters.spacing) * pixel_footprint(position);
        for (var tap = 0; tap < 9; tap++) {
            let offset = block_3x3_cell(tap) - 1.0;
            let last_texel = vec2f(textureDimensions(source)) - 1.0;
            let unclamped = floor(source_position) + offset * parameters.spacing;
            let tap_texel = clamp(unclamped, vec2f(0.0), last_texel);
            let tap_pixel = tap_texel * source_step + 0.5;
            let tap_position = relative_position(tap_pixel, max(load_depth(tap_pixel), 1e-12));
            let plane_distance = abs(dot(tap_position - position, geometric_normal));
            let tap_lobe = load_normal_and_roughness(tap_pixel);
            let normal_tolerance = 0.02 + 0.3 * lobe.w;
            let normal_weight = saturate(
                1.0 - (1.0 - dot(tap_lobe.xyz, lobe.xyz)) / normal_tolerance,
            );
            let roughness_weight = saturate(1.0 - 4.0 * abs(tap_lobe.w - lobe.w));
            let similarity = normal_weight * roughness_weight;
            let tent = max(2.0 - abs(offset - fract(source_position)), vec2f(0.0));
            let plane_weight = saturate(1.0 - plane_distance / tolerance);
            let tap_strength = select(strength, 1.0, tap == 4);
            let weight = tent.x * tent.y * similarity * plane_weight * tap_strength;
            sum += textureLoad(source, vec2u(tap_texel), 0) * weight;
            total_weight += weight;
        }
    }
    return sum / total_weight;
}
