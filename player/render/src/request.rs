//! What a caller asks of a frame, and what it learns of it.

use cookhouse_formats::settings::{
    Antialiasing, PlayerSettings, RenderPath, ShaderVariants, ShadowFilter, Transparency,
};
use cookhouse_world::{Viewpoint, World};

use crate::{Gpu, TerrainStats, debug, traced};

/// What to draw, and where to.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// The world that the renderer was made for.
    pub world: &'a World,
    /// The camera.
    pub viewpoint: Viewpoint,
    /// The settings, which may change from frame to frame.
    pub settings: &'a PlayerSettings,
    /// The picture. It receives sRGB codes, so its format must not encode them again.
    pub target: &'a wgpu::TextureView,
    /// Lights the scene for [`crate::Renderer::read_radiance`], even if a debug view hides it.
    pub keep_radiance: bool,
    /// Waits for each material's own shader, where the settings would compile it in the background.
    pub waits_for_shaders: bool,
}

impl<'a> Frame<'a> {
    /// A frame that produces the picture alone.
    pub fn new(
        world: &'a World,
        viewpoint: Viewpoint,
        settings: &'a PlayerSettings,
        target: &'a wgpu::TextureView,
    ) -> Self {
        Self {
            world,
            viewpoint,
            settings,
            target,
            keep_radiance: false,
            waits_for_shaders: false,
        }
    }

    /// The settings, less those that others or the adapter rule out.
    pub(crate) fn effective_settings(&self, gpu: &Gpu) -> PlayerSettings {
        let mut settings = self.settings.clone();
        let render = &mut settings.render;
        let hidden = debug::replaces_lit_picture(settings.debug.view);
        // Views and lines work on the G-buffer, pixel for pixel.
        let has_lines = settings.debug.skeleton || !self.world.lines.is_empty();
        if hidden || settings.debug.wireframe || settings.debug.patch_borders || has_lines {
            render.scale = 1.0;
            render.antialiasing = Antialiasing::None;
        }
        if hidden {
            render.path = RenderPath::Deferred;
        } else if render.antialiasing == Antialiasing::Msaa {
            render.path = RenderPath::Forward;
        }
        if self.waits_for_shaders && render.variants == ShaderVariants::Background {
            render.variants = ShaderVariants::Wait;
        }
        if gpu.is_reduced() {
            settings.shadow.filter = ShadowFilter::Pcf;
            settings.render.transparency = Transparency::Sorted;
            settings.shadow.translucent = false;
            settings.shadow.contact = 0.0;
            settings.reflections.probes = false;
            settings.reflections.screen = false;
            settings.gi.screen = false;
        }
        if !settings.shadow.enabled {
            settings.shadow.contact = 0.0;
        }
        settings
    }
}

/// Whether any pass reads how pixels have moved.
pub(crate) fn needs_motion(settings: &PlayerSettings) -> bool {
    settings.render.antialiasing == Antialiasing::Taa
        || traced::is_on(settings)
        || settings.lens.shutter > 0.0
}

/// What recent frames drew. The counts come from the GPU, so during play they lag a frame or two.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FrameStats {
    /// After culling.
    pub triangles_drawn: u32,
    /// After culling.
    pub clusters_drawn: u32,
    /// The parts of instances that the CPU handed to the GPU, in the last frame.
    pub parts_submitted: u32,
    /// The meshes that the last frame skinned or morphed, each once, and their vertices at the levels that it drew.
    pub meshes_skinned: u32,
    /// See [`Self::meshes_skinned`].
    pub vertices_skinned: u32,
    /// The error that was drawn at: the setting's, or more if the view did not fit the triangle budget.
    pub error_px: f32,
    /// Whether some instances found no room in the lists, and were drawn at their coarsest.
    pub overflowed: bool,
    /// Geometry in the pool now.
    pub geometry_bytes: u64,
    /// The most that the pool has held.
    pub geometry_bytes_peak: u64,
    /// The materials' mips that are resident now.
    pub texture_bytes: u64,
    /// The most that ever were.
    pub texture_bytes_peak: u64,
    /// The pages and mips that the last frame uploaded.
    pub uploaded_bytes: u64,
    /// Whether pages or mips are on their way.
    pub streaming: bool,
    /// How often the last frame drew a material with an uber-shader in place of its own.
    pub uber_draws: u32,
    /// Absent if the scene has none.
    pub terrain: Option<TerrainStats>,
    /// The passes that ran, in order.
    pub passes: Vec<&'static str>,
}
