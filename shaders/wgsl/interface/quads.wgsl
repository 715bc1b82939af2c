// Draws an interface's rounded boxes and glyphs over the finished image. Edges come from signed
// distance fields, so they are one pixel wide at any size (Green, 2007).

#import common::math::quad_corner
#import common::view::view
#import gbuffer::read::load_depth

struct Quad {
    // The corner relative to the eye if `in_world` is set, and otherwise in clip space.
    corner: vec3f,
    // This is a box's corner radius, in pixels.
    radius: f32,
    right: vec3f,
    in_world: u32,
    down: vec3f,
    // This is the first byte of a glyph's distance field, or ROUNDED_BOX.
    first: u32,
    color: vec4f,
    // The size in texels for a glyph, or in pixels for a box.
    size: vec2f,
}

const ROUNDED_BOX: u32 = 0xffffffffu;

// A distance field covers this many texels each way. It is `Font::SPREAD` in the formats crate.
const SPREAD: f32 = 6.0;

// Text in the world still shows when it lies this fraction of its depth behind a surface, such as
// the sign that it is on.
const DEPTH_SLACK: f32 = 0.004;

@group(0) @binding(1) var<storage> quads: array<Quad>;
@group(0) @binding(2) var<storage> distance_fields: array<u32>;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec2f,
    @location(1) @interpolate(flat) quad: u32,
    @location(2) in_clip: vec4f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let quad = quads[index / 6u];
    let corner = vec2f(quad_corner(index % 6u));
    var clip = vec4f(quad.corner + quad.right * corner.x + quad.down * corner.y, 1.0);
    if quad.in_world != 0u {
        clip = view.clip_from_relative * clip;
        // The interface is drawn after antialiasing, so the jitter is removed.
        clip -= vec4f(view.jitter * vec2f(2.0, -2.0) / view.size * clip.w, 0.0, 0.0);
    }
    return Varyings(clip, corner * quad.size, index / 6u, clip);
}

fn load_distance_field(quad: Quad, position: vec2f) -> f32 {
    let clamped = vec2u(clamp(position, vec2f(0.0), quad.size - 1.0));
    let byte = quad.first + clamped.y * u32(quad.size.x) + clamped.x;
    return unpack4x8unorm(distance_fields[byte / 4u])[byte % 4u];
}

// Returns how far a point lies inside the shape, in the units of the quad's size.
fn signed_distance(quad: Quad, position: vec2f) -> f32 {
    if quad.first == ROUNDED_BOX {
        // The quad has a margin of one pixel on each side.
        let half_size = quad.size / 2.0 - 1.0;
        let radius = min(quad.radius, min(half_size.x, half_size.y));
        let outside = abs(position - quad.size / 2.0) - half_size + radius;
        return radius - length(max(outside, vec2f(0.0))) - min(max(outside.x, outside.y), 0.0);
    }
    let base = floor(position - 0.5);
    let fraction = position - 0.5 - base;
    let top_left = load_distance_field(quad, base);
    let upper = mix(top_left, load_distance_field(quad, base + vec2f(1.0, 0.0)), fraction.x);
    let bottom_left = load_distance_field(quad, base + vec2f(0.0, 1.0));
    let lower = mix(bottom_left, load_distance_field(quad, base + 1.0), fraction.x);
    return (mix(upper, lower, fraction.y) * 2.0 - 1.0) * SPREAD;
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let quad = quads[in.quad];
    let derivatives = vec4f(dpdx(in.position), dpdy(in.position));
    // 0.7071 is 1 / √2, which makes this the root mean square of the two derivatives' lengths.
    let pixel_size = clamp(length(derivatives) * 0.7071, 1e-4, 2.0 * SPREAD);
    let distance = signed_distance(quad, in.position);
    var coverage = saturate(distance / pixel_size + 0.5);
    var color = quad.color.rgb;
    if quad.first != ROUNDED_BOX {
        // A dark rim keeps light text legible over anything.
        let is_light = smoothstep(0.4, 0.7, dot(color, vec3f(0.3, 0.6, 0.1)));
        let rim = 0.55 * smoothstep(-0.7 * SPREAD, 0.0, distance) * is_light;
        let with_rim = mix(rim, 1.0, coverage);
        color *= coverage / max(with_rim, 1e-4);
        coverage = with_rim;
    }
    if quad.in_world != 0u {
        let uv = in.in_clip.xy / in.in_clip.w * vec2f(0.5, -0.5) + 0.5;
        let depth = load_depth(clamp(uv * view.size, vec2f(0.0), view.size - 1.0));
        coverage *= f32(in.clip.z * (1.0 + DEPTH_SLACK) >= depth);
    }
    return vec4f(color, quad.color.a * coverage);
}
