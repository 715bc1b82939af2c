//! Gates for the player. They need an adapter; `scripts/setup` provides one.

mod antialiasing;
mod atmosphere;
mod bodies;
mod cameras;
mod climate;
mod clouds;
mod command_line;
mod culling;
mod fog;
mod golden;
mod ground_layers;
mod lamps;
mod layers;
mod levels;
mod lighting;
mod materials;
mod night;
mod occlusion;
mod overlays;
mod particles;
mod paths;
mod post;
mod precipitation;
mod profiler;
mod props;
mod reload;
mod selection;
mod shadows;
mod sky_settings;
mod snapshots;
mod stage;
mod streaming;
mod terrain;
mod variants;
#[cfg(target_os = "linux")]
mod window;
