#define_import_path common::view

// "Relative" space has the world's axes and the eye at its origin, so that single precision is
// finest where the camera is. Depth is reversed: 1 at the near plane, 0 at the far one.
struct View {
    clip_from_relative: mat4x4f,
    relative_from_clip: mat4x4f,
    // Into the last frame's clip space, without its jitter.
    last_clip_from_relative: mat4x4f,
    // The eye in the world is the sum of a rounded part and a remainder.
    eye_high: vec3f,
    // A cut may stray by `error_metres + error_per_metre * distance`.
    error_metres: f32,
    eye_low: vec3f,
    error_per_metre: f32,
    forward: vec3f,
    // Multiplies nits before they are stored.
    exposure: f32,
    size: vec2f,
    orthographic: u32,
    // One of the constants below.
    debug: u32,
    // The pixels by which the picture is shifted in this frame.
    jitter: vec2f,
    // Counts the frames that are gathered into one picture; 0 if none are.
    sample: f32,
    // A pixel spans `pixel_metres + pixel_per_metre * depth`.
    pixel_metres: f32,
    pixel_per_metre: f32,
    // Added to the mips of materials' textures.
    mip_bias: f32,
    // The haze's density at the eye, and one over the height in which it thins by e.
    haze: vec2f,
    // Now and in the last frame: X and Z of a vector no longer than 1, and the time.
    winds: array<vec4f, 2>,
    // The metres over which contact shadows are looked for.
    contact: f32,
    // The time within the hour.
    seconds: f32,
}

const DEBUG_CLUSTERS: u32 = 1u;
const DEBUG_LEVELS: u32 = 2u;
const DEBUG_ALBEDO: u32 = 3u;
const DEBUG_NORMALS: u32 = 4u;
const DEBUG_RESIDENCY: u32 = 5u;
const DEBUG_CASCADES: u32 = 6u;
const DEBUG_MORPH: u32 = 7u;

@group(0) @binding(0) var<uniform> view: View;

fn relative_position(pixel: vec2f, depth: f32) -> vec3f {
    let clip = (pixel / view.size * 2.0 - 1.0) * vec2f(1.0, -1.0);
    let point = view.relative_from_clip * vec4f(clip, depth, 1.0);
    return point.xyz / point.w;
}

// The unit direction of the ray through a pixel.
fn view_ray(pixel: vec2f) -> vec3f {
    return select(normalize(relative_position(pixel, 1.0)), view.forward, view.orthographic != 0u);
}

fn relative_from_world(high: vec3f, low: vec3f) -> vec3f {
    return (high - view.eye_high) + (low - view.eye_low);
}

// The pixel in which a point in clip space lies.
fn pixel_of(clip: vec4f) -> vec2f {
    return (clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * view.size;
}

// The metres that a pixel spans at a point.
fn pixel_span(position: vec3f) -> f32 {
    return view.pixel_metres + view.pixel_per_metre * dot(position, view.forward);
}

// The way in pixels from where a point is now to where it was, given in the last frame's clip space.
fn motion_at(pixel: vec2f, last_clip: vec4f) -> vec2f {
    return clamp(select(vec2f(6e4), pixel_of(last_clip) - (pixel - view.jitter), last_clip.w > 0.0), vec2f(-6e4), vec2f(6e4));
}

// The same for a pixel of the background, which moves with the camera.
fn background_motion(pixel: vec2f) -> vec2f {
    let far = view.relative_from_clip * vec4f((pixel / view.size * 2.0 - 1.0) * vec2f(1.0, -1.0), 0.0, 1.0);
    return motion_at(pixel, view.last_clip_from_relative * far);
}

// The metres along the view to a value of the depth buffer; very many for the background.
fn metres_deep(depth: f32) -> f32 {
    let point = view.relative_from_clip * vec4f(0.0, 0.0, max(depth, 1e-12), 1.0);
    return dot(point.xyz, view.forward) / point.w;
}
