//! The sky of one frame, as the shaders see it. See `sky/state.wgsl`.

use std::f32::consts::PI;

use bytemuck::bytes_of;
use cookhouse_math::color::luminance;
use cookhouse_math::curve::cubic_ease;
use cookhouse_settings::{CloudMode, PlayerSettings, SkyModel};
use cookhouse_shaders::{Switch, SwitchSet, shared};
use cookhouse_world::{CelestialBodies, Daylight};
use glam::{Mat3A, Vec2, Vec3, Vec4};

use super::clouds::Clouds;
use crate::device::gpu::{Bindable, Gpu, RADIANCE_FORMAT, TargetShape, bind_buffer};
use crate::error::RenderError;
use crate::scene::conditions::FrameConditions;

/// In nits: the Milky Way's brighter parts, a nebula of intensity 1, and one curtain of an aurora
/// seen square on.
const MILKY_WAY: f32 = 9e-4;
const NEBULA: f32 = 2e-3;
const AURORA: f32 = 0.22;

/// The skybox is a gradient from a horizon colour to a zenith colour. This is the horizon colour's
/// share of the cosine-weighted mean.
const HORIZON_WEIGHT: f32 = 0.1136;

/// The albedo of land under snow, with its woods and cliffs.
const SNOWY_LAND: f32 = 0.7;

/// The eye's altitude is clamped to this range, in kilometres, so that it stays within the air.
const ALTITUDES: [f32; 2] = [0.002, 90.0];

shared_struct! {
    pub(super) struct Sky in sky_table as sky_matches_its_shader {
        bodies: [Vec4; 2],
        ground_radiance: Vec3,
        pub(super) unit: f32,
        pub(super) ground_albedo: Vec3,
        pub(super) aerosol_depth: f32,
        cloud_radiance: Vec3,
        cloud_transmittance: f32,
        zenith: Vec3,
        altitude: f32,
        horizon: Vec3,
        cloud_altitude: f32,
        ecliptic_pole: Vec3,
        aerial_scale: f32,
        night_glows: Vec3,
        _end: u32,
    }
}

shared_struct! {
    struct Space in sky_table as space_matches_its_shader {
        galactic_from_world: [Vec4; 3],
        nebula_colors: [Vec4; 3],
        aurora_base: Vec3,
        aurora_height: f32,
        aurora_top: Vec3,
        aurora_fragmentation: f32,
        poleward: Vec3,
        seconds: f32,
        radii: Vec2,
        disc_radiances: Vec2,
        milky_way: f32,
        star_brightness: f32,
        star_color: f32,
        star_density: f32,
        star_size: f32,
        star_glow: f32,
        star_twinkle: f32,
        shooting_stars: f32,
        nebula_seed: u32,
        nebula_octaves: u32,
        _end: [u32; 2],
    }
}

#[derive(Clone)]
pub(crate) struct SkyState {
    pub(super) sky: Sky,
    space: Space,
    pub(crate) clouds: Clouds,
    /// The switches of all the shaders of the sky and the clouds.
    pub(crate) switches: SwitchSet,
}

impl PartialEq for SkyState {
    fn eq(&self, other: &Self) -> bool {
        bytes_of(&self.sky) == bytes_of(&other.sky)
            && bytes_of(&self.space) == bytes_of(&other.space)
            && bytes_of(&self.clouds) == bytes_of(&other.clouds)
            && self.switches == other.switches
    }
}

