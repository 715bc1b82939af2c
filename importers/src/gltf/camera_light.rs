//! glTF cameras and `KHR_lights_punctual`.

use std::f32::consts::FRAC_PI_4;

use cookhouse_formats::scene::{Camera, Light, LightKind, Projection};

use super::lookup::item;
use super::schema::Document;
use crate::builder::spot_light;
use crate::error::{Result, bail};

pub(super) fn camera(document: &Document, index: usize) -> Result<Camera> {
    let source = item(&document.cameras, index, "camera")?;
    let (projection, lens) = match source.kind.as_str() {
        "perspective" => (
            Projection::Perspective {
                fov_y: source.perspective.yfov,
            },
            &source.perspective,
        ),
        "orthographic" => (
            Projection::Orthographic {
                // `ymag` is half of the view's height.
                height: 2.0 * source.orthographic.ymag.abs(),
            },
            &source.orthographic,
        ),
        kind => bail!("camera {index} has the unknown type {kind:?}"),
    };
    Ok(Camera::new(projection, lens.znear, lens.zfar))
}

pub(super) fn light(document: &Document, index: usize) -> Result<Light> {
    let source = item(&document.extensions.punctual.lights, index, "light")?;
    let kind = match source.kind.as_str() {
        "directional" => LightKind::Directional,
        "point" => LightKind::Point,
        "spot" => spot_light(
            source.spot.inner_cone_angle,
            source.spot.outer_cone_angle.unwrap_or(FRAC_PI_4),
        ),
        kind => bail!("light {index} has the unknown type {kind:?}"),
    };
    let mut light = Light::new(kind, source.intensity.unwrap_or(1.0));
    light.color = source.color.unwrap_or([1.0; 3]);
    // Some exporters write 0 for a light without a range.
    light.range = source
        .range
        .filter(|&range| range > 0.0 && range.is_finite() && kind != LightKind::Directional);
    Ok(light)
}
