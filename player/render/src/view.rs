//! The camera as the shaders see it.

use cookhouse_formats::mesh::Tolerance;
use cookhouse_formats::scene::Projection;
use cookhouse_formats::settings::{DebugView, PlayerSettings};
use cookhouse_world::{Bounds, Viewpoint};
use glam::{DMat4, DVec3, DVec4, Mat4, UVec2, Vec2, Vec3, Vec4};

shared_struct! {
    /// See `common/view.wgsl`.
    pub(crate) struct View in LIGHTING as view_matches_its_shader {
        clip_from_relative: Mat4,
        relative_from_clip: Mat4,
        frustum: [Vec4; 6],
        eye_high: Vec3,
        error_metres: f32,
        eye_low: Vec3,
        error_per_metre: f32,
        forward: Vec3,
        exposure: f32,
        size: Vec2,
        orthographic: u32,
        debug: u32,
    }
}

/// A position as two floats whose sum keeps most of a double's precision.
pub(crate) fn split(position: DVec3) -> (Vec3, Vec3) {
    let high = position.as_vec3();
    (high, (position - high.as_dvec3()).as_vec3())
}

/// The error in the world that projects to `error_px` in a picture `height` pixels high.
///
/// A group that surrounds the eye is at no distance, so no error in pixels would coarsen it. The
/// `raised_px` that a triangle budget has added therefore count from the near plane.
pub(crate) fn tolerance(viewpoint: &Viewpoint, height: u32, error_px: f32, raised_px: f32) -> Tolerance {
    if error_px == 0.0 {
        return Tolerance::FULL;
    }
    let pixel = |distance| viewpoint.height_at(distance) / f64::from(height);
    let (growth, near) = (pixel(1.0) - pixel(0.0), f64::from(viewpoint.camera.near));
    let metres = pixel(0.0) * f64::from(error_px) + growth * near * f64::from(raised_px);
    Tolerance { metres, per_metre: growth * f64::from(error_px), eye: viewpoint.position }
}

/// The planes of the clip volume (Gribb and Hartmann, 2001). One at infinity passes everything.
fn frustum(clip: &DMat4) -> [Vec4; 6] {
    let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip.row(row));
    let unit = |plane: DVec4| plane / plane.truncate().length();
    [w + x, w - x, w + y, w - y, w - z, z]
        .map(unit)
        .map(|plane| if plane.is_finite() { plane.as_vec4() } else { Vec4::W })
}

impl View {
    pub(crate) fn new(
        viewpoint: &Viewpoint,
        scene: Bounds,
        size: [u32; 2],
        tolerance: Tolerance,
        exposure: f32,
        settings: &PlayerSettings,
    ) -> Self {
        let clip = viewpoint.clip_from_relative(f64::from(size[0]) / f64::from(size[1]), scene);
        let (eye_high, eye_low) = split(viewpoint.position);
        Self {
            clip_from_relative: clip.as_mat4(),
            relative_from_clip: clip.inverse().as_mat4(),
            frustum: if settings.lod.frustum_culling { frustum(&clip) } else { [Vec4::W; 6] },
            eye_high,
            error_metres: tolerance.metres as f32,
            eye_low,
            error_per_metre: tolerance.per_metre as f32,
            forward: viewpoint.forward().as_vec3(),
            exposure,
            size: UVec2::from(size).as_vec2(),
            orthographic: matches!(viewpoint.camera.projection, Projection::Orthographic { .. }).into(),
            debug: match settings.debug.view {
                DebugView::Clusters => 1,
                DebugView::Levels => 2,
                DebugView::Albedo => 3,
                DebugView::Normals => 4,
                _ => 0,
            },
        }
    }
}
