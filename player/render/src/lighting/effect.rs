//! The interface of an optional feature that keeps state and contributes to shading.
//!
//! To add one, implement [`Effect`] in a new folder of `effects`, and add a line to
//! `effects/mod.rs`.

use cookhouse_formats::pack::Pack;
use cookhouse_settings::PlayerSettings;
use cookhouse_world::World;

use crate::device::gpu::Gpu;
use crate::device::graph::FrameGraph;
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
}

/// An optional feature that contributes to shading. The first two methods are called once. Each
/// frame calls the others in the order in which they are declared.
pub(crate) trait Effect: Send + Sync {
    /// Returns `None` if the scene does not use the effect.
    fn new(gpu: &Gpu, pack: &Pack, world: &World) -> Result<Option<Self>, RenderError>
    where
        Self: Sized;

    /// Returns the maximum number of bounding spheres that [`Self::cull`] lists.
    fn max_froxel_entries(&self) -> usize {
        0
    }

    /// Uploads the effect's objects that are in view, and lists their bounds for the froxel grid.
    fn cull(&mut self, _context: &EffectContext, _entries: &mut FroxelEntries) {}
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
        graph: &mut FrameGraph<'a>,
        shading: &mut ShadingInputs<'a>,
        materials: &'a Materials,
    );
}
