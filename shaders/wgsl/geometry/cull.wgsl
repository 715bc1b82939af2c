#define_import_path geometry::cull

// Frustum, occlusion and normal-cone culling. Every test is conservative: it never rejects
// something that could cover a pixel.

#import common::view::view
#import geometry::phase::phase
#import geometry::tables::{Instance, linear_part, normal_matrix, transform_point}
#import occlusion::levels::{Pyramid, level_size}

@group(0) @binding(6) var<storage> pyramid: Pyramid;

// A box must be behind the pyramid by this fraction of its depth, which rounding cannot account
// for.
const DEPTH_MARGIN: f32 = 1e-4;

// Transforms a mesh-space box to relative space. The columns of the result are the box's three half
// axes and its centre.
fn transform_box(instance: Instance, center: vec3f, half_size: vec3f) -> mat4x4f {
    let padded = half_size + instance.bounds_padding;
    return mat4x4f(
        vec4f(instance.x_axis * padded.x, 0.0),
        vec4f(instance.y_axis * padded.y, 0.0),
        vec4f(instance.z_axis * padded.z, 0.0),
        vec4f(transform_point(instance, center), 1.0),
    );
}

// Returns how far a clip-space point is inside the left, bottom and far planes.
fn low_planes(clip: vec4f) -> vec3f {
    return vec3f(clip.xy + clip.w, clip.z);
}

// Returns how far a clip-space point is inside the right, top and near planes.
fn high_planes(clip: vec4f) -> vec3f {
    return clip.w - clip.xyz;
}

fn in_frustum(box: mat4x4f) -> bool {
    let clip = view.clip_from_relative * box;
    let low = low_planes(clip[3]) + abs(low_planes(clip[0])) + abs(low_planes(clip[1]))
        + abs(low_planes(clip[2]));
    let high = high_planes(clip[3]) + abs(high_planes(clip[0])) + abs(high_planes(clip[1]))
        + abs(high_planes(clip[2]));
    return phase.frustum_culling == 0u || all(min(low, high) >= vec3f(0.0));
}

// A box in normalized device coordinates.
struct NdcBounds {
    low: vec3f,
    high: vec3f,
}

// Projects a rectangle that is given in clip space, and returns its bounds.
fn project_face(center: vec4f, half_x: vec4f, half_y: vec4f) -> NdcBounds {
    let corners = mat4x4f(
        center - half_x - half_y,
        center + half_x - half_y,
        center - half_x + half_y,
        center + half_x + half_y,
    );
    let a = corners[0].xyz / corners[0].w;
    let b = corners[1].xyz / corners[1].w;
    let c = corners[2].xyz / corners[2].w;
    let d = corners[3].xyz / corners[3].w;
    return NdcBounds(min(min(a, b), min(c, d)), max(max(a, b), max(c, d)));
}

// Tests a box against the depth pyramid (Greene, Kass and Miller, "Hierarchical Z-Buffer
// Visibility", 1993).
fn is_occluded(box: mat4x4f) -> bool {
    let clip = phase.pyramid_from_relative * box;
    let past_near = high_planes(clip[3]) - abs(high_planes(clip[0])) - abs(high_planes(clip[1]))
        - abs(high_planes(clip[2]));
    // Nothing is occluded without a pyramid, and a box that reaches the near plane cannot be
    // projected.
    if phase.pyramid_size.x == 0u || past_near.z <= 0.0 {
        return false;
    }
    let front = project_face(clip[3] + clip[2], clip[0], clip[1]);
    let back = project_face(clip[3] - clip[2], clip[0], clip[1]);
    let ndc_min = min(front.low, back.low);
    let ndc_max = max(front.high, back.high);
    if any(ndc_min.xy > vec2f(1.0)) || any(ndc_max.xy < vec2f(-1.0)) {
        return false;
    }
    let size = vec2f(phase.pyramid_size);
    let uv_min = vec2f(ndc_min.x, -ndc_max.y) * 0.5 + 0.5;
    let first_pixel = vec2u(clamp(uv_min * size, vec2f(0.0), size - 1.0));
    let uv_max = vec2f(ndc_max.x, -ndc_min.y) * 0.5 + 0.5;
    let last_pixel = vec2u(clamp(uv_max * size, vec2f(0.0), size - 1.0));

    // Pick the finest level at which the box touches at most 4 by 4 texels.
    let pixel_extent = max(last_pixel.x - first_pixel.x, last_pixel.y - first_pixel.y);
    let level = firstLeadingBit(max(pixel_extent / 3u, 1u)) + 1u;
    let first_texel = first_pixel >> vec2u(level);
    let span = (last_pixel >> vec2u(level)) - first_texel;
    let width = level_size(phase.pyramid_size, level).x;
    let column_offsets = min(vec4u(0u, 1u, 2u, 3u), vec4u(span.x));
    let columns = column_offsets + pyramid.starts[level] + first_texel.x;
    let nearest = ndc_max.z * (1.0 + DEPTH_MARGIN);
    for (var row = first_texel.y; row <= first_texel.y + span.y; row++) {
        let addresses = columns + row * width;
        let left_depth = min(pyramid.depths[addresses.x], pyramid.depths[addresses.y]);
        let right_depth = min(pyramid.depths[addresses.z], pyramid.depths[addresses.w]);
        if min(left_depth, right_depth) <= nearest {
            return false;
        }
    }
    return true;
}

// Returns the eye in mesh space, where triangles face the same way as in the world. The result is a
// homogeneous point with `w` above 0, or a direction for an orthographic view.
fn eye_in_mesh_space(instance: Instance) -> vec4f {
    let to_mesh = transpose(normal_matrix(instance));
    if view.orthographic != 0u {
        return vec4f(to_mesh * -view.forward, 0.0);
    }
    let volume = abs(determinant(linear_part(instance) * (1.0 / instance.scale)));
    return vec4f(to_mesh * (-transform_point(instance, vec3f(0.0)) / instance.scale), volume);
}

// Returns whether every triangle in a sphere, with normals within `cone`, faces away from the eye.
fn is_backfacing(eye: vec4f, center: vec3f, radius: f32, cone: vec4f) -> bool {
    let ray = center * eye.w - eye.xyz;
    let spread = length(cone.xyz) * (cone.w * length(ray) + (1.0 + cone.w) * radius * eye.w);
    return cone.w < 1.0 && dot(ray, cone.xyz) > spread;
}
