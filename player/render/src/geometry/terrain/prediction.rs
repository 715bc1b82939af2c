//! Predicts where the view is heading, so that pages can be prefetched.

use cookhouse_world::Viewpoint;
use glam::{DMat4, DQuat};

use crate::scene::view::RenderView;

/// The number of frames to look ahead, which is enough for a page to be blended in time.
const FRAMES_AHEAD: f64 = 20.0;

/// A turn of more radians than this in one frame is a camera cut, and is not extrapolated.
const CUT_ANGLE: f64 = 0.3;

/// Returns the future view, if it keeps moving and turning as it has since the last frame.
pub(super) fn predict_view(now: &RenderView, last: &Viewpoint) -> RenderView {
    let mut viewpoint = now.viewpoint;
    let turn = now.viewpoint.rotation * last.rotation.inverse();
    // A quaternion and its negation are the same rotation. A positive W gives the shorter arc.
    let turn = (if turn.w < 0.0 { -turn } else { turn }).to_scaled_axis();
    let turn = if turn.length() < CUT_ANGLE {
        // The predicted turn is at most one radian.
        DQuat::from_scaled_axis((turn * FRAMES_AHEAD).clamp_length_max(1.0))
    } else {
        DQuat::IDENTITY
    };
    viewpoint.position += (viewpoint.position - last.position) * FRAMES_AHEAD;
    viewpoint.rotation = turn * viewpoint.rotation;
    RenderView {
        viewpoint,
        clip_from_relative: now.clip_from_relative * DMat4::from_quat(turn.inverse()),
        ..*now
    }
}
