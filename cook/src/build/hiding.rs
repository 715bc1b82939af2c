//! Which of a model's nodes a placement's `hide` takes out of its collision shape.

use std::collections::HashMap;

use super::record::Record;

/// For each node, whether it is named or lies below one that is. An authored piece also goes with the node that it is
/// named after, as `UCX_Door_01` goes with `Door`, wherever in the model it lies.
pub(super) fn hidden_nodes(record: &Record, names: &[String]) -> Vec<bool> {
    let mut hidden: Vec<bool> = Vec::with_capacity(record.nodes.len());
    for node in &record.nodes {
        hidden.push(
            names.contains(&node.name) || node.parent.is_some_and(|parent| hidden[parent as usize]),
        );
    }
    // Whether every node of a name is hidden.
    let mut by_name: HashMap<&str, bool> = HashMap::new();
    for (node, &is_hidden) in record.nodes.iter().zip(&hidden) {
        *by_name.entry(without_namespace(&node.name)).or_insert(true) &= is_hidden;
    }
    for piece in &record.colliders {
        let name = without_namespace(&record.nodes[piece.node as usize].name);
        let owner = name.split_once('_').map(|(_prefix, owner)| owner);
        let mut candidates = std::iter::successors(owner, |&owner| without_number(owner));
        hidden[piece.node as usize] |=
            candidates.find_map(|owner| by_name.get(owner)) == Some(&true);
    }
    hidden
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
