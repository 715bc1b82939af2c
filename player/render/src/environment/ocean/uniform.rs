//! The sea as the shaders see it. See `ocean/state.wgsl`.

use cookhouse_settings::OceanSettings;
use cookhouse_world::Waves;
use glam::{DVec3, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::foam::FoamCover;

/// The wavelength in metres at which the table of slope variances starts. The table has a row for
/// each octave.
const SHORTEST_WAVELENGTH: f32 = 0.03;

/// The fraction of the ripples' slope variance that remains unresolved even when the shortest drawn
/// waves are resolved.
const NEVER_RESOLVED: f32 = 0.12;

shared_struct! {
    pub(super) struct Sea in sea_shade as sea_matches_its_shader {
        origin: Vec2,
        level: f32,
        max_crest_height: f32,
        texel_sizes: Vec3,
        side: f32,
        heights: Vec3,
        height: f32,
        absorption: Vec3,
        caustics: f32,
        color: Vec3,
        foam: f32,
        wind: Vec2,
        heading: Vec2,
        bed_eye: Vec2,
        bed_half: Vec2,
        bed_scale: Vec2,
        depth: f32,
        choppiness: f32,
        surf_height: f32,
        period: f32,
        surf_phase: f32,
        half_life: f32,
        streaks: f32,
        _gap: [u32; 3],
        variances: [Vec4; 16],
    }
}

/// Returns the water's absorption per metre. The lower limit is the absorption of blue light in
/// pure water.
pub(super) fn absorption(settings: &OceanSettings) -> Vec3 {
    Vec3::from(settings.absorption).max(Vec3::splat(0.007))
}

impl Sea {
    pub(super) fn new(sea: &cookhouse_world::Sea, eye: DVec3, settings: &OceanSettings) -> Self {
        let waves = &sea.waves;
        let bed = sea.bed.as_deref();
        let ripples = sea.waves.ripple_variance();
        let variance = |octave: usize| {
            let unresolved_fraction = NEVER_RESOLVED.powf(1.0 - (octave as f32 / 4.0).min(1.0));
            (waves.slope_variance(SHORTEST_WAVELENGTH * (octave as f32).exp2())
                + ripples * unresolved_fraction)
                .extend(0.0)
                .extend(0.0)
        };
        Self {
            // The waves repeat, so the eye's position is wrapped to keep it precise as a float.
            origin: (eye.xz() - (eye.xz() / Waves::REPEAT_METRES).round() * Waves::REPEAT_METRES)
                .as_vec2(),
            level: (sea.level - eye.y) as f32,
            max_crest_height: sea.max_displacement(),
            texel_sizes: Waves::TEXEL_SIZES.into(),
            side: waves.resolution as f32,
            heights: waves.heights.into(),
            height: waves.significant_height(),
            absorption: absorption(settings),
            caustics: settings.caustics,
            color: settings.color.into(),
            foam: settings.foam,
            wind: waves.headings()[0],
            heading: waves.heading,
            bed_eye: bed.map_or(Vec2::ZERO, |bed| (eye.xz() - bed.center).as_vec2()),
            // Without a bed, the negative half size puts every point outside the bed's map.
            bed_half: bed.map_or(Vec2::splat(-1e6), |bed| bed.grid.corners()[1].as_vec2()),
            bed_scale: bed.map_or(Vec2::ZERO, |bed| {
                (bed.size().as_vec2() * bed.grid.cell as f32).recip()
            }),
            depth: waves.depth(),
            choppiness: waves.choppiness(),
            surf_height: sea.surf_height(),
            period: waves.period,
            surf_phase: sea.surf_phase as f32,
            half_life: settings.foam_half_life,
            streaks: FoamCover::new(waves, settings).streaks,
            _gap: [0; 3],
            variances: std::array::from_fn(variance),
        }
    }
}
