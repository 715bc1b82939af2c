//! A content-addressed store: objects by their hash, and step results by their key.
//!
//! Plain files are the only truth. They are written by rename and verified when read, so any number
//! of processes share a cache, and damage reads as a miss. The `index` feature adds a disposable
//! record of file hashes, which saves hashing files that have not changed.

#[cfg(feature = "index")]
mod index;
mod key;
#[cfg(feature = "index")]
mod known_hashes;
mod store;

pub use key::{Digest, Key, KeyBuilder};
#[cfg(feature = "index")]
pub use known_hashes::KnownHashes;
pub use store::{Store, object_path, write_by_rename};
