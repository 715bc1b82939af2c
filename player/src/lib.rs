//! Plays cooked packs, in a window or headless.
//!
//! ```no_run
//! use cookhouse_player::{Gpu, Player};
//!
//! let mut player = Player::open(&Gpu::headless()?, "scene.pack".as_ref(), &[])?;
//! player.screenshot([1280, 720])?.save("scene.png".as_ref())?;
//! # anyhow::Ok(())
//! ```
//!
//! # Features
//!
//! All of these are on by default. A program that only draws with its own device needs none.
//!
//! - `game` adds physics, audio and scripting.
//! - `window` adds `run_window` and its settings panel, which link winit and egui.
//! - `cli` builds the `player` program, which links clap. It turns on `window` too.

mod camera;
mod guided_camera;
mod headless;
mod loaded_scene;
mod player;
mod props;
mod reload;
mod screenshot;
#[cfg(feature = "game")]
mod simulation;
mod stats;
mod trace;
#[cfg(feature = "window")]
mod window;

pub use camera::CameraChoice;
pub use cookhouse_formats as formats;
pub use cookhouse_formats::pack::OpenOptions;
#[cfg(feature = "game")]
pub use cookhouse_game as game;
pub use cookhouse_render::{
    AdapterReport, Backend, FrameProfile, FrameStats, Gpu, PassProfile, PixelSurface, Profile,
    RenderError, SelectedCluster, Span, TerrainStats, wgpu,
};
pub use cookhouse_settings as settings;
pub use cookhouse_world as world;
pub use headless::{Pace, run_headless, run_paced};
pub use player::Player;
pub use screenshot::Screenshot;
pub use stats::{PassStats, RunStats, ScopeStats};
pub use trace::chrome_trace;
#[cfg(feature = "window")]
pub use window::{WindowOptions, run_window, run_window_then};
