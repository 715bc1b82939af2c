//! Groups: clusters that were simplified together, and that load as one page.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// The error of a root group, which nothing replaces.
pub const ROOT_ERROR: f32 = f32::MAX;

/// The maximum number of clusters in a group.
pub const MAX_GROUP_CLUSTERS: u32 = 256;

/// A group's place in [`super::Mesh::groups`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct GroupId(pub u32);

impl GroupId {
    /// The id as an index.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The description of a cluster group, which is available before its page is loaded.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Group {
    /// The centre of a sphere around the group's triangles and the spheres of all groups below it.
    pub center: Vec3,
    /// The radius of the bounding sphere.
    pub radius: f32,
    /// The distance of the group's simplification from the source, or [`ROOT_ERROR`].
    pub error: f32,
    /// The round of simplification that formed the group. Level 0 contains the source triangles.
    pub level: u32,
    /// Clusters in the page.
    pub clusters: u32,
    /// Triangles in the page.
    pub triangles: u32,
    /// The page has at most this many vertices, counted cluster by cluster.
    pub vertices: u32,
    /// Triangles in the group's simplification; 0 for a root.
    pub simplified_triangles: u32,
    /// Where the group's parents start in [`super::Mesh::parent_table`].
    pub first_parent: u32,
    /// How many parents it has.
    pub parent_count: u32,
}

impl Group {
    /// Whether the group is always resident.
    pub fn is_root(&self) -> bool {
        self.error == ROOT_ERROR
    }
}
