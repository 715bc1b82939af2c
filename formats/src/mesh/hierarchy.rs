//! A tree over a mesh's groups, which lets selection skip all those that are too fine or out of sight.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::Mesh;
use crate::FormatError;
use crate::error::require;

/// The most children of a node.
pub const MAX_CHILDREN: u32 = 16;

/// The most clusters in a leaf. A group with more has several leaves.
pub const LEAF_CLUSTERS: u32 = 32;

/// The most nodes on the way from the top to a leaf.
const MAX_DEPTH: u32 = 16;

/// A node of [`Mesh::hierarchy`]. Its sphere, error, box and parts cover those of every group below it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct HierarchyNode {
    /// The centre of the sphere that the error is projected from.
    pub center: Vec3,
    /// That sphere's radius.
    pub radius: f32,
    /// The largest error.
    pub error: f32,
    /// The least and greatest corner of a box around the triangles and their simplification.
    pub bounds: [Vec3; 2],
    /// Bit `part % 32` is set for each part that has a cluster here.
    pub part_mask: u32,
    /// The first child, or a leaf's group.
    pub first: u32,
    /// How many children it has, by falling error; 0 for a leaf.
    pub children: u32,
    /// Where a leaf's clusters start in its group's page.
    pub first_cluster: u32,
}

impl Mesh {
    /// The most nodes on the way from the top of the hierarchy to a leaf.
    pub fn hierarchy_depth(&self) -> u32 {
        // Nodes are stored rank after rank, so each rank ends where the children of the one before do.
        let mut rank = 0..self.hierarchy.len().min(1);
        let mut depth = 0;
        while !rank.is_empty() {
            let children: usize = self.hierarchy[rank.clone()]
                .iter()
                .map(|node| node.children as usize)
                .sum();
            rank = rank.end..rank.end + children;
            depth = depth + 1;
        }
        depth
    }

    pub(super) fn check_hierarchy(&self) -> Result<(), FormatError> {
        let mut reached = self.hierarchy.len().min(1);
        let mut clusters = 0;
        for (index, node) in self.hierarchy.iter().enumerate() {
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
                let left = self
                    .groups
                    .get(node.first as usize)
                    .and_then(|g| g.clusters.checked_sub(node.first_cluster));
                require(left > Some(0), "a leaf names clusters that do not exist")?;
                clusters += u64::from(left.unwrap_or(0).min(LEAF_CLUSTERS));
            }
        }
        require(
            reached == self.hierarchy.len() && clusters == self.clusters(),
            "the hierarchy misses a cluster",
        )?;
        require(
            self.hierarchy_depth() <= MAX_DEPTH,
            "the hierarchy is too deep",
        )
    }
}
