//! Gates for the player. They need an adapter; `scripts/setup` provides one.

mod bodies;
mod cameras;
mod command_line;
mod golden;
mod lighting;
mod materials;
mod selection;
mod stage;
#[cfg(target_os = "linux")]
mod window;
