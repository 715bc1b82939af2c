//! Writes the files that `cook` and `player` are asked for, and stops them from overwriting the
//! user's files.
//!
//! A command claims each of its outputs from one [`Guard`] before it writes any, and then calls
//! [`write`].

mod guard;
mod mark;
mod write;

pub use guard::{Guard, Refusal, normalize};
pub use mark::{BLANK_CHECKSUM, OUTPUT_MARK, marked_png};
pub use write::{destination, stream_durably, write, write_durably, write_verbatim};
