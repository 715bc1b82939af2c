//! Matches the names in a scene file to a model's nodes, and authored colliders to the nodes that they belong
//! to.

use std::collections::HashMap;

use cookhouse_formats::scene::{name_matches_node, without_lod_suffix};

use super::record::ModelRecord;

/// For each node, whether it or one of its ancestors matches `names`. An authored collider is also
/// hidden once all the nodes that it is named after are.
pub(crate) fn hidden_nodes(record: &ModelRecord, names: &[String]) -> Vec<bool> {
    let mut hidden: Vec<bool> = Vec::with_capacity(record.nodes.len());
    for node in &record.nodes {
        let is_named = names.iter().any(|name| name_matches_node(name, &node.name));
        hidden.push(is_named || node.parent.is_some_and(|parent| hidden[parent as usize]));
    }
    for (collider, targets) in collider_targets(record) {
        hidden[collider] |= targets.iter().all(|&node| hidden[node]);
    }
    hidden
}

/// Pairs each authored collider's node with the nodes that it is named after, as `UCX_Door_01` is
/// after `Door` or `Door_LOD0`, wherever in the model they lie. A collider without such a node is
/// left out.
pub(crate) fn collider_targets(record: &ModelRecord) -> Vec<(usize, Vec<usize>)> {
    let mut by_name: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, node) in record.nodes.iter().enumerate() {
        let name = without_namespace(&node.name);
        by_name.entry(name).or_default().push(index);
        if without_lod_suffix(name) != name {
            by_name
                .entry(without_lod_suffix(name))
                .or_default()
                .push(index);
        }
    }
    let mut colliders = Vec::new();
    for collider in &record.colliders {
        let name = without_namespace(&record.nodes[collider.node as usize].name);
        let target_name = name
            .split_once('_')
            .map(|(_prefix, target_name)| target_name);
        let mut candidates =
            std::iter::successors(target_name, |&target_name| without_number(target_name));
        if let Some(targets) = candidates.find_map(|target_name| by_name.get(target_name)) {
            colliders.push((collider.node as usize, targets.clone()));
        }
    }
    colliders
}

fn without_namespace(name: &str) -> &str {
    name.rsplit_once(':')
        .map_or(name, |(_namespace, name)| name)
}

/// Drops an ending such as `_01` or Blender's `.001`, if there is one.
fn without_number(name: &str) -> Option<&str> {
    let (stem, number) = name.rsplit_once(['_', '.'])?;
    number
        .bytes()
        .all(|digit| digit.is_ascii_digit())
        .then_some(stem)
}
