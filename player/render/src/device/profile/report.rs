//! The times of recent frames, and their table of medians.

use std::collections::VecDeque;
use std::fmt;

/// An interval of time. Its start counts from when the renderer was created.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Span {
    /// The start time in milliseconds.
    pub start_ms: f64,
    /// The duration in milliseconds.
    pub ms: f64,
}

/// One pass of one frame.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PassProfile {
    /// The pass's name, such as `gbuffer`.
    pub name: &'static str,
    /// The time that the CPU took to record the pass's commands.
    pub cpu: Span,
    /// The time that the GPU took to run the pass. GPU times are shifted so that each frame starts
    /// at the moment of its submission. This field is `None` until the timestamps have been read
    /// back, and always on adapters without timestamp queries.
    pub gpu: Option<Span>,
    /// The number of draw calls.
    pub draws: u32,
    /// The number of compute dispatches.
    pub dispatches: u32,
}

/// The times of one frame.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FrameProfile {
    /// The CPU's work, by name, in order.
    pub scopes: Vec<(&'static str, Span)>,
    /// The passes, in order.
    pub passes: Vec<PassProfile>,
}

/// The timings of recent frames. Its `Display` output is a table of [`Profile::median`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Profile {
    /// The last [`Profile::FRAMES`] frames at most, the oldest first.
    pub frames: VecDeque<FrameProfile>,
}

impl Profile {
    /// The number of frames that are kept, which is five seconds at 60 frames per second.
    pub const FRAMES: usize = 300;

    /// Returns the last frame, with each duration replaced by its median over the last `frames`
    /// frames.
    pub fn median(&self, frames: usize) -> FrameProfile {
        let mut last = self.frames.back().cloned().unwrap_or_default();
        for (name, span) in &mut last.scopes {
            let median = self.median_span(frames, |frame| frame.scope(name));
            *span = median.unwrap_or(*span);
        }
        let mut earlier_names = Vec::new();
        for pass in &mut last.passes {
            let name = pass.name;
            let repeat = earlier_names.iter().filter(|&&other| other == name).count();
            earlier_names.push(name);
            let cpu = self.median_span(frames, |frame| Some(frame.pass(name, repeat)?.cpu));
            pass.cpu = cpu.unwrap_or(pass.cpu);
            pass.gpu = self.median_span(frames, |frame| frame.pass(name, repeat)?.gpu);
        }
        last
    }

    /// Returns the span of median duration among the last `frames` frames.
    fn median_span(
        &self,
        frames: usize,
        span_of: impl Fn(&FrameProfile) -> Option<Span>,
    ) -> Option<Span> {
        let recent = self.frames.iter().rev().take(frames);
        let mut spans: Vec<Span> = recent.filter_map(span_of).collect();
        spans.sort_by(|a, b| a.ms.total_cmp(&b.ms));
        spans.get(spans.len().saturating_sub(1) / 2).copied()
    }
}

impl FrameProfile {
    fn scope(&self, name: &str) -> Option<Span> {
        let (_, span) = self.scopes.iter().find(|(scope, _)| *scope == name)?;
        Some(*span)
    }

    /// Returns the pass of this name that follows `repeat` others of the same name.
    fn pass(&self, name: &str, repeat: usize) -> Option<&PassProfile> {
        let mut named = self.passes.iter().filter(|pass| pass.name == name);
        named.nth(repeat)
    }

    /// The cells of a table: a heading and a row for each pass, then a heading and a row for each
    /// scope.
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
        for [name, gpu, cpu, draws, dispatches] in self.median(Self::FRAMES).table() {
            let line = format!("{name:<20}{gpu:>10}{cpu:>10}{draws:>8}{dispatches:>12}");
            writeln!(f, "{}", line.trim_end())?;
        }
        Ok(())
    }
}
