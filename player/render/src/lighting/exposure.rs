//! Exposure values, and a meter for the light that falls on the scene. After Lagarde and de
//! Rousiers, "Moving Frostbite to Physically Based Rendering" (2014).

use std::f32::consts::PI;

use cookhouse_formats::color::luminance;
use cookhouse_formats::scene::LightKind;
use cookhouse_world::World;

use super::Placed;

/// The calibration of an incident meter with a flat sensor (ISO 2720), over ISO 100.
const LUX_AT_EV_ZERO: f32 = 2.5;

/// The luminance that saturates a sensor at EV100 0 (ISO 12232).
const WHITE_AT_EV_ZERO: f32 = 1.2;

/// What a lamp without a range is taken to have, in metres.
const USUAL_RANGE: f32 = 12.0;

pub(super) fn factor(ev100: f32) -> f32 {
    1.0 / (WHITE_AT_EV_ZERO * ev100.clamp(-30.0, 40.0).exp2())
}

/// The EV100 for the light on a surface that faces it. The meter ignores the camera, so the picture
/// does not pump as it moves.
pub(super) fn meter(world: &World, environment_nits: f32) -> f32 {
    let bounds = world.first_bounds();
    let ambient_nits = world.interiors().map(|(own, _)| luminance(own.ambient)).fold(environment_nits, f32::max);
    let (mut distant, mut brightest_lamp) = (PI * ambient_nits, 0.0f32);
    for (light, to_world) in world.lights() {
        let intensity =
            luminance(light.color.into()) * light.intensity * Placed::new((light, to_world)).area().unwrap_or(1.0);
        if light.kind == LightKind::Directional {
            distant += intensity;
            continue;
        }
        // A lamp among the meshes lights what is some way off: a quarter of its range, or of the
        // scene's radius. Lamps light different places, so the brightest one counts.
        let outside = to_world.translation.distance(to_world.translation.clamp(bounds.min, bounds.max)) as f32;
        let distance = outside.max(light.range.unwrap_or(USUAL_RANGE).min(bounds.radius() as f32) / 4.0);
        brightest_lamp = brightest_lamp.max(intensity / (distance * distance));
    }
    match distant + brightest_lamp {
        lux if lux > 0.0 => (lux / LUX_AT_EV_ZERO).log2(),
        _ => 0.0,
    }
}
