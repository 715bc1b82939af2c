//! Gates for the `cook` program, through its command line.

mod bad_input;
mod build;
mod caching;
mod export;
mod posing;
mod project;
mod shapes;
mod support;
mod textures;
