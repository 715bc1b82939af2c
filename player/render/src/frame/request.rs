//! The input of a frame, `Frame`, and its statistics, `FrameStats`.

use cookhouse_settings::{
    Antialiasing, PlayerSettings, RenderPath, ShaderVariants, ShadowFilter, Transparency,
};
use cookhouse_world::{Viewpoint, World};

use crate::device::gpu::Gpu;
use crate::geometry::terrain::TerrainStats;
use crate::scene::view::replaces_lit_picture;

/// The world, camera, settings and target of one frame.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// The world that the renderer was made for.
    pub world: &'a World,
    /// The camera.
    pub viewpoint: Viewpoint,
    /// The settings, which may change from frame to frame.
    pub settings: &'a PlayerSettings,
    /// The output texture. It receives sRGB-encoded values, so its format must not encode them
    /// again.
    pub target: &'a wgpu::TextureView,
    /// Lights the scene for [`crate::Renderer::read_radiance`], even if a debug view hides it.
    pub keep_radiance: bool,
    /// Waits for each material's specialised shader, even if the settings would compile it in the
    /// background.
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

    /// Returns the size of the picture in pixels.
    pub(crate) fn size(&self) -> [u32; 2] {
        let texture = self.target.texture();
        [texture.width(), texture.height()]
    }

    /// Returns the settings, with every feature turned off that conflicts with another setting or
    /// that the adapter does not support.
    pub(crate) fn effective_settings(&self, gpu: &Gpu) -> PlayerSettings {
        let mut settings = self.settings.clone();
        let render = &mut settings.render;
        let shows_debug_view = replaces_lit_picture(settings.debug.view);
        // Debug views and lines need the G-buffer to match the picture pixel for pixel.
        let has_lines = settings.debug.skeleton || !self.world.lines.is_empty();
        if shows_debug_view || settings.debug.wireframe || settings.debug.patch_borders || has_lines
        {
            render.scale = 1.0;
            render.antialiasing = Antialiasing::None;
        }
        if shows_debug_view {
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

/// Statistics on recent frames. The counts come from the GPU, so during play they lag a frame or
/// two.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FrameStats {
    /// The number of triangles that were left after culling.
    pub triangles_drawn: u32,
    /// The number of clusters that were left after culling.
    pub clusters_drawn: u32,
    /// The parts of instances that the CPU handed to the GPU, in the last frame.
    pub parts_submitted: u32,
    /// The meshes that the last frame skinned or morphed, each once, and their vertices at the LODs
    /// that it drew.
    pub meshes_skinned: u32,
    /// See [`Self::meshes_skinned`].
    pub vertices_skinned: u32,
    /// The LOD error in pixels that the frame was drawn with. It exceeds the setting if the view
    /// did not fit the triangle budget.
    pub error_px: f32,
    /// Whether some instances did not fit the selection lists, and were drawn at their coarsest
    /// LOD.
    pub overflowed: bool,
    /// The bytes of geometry that are resident now.
    pub geometry_bytes: u64,
    /// The peak of `geometry_bytes`.
    pub geometry_bytes_peak: u64,
    /// The bytes of the materials' mips that are resident now.
    pub texture_bytes: u64,
    /// The peak of `texture_bytes`.
    pub texture_bytes_peak: u64,
    /// The bytes of pages and mips that the last frame uploaded.
    pub uploaded_bytes: u64,
    /// Whether any pages or mips are still loading.
    pub streaming: bool,
    /// How often the last frame drew a material with an uber-shader instead of its specialised one.
    pub uber_draws: u32,
    /// The terrain's statistics, if the scene has a terrain.
    pub terrain: Option<TerrainStats>,
    /// The passes that ran, in order.
    pub passes: Vec<&'static str>,
}
