#define_import_path geometry::marking_bias

// A slope-scaled depth bias for markings, which are surfaces such as road lines that lie just above
// the ground. It keeps them in front of ground whose coarser levels of detail rise through them. It
// changes only the depth, so a marking covers the same pixels.

#import common::view::{pixel_footprint, view}

// The bias is unbounded where a surface is seen edge on. These limit it to a quarter of the depth
// in perspective, and to the bias at about 6° from edge on in an orthographic view.
const MAX_DEPTH_GAIN: f32 = 0.25;
const MIN_COSINE: f32 = 0.1;

// Returns the clip-space Z that a vertex would have on its view ray, if its surface were lifted
// towards the eye by `level` times `view.marking_lift_px` pixels. The position and the normal are
// in relative space.
fn lifted_clip_z(position: vec3f, normal: vec3f, level: f32) -> f32 {
    let lift = level * view.marking_lift_px * pixel_footprint(position);
    if view.orthographic != 0u {
        let along_ray = lift / max(abs(dot(normal, view.forward)), MIN_COSINE);
        return (view.clip_from_relative * vec4f(position - view.forward * along_ray, 1.0)).z;
    }
    // The gain is linear across a plane, so it interpolates correctly over large triangles. That is
    // why it is left negative behind the eye.
    let eye_height = max(abs(dot(normal, position)), 1e-6);
    let gain = clamp(lift / eye_height, -MAX_DEPTH_GAIN, MAX_DEPTH_GAIN);
    // This is the point `position / (1 + gain)`, scaled so that X, Y and W stay as they are.
    return (view.clip_from_relative * vec4f(position, 1.0 + gain)).z;
}
