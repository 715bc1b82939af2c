//! Gates for the player. They need an adapter; `scripts/setup` provides one.

mod bodies;
mod cameras;
mod command_line;
mod culling;
mod golden;
mod levels;
mod lighting;
mod materials;
mod profiler;
mod reload;
mod selection;
mod stage;
mod streaming;
#[cfg(target_os = "linux")]
mod window;
