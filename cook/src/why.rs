//! `cook why`: what uses an asset, and why it is in a pack.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::fmt;

use cookhouse_formats::pack::{AssetEntry, AssetId, AssetKind, Library, is_part_of, proxy_name};
use cookhouse_formats::{ContentHash, FileError};
use serde::Serialize;

/// Everything that depends on one asset, or on the parts of one file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct WhyReport {
    /// The assets that the name stands for.
    pub assets: Vec<ExplainedAsset>,
    /// The other assets that use any of them directly.
    pub users: Vec<String>,
    /// The other scenes that use any of them, at any depth.
    pub scenes: Vec<String>,
    /// The other models that use any of them, at any depth.
    pub models: Vec<String>,
    /// Each reason that they are in the library.
    pub reasons: Vec<Reason>,
    /// Each list has all the names of one artefact that one of the assets shares with others.
    pub same_bytes: Vec<Vec<String>>,
}

/// One of the assets that a name stands for.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ExplainedAsset {
    /// The asset's name.
    pub name: String,
    /// The kind of asset, such as `mesh`.
    pub kind: &'static str,
    /// The artefact's size.
    pub bytes: u64,
    /// The path of the pack that supplies it.
    pub pack: String,
    /// The paths of the earlier packs that have an asset of this name, which it replaces.
    pub replaces: Vec<String>,
    /// The assets that use it directly, by this name or by an alias.
    pub users: Vec<String>,
}

/// One reason that an asset is in the library.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Reason {
    /// What the first asset of the chain is.
    pub kind: ReasonKind,
    /// A shortest chain of names in which each leads to the next. It ends at one of the assets that
    /// were asked about, and has only that one if the reason lies in the asset itself.
    pub chain: Vec<String>,
    /// The path of the pack that has the input, or else of the one that supplies the first asset.
    pub pack: String,
}

/// What starts a [`Reason`]'s chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ReasonKind {
    /// An asset that was asked for when the pack was cooked.
    Input,
    /// A former name.
    Alias,
    /// A mesh. Its proxy is the coarse copy that probe volumes trace rays against.
    Proxy,
    /// A scene that was found in an input folder, and that nothing places at the scale that it was
    /// cooked for.
    Prefab,
    /// An asset that nothing in the mounted packs uses.
    Unused,
}

/// Explains the asset with this name. A file's name stands for all of its parts and variants, and
/// an alias stands for its target too. The error for an unknown name suggests the nearest.
pub fn why(library: &Library, name: &str) -> Result<WhyReport, FileError> {
    let graph = UserGraph::new(library);
    let target = library.find(name).map_or(name, |asset| asset.name);
    let mut subjects = graph.assets.clone();
    subjects.retain(|asset| is_part_of(asset.name, name) || is_part_of(asset.name, target));
    if subjects.is_empty() {
        subjects.push(library.resolve(name)?);
    }
    let reached = graph.search_from(&subjects);
    let names_where = |is_wanted: &dyn Fn(&Reached) -> bool| {
        let wanted = reached.values().filter(|found| is_wanted(found));
        let sorted: BTreeSet<&str> = wanted.map(|found| found.asset.name).collect();
        sorted.into_iter().map(String::from).collect()
    };
    Ok(WhyReport {
        assets: subjects.iter().map(|asset| graph.explain(asset)).collect(),
        users: names_where(&|found| found.depth == 1 && found.asset.kind != AssetKind::Alias),
        scenes: names_where(&|found| found.depth > 0 && found.asset.kind == AssetKind::Scene),
        models: names_where(&|found| found.depth > 0 && found.asset.kind == AssetKind::Model),
        reasons: graph.reasons(&reached),
        same_bytes: graph.same_bytes(&subjects),
    })
}

/// A library's assets, with their uses reversed.
struct UserGraph<'a> {
    library: &'a Library,
    assets: Vec<AssetEntry<'a>>,
    /// For each asset, the indices in `assets` of its users and its aliases, in order.
    users: HashMap<AssetId, Vec<usize>>,
}

/// An asset that depends on those that were asked about, or is one of them.
struct Reached<'a> {
    asset: AssetEntry<'a>,
    /// The length of the shortest chain of uses from this asset to one that was asked about.
    depth: usize,
    /// The next asset in that chain, or `None` if this one was asked about.
    next: Option<AssetId>,
}

impl<'a> UserGraph<'a> {
    fn new(library: &'a Library) -> Self {
        let assets = library.assets();
        let mut users: HashMap<AssetId, Vec<usize>> = HashMap::new();
        for (index, user) in assets.iter().enumerate() {
            for &id in user.uses {
                // A use of an alias is also a use of its target.
                let target = library.get(id).map_or(id, |asset| asset.id);
                for used in [id, target] {
                    let known = users.entry(used).or_default();
                    if known.last() != Some(&index) {
                        known.push(index);
                    }
                }
            }
        }
        Self {
            library,
            assets,
            users,
        }
    }

