//! Garbage collection roots. Each records the path of a `.cooked` file, whose objects must stay in the cache.
//!
//! A build's journal records the same path, so the file stays safe when either is lost.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use cookhouse_cache::{Digest, KeyBuilder, Kind, Store};
use cookhouse_formats::pack::Pack;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(crate) struct Root {
    /// The output's absolute path.
    pub(crate) output: OsString,
    /// The output's path relative to the cache, which stays right when both move together.
    pub(super) from_cache: Option<OsString>,
}

impl Root {
    /// Stores a root for `output`, unless the cache has it already.
    pub(crate) fn register(store: &Store, output: &Path) -> io::Result<()> {
        let output = output.canonicalize()?;
        let name = KeyBuilder::new("root", 1)
            .bytes(output.as_os_str().as_encoded_bytes())
            .finish()
            .0;
        let from_cache = crate::files::relative_path(&store.root().canonicalize()?, &output);
        let root = Self {
            output: output.into(),
            from_cache: Some(from_cache.into()),
        };
        let bytes = rmp_serde::to_vec(&root).expect("it is plain data");
        if store.get(Kind::Root, name).as_ref() == Some(&bytes) {
            return Ok(());
        }
        store.put(Kind::Root, name, &bytes)
    }

    pub(crate) fn load(store: &Store, name: Digest) -> Option<Self> {
        rmp_serde::from_slice(&store.get(Kind::Root, name)?).ok()
    }

    /// Where the output was written, and where it is if it has moved with the cache.
    fn candidate_paths(&self, store: &Store) -> impl Iterator<Item = PathBuf> {
        let moved = self
            .from_cache
            .as_ref()
            .map(|relative| store.root().join(relative));
        std::iter::once(PathBuf::from(&self.output)).chain(moved)
    }

    /// The objects that the output names, if it is a `.cooked` file that is still there.
    pub(crate) fn live_objects(&self, store: &Store) -> Option<Vec<Digest>> {
        let packs = self
            .candidate_paths(store)
            .filter_map(|path| crate::files::open_pack(&path).ok());
        let packs: Vec<_> = packs.filter(|pack| pack.points_into_cache()).collect();
        if packs.is_empty() {
            return None;
        }
        Some(packs.iter().flat_map(objects_of).collect())
    }

    /// The folders that may hold the output. A copy of it works there too, as its path to the cache is
    /// relative.
    pub(crate) fn folders(&self, store: &Store) -> Vec<PathBuf> {
        self.candidate_paths(store)
            .filter_map(|path| path.parent()?.canonicalize().ok())
            .collect()
    }

    /// The objects that the `.cooked` files in a folder name.
    pub(crate) fn objects_named_in(folder: &Path) -> Vec<Digest> {
        let mut objects = Vec::new();
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let path = entry.path();
            if path.is_file()
                && could_be_manifest(&path)
                && let Ok(pack) = crate::files::open_pack(&path)
                && pack.points_into_cache()
            {
                objects.extend(objects_of(&pack));
            }
        }
        objects
    }
}

/// Whether the name has `.cooked` anywhere in it, so that backups such as `level.cooked.bak` count.
fn could_be_manifest(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.to_lowercase().contains(".cooked")
}

fn objects_of(pack: &Pack) -> Vec<Digest> {
    let artefacts = pack.manifest().artefacts();
    artefacts
        .iter()
        .map(|artefact| Digest(artefact.hash.0))
        .collect()
}
