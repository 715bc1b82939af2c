//! A content-addressed store: objects by their hash, and step results by their key.
//!
//! All lasting state is in plain files. They are written by rename and verified when read, so any
//! number of processes share a cache, and a corrupt file counts as a miss. Cargo features add the
//! rest:
//!
//! - `index`: a disposable record of file hashes, which saves hashing files that have not changed.
//! - `collect`: listing and removing entries, and leases that keep a running build's objects.
//! - `remote`: a cache that machines share, and a client of the Remote Execution API.
//!
//! An *object* is a blob of cooked bytes. A *step* is one unit of a build's work, and its *key* is
//! the hash of everything that determines its result.

#[cfg(feature = "collect")]
mod collect;
#[cfg(feature = "index")]
mod index;
mod key;
#[cfg(feature = "index")]
mod known_hashes;
#[cfg(feature = "remote")]
mod remote;
mod store;

#[cfg(feature = "collect")]
pub use collect::{CollectorLock, Entry, Lease};
pub use key::{Digest, Key, KeyBuilder};
#[cfg(feature = "index")]
pub use known_hashes::{FileHashCache, trusted_stamp};
#[cfg(feature = "remote")]
pub use remote::{Executor, ExecutorOptions, RemoteCache, RemoteOptions, WorkerExitCode};
pub use store::{Kind, Store, object_path, write_atomically};
