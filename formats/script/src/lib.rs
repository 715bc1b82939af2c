//! Game scripts: Rhai, the functions that a game offers to it, and the limits that a script runs
//! under.
//!
//! The cook checks a script with [`Sandbox::check`], and the player runs it with [`Sandbox::run`].
//! Both get their functions from the [`Host`] trait, so they know the same ones.
//!
//! Rhai's own limits count a built-in function or a copy as one operation however large its value
//! is, and do not look inside closures. So every script is rewritten to report what it copies
//! (`instrument`), every built-in function is wrapped to report what it is about to do (`library`),
//! and a `Meter` adds that up. It counts operations and bytes and never reads a clock, so a script
//! stops at the same point in every replay.

mod check;
mod fault;
mod hooks;
mod host;
mod instrument;
mod library;
mod limits;
mod meter;
mod program;
mod references;
mod sandbox;
mod size;

pub use check::CheckReport;
pub use fault::Fault;
pub use host::{Host, HostError, HostResult};
pub use limits::MAX_KEPT_BYTES;
pub use program::{Call, EntryPoint, Program, State, Status};
pub use sandbox::{Sandbox, on_script_stack};
