#define_import_path geometry::phase

// The parameters of one phase of two-phase occlusion culling. The early phase tests against the
// previous frame's depth, and the late phase tests again what that rejected.
struct Phase {
    // This is the view that the depth pyramid was drawn from.
    pyramid_from_relative: mat4x4f,
    // This is in pixels, and is zero if there is no pyramid to test against.
    pyramid_size: vec2u,
    // A pixel spans `max(pixel_least, pixel_per_metre * depth)` metres at least.
    pixel_least: f32,
    pixel_per_metre: f32,
    // This is the cosine of the angle from the middle of the image to its corner.
    corner_cosine: f32,
    // These four are flags: the late phase, frustum culling, cone culling and sorting by distance.
    late: u32,
    frustum: u32,
    cone: u32,
    front_to_back: u32,
    // These count the items that the CPU submitted, and their distinct materials.
    positions: u32,
    batches: u32,
    // This differs from frame to frame.
    stamp: u32,
    pages: u32,
    // These are the capacities of the work list, the cluster list and the index buffer.
    entry_room: u32,
    cluster_room: u32,
    triangle_room: u32,
    // Authored levels of detail are chosen by the distance from this position.
    camera: vec3f,
    // This is 1 if the view is a light's.
    shadow: u32,
}

@group(0) @binding(5) var<uniform> phase: Phase;
