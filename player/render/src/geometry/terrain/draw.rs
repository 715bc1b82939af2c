//! The terrain's passes, which select and draw patches, and fill and request pages.

use cookhouse_shaders::{
    ShaderVariant, Switch, SwitchSet, shared, terrain_depth, terrain_feedback, terrain_forward,
    terrain_gbuffer, terrain_page, terrain_select,
};

use super::state::Terrain;
use crate::device::fullscreen::FullscreenPass;
use crate::device::gpu::{Bindable, DepthMode, RasterState, begin_render, formats_of};
use crate::device::graph::{BufferHandle, FrameGraph, PassContext, TextureHandle, Workgroups};
use crate::scene::gbuffer_layout::GBuffer;
use crate::scene::material::{MaterialPass, PassKind};

/// Each workgroup of `terrain/feedback.wgsl` covers a square with this many pixels on a side.
const FEEDBACK_SIDE: u32 = 16;

impl Terrain {
    /// Declares the buffers that [`Self::select_patches`] writes.
    pub(crate) fn import_patch_lists(&self, graph: &mut FrameGraph) -> [BufferHandle; 4] {
        self.stores.patches.import(graph)
    }

    /// Records the kernels that select the patches to draw.
    pub(crate) fn select_patches(
        &self,
        context: &PassContext,
        pass: &mut wgpu::ComputePass,
        resources: &[Bindable],
    ) {
        let workgroups = Workgroups::Grid(self.stores.patches.workgroups, 1);
        context.dispatch(
            pass,
            terrain_select::Kernel::TestPatches,
            resources,
            workgroups,
        );
        context.dispatch(
            pass,
            terrain_select::Kernel::WritePatches,
            resources,
            workgroups,
        );
    }

    /// Returns `wanted` with the switch for the page cache, if there is a cache.
    fn with_cache_switch(&self, wanted: SwitchSet) -> SwitchSet {
        wanted | SwitchSet::enabled([(Switch::Cached, self.stores.pages.atlas_side > 0)])
    }

    /// Draws the selected patches within a pass that draws materials, if that pass casts shadows,
    /// counts overdraw, or lights opaque surfaces.
    pub(crate) fn draw(
        &self,
        context: &PassContext,
        pass: &mut wgpu::RenderPass,
        material_pass: &MaterialPass,
        resources: &[Bindable],
    ) {
        let variant: ShaderVariant = match material_pass.kind {
            // A depth prepass already has the terrain, from `add_depth_pass`.
            PassKind::Coverage if material_pass.state.targets.is_empty() => return,
            PassKind::Coverage | PassKind::Shadow { .. } | PassKind::Shelter => {
                terrain_depth::key()
                    .with(terrain_depth::Switch::DepthOnly, true)
                    .into()
            }
            PassKind::Opaque => terrain_forward::key()
                .with_supported(self.with_cache_switch(material_pass.switches))
                .into(),
            _ => return,
        };
        let mut state = material_pass.state.clone();
        state.primitive.cull_mode = match material_pass.kind {
            PassKind::Shadow { .. } | PassKind::Shelter => None,
            _ => Some(wgpu::Face::Back),
        };
        context.set_pipeline(pass, variant, &state, resources);
        self.draw_patches(context, pass);
    }

    /// Draws the selected patches with the pipeline that is already set.
    pub(crate) fn draw_patches(&self, context: &PassContext, pass: &mut wgpu::RenderPass) {
        let patches = &self.stores.patches;
        pass.set_index_buffer(patches.indices.slice(..), wgpu::IndexFormat::Uint16);
        pass.draw_indexed_indirect(&patches.draw, 0);
        context.count_draw();
    }

    /// Adds the pass that clears `depth` and draws the selected patches into it. Returns a copy of
    /// the terrain's depth for [`Self::surface_pass`].
    pub(crate) fn add_depth_pass<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        resources: Vec<Bindable<'a>>,
        depth: TextureHandle,
    ) -> TextureHandle {
        let terrain_depth = graph.texture("ground_depth", wgpu::TextureFormat::Rg32Uint);
        graph
            .pass("terrain")
            .reads(&resources)
            .writes([terrain_depth, depth])
            .record(move |context, encoder| {
                let colors = [context.view(terrain_depth)];
                let mut state = RasterState {
                    targets: formats_of(&colors),
                    depth: DepthMode::Write,
                    ..Default::default()
                };
                state.primitive.cull_mode = Some(wgpu::Face::Back);
                let mut pass = begin_render(encoder, &colors, Some(context.view(depth)), true);
                context.set_pipeline(&mut pass, terrain_depth::key(), &state, &resources);
                self.draw_patches(context, &mut pass);
            });
        terrain_depth
    }

    /// Returns the pass that fills the G-buffer wherever no mesh has covered the ground.
    pub(crate) fn surface_pass<'a>(
        &self,
        switches: SwitchSet,
        terrain_depth: TextureHandle,
        depth: TextureHandle,
    ) -> FullscreenPass<'a, terrain_gbuffer::Id> {
        FullscreenPass::new(terrain_gbuffer::key().with_supported(self.with_cache_switch(switches)))
            .texture(terrain_gbuffer::Texture::GroundDepth, terrain_depth)
            .texture(shared::Texture::GbufferDepth, depth)
            .keeping_targets()
    }

    /// Adds the pass that blends the layers into this frame's new pages, if there are any.
    pub(crate) fn add_page_pass<'a>(&'a self, graph: &mut FrameGraph<'a>) {
        let pages = &self.stores.pages;
        if pages.job_count == 0 {
            return;
        }
        let atlases = pages
            .atlases
            .each_ref()
            .map(|atlas| graph.import_texture(atlas));
        graph
            .pass("terrain pages")
            .reads(self.bindings())
            .modifies(atlases)
            .record(move |context, encoder| {
                let atlases = context.views(&atlases);
                let state = RasterState {
                    targets: formats_of(&atlases),
                    ..Default::default()
                };
                let mut pass = begin_render(encoder, &atlases, None, false);
                context.set_pipeline(&mut pass, terrain_page::key(), &state, &self.bindings());
                pass.draw(0..6, 0..pages.job_count);
                context.count_draw();
            });
    }

    /// Adds the pass that records which pages the G-buffer's pixels need.
    pub(crate) fn add_feedback_pass<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        bindings: Vec<Bindable<'a>>,
        gbuffer: GBuffer,
    ) {
        if !self.stores.pages.is_paged() {
            return;
        }
        let [columns, rows] = graph.size.map(|side| side.div_ceil(FEEDBACK_SIDE));
        let requests = graph.import_buffer(&self.stores.pages.requests);
        graph
            .pass("terrain feedback")
            .reads(gbuffer.textures())
            .reads(&bindings)
            .writes(requests)
            .record(move |context, encoder| {
                encoder.clear_buffer(context.buffer(requests), 0, None);
                let mut resources = context.bind_textures(&gbuffer.textures());
                resources.extend(bindings.iter().cloned());
                let mut pass = encoder.begin_compute_pass(&Default::default());
                context.dispatch(
                    &mut pass,
                    terrain_feedback::Kernel::RequestPages,
                    &resources,
                    Workgroups::Grid(columns, rows),
                );
            });
    }
}