impl Sky {
    fn new(conditions: &FrameConditions, daylight: &Daylight, settings: &PlayerSettings) -> Self {
        let celestial = conditions.outdoors.celestial;
        let weather = conditions.outdoors.weather;

        // Radiance is stored in this unit, so that night and day both fit in half floats.
        let unit = (luminance(daylight.diffuse) / PI).max(1e-6);
        let at_ground = Daylight::new(&conditions.outdoors, settings, 0.0);
        let kilometres = |height: f32| (height + settings.sky.altitude) / 1000.0;
        let zenith = Vec3::from(settings.sky.zenith);
        let horizon = Vec3::from(settings.sky.horizon);
        let gradient_scale = luminance(daylight.clear_diffuse)
            / PI
            / luminance(zenith.lerp(horizon, HORIZON_WEIGHT)).max(1e-3);
        let land_albedo =
            Vec3::from(settings.sky.ground).lerp(Vec3::splat(SNOWY_LAND), weather.snow_cover);
        Self {
            bodies: [
                celestial.to_sun.extend(CelestialBodies::SUN_LUX / unit),
                celestial.to_moon.extend(celestial.moon_lux / unit),
            ],
            ground_radiance: land_albedo * at_ground.on_ground() / (PI * unit),
            unit,
            ground_albedo: land_albedo,
            aerosol_depth: weather.haze,
            cloud_radiance: at_ground.cloud_radiance / unit,
            cloud_transmittance: at_ground.cloud_transmittance,
            zenith: zenith * gradient_scale / unit,
            altitude: kilometres(conditions.eye.y as f32).clamp(ALTITUDES[0], ALTITUDES[1]),
            horizon: horizon * gradient_scale / unit,
            cloud_altitude: kilometres(weather.cloud_height + 0.4 * weather.cloud_thickness),
            ecliptic_pole: celestial.ecliptic_pole,
            aerial_scale: settings.sky.aerial,
            night_glows: Vec3::new(
                settings.stars.airglow,
                settings.stars.zodiacal,
                settings.stars.starlight,
            ),
            _end: 0,
        }
    }
}

impl Space {
    fn new(conditions: &FrameConditions, unit: f32, settings: &PlayerSettings) -> Self {
        let celestial = conditions.outdoors.celestial;
        let PlayerSettings {
            stars,
            nebula,
            aurora,
            moon,
            ..
        } = settings;
        // Civil twilight lasts until the sun is 6 degrees down.
        let dusk = (celestial.to_sun.y / -6f32.to_radians().sin()).clamp(0.0, 1.0);
        let night = cubic_ease(dusk);
        let radii = Vec2::new(settings.sky.sun_size, moon.size) * CelestialBodies::DISC_RADIUS;
        let disc_nits = Vec2::new(
            CelestialBodies::SUN_LUX,
            celestial.moon_lux / celestial.moon_phase_brightness.max(1e-9),
        ) / (PI * radii * radii);
        let limits = [settings.sky.sun_limit, moon.face_limit];
        let limits = limits.map(|limit| {
            if limit > 0.0 {
                limit / conditions.exposure
            } else {
                f32::MAX
            }
        });
        let to_galactic = Mat3A::from(celestial.galactic_from_world);
        let nebula_radiance = |color: [f32; 3]| {
            Vec3::from(color).extend(0.0) * (NEBULA * nebula.intensity * night / unit)
        };
        let aurora_radiance =
            |color: [f32; 3]| Vec3::from(color) * (AURORA * aurora.intensity / unit);
        Self {
            galactic_from_world: [to_galactic.x_axis, to_galactic.y_axis, to_galactic.z_axis]
                .map(|axis| axis.extend(0.0)),
            nebula_colors: [nebula.outer_color, nebula.middle_color, nebula.core_color]
                .map(nebula_radiance),
            aurora_base: aurora_radiance(aurora.base_color),
            aurora_height: aurora.height,
            aurora_top: aurora_radiance(aurora.top_color),
            aurora_fragmentation: aurora.fragmentation,
            poleward: celestial.poleward,
            seconds: conditions.seconds(),
            radii,
            disc_radiances: disc_nits.min(limits.into()) / unit,
            milky_way: MILKY_WAY * stars.milky_way * night / unit,
            star_brightness: stars.brightness * night,
            star_color: stars.color,
            star_density: stars.density,
            star_size: stars.size,
            star_glow: stars.glow,
            star_twinkle: stars.twinkle,
            // The setting is per minute, and the shader wants a rate per second.
            shooting_stars: stars.shooting / 60.0,
            nebula_seed: nebula.seed,
            nebula_octaves: nebula.quality.pick([3, 5, 7]),
            _end: [0; 2],
        }
    }
}

