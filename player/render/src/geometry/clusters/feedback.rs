//! Reads back from cluster selection, a frame or two late and without a stall, the pages and mips
//! that it needs and how full its lists were.

use super::budget::Budget;
use super::lists::{ListSizes, SelectionBuffers, Totals};
use crate::device::gpu::{Gpu, ReadbackQueue};
use crate::error::RenderError;

/// The geometry pages and texture mips that one frame requested.
pub(crate) struct StreamingRequests {
    /// The streaming priority of each page.
    pub(crate) pages: Vec<u32>,
    /// For each material, the most pixels that a unit of each set of texture coordinates covers.
    pub(crate) pixels_per_unit: Vec<[f32; 2]>,
    /// Whether the error that fits the triangle budget has moved.
    pub(crate) error_changed: bool,
}

/// How the frame that a report comes from was drawn.
#[derive(Clone, Copy)]
pub(crate) struct FrameState {
    error_px: f32,
    budget_floor: f32,
    /// The lists may have been resized since.
    capacity: ListSizes,
}

pub(crate) struct Feedback {
    /// Holds a word for each page, and then two for each material. See [`StreamingRequests`].
    pub(super) requests: wgpu::Buffer,
    page_count: usize,
    pub(crate) readbacks: ReadbackQueue<FrameState>,
    pub(super) budget: Budget,
    /// The totals of the latest frame that has reported.
    pub(crate) totals: Totals,
}

impl Feedback {
    pub(super) fn new(gpu: &Gpu, pages: usize, materials: usize) -> Result<Self, RenderError> {
        let requests = gpu.array::<u32>("pages", pages + materials.max(1) * 2)?;
        let readbacks = ReadbackQueue::new(gpu, size_of::<Totals>() as u64 + requests.size());
        Ok(Self {
            requests,
            page_count: pages,
            readbacks,
            budget: Budget::default(),
            totals: Totals::default(),
        })
    }

    /// Changes the numbers of pages and materials. The reports that are on their way are dropped, as
    /// they have the old numbering.
    pub(super) fn renumber(
        &mut self,
        gpu: &Gpu,
        pages: usize,
        materials: usize,
    ) -> Result<(), RenderError> {
        *self = Self {
            budget: std::mem::take(&mut self.budget),
            totals: self.totals,
            ..Self::new(gpu, pages, materials)?
        };
        Ok(())
    }

    /// Records the copy of this frame's feedback, after its passes.
    pub(crate) fn send(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        lists: &SelectionBuffers,
        error_px: f32,
    ) {
        self.readbacks.send(
            encoder,
            &[&lists.totals, &self.requests],
            FrameState {
                error_px,
                budget_floor: self.budget.floor,
                capacity: lists.capacity,
            },
        );
        encoder.clear_buffer(&self.requests, 0, None);
    }

    /// Returns the newest requests, if any have arrived, and updates the triangle budget.
    pub(crate) fn receive(&mut self) -> Option<StreamingRequests> {
        let (words, frame) = self.readbacks.receive_newest::<u32>()?;
        let (totals, requests) = words.split_at(size_of::<Totals>() / 4);
        let (pages, materials) = requests.split_at(self.page_count);
        self.totals = bytemuck::cast_slice(totals)[0];

        let previous_floor = self.budget.floor;
        self.budget.report(
            frame.capacity.load(&self.totals) as f32,
            frame.error_px,
            frame.budget_floor,
        );
        let pixels_per_unit = bytemuck::cast_slice(materials).to_vec();
        Some(StreamingRequests {
            pages: pages.to_vec(),
            pixels_per_unit,
            error_changed: self.budget.floor != previous_floor,
        })
    }
}
