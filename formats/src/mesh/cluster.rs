//! Clusters, the units in which a mesh is culled and drawn.
//!
//! A part is a submesh with one material. A lane is one integer component of a quantised vertex.

use super::GroupId;

/// The maximum number of triangles in a cluster.
pub const MAX_CLUSTER_TRIANGLES: usize = 128;

/// The maximum number of vertices in a cluster: a local index is one byte.
pub const MAX_CLUSTER_VERTICES: usize = 256;

/// A small patch of triangles of one part.
#[derive(Clone, Debug, PartialEq)]
pub struct Cluster {
    /// The part, which picks the material.
    pub part: u32,
    /// The group that was simplified into this cluster; none for source triangles.
    pub source: Option<GroupId>,
    /// The vertices, as rows of [`super::VertexFormat::lanes`] integers.
    pub lanes: Vec<i32>,
    /// Rows in `lanes`, wound anticlockwise.
    pub triangles: Vec<[u8; 3]>,
}
