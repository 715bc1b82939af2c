//! Plays cooked packs, in a window or headless.
//!
//! ```no_run
//! use cookhouse_player::{Gpu, Player};
//!
//! let mut player = Player::open(&Gpu::headless()?, "scene.pack".as_ref(), &[])?;
//! player.screenshot([1280, 720])?.save("scene.png".as_ref())?;
//! # anyhow::Ok(())
//! ```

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
mod window;

pub use camera::CameraChoice;
pub use cookhouse_formats as formats;
#[cfg(feature = "game")]
pub use cookhouse_game as game;
pub use cookhouse_render::{
    AdapterReport, Backend, FrameProfile, FrameStats, Gpu, PassProfile, PixelSurface, Profile,
    RenderError, SelectedCluster, Span, TerrainStats, wgpu,
};
pub use cookhouse_world as world;
pub use headless::{Pace, run_headless, run_paced};
pub use player::Player;
pub use screenshot::Screenshot;
pub use stats::{PassStats, RunStats, ScopeStats};
pub use trace::chrome_trace;
pub use window::{WindowOptions, run_window, run_window_then};
