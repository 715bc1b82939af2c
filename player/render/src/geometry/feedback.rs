//! What selection tells the CPU, a frame or two late and without a stall: the pages and mips that it
//! wants, and how full its lists were.

use super::lists::{Lists, Totals};
use crate::gpu::Readbacks;
use crate::{Gpu, RenderError};

/// After an overflow, the error rises until the lists should be this full.
const AIMED_LOAD: f64 = 0.8;

/// Below this load, a raised error sinks again, by this factor a frame.
const RELAXED_LOAD: f64 = 0.6;
const RELAXATION: f32 = 0.95;

/// The range in which a raised error moves, in pixels. At the top only roots are left.
const RAISED_ERROR: std::ops::RangeInclusive<f32> = 0.01..=1e8;

/// What one frame asked for.
pub(crate) struct Wishes {
    /// An urgency for each page.
    pub(crate) pages: Vec<u32>,
    /// For each material, the most pixels that a unit of each set of texture coordinates covers.
    pub(crate) pixels_per_unit: Vec<[f32; 2]>,
    /// Whether the error had to rise.
    pub(crate) coarsened: bool,
}

pub(crate) struct Feedback {
    pub(super) requests: wgpu::Buffer,
    pages: usize,
    /// With the error that each frame was drawn at.
    pub(crate) readbacks: Readbacks<f32>,
    /// The least error, in pixels, at which the view fits the lists; 0 while any does.
    pub(super) error_floor: f32,
    /// Of the latest frame that has reported.
    pub(crate) totals: Totals,
}

impl Feedback {
    pub(super) fn new(gpu: &Gpu, pages: usize, materials: usize) -> Result<Self, RenderError> {
        let requests = gpu.array::<u32>("pages", pages + materials.max(1) * 2, wgpu::BufferUsages::empty())?;
        let readbacks = Readbacks::new(gpu, size_of::<Totals>() as u64 + requests.size());
        Ok(Self { requests, pages, readbacks, error_floor: 0.0, totals: Totals::default() })
    }

    /// Records the copy of this frame's feedback, after its passes.
    pub(crate) fn send(&mut self, encoder: &mut wgpu::CommandEncoder, lists: &Lists, error_px: f32) {
        self.readbacks.send(encoder, &[&lists.totals, &self.requests], error_px);
    }

    /// The newest wishes, if any have arrived.
    pub(crate) fn take(&mut self, lists: &Lists) -> Option<Wishes> {
        let (words, error_px) = std::iter::from_fn(|| self.readbacks.take::<u32>()).last()?;
        let (totals, requests) = words.split_at(size_of::<Totals>() / 4);
        let (pages, materials) = requests.split_at(self.pages);
        self.totals = bytemuck::cast_slice(totals)[0];

        let (load, before) = (lists.load(&self.totals), self.error_floor);
        if load > 1.0 {
            // Triangles fall about as the error rises.
            let raised = error_px.max(*RAISED_ERROR.start()) * (load / AIMED_LOAD) as f32;
            self.error_floor = before.max(raised.min(*RAISED_ERROR.end()));
        } else if load < RELAXED_LOAD {
            self.error_floor = Some(before * RELAXATION).filter(|floor| RAISED_ERROR.contains(floor)).unwrap_or(0.0);
        }
        let pixels_per_unit = bytemuck::cast_slice(materials).to_vec();
        Some(Wishes { pages: pages.to_vec(), pixels_per_unit, coarsened: self.error_floor > before })
    }
}
