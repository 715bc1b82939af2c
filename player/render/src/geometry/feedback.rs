//! What selection tells the CPU, a frame or two late and without a stall: the pages that it wants,
//! and how full its lists were.

use std::collections::VecDeque;

use super::Selection;
use super::select::Totals;
use crate::gpu::Readback;
use crate::{Gpu, RenderError};

/// Frames whose feedback may be on its way at once. A frame beyond that sends none.
const IN_FLIGHT: usize = 3;

const TOTALS_BYTES: u64 = size_of::<Totals>() as u64;

/// After an overflow, the error rises until the lists should be this full.
const AIMED_LOAD: f64 = 0.8;

/// Below this load, a raised error sinks again, by this factor a frame.
const RELAXED_LOAD: f64 = 0.6;
const RELAXATION: f32 = 0.95;

/// The range in which a raised error moves, in pixels. At the top only roots are left.
const RAISED_ERROR: std::ops::RangeInclusive<f32> = 0.01..=1e8;

pub(crate) struct Feedback {
    pub(super) requests: wgpu::Buffer,
    /// With the error that each frame was drawn at.
    sent: VecDeque<(Readback, f32)>,
    spare: Vec<Readback>,
    /// The least error, in pixels, at which the view fits the lists; 0 while any does.
    pub(crate) error_floor: f32,
    /// Of the latest frame that has reported.
    pub(crate) totals: Totals,
    /// Whether that frame had to leave something out.
    pub(crate) overflowed: bool,
}

impl Feedback {
    pub(super) fn new(gpu: &Gpu, pages: usize) -> Result<Self, RenderError> {
        let requests = gpu.array::<u32>("pages", pages, wgpu::BufferUsages::empty())?;
        let spare = (0..IN_FLIGHT).map(|_| Readback::new(gpu, TOTALS_BYTES + requests.size())).collect();
        Ok(Self {
            requests,
            sent: VecDeque::new(),
            spare,
            error_floor: 0.0,
            totals: Totals::default(),
            overflowed: false,
        })
    }

    /// Records the copy of this frame's feedback, after its passes.
    pub(crate) fn send(&mut self, encoder: &mut wgpu::CommandEncoder, selection: &Selection, error_px: f32) {
        let Some(readback) = self.spare.pop() else { return };
        encoder.copy_buffer_to_buffer(&selection.totals, 0, &readback.buffer, 0, None);
        encoder.copy_buffer_to_buffer(&self.requests, 0, &readback.buffer, TOTALS_BYTES, None);
        readback.request(encoder);
        self.sent.push_back((readback, error_px));
    }

    /// Waits for all that has been sent.
    pub(crate) fn wait(&self, gpu: &Gpu) -> Result<(), RenderError> {
        self.sent.iter().try_for_each(|(readback, _)| readback.wait(gpu))
    }

    /// Hands the newest wishes that have arrived to `want`. Returns whether the error had to rise.
    pub(super) fn take(&mut self, selection: &Selection, want: impl FnOnce(&[u32])) -> bool {
        let mut newest = None;
        while let Some((readback, error_px)) = self.sent.front_mut()
            && let Some(words) = readback.take::<u32>()
        {
            newest = Some((words, *error_px));
            self.spare.extend(self.sent.pop_front().map(|(readback, _)| readback));
        }
        let Some((words, error_px)) = newest else { return false };
        let (totals, urgencies) = words.split_at(TOTALS_BYTES as usize / 4);
        want(urgencies);
        self.totals = bytemuck::cast_slice(totals)[0];

        let (load, before) = (selection.load(&self.totals), self.error_floor);
        self.overflowed = load > 1.0;
        if self.overflowed {
            // Triangles fall about as the error rises.
            let raised = error_px.max(*RAISED_ERROR.start()) * (load / AIMED_LOAD) as f32;
            self.error_floor = before.max(raised.min(*RAISED_ERROR.end()));
        } else if load < RELAXED_LOAD {
            self.error_floor = Some(before * RELAXATION).filter(|floor| RAISED_ERROR.contains(floor)).unwrap_or(0.0);
        }
        self.error_floor > before
    }
}
