//! The sled database, which nothing else touches.
//!
//! Sled admits one process at a time, so it is opened only for one batch, under a file lock. Every
//! failure reads as "not there": the index only saves time.

use std::fs::{self, File, TryLockError};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::{Duration, Instant};

use crate::store::seal;
use crate::{Key, Store};

/// How long to wait for other cooks' batches. Without the index every source is hashed again.
const PATIENCE: Duration = Duration::from_secs(1);

/// Sled replaces files with names as plain as `conf` and `db`, so its folder has a name that nobody else would give.
const FOLDER: &str = "cookhouse-index";

/// Removes the files that sled has written, and leaves any other.
fn clear(folder: &Path) {
    let remove_named = |folder: &Path, is_sleds: fn(&str) -> bool| {
        for file in folder.read_dir().into_iter().flatten().flatten() {
            if is_sleds(&file.file_name().to_string_lossy()) {
                fs::remove_file(file.path()).ok();
            }
        }
    };
    remove_named(folder, |name| {
        name == "conf" || name == "db" || name.starts_with("snap.")
    });
    remove_named(&folder.join("blobs"), |name| name.parse::<i64>().is_ok());
}

/// Runs `batch` on the database, unless it stays busy or cannot be created.
fn with_database<T>(store: &Store, batch: impl Fn(&sled::Db) -> sled::Result<T>) -> Option<T> {
    let folder = store.own(FOLDER);
    let start = Instant::now();
    fs::create_dir_all(folder.parent()?).ok()?;
    let lock = File::options()
        .append(true)
        .read(true)
        .create(true)
        .open(store.own("index.lock"))
        .ok()?;
    while let Err(cause) = lock.try_lock() {
        (matches!(cause, TryLockError::WouldBlock) && start.elapsed() < PATIENCE).then_some(())?;
        std::thread::sleep(Duration::from_millis(5));
    }
    let run = || {
        batch(
            &sled::Config::new()
                .path(&folder)
                .flush_every_ms(None)
                .open()?,
        )
    };
    let attempt = || catch_unwind(AssertUnwindSafe(run)).ok()?.ok();
    // The lock is ours, so a database that fails is damaged, not in use: start it again.
    attempt().or_else(|| {
        clear(&folder);
        attempt()
    })
}

pub(crate) fn load(store: &Store, key: Key) -> Option<Vec<u8>> {
    if !store.own(FOLDER).exists() {
        return None;
    }
    let value = with_database(store, |database| database.get(key.0.0))??;
    let (stored_seal, record) = value.split_first_chunk()?;
    (*stored_seal == seal(key, record)).then(|| record.to_vec())
}

pub(crate) fn save(store: &Store, key: Key, record: &[u8]) {
    with_database(store, |database| {
        database.insert(key.0.0, [&seal(key, record), record].concat())?;
        database.flush()
    });
}

pub(crate) fn remove(store: &Store, keys: &[Key]) {
    with_database(store, |database| {
        for key in keys.iter() {
            database.remove(key.0.0).map(drop)?;
        }
        database.flush()
    });
}
