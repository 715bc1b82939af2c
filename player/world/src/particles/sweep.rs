//! Tests a particle's move in one step against a sphere or a box around the origin.
//!
//! A move from outside meets the tangent plane at the point where it first enters. So a particle
//! cannot cross the collider, or be pushed out of its far side. Any other move is tested at its
//! end. `particles/simulate.wgsl` does the same on the GPU.

use glam::Vec3;

/// Rounding can leave a particle slightly inside a collider that it rests on. Within this many
/// metres, it still counts as outside.
const SURFACE_TOLERANCE: f32 = 1e-3;

/// This replaces a smaller divisor, so that a particle at rest gives finite results.
const MIN_DIVISOR: f32 = 1e-20;

/// How a point lies relative to a collider.
pub(super) struct Contact {
    /// The direction out of the collider.
    pub(super) normal: Vec3,
    /// The penetration depth, which is negative outside the collider.
    pub(super) depth: f32,
}

/// Returns the contact of a path whose line enters and leaves a collider at these fractions of its
/// length, if the path itself enters from outside.
fn entry_contact(path: Vec3, enters: f32, leaves: f32, normal: Vec3) -> Option<Contact> {
    let starts_outside = enters * path.length() > -SURFACE_TOLERANCE;
    (starts_outside && enters < leaves.min(1.0) && leaves > 0.0).then(|| Contact {
        normal,
        depth: -path.dot(normal) * (1.0 - enters),
    })
}

pub(super) fn sweep_sphere(start: Vec3, end: Vec3, radius: f32) -> Contact {
    let path = end - start;
    let length_squared = path.length_squared().max(MIN_DIVISOR);
    let closest = -start.dot(path) / length_squared;
    let half_chord_squared = (radius * radius - (start + path * closest).length_squared()).max(0.0);
    let half_span = (half_chord_squared / length_squared).sqrt();
    let enters = closest - half_span;
    let normal = (start + path * enters).normalize_or(Vec3::Y);
    entry_contact(path, enters, closest + half_span, normal).unwrap_or_else(|| Contact {
        normal: end.normalize_or(Vec3::Y),
        depth: radius - end.length(),
    })
}

pub(super) fn sweep_box(start: Vec3, end: Vec3, half_size: Vec3) -> Contact {
    let path = end - start;
    let tiny = Vec3::splat(MIN_DIVISOR);
    let speeds = Vec3::select(path.abs().cmplt(tiny), tiny, path);
    let enters = (-speeds.signum() * half_size - start) / speeds;
    let leaves = (speeds.signum() * half_size - start) / speeds;
    let axis = enters.max_position();
    let normal = Vec3::AXES[axis] * -speeds.signum();
    entry_contact(path, enters[axis], leaves.min_element(), normal).unwrap_or_else(|| {
        // The particle leaves by the nearest face.
        let depths = half_size - end.abs();
        let axis = depths.min_position();
        let sign = if end[axis] < 0.0 { -1.0 } else { 1.0 };
        Contact {
            normal: Vec3::AXES[axis] * sign,
            depth: depths[axis],
        }
    })
}
