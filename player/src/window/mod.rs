//! Plays in a window.

mod app;
mod clips;
mod controls;
mod fullscreen;
#[cfg(feature = "game")]
mod game_input;
mod options;
mod overlay;
mod panel;
mod viewer;

pub use app::{run_window, run_window_then};
pub use options::WindowOptions;
