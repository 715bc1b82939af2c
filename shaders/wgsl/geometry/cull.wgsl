#define_import_path geometry::cull

// Whether a box, or a cluster's front, can be seen. No test ever rejects what could cover a pixel.

#import common::view::view
#import geometry::phase::phase
#import geometry::tables::{Instance, cofactors, linear_part, place}
#import occlusion::levels::{Pyramid, level_size}

@group(0) @binding(6) var<storage> pyramid: Pyramid;

// A box must be behind the pyramid by this share of its depth, which rounding cannot account for.
const DEPTH_MARGIN: f32 = 1e-4;

// The columns are the box's three half axes and its centre, in relative space.
fn place_box(instance: Instance, center: vec3f, own_reach: vec3f) -> mat4x4f {
    let reach = own_reach + instance.swell;
    return mat4x4f(
        vec4f(instance.x_axis * reach.x, 0.0),
        vec4f(instance.y_axis * reach.y, 0.0),
        vec4f(instance.z_axis * reach.z, 0.0),
        vec4f(place(instance, center), 1.0),
    );
}

// How far inside the left, bottom and far planes a point in clip space is.
fn inside_low(clip: vec4f) -> vec3f {
    return vec3f(clip.xy + clip.w, clip.z);
}

// The same for the right, top and near planes.
fn inside_high(clip: vec4f) -> vec3f {
    return clip.w - clip.xyz;
}

fn in_frustum(placed: mat4x4f) -> bool {
    let c = view.clip_from_relative * placed;
    let low = inside_low(c[3]) + abs(inside_low(c[0])) + abs(inside_low(c[1])) + abs(inside_low(c[2]));
    let high = inside_high(c[3]) + abs(inside_high(c[0])) + abs(inside_high(c[1])) + abs(inside_high(c[2]));
    return phase.frustum == 0u || all(min(low, high) >= vec3f(0.0));
}

// The least and the greatest of some points after the perspective divide.
struct Extent {
    least: vec3f,
    most: vec3f,
}

fn face_extent(center: vec4f, across: vec4f, along: vec4f) -> Extent {
    let corners = mat4x4f(center - across - along, center + across - along, center - across + along, center + across + along);
    let a = corners[0].xyz / corners[0].w;
    let b = corners[1].xyz / corners[1].w;
    let c = corners[2].xyz / corners[2].w;
    let d = corners[3].xyz / corners[3].w;
    return Extent(min(min(a, b), min(c, d)), max(max(a, b), max(c, d)));
}

// Greene, Kass and Miller, "Hierarchical Z-Buffer Visibility" (1993).
fn is_occluded(placed: mat4x4f) -> bool {
    let c = phase.pyramid_from_relative * placed;
    let past_near = inside_high(c[3]) - abs(inside_high(c[0])) - abs(inside_high(c[1])) - abs(inside_high(c[2]));
    if phase.pyramid_size.x == 0u || past_near.z <= 0.0 {
        return false;
    }
    let front = face_extent(c[3] + c[2], c[0], c[1]);
    let back = face_extent(c[3] - c[2], c[0], c[1]);
    let least = min(front.least, back.least);
    let most = max(front.most, back.most);
    if any(least.xy > vec2f(1.0)) || any(most.xy < vec2f(-1.0)) {
        return false;
    }
    let size = vec2f(phase.pyramid_size);
    let first = vec2u(clamp((vec2f(least.x, -most.y) * 0.5 + 0.5) * size, vec2f(0.0), size - 1.0));
    let last = vec2u(clamp((vec2f(most.x, -least.y) * 0.5 + 0.5) * size, vec2f(0.0), size - 1.0));

    // The finest level at which the box touches at most 4 by 4 texels.
    let shift = firstLeadingBit(max(max(last.x - first.x, last.y - first.y) / 3u, 1u)) + 1u;
    let corner = first >> vec2u(shift);
    let span = (last >> vec2u(shift)) - corner;
    let width = level_size(phase.pyramid_size, shift).x;
    let columns = min(vec4u(0u, 1u, 2u, 3u), vec4u(span.x)) + pyramid.starts[shift] + corner.x;
    let nearest = most.z * (1.0 + DEPTH_MARGIN);
    for (var row = corner.y; row <= corner.y + span.y; row++) {
        let at = columns + row * width;
        if min(min(pyramid.depths[at.x], pyramid.depths[at.y]), min(pyramid.depths[at.z], pyramid.depths[at.w])) <= nearest {
            return false;
        }
    }
    return true;
}

// The eye in the mesh's space, where facing is the same as in the world: a point with `w` above 0,
// or for parallel rays a direction.
fn eye_in_mesh(instance: Instance) -> vec4f {
    let to_mesh = transpose(cofactors(instance));
    if view.orthographic != 0u {
        return vec4f(to_mesh * -view.forward, 0.0);
    }
    let volume = abs(determinant(linear_part(instance) * (1.0 / instance.scale)));
    return vec4f(to_mesh * (-place(instance, vec3f(0.0)) / instance.scale), volume);
}

// Whether every triangle within a sphere, with normals within `cone`, has its back to the eye.
fn faces_away(eye: vec4f, center: vec3f, radius: f32, cone: vec4f) -> bool {
    let ray = center * eye.w - eye.xyz;
    let spread = length(cone.xyz) * (cone.w * length(ray) + (1.0 + cone.w) * radius * eye.w);
    return cone.w < 1.0 && dot(ray, cone.xyz) > spread;
}
