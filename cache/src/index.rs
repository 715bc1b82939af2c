//! The sled database, which nothing else touches.
//!
//! Sled admits one process at a time, so it is opened only for one batch, under a file lock. Every
//! failure reads as "not there": the index only saves time.

use std::fs::{self, File, TryLockError};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use crate::store::seal;
use crate::{Key, Store};

/// How long to wait for other cooks' batches. Without the index every source is hashed again.
const PATIENCE: Duration = Duration::from_secs(1);

/// Runs `batch` on the database, unless it stays busy or cannot be created.
fn with_database<T>(store: &Store, batch: impl Fn(&sled::Db) -> sled::Result<T>) -> Option<T> {
    let (folder, start) = (store.own("index"), Instant::now());
    fs::create_dir_all(folder.parent()?).ok()?;
    let lock = File::create(store.own("index.lock")).ok()?;
    while let Err(cause) = lock.try_lock() {
        (matches!(cause, TryLockError::WouldBlock) && start.elapsed() < PATIENCE).then_some(())?;
        std::thread::sleep(Duration::from_millis(5));
    }
    let run = || batch(&sled::Config::new().path(&folder).flush_every_ms(None).open()?);
    let attempt = || catch_unwind(AssertUnwindSafe(run)).ok()?.ok();
    // The lock is ours, so a database that fails is damaged, not in use: start it again.
    attempt().or_else(|| fs::remove_dir_all(&folder).ok().and_then(|()| attempt()))
}

pub(crate) fn load(store: &Store, key: Key) -> Option<Vec<u8>> {
    if !store.own("index").exists() {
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
        keys.iter().try_for_each(|key| database.remove(key.0.0).map(drop))?;
        database.flush()
    });
}
