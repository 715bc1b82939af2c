//! Builds the tree over a mesh's groups. Levels are kept apart, so that a node's error is about
//! that of every group below it, and each level is split spatially.

use std::collections::VecDeque;

use cookhouse_formats::mesh::{HierarchyNode, MAX_CHILDREN};
use glam::Vec3;

use super::bounds::{enclose, join_boxes};

/// A leaf, and its group's level.
pub(super) struct Leaf {
    pub(super) node: HierarchyNode,
    pub(super) level: u32,
}

/// Builds the nodes in breadth-first order.
pub(super) fn build(mut leaves: Vec<Leaf>) -> Vec<HierarchyNode> {
    if leaves.is_empty() {
        return Vec::new();
    }
    let mut nodes = vec![bounding_node(&leaves)];
    let mut pending = VecDeque::from([(0, leaves.as_mut_slice())]);
    while let Some((index, below)) = pending.pop_front() {
        if below.len() > 1 {
            let mut children: Vec<_> = divide(below)
                .into_iter()
                .map(|below| (bounding_node(below), below))
                .collect();
            children.sort_by(|a, b| b.0.error.total_cmp(&a.0.error));
            nodes[index].first = nodes.len() as u32;
            nodes[index].children = children.len() as u32;
            for (child, below) in children {
                pending.push_back((nodes.len(), below));
                nodes.push(child);
            }
        }
    }
    nodes
}

/// The leaf itself if there is one, or else a node over them that has no children yet.
fn bounding_node(leaves: &[Leaf]) -> HierarchyNode {
    if let [only] = leaves {
        return only.node;
    }
    let nodes = || leaves.iter().map(|leaf| &leaf.node);
    let sphere = enclose(
        &nodes()
            .map(|node| node.center.extend(node.radius))
            .collect::<Vec<_>>(),
    );
    HierarchyNode {
        center: sphere.truncate(),
        radius: sphere.w,
        error: nodes().map(|node| node.error).fold(0.0, f32::max),
        bounds: join_boxes(nodes().map(|node| node.bounds)),
        part_mask: nodes().fold(0, |mask, node| mask | node.part_mask),
        ..bytemuck::Zeroable::zeroed()
    }
}

/// Halves the largest set until a node is full, or each set fits one node.
fn divide(leaves: &mut [Leaf]) -> Vec<&mut [Leaf]> {
    let max_children = MAX_CHILDREN as usize;
    if leaves.len() <= max_children {
        return leaves.chunks_mut(1).collect();
    }
    let mut sets = vec![leaves];
    while sets.len() < max_children
        && let Some(largest) = sets.pop_if(|largest| largest.len() > max_children)
    {
        let (low, high) = halve(largest);
        sets.extend([low, high]);
        sets.sort_by_key(|set| set.len());
    }
    sets
}

/// Sorts the leaves by level, and splits them at the change of level that is nearest to the middle
/// of the list. Leaves of a single level are split at the median of the longest axis.
fn halve(leaves: &mut [Leaf]) -> (&mut [Leaf], &mut [Leaf]) {
    let [min, max] = join_boxes(leaves.iter().map(|leaf| [leaf.node.center; 2]));
    let axis = Vec3::max_position(max - min);
    let middle = leaves.len() / 2;
    leaves.sort_by(|a, b| {
        a.level
            .cmp(&b.level)
            .then(a.node.center[axis].total_cmp(&b.node.center[axis]))
    });
    let between_levels = (1..leaves.len()).filter(|&at| leaves[at - 1].level != leaves[at].level);
    let at = between_levels
        .min_by_key(|at| at.abs_diff(middle))
        .unwrap_or(middle);
    leaves.split_at_mut(at)
}
