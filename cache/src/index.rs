//! The sled database, which nothing else touches.
//!
//! Sled admits one process at a time, so it is opened only for one batch, under a file lock. Every
//! failure reads as "not there": the index only saves time.

use std::fs::{self, File};

use crate::store::seal;
use crate::{Key, Store};

/// Runs `batch` on the database, unless it is busy or cannot be created.
fn with_database<T>(store: &Store, batch: impl FnOnce(&sled::Db) -> sled::Result<T>) -> Option<T> {
    let folder = store.index_folder();
    fs::create_dir_all(folder.parent()?).ok()?;
    let lock = File::create(folder.with_extension("lock")).ok()?;
    lock.try_lock().ok()?;
    let open = || sled::Config::new().path(&folder).flush_every_ms(None).open();
    let database = match open() {
        Ok(database) => database,
        Err(_) => {
            // The lock is ours, so the database is damaged, not in use: start it again.
            fs::remove_dir_all(&folder).ok()?;
            open().ok()?
        }
    };
    batch(&database).ok()
}

pub(crate) fn load(store: &Store, key: Key) -> Option<Vec<u8>> {
    if !store.index_folder().exists() {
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
