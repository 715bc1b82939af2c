//! The renderer, which puts all the other layers together. `passes.rs` has the frame from top to
//! bottom.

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
pub use renderer::Renderer;
pub use stats::FrameStats;
