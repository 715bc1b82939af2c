//! Patches, which turn one pack into another and are about the size of the edit between them.
//!
//! A patch is a list of instructions that write the new file from start to end. Each copies bytes
//! from the old file, inserts new bytes, or decodes a delta against a range of the old file.
//! `docs/reference/formats/patches.md` gives the byte layout.

mod apply;
mod create;
mod delta;
mod format;
mod input;
mod matching;
mod writer;

pub use apply::{ApplyReport, apply_patch};
pub use create::{PatchReport, create_patch};
