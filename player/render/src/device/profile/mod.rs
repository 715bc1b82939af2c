//! Measures where recent frames spent their time, on the CPU and on the GPU.

mod profiler;
mod report;

pub use report::{FrameProfile, PassProfile, Profile, Span};

pub(crate) use profiler::Profiler;
