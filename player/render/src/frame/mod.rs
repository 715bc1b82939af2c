//! The renderer, which puts all the other layers together. `passes.rs` has the frame from top to
//! bottom.

mod passes;
mod pixels;
mod prepare;
mod renderer;
mod request;
mod run;
mod settle;

pub use pixels::PixelSurface;
pub use renderer::Renderer;
pub use request::{Frame, FrameStats};
