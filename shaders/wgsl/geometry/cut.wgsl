#define_import_path geometry::cut

// The decisions of `Tolerance::refines` in the formats crate.

#import common::view::view
#import geometry::tables::{Group, Instance, place_sphere}

// Above any real error, and below the root's.
const ROOT_ERROR_FLOOR: f32 = 1e37;

// The error that is allowed anywhere within a relative sphere.
fn allowed_error(sphere: vec4f) -> f32 {
    return view.error_metres + view.error_per_metre * max(length(sphere.xyz) - sphere.w, 0.0);
}

fn exceeds(error: f32, scale: f32, allowed: f32) -> bool {
    return error > ROOT_ERROR_FLOOR || error * scale > allowed;
}

// Whether the group must be drawn in place of its simplification.
fn refines(instance: Instance, group: Group) -> bool {
    return exceeds(group.error, instance.scale, allowed_error(place_sphere(instance, group.center, group.radius)));
}
