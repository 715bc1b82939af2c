//! Gates for the player. They need an adapter; `scripts/setup` provides one.

mod antialiasing;
mod bodies;
mod cameras;
mod command_line;
mod culling;
mod golden;
mod ground_layers;
mod lamps;
mod layers;
mod levels;
mod lighting;
mod materials;
mod occlusion;
mod overlays;
mod paths;
mod post;
mod profiler;
mod props;
mod reload;
mod selection;
mod shadows;
mod snapshots;
mod stage;
mod streaming;
mod terrain;
mod variants;
#[cfg(target_os = "linux")]
mod window;
