//! End-to-end tests of the `cook` program, through its command line.

mod adopting;
mod aliases;
mod asset_tools;
mod bad_input;
mod budgets;
mod build;
mod caching;
mod capacity;
mod characters;
mod contacts;
#[cfg(unix)]
mod custom_steps;
mod exclusions;
#[cfg(target_os = "linux")]
mod executor;
mod explaining;
mod export;
mod export_assets;
mod library;
#[cfg(unix)]
mod library_safety;
#[cfg(target_os = "linux")]
mod limits;
mod materials;
#[cfg(unix)]
mod outputs;
mod patches;
#[cfg(target_os = "linux")]
mod pipelines;
mod placeholders;
mod posing;
mod prefabs;
mod project;
mod project_packs;
mod raw_files;
#[cfg(unix)]
mod references;
#[cfg(target_os = "linux")]
mod remote;
mod reports;
#[cfg(target_os = "linux")]
mod servers;
mod shapes;
#[cfg(target_os = "linux")]
mod sharing;
mod support;
mod targets;
mod terrain;
mod textures;
mod upkeep;
mod waivers;
#[cfg(target_os = "linux")]
mod watch_events;
mod watching;
