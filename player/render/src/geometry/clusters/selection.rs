//! The buffers with which one view starts its selection.
//!
//! See `geometry/traverse.wgsl`.
//!
//! Selection culls clusters and picks their LODs. Slots, batches and positions are defined in
//! `submission.rs`.

use super::lists::{CullPhase, WORKGROUP};
use super::submission::{Batch, ItemChunk, Submission};
use crate::device::gpu::Gpu;
use crate::error::RenderError;
use crate::scene::view::View;

/// The number of workgroups in each row of a dispatch over slots, as in `geometry/traverse.wgsl`.
pub(super) const SLOT_ROW: usize = 4096;

/// How many slots a dispatch over `chunks` reads.
fn padded_slots(chunks: usize) -> usize {
    if chunks > SLOT_ROW {
        chunks.next_multiple_of(SLOT_ROW)
    } else {
        chunks
    }
}

/// The inputs of one view's selection. All views share one set of output lists, so each view must
/// be drawn before the next is selected.
pub(crate) struct Selection {
    pub(crate) view: wgpu::Buffer,
    /// The parameters of the early or single phase, and those of the late phase.
    pub(super) phase_uniforms: [wgpu::Buffer; 2],
    pub(super) slots: wgpu::Buffer,
    pub(super) batches: wgpu::Buffer,
    /// Holds three workgroup counts and a length, which start the first work list.
    pub(super) first_dispatch: wgpu::Buffer,
    pub(crate) submission: Submission,
    /// The phases that select and draw this view: early and late with two-phase occlusion culling,
    /// and otherwise a single one.
    pub(crate) phases: &'static [CullPhase],
    /// Whether the view leaves out the models that cast no shadows.
    pub(super) casters_only: bool,
}

impl Selection {
    pub(super) fn new(gpu: &Gpu, phase_bytes: u64) -> Result<Self, RenderError> {
        Ok(Self {
            view: gpu.uniform("selecting view", &View::default()),
            phase_uniforms: [(); 2]
                .map(|()| gpu.buffer("phase", phase_bytes, wgpu::BufferUsages::UNIFORM)),
            slots: gpu.array::<ItemChunk>("chunks", 0)?,
            batches: gpu.array::<Batch>("materials", 0)?,
            first_dispatch: gpu.array::<[u32; 4]>("dispatches", 1)?,
            submission: Submission::default(),
            phases: &[CullPhase::Single],
            casters_only: false,
        })
    }

    pub(super) fn submit(
        &mut self,
        gpu: &Gpu,
        mut submission: Submission,
    ) -> Result<(), RenderError> {
        submission
            .slots
            .resize(padded_slots(submission.slots.len()), ItemChunk::default());
        gpu.refill(&mut self.slots, "chunks", &submission.slots)?;
        gpu.refill(&mut self.batches, "materials", &submission.batches)?;
        gpu.write(
            &self.first_dispatch,
            0,
            &[
                submission.positions.div_ceil(WORKGROUP),
                1,
                1,
                submission.positions,
            ],
        );
        self.submission = submission;
        Ok(())
    }
}
