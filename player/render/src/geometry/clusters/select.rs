//! The compute passes that cull, pick the cut and write the draws. See `geometry/traverse.wgsl` and
//! `geometry/select.wgsl`.
//!
//! Occlusion is culled in two phases, after Haar and Aaltonen, "GPU-Driven Rendering Pipelines"
//! (2015).

use cookhouse_shaders::{select, shared, traverse};

use super::lists::{CLUSTER_DISPATCH_OFFSET, CullPhase, POSITION_DISPATCH_OFFSET, WORKGROUP};
use super::selection::{SLOT_ROW, Selection};
use super::state::Geometry;
use crate::device::gpu::{Bindable, bind_buffer};
use crate::device::graph::{BufferHandle, FrameGraph, PassContext, TextureHandle, Workgroups};

/// The size in bytes of the workgroup counts of an indirect dispatch.
const DISPATCH_BYTES: u64 = 12;
const SINGLE_WORKGROUP: Workgroups = Workgroups::Grid(1, 1);

impl Geometry {
    /// Returns what [`Self::select`] reads.
    pub(crate) fn selection_inputs<'a>(
        &'a self,
        selection: &'a Selection,
        phase: CullPhase,
    ) -> Vec<Bindable<'a>> {
        let (resources, _) = self.round_inputs(selection, phase, 0);
        resources
    }

    /// Declares the buffers that [`Self::select`] writes.
    pub(crate) fn import_selection_outputs(&self, graph: &mut FrameGraph) -> Vec<BufferHandle> {
        let mut outputs = self.lists.import(graph);
        outputs.push(graph.import_buffer(&self.feedback.requests));
        if let Some(terrain) = &self.terrain {
            outputs.extend(terrain.import_patch_lists(graph));
        }
        outputs
    }

    /// Records the kernels that select one phase's clusters and write their indices and draws.
    pub(crate) fn select(
        &self,
        context: &PassContext,
        encoder: &mut wgpu::CommandEncoder,
        selection: &Selection,
        phase: CullPhase,
    ) {
        let is_late = phase == CullPhase::Late;
        if !is_late {
            // `first_dispatch` holds three workgroup counts, and then the list's length in 4 bytes.
            let work_list = &self.lists.work_lists[0];
            let start = &selection.first_dispatch;
            encoder.copy_buffer_to_buffer(start, 0, &work_list.dispatch, 0, DISPATCH_BYTES);
            encoder.copy_buffer_to_buffer(start, DISPATCH_BYTES, &work_list.entries, 0, 4);
            encoder.clear_buffer(&self.lists.totals, 0, None);
        }
        let pass = &mut encoder.begin_compute_pass(&Default::default());
        let submission = &selection.submission;
        if !is_late {
            let (resources, _) = self.round_inputs(selection, phase, 0);
            if let Some(terrain) = &self.terrain {
                terrain.select_patches(context, pass, &resources);
            }
            let slots = submission.slots.len();
            let grid =
                Workgroups::Grid(slots.min(SLOT_ROW) as u32, slots.div_ceil(SLOT_ROW) as u32);
            context.dispatch(pass, traverse::Kernel::CullInstances, &resources, grid);
        }

        // Each round descends one level of the meshes' hierarchies: test, prefix sum, and compact.
        for round in 0..self.tables.depth {
            let (resources, entries) = self.round_inputs(selection, phase, round);
            context.dispatch(pass, traverse::Kernel::TestNodes, &resources, entries);
            context.dispatch(
                pass,
                traverse::Kernel::SumNodes,
                &resources,
                SINGLE_WORKGROUP,
            );
            context.dispatch(pass, traverse::Kernel::WriteNodes, &resources, entries);
        }

        let (resources, entries) = self.round_inputs(selection, phase, self.tables.depth);
        let clusters = Workgroups::Indirect(&self.lists.dispatches, CLUSTER_DISPATCH_OFFSET);
        let batches = Workgroups::Grid((submission.batches.len() as u32).div_ceil(WORKGROUP), 1);
        context.dispatch(pass, select::Kernel::TestClusters, &resources, entries);
        context.dispatch(
            pass,
            select::Kernel::SumClusters,
            &resources,
            SINGLE_WORKGROUP,
        );
        context.dispatch(pass, select::Kernel::WriteClusters, &resources, entries);
        context.dispatch(pass, select::Kernel::WriteIndices, &resources, clusters);
        context.dispatch(pass, select::Kernel::WriteDraws, &resources, batches);
        if self.lists.can_overflow && phase != CullPhase::Early {
            let positions = Workgroups::Indirect(&self.lists.dispatches, POSITION_DISPATCH_OFFSET);
            context.dispatch(pass, select::Kernel::MarkOverflows, &resources, positions);
            context.dispatch(pass, select::Kernel::KeepOverflows, &resources, positions);
        }
    }

    /// Returns the resources of one round of the traversal, and the dispatch that covers its work
    /// list.
    fn round_inputs<'a>(
        &'a self,
        selection: &'a Selection,
        phase: CullPhase,
        round: u32,
    ) -> (Vec<Bindable<'a>>, Workgroups<'a>) {
        let is_late = phase == CullPhase::Late;
        // The two work lists swap every round, and the late phase starts where the early one ended.
        let rounds_before = if is_late {
            self.tables.depth + round
        } else {
            round
        } as usize;
        let current = &self.lists.work_lists[rounds_before % 2];
        let next = &self.lists.work_lists[(rounds_before + 1) % 2];
        let resources = self.bindings(&[
            bind_buffer(shared::Buffer::View, &selection.view),
            bind_buffer(traverse::Buffer::Slots, &selection.slots),
            bind_buffer(select::Buffer::Batches, &selection.batches),
            bind_buffer(
                shared::Buffer::Phase,
                &selection.phase_uniforms[usize::from(is_late)],
            ),
            bind_buffer(shared::Buffer::Entries, &current.entries),
            bind_buffer(traverse::Buffer::NextEntries, &next.entries),
            bind_buffer(traverse::Buffer::NextDispatch, &next.dispatch),
        ]);
        (resources, Workgroups::Indirect(&current.dispatch, 0))
    }

    /// Adds the pass that reduces the depth after `phase` into the pyramid, if anything will read
    /// it.
    pub(crate) fn add_pyramid_pass<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        phase: CullPhase,
        depth: TextureHandle,
    ) {
        let name = match phase {
            CullPhase::Single => return,
            CullPhase::Early => "depth pyramid",
            CullPhase::Late => "depth pyramid late",
        };
        self.pyramid.add_pass(graph, name, depth);
    }
}
