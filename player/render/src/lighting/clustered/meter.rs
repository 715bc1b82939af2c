//! Exposure values, and a meter for the light that falls on the scene. After Lagarde and de
//! Rousiers, "Moving Frostbite to Physically Based Rendering" (2014).

use std::f32::consts::PI;

use cookhouse_formats::scene::{LightKind, LightScope};
use cookhouse_math::color::luminance;
use cookhouse_settings::ExposureSettings;
use cookhouse_world::World;
use glam::DAffine3;

use crate::lighting::lights::WorldLight;

/// The calibration of an incident meter with a flat sensor (ISO 2720), over ISO 100.
const LUX_AT_EV_ZERO: f32 = 2.5;

/// The luminance that saturates a sensor at EV100 0 (ISO 12232).
const WHITE_AT_EV_ZERO: f32 = 1.2;

/// The range, in metres, that is assumed for a lamp without one.
const DEFAULT_LAMP_RANGE: f32 = 12.0;

/// The light by day and under a full moon, between which a picture grows darker by `night_stops`.
const DAY_AND_NIGHT_LUX: [f32; 2] = [10_000.0, 0.2];

/// Returns the exposure for a scene with an illuminance of `lux`. The exposure is the factor from
/// nits to stored values, in which 1 is the display's white.
pub(crate) fn exposure_for_lux(lux: f32, settings: &ExposureSettings) -> f32 {
    let ev100 = settings.ev100.unwrap_or(if lux > 0.0 {
        (lux / LUX_AT_EV_ZERO).log2()
    } else {
        0.0
    });
    1.0 / (WHITE_AT_EV_ZERO * (ev100 - settings.compensation).clamp(-30.0, 40.0).exp2())
}

/// Returns the factor that darkens an automatic exposure under a night sky, as the eye never fully
/// adapts to the dark.
pub(crate) fn night_exposure_factor(lux: f32, settings: &ExposureSettings) -> f32 {
    let [day, night] = DAY_AND_NIGHT_LUX;
    // The darkness is 0 by day and 1 under a full moon. A darker night takes it up to 1.4.
    let darkness = ((day / lux).log2() / (day / night).log2()).clamp(0.0, 1.4);
    if settings.ev100.is_some() {
        1.0
    } else {
        (-settings.night_stops * darkness).exp2()
    }
}

/// Returns the lux on a surface that faces the light. The meter ignores the camera, so the exposure
/// stays steady as the camera moves. With a sky, the meter is placed outdoors, so that lit windows
/// glow at night.
pub(super) fn incident_lux(world: &World, environment_nits: f32, is_outside: bool) -> f32 {
    let bounds = world.initial_bounds();
    // The lamps of every cell count, loaded or not, as if they were in the middle of the scene.
    let in_cells = world.cells().map_or(&[][..], |cells| &cells.light_sources);
    let middle = DAffine3::from_translation(bounds.center());
    let mut ambient_nits = environment_nits;
    if !is_outside {
        let shown = world
            .interiors()
            .filter(|(_, to_world)| *to_world != DAffine3::ZERO);
        let interiors = in_cells.iter().filter_map(|node| node.interior.as_deref());
        for interior in interiors.chain(shown.map(|(interior, _)| interior)) {
            ambient_nits = ambient_nits.max(luminance(interior.ambient));
        }
    }
    let mut distant_lux = PI * ambient_nits;
    let mut brightest_lamp = 0.0f32;
    let lamps = in_cells
        .iter()
        .filter_map(|node| Some((node.light?, middle)));
    for (light, to_world) in world
        .lights()
        .chain(lamps)
        .filter(|(light, _)| !(is_outside && light.scope == LightScope::Interior))
    {
        let intensity = luminance(light.color.into())
            * light.intensity
            * WorldLight::new(light, to_world).area().unwrap_or(1.0);
        if light.kind == LightKind::Directional {
            distant_lux += intensity;
            continue;
        }
        // A lamp inside the scene is metered at a quarter of its range, or of the scene's radius
        // if that is smaller. Lamps light different places, so only the brightest counts.
        let position = to_world.translation;
        let distance_to_scene = position.distance(position.clamp(bounds.min, bounds.max)) as f32;
        let range = light.range.unwrap_or(DEFAULT_LAMP_RANGE);
        let distance = distance_to_scene.max(range.min(bounds.radius() as f32) / 4.0);
        brightest_lamp = brightest_lamp.max(intensity / (distance * distance));
    }
    // A particle's light counts at its initial intensity, so that the exposure does not flicker.
    let shown = world
        .particles()
        .iter()
        .filter(|particles| !world.is_hidden(particles.node));
    let emitters = in_cells.iter().filter_map(|node| node.emitter.as_deref());
    for emitter in emitters.chain(shown.map(|particles| &particles.emitter)) {
        if let Some(light) = emitter.light
            && light.count > 0
        {
            brightest_lamp = brightest_lamp.max(light.intensity / (light.range / 4.0).powi(2));
        }
    }
    distant_lux + brightest_lamp
}
