#define_import_path geometry::phase

// What one phase of selection is told.
struct Phase {
    // The view that the depth pyramid was drawn from.
    pyramid_from_relative: mat4x4f,
    // Its size in pixels; zero if there is none to test against.
    pyramid_size: vec2u,
    // A pixel spans `max(pixel_least, pixel_per_metre * depth)` metres at least.
    pixel_least: f32,
    pixel_per_metre: f32,
    // Of the angle from the middle of the picture to its corner.
    corner_cosine: f32,
    late: u32,
    frustum: u32,
    cone: u32,
    front_to_back: u32,
    // The items that the CPU submitted, and the materials that they wear.
    positions: u32,
    batches: u32,
    // Differs from frame to frame.
    stamp: u32,
    pages: u32,
    entry_room: u32,
    cluster_room: u32,
    triangle_room: u32,
    // The camera, from which authored levels of detail are chosen.
    camera: vec3f,
    // Whether the view is a light's.
    shadow: u32,
}

@group(0) @binding(5) var<uniform> phase: Phase;
