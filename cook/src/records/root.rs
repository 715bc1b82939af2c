//! Where a `.cooked` file lies that points into the cache. A collector spares what such a file names.
//!
//! A build's journal has the same place, so the file stays safe when either is lost.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use cookhouse_cache::{Digest, KeyBuilder, Kind, Store};
use cookhouse_formats::pack::Pack;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(crate) struct Root {
    /// As an absolute path.
    pub(crate) output: OsString,
    /// The way from the cache to the output, which still holds after both have moved.
    pub(super) from_cache: Option<OsString>,
}

impl Root {
    /// Notes `output` in the cache, unless that is done.
    pub(crate) fn keep(store: &Store, output: &Path) -> io::Result<()> {
        let output = output.canonicalize()?;
        let name = KeyBuilder::new("root", 1)
            .bytes(output.as_os_str().as_encoded_bytes())
            .finish()
            .0;
        let from_cache = crate::way(&store.root().canonicalize()?, &output);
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
    fn places(&self, store: &Store) -> impl Iterator<Item = PathBuf> {
        let moved = self.from_cache.as_ref().map(|way| store.root().join(way));
        std::iter::once(PathBuf::from(&self.output)).chain(moved)
    }

    /// The objects that the output names, if it is a `.cooked` file that is still there.
    pub(crate) fn live_objects(&self, store: &Store) -> Option<Vec<Digest>> {
        let packs = self
            .places(store)
            .filter_map(|path| crate::open_pack(&path).ok());
        let packs: Vec<_> = packs.filter(|pack| pack.points_into_cache()).collect();
        (!packs.is_empty()).then(|| packs.iter().flat_map(objects_of).collect())
    }

    /// The folders in which a copy of the output works too, or the output under another name.
    pub(crate) fn folders(&self, store: &Store) -> Vec<PathBuf> {
        self.places(store)
            .filter_map(|place| place.parent()?.canonicalize().ok())
            .collect()
    }

    /// The objects that the `.cooked` files in a folder name.
    pub(crate) fn objects_named_in(folder: &Path) -> Vec<Digest> {
        let mut objects = Vec::new();
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let path = entry.path();
            if path.is_file()
                && could_be_manifest(&path)
                && let Ok(pack) = crate::open_pack(&path)
                && pack.points_into_cache()
            {
                objects.extend(objects_of(&pack));
            }
        }
        objects
    }
}

/// Also `level.cooked.bak` and the like.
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
