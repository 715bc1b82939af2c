//! Exposure values, and a meter for the light that falls on the scene. After Lagarde and de
//! Rousiers, "Moving Frostbite to Physically Based Rendering" (2014).

use std::f32::consts::PI;

use cookhouse_formats::color::luminance;
use cookhouse_formats::scene::{LightKind, Scope};
use cookhouse_formats::settings::ExposureSettings;
use cookhouse_world::World;

use super::WorldLight;

/// The calibration of an incident meter with a flat sensor (ISO 2720), over ISO 100.
const LUX_AT_EV_ZERO: f32 = 2.5;

/// The luminance that saturates a sensor at EV100 0 (ISO 12232).
const WHITE_AT_EV_ZERO: f32 = 1.2;

/// What a lamp without a range is taken to have, in metres.
const USUAL_RANGE: f32 = 12.0;

/// The light by day and under a full moon, between which a picture grows darker by `night_stops`.
const DAY_AND_NIGHT_LUX: [f32; 2] = [10_000.0, 0.2];

/// The factor from nits to stored values, in which 1 is the display's white, for a scene with this light on it.
pub(crate) fn incident(lux: f32, settings: &ExposureSettings) -> f32 {
    let ev100 = settings.ev100.unwrap_or(if lux > 0.0 {
        (lux / LUX_AT_EV_ZERO).log2()
    } else {
        0.0
    });
    1.0 / (WHITE_AT_EV_ZERO * (ev100 - settings.compensation).clamp(-30.0, 40.0).exp2())
}

/// What multiplies an automatic exposure under a sky, as the eye never quite adapts to the dark.
pub(crate) fn dusk(lux: f32, settings: &ExposureSettings) -> f32 {
    let [day, night] = DAY_AND_NIGHT_LUX;
    let darkness = ((day / lux).log2() / (day / night).log2()).clamp(0.0, 1.4);
    if settings.ev100.is_some() {
        1.0
    } else {
        (-settings.night_stops * darkness).exp2()
    }
}

/// The lux on a surface that faces the light. The meter ignores the camera, so the picture
/// does not pump as it moves. Under a sky it stands outside, so that lit windows glow at night.
pub(super) fn meter(world: &World, environment_nits: f32, is_outside: bool) -> f32 {
    let bounds = world.first_bounds();
    let interiors = world.interiors().filter(|_| !is_outside);
    let ambient_nits = interiors
        .map(|(own, _)| luminance(own.ambient))
        .fold(environment_nits, f32::max);
    let mut distant = PI * ambient_nits;
    let mut brightest_lamp = 0.0f32;
    for (light, to_world) in world
        .lights()
        .filter(|(light, _)| !(is_outside && light.scope == Scope::Interior))
    {
        let intensity = luminance(light.color.into())
            * light.intensity
            * WorldLight::new((light, to_world)).area().unwrap_or(1.0);
        if light.kind == LightKind::Directional {
            distant += intensity;
            continue;
        }
        // A lamp among the meshes lights what is some way off: a quarter of its range, or of the
        // scene's radius. Lamps light different places, so the brightest one counts.
        let outside = to_world
            .translation
            .distance(to_world.translation.clamp(bounds.min, bounds.max))
            as f32;
        let distance = outside.max(
            light
                .range
                .unwrap_or(USUAL_RANGE)
                .min(bounds.radius() as f32)
                / 4.0,
        );
        brightest_lamp = brightest_lamp.max(intensity / (distance * distance));
    }
    // Particles count as they are born, so that the exposure does not flicker with them.
    let carried = world
        .particles()
        .iter()
        .filter_map(|own| own.emitter.light.filter(|light| light.count > 0));
    distant
        + carried
            .map(|light| light.intensity / (light.range / 4.0).powi(2))
            .fold(brightest_lamp, f32::max)
}
