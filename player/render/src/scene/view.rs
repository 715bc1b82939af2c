//! Views on the CPU and as the shaders see them. "Relative" space has the world's axes and its
//! origin at the eye, which makes single precision sufficient even far from the world's origin.

use cookhouse_formats::mesh::Tolerance;
use cookhouse_formats::scene::Projection;
use cookhouse_settings::DebugView;
use cookhouse_world::{Bounds, Viewpoint, World};
use glam::{DAffine3, DMat4, DVec2, DVec3, DVec4, Mat4, UVec2, Vec2, Vec3, Vec4};

shared_struct! {
    /// See `common/view.wgsl`.
    pub(crate) struct View in lighting as view_matches_its_shader {
        clip_from_relative: Mat4,
        relative_from_clip: Mat4,
        previous_clip_from_relative: Mat4,
        eye_high: Vec3,
        error_metres: f32,
        eye_low: Vec3,
        error_per_metre: f32,
        forward: Vec3,
        exposure: f32,
        size: Vec2,
        orthographic: u32,
        debug_view: u32,
        jitter: Vec2,
        accumulated_frames: f32,
        pixel_metres: f32,
        pixel_per_metre: f32,
        pub(crate) mip_bias: f32,
        pub(crate) haze: Vec2,
        pub(crate) winds: [Vec4; 2],
        pub(crate) contact_shadow_length: f32,
        pub(crate) seconds: f32,
        pub(crate) marking_lift_px: f32,
        _end: u32,
    }
}

/// Splits a position into two floats whose sum keeps most of a double's precision.
pub(crate) fn split_position(position: DVec3) -> (Vec3, Vec3) {
    let high = position.as_vec3();
    (high, (position - high.as_dvec3()).as_vec3())
}

/// Returns a transform from world space as matrix rows that apply to points relative to `eye`.
pub(crate) fn camera_relative_rows(transform: DAffine3, eye: DVec3) -> [Vec4; 3] {
    affine_rows(transform * DAffine3::from_translation(eye))
}

pub(crate) fn affine_rows(map: DAffine3) -> [Vec4; 3] {
    [0, 1, 2].map(|row| DMat4::from(map).row(row).as_vec4())
}

/// The height of a pixel in the world, in metres. It is linear in the depth.
#[derive(Clone, Copy)]
pub(crate) struct PixelSize {
    pub(crate) at_eye: f64,
    pub(crate) per_metre: f64,
}

impl PixelSize {
    pub(crate) fn at_depth(self, depth: f64) -> f64 {
        self.at_eye + self.per_metre * depth
    }
}

/// A camera or a light's view, with the size of its picture and its projection.
#[derive(Clone, Copy)]
pub(crate) struct RenderView {
    pub(crate) viewpoint: Viewpoint,
    pub(crate) size: [u32; 2],
    pub(crate) clip_from_relative: DMat4,
}

impl RenderView {
    pub(crate) fn new(world: &World, viewpoint: Viewpoint, size: [u32; 2]) -> Self {
        // Only an orthographic view needs a far plane. Finding the current bounds visits every
        // instance, so a perspective view uses the initial ones.
        let scene_bounds = if is_orthographic(&viewpoint) {
            world.bounds()
        } else {
            world.initial_bounds()
        };
        let clip_from_relative =
            viewpoint.clip_from_relative(f64::from(size[0]) / f64::from(size[1]), scene_bounds);
        Self {
            viewpoint,
            size,
            clip_from_relative,
        }
    }

    /// Returns the view with its picture shifted right and down by some pixels.
    pub(crate) fn jittered(self, pixels: Vec2) -> Self {
        let shift = pixels.as_dvec2() * DVec2::new(2.0, -2.0) / UVec2::from(self.size).as_dvec2();
        Self {
            clip_from_relative: DMat4::from_translation(shift.extend(0.0))
                * self.clip_from_relative,
            ..self
        }
    }

    /// Returns the transform into this view's clip space from positions relative to another eye.
    pub(crate) fn clip_from_relative_to(&self, eye: DVec3) -> Mat4 {
        (self.clip_from_relative * DMat4::from_translation(eye - self.viewpoint.position)).as_mat4()
    }

    /// Transforms a point from world space to clip space.
    pub(crate) fn project(&self, point: DVec3) -> DVec4 {
        self.clip_from_relative * (point - self.viewpoint.position).extend(1.0)
    }

