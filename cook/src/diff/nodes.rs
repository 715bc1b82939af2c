//! Compares two versions of a prefab (a stored scene or model), and lists the nodes that differ.
//!
//! Nodes are grouped by *title*, which is a node's name, or else what it places or draws. Within a
//! group, equal nodes cancel out wherever they stand, and the rest are paired in order. Inserting a
//! node therefore makes one difference, even among thousands without names.

use std::collections::{BTreeMap, HashMap};

use cookhouse_formats::FileError;
use serde_json::Value;

use super::fields::{Changes, compare, digest};
use super::pairing::Pair;
use super::prefabs::NamedPrefab;
use super::side::Side;

/// The indices of the nodes that share a title.
#[derive(Default)]
struct Group {
    old: Vec<u32>,
    new: Vec<u32>,
}

pub(super) fn compare_prefabs(old: &Side, new: &Side, pair: &Pair) -> Result<Changes, FileError> {
    let old = NamedPrefab::read(old, &pair.old)?;
    let new = NamedPrefab::read(new, &pair.new)?;
    let mut changes = Changes::new();
    compare("", &old.describe_rest(), &new.describe_rest(), &mut changes);
    compare_nodes(&old, &new, &mut changes);
    Ok(changes)
}

fn compare_nodes(old: &NamedPrefab, new: &NamedPrefab, changes: &mut Changes) {
    let mut groups: BTreeMap<String, Group> = BTreeMap::new();
    for node in 0..old.nodes().len() as u32 {
        groups.entry(old.title(node)).or_default().old.push(node);
    }
    for node in 0..new.nodes().len() as u32 {
        groups.entry(new.title(node)).or_default().new.push(node);
    }
    for (title, mut group) in groups {
        let is_ambiguous = group.old.len() > 1 || group.new.len() > 1;
        if is_ambiguous {
            group = without_equal_nodes(old, new, &group);
        }
        let mut path_counts = HashMap::new();
        for position in 0..group.old.len().max(group.new.len()) {
            let before = group.old.get(position).copied();
            let after = group.new.get(position).copied();
            let mut path = format!("nodes.{title}");
            if is_ambiguous {
                path += &match after {
                    Some(node) => place_of(new, node),
                    None => place_of(old, group.old[position]),
                };
            }
            let count = path_counts.entry(path.clone()).or_insert(0);
            *count += 1;
            if *count > 1 {
                path += &format!(" #{count}");
            }
            let before = before.map_or(Value::Null, |node| old.describe_node(node));
            let after = after.map_or(Value::Null, |node| new.describe_node(node));
            compare(&path, &before, &after, changes);
        }
    }
}

/// Tells a node from others of its title by its position in its parent's space.
fn place_of(prefab: &NamedPrefab, node: u32) -> String {
    let position = prefab.nodes()[node as usize].transform.affine().translation;
    format!(" at {position}")
}

/// Returns the group without the old and new nodes that equal each other. Nodes are compared by
/// hash, as the descriptions of a million nodes would not fit in memory.
fn without_equal_nodes(old: &NamedPrefab, new: &NamedPrefab, group: &Group) -> Group {
    let mut unmatched: HashMap<String, Vec<u32>> = HashMap::new();
    for &node in group.old.iter().rev() {
        let content = digest(&old.describe_node(node));
        unmatched.entry(content).or_default().push(node);
    }
    let mut remaining = Group::default();
    for &node in &group.new {
        let equal = unmatched.get_mut(&digest(&new.describe_node(node)));
        if equal.and_then(Vec::pop).is_none() {
            remaining.new.push(node);
        }
    }
    remaining.old.extend(unmatched.into_values().flatten());
    remaining.old.sort_unstable();
    remaining
}
