//! Rain and snow: falling, and on surfaces. See `weather/`.

mod drops;

use cookhouse_settings::PlayerSettings;
use cookhouse_shaders::{Switch, SwitchSet, shared};
use glam::{DVec3, Mat4, Vec3};

use crate::device::gpu::{Gpu, bind_buffer};
use crate::device::graph::FrameGraph;
use crate::environment::billboards::Billboards;
use crate::error::RenderError;
use crate::lighting::shadow::{MAX_SHELTER_CASCADES, Shadows};
use crate::scene::conditions::FrameConditions;
use crate::scene::shading::ShadingInputs;
use crate::scene::view::RenderView;
use drops::{DropKind, Drops};

/// The metres after which the patches of water and snow repeat.
const PERIOD: f64 = 1024.0;

shared_struct! {
    struct Weathering in lighting as weathering_matches_its_shader {
        shelter_from_relative: [Mat4; MAX_SHELTER_CASCADES],
        eye: Vec3,
        wetness: f32,
        snow_cover: f32,
        cascade_count: u32,
        _end: [u32; 2],
    }
}

pub(crate) struct WeatherRenderer {
    uniform: wgpu::Buffer,
    /// Whether water or snow lies on surfaces.
    covers_surfaces: bool,
    /// The rain and the snow, while they fall.
    drops: [Option<Drops>; 2],
}

impl WeatherRenderer {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        Self {
            uniform: gpu.uniform("exposed", &Weathering::default()),
            covers_surfaces: false,
            drops: [None, None],
        }
    }

    fn needs_shelter(&self) -> bool {
        self.covers_surfaces || self.drops.iter().any(Option::is_some)
    }

    pub(crate) fn update(
        &mut self,
        gpu: &Gpu,
        conditions: &FrameConditions,
        render_view: &RenderView,
        shadows: &mut Shadows,
        settings: &PlayerSettings,
    ) -> Result<(), RenderError> {
        let weather = conditions.outdoors.weather;

        self.covers_surfaces = weather.wetness > 0.0 || weather.snow_cover > 0.0;
        // Rain and snow thin out from the clouds' base to their middle, and nothing falls above
        // that.
        let height_in_clouds =
            (conditions.eye.y as f32 - weather.cloud_height) / (0.5 * weather.cloud_thickness);
        let falling_fraction = if conditions.waterline.is_eye_submerged() {
            0.0
        } else if conditions.daylight.is_some() && weather.coverage > 0.0 {
            1.0 - height_in_clouds.clamp(0.0, 1.0)
        } else {
            1.0
        };
        let [rain, snow] = &mut self.drops;
        *rain = Drops::update(
            rain.take(),
            gpu,
            conditions,
            DropKind::Rain,
            weather.rain * falling_fraction,
            settings.weather.max_drops,
        )?;
        *snow = Drops::update(
            snow.take(),
            gpu,
            conditions,
            DropKind::Snow,
            weather.snow * falling_fraction,
            settings.weather.max_flakes,
        )?;

        let camera = self.needs_shelter().then_some(render_view);
        let cascades = shadows.update_shelter(gpu, conditions.world, camera)?;
        let mut shelter_from_relative = [Mat4::IDENTITY; MAX_SHELTER_CASCADES];
        shelter_from_relative[..cascades.len()].copy_from_slice(&cascades);
        let weathering = Weathering {
            shelter_from_relative,
            eye: conditions.eye.rem_euclid(DVec3::splat(PERIOD)).as_vec3(),
            wetness: weather.wetness,
            snow_cover: weather.snow_cover,
            cascade_count: cascades.len() as u32,
            _end: [0; 2],
        };
        gpu.write(&self.uniform, 0, &[weathering]);
        Ok(())
    }

    /// Enables wetness and snow cover in `shading`, and adds the passes that move the drops.
    pub(crate) fn add_passes<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        shading: &mut ShadingInputs<'a>,
    ) {
        shading
            .bindings
            .push(bind_buffer(shared::Buffer::Weathering, &self.uniform));
        if self.covers_surfaces {
            shading.switches |= SwitchSet::of(&[Switch::Wet, Switch::Shelter]);
        }
        for drops in self.drops.iter().flatten() {
            drops.add_fall_pass(graph, shading.bindings.clone());
        }
    }

    pub(crate) fn billboards(&self) -> Vec<Billboards<'_>> {
        self.drops.iter().flatten().map(Drops::billboards).collect()
    }
}
