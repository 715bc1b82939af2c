#define_import_path geometry::phase

// The parameters of one phase of two-phase occlusion culling. The early phase tests against the
// previous frame's depth, and the late phase tests again what that rejected.
struct CullingPhase {
    // This is the view that the depth pyramid was drawn from.
    pyramid_from_relative: mat4x4f,
    // The pyramid's size in pixels, or zero if there is no pyramid to test against.
    pyramid_size: vec2u,
    // A pixel spans `max(min_pixel_metres, pixel_per_metre * depth)` metres at least.
    min_pixel_metres: f32,
    pixel_per_metre: f32,
    // This is the cosine of the angle from the middle of the image to its corner.
    corner_cosine: f32,
    // These four are flags: the late phase, frustum culling, cone culling and sorting by distance.
    is_late: u32,
    frustum_culling: u32,
    cone_culling: u32,
    front_to_back: u32,
    // These count the items that the CPU submitted, and their distinct materials.
    item_count: u32,
    batch_count: u32,
    // A nonzero value that differs for each selection, so that shaders can mark rows with it
    // without clearing them first.
    frame_stamp: u32,
    page_count: u32,
    // These are the capacities of the work list, the cluster list and the index buffer.
    entry_capacity: u32,
    cluster_capacity: u32,
    triangle_capacity: u32,
    // Authored levels of detail are chosen by the distance from this position.
    camera: vec3f,
    // This is 1 if the view is a light's.
    is_shadow_view: u32,
    // This is 1 if the view leaves out the models that cast no shadows.
    casters_only: u32,
}

@group(0) @binding(5) var<uniform> phase: CullingPhase;
