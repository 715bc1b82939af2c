// Depth of field by scatter-as-gather, at half size (Jimenez, "Next Generation Post Processing in
// Call of Duty: Advanced Warfare", 2014). Each texel spreads its light evenly over its circle of
// confusion (CoC), whose signed radius is in its alpha.

#import common::math::{PI, TAU}
#import common::noise::vogel_disc
#import depth_of_field::circle::parameters

@group(0) @binding(2) var source: texture_2d<f32>;
@group(0) @binding(3) var tiles: texture_2d<f32>;

const MAX_TAPS: f32 = 400.0;

struct Targets {
    // This is the light that spreads over a texel from in front of it, premultiplied by its
    // coverage.
    @location(0) near: vec4f,
    // The light that lies behind the near layer, with the texel's CoC in alpha.
    @location(1) far: vec4f,
}

// Returns the radius of the smallest aperture that contains an offset. A polygon is scaled to have
// the area of its circle.
fn aperture_radius(offset: vec2f) -> f32 {
    if parameters.blades < 3.0 {
        return length(offset);
    }
    let sector = TAU / parameters.blades;
    let angle = (fract(atan2(offset.x, offset.y + 1e-9) / sector) - 0.5) * sector;
    return length(offset) * cos(angle) * sqrt(tan(0.5 * sector) / (0.5 * sector));
}

// This is about 1/12, the variance of a position within one texel.
const TEXEL_VARIANCE: f32 = 0.0833;

@fragment
fn fragment(@builtin(position) frag_coord: vec4f) -> Targets {
    let center = textureLoad(source, vec2u(frag_coord.xy), 0);
    let max_coc = textureLoad(tiles, vec2u(frag_coord.xy) / parameters.tile_size, 0).x;
    // No blur worth drawing reaches this tile. The radius is in texels.
    if max_coc < 0.25 {
        return Targets(vec4f(0.0), center);
    }
    // A polygon's corners reach beyond its circle.
    let corner_scale = 1.0 + 5.0 / (parameters.blades * parameters.blades);
    let search_radius = max_coc * select(1.0, corner_scale, parameters.blades >= 3.0) + 0.5;
    // Visit every texel within the radius, or a spiral of them if that would be too many.
    let span = 2u * u32(search_radius) + 1u;
    let is_sparse = f32(span * span) > MAX_TAPS;
    let taps = select(span * span, u32(MAX_TAPS), is_sparse);
    let tap_area = select(1.0, PI * search_radius * search_radius / MAX_TAPS, is_sparse);
    let last_texel = vec2f(textureDimensions(source)) - 0.5;
    var near = vec4f(0.0);
    var same_depth = vec4f(center.rgb, 1.0) * 1e-5;
    var far = vec4f(0.0);
    for (var tap = 0u; tap < taps; tap++) {
        let grid_offset = vec2f(f32(tap % span), f32(tap / span)) - floor(search_radius);
        let spiral_offset = vogel_disc(tap, taps, vec2f(0.0, 0.5)) * search_radius;
        let offset = select(grid_offset, spiral_offset, is_sparse);
        let tap_texel = vec2u(clamp(frag_coord.xy + offset, vec2f(0.5), last_texel));
        let sample = textureLoad(source, tap_texel, 0);
        let radius = max(abs(sample.a), 0.5);
        let tap_distance = aperture_radius(offset);
        let intensity = min(tap_area / (PI * (radius * radius + TEXEL_VARIANCE)), 1.0);
        let coverage = saturate(radius - tap_distance + 0.5);
        let contribution = vec4f(sample.rgb, 1.0) * (coverage * intensity);
        // The signed CoC grows with depth, so it tells whether the tap lies in front of this texel
        // (negative), behind it (positive), or at about the same depth.
        let depth_order = (sample.a - center.a) / (1.0 + 0.15 * abs(center.a));
        let layer_weights = saturate(vec2f(-depth_order, depth_order) - 0.5);
        near += contribution * layer_weights.x;
        same_depth += contribution * (1.0 - layer_weights.x - layer_weights.y);
        // The background shows only where the blur has made this texel's surface partly
        // transparent.
        let center_coverage = saturate(abs(center.a) - tap_distance + 0.5);
        far += vec4f(sample.rgb, 1.0) * (layer_weights.y * center_coverage);
    }
    near /= max(near.a, 1.0);
    let fill = max(1.0 - near.a - same_depth.a, 0.0) * min(far.a, 1.0);
    let filling = far.rgb * (fill / max(far.a, 1e-6));
    return Targets(near, vec4f((same_depth.rgb + filling) / (same_depth.a + fill), center.a));
}
