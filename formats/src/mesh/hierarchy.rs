//! A tree over a mesh's groups, which lets LOD selection skip whole subtrees that are too fine or
//! out of view.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::Group;
use crate::FormatError;
use crate::error::require;

/// The maximum number of children of a node.
pub const MAX_CHILDREN: u32 = 16;

/// The maximum number of clusters in a leaf. A group with more has several leaves.
pub const LEAF_CLUSTERS: u32 = 32;

/// The maximum number of nodes on the way from the top to a leaf.
const MAX_DEPTH: u32 = 16;

/// A node of [`super::Mesh::hierarchy`]. Its sphere, error, box and parts cover those of every
/// group below it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct HierarchyNode {
    /// The centre of the sphere that the error is projected from.
    pub center: Vec3,
    /// The radius of the bounding sphere.
    pub radius: f32,
    /// The largest error of any group below the node.
    pub error: f32,
    /// The minimum and maximum corner of a box around the triangles and their simplification.
    pub bounds: [Vec3; 2],
    /// Bit `part % 32` is set for each part that has a cluster here.
    pub part_mask: u32,
    /// The index of the first child, or for a leaf the index of its group.
    pub first: u32,
    /// The number of children, which are sorted by decreasing error. It is 0 for a leaf.
    pub children: u32,
    /// Where a leaf's clusters start in its group's page.
    pub first_cluster: u32,
}

/// The maximum number of nodes on the way from the top of the hierarchy to a leaf.
pub(super) fn depth(nodes: &[HierarchyNode]) -> u32 {
    // Nodes are stored breadth first, so the children of one level form the whole next level.
    let mut tree_level = 0..nodes.len().min(1);
    let mut depth = 0;
    while !tree_level.is_empty() {
        let children: usize = nodes[tree_level.clone()]
            .iter()
            .map(|node| node.children as usize)
            .sum();
        tree_level = tree_level.end..tree_level.end + children;
        depth += 1;
    }
    depth
}

pub(super) fn check(
    nodes: &[HierarchyNode],
    groups: &[Group],
    cluster_count: u64,
) -> Result<(), FormatError> {
    let mut reached = nodes.len().min(1);
    let mut clusters = 0;
    for (index, node) in nodes.iter().enumerate() {
        let finite = node.center.is_finite() && node.radius.is_finite();
        require(
            finite && node.bounds.iter().all(|corner| corner.is_finite()),
            "a node's bounds are not finite",
        )?;
        require(
            index < reached && node.children <= MAX_CHILDREN,
            "the hierarchy is not a tree",
        )?;
        if node.children > 0 {
            require(
                node.first as usize == reached,
                "the hierarchy is not a tree",
            )?;
            reached += node.children as usize;
        } else {
            let clusters_left = groups
                .get(node.first as usize)
                .and_then(|group| group.clusters.checked_sub(node.first_cluster));
            require(
                clusters_left > Some(0),
                "a leaf names clusters that do not exist",
            )?;
            clusters += u64::from(clusters_left.unwrap_or(0).min(LEAF_CLUSTERS));
        }
    }
    require(
        reached == nodes.len() && clusters == cluster_count,
        "the hierarchy misses a cluster",
    )?;
    require(depth(nodes) <= MAX_DEPTH, "the hierarchy is too deep")
}
