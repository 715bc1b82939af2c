//! Keeps the atmosphere's lookup tables up to date, and draws the sky in the background.

use bytemuck::bytes_of;
use cookhouse_settings::PlayerSettings;
use cookhouse_shaders::{Key, shared, sky_background, sky_depths, sky_multiple, sky_table};
use cookhouse_world::Daylight;

use super::clouds::CloudTextures;
use super::image_light::ImageLight;
use super::state::{SkyState, TABLE_SIZE, Uniforms, lookup_table};
use crate::device::fullscreen::FullscreenPass;
use crate::device::gpu::{Bindable, Gpu, RADIANCE_FORMAT, bind_view};
use crate::device::graph::{FrameGraph, TextureHandle};
use crate::error::RenderError;
use crate::scene::conditions::FrameConditions;

// The bake crate generates this texture, and that crate's tests fail if the file is out of date.
const MOON: &[u8] = include_bytes!("../../../tables/moon.texture");

/// The sizes of the optical depth and multiple scattering tables, as in `sky/atmosphere.wgsl`.
const DEPTHS_SIZE: [u32; 2] = [256, 64];
const MULTIPLE_SIZE: [u32; 2] = [48, 16];

pub(crate) struct SkyRenderer {
    pub(crate) state: SkyState,
    uniforms: Uniforms,
    optical_depths: wgpu::TextureView,
    multiple_scattering: wgpu::TextureView,
    table: wgpu::TextureView,
    moon: wgpu::TextureView,
    clouds: CloudTextures,
    image_light: ImageLight,
    /// The state that the tables were last drawn for.
    drawn_state: Option<SkyState>,
    are_air_tables_stale: bool,
    is_sky_table_stale: bool,
}

impl SkyRenderer {
    fn new(gpu: &Gpu, state: SkyState) -> Result<Self, RenderError> {
        Ok(Self {
            state,
            uniforms: Uniforms::new(gpu),
            optical_depths: lookup_table(gpu, "optical depths", DEPTHS_SIZE)?,
            multiple_scattering: lookup_table(gpu, "multiple scattering", MULTIPLE_SIZE)?,
            table: lookup_table(gpu, "sky table", TABLE_SIZE)?,
            moon: gpu.upload_built_in(MOON),
            clouds: CloudTextures::new(gpu),
            image_light: ImageLight::new(gpu)?,
            drawn_state: None,
            are_air_tables_stale: true,
            is_sky_table_stale: true,
        })
    }

    /// Updates the last frame's sky, or creates one if there was none.
    pub(crate) fn update(
        last: Option<Self>,
        gpu: &Gpu,
        conditions: &FrameConditions,
        daylight: &Daylight,
        settings: &PlayerSettings,
    ) -> Result<Self, RenderError> {
        let state = SkyState::new(conditions, daylight, settings);
        let mut renderer = match last {
            Some(last) => Self { state, ..last },
            None => Self::new(gpu, state)?,
        };
        let state = &renderer.state;
        if let Some(drawn) = renderer.drawn_state.replace(state.clone()) {
            renderer.are_air_tables_stale = drawn.sky.aerosol_depth != state.sky.aerosol_depth
                || drawn.sky.ground_albedo != state.sky.ground_albedo;
            renderer.is_sky_table_stale =
                bytes_of(&drawn.sky) != bytes_of(&state.sky) || drawn.switches != state.switches;
        }
        renderer.uniforms.write(gpu, state);
        renderer
            .image_light
            .update(gpu, state, conditions.is_still, settings.sky.bake_frames);
        Ok(renderer)
    }

    /// Returns the textures that the current sky shares with the copy of its state from which
    /// [`ImageLight`] bakes.
    fn textures(&self) -> impl Iterator<Item = Bindable<'_>> {
        let views = [
            bind_view(shared::Texture::OpticalDepthTable, &self.optical_depths),
            bind_view(
                shared::Texture::MultiScatterTable,
                &self.multiple_scattering,
            ),
            bind_view(shared::Texture::MoonMap, &self.moon),
        ];
        views.into_iter().chain(self.clouds.bindings())
    }

    pub(crate) fn bindings(&self) -> Vec<Bindable<'_>> {
        self.uniforms
            .bindings()
            .chain(self.textures())
            .chain([bind_view(shared::Texture::SkyTable, &self.table)])
            .collect()
    }

    /// Returns a pass for one of the sky's or the clouds' shaders, with all that it reads.
    pub(crate) fn pass<S: 'static>(&self, key: Key<S>) -> FullscreenPass<'_, S> {
        FullscreenPass::new(key.with_supported(self.state.switches)).bindings(self.bindings())
    }

    /// Returns the bindings that replace the scene's environment lighting.
    pub(crate) fn environment(&self) -> [Bindable<'_>; 3] {
        self.image_light.bindings()
    }

    /// Adds the passes that draw the stale tables, and this frame's steps of the image-based
    /// light's bake.
    pub(crate) fn add_table_passes<'a>(&'a self, graph: &mut FrameGraph<'a>) {
        if self.are_air_tables_stale {
            let tables = [
                graph.import_texture(&self.optical_depths),
                graph.import_texture(&self.multiple_scattering),
            ];
            graph
                .pass("air tables")
                .reads(self.bindings())
                .writes(tables)
                .record(move |context, encoder| {
                    self.pass(sky_depths::key())
                        .draw(context, encoder, &[&self.optical_depths]);
                    self.pass(sky_multiple::key()).draw(
                        context,
                        encoder,
                        &[&self.multiple_scattering],
                    );
                });
        }
        if self.is_sky_table_stale {
            let table = graph.import_texture(&self.table);
            graph
                .pass("sky table")
                .reads(self.bindings())
                .writes(table)
                .record(move |context, encoder| {
                    self.pass(sky_table::key())
                        .draw(context, encoder, &[&self.table]);
                });
        }
        self.image_light
            .add_passes(graph, self.textures().collect());
    }

    /// Adds the pass that draws the sky behind `clouds`. With `depth` it draws only the background
    /// pixels, and otherwise every pixel.
    pub(crate) fn add_background_pass<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        view: &'a wgpu::Buffer,
        clouds: Option<TextureHandle>,
        depth: Option<TextureHandle>,
    ) -> TextureHandle {
        let picture = graph.texture("sky", RADIANCE_FORMAT);
        let key = sky_background::key().with(sky_background::Switch::NoDepthTest, depth.is_none());
        let mut pass = self.pass(key).view(view);
        if let Some(clouds) = clouds {
            pass = pass.texture(sky_background::Texture::CloudPicture, clouds);
        }
        if let Some(depth) = depth {
            pass = pass.texture(shared::Texture::GbufferDepth, depth);
        }
        pass.add(graph, "sky", &[picture]);
        picture
    }
}
