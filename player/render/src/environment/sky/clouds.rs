//! The clouds' uniforms and textures. See the shaders in `clouds/`.

use cookhouse_math::curve::cubic_ease;
use cookhouse_settings::{CloudMode, PlayerSettings};
use cookhouse_shaders::shared;
use cookhouse_world::{CelestialBodies, Daylight};
use glam::{DVec2, Vec2, Vec3, Vec3Swizzles, Vec4};

use crate::device::gpu::{Bindable, Gpu, bind_sampler, bind_view};
use crate::scene::conditions::FrameConditions;

// The bake crate generates these textures, and that crate's tests fail if the files are out of
// date.
const MAP: &[u8] = include_bytes!("../../../tables/cloud_map.texture");
const NOISE: &[u8] = include_bytes!("../../../tables/cloud_noise.texture");

/// Positions wrap after this many metres. The low clouds repeat every 24 km, so the wrap is
/// invisible in them. The cirrus is rotated and never repeats, so it jumps at the wrap.
const PERIOD: f64 = 100.0 * 24_000.0;

/// The sun lights the highest clouds until the sine of its elevation is this.
const LAST_GLOW: f32 = -0.1;

shared_struct! {
    pub(crate) struct Clouds in cloud_background as clouds_match_their_shader {
        eye: Vec3,
        thickness: f32,
        shadow_eye: Vec3,
        threshold: f32,
        tint: Vec3,
        extinction: f32,
        light: Vec4,
        to_shadow_light: Vec3,
        fluffiness: f32,
        lightning: Vec3,
        flash_seed: u32,
        overcast: f32,
        cirrus: f32,
        contrails: u32,
        seconds: f32,
        cirrus_direction: Vec2,
        steps: u32,
        light_steps: u32,
    }
}

shared_struct! {
    pub(crate) struct CloudShadow in lighting as cloud_shadow_matches_its_shader {
        to_light: Vec3,
        mean: f32,
        top: f32,
        thickness: f32,
        _end: [u32; 2],
    }
}

impl Clouds {
    /// `unit` is the luminance that the sky's radiance is stored relative to.
    pub(crate) fn new(
        conditions: &FrameConditions,
        daylight: &Daylight,
        unit: f32,
        settings: &PlayerSettings,
    ) -> Self {
        let outdoors = &conditions.outdoors;
        let weather = conditions.outdoors.weather;
        let clouds = &settings.clouds;
        // The R2 low-discrepancy sequence spreads the seeds over the 24 km of the cloud map.
        let seed_offset = (DVec2::new(0.754_877_7, 0.569_840_3) * f64::from(settings.weather.seed))
            .fract()
            * 24_000.0;
        let to_cloud_space = |at: DVec2, height: f64| {
            let at = (at + seed_offset - outdoors.cloud_drift + PERIOD / 2.0)
                .rem_euclid(DVec2::splat(PERIOD))
                - PERIOD / 2.0;
            Vec3::new(at.x as f32, height as f32, at.y as f32)
        };
        let ground_eye = to_cloud_space(
            conditions.eye.xz(),
            conditions.eye.y - f64::from(weather.cloud_height),
        );
        let on_dome = to_cloud_space(DVec2::ZERO, -f64::from(weather.cloud_height.max(100.0)));
        let celestial = outdoors.celestial;
        // The clamp keeps the logit below finite.
        let coverage = weather.coverage.clamp(2e-4, 0.9995);
        let (to_body, lux) = if celestial.to_sun.y > LAST_GLOW {
            (celestial.to_sun, CelestialBodies::SUN_LUX)
        } else {
            (celestial.to_moon, celestial.moon_lux)
        };
        // Separate clouds merge into an unbroken layer as the coverage goes from 0.55 to 1.
        let overcast_fraction = ((weather.coverage - 0.55) / 0.45).clamp(0.0, 1.0);
        let (offset, flash_seed) = outdoors
            .flash
            .map_or((Vec2::X, 0), |(strike, _)| (strike.offset, strike.seed));
        Self {
            eye: if clouds.mode == CloudMode::Dome {
                on_dome
            } else {
                ground_eye
            },
            thickness: weather.cloud_thickness,
            shadow_eye: ground_eye,
            // This is the noise value above which the wanted fraction of the sky is covered. The
            // logit approximates the normal distribution's quantile, and the offsets are fitted to
            // what is drawn.
            threshold: ((1.0 - coverage) / coverage).ln() / 1.65 - 0.36 + 0.22 * weather.fluffiness,
            tint: clouds.tint.into(),
            extinction: Daylight::CLOUD_EXTINCTION * weather.cloud_density,
            light: to_body.extend(lux / unit),
            to_shadow_light: daylight.to_light,
            fluffiness: weather.fluffiness,
            lightning: offset.extend(conditions.flash_lux() / unit),
            flash_seed,
            overcast: cubic_ease(overcast_fraction),
            cirrus: weather.cirrus,
            contrails: clouds.contrails,
            seconds: conditions.seconds(),
            cirrus_direction: Vec2::from_angle(
                clouds
                    .wind_direction
                    .unwrap_or(settings.wind.direction)
                    .to_radians(),
            ),
            steps: clouds.quality.pick([40, 72, 144]),
            light_steps: clouds.quality.pick([3, 4, 6]),
        }
    }

    /// Returns the clouds for baking the image light, which are at the lowest quality and have no
    /// lightning. The time is kept only if contrails need it, as any change starts a new bake.
    pub(crate) fn for_lighting(&self) -> Self {
        let seconds = if self.contrails > 0 {
            self.seconds
        } else {
            0.0
        };
        Self {
            // This is the value that `new` gives when there is no flash: Z, the radiance, is 0.
            lightning: Vec3::X,
            flash_seed: 0,
            seconds,
            steps: 32,
            light_steps: 3,
            ..*self
        }
    }
}

impl CloudShadow {
    pub(crate) fn new(conditions: &FrameConditions, daylight: &Daylight) -> Self {
        let weather = conditions.outdoors.weather;
        Self {
            to_light: daylight.to_light,
            mean: 1.0 - weather.coverage * (1.0 - (-daylight.cloud_depth).exp()),
            top: weather.cloud_height + 0.7 * weather.cloud_thickness - conditions.eye.y as f32,
            thickness: 0.7 * weather.cloud_thickness,
            _end: [0; 2],
        }
    }
}

pub(crate) struct CloudTextures {
    map: wgpu::TextureView,
    noise: wgpu::TextureView,
    sampler: wgpu::Sampler,
}

impl CloudTextures {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let sampler = gpu.device().create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: wgpu::AddressMode::Repeat,
            address_mode_v: wgpu::AddressMode::Repeat,
            address_mode_w: wgpu::AddressMode::Repeat,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        Self {
            map: gpu.upload_built_in(MAP),
            noise: gpu.upload_built_in_volume(NOISE),
            sampler,
        }
    }

    pub(crate) fn bindings(&self) -> [Bindable<'_>; 3] {
        [
            bind_view(shared::Texture::WeatherMap, &self.map),
            bind_view(shared::Texture::CloudNoise, &self.noise),
            bind_sampler(shared::Sampler::TilingSampler, &self.sampler),
        ]
    }
}
