//! The sled database that stores the hashes of source files. Only this module uses sled.
//!
//! Sled admits one process at a time, so it is opened only for one batch of reads or writes, under
//! a file lock. Every failure counts as a miss, because the index only saves time.

use std::fs::{self, File, TryLockError};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::{Duration, Instant};

use crate::key::Key;
use crate::store::{Store, checksum};

/// How long to wait for other cooks' batches. Without the index every source is hashed again.
const LOCK_TIMEOUT: Duration = Duration::from_secs(1);

/// Sled replaces files with names as plain as `conf` and `db`, so its folder has a name that nobody
/// else would give.
const FOLDER: &str = "cookhouse-index";

const LOCK_POLL_INTERVAL: Duration = Duration::from_millis(5);

fn remove_matching_files(folder: &Path, matches: fn(&str) -> bool) {
    let Ok(listing) = folder.read_dir() else {
        return;
    };
    for file in listing.flatten() {
        if matches(&file.file_name().to_string_lossy()) {
            fs::remove_file(file.path()).ok();
        }
    }
}

/// Removes the files that sled has written, and leaves any other.
fn remove_database(folder: &Path) {
    remove_matching_files(folder, |name| {
        name == "conf" || name == "db" || name.starts_with("snap.")
    });
    remove_matching_files(&folder.join("blobs"), |name| name.parse::<i64>().is_ok());
}

/// Locks the index until the returned file is dropped. Returns `None` if it stays busy.
fn lock_index(store: &Store) -> Option<File> {
    let start = Instant::now();
    let path = store.layout_path("index.lock");
    fs::create_dir_all(path.parent()?).ok()?;
    let lock = File::options()
        .append(true)
        .read(true)
        .create(true)
        .open(path)
        .ok()?;
    while let Err(cause) = lock.try_lock() {
        let is_busy = matches!(cause, TryLockError::WouldBlock);
        if !is_busy || start.elapsed() >= LOCK_TIMEOUT {
            return None;
        }
        std::thread::sleep(LOCK_POLL_INTERVAL);
    }
    Some(lock)
}

/// Runs `batch` on the database, unless it stays busy or cannot be created.
fn with_database<T>(store: &Store, batch: impl Fn(&sled::Db) -> sled::Result<T>) -> Option<T> {
    let folder = store.layout_path(FOLDER);
    let _lock = lock_index(store)?;
    let run = || {
        let config = sled::Config::new().path(&folder).flush_every_ms(None);
        let database = config.open()?;
        batch(&database)
    };
    // Sled can panic on corrupt files.
    let attempt = || catch_unwind(AssertUnwindSafe(run)).ok()?.ok();
    if let Some(value) = attempt() {
        return Some(value);
    }
    // This process holds the lock, so the database is corrupt rather than in use. Start a new one.
    remove_database(&folder);
    attempt()
}

/// Returns the record under `key`, if there is one and its checksum is right.
pub(crate) fn load(store: &Store, key: Key) -> Option<Vec<u8>> {
    if !store.layout_path(FOLDER).exists() {
        return None;
    }
    // The outer `None` means that the database is unusable, and the inner that the key is absent.
    let value = with_database(store, |database| database.get(key.0.0))??;
    let (stored_checksum, record) = value.split_first_chunk()?;
    (*stored_checksum == checksum(key, record)).then(|| record.to_vec())
}

/// Stores a record under `key`, with a checksum in front of it. A failure is ignored.
pub(crate) fn save(store: &Store, key: Key, record: &[u8]) {
    with_database(store, |database| {
        database.insert(key.0.0, [&checksum(key, record), record].concat())?;
        database.flush()
    });
}

pub(crate) fn remove(store: &Store, keys: &[Key]) {
    with_database(store, |database| {
        for key in keys {
            database.remove(key.0.0)?;
        }
        database.flush()
    });
}
