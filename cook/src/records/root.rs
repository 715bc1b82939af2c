//! Garbage collection roots. Each records the path of a `.cooked` file, whose objects must stay in the cache.
//!
//! A build's journal records the same path, so the file's objects stay protected if only the root
//! or only the journal is lost.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use cookhouse_cache::{Digest, KeyBuilder, Kind, Store};
use cookhouse_formats::pack::PackFile;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(crate) struct Root {
    /// The output's absolute path.
    pub(crate) output: OsString,
    /// The output's path relative to the cache, which stays valid when the output and the cache
    /// move together.
    #[serde(rename = "from_cache")]
    pub(super) output_relative_to_cache: Option<OsString>,
}

impl Root {
    /// Stores a root for `output`, unless the cache has it already.
    pub(crate) fn register(store: &Store, output: &Path) -> io::Result<()> {
        let output = output.canonicalize()?;
        let key = KeyBuilder::new("root", 1)
            .bytes(output.as_os_str().as_encoded_bytes())
            .finish()
            .0;
        let output_relative_to_cache =
            crate::files::relative_path(&store.root().canonicalize()?, &output);
        let root = Self {
            output: output.into(),
            output_relative_to_cache: Some(output_relative_to_cache.into()),
        };
        let bytes = rmp_serde::to_vec(&root).expect("it is plain data");
        if store.get(Kind::Root, key).as_ref() == Some(&bytes) {
            return Ok(());
        }
        store.put(Kind::Root, key, &bytes)
    }

    pub(crate) fn load(store: &Store, key: Digest) -> Option<Self> {
        rmp_serde::from_slice(&store.get(Kind::Root, key)?).ok()
    }

    /// The output's original path, and the path that it has if it was moved along with the cache.
    fn candidate_paths(&self, store: &Store) -> impl Iterator<Item = PathBuf> {
        let moved = self
            .output_relative_to_cache
            .as_ref()
            .map(|relative| store.root().join(relative));
        std::iter::once(PathBuf::from(&self.output)).chain(moved)
    }

    /// The objects that the output references, or `None` unless it is a `.cooked` file that still
    /// exists.
    pub(crate) fn live_objects(&self, store: &Store) -> Option<Vec<Digest>> {
        let packs = self
            .candidate_paths(store)
            .filter_map(|path| crate::files::open_pack_file(&path).ok());
        let packs: Vec<_> = packs.filter(|pack| pack.points_into_cache()).collect();
        if packs.is_empty() {
            return None;
        }
        Some(packs.iter().flat_map(objects_of).collect())
    }

    /// The folders that may contain the output. They are searched for copies of it, because a
    /// `.cooked` file that is copied within its folder still finds the cache and needs its objects.
    pub(crate) fn folders(&self, store: &Store) -> Vec<PathBuf> {
        self.candidate_paths(store)
            .filter_map(|path| path.parent()?.canonicalize().ok())
            .collect()
    }

    /// The objects that are referenced by the `.cooked` files in a folder.
    pub(crate) fn objects_referenced_in(folder: &Path) -> Vec<Digest> {
        let mut objects = Vec::new();
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let path = entry.path();
            if path.is_file()
                && could_be_cooked_file(&path)
                && let Ok(pack) = crate::files::open_pack_file(&path)
                && pack.points_into_cache()
            {
                objects.extend(objects_of(&pack));
            }
        }
        objects
    }
}

/// Whether the name has `.cooked` anywhere in it, so that backups such as `level.cooked.bak` count.
fn could_be_cooked_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.to_lowercase().contains(".cooked")
}

fn objects_of(pack: &PackFile) -> Vec<Digest> {
    pack.cached_objects().map(|hash| Digest(hash.0)).collect()
}
