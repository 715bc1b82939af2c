#define_import_path traced::march

// Rays through the depth buffer, by a pyramid of its nearest depths (Uludag, "Hi-Z Screen-Space Cone-Traced
// Reflections", 2014). In pixels and depth, a ray is still a straight line.

#import common::view::{metres_deep, pixel_of, pixel_span, relative_position, view}

@group(0) @binding(109) var nearest_depths: texture_2d<f32>;

const TOP_LEVEL: i32 = 5;
const MOST_STEPS: u32 = 96u;

// A ray's start and its whole way on screen. It ends before the near plane.
fn on_screen(origin: vec3f, way: vec3f) -> mat2x3f {
    let start = view.clip_from_relative * vec4f(origin, 1.0);
    let along = view.clip_from_relative * vec4f(way, 0.0);
    let end = start + along * min(0.99 * (start.w - start.z) / max(along.z - along.w, 1e-20), 1.0);
    let first = vec3f(pixel_of(start), start.z / start.w);
    return mat2x3f(first, vec3f(pixel_of(end), end.z / end.w) - first);
}

// Whether a ray from a surface, at a depth behind what a pixel shows, is within that. Things are taken to be as thick
// as they are far from the surface, up to `thickness`.
fn stops_at(pixel: vec2f, shown: f32, depth: f32, surface: mat2x3f, thickness: f32) -> bool {
    let seen = relative_position(pixel, max(shown, 1e-12));
    let span = pixel_span(seen);
    let offset = seen - surface[0];
    let is_above = dot(offset, surface[1]) > 0.3 * span + 0.02 * length(offset);
    return is_above && metres_deep(depth) - dot(seen, view.forward) < min(length(offset), thickness) + 2.0 * span;
}

// The pixel that a ray from a surface (its position and normal) meets, and 1; or 0.
fn march(surface: mat2x3f, way: vec3f, thickness: f32) -> vec3f {
    let line = on_screen(surface[0] + surface[1] * pixel_span(surface[0]), way);
    let start = line[0];
    let per_pixel = 1.0 / select(line[1].xy, vec2f(1e-9), abs(line[1].xy) < vec2f(1e-9));
    let ahead = step(vec2f(0.0), per_pixel);
    let edges = (ahead * view.size - start.xy) * per_pixel;
    let end = min(min(edges.x, edges.y), 1.0);
    let pixel = min(abs(per_pixel.x), abs(per_pixel.y));
    var gone = pixel;
    var level = 0;
    // Behind something, the pyramid does not help, so the steps grow.
    var stride = 0.0;
    for (var count = 0u; count < MOST_STEPS && gone < end; count++) {
        let at = start + line[1] * gone;
        let side = f32(1 << u32(level));
        let cell = floor(at.xy / side);
        let exits = ((cell + ahead) * side - start.xy) * per_pixel;
        let exit = max(min(exits.x, exits.y), gone) + 0.02 * pixel;
        let last = start.z + line[1].z * min(exit, end);
        let nearest = textureLoad(nearest_depths, vec2i(max(cell, vec2f(0.0))), level).r;
        if min(at.z, last) > nearest || nearest == 0.0 {
            gone = exit;
            level = min(level + 1, TOP_LEVEL);
            stride = 0.0;
        } else if level > 0 {
            gone = select(gone, (nearest - start.z) / line[1].z, at.z > nearest);
            level--;
        } else if stops_at(cell + 0.5, nearest, max(at.z, last), surface, thickness) {
            return vec3f(cell + 0.5, 1.0);
        } else {
            gone = exit + stride * pixel;
            stride = 1.2 * stride + 0.5;
        }
    }
    return vec3f(0.0);
}
