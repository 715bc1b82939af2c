//! `cook cache`: queries, verification and garbage collection.

mod catalogue;
mod collect;
mod file_match;
mod play;
mod query;
mod store;
mod verify;

pub use collect::{CollectOptions, Collected, collect};
pub use play::PlayManifest;
pub use query::{CacheStats, StepDetails, StepSummary, StepUser, Totals, list, show, stats};
pub use verify::{DamagedFile, Verified, verify};
