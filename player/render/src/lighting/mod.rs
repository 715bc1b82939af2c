//! The scene's lights, interiors and environment, for both paths; and deferred lighting.

mod environment;
mod exposure;
mod grid;
mod ground;
mod interiors;
mod lights;

pub(crate) use lights::Placed;

use cookhouse_formats::pack::Pack;
use cookhouse_formats::scene::Profile;
use cookhouse_formats::settings::{ExposureSettings, PlayerSettings, ShadowFilter};
use cookhouse_shaders::LIGHTING;
use cookhouse_world::World;

use crate::gbuffer::GBuffer;
use crate::gpu::Bindable;
use crate::graph::{Graph, Handle};
use crate::screen::{ScreenPass, switches};
use crate::shadow::Shadows;
use crate::view::Sight;
use crate::{Gpu, RenderError};
use environment::EnvironmentLight;
use grid::Froxels;
use ground::Ground;
use interiors::Interiors;

// The bake crate fits it, and its tests fail when it is out of date.
const LTC_TABLE: &[u8] = include_bytes!("../../tables/ltc.texture");

/// Exposed radiance, with coverage in alpha.
pub(crate) const RADIANCE_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;

/// What a shader that lights surfaces needs.
#[derive(Clone)]
pub(crate) struct Lit<'a> {
    pub(crate) switches: Vec<&'static str>,
    pub(crate) bindings: Vec<Bindable<'a>>,
    pub(crate) textures: Vec<(&'static str, Handle)>,
    /// Stands for the grid and the shadow maps.
    handle: Handle,
}

pub(crate) struct Lighting {
    pub(crate) shadows: Shadows,
    environment: EnvironmentLight,
    lights: wgpu::Buffer,
    /// The switches that the scene's lights need.
    kinds: Vec<&'static str>,
    profiles: wgpu::Buffer,
    profile_places: Vec<[u32; 2]>,
    ltc_table: wgpu::TextureView,
    interiors: Interiors,
    froxels: Froxels,
    ground: wgpu::Buffer,
}

impl Lighting {
    pub(crate) fn load(gpu: &Gpu, pack: &Pack, world: &World) -> Result<Self, RenderError> {
        let (lights, interiors) = (world.lights().count(), Interiors::new(gpu, world)?);
        let (mut profiles, mut profile_places) = (Vec::<f32>::new(), Vec::new());
        for Profile { shares } in &world.scene().profiles {
            profile_places.push([profiles.len(), shares.len() / Profile::ANGLES].map(|number| number as u32));
            profiles.extend(shares);
        }
        let has_rectangles = world.lights().any(|light| Placed::new(light).area().is_some());
        Ok(Self {
            shadows: Shadows::new(gpu)?,
            environment: EnvironmentLight::load(gpu, pack)?,
            lights: gpu.array::<lights::Light>("lights", lights, wgpu::BufferUsages::empty())?,
            kinds: switches([
                ("LIGHTS", lights > 0),
                ("RECTANGLES", has_rectangles),
                ("PROFILES", !profiles.is_empty()),
            ]),
            profiles: gpu.table("values in profiles", &profiles)?,
            profile_places,
            ltc_table: gpu.upload_built_in(LTC_TABLE),
            froxels: Froxels::new(gpu, [lights, interiors.boxes.len()])?,
            interiors,
            ground: gpu.uniform("ground", &Ground::default()),
        })
    }

    /// Places the lights that reach into this frame's view, and their shadow maps.
    pub(crate) fn update(
        &mut self,
        gpu: &Gpu,
        world: &World,
        sight: &Sight,
        settings: &PlayerSettings,
    ) -> Result<(), RenderError> {
        let mut lights: Vec<_> = world.lights().map(Placed::new).collect();
        self.shadows.make_room(gpu, &lights, &settings.shadow)?;
        lights.retain(|light| light.sphere().is_in(sight));
        let (rooms, maps) =
            (self.interiors.update(gpu, world, sight), self.shadows.place(gpu, world, sight, &lights, settings));
        let rows = lights
            .iter()
            .zip(maps)
            .map(|(light, maps)| light.row(sight.viewpoint.position, &self.interiors, maps, &self.profile_places));
        gpu.write(&self.lights, 0, &rows.collect::<Vec<_>>());
        gpu.write(&self.ground, 0, &[Ground::new(world, sight.viewpoint.position, &settings.ground)]);
        self.froxels.update(gpu, sight, &lights.iter().map(Placed::sphere).collect::<Vec<_>>(), &rooms);
        Ok(())
    }

    /// The factor from nits to stored values, in which 1 is the display's white.
    pub(crate) fn exposure(&self, world: &World, settings: &ExposureSettings) -> f32 {
        let ev100 = settings.ev100.unwrap_or_else(|| exposure::meter(world, self.environment.mean_nits));
        exposure::factor(ev100 - settings.compensation)
    }

    /// Adds the pass that fills the grid, which counts as writing `handle`.
    pub(crate) fn prepare<'a>(
        &'a self,
        graph: &mut Graph<'a>,
        view: &'a wgpu::Buffer,
        handle: Handle,
        settings: &PlayerSettings,
    ) -> Lit<'a> {
        self.froxels.fill(graph, view, handle);
        let mut bindings = vec![("view", view.as_entire_binding()), ("lights", self.lights.as_entire_binding())];
        bindings.extend(self.environment.bindings().into_iter().chain(self.shadows.bindings()));
        bindings.extend(self.froxels.bindings().into_iter().chain(self.interiors.bindings()));
        bindings.push(("ground", self.ground.as_entire_binding()));
        bindings.push(("profiles", self.profiles.as_entire_binding()));
        bindings.push(("ltc_table", wgpu::BindingResource::TextureView(&self.ltc_table)));
        let switches = switches([
            ("GROUND", settings.ground.dome_radius > 0.0 || settings.ground.catch_shadows),
            ("INTERIORS", !self.interiors.boxes.is_empty()),
            ("SHADOWS", self.shadows.exist()),
            ("PCSS", self.shadows.exist() && settings.shadow.filter == ShadowFilter::Pcss),
        ]);
        Lit { switches: [&self.kinds[..], &switches].concat(), bindings, textures: Vec::new(), handle }
    }
}

impl<'a> Lit<'a> {
    pub(crate) fn occlude(&mut self, visibility: Option<Handle>) {
        self.switches.extend(visibility.map(|_| "AO"));
        self.textures.extend(visibility.map(|texture| ("ambient_visibility", texture)));
    }

    /// Adds the pass that lights the G-buffer and fills the background.
    pub(crate) fn shade(&self, graph: &mut Graph<'a>, gbuffer: GBuffer, radiance: Handle) {
        let Self { switches, bindings, textures, handle } = self.clone();
        let pass = ScreenPass::new(LIGHTING, switches).textures(gbuffer.textures()).textures(textures);
        pass.bindings(bindings).after(handle).add(graph, "lighting", &[radiance]);
    }
}
