#define_import_path geometry::lod_selection

// Chooses the level of detail: the cut through a mesh's hierarchy of cluster groups. This makes the
// same decisions as `Tolerance::refines` in the formats crate.

#import common::view::view
#import geometry::tables::{ClusterGroup, Instance, transform_sphere}

// This is above any real error and below the root's error, so the root is always refined.
const ROOT_ERROR_FLOOR: f32 = 1e37;

// Returns the largest error that is acceptable everywhere within a sphere in relative space.
fn allowed_error(sphere: vec4f) -> f32 {
    let nearest_distance = max(length(sphere.xyz) - sphere.w, 0.0);
    return view.error_metres + view.error_per_metre * nearest_distance;
}

fn error_exceeds(error: f32, scale: f32, allowed: f32) -> bool {
    return error > ROOT_ERROR_FLOOR || error * scale > allowed;
}

// Returns whether the group must be drawn instead of its simplified version.
fn needs_refinement(instance: Instance, group: ClusterGroup) -> bool {
    let sphere = transform_sphere(instance, group.center, group.radius);
    return error_exceeds(group.error, instance.scale, allowed_error(sphere));
}
