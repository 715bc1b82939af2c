//! End-to-end tests of the `cook` program, through its command line.

mod adopting;
mod bad_input;
mod build;
mod caching;
mod capacity;
mod characters;
mod contacts;
#[cfg(target_os = "linux")]
mod executor;
mod explaining;
mod export;
#[cfg(target_os = "linux")]
mod limits;
mod materials;
#[cfg(unix)]
mod outputs;
mod patches;
#[cfg(target_os = "linux")]
mod pipelines;
mod posing;
mod project;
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
mod terrain;
mod textures;
mod upkeep;
mod watching;
