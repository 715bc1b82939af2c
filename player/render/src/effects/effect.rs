//! The interface of an optional feature that contributes to shading or acts on the HDR image.

use cookhouse_settings::PlayerSettings;

use super::glare::Glare;
use super::image_inputs::ImageInputs;
use crate::device::gpu::Gpu;
use crate::device::graph::{FrameGraph, TextureHandle};
use crate::error::RenderError;
use crate::lighting::clustered::{FroxelEntries, Lighting};
use crate::scene::conditions::FrameConditions;
use crate::scene::material::Materials;
use crate::scene::shading::ShadingInputs;
use crate::scene::view::RenderView;

/// How much of an effect's amortised work one frame does.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Refresh {
    Skip,
    /// Does one frame's portion of the work.
    Incremental,
    /// Starts again, and does all of the work in this frame.
    Full,
}

/// The inputs that an effect may read while a frame is prepared.
pub(crate) struct EffectContext<'a> {
    pub(crate) gpu: &'a Gpu,
    pub(crate) conditions: &'a FrameConditions<'a>,
    pub(crate) render_view: &'a RenderView,
    pub(crate) settings: &'a PlayerSettings,
    pub(crate) refresh: Refresh,
    /// This is `None` for a reflection probe's face, which has no passes on the HDR image.
    pub(crate) picture_size: Option<[u32; 2]>,
}

/// An optional feature. The first method is called once. Each frame calls the others in the order in
/// which they are declared, and they do nothing by default.
pub(crate) trait Effect: Send + Sync {
    /// Every renderer makes every effect, since a spawned prefab may come to need it. An effect that is
    /// not in use should hold little and add no pass.
    fn new(gpu: &Gpu) -> Result<Self, RenderError>
    where
        Self: Sized;

    /// Uploads the effect's objects that are in view, and lists their bounds for the froxel grid.
    fn cull(
        &mut self,
        _context: &EffectContext,
        _entries: &mut FroxelEntries,
    ) -> Result<(), RenderError> {
        Ok(())
    }

    /// Does the rest of the CPU's work, once this frame's lights are known.
    fn update(
        &mut self,
        _context: &EffectContext,
        _lighting: &Lighting,
    ) -> Result<(), RenderError> {
        Ok(())
    }

    /// Adds the passes that run before any surface is drawn, and hands their results to `shading`.
    fn add_passes<'a>(
        &'a self,
        _graph: &mut FrameGraph<'a>,
        _shading: &mut ShadingInputs<'a>,
        _materials: &'a Materials,
    ) {
    }

    /// Adds the passes that change the HDR image, and returns the texture that replaces it. Its
    /// alpha must still be the fraction of each pixel that surfaces cover. Automatic exposure
    /// meters the result.
    fn filter_image<'a>(
        &'a self,
        _graph: &mut FrameGraph<'a>,
        _inputs: ImageInputs<'a>,
        radiance: TextureHandle,
    ) -> TextureHandle {
        radiance
    }

    /// Adds the passes that draw glare, such as bloom, from the filtered image. Tone mapping adds
    /// the glare to that image.
    fn add_glare<'a>(
        &'a self,
        _graph: &mut FrameGraph<'a>,
        _inputs: ImageInputs<'a>,
        _radiance: TextureHandle,
    ) -> Option<Glare> {
        None
    }
}
