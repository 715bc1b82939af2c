//! Where a `.cooked` file lies that points into the cache. A collector spares what such a file names.
//!
//! A build's journal has the same place, so the file stays safe when either is lost.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use cookhouse_cache::{Digest, KeyBuilder, Kind, Store};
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

    /// The objects that the output names, if it is a `.cooked` file that is still there.
    pub(crate) fn live_objects(&self, store: &Store) -> Option<Vec<Digest>> {
        let moved = self.from_cache.as_ref().map(|way| store.root().join(way));
        let places = [Some(PathBuf::from(&self.output)), moved]
            .into_iter()
            .flatten();
        let packs = places.filter_map(|path| crate::open_pack(&path).ok());
        let packs: Vec<_> = packs.filter(|pack| pack.points_into_cache()).collect();
        let artefacts = packs.iter().flat_map(|pack| pack.manifest().artefacts());
        (!packs.is_empty()).then(|| artefacts.map(|artefact| Digest(artefact.hash.0)).collect())
    }
}
