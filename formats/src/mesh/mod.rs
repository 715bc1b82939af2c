//! Cooked meshes: a DAG of cluster groups, each group a compressed page that loads on its own.
//!
//! A group's clusters were simplified together into coarser clusters, which other groups (its
//! parents) hold. A group is *refined* if its simplification is too coarse for the view. A cut
//! draws a cluster when its own group is refined and the group that it was simplified from is not.
//! After Karis, Stubbe and Wihlidal, "A Deep Dive into Nanite Virtualized Geometry" (2021).
//!
//! A cut is the set of clusters that is drawn for one view. A part is a submesh: the triangles that
//! share one material. A lane is one integer component of a quantised vertex.

mod cluster;
mod cut;
mod density;
mod group;
mod header;
mod hierarchy;
mod page;
mod vertex;

pub use cluster::{Cluster, MAX_CLUSTER_TRIANGLES, MAX_CLUSTER_VERTICES};
pub use cut::{Tolerance, max_scale};
pub use density::{ANISOTROPY, Density, singular_values};
pub use group::{Group, GroupId, MAX_GROUP_CLUSTERS, ROOT_ERROR};
pub use header::{Mesh, MeshContents};
pub use hierarchy::{HierarchyNode, LEAF_CLUSTERS, MAX_CHILDREN};
pub use page::encode_page;
pub use vertex::{MAX_POSITION_BITS, Vertex, VertexFormat, octahedral, unit_from_octahedral};
