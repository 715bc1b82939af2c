//! Where recent frames spent their time.

mod profiler;

pub(crate) use profiler::Profiler;

use std::collections::VecDeque;
use std::fmt;

/// A stretch of time, in milliseconds since the renderer was made.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Span {
    /// When it began.
    pub start_ms: f64,
    /// How long it lasted.
    pub ms: f64,
}

/// One pass of one frame.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PassProfile {
    /// Such as `gbuffer`.
    pub name: &'static str,
    /// Recording its commands.
    pub cpu: Span,
    /// Running them. The GPU's clock is aligned so that a frame starts as it is submitted. It is absent
    /// until the GPU has reported, and on adapters that have no timestamps.
    pub gpu: Option<Span>,
    /// Draw calls.
    pub draws: u32,
    /// Compute dispatches.
    pub dispatches: u32,
}

/// One frame.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FrameProfile {
    /// The CPU's work, by name, in order.
    pub scopes: Vec<(&'static str, Span)>,
    /// The passes, in order.
    pub passes: Vec<PassProfile>,
}

/// Recent frames. It displays as a table of [`Profile::median`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Profile {
    /// Up to [`Profile::FRAMES`], the oldest first.
    pub frames: VecDeque<FrameProfile>,
}

impl Profile {
    /// How many frames are kept.
    pub const FRAMES: usize = 300;

    /// The last frame, with each duration replaced by its median over the last `frames` frames.
    pub fn median(&self, frames: usize) -> FrameProfile {
        let median = |of: &dyn Fn(&FrameProfile) -> Option<Span>| {
            let mut spans: Vec<Span> = self
                .frames
                .iter()
                .rev()
                .take(frames)
                .filter_map(of)
                .collect();
            spans.sort_by(|a, b| a.ms.total_cmp(&b.ms));
            spans.get(spans.len().saturating_sub(1) / 2).copied()
        };
        let mut last = self.frames.back().cloned().unwrap_or_default();
        for (name, span) in &mut last.scopes {
            *span = median(&|frame| Some(frame.scopes.iter().find(|own| own.0 == *name)?.1))
                .unwrap_or(*span);
        }
        for PassProfile { name, cpu, gpu, .. } in &mut last.passes {
            let of =
                |frame: &FrameProfile| frame.passes.iter().find(|own| own.name == *name).cloned();
            *cpu = median(&|frame| Some(of(frame)?.cpu)).unwrap_or(*cpu);
            *gpu = median(&|frame| of(frame)?.gpu);
        }
        last
    }
}

impl FrameProfile {
    /// The cells of a table: a heading and a row for each pass, then a heading and a row for each scope.
    pub fn table(&self) -> Vec<[String; 5]> {
        let ms = |span: Span| format!("{:.3}", span.ms);
        let mut rows = vec![["pass", "GPU ms", "CPU ms", "draws", "dispatches"].map(String::from)];
        for pass in &self.passes {
            let gpu = pass.gpu.map_or("-".into(), ms);
            rows.push([
                pass.name.into(),
                gpu,
                ms(pass.cpu),
                pass.draws.to_string(),
                pass.dispatches.to_string(),
            ]);
        }
        rows.push(["scope", "", "CPU ms", "", ""].map(String::from));
        rows.extend(
            self.scopes
                .iter()
                .map(|&(name, span)| [name, "", &ms(span), "", ""].map(String::from)),
        );
        rows
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "Medians of the last {} frames", self.frames.len())?;
        self.median(Self::FRAMES).table().iter().try_for_each(
            |[name, gpu, cpu, draws, dispatches]| {
                writeln!(
                    f,
                    "{}",
                    format!("{name:<20}{gpu:>10}{cpu:>10}{draws:>8}{dispatches:>12}").trim_end()
                )
            },
        )
    }
}
