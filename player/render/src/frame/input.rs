//! The input that a caller gives the renderer for one frame.

use cookhouse_settings::{
    Antialiasing, PlayerSettings, RenderPath, ShaderVariants, ShadowFilter, Transparency,
};
use cookhouse_world::{Viewpoint, World};

use crate::device::gpu::Gpu;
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
    /// Guarantees that [`crate::Renderer::read_radiance`] can read this frame's HDR radiance.
    /// Without it, the lighting passes are skipped when a debug view replaces the lit picture.
    pub keep_radiance: bool,
    /// Waits for each material's specialised shader, even if the settings would compile it in the
    /// background.
    pub waits_for_shaders: bool,
}

impl<'a> Frame<'a> {
    /// Creates an ordinary frame, with `keep_radiance` and `waits_for_shaders` off.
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
        // Debug views read the full G-buffer of the deferred path. MSAA works only on the forward
        // path.
        if shows_debug_view {
            render.path = RenderPath::Deferred;
        } else if render.antialiasing == Antialiasing::Msaa {
            render.path = RenderPath::Forward;
        }
        if self.waits_for_shaders && render.variants == ShaderVariants::Background {
            render.variants = ShaderVariants::Wait;
        }
        // An adapter with OpenGL or few texture slots does without these features.
        if gpu.is_downlevel() {
            settings.shadow.filter = ShadowFilter::Pcf;
            if settings.render.transparency == Transparency::Moments {
                settings.render.transparency = Transparency::Peeled;
            }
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
