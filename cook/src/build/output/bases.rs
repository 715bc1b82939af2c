//! `--base`: leaves out of a pack what other packs already hold.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use cookhouse_formats::pack::{AssetId, Base, Library, PackContents};

/// A smaller artefact is stored again even if a base has the same bytes under another name. Sharing
/// it would save little, and would tie the pack to that version of the base.
const MIN_SHARED_BYTES: u64 = 16 << 10;

/// The packs that an output builds on.
pub(crate) struct Bases {
    paths: Vec<PathBuf>,
    pub(crate) library: Library,
}

impl Bases {
    /// Returns `None` if there are no paths.
    pub(crate) fn open(paths: &[PathBuf]) -> Result<Option<Self>> {
        let [first, others @ ..] = paths else {
            return Ok(None);
        };
        Ok(Some(Self {
            paths: paths.into(),
            library: crate::files::open_library(first, others)?,
        }))
    }

    /// Removes each asset that the bases have under the same name and in the same form. One that
    /// differs stays, and replaces theirs when it is mounted.
    pub(crate) fn leave_out(&self, contents: &mut PackContents) {
        let library = &self.library;
        contents.assets.retain(|name, asset| {
            let held = library.pack_of(name).and_then(|pack| pack.find(name));
            held.is_none_or(|held| held.artefact != asset.artefact || held.uses != asset.uses)
        });
        let mut referenced: BTreeSet<AssetId> = contents.inputs.iter().copied().collect();
        for asset in contents.assets.values() {
            referenced.extend(&asset.uses);
            let artefact = asset.artefact;
            if artefact.bytes >= MIN_SHARED_BYTES && library.artefact(artefact.hash).is_some() {
                contents.in_bases.insert(artefact.hash);
            }
        }
        for name in contents.assets.keys() {
            referenced.remove(&AssetId::of(name));
        }

        for path in &self.paths {
            let mut base = Base {
                file_name: path
                    .file_name()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .into(),
                assets: Vec::new(),
            };
            if let Some(pack) = library.packs().find(|pack| pack.path() == path) {
                let held = referenced.iter().filter_map(|&id| pack.get(id));
                base.assets = held.map(|asset| asset.name.into()).collect();
                base.assets.sort_unstable();
            }
            if !contents.bases.contains(&base) {
                contents.bases.push(base);
            }
        }
    }
}
