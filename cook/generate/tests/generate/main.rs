//! Tests of the generators, which read the files as any other program would.

mod determinism;
mod glb;
mod ground;
mod models;
