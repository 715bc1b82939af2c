//! Cameras and lights. They face -Z in USD as they do in the model, and the numbers here are their schemas' defaults.

use std::f64::consts::PI;

use cookhouse_formats::scene::{Camera, Light, LightKind, Projection};

use crate::builder::{ModelBuilder, spot_light};
use crate::error::Result;
use crate::usd::compose::Prim;

/// A camera's aperture is in tenths of the stage's unit.
const UNITS_PER_APERTURE_UNIT: f64 = 0.1;

const WHITE_KELVIN: f64 = 6500.0;

pub(super) fn camera(prim: &Prim, metres_per_unit: f64) -> Result<Camera> {
    let aperture = prim.number("verticalAperture")?.unwrap_or(15.2908);
    let projection = if prim.text("projection").as_deref() == Some("orthographic") {
        Projection::Orthographic {
            height: (aperture * UNITS_PER_APERTURE_UNIT * metres_per_unit) as f32,
        }
    } else {
        let focal_length = prim.number("focalLength")?.unwrap_or(50.0);
        Projection::Perspective {
            fov_y: (2.0 * libm::atan2(aperture / 2.0, focal_length)) as f32,
        }
    };
    let range = prim.vector("clippingRange")?.unwrap_or([1.0, 1_000_000.0]);
    let [near, far] = range.map(|distance| (distance * metres_per_unit) as f32);
    Ok(Camera::new(projection, near, Some(far)))
}

/// Whether [`light`] converts prims of this type.
pub(super) fn is_light(type_name: &str) -> bool {
    matches!(
        type_name,
        "DistantLight" | "SphereLight" | "RectLight" | "DiskLight"
    )
}

/// A light's intensity is the luminance of its surface, in nits. `normalize` divides it by the surface's area.
pub(super) fn light(
    prim: &Prim,
    metres_per_unit: f64,
    builder: &mut ModelBuilder,
) -> Result<Light> {
    let input = |name: &str, default: f64| -> Result<f64> {
        Ok(prim.number(&input_name(prim, name))?.unwrap_or(default))
    };
    let type_name = prim.type_name();
    let is_normalized = input("normalize", 0.0)? != 0.0;
    let default_intensity = if type_name == "DistantLight" {
        50_000.0
    } else {
        1.0
    };
    let mut intensity =
        input("intensity", default_intensity)? * libm::exp2(input("exposure", 0.0)?);
    let radius = input("radius", 0.5)?;
    let cone_degrees = input("shaping:cone:angle", 180.0)?;

    let kind = match type_name {
        "DistantLight" => LightKind::Directional,
        "SphereLight" => {
            // From any side a sphere looks like a disc, whose area is a quarter of its surface.
            let disc_area = if is_normalized {
                0.25
            } else {
                PI * radius * radius
            };
            intensity *= disc_area * metres_per_unit * metres_per_unit;
            if cone_degrees <= 90.0 {
                let outer = cone_degrees.to_radians();
                let inner = outer * (1.0 - input("shaping:cone:softness", 0.0)?);
                spot_light(inner as f32, outer as f32)
            } else {
                LightKind::Point
            }
        }
        _ => {
            let size = match type_name {
                // A square of the same area stands in for a disc.
                "DiskLight" => [radius * PI.sqrt(); 2],
                _ => [input("width", 1.0)?, input("height", 1.0)?],
            };
            if is_normalized {
                intensity /= size[0] * size[1];
            }
            LightKind::Rect {
                size: size.map(|side| side as f32),
            }
        }
    };
    let has_file = |name: &str| {
        prim.text(&input_name(prim, name))
            .is_some_and(|file| !file.is_empty())
    };
    // The default temperature is that of white, so it changes nothing.
    let has_temperature = input("enableColorTemperature", 0.0)? != 0.0
        && input("colorTemperature", WHITE_KELVIN)? != WHITE_KELVIN;
    if has_temperature || has_file("texture:file") || has_file("shaping:ies:file") {
        builder.warn("the colour temperatures, textures and IES profiles of lights are left out");
    }
    let mut light = Light::new(kind, intensity as f32);
    let color = prim.vector(&input_name(prim, "color"))?.unwrap_or([1.0; 3]);
    light.color = color.map(|channel| channel as f32);
    Ok(light)
}

/// The attribute of a light's input. Files from before 2021 have no prefix.
fn input_name(prim: &Prim, name: &str) -> String {
    let prefixed = format!("inputs:{name}");
    if prim.value(&prefixed).is_some() {
        prefixed
    } else {
        name.to_owned()
    }
}
