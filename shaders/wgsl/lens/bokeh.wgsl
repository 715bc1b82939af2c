// Depth of field by scattering as a gather, at half size (Jimenez, "Next Generation Post Processing in Call of Duty:
// Advanced Warfare", 2014). Each texel spreads its light evenly over its own circle.

#import common::noise::disc_point
#import lens::circle::parameters

@group(0) @binding(2) var source: texture_2d<f32>;
@group(0) @binding(3) var tiles: texture_2d<f32>;

const MOST_TAPS: f32 = 400.0;

struct Targets {
    // What spreads over a texel from in front of it, times its coverage; and what lies under that, with its circle.
    @location(0) front: vec4f,
    @location(1) under: vec4f,
}

// The radius of the least aperture that holds an offset. A polygon has the area of its circle.
fn aperture_radius(offset: vec2f) -> f32 {
    if parameters.blades < 3.0 {
        return length(offset);
    }
    let sector = 6.2831853 / parameters.blades;
    let angle = (fract(atan2(offset.x, offset.y + 1e-9) / sector) - 0.5) * sector;
    return length(offset) * cos(angle) * sqrt(tan(0.5 * sector) / (0.5 * sector));
}

@fragment
fn fragment(@builtin(position) texel: vec4f) -> Targets {
    let center = textureLoad(source, vec2u(texel.xy), 0);
    let widest = textureLoad(tiles, vec2u(texel.xy) / parameters.tile, 0).x;
    if widest < 0.25 {
        return Targets(vec4f(0.0), center);
    }
    let reach = widest * select(1.0, 1.0 + 5.0 / (parameters.blades * parameters.blades), parameters.blades >= 3.0) + 0.5;
    // Every texel within reach, or else a spiral of them.
    let span = 2u * u32(reach) + 1u;
    let is_sparse = f32(span * span) > MOST_TAPS;
    let taps = select(span * span, u32(MOST_TAPS), is_sparse);
    let area = select(1.0, 3.14159265 * reach * reach / MOST_TAPS, is_sparse);
    let last = vec2f(textureDimensions(source)) - 0.5;
    var front = vec4f(0.0);
    var level = vec4f(center.rgb, 1.0) * 1e-5;
    var behind = vec4f(0.0);
    for (var tap = 0u; tap < taps; tap++) {
        let offset = select(vec2f(f32(tap % span), f32(tap / span)) - floor(reach), disc_point(tap, taps, vec2f(0.0, 0.5)) * reach, is_sparse);
        let own = textureLoad(source, vec2u(clamp(texel.xy + offset, vec2f(0.5), last)), 0);
        let radius = max(abs(own.a), 0.5);
        let away = aperture_radius(offset);
        let spread = vec4f(own.rgb, 1.0) * (saturate(radius - away + 0.5) * min(area / (3.14159265 * (radius * radius + 0.0833)), 1.0));
        let deeper = (own.a - center.a) / (1.0 + 0.15 * abs(center.a));
        let shares = saturate(vec2f(-deeper, deeper) - 0.5);
        front += spread * shares.x;
        level += spread * (1.0 - shares.x - shares.y);
        // What is behind shows only where this texel's own surface has spread thin.
        behind += vec4f(own.rgb, 1.0) * (shares.y * saturate(abs(center.a) - away + 0.5));
    }
    front /= max(front.a, 1.0);
    let filled = max(1.0 - front.a - level.a, 0.0) * min(behind.a, 1.0);
    return Targets(front, vec4f((level.rgb + behind.rgb * (filled / max(behind.a, 1e-6))) / (level.a + filled), center.a));
}
