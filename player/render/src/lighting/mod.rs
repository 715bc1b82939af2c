//! Deferred lighting from the scene's lights and its environment.

mod environment;
mod exposure;
mod lights;

use cookhouse_formats::pack::Pack;
use cookhouse_formats::settings::ExposureSettings;
use cookhouse_shaders::LIGHTING;
use cookhouse_world::World;
use glam::DVec3;

use crate::gbuffer::GBuffer;
use crate::graph::{Graph, Handle, ScreenPass};
use crate::{Gpu, RenderError};
use environment::EnvironmentLight;

/// The name of the texture that holds exposed radiance, with coverage in alpha.
pub(crate) const RADIANCE: &str = "radiance";

pub(crate) struct Lighting {
    environment: EnvironmentLight,
    lights: wgpu::Buffer,
}

impl Lighting {
    pub(crate) fn load(gpu: &Gpu, pack: &Pack, world: &World) -> Result<Self, RenderError> {
        Ok(Self {
            environment: EnvironmentLight::load(gpu, pack)?,
            lights: gpu.table("lights", &lights::rows(world, DVec3::ZERO))?,
        })
    }

    /// Places the lights around this frame's eye.
    pub(crate) fn update(&self, gpu: &Gpu, world: &World, eye: DVec3) {
        gpu.write(&self.lights, 0, &lights::rows(world, eye));
    }

    /// The factor from nits to stored values, in which 1 is the display's white.
    pub(crate) fn exposure(&self, world: &World, settings: &ExposureSettings) -> f32 {
        let ev100 = settings.ev100.unwrap_or_else(|| exposure::meter(world, self.environment.mean_nits));
        exposure::factor(ev100 - settings.compensation)
    }

    pub(crate) fn shade<'a>(&'a self, graph: &mut Graph<'a>, view: &'a wgpu::Buffer, gbuffer: GBuffer) -> Handle {
        let target = graph.texture(RADIANCE, wgpu::TextureFormat::Rgba16Float);
        let mut bindings = vec![("view", view.as_entire_binding()), ("lights", self.lights.as_entire_binding())];
        bindings.extend(self.environment.bindings());
        let (switches, textures) = (Vec::new(), gbuffer.textures());
        graph.screen_pass(ScreenPass { name: "lighting", shader: LIGHTING, switches, textures, bindings, target });
        target
    }
}
