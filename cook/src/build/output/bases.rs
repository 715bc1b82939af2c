//! `--base`: leaves out of a pack what other packs already hold.
//!
//! A *base* is a pack that the output builds on, and that is mounted before it. Two assets have the
//! same *form* if their bytes are equal and they use the same assets.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;
use cookhouse_formats::ContentHash;
use cookhouse_formats::pack::{
    AssetId, AssetKind, AssetRecord, Base, Library, PackContents, PackFile, proxy_name,
};

/// A smaller artefact is stored again even if a base has the same bytes under another name. Sharing
/// it would save little, and would tie the pack to that version of the base.
pub(crate) const MIN_SHARED_BYTES: u64 = 16 << 10;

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

    /// Removes from `contents` what the bases hold, and lists them as its bases.
    pub(crate) fn leave_out(&self, contents: &mut PackContents) {
        let library = &self.library;
        let mounted = Vec::from_iter(library.packs());
        leave_out_held(contents, &mounted, |hash| library.artefact(hash).is_some());
        for path in &self.paths {
            let pack = library.packs().find(|pack| pack.path() == path);
            add_base(contents, path, pack);
        }
    }
}

/// Whether one asset can stand in for another of the same name.
pub(crate) fn is_same_form(a: &AssetRecord, b: &AssetRecord) -> bool {
    a.artefact == b.artefact && a.uses == b.uses
}

/// Removes each asset that the `mounted` packs have under the same name and in the same form. An
/// asset that differs stays, and overrides the earlier one when this pack is mounted.
///
/// An asset that stays may still leave its bytes to a base. `holds` tells whether any mounted pack
/// has the bytes with a given hash.
pub(crate) fn leave_out_held(
    contents: &mut PackContents,
    mounted: &[&PackFile],
    holds: impl Fn(ContentHash) -> bool,
) {
    // For each asset to leave out, the position of the pack that supplies it.
    let mut suppliers: HashMap<AssetId, usize> = HashMap::new();
    for (name, asset) in &contents.assets {
        let mut latest_first = mounted.iter().enumerate().rev();
        let held = latest_first.find_map(|(position, pack)| Some((position, pack.find(name)?)));
        if let Some((position, held)) = held
            && is_same_form(&held.into(), asset)
        {
            suppliers.insert(held.id, position);
        }
    }
    keep_proxies_with_their_meshes(contents, &mut suppliers);
    contents
        .assets
        .retain(|name, _| !suppliers.contains_key(&AssetId::of(name)));
    for asset in contents.assets.values() {
        let artefact = asset.artefact;
        if artefact.bytes >= MIN_SHARED_BYTES && holds(artefact.hash) {
            contents.in_bases.insert(artefact.hash);
        }
    }
}

/// A proxy is the coarse copy of a mesh that probe volumes trace. The linker ignores one that comes
/// from an earlier pack than its mesh does, so such a proxy cannot be left out.
fn keep_proxies_with_their_meshes(
    contents: &PackContents,
    suppliers: &mut HashMap<AssetId, usize>,
) {
    for (name, asset) in &contents.assets {
        if asset.kind != AssetKind::Mesh {
            continue;
        }
        let proxy = AssetId::of(&proxy_name(name));
        let mesh_position = suppliers.get(&AssetId::of(name));
        if let Some(proxy_position) = suppliers.get(&proxy)
            && mesh_position.is_none_or(|position| position > proxy_position)
        {
            suppliers.remove(&proxy);
        }
    }
}

/// Lists the pack at `path` as a base, with those of its assets that `contents` refers to.
pub(crate) fn add_base(contents: &mut PackContents, path: &Path, pack: Option<&PackFile>) {
    let mut names = BTreeSet::new();
    let uses = contents.assets.values().flat_map(|asset| &asset.uses);
    for &id in contents.inputs.iter().chain(uses) {
        if let Some(held) = pack.and_then(|pack| pack.get(id))
            && !contents.assets.contains_key(held.name)
        {
            names.insert(held.name);
        }
    }
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    let base = Base {
        file_name: file_name.into(),
        assets: names.into_iter().map(String::from).collect(),
    };
    if !contents.bases.contains(&base) {
        contents.bases.push(base);
    }
}
