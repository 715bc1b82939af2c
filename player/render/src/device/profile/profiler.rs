//! Measures CPU times with the system clock, and GPU times with timestamp queries that are read
//! back without a stall.

use std::time::Instant;

use super::report::{FrameProfile, PassProfile, Profile, Span};
use crate::device::gpu::{Gpu, ReadbackQueue};
use crate::error::RenderError;

/// A frame has a timestamp before its first pass and one after each. Depth peeling can add over a
/// hundred passes to the others.
const MAX_TIMESTAMPS: u32 = 256;

struct Timestamps {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    /// Each copy is tagged with its frame's number.
    readbacks: ReadbackQueue<u64>,
    ms_per_tick: f64,
}

pub(crate) struct Profiler {
    pub(crate) profile: Profile,
    epoch: Instant,
    current: FrameProfile,
    /// The number of the current frame.
    frame_number: u64,
    timestamps: Option<Timestamps>,
}

impl Profiler {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let bytes = u64::from(MAX_TIMESTAMPS * wgpu::QUERY_SIZE);
        let descriptor = wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count: MAX_TIMESTAMPS,
        };
        let timestamps = gpu.has_timestamps().then(|| Timestamps {
            queries: gpu.device().create_query_set(&descriptor),
            resolved: gpu.buffer("timestamps", bytes, wgpu::BufferUsages::QUERY_RESOLVE),
            readbacks: ReadbackQueue::new(gpu, bytes),
            ms_per_tick: f64::from(gpu.queue().get_timestamp_period()) * 1e-6,
        });
        Self {
            profile: Profile::default(),
            epoch: Instant::now(),
            current: FrameProfile::default(),
            frame_number: 0,
            timestamps,
        }
    }

    fn span_since(&self, began: Instant) -> Span {
        Span {
            start_ms: (began - self.epoch).as_secs_f64() * 1e3,
            ms: began.elapsed().as_secs_f64() * 1e3,
        }
    }

    /// Records CPU work that has run from `began` until now, and returns now. Work with the same
    /// name adds up within a frame.
    pub(crate) fn scope(&mut self, name: &'static str, began: Instant) -> Instant {
        let span = self.span_since(began);
        match self
            .current
            .scopes
            .iter_mut()
            .find(|(scope, _)| *scope == name)
        {
            Some((_, earlier)) => earlier.ms += span.ms,
            None => self.current.scopes.push((name, span)),
        }
        Instant::now()
    }

    /// Times a pass. `record` adds its commands, and returns its numbers of draws and dispatches.
    pub(crate) fn time_pass(
        &mut self,
        name: &'static str,
        encoder: &mut wgpu::CommandEncoder,
        record: impl FnOnce(&mut wgpu::CommandEncoder) -> (u32, u32),
    ) {
        let began = Instant::now();
        let index = self.current.passes.len() as u32;
        let queries = self
            .timestamps
            .as_ref()
            .map(|timestamps| &timestamps.queries);
        if index == 0
            && let Some(queries) = queries
        {
            encoder.write_timestamp(queries, 0);
        }
        let (draws, dispatches) = record(encoder);
        // Passes beyond the last timestamp get no GPU time.
        if let Some(queries) = queries
            && index + 1 < MAX_TIMESTAMPS
        {
            encoder.write_timestamp(queries, index + 1);
        }
        self.current.passes.push(PassProfile {
            name,
            cpu: self.span_since(began),
            gpu: None,
            draws,
            dispatches,
        });
    }

    /// Forgets the passes of a frame that will not be submitted.
    pub(crate) fn discard_passes(&mut self) {
        self.current.passes.clear();
    }

    /// Submits the frame, and starts the next.
    pub(crate) fn submit(&mut self, gpu: &Gpu, mut encoder: wgpu::CommandEncoder) {
        let began = Instant::now();
        if let Some(Timestamps {
            queries,
            resolved,
            readbacks,
            ..
        }) = &mut self.timestamps
        {
            let count = MAX_TIMESTAMPS.min(self.current.passes.len() as u32 + 1);
            encoder.resolve_query_set(queries, 0..count, resolved, 0);
            readbacks.send(&mut encoder, &[resolved], self.frame_number);
        }
        gpu.queue().submit([encoder.finish()]);
        self.scope("submit", began);
        if self.profile.frames.len() == Profile::FRAMES {
            self.profile.frames.pop_front();
        }
        self.profile
            .frames
            .push_back(std::mem::take(&mut self.current));
        self.frame_number += 1;
    }

    /// Fills in the GPU times of the frames whose timestamps have arrived.
    pub(crate) fn collect(&mut self) {
        let Some(Timestamps {
            readbacks,
            ms_per_tick,
            ..
        }) = &mut self.timestamps
        else {
            return;
        };
        while let Some((ticks, frame_number)) = readbacks.try_receive::<u64>() {
            let age = (self.frame_number - 1 - frame_number) as usize;
            let Some(frame) = self.profile.frames.iter_mut().nth_back(age) else {
                continue;
            };
            // A frame's last scope is "submit". The GPU's times are counted from its end.
            let submitted = frame
                .scopes
                .last()
                .map_or(0.0, |(_, span)| span.start_ms + span.ms);
            let ms_between = |from: u64, to: u64| to.saturating_sub(from) as f64 * *ms_per_tick;
            for (pass, &[start, end]) in frame.passes.iter_mut().zip(ticks.array_windows()) {
                pass.gpu = Some(Span {
                    start_ms: submitted + ms_between(ticks[0], start),
                    ms: ms_between(start, end),
                });
            }
        }
    }

    /// Waits until the timestamps of every submitted frame have arrived.
    pub(crate) fn finish(&mut self, gpu: &Gpu) -> Result<(), RenderError> {
        if let Some(timestamps) = &self.timestamps {
            timestamps.readbacks.wait(gpu)?;
        }
        self.collect();
        Ok(())
    }
}
