//! Chooses what moves to the *common pack*, which holds what several of a project's packs need.
//!
//! Two assets have the same *form* if their bytes are equal and they use the same assets.

use std::collections::{BTreeMap, HashMap, HashSet};

use cookhouse_formats::ContentHash;
use cookhouse_formats::pack::{AssetRecord, PackContents, Sources};

use super::whole::WholePack;
use crate::build::output::{MIN_SHARED_BYTES, is_same_form, source_list};

/// Returns the common pack's contents. `needs` has, for each pack, what its declared bases lack.
pub(super) fn shared_contents(needs: &[&PackContents]) -> PackContents {
    let mut common = PackContents::default();
    add_shared_assets(needs, &mut common);
    add_shared_artefacts(needs, &mut common);
    common
}

/// Adds each asset that several packs need under the same name and in the same form. A pack holds
/// only one asset for each name, so the form that the most packs need is chosen.
fn add_shared_assets(needs: &[&PackContents], common: &mut PackContents) {
    let mut forms_by_name: BTreeMap<&str, Vec<(&AssetRecord, usize)>> = BTreeMap::new();
    for (name, asset) in needs.iter().flat_map(|pack| &pack.assets) {
        let forms = forms_by_name.entry(name).or_default();
        match forms.iter_mut().find(|(form, _)| is_same_form(form, asset)) {
            Some((_, pack_count)) => *pack_count += 1,
            None => forms.push((asset, 1)),
        }
    }
    for (name, forms) in forms_by_name {
        let most_needed = forms.into_iter().max_by_key(|&(_, pack_count)| pack_count);
        if let Some((asset, pack_count)) = most_needed
            && pack_count > 1
        {
            common.assets.insert(name.into(), asset.clone());
        }
    }
}

/// Adds each large artefact that several packs would still store. A pack holds bytes only as some
/// asset's artefact, so the first asset that has those bytes is added with them.
fn add_shared_artefacts(needs: &[&PackContents], common: &mut PackContents) {
    let held = common.assets.values().map(|asset| asset.artefact.hash);
    let mut held: HashSet<ContentHash> = held.collect();
    let mut first_users = HashMap::new();
    for (pack_index, pack) in needs.iter().enumerate() {
        for (name, asset) in &pack.assets {
            let hash = asset.artefact.hash;
            if asset.artefact.bytes < MIN_SHARED_BYTES || pack.in_bases.contains(&hash) {
                continue;
            }
            let first_user = first_users.entry(hash).or_insert((pack_index, name));
            let (first_pack, first_name) = *first_user;
            if first_pack != pack_index && held.insert(hash) {
                let first_asset = needs[first_pack].assets[first_name].clone();
                let name = free_name(common, first_name);
                common.assets.insert(name, first_asset);
            }
        }
    }
}

/// Returns `wanted`, with `~2`, `~3` and so on after it if the common pack has another form of it.
fn free_name(common: &PackContents, wanted: &str) -> String {
    let mut name = wanted.to_owned();
    let mut number = 1;
    while common.assets.contains_key(&name) {
        number += 1;
        name = format!("{wanted}~{number}");
    }
    name
}

/// The sources to record in the common pack: the files whose content several packs have read. If it
/// recorded the sources of every pack, an edit to any one pack would change the common pack.
pub(super) fn shared_sources(packs: &[WholePack]) -> Sources {
    let mut reader_counts: HashMap<ContentHash, usize> = HashMap::new();
    for hash in packs.iter().flat_map(WholePack::source_hashes) {
        *reader_counts.entry(hash).or_default() += 1;
    }
    let mut shared = Vec::new();
    for observation in packs.iter().flat_map(|pack| &pack.observations) {
        if let (_, Some(answer)) = observation
            && reader_counts.get(answer).is_some_and(|&count| count > 1)
        {
            shared.push(observation.clone());
        }
    }
    source_list(&shared)
}
