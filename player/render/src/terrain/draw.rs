//! The passes: selecting patches, drawing them as instances of one grid, and filling and finding pages.

use cookhouse_formats::terrain::{LEVELS, PATCH_CELLS, each_of};
use cookhouse_shaders::{
    Shader, TERRAIN_DEPTH, TERRAIN_FEEDBACK, TERRAIN_FORWARD, TERRAIN_GBUFFER, TERRAIN_LINES,
    TERRAIN_PAGE,
};
use glam::IVec2;
use wgpu::BufferUsages;
use wgpu::util::DrawIndexedIndirectArgs;

use super::Terrain;
use crate::gbuffer::{DEPTH_FORMAT, GBuffer};
use crate::geometry::DrawContext;
use crate::gpu::{Bindable, RasterState, begin_render};
use crate::graph::{FrameGraph, Handle, PassContext, Workgroups};
use crate::material::{MaterialPass, PassKind};
use crate::screen::FullscreenPass;
use crate::{Gpu, RenderError};

/// In a patch and its four skirts.
pub(super) const TRIANGLES: u32 = 640;

/// `SCAN_SIZE` in `geometry/scan.wgsl`.
const WORKGROUP: u32 = 64;

/// The pixels along what one workgroup of `terrain/feedback.wgsl` looks at.
const FEEDBACK_SIDE: u32 = 16;

shared_struct! {
    struct DrawnPatch in TERRAIN_SELECT as drawn_patch_matches_its_shader {
        at: IVec2,
        level: u32,
        morph: f32,
        skirt: f32,
        place: u32,
    }
}

/// What selection fills.
pub(super) struct Patches {
    workgroups: u32,
    indices: wgpu::Buffer,
    tested: wgpu::Buffer,
    counts: wgpu::Buffer,
    chosen: wgpu::Buffer,
    pub(super) draw: wgpu::Buffer,
}

/// A grid with one more cell on every side, which folds down into the skirts.
fn grid_indices() -> Vec<u16> {
    let last = PATCH_CELLS + 1;
    let side = PATCH_CELLS + 3;
    let cells =
        each_of([IVec2::ZERO, IVec2::splat(last)]).filter(|cell| cell % last != IVec2::ZERO);
    cells
        .flat_map(|cell| {
            [0, side, side + 1, 0, side + 1, 1]
                .map(|corner| (cell.y * side + cell.x + corner) as u16)
        })
        .collect()
}

impl Patches {
    pub(super) fn new(gpu: &Gpu, window: u32) -> Result<Self, RenderError> {
        let workgroups = (LEVELS * window * window * 16).div_ceil(WORKGROUP);
        let plain = BufferUsages::empty();
        let indices = gpu.buffer(
            "patch indices",
            u64::from(TRIANGLES) * 6,
            BufferUsages::INDEX,
        );
        gpu.write(&indices, 0, &grid_indices());
        let list = || gpu.array::<DrawnPatch>("patches", (workgroups * WORKGROUP) as usize, plain);
        Ok(Self {
            workgroups,
            indices,
            tested: list()?,
            counts: gpu.array::<u32>("patches", workgroups as usize, plain)?,
            chosen: list()?,
            draw: gpu.array::<DrawIndexedIndirectArgs>("draws", 1, BufferUsages::INDIRECT)?,
        })
    }

    pub(super) fn bindings(&self) -> [Bindable<'_>; 4] {
        let all = [
            ("tested_patches", &self.tested),
            ("patch_counts", &self.counts),
            ("chosen_patches", &self.chosen),
            ("patch_draw", &self.draw),
        ];
        all.map(|(name, buffer)| (name, buffer.as_entire_binding()))
    }
}

type Target<'a, 'e> = (&'a PassContext<'a>, &'a mut wgpu::RenderPass<'e>);

impl Terrain {
    /// Of `terrain/select.wgsl`, in order.
    pub(crate) fn kernels(&self) -> [(&'static str, Workgroups<'static>); 2] {
        ["test_patches", "write_patches"]
            .map(|name| (name, Workgroups::Grid(self.stores.patches.workgroups, 1)))
    }

