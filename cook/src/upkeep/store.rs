//! Opens the cache that a command names.

use std::path::Path;

use anyhow::{Result, ensure};
use cookhouse_cache::Store;

/// Opens an existing cache. A missing folder is an error, as it is more likely a typing mistake than an
/// empty cache.
pub(super) fn open(cache: &Path) -> Result<Store> {
    ensure!(
        cache.is_dir(),
        "{}: there is no such cache folder",
        cache.display()
    );
    Ok(Store::new(cache))
}
