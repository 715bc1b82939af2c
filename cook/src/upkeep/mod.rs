//! `cook cache`: what a cache holds, whether it is whole, and making room in it.

mod catalogue;
mod collect;
mod play;
mod query;
mod spelling;
mod verify;

pub use collect::{CollectOptions, Collected, collect};
pub use play::PlayManifest;
pub use query::{CacheStats, Listed, Shown, Totals, Use, list, show, stats};
pub use verify::{Damage, Verified, verify};

use std::path::Path;

use anyhow::{Result, ensure};
use cookhouse_cache::Store;

/// A folder that is not there is more likely a mistake than an empty cache.
fn open(cache: &Path) -> Result<Store> {
    ensure!(
        cache.is_dir(),
        "{}: there is no such cache folder",
        cache.display()
    );
    Ok(Store::new(cache))
}
