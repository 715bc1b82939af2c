//! Rain and snow: falling, and on surfaces. See `weather/`.

mod drops;

use cookhouse_formats::settings::PlayerSettings;
use glam::{DVec3, Mat4, Vec3};

use crate::elements::FrameConditions;
use crate::graph::FrameGraph;
use crate::lighting::ShadingInputs;
use crate::particles::Billboards;
use crate::shadow::Shadows;
use crate::view::RenderView;
use crate::{Gpu, RenderError};
use drops::{Drops, Kind};

/// The metres after which the patches of water and snow repeat.
const PERIOD: f64 = 1024.0;

shared_struct! {
    struct Exposed in LIGHTING as exposed_matches_its_shader {
        shelter_from_relative: Mat4,
        eye: Vec3,
        wetness: f32,
        snow_cover: f32,
        _end: [u32; 3],
    }
}

pub(crate) struct Precipitation {
    uniform: wgpu::Buffer,
    /// Whether water or snow lies on surfaces.
    lies: bool,
    /// The rain and the snow, while they fall.
    drops: [Option<Drops>; 2],
}

impl Precipitation {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        Self {
            uniform: gpu.uniform("exposed", &Exposed::default()),
            lies: false,
            drops: [None, None],
        }
    }

    fn needs_shelter(&self) -> bool {
        self.lies || self.drops.iter().any(Option::is_some)
    }

    pub(crate) fn update(
        &mut self,
        gpu: &Gpu,
        (conditions, render_view): (&FrameConditions, &RenderView),
        shadows: &mut Shadows,
        settings: &PlayerSettings,
    ) -> Result<(), RenderError> {
        let weather = conditions.outdoors.weather;
        let own = &settings.weather;
        self.lies = weather.wetness > 0.0 || weather.snow_cover > 0.0;
        // Nothing falls above the lower half of the clouds.
        let risen =
            (conditions.eye.y as f32 - weather.cloud_height) / (0.5 * weather.cloud_thickness);
        let below = if conditions.daylight.is_some() && weather.coverage > 0.0 {
            1.0 - risen.clamp(0.0, 1.0)
        } else {
            1.0
        };
        let below = if conditions.waterline.is_eye_submerged() {
            0.0
        } else {
            below
        };
        let wanted = [
            (Kind::Rain, weather.rain * below, own.max_drops),
            (Kind::Snow, weather.snow * below, own.max_flakes),
        ];
        for (drops, wanted) in self.drops.iter_mut().zip(wanted) {
            *drops = Drops::update(drops.take(), gpu, conditions, wanted)?;
        }
        let exposed = Exposed {
            shelter_from_relative: shadows.place_shelter(
                gpu,
                conditions.world,
                self.needs_shelter().then_some(render_view),
            )?,
            eye: conditions.eye.rem_euclid(DVec3::splat(PERIOD)).as_vec3(),
            wetness: weather.wetness,
            snow_cover: weather.snow_cover,
            _end: [0; 3],
        };
        gpu.write(&self.uniform, 0, &[exposed]);
        Ok(())
    }

    /// Lets `shading` wet and whiten surfaces, and adds the passes that move the drops.
    pub(crate) fn prepare<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        shading: &mut ShadingInputs<'a>,
    ) {
        shading
            .bindings
            .push(("exposed", self.uniform.as_entire_binding()));
        shading
            .switches
            .extend(["WET", "SHELTER"].into_iter().filter(|_| self.lies));
        for drops in self.drops.iter().flatten() {
            drops.fall(graph, shading.bindings.clone(), shading.shared_buffers);
        }
    }

    pub(crate) fn billboards(&self) -> Vec<Billboards<'_>> {
        self.drops.iter().flatten().map(Drops::billboards).collect()
    }
}
