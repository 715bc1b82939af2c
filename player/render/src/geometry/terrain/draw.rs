//! The terrain's passes, which select and draw patches, and fill and request pages.

use cookhouse_shaders::{
    Shader, TERRAIN_DEPTH, TERRAIN_FEEDBACK, TERRAIN_FORWARD, TERRAIN_GBUFFER, TERRAIN_PAGE,
    TERRAIN_SELECT,
};

use super::state::Terrain;
use crate::device::fullscreen::FullscreenPass;
use crate::device::gpu::{Bindable, DepthMode, RasterState, begin_render, formats_of};
use crate::device::graph::{FrameGraph, Handle, PassContext, Workgroups, handles_of};
use crate::scene::gbuffer_layout::GBuffer;
use crate::scene::material::{MaterialPass, PassKind};

/// Each workgroup of `terrain/feedback.wgsl` covers a square with this many pixels on a side.
const FEEDBACK_SIDE: u32 = 16;

impl Terrain {
    /// Records the kernels that select the patches to draw.
    pub(crate) fn select_patches(
        &self,
        context: &PassContext,
        pass: &mut wgpu::ComputePass,
        resources: &[Bindable],
    ) {
        let workgroups = Workgroups::Grid(self.stores.patches.workgroups, 1);
        context.dispatch(pass, TERRAIN_SELECT, "test_patches", resources, workgroups);
        context.dispatch(pass, TERRAIN_SELECT, "write_patches", resources, workgroups);
    }

    /// Returns those of `wanted` that `shader` has, along with the switch for the page cache.
    fn switches(&self, shader: Shader, wanted: &[&str]) -> Vec<&'static str> {
        let has_cache = self.stores.pages.atlas_side > 0;
        let mut switches = shader.switches.to_vec();
        switches.retain(|&switch| wanted.contains(&switch) || (switch == "CACHED" && has_cache));
        switches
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
        let (shader, switches) = match material_pass.kind {
            // A depth prepass already has the terrain, from `add_depth_pass`.
            PassKind::Coverage if material_pass.state.targets.is_empty() => return,
            PassKind::Coverage | PassKind::Shadow { .. } => (TERRAIN_DEPTH, vec!["DEPTH_ONLY"]),
            PassKind::Opaque => (
                TERRAIN_FORWARD,
                self.switches(TERRAIN_FORWARD, &material_pass.switches),
            ),
            _ => return,
        };
        let mut state = material_pass.state.clone();
        state.primitive.cull_mode = match material_pass.kind {
            PassKind::Shadow { .. } => None,
            _ => Some(wgpu::Face::Back),
        };
        context.set_pipeline(pass, shader, &switches, &state, resources);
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
        depth: Handle,
        shared_buffers: Handle,
    ) -> Handle {
        let terrain_depth = graph.texture("ground_depth", wgpu::TextureFormat::Rg32Uint);
        graph.pass(
            "terrain",
            &[shared_buffers],
            &[terrain_depth, depth],
            move |context, encoder| {
                let colors = [context.view(terrain_depth)];
                let mut state = RasterState {
                    targets: formats_of(&colors),
                    depth: DepthMode::Write,
                    ..Default::default()
                };
                state.primitive.cull_mode = Some(wgpu::Face::Back);
                let mut pass = begin_render(encoder, &colors, Some(context.view(depth)), true);
                context.set_pipeline(&mut pass, TERRAIN_DEPTH, &[], &state, &resources);
                self.draw_patches(context, &mut pass);
            },
        );
        terrain_depth
    }

    /// Returns the pass that fills the G-buffer wherever no mesh has covered the ground.
    pub(crate) fn surface_pass<'a>(
        &self,
        switches: &[&str],
        terrain_depth: Handle,
        depth: Handle,
    ) -> FullscreenPass<'a> {
        FullscreenPass::new(TERRAIN_GBUFFER, self.switches(TERRAIN_GBUFFER, switches))
            .textures([("ground_depth", terrain_depth), ("gbuffer_depth", depth)])
            .keeping_targets()
    }

    /// Adds the pass that blends the layers into this frame's new pages, if there are any.
    pub(crate) fn add_page_pass<'a>(&'a self, graph: &mut FrameGraph<'a>, shared_buffers: Handle) {
        let pages = &self.stores.pages;
        if pages.job_count == 0 {
            return;
        }
        graph.pass(
            "terrain pages",
            &[shared_buffers],
            &[shared_buffers],
            move |context, encoder| {
                let atlases = pages.atlases.each_ref();
                let state = RasterState {
                    targets: formats_of(&atlases),
                    ..Default::default()
                };
                let mut pass = begin_render(encoder, &atlases, None, false);
                context.set_pipeline(&mut pass, TERRAIN_PAGE, &[], &state, &self.bindings());
                pass.draw(0..6, 0..pages.job_count);
                context.count_draw();
            },
        );
    }

    /// Adds the pass that records which pages the G-buffer's pixels need.
    pub(crate) fn add_feedback_pass<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        bindings: Vec<Bindable<'a>>,
        gbuffer: GBuffer,
        shared_buffers: Handle,
    ) {
        if !self.stores.pages.is_paged() {
            return;
        }
        let [columns, rows] = graph.size.map(|side| side.div_ceil(FEEDBACK_SIDE));
        let mut reads = handles_of(&gbuffer.textures());
        reads.push(shared_buffers);
        graph.pass(
            "terrain feedback",
            &reads,
            &[shared_buffers],
            move |context, encoder| {
                encoder.clear_buffer(&self.stores.pages.requests, 0, None);
                let mut resources = context.bind_textures(&gbuffer.textures());
                resources.extend(bindings.iter().cloned());
                let mut pass = encoder.begin_compute_pass(&Default::default());
                context.dispatch(
                    &mut pass,
                    TERRAIN_FEEDBACK,
                    "request_pages",
                    &resources,
                    Workgroups::Grid(columns, rows),
                );
            },
        );
    }
}