    fn users_and_aliases(&self, id: AssetId) -> impl Iterator<Item = &AssetEntry<'a>> {
        let indices = self.users.get(&id).into_iter().flatten();
        indices.map(|&index| &self.assets[index])
    }

    fn users_of(&self, id: AssetId) -> impl Iterator<Item = &AssetEntry<'a>> {
        let all = self.users_and_aliases(id);
        all.filter(|user| user.kind != AssetKind::Alias)
    }

    /// A breadth-first search, so each chain that it records is a shortest one.
    fn search_from(&self, subjects: &[AssetEntry<'a>]) -> HashMap<AssetId, Reached<'a>> {
        let mut reached = HashMap::new();
        let mut queue = VecDeque::new();
        for &asset in subjects {
            queue.push_back(Reached {
                asset,
                depth: 0,
                next: None,
            });
        }
        while let Some(found) = queue.pop_front() {
            let id = found.asset.id;
            if reached.contains_key(&id) {
                continue;
            }
            for &asset in self.users_and_aliases(id) {
                queue.push_back(Reached {
                    asset,
                    depth: found.depth + 1,
                    next: Some(id),
                });
            }
            reached.insert(id, found);
        }
        reached
    }

    /// The paths of the packs that have an asset of this name, from the earliest to the latest.
    fn packs_with(&self, name: &str) -> Vec<String> {
        let packs = self.library.packs();
        let holders = packs.filter(|pack| pack.find(name).is_some());
        holders
            .map(|pack| pack.path().display().to_string())
            .collect()
    }

    fn explain(&self, asset: &AssetEntry) -> ExplainedAsset {
        let mut packs = self.packs_with(asset.name);
        let users = self.users_of(asset.id);
        ExplainedAsset {
            name: asset.name.into(),
            kind: asset.kind.name(),
            bytes: asset.artefact.bytes,
            pack: packs.pop().unwrap_or_default(),
            replaces: packs,
            users: users.map(|user| user.name.into()).collect(),
        }
    }

    fn reasons(&self, reached: &HashMap<AssetId, Reached>) -> Vec<Reason> {
        let chain_from = |id: AssetId| -> Vec<String> {
            let ids = std::iter::successors(Some(id), |id| reached[id].next);
            ids.map(|id| reached[&id].asset.name.into()).collect()
        };
        let mut reasons = BTreeSet::new();
        let mut inputs = BTreeSet::new();
        for pack in self.library.packs() {
            for input in pack.inputs().iter().filter_map(|&id| self.library.get(id)) {
                if reached.contains_key(&input.id) {
                    inputs.insert(input.id);
                    reasons.insert(Reason {
                        kind: ReasonKind::Input,
                        chain: chain_from(input.id),
                        pack: pack.path().display().to_string(),
                    });
                }
            }
        }
        let meshes_by_proxy = self.meshes_by_proxy();
        for Reached { asset, .. } in reached.values() {
            let is_needed = inputs.contains(&asset.id) || self.users_of(asset.id).next().is_some();
            let mesh = meshes_by_proxy.get(asset.name);
            let kind = match asset.kind {
                AssetKind::Alias => ReasonKind::Alias,
                AssetKind::Proxy if mesh.is_some() => ReasonKind::Proxy,
                _ if is_needed => continue,
                AssetKind::Scene => ReasonKind::Prefab,
                _ => ReasonKind::Unused,
            };
            let mut chain = chain_from(asset.id);
            if let Some(&mesh) = mesh {
                chain.insert(0, mesh.into());
            }
            let pack = self.packs_with(&chain[0]).pop().unwrap_or_default();
            reasons.insert(Reason { kind, chain, pack });
        }
        reasons.into_iter().collect()
    }

    /// Nothing lists a proxy as a use, as probe volumes find it by its mesh's name.
    fn meshes_by_proxy(&self) -> HashMap<String, &'a str> {
        let assets = self.assets.iter();
        let meshes = assets.filter(|asset| asset.kind == AssetKind::Mesh);
        meshes
            .map(|mesh| (proxy_name(mesh.name), mesh.name))
            .collect()
    }

    fn same_bytes(&self, subjects: &[AssetEntry]) -> Vec<Vec<String>> {
        let mut names: BTreeMap<ContentHash, Vec<String>> = BTreeMap::new();
        for asset in subjects
            .iter()
            .filter(|asset| asset.kind != AssetKind::Alias)
        {
            names.insert(asset.artefact.hash, Vec::new());
        }
        for asset in &self.assets {
            if let Some(sharers) = names.get_mut(&asset.artefact.hash) {
                sharers.push(asset.name.into());
            }
        }
        let mut shared: Vec<Vec<String>> = names.into_values().collect();
        shared.retain(|sharers| sharers.len() > 1);
        shared.sort();
        shared
    }
}

/// Names are printed quoted and escaped, because they come from files and must not control the terminal.
impl fmt::Display for WhyReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for asset in &self.assets {
            let ExplainedAsset {
                name,
                kind,
                bytes,
                pack,
                ..
            } = asset;
            writeln!(f, "{kind} {name:?}: {bytes} bytes, from {pack:?}")?;
            for pack in &asset.replaces {
                writeln!(f, "  replaces the one in {pack:?}")?;
            }
            for user in &asset.users {
                writeln!(f, "  used by {user:?}")?;
            }
        }
        write_names(f, "models that use it", &self.models)?;
        write_names(f, "scenes that use it", &self.scenes)?;
        for names in &self.same_bytes {
            write_names(f, "names with the same bytes", names)?;
        }
        writeln!(f, "\nit is here because of")?;
        for Reason { kind, chain, pack } in &self.reasons {
            let cause = match kind {
                ReasonKind::Input => "an input of",
                ReasonKind::Alias => "an alias in",
                ReasonKind::Proxy => "a mesh that probe volumes trace, in",
                ReasonKind::Prefab => "a prefab found in an input folder of",
                ReasonKind::Unused => "an asset that no mounted pack uses, in",
            };
            let quoted: Vec<String> = chain.iter().map(|name| format!("{name:?}")).collect();
            writeln!(f, "  {cause} {pack:?}: {}", quoted.join(" -> "))?;
        }
        Ok(())
    }
}

/// Writes nothing if there are no names.
fn write_names(f: &mut fmt::Formatter, heading: &str, names: &[String]) -> fmt::Result {
    if !names.is_empty() {
        writeln!(f, "\n{heading}")?;
    }
    for name in names {
        writeln!(f, "  {name:?}")?;
    }
    Ok(())
}
