// Draws an interface's rounded boxes and glyphs over the finished picture. Edges come from signed distances, so they
// are a pixel wide at any size (Green, 2007).

#import common::view::view
#import gbuffer::read::load_depth

struct Quad {
    // Relative to the eye, or in the picture's clip space.
    corner: vec3f,
    // A box's corner radius, in pixels.
    radius: f32,
    right: vec3f,
    in_world: u32,
    down: vec3f,
    // A glyph's first byte, or BOX.
    first: u32,
    color: vec4f,
    // In texels, or a box's pixels.
    size: vec2f,
}

const BOX: u32 = 0xffffffffu;

// `Font::SPREAD` in the formats crate.
const SPREAD: f32 = 6.0;

// Text in the world still shows when it lies this share of its depth behind a surface, such as the sign that it is on.
const DEPTH_SLACK: f32 = 0.004;

@group(0) @binding(1) var<storage> quads: array<Quad>;
@group(0) @binding(2) var<storage> fields: array<u32>;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) at: vec2f,
    @location(1) @interpolate(flat) quad: u32,
    @location(2) in_clip: vec4f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let quad = quads[index / 6u];
    let corner = vec2f((vec2u(0x32u, 0x2cu) >> vec2u(index % 6u)) & vec2u(1u));
    var clip = vec4f(quad.corner + quad.right * corner.x + quad.down * corner.y, 1.0);
    if quad.in_world != 0u {
        clip = view.clip_from_relative * clip;
        clip -= vec4f(view.jitter * vec2f(2.0, -2.0) / view.size * clip.w, 0.0, 0.0);
    }
    return Varyings(clip, corner * quad.size, index / 6u, clip);
}

fn texel(quad: Quad, at: vec2f) -> f32 {
    let own = vec2u(clamp(at, vec2f(0.0), quad.size - 1.0));
    let byte = quad.first + own.y * u32(quad.size.x) + own.x;
    return unpack4x8unorm(fields[byte / 4u])[byte % 4u];
}

// How far a point lies within the shape, in the units of its size.
fn within(quad: Quad, at: vec2f) -> f32 {
    if quad.first == BOX {
        // It has a pixel of room on each side.
        let half = quad.size / 2.0 - 1.0;
        let radius = min(quad.radius, min(half.x, half.y));
        let beyond = abs(at - quad.size / 2.0) - half + radius;
        return radius - length(max(beyond, vec2f(0.0))) - min(max(beyond.x, beyond.y), 0.0);
    }
    let base = floor(at - 0.5);
    let share = at - 0.5 - base;
    let upper = mix(texel(quad, base), texel(quad, base + vec2f(1.0, 0.0)), share.x);
    let lower = mix(texel(quad, base + vec2f(0.0, 1.0)), texel(quad, base + 1.0), share.x);
    return (mix(upper, lower, share.y) * 2.0 - 1.0) * SPREAD;
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let quad = quads[in.quad];
    let steps = vec4f(dpdx(in.at), dpdy(in.at));
    let pixel = clamp(length(steps) * 0.7071, 1e-4, 2.0 * SPREAD);
    let distance = within(quad, in.at);
    var cover = saturate(distance / pixel + 0.5);
    var color = quad.color.rgb;
    if quad.first != BOX {
        // A dark rim keeps light text legible over anything.
        let rim = 0.55 * smoothstep(-0.7 * SPREAD, 0.0, distance) * smoothstep(0.4, 0.7, dot(color, vec3f(0.3, 0.6, 0.1)));
        let both = mix(rim, 1.0, cover);
        color *= cover / max(both, 1e-4);
        cover = both;
    }
    if quad.in_world != 0u {
        let place = in.in_clip.xy / in.in_clip.w * vec2f(0.5, -0.5) + 0.5;
        let depth = load_depth(clamp(place * view.size, vec2f(0.0), view.size - 1.0));
        cover *= f32(in.clip.z * (1.0 + DEPTH_SLACK) >= depth);
    }
    return vec4f(color, quad.color.a * cover);
}