impl SkyState {
    pub(super) fn new(
        conditions: &FrameConditions,
        daylight: &Daylight,
        settings: &PlayerSettings,
    ) -> Self {
        let sky = Sky::new(conditions, daylight, settings);
        let weather = conditions.outdoors.weather;
        let is_dark = conditions.outdoors.celestial.to_sun.y < 0.0;
        let has_clouds = settings.clouds.mode != CloudMode::None;
        let switches = SwitchSet::enabled([
            (Switch::Skybox, settings.sky.model == SkyModel::Skybox),
            (Switch::Stars, is_dark),
            (Switch::Nebula, is_dark && settings.nebula.intensity > 0.0),
            (Switch::Aurora, is_dark && settings.aurora.intensity > 0.0),
            (
                Switch::Clouds,
                has_clouds
                    && (weather.coverage > 0.0
                        || weather.cirrus > 0.0
                        || settings.clouds.contrails > 0),
            ),
            (Switch::LowClouds, weather.coverage > 0.0),
            (Switch::Dome, settings.clouds.mode == CloudMode::Dome),
            (Switch::Bolt, conditions.has_lightning()),
        ]);
        let clouds = Clouds::new(conditions, daylight, sky.unit, settings);
        Self {
            sky,
            space: Space::new(conditions, sky.unit, settings),
            clouds,
            switches,
        }
    }

    pub(crate) fn has(&self, switch: Switch) -> bool {
        self.switches.contains(switch)
    }

    /// Returns the state without the parts that do not affect the image-based light, so that the
    /// light is baked again only when it could differ.
    pub(super) fn for_lighting(&self) -> Self {
        let seconds = if self.has(Switch::Aurora) {
            self.space.seconds
        } else {
            0.0
        };
        let clouds = if self.has(Switch::Clouds) {
            self.clouds.for_lighting()
        } else {
            Clouds::default()
        };
        Self {
            space: Space {
                seconds,
                disc_radiances: Vec2::ZERO,
                ..self.space
            },
            clouds,
            ..self.clone()
        }
    }
}

/// A [`SkyState`] on the GPU.
pub(super) struct Uniforms {
    sky: wgpu::Buffer,
    space: wgpu::Buffer,
    clouds: wgpu::Buffer,
}

impl Uniforms {
    pub(super) fn new(gpu: &Gpu) -> Self {
        Self {
            sky: gpu.uniform("sky", &Sky::default()),
            space: gpu.uniform("space", &Space::default()),
            clouds: gpu.uniform("clouds", &Clouds::default()),
        }
    }

    pub(super) fn write(&self, gpu: &Gpu, state: &SkyState) {
        gpu.write(&self.sky, 0, &[state.sky]);
        gpu.write(&self.space, 0, &[state.space]);
        gpu.write(&self.clouds, 0, &[state.clouds]);
    }

    pub(super) fn bindings(&self) -> impl Iterator<Item = Bindable<'_>> {
        [
            bind_buffer(shared::Buffer::Sky, &self.sky),
            bind_buffer(shared::Buffer::Space, &self.space),
            bind_buffer(shared::Buffer::CloudLayer, &self.clouds),
        ]
        .into_iter()
    }
}

/// The size of the sky-view table, as in `sky/atmosphere.wgsl`.
pub(super) const TABLE_SIZE: [u32; 2] = [192, 128];

pub(super) fn lookup_table(
    gpu: &Gpu,
    label: &str,
    size: [u32; 2],
) -> Result<wgpu::TextureView, RenderError> {
    gpu.create_target_view(label, TargetShape::new(RADIANCE_FORMAT, size))
}
