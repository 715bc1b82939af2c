//! The files that store the hashes of sources, one record for each scope.
//!
//! A record is replaced atomically, so no lock is needed. Every failure counts as a miss, because
//! the index only saves time.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use crate::key::Key;
use crate::store::{Store, decode_record, encode_record, write_atomically};

const FOLDER: &str = "cookhouse-index";

fn record_path(store: &Store, key: Key) -> PathBuf {
    store.layout_path(FOLDER).join(key.0.to_string())
}

/// Returns the record under `key`, if there is one and its checksum is right.
pub(crate) fn load(store: &Store, key: Key) -> Option<Vec<u8>> {
    decode_record(key, fs::read(record_path(store, key)).ok()?)
}

/// Stores a record under `key`. A failure is ignored.
pub(crate) fn save(store: &Store, key: Key, record: &[u8]) {
    write_atomically(&record_path(store, key), |file| {
        file.write_all(&encode_record(key, record))
    })
    .ok();
}

/// Removes the records under these keys. A file that is not such a record stays.
pub(crate) fn remove(store: &Store, keys: &[Key]) {
    for &key in keys {
        if load(store, key).is_some() {
            fs::remove_file(record_path(store, key)).ok();
        }
    }
}
