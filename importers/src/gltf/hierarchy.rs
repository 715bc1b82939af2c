//! Checks that a file's nodes form trees.

use super::lookup::item;
use super::schema;
use crate::error::{Result, bail, ensure};

/// Returns each node's parent. Fails if a node has more than one.
pub(super) fn find_parents(nodes: &[schema::Node]) -> Result<Vec<Option<usize>>> {
    let mut parents = vec![None; nodes.len()];
    for (parent, node) in nodes.iter().enumerate() {
        for &child in &node.children {
            item(nodes, child, "node")?;
            ensure!(
                parents[child].is_none(),
                "node {child} has two parents or is in a cycle"
            );
            parents[child] = Some(parent);
        }
    }
    Ok(parents)
}

/// Returns the nodes without a parent. Fails if they do not reach every node, which means that there is a cycle.
pub(super) fn find_roots(nodes: &[schema::Node], parents: &[Option<usize>]) -> Result<Vec<usize>> {
    let roots: Vec<usize> = (0..nodes.len())
        .filter(|&node| parents[node].is_none())
        .collect();
    let mut reached = vec![false; nodes.len()];
    let mut pending = roots.clone();
    while let Some(node) = pending.pop() {
        reached[node] = true;
        pending.extend(&nodes[node].children);
    }
    if let Some(node) = reached.iter().position(|reached| !reached) {
        bail!("node {node} is in or below a cycle of nodes");
    }
    Ok(roots)
}
