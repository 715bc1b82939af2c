//! Clients of the remote cache and the remote executor. Neither service can fail a build: the first
//! error switches the service off, and leaves one warning.

mod executor;
mod network;
mod program;
mod shared;
mod transfer;

pub use executor::{Executor, ExecutorOptions, WorkerExitCode};
pub use shared::{RemoteCache, RemoteOptions};
