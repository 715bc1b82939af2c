//! Finds which parts of a static model can move, and so need a body of their own.
//!
//! The rest stays one shape, as a body for every node would cost time, and sliding objects would
//! catch on the seams.

use std::collections::{BTreeSet, HashSet};

use cookhouse_formats::scene::without_lod_suffix;

use super::node_names::collider_targets;
use super::record::ModelRecord;

/// Names of things that a game's native code is likely to move. The cook can read a script's
/// strings, but not those of native code.
const MOVING_THINGS: [&str; 13] = [
    "barrier",
    "door",
    "drawbridge",
    "drawer",
    "elevator",
    "gate",
    "hatch",
    "lever",
    "lid",
    "lift",
    "portcullis",
    "shutter",
    "trapdoor",
];

/// Words that only tell two such things apart, as in `DoorLeft`.
const SIDES: [&str; 11] = [
    "left", "right", "front", "back", "rear", "top", "bottom", "upper", "lower", "inner", "outer",
];

/// A string literal shorter than this counts as a name's prefix or suffix only if the rest of the
/// name is a number.
const MIN_FRAGMENT_BYTES: usize = 3;

/// The strings by which something may move a node: the string literals of all the pack's scripts,
/// and the paths of the nodes that scene files move or hide with overrides.
pub(crate) struct ScriptStrings<'a> {
    strings: HashSet<&'a str>,
    overridden: HashSet<&'a str>,
}

/// The last name of a path such as `house/Door`.
fn last_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

impl<'a> ScriptStrings<'a> {
    pub(crate) fn new(
        literals: impl Iterator<Item = &'a String>,
        override_paths: impl Iterator<Item = &'a String>,
    ) -> Self {
        let mut strings = HashSet::new();
        for literal in literals {
            strings.extend([literal, last_name(literal)]);
            // A script refers to the second node named `Door` as `Door#2`.
            if let Some((name, _)) = literal.rsplit_once('#') {
                strings.insert(name);
            }
        }
        strings.remove("");
        let overridden = override_paths.flat_map(|path| [path, last_name(path)]);
        Self {
            strings,
            overridden: overridden.collect(),
        }
    }

    /// Whether a script contains this name, or could build it, as `"Door" + i` and `side + "Door"`
    /// do.
    fn could_name(&self, name: &str) -> bool {
        let is_built_from = |fragment: &str, rest: &str| {
            let is_number = rest.bytes().all(|digit| digit.is_ascii_digit());
            (fragment.len() >= MIN_FRAGMENT_BYTES || is_number) && self.strings.contains(fragment)
        };
        name.char_indices().any(|(index, _)| {
            let (start, end) = name.split_at(index);
            is_built_from(start, end) || is_built_from(end, start)
        })
    }
}

/// Splits a name into lower-case words, at anything that is not a letter and at camel-case boundaries.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_small_letter = false;
    for letter in name.chars() {
        if letter.is_uppercase() && follows_small_letter {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase());
        follows_small_letter = letter.is_lowercase();
    }
    spaced
        .split(|letter: char| !letter.is_alphabetic())
        .map(str::to_owned)
        .collect()
}

/// True of `FrontDoor` and `Door_L.001`, and not of `DoorFrame`.
fn is_named_as_moving(name: &str) -> bool {
    let words = words(without_lod_suffix(name));
    // The noun is the last word that is neither a side nor as short as the `L` of `Door_L`.
    let noun = words
        .iter()
        .rfind(|word| word.len() > 2 && !SIDES.contains(&word.as_str()));
    let Some(noun) = noun.map(String::as_str) else {
        return false;
    };
    let singular = noun.strip_suffix('s').unwrap_or(noun);
    MOVING_THINGS.contains(&singular) || MOVING_THINGS.contains(&noun)
}

/// The nodes that a script could refer to. With `may_guess`, it adds the nodes that are named like
/// things that move.
pub(crate) fn movable_by_name(
    record: &ModelRecord,
    scripts: &ScriptStrings,
    may_guess: bool,
) -> BTreeSet<usize> {
    let mut named = BTreeSet::new();
    for (index, node) in record.nodes.iter().enumerate() {
        let is_named =
            scripts.could_name(&node.name) || scripts.overridden.contains(node.name.as_str());
        if is_named || (may_guess && is_named_as_moving(&node.name)) {
            named.insert(index);
        }
    }
    // The collider `UCX_Door` moves with `Door`, and is not a moving part itself.
    for (collider, _) in collider_targets(record) {
        named.remove(&collider);
    }
    named
}

/// For each node, the member of `movable` that it moves with: the node itself, or else its nearest
/// ancestor in `movable`. An authored collider moves with the node that it is named after.
pub(crate) fn moving_ancestors(
    record: &ModelRecord,
    movable: &BTreeSet<usize>,
) -> Vec<Option<usize>> {
    let mut moving_ancestors: Vec<Option<usize>> = Vec::with_capacity(record.nodes.len());
    for (index, node) in record.nodes.iter().enumerate() {
        if movable.contains(&index) {
            moving_ancestors.push(Some(index));
        } else {
            moving_ancestors.push(
                node.parent
                    .and_then(|parent| moving_ancestors[parent as usize]),
            );
        }
    }
    for (collider, targets) in collider_targets(record) {
        // If several nodes have the name, prefer the collider's parent, then its sibling, then the
        // finest level of detail.
        let parent = record.nodes[collider].parent;
        let preference_key = |&index: &usize| {
            let node = &record.nodes[index];
            let is_coarse = node.mesh.as_ref().is_some_and(|used| !used.is_finest());
            (
                parent != Some(index as u32),
                parent != node.parent,
                is_coarse,
            )
        };
        let target = targets.into_iter().min_by_key(preference_key);
        if !movable.contains(&collider)
            && let Some(ancestor) = target.and_then(|node| moving_ancestors[node])
        {
            moving_ancestors[collider] = Some(ancestor);
        }
    }
    moving_ancestors
}
