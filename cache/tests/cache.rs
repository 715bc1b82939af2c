//! Tests of the store and the index.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use cookhouse_cache::{Digest, FileHashCache, Key, KeyBuilder, Kind, Store, write_atomically};

/// The hash of a file is cached only once the file is two seconds old.
fn wait_for_files_to_settle() {
    std::thread::sleep(Duration::from_millis(2100));
}

fn key(name: &str) -> Key {
    KeyBuilder::new(name, 1).finish()
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(files_under(&path));
        } else {
            files.push(path);
        }
    }
    files
}

#[test]
fn different_input_sequences_give_different_keys() {
    let start = || KeyBuilder::new("mesh", 1);
    let all = [
        start(),
        KeyBuilder::new("mesh", 2),
        start().bytes(b"ab").bytes(b"c"),
        start().bytes(b"a").bytes(b"bc"),
        start().content(None),
        start().content(Some(Digest::of(b""))),
    ];
    assert_eq!(
        all.iter()
            .map(KeyBuilder::finish)
            .collect::<std::collections::BTreeSet<_>>()
            .len(),
        all.len()
    );
}

#[test]
fn corrupt_objects_and_results_are_misses_until_stored_again() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::new(folder.path());
    let digest = Digest::of(b"object");
    let put = || {
        store
            .put(Kind::Result, key("a").0, b"result")
            .and_then(|()| store.put(Kind::Object, digest, b"object"))
            .unwrap()
    };
    put();
    for path in files_under(folder.path()) {
        let intact = fs::read(&path).unwrap();
        for offset in 0..intact.len() {
            let mut flipped = intact.clone();
            flipped[offset] ^= 4;
            for damaged in [&flipped, &intact[..offset]] {
                fs::write(&path, damaged).unwrap();
                let has_object = store.get(Kind::Object, digest).is_some();
                let has_result = store.get(Kind::Result, key("a").0).is_some();
                assert_ne!(has_object, has_result, "only the damaged file is a miss");
            }
        }
        put();
        assert_eq!(store.get(Kind::Object, digest), Some(b"object".into()));
        assert_eq!(store.get(Kind::Result, key("a").0), Some(b"result".into()));
    }
}

#[test]
fn a_result_stored_under_the_wrong_key_is_a_miss() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::new(folder.path());
    for name in ["a", "b"].iter() {
        store
            .put(Kind::Result, key(name).0, name.as_bytes())
            .unwrap()
    }
    let both = files_under(folder.path());
    fs::copy(&both[0], &both[1]).unwrap();
    assert_eq!(
        ["a", "b"]
            .iter()
            .filter_map(|name| store.get(Kind::Result, key(name).0))
            .count(),
        1
    );
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    fs::write(&path, "old").unwrap();
    let fail_midway = |file: &mut File| {
        file.write_all(b"new")
            .and(Err(io::ErrorKind::StorageFull.into()))
    };
    assert!(write_atomically(&path, fail_midway).is_err());
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(files_under(folder.path()), [path]);
}

#[cfg(unix)]
#[test]
fn the_index_skips_fresh_files_and_recovers_from_corruption() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::new(folder.path().join("cache"));
    let path = folder.path().join("source");
    let was_cached = || {
        let hashes = FileHashCache::load(&store, key("scope"));
        let known = hashes.cached_digest(&path);
        assert_eq!(
            hashes.digest(&path).unwrap(),
            Digest::of(&fs::read(&path).unwrap())
        );
        hashes.save();
        known.is_some()
    };
    fs::write(&path, "first").unwrap();
    assert_eq!(
        [was_cached(), was_cached()],
        [false, false],
        "a file this fresh could change again unseen"
    );
    wait_for_files_to_settle();
    assert_eq!([was_cached(), was_cached()], [false, true]);

    for file in files_under(store.root()).iter() {
        fs::write(file, "damage").unwrap();
    }
    assert_eq!([was_cached(), was_cached()], [false, true]);

    // The same size, inode and modification time: only the change time differs.
    let modified = path.metadata().unwrap().modified().unwrap();
    fs::write(&path, "other").unwrap();
    File::options()
        .write(true)
        .open(&path)
        .unwrap()
        .set_modified(modified)
        .unwrap();
    wait_for_files_to_settle();
    assert!(!was_cached());
}

#[cfg(unix)]
#[test]
fn a_flipped_bit_anywhere_in_the_index_never_gives_a_wrong_hash() {
    let folder = tempfile::tempdir().unwrap();
    // This program is the one file that is certainly old enough for its hash to be cached.
    let store = Store::new(folder.path());
    let path = std::env::current_exe().unwrap();
    wait_for_files_to_settle();
    let expected = Digest::of(&fs::read(&path).unwrap());
    for round in 0..60usize {
        let hashes = FileHashCache::load(&store, key("scope"));
        assert_eq!(hashes.digest(&path).unwrap(), expected);
        hashes.save();
        let all = files_under(&folder.path().join("v1/cookhouse-index"));
        let file = &all[round % all.len()];
        let mut bytes = fs::read(file).unwrap();
        // 7919 is a prime, which scatters the offsets over the file.
        let offset = round * 7919 % bytes.len();
        bytes[offset] ^= 1 << (round % 8);
        fs::write(file, bytes).unwrap();
    }
}

#[test]
fn a_collector_sees_leased_objects_until_the_lease_ends() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::new(folder.path());
    let object = Digest::of(b"object");
    let lease = store.lease();
    lease.add(object);
    assert_eq!(store.lock_for_collection().unwrap().leased, [object].into());
    drop(lease);
    assert!(store.lock_for_collection().unwrap().leased.is_empty());
}
