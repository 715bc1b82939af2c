//! Gates for the `cook` program, through its command line.

mod build;
mod caching;
mod export;
mod support;
