//! `cook diff`: how two packs differ, asset by asset.
//!
//! A pack's *table* lists its assets with their content hashes. The two tables thus say which
//! assets differ, and only those are read. Placed scenes and models are not expanded, and no *base*
//! (a pack that another builds on) is opened.

mod fields;
mod nodes;
mod pairing;
mod prefabs;
mod side;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::path::Path;

use cookhouse_formats::FileError;
use cookhouse_formats::pack::{AssetEntry, AssetKind, Library, PackFile};
use cookhouse_formats::text::printable;
use serde::Serialize;
use serde_json::{Value, json};

use crate::files::open_pack_file;
use fields::{Changes, compare};
use pairing::{Match, Pair, Pairing};
use side::Side;

/// One thing that differs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The kind of asset, such as `mesh`. A difference that is not about one of the pack's assets
    /// has `base` (a pack that it builds on), `input` (an input that a base supplies) or `pack`
    /// (the order of its input scenes).
    pub kind: &'static str,
    /// The asset's name in the new pack, or in the old one if it was removed.
    pub name: String,
    /// `added`, `removed`, `changed` or `renamed`.
    pub change: &'static str,
    /// Each field that differs, with its old and its new value. A rename has the field `name`.
    pub fields: BTreeMap<String, [Value; 2]>,
}

impl Difference {
    fn new(change: &'static str, kind: &'static str, name: &str) -> Self {
        Self {
            kind,
            name: name.into(),
            change,
            fields: Changes::new(),
        }
    }
}

/// How two packs differ.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PackDiff {
    /// The differences, sorted by kind and name.
    pub differences: Vec<Difference>,
    /// The size of the artefacts that only the new pack has, which an update would have to bring.
    pub new_bytes: u64,
    /// The size of the artefacts that only the old pack has.
    pub dropped_bytes: u64,
}

/// Compares two `.pack` or `.cooked` files. Their bases need not be there.
pub fn diff(old: &Path, new: &Path) -> Result<PackDiff, FileError> {
    let old_library = Library::new(open_pack_file(old)?);
    let new_library = Library::new(open_pack_file(new)?);
    let pairing = Pairing::of(old_library.main(), new_library.main());
    let old = Side::new(&old_library, pairing.new_names());
    let new = Side::new(&new_library, HashMap::new());

    let mut differences = Vec::new();
    for asset in &pairing.removed {
        differences.push(Difference::new("removed", asset.kind.name(), asset.name));
    }
    for asset in &pairing.added {
        differences.push(Difference::new("added", asset.kind.name(), asset.name));
    }
    for pair in &pairing.pairs {
        differences.extend(compare_pair(&old, &new, pair)?);
    }
    compare_sets("base", &old.bases(), &new.bases(), &mut differences);
    compare_inputs(&old, &new, &mut differences);
    differences.sort_by(|a, b| (a.kind, &a.name).cmp(&(b.kind, &b.name)));
    Ok(PackDiff {
        differences,
        new_bytes: bytes_only_in(new.pack(), old.pack()),
        dropped_bytes: bytes_only_in(old.pack(), new.pack()),
    })
}

fn compare_pair(old: &Side, new: &Side, pair: &Pair) -> Result<Option<Difference>, FileError> {
    let mut difference = Difference::new("changed", pair.new.kind.name(), pair.new.name);
    let is_equal = pair.matched_by == Match::Content
        || pair.old.artefact == pair.new.artefact && old.uses(&pair.old) == new.uses(&pair.new);
    if !is_equal {
        difference.fields = compare_contents(old, new, pair)?;
    }
    let changes = &mut difference.fields;
    let was_input = json!(old.is_input(&pair.old));
    compare(
        "input",
        &was_input,
        &json!(new.is_input(&pair.new)),
        changes,
    );
    if pair.matched_by != Match::Name {
        difference.change = "renamed";
        changes.insert("name".into(), [json!(pair.old.name), json!(pair.new.name)]);
    }
    Ok((!difference.fields.is_empty()).then_some(difference))
}

