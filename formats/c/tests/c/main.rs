//! The C interface, called from Rust and from the C++ example.

mod example;
mod interface;
mod library;
mod scenes;
mod streaming;
mod support;
