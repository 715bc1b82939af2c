//! Draws a world with wgpu.
//!
//! The crate is a stack of layers, each of which imports only from those below it. From the bottom,
//! they are `device`, `scene`, `geometry`, `lighting`, `effects`, `environment`, `post` and
//! `frame`. Each feature is a folder in one layer. Start at `frame/passes.rs`, which lists the
//! frame's passes.

#[macro_use]
mod shared_struct;

mod device;
mod effects;
mod environment;
mod error;
mod frame;
mod geometry;
mod lighting;
mod post;
mod scene;

pub use device::gpu::{AdapterReport, Backend, Gpu, begin_render};
pub use device::profile::{FrameProfile, PassProfile, Profile, Span};
pub use error::RenderError;
pub use frame::{Frame, FrameStats, PixelSurface, Renderer, ResidentAssets};
pub use geometry::clusters::SelectedCluster;
pub use geometry::terrain::TerrainStats;
pub use wgpu;