    /// Whether a box may reach into the frustum, whose planes are sums of the matrix's rows (Gribb
    /// and Hartmann, 2001).
    pub(crate) fn contains(&self, bounds: &Bounds) -> bool {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| self.clip_from_relative.row(row));
        let center = (bounds.center() - self.viewpoint.position).extend(1.0);
        let half_extent = (bounds.max - bounds.min) / 2.0;
        let is_inside =
            |plane: DVec4| plane.dot(center) + plane.truncate().abs().dot(half_extent) >= 0.0;
        [w + x, w - x, w + y, w - y, w - z, z]
            .into_iter()
            .all(is_inside)
    }

    /// Returns the distance from the eye to the nearest point of a box.
    pub(crate) fn distance(&self, bounds: &Bounds) -> f64 {
        let eye = self.viewpoint.position;
        eye.distance(eye.max(bounds.min).min(bounds.max))
    }

    pub(crate) fn pixel_size(&self) -> PixelSize {
        let size_at = |depth| self.viewpoint.height_at(depth) / f64::from(self.size[1]);
        PixelSize {
            at_eye: size_at(0.0),
            per_metre: size_at(1.0) - size_at(0.0),
        }
    }

    /// Returns the cosine of the angle from the middle of the picture to its corner.
    pub(crate) fn corner_cosine(&self) -> f64 {
        let half_diagonal = UVec2::from(self.size).as_dvec2().length() / 2.0;
        let tangent = half_diagonal * self.pixel_size().per_metre;
        tangent.hypot(1.0).recip()
    }

    /// Returns the smallest size that any pixel has in the world, and the smallest size per metre
    /// of depth.
    pub(crate) fn min_pixel_size(&self) -> (f64, f64) {
        let pixel = self.pixel_size();
        // A ray through the corner meets the image plane at a slant, so its pixel spans less.
        let per_metre = pixel.per_metre * self.corner_cosine();
        let at_near_plane = pixel.at_eye + per_metre * f64::from(self.viewpoint.camera.near);
        (at_near_plane, per_metre)
    }

    /// Returns the geometric error in the world that projects to `error_px` pixels.
    ///
    /// A group of clusters that surrounds the eye is at distance 0, so no error in pixels would
    /// coarsen it. The `raised_px` that the triangle budget has added are therefore also applied at
    /// the near plane's distance.
    pub(crate) fn tolerance(&self, error_px: f32, raised_px: f32) -> Tolerance {
        if error_px == 0.0 {
            return Tolerance::FULL;
        }
        let pixel = self.pixel_size();
        let near = f64::from(self.viewpoint.camera.near);
        let metres =
            pixel.at_eye * f64::from(error_px) + pixel.per_metre * near * f64::from(raised_px);
        Tolerance {
            metres,
            per_metre: pixel.per_metre * f64::from(error_px),
            eye: self.viewpoint.position,
        }
    }
}

fn is_orthographic(viewpoint: &Viewpoint) -> bool {
    matches!(viewpoint.camera.projection, Projection::Orthographic { .. })
}

impl View {
    /// Adds what temporal effects need. `last` is the previous frame's view without its jitter.
    pub(crate) fn with_history(
        self,
        render_view: &RenderView,
        last: &RenderView,
        jitter: Vec2,
        sample: u32,
    ) -> Self {
        let last_clip_from_relative = last.clip_from_relative_to(render_view.viewpoint.position);
        Self {
            previous_clip_from_relative: last_clip_from_relative,
            jitter,
            accumulated_frames: sample as f32,
            ..self
        }
    }

    pub(crate) fn new(
        render_view: &RenderView,
        tolerance: Tolerance,
        exposure: f32,
        debug: DebugView,
    ) -> Self {
        let (eye_high, eye_low) = split_position(render_view.viewpoint.position);
        Self {
            clip_from_relative: render_view.clip_from_relative.as_mat4(),
            relative_from_clip: render_view.clip_from_relative.inverse().as_mat4(),
            eye_high,
            error_metres: tolerance.metres as f32,
            eye_low,
            error_per_metre: tolerance.per_metre as f32,
            forward: render_view.viewpoint.forward().as_vec3(),
            exposure,
            size: UVec2::from(render_view.size).as_vec2(),
            orthographic: is_orthographic(&render_view.viewpoint).into(),
            // The shaders know the debug views by these numbers.
            debug_view: match debug {
                DebugView::Clusters => 1,
                DebugView::Levels => 2,
                DebugView::Albedo => 3,
                DebugView::Normals => 4,
                DebugView::Residency => 5,
                DebugView::Cascades => 6,
                DebugView::Morph => 7,
                _ => 0,
            },
            pixel_metres: render_view.pixel_size().at_eye as f32,
            pixel_per_metre: render_view.pixel_size().per_metre as f32,
            ..Self::default()
        }
    }
}

/// Whether a debug view is shown instead of the lit picture.
pub(crate) fn replaces_lit_picture(view: DebugView) -> bool {
    !matches!(view, DebugView::Lit | DebugView::Cascades)
}