    fn switches(&self, shader: Shader, on: &[&str]) -> Vec<&'static str> {
        let is_on = |&switch: &&str| {
            on.contains(&switch) || (switch == "CACHED" && self.stores.pages.side > 0)
        };
        shader.switches.iter().copied().filter(is_on).collect()
    }

    /// Draws the selected patches along with the materials, if a pass of this look casts shadows, counts
    /// overdraw, or lights what is opaque.
    pub(crate) fn draw(
        &self,
        target: Target,
        material_pass: &MaterialPass,
        resources: &[Bindable],
    ) {
        let (shader, switches) = match material_pass.kind {
            PassKind::Coverage if material_pass.state.targets.is_empty() => return,
            PassKind::Coverage | PassKind::Shadow { .. } => (TERRAIN_DEPTH, vec!["COVERAGE"]),
            PassKind::Opaque => (
                TERRAIN_FORWARD,
                self.switches(TERRAIN_FORWARD, &material_pass.switches),
            ),
            _ => return,
        };
        let mut state = material_pass.state.clone();
        state.primitive.cull_mode =
            (!matches!(material_pass.kind, PassKind::Shadow { .. })).then_some(wgpu::Face::Back);
        self.draw_with(target, shader, (&switches, &state), resources);
    }

    /// Adds the pass that clears `depth` and draws the selected patches into it. Returns what [`Self::fill`] reads.
    pub(crate) fn draw_depth<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        draws: &DrawContext<'a>,
        depth: Handle,
    ) -> Handle {
        let own = graph.texture("ground_depth", wgpu::TextureFormat::Rg32Uint);
        let bindings = draws.bindings.clone();
        graph.pass(
            "terrain",
            &[draws.shared_buffers],
            &[own, depth],
            move |context, encoder| {
                let mut state = RasterState {
                    targets: vec![wgpu::TextureFormat::Rg32Uint],
                    depth: Some((DEPTH_FORMAT, true)),
                    ..Default::default()
                };
                state.primitive.cull_mode = Some(wgpu::Face::Back);
                let mut pass = begin_render(
                    encoder,
                    &[context.view(own)],
                    Some(context.view(depth)),
                    true,
                );
                self.draw_with(
                    (context, &mut pass),
                    TERRAIN_DEPTH,
                    (&[], &state),
                    &bindings,
                );
            },
        );
        own
    }

    /// The pass that fills the G-buffer where no mesh has covered the ground. It reads both depths.
    pub(crate) fn fill<'a>(
        &self,
        switches: &[&str],
        [ground, depth]: [Handle; 2],
    ) -> FullscreenPass<'a> {
        FullscreenPass::new(TERRAIN_GBUFFER, self.switches(TERRAIN_GBUFFER, switches))
            .textures([("ground_depth", ground), ("gbuffer_depth", depth)])
            .over()
    }

    /// Draws the edges of their triangles, or their borders, over the picture.
    pub(crate) fn draw_lines(
        &self,
        target: Target,
        variant: (&[&'static str], &RasterState),
        resources: &[Bindable],
    ) {
        self.draw_with(target, TERRAIN_LINES, variant, resources);
    }

    fn draw_with(
        &self,
        (context, pass): Target,
        shader: Shader,
        (switches, state): (&[&'static str], &RasterState),
        resources: &[Bindable],
    ) {
        context
            .gpu
            .render_pipeline(shader, switches, state)
            .set(context.gpu, pass, resources);
        pass.set_index_buffer(
            self.stores.patches.indices.slice(..),
            wgpu::IndexFormat::Uint16,
        );
        pass.draw_indexed_indirect(&self.stores.patches.draw, 0);
        context.count_draw();
    }

    /// Adds the pass that fills this frame's new pages, for whatever reads `shared_buffers` next.
    pub(crate) fn blend_pages<'a>(&'a self, graph: &mut FrameGraph<'a>, shared_buffers: Handle) {
        let pages = &self.stores.pages;
        if pages.jobs > 0 {
            graph.pass(
                "terrain pages",
                &[shared_buffers],
                &[shared_buffers],
                move |context, encoder| {
                    let state = RasterState {
                        targets: pages
                            .atlases
                            .iter()
                            .map(|own| own.texture().format())
                            .collect(),
                        ..Default::default()
                    };
                    let mut pass = begin_render(encoder, &pages.atlases.each_ref(), None, false);
                    context.gpu.render_pipeline(TERRAIN_PAGE, &[], &state).set(
                        context.gpu,
                        &mut pass,
                        &self.bindings().collect::<Vec<_>>(),
                    );
                    pass.draw(0..6, 0..pages.jobs);
                    context.count_draw();
                },
            );
        }
    }

    /// Adds the pass that notes which pages the G-buffer's pixels want.
    pub(crate) fn find_pages<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        draws: &DrawContext<'a>,
        gbuffer: GBuffer,
    ) {
        if !self.stores.pages.is_paged() {
            return;
        }
        let bindings = draws.bindings.clone();
        let [columns, rows] = graph.size.map(|side| side.div_ceil(FEEDBACK_SIDE));
        let reads: Vec<_> = gbuffer
            .textures()
            .into_iter()
            .map(|own| own.1)
            .chain([draws.shared_buffers])
            .collect();
        graph.pass(
            "terrain feedback",
            &reads,
            &[draws.shared_buffers],
            move |context, encoder| {
                encoder.clear_buffer(&self.stores.pages.requests, 0, None);
                let resources: Vec<_> = gbuffer
                    .textures()
                    .into_iter()
                    .map(|own| context.bindable(own))
                    .chain(bindings.iter().cloned())
                    .collect();
                let mut pass = encoder.begin_compute_pass(&Default::default());
                context.dispatch(
                    &mut pass,
                    (TERRAIN_FEEDBACK, "request_pages"),
                    &resources,
                    Workgroups::Grid(columns, rows),
                );
            },
        );
    }
}
