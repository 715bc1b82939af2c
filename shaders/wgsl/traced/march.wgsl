#define_import_path traced::march

// Marches rays through the depth buffer with a pyramid of its nearest depths (Uludag, "Hi-Z
// Screen-Space Cone-Traced Reflections", 2014). In pixels and depth, a ray is still a straight
// line.

#import common::view::{clip_to_pixel, linear_depth, pixel_footprint, relative_position, view}

@group(0) @binding(109) var nearest_depths: texture_2d<f32>;

const TOP_LEVEL: i32 = 5;
const MAX_STEPS: u32 = 96u;

// A ray in screen space. XY is in pixels, and Z is the depth buffer's value.
struct ScreenRay {
    start: vec3f,
    delta: vec3f,
}

// The surface point that a ray leaves, in relative space.
struct RaySource {
    position: vec3f,
    normal: vec3f,
}

// Projects the ray from `origin` to `origin + offset`, and clips it just before the near plane.
fn project_ray(origin: vec3f, offset: vec3f) -> ScreenRay {
    let start = view.clip_from_relative * vec4f(origin, 1.0);
    let clip_offset = view.clip_from_relative * vec4f(offset, 0.0);
    let to_near_plane = 0.99 * (start.w - start.z) / max(clip_offset.z - clip_offset.w, 1e-20);
    let end = start + clip_offset * min(to_near_plane, 1.0);
    let first = vec3f(clip_to_pixel(start), start.z / start.w);
    let last = vec3f(clip_to_pixel(end), end.z / end.w);
    return ScreenRay(first, last - first);
}

// Returns whether a ray that is behind a pixel's surface is inside that object. An object is
// assumed to be as thick as it is far from the ray's source, up to `thickness`.
fn is_within_thickness(
    pixel: vec2f,
    scene_depth: f32,
    ray_depth: f32,
    source: RaySource,
    thickness: f32,
) -> bool {
    let occluder = relative_position(pixel, max(scene_depth, 1e-12));
    let footprint = pixel_footprint(occluder);
    let offset = occluder - source.position;
    let is_above = dot(offset, source.normal) > 0.3 * footprint + 0.02 * length(offset);
    let penetration = linear_depth(ray_depth) - dot(occluder, view.forward);
    return is_above && penetration < min(length(offset), thickness) + 2.0 * footprint;
}

// Returns the pixel that a ray hits with 1 in Z, or zero for a miss. The ray's parameter `t` runs
// from 0 to 1 over `offset`.
fn march_hi_z(source: RaySource, offset: vec3f, thickness: f32) -> vec3f {
    let origin = source.position + source.normal * pixel_footprint(source.position);
    let ray = project_ray(origin, offset);
    let start = ray.start;
    let inverse_delta = 1.0 / select(ray.delta.xy, vec2f(1e-9), abs(ray.delta.xy) < vec2f(1e-9));
    let far_corner = step(vec2f(0.0), inverse_delta);
    let edges = (far_corner * view.size - start.xy) * inverse_delta;
    let t_end = min(min(edges.x, edges.y), 1.0);
    let t_per_pixel = min(abs(inverse_delta.x), abs(inverse_delta.y));
    var t = t_per_pixel;
    var level = 0;
    // Behind an object the pyramid does not help, so the steps grow instead.
    var stride = 0.0;
    for (var count = 0u; count < MAX_STEPS && t < t_end; count++) {
        let position = start + ray.delta * t;
        let cell_size = f32(1 << u32(level));
        let cell = floor(position.xy / cell_size);
        let exits = ((cell + far_corner) * cell_size - start.xy) * inverse_delta;
        let t_exit = max(min(exits.x, exits.y), t) + 0.02 * t_per_pixel;
        let exit_depth = start.z + ray.delta.z * min(t_exit, t_end);
        let nearest = textureLoad(nearest_depths, vec2i(max(cell, vec2f(0.0))), level).r;
        let ray_depth = max(position.z, exit_depth);
        if min(position.z, exit_depth) > nearest || nearest == 0.0 {
            // The ray passes in front of the whole cell, so go on at a coarser level.
            t = t_exit;
            level = min(level + 1, TOP_LEVEL);
            stride = 0.0;
        } else if level > 0 {
            // Advance to the cell's nearest depth, and look closer.
            t = select(t, (nearest - start.z) / ray.delta.z, position.z > nearest);
            level--;
        } else if is_within_thickness(cell + 0.5, nearest, ray_depth, source, thickness) {
            return vec3f(cell + 0.5, 1.0);
        } else {
            t = t_exit + stride * t_per_pixel;
            stride = 1.2 * stride + 0.5;
        }
    }
    return vec3f(0.0);
}
