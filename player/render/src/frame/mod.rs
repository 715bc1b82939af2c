//! The renderer, which puts all the other layers together. `passes.rs` has the frame from top to
//! bottom.
//!
//! Frames are drawn in two ways. During "play", each frame is shown as it is, and waits for
//! nothing. A "still picture", such as a screenshot, draws one moment again and again until it has
//! converged, and averages several jittered frames, its "samples". See `settle.rs`.

mod input;
mod passes;
mod pixels;
mod prepare;
mod renderer;
mod run;
mod settle;
mod stats;

pub use input::Frame;
pub use pixels::PixelSurface;
pub use renderer::{Renderer, ResidentAssets};
pub use stats::FrameStats;
