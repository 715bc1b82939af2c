//! Draws a world with wgpu. `frame/passes.rs` lists the passes; each feature has a folder.

#[macro_use]
mod shared_struct;

mod air;
mod antialias;
mod ao;
mod bloom;
mod clouds;
mod debug;
mod decals;
mod elements;
mod film;
mod forward;
mod frame;
mod gbuffer;
mod geometry;
mod gpu;
mod graph;
mod interface;
mod lens;
mod lighting;
mod material;
mod occlusion;
mod ocean;
mod particles;
mod pixels;
mod profile;
mod reflections;
mod request;
mod screen;
mod shadow;
mod skin;
mod sky;
mod terrain;
mod tone;
mod traced;
mod transparency;
mod view;
mod volumes;
mod weather;

pub use frame::Renderer;
pub use geometry::SelectedCluster;
pub use gpu::{AdapterReport, Backend, Gpu, begin_render};
pub use pixels::PixelSurface;
pub use profile::{FrameProfile, PassProfile, Profile, Span};
pub use request::{Frame, FrameStats};
pub use terrain::TerrainStats;
pub use wgpu;

/// The bytes in a setting's MiB.
fn mebibytes(setting: f32) -> u64 {
    (f64::from(setting) * 1_048_576.0) as u64
}

/// Why drawing cannot start, or cannot go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// No usable graphics adapter.
    #[error(
        "no usable graphics adapter ({0}). Install your GPU's Vulkan, Metal or DirectX 12 driver. Without a GPU, \
         install Mesa's software driver: `scripts/setup` does, or `apt install libvulkan1 mesa-vulkan-drivers` \
         (Debian, Ubuntu), or `dnf install vulkan-loader mesa-vulkan-drivers` (Fedora)"
    )]
    NoAdapter(String),
    /// The pack is damaged.
    #[error(transparent)]
    Pack(#[from] cookhouse_formats::FileError),
    /// Streaming cannot start.
    #[error(transparent)]
    Stream(#[from] cookhouse_stream::StreamError),
    /// The scene or the picture needs more than the adapter offers.
    #[error("{0}")]
    Limit(String),
    /// The driver failed, or ran out of memory.
    #[error("the GPU failed: {0}")]
    Device(String),
}
