#define_import_path common::view

// The camera or light that is being rendered from. "Relative" space has the world's axes and the
// eye at its origin, so that single precision is finest near the camera. Depth is reversed: it is 1
// at the near plane and 0 at the far one.
struct View {
    clip_from_relative: mat4x4f,
    relative_from_clip: mat4x4f,
    // This maps into the previous frame's clip space, without its jitter.
    previous_clip_from_relative: mat4x4f,
    // The eye in the world is the sum of a rounded part and a remainder.
    eye_high: vec3f,
    // The level of detail may have an error of `error_metres + error_per_metre * distance`.
    error_metres: f32,
    eye_low: vec3f,
    error_per_metre: f32,
    forward: vec3f,
    // Radiance in nits is multiplied by this before it is stored, and is then called "exposed".
    exposure: f32,
    size: vec2f,
    orthographic: u32,
    // This is 0, or one of the `DEBUG_` constants below.
    debug_view: u32,
    // The image is shifted by this many pixels in this frame.
    jitter: vec2f,
    // This counts the frames of temporal accumulation, and is 0 if there is none.
    accumulated_frames: f32,
    // A pixel spans `pixel_metres + pixel_per_metre * depth`.
    pixel_metres: f32,
    pixel_per_metre: f32,
    // This is added to the mip level of material textures.
    mip_bias: f32,
    // X is the haze's density at the eye, and Y is one over its scale height.
    haze: vec2f,
    // These hold the wind in this frame and the previous one. XY is its horizontal vector, no
    // longer than 1, and Z is the time in seconds.
    winds: array<vec4f, 2>,
    // Contact shadows are traced over this many metres.
    contact_shadow_length: f32,
    // This is the time within the current hour.
    seconds: f32,
    // Markings, which are surfaces such as road lines that lie just above the ground, are drawn as
    // if they lay this many pixels higher. It is 0 in a light's view, where they would shadow
    // themselves.
    marking_lift_px: f32,
}

const DEBUG_CLUSTERS: u32 = 1u;
const DEBUG_LEVELS: u32 = 2u;
const DEBUG_ALBEDO: u32 = 3u;
const DEBUG_NORMALS: u32 = 4u;
const DEBUG_RESIDENCY: u32 = 5u;
const DEBUG_CASCADES: u32 = 6u;
const DEBUG_MORPH: u32 = 7u;

@group(0) @binding(0) var<uniform> view: View;

// Reconstructs the relative position at a pixel from its depth.
fn relative_position(pixel: vec2f, depth: f32) -> vec3f {
    let ndc = pixel_to_ndc(pixel);
    let point = view.relative_from_clip * vec4f(ndc, depth, 1.0);
    return point.xyz / point.w;
}

// Returns the unit direction of the ray through a pixel.
fn view_ray(pixel: vec2f) -> vec3f {
    let perspective_ray = normalize(relative_position(pixel, 1.0));
    return select(perspective_ray, view.forward, view.orthographic != 0u);
}

// Converts a world position, given as a rounded part and a remainder, to relative space.
fn relative_from_world(high: vec3f, low: vec3f) -> vec3f {
    return (high - view.eye_high) + (low - view.eye_low);
}

fn pixel_to_ndc(pixel: vec2f) -> vec2f {
    return (pixel / view.size * 2.0 - 1.0) * vec2f(1.0, -1.0);
}

fn clip_to_pixel(clip: vec4f) -> vec2f {
    return (clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * view.size;
}

// Returns the width of a pixel in metres at a relative position.
fn pixel_footprint(position: vec3f) -> f32 {
    return view.pixel_metres + view.pixel_per_metre * dot(position, view.forward);
}

// Motion is stored in half floats. A point that was behind the eye gets this value.
const MAX_MOTION: f32 = 6e4;

// Returns the offset in pixels from a point to where it was in the previous frame.
fn motion_vector(pixel: vec2f, last_clip: vec4f) -> vec2f {
    let offset = clip_to_pixel(last_clip) - (pixel - view.jitter);
    let motion = select(vec2f(MAX_MOTION), offset, last_clip.w > 0.0);
    return clamp(motion, vec2f(-MAX_MOTION), vec2f(MAX_MOTION));
}

// Returns the motion vector of a background pixel, which only the camera's movement causes.
fn background_motion(pixel: vec2f) -> vec2f {
    let far = view.relative_from_clip * vec4f(pixel_to_ndc(pixel), 0.0, 1.0);
    return motion_vector(pixel, view.previous_clip_from_relative * far);
}

// Converts a depth buffer value to metres along the view axis. The background is very far.
fn linear_depth(depth: f32) -> f32 {
    let point = view.relative_from_clip * vec4f(0.0, 0.0, max(depth, 1e-12), 1.0);
    return dot(point.xyz, view.forward) / point.w;
}
