//! Cameras and `KHR_lights_punctual`.

use std::f32::consts::FRAC_PI_2;

use cookhouse_formats::scene::{Camera, Light, LightKind, Projection};
use glam::Vec3;
use serde_json::{Value, json};

/// glTF's orthographic cameras need a far plane. One that has none sees this many metres.
const ORTHOGRAPHIC_DEPTH: f32 = 100_000.0;

/// glTF needs a spot light's inner angle to be less than its outer one. This is the least
/// difference between them, in radians.
const MIN_FADE_ANGLE: f32 = 1e-4;

pub(super) fn camera_json(camera: &Camera) -> Value {
    match camera.projection {
        Projection::Perspective { fov_y } => {
            let mut lens = json!({ "yfov": fov_y, "znear": camera.near });
            if let Some(far) = camera.far {
                lens["zfar"] = far.into();
            }
            json!({ "type": "perspective", "perspective": lens })
        }
        Projection::Orthographic { height } => {
            let near = camera.near.max(0.0);
            let far = camera.far.filter(|&far| far > near);
            let lens = json!({
                "xmag": height / 2.0,
                "ymag": height / 2.0,
                "znear": near,
                "zfar": far.unwrap_or(near + ORTHOGRAPHIC_DEPTH),
            });
            json!({ "type": "orthographic", "orthographic": lens })
        }
    }
}

/// Returns `None` for a light that is not punctual.
pub(super) fn light_json(light: &Light) -> Option<Value> {
    let mut json = match light.kind {
        LightKind::Directional => json!({ "type": "directional" }),
        LightKind::Point => json!({ "type": "point" }),
        LightKind::Spot { inner, outer } => {
            let outer = outer.clamp(MIN_FADE_ANGLE, FRAC_PI_2.next_down());
            let inner = inner.min(outer - MIN_FADE_ANGLE).max(0.0);
            json!({ "type": "spot", "spot": { "innerConeAngle": inner, "outerConeAngle": outer } })
        }
        _ => return None,
    };
    let (color, gain) = within_unit_range(light.color.into());
    json["color"] = json!(color);
    json["intensity"] = (light.intensity * gain).into();
    if light.kind != LightKind::Directional
        && let Some(range) = light.range
    {
        json["range"] = range.into();
    }
    Some(json)
}

/// Splits a colour into one whose channels are at most 1, as glTF requires, and its multiplier.
pub(super) fn within_unit_range(color: Vec3) -> (Vec3, f32) {
    let gain = color.max_element().max(1.0);
    ((color / gain).max(Vec3::ZERO), gain)
}