/// Compares two assets that are known to differ, in as much detail as their kind allows.
fn compare_contents(old: &Side, new: &Side, pair: &Pair) -> Result<Changes, FileError> {
    let mut changes = Changes::new();
    let mut compare_with = |describe: fn(&Side, &AssetEntry) -> Result<Value, FileError>| {
        let before = describe(old, &pair.old)?;
        compare("", &before, &describe(new, &pair.new)?, &mut changes);
        Ok(())
    };
    if old.holds(&pair.old) && new.holds(&pair.new) {
        match pair.new.kind {
            AssetKind::Scene | AssetKind::Model => {
                changes = nodes::compare_prefabs(old, new, pair)?;
            }
            AssetKind::Material => compare_with(side::describe_material)?,
            _ => compare_with(side::describe_header)?,
        }
    }
    if changes.is_empty() {
        let before = side::describe_row(&pair.old);
        compare("", &before, &side::describe_row(&pair.new), &mut changes);
    }
    // The descriptions of these kinds name the assets that they use. The list of uses is only
    // compared as well if no such description has explained the difference.
    let names_its_uses = matches!(
        pair.new.kind,
        AssetKind::Scene | AssetKind::Model | AssetKind::Material
    );
    if !names_its_uses || changes.is_empty() || changes.contains_key("content") {
        let before = json!(old.uses(&pair.old));
        compare("uses", &before, &json!(new.uses(&pair.new)), &mut changes);
    }
    Ok(changes)
}

fn compare_sets(
    kind: &'static str,
    old: &BTreeSet<String>,
    new: &BTreeSet<String>,
    differences: &mut Vec<Difference>,
) {
    for name in old.difference(new) {
        differences.push(Difference::new("removed", kind, name));
    }
    for name in new.difference(old) {
        differences.push(Difference::new("added", kind, name));
    }
}

/// Finds the changes to the inputs that no asset's difference shows.
fn compare_inputs(old: &Side, new: &Side, differences: &mut Vec<Difference>) {
    let before = old.inputs_from_bases();
    compare_sets("input", &before, &new.inputs_from_bases(), differences);

    // Scene-wide settings, such as the environment, come from the last scene that gives them, so
    // the order of the scenes matters.
    let mut before = old.input_scenes();
    let mut after = new.input_scenes();
    let in_old: BTreeSet<String> = before.iter().cloned().collect();
    after.retain(|name| in_old.contains(name));
    let in_both: BTreeSet<&String> = after.iter().collect();
    before.retain(|name| in_both.contains(name));
    if before != after {
        let mut difference = Difference::new("changed", "pack", "inputs");
        let orders = [json!(before), json!(after)];
        difference.fields.insert("order".into(), orders);
        differences.push(difference);
    }
}

/// The total size of the artefacts that `pack` holds and `other` does not list.
fn bytes_only_in(pack: &PackFile, other: &PackFile) -> u64 {
    let mut sizes = HashMap::new();
    for asset in pack.assets() {
        sizes.insert(asset.artefact.hash, asset.artefact.bytes);
    }
    for asset in other.assets() {
        sizes.remove(&asset.artefact.hash);
    }
    sizes.retain(|&content, _| pack.artefact(content).is_some());
    sizes.values().sum()
}

impl fmt::Display for PackDiff {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for difference in &self.differences {
            writeln!(
                f,
                "{} {} {:?}",
                difference.change, difference.kind, difference.name
            )?;
            for (field, [old, new]) in &difference.fields {
                writeln!(f, "  {}", printable(&format!("{field}: {old} -> {new}")))?;
            }
        }
        let count = self.differences.len();
        let Self {
            new_bytes,
            dropped_bytes,
            ..
        } = self;
        writeln!(
            f,
            "{count} differences; {new_bytes} bytes of artefacts are new, and {dropped_bytes} are dropped"
        )
    }
}
