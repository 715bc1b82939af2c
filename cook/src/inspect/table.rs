//! Lists the assets that one pack file declares, with names in place of ids.
//!
//! A pack's *table* has a row for each of its assets: the name, the kind, the hash and size of its
//! bytes, and the ids of the assets that it uses. A *base* is another pack that it builds on, and
//! that must be mounted before it. A base's assets are not in this table, but the pack records the
//! names of those that it refers to.

use std::collections::{HashMap, HashSet};

use cookhouse_formats::pack::{AssetId, Library, PackFile};

use super::summary::{AssetSummary, BaseSummary, PackSummary};

/// Finds the name of any asset that the mounted packs refer to, even if the base that holds it is
/// absent.
pub(crate) struct NameTable<'a> {
    library: &'a Library,
    /// The names that the open packs record for the assets that they need from their bases.
    in_bases: HashMap<AssetId, &'a str>,
}

impl<'a> NameTable<'a> {
    pub(crate) fn new(library: &'a Library) -> Self {
        let mut in_bases = HashMap::new();
        for base in library.packs().flat_map(PackFile::bases) {
            for name in &base.assets {
                in_bases.insert(AssetId::of(name), name.as_str());
            }
        }
        Self { library, in_bases }
    }

    /// The asset's name, or its id if no open pack records the name.
    pub(crate) fn name(&self, id: AssetId) -> String {
        let held = self.library.packs().find_map(|pack| pack.get(id));
        match held
            .map(|asset| asset.name)
            .or(self.in_bases.get(&id).copied())
        {
            Some(name) => name.into(),
            None => id.to_string(),
        }
    }

    fn distinct_names(&self, ids: &[AssetId]) -> Vec<String> {
        let mut seen = HashSet::new();
        let distinct = ids.iter().filter(|&&id| seen.insert(id));
        distinct.map(|&id| self.name(id)).collect()
    }
}

/// Fills in the assets, the inputs and the bases of the pack that was opened. It reads no artefact,
/// and lists no asset of a base or of a further mounted pack.
pub(super) fn summarise(library: &Library) -> PackSummary {
    let names = NameTable::new(library);
    let pack = library.main();
    let mut summary = PackSummary {
        inputs: names.distinct_names(pack.inputs()),
        ..PackSummary::default()
    };
    for asset in pack.assets() {
        summary.assets.push(AssetSummary {
            name: asset.name.into(),
            id: asset.id.to_string(),
            kind: asset.kind.name(),
            bytes: asset.artefact.bytes,
            uses: names.distinct_names(asset.uses),
        });
    }
    for base in pack.bases() {
        summary.bases.push(BaseSummary {
            name: base.file_name.clone(),
            assets: base.assets.clone(),
        });
    }
    summary
}
