//! The sky: its tables, its picture in the background, and its image light. See `sky/`.

mod image_light;
mod state;

pub(crate) use state::SkyState;

use cookhouse_formats::settings::PlayerSettings;
use cookhouse_shaders::{SKY_DEPTHS, SKY_MULTIPLE, SKY_PICTURE, SKY_TABLE, Shader};
use cookhouse_world::Daylight;
use wgpu::BindingResource::TextureView;

use crate::clouds::CloudTextures;
use crate::elements::FrameConditions;
use crate::gpu::{Bindable, TargetShape};
use crate::graph::{FrameGraph, Handle};
use crate::lighting::RADIANCE_FORMAT;
use crate::screen::FullscreenPass;
use crate::{Gpu, RenderError};
use image_light::ImageLight;
use state::Uniforms;

// The bake crate makes it, and its tests fail when it is out of date.
const MOON: &[u8] = include_bytes!("../../tables/moon.texture");

/// As in `sky/atmosphere.wgsl`.
const DEPTHS_SIZE: [u32; 2] = [256, 64];
const MULTIPLE_SIZE: [u32; 2] = [48, 16];
const TABLE_SIZE: [u32; 2] = [192, 128];

fn table(gpu: &Gpu, label: &str, size: [u32; 2]) -> Result<wgpu::TextureView, RenderError> {
    Ok(gpu
        .create_target(label, TargetShape::new(RADIANCE_FORMAT, size))?
        .create_view(&Default::default()))
}

pub(crate) struct Sky {
    pub(crate) state: SkyState,
    uniforms: Uniforms,
    depths: wgpu::TextureView,
    multiple: wgpu::TextureView,
    table: wgpu::TextureView,
    moon: wgpu::TextureView,
    clouds: CloudTextures,
    image_light: ImageLight,
    /// The state that the tables hold.
    drawn: Option<SkyState>,
    /// Whether this frame draws the tables of the air, and that of the sky.
    due: [bool; 2],
}

impl Sky {
    /// Brings the last frame's sky, if there was one, up to this moment.
    pub(crate) fn update(
        last: Option<Self>,
        gpu: &Gpu,
        (conditions, daylight): (&FrameConditions, &Daylight),
        settings: &PlayerSettings,
    ) -> Result<Self, RenderError> {
        let state = SkyState::new(conditions, daylight, settings);
        let mut own = match last {
            Some(last) => Self { state, ..last },
            None => Self {
                state,
                uniforms: Uniforms::new(gpu),
                depths: table(gpu, "optical depths", DEPTHS_SIZE)?,
                multiple: table(gpu, "multiple scattering", MULTIPLE_SIZE)?,
                table: table(gpu, "sky table", TABLE_SIZE)?,
                moon: gpu.upload_built_in(MOON),
                clouds: CloudTextures::new(gpu),
                image_light: ImageLight::new(gpu)?,
                drawn: None,
                due: [true; 2],
            },
        };
        let differs = |same: fn(&SkyState, &SkyState) -> bool| {
            own.drawn
                .as_ref()
                .is_none_or(|drawn| !same(drawn, &own.state))
        };
        own.due = [
            differs(|a, b| (a.sky.haze, a.sky.land_albedo) == (b.sky.haze, b.sky.land_albedo)),
            differs(|a, b| {
                bytemuck::bytes_of(&a.sky) == bytemuck::bytes_of(&b.sky) && a.switches == b.switches
            }),
        ];
        own.drawn = Some(own.state.clone());
        own.uniforms.write(gpu, &own.state);
        own.image_light.update(
            gpu,
            &own.state,
            conditions.is_still,
            settings.sky.bake_frames,
        );
        Ok(own)
    }

    /// What every state of the sky shares.
    fn textures(&self) -> impl Iterator<Item = Bindable<'_>> {
        let views = [
            ("depth_table", &self.depths),
            ("multiple_table", &self.multiple),
            ("moon_map", &self.moon),
        ];
        views
            .into_iter()
            .map(|(name, view)| (name, TextureView(view)))
            .chain(self.clouds.bindings())
    }

    pub(crate) fn bindings(&self) -> Vec<Bindable<'_>> {
        self.uniforms
            .bindings()
            .chain(self.textures())
            .chain([("sky_table", TextureView(&self.table))])
            .collect()
    }

    /// A shader of the sky or the clouds, with all that it reads. `shared_buffers` stands for the tables.
    pub(crate) fn pass(&self, shader: Shader, shared_buffers: Handle) -> FullscreenPass<'_> {
        FullscreenPass::new(shader, shader.own(&self.state.switches))
            .bindings(self.bindings())
            .after(shared_buffers)
    }

    /// What takes the place of the scene's environment.
    pub(crate) fn environment(&self) -> [Bindable<'_>; 3] {
        self.image_light.bindings()
    }

    /// Adds the passes that draw the tables that are out of date, and this frame's share of the image light. They
    /// count as writing `shared_buffers`.
    pub(crate) fn prepare<'a>(&'a self, graph: &mut FrameGraph<'a>, shared_buffers: Handle) {
        let air = vec![(SKY_DEPTHS, &self.depths), (SKY_MULTIPLE, &self.multiple)];
        let passes = [
            ("air tables", air),
            ("sky table", vec![(SKY_TABLE, &self.table)]),
        ];
        for ((name, tables), _) in passes.into_iter().zip(self.due).filter(|own| own.1) {
            graph.pass(
                name,
                &[shared_buffers],
                &[shared_buffers],
                move |context, encoder| {
                    for (shader, table) in tables {
                        self.pass(shader, shared_buffers)
                            .draw(context, encoder, &[table]);
                    }
                },
            );
        }
        self.image_light
            .bake(graph, self.textures().collect(), shared_buffers);
    }

    /// Adds the pass that draws the background behind `clouds`, where `depth` shows it or else everywhere.
    pub(crate) fn draw<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        view: &'a wgpu::Buffer,
        (clouds, depth): (Option<Handle>, Option<Handle>),
        shared_buffers: Handle,
    ) -> Handle {
        let picture = graph.texture("sky", RADIANCE_FORMAT);
        let mut switches = SKY_PICTURE.own(&self.state.switches);
        switches.extend(depth.is_none().then_some("EVERYWHERE"));
        let pass = FullscreenPass::new(SKY_PICTURE, switches)
            .bindings(self.bindings())
            .after(shared_buffers)
            .view(view);
        let pass = pass.textures(clouds.map(|clouds| ("cloud_picture", clouds)));
        pass.textures(depth.map(|depth| ("gbuffer_depth", depth)))
            .add(graph, "sky", &[picture]);
        picture
    }
}
