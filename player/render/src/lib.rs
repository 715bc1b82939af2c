//! Draws a world with wgpu. `frame/passes.rs` lists the passes; each feature has a folder.

#[macro_use]
mod shared_struct;

mod added_light;
mod air;
mod antialias;
mod ao;
mod billboards;
mod bloom;
mod bounds;
mod conditions;
mod debug;
mod decals;
mod effect;
mod error;
mod forward;
mod frame;
mod fullscreen;
mod gbuffer;
mod gbuffer_layout;
mod geometry;
mod gpu;
mod graph;
mod history;
mod instances;
mod interface;
mod lens;
mod lighting;
mod lights;
mod material;
mod mips;
mod occlusion;
mod ocean;
mod outdoors;
mod particles;
mod profile;
mod reflections;
mod screen_space;
mod shading;
mod shadow;
mod skinning;
mod sky;
mod terrain;
mod tone;
mod view;
mod volumes;
mod weather;
mod wind;

pub use error::RenderError;
pub use frame::{Frame, FrameStats, PixelSurface, Renderer};
pub use geometry::SelectedCluster;
pub use gpu::{AdapterReport, Backend, Gpu, begin_render};
pub use profile::{FrameProfile, PassProfile, Profile, Span};
pub use terrain::TerrainStats;
pub use wgpu;
