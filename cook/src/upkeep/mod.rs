//! `cook cache`: queries, verification and garbage collection.

mod catalogue;
mod collect;
mod file_match;
mod play;
mod query;
mod verify;

pub use collect::{CollectOptions, Collected, collect};
pub use play::PlayManifest;
pub use query::{CacheStats, StepDetails, StepSummary, StepUser, Totals, list, show, stats};
pub use verify::{DamagedFile, Verified, verify};

use std::path::Path;

use anyhow::{Result, ensure};
use cookhouse_cache::Store;

/// Opens an existing cache. A missing folder is an error, as it is more likely a typing mistake than an
/// empty cache.
fn open(cache: &Path) -> Result<Store> {
    ensure!(
        cache.is_dir(),
        "{}: there is no such cache folder",
        cache.display()
    );
    Ok(Store::new(cache))
}
